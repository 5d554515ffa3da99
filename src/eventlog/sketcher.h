#pragma once

#include <map>
#include <string>
#include <vector>

#include "eventlog/query_run.h"
#include "eventlog/sketch.h"

namespace joinsim::eventlog {

/// Walks a logged plan, and fills in a sketch. Each method gives the step that puts out its node's rows.
class Sketcher {
 public:
  Sketcher(const QueryRun& run, Sketch& sketch) : run_(run), sketch_(sketch) {}

  void sketch_query();

 private:
  /// A source or an operator that is not modelled, which keeps a share of its stages' time.
  struct Unexplained {
    const LoggedNode* node;
    Source* source;
    std::string function;
    double rows;
  };

  // sketch_operators.cpp
  Step step_of(const LoggedNode& node);
  Step input_of(const LoggedNode& node);
  Step reused(const LoggedNode& node);
  Step exchange(const LoggedNode& node);
  [[nodiscard]] scenario::Observation shuffled(const LoggedNode& exchange) const;
  Step limited(const LoggedNode& node);
  Step window(const LoggedNode& node);
  Step united(const LoggedNode& node);
  void order(Step& step, const Texts& keys);

  // sketch_rows.cpp: operators that work on one row at a time
  Step project(const LoggedNode& node);
  Field computed(Step& step, const Definition& definition);
  Step filter(const LoggedNode& node);
  Step opaque(const LoggedNode& node);
  void share_unexplained_time();
  /// The name of the function that stands for `text`, which is the same wherever a reused plan repeats it.
  std::string function_for(const std::string& stem, std::string_view text, const scenario::Function& function);
  /// The fields for the columns in `text`, each once.
  std::vector<Field> fields_in(Step& step, std::string_view text, bool are_keys = false);
  /// The share of its input's rows that the node put out; 1 if that was not measured.
  [[nodiscard]] double row_ratio(const LoggedNode& node) const;

  // sketch_sources.cpp
  Step read(const LoggedNode& leaf);
  Step cached(const LoggedNode& node);
  void measure_files(Source& source, const LoggedNode& scan) const;
  void measure_other(Source& source, const LoggedNode& leaf);
  void guess_rows(Source& source, const LoggedNode& leaf);

  // sketch_aggregates.cpp
  Step aggregate(const LoggedNode& node);
  Field aggregate_call(Step& step, std::string_view call, bool is_distinct);

  // sketch_joins.cpp
  Step join(const LoggedNode& node);
  std::string key_condition(Step& step, const JoinText& text);
  std::string other_condition(Step& step, const JoinText& text, const LoggedNode& node);
  void measure_join(Step& step, const LoggedNode& node);

  const QueryRun& run_;
  Sketch& sketch_;
  std::map<AccumulatorId, Source*> scanned_;
  std::map<std::string, std::string, std::less<>> function_names_;
  Names functions_;
  std::vector<Unexplained> unexplained_;
};

/// A call of `function` on the fields, whose columns then take plain types.
std::string call_of(const std::string& function, const std::vector<Field>& arguments);

}  // namespace joinsim::eventlog
