#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "eventlog/application.h"
#include "eventlog/plan_text.h"
#include "eventlog/skew.h"
#include "scenario/scenario.h"

// A logged query on its way to being a scenario: its tables, and the steps that become its SQL.
namespace joinsim::eventlog {

struct Source;

/// A column of a table, with what the log has shown about its values so far.
struct SourceColumn {
  Source* source = nullptr;
  std::int64_t id = 0;  // in the logged plan
  std::string name;
  DataType type;
  bool is_type_guessed = false;
  bool is_computed_on = false;  // then it takes the plain type of its width, which every operator accepts
  bool is_dropped = false;      // another column of a source that is no file stands for it
  bool is_key = false, is_unique = false;
  std::optional<double> distinct;
  double nulls = 0;
  std::vector<HotSpot> hot_spots;
  int partitions = 1;                     // that the hot spots were seen in
  double width = 0, most_width = 0;       // of a string; 0 while unknown
  std::vector<SourceColumn*> equals;      // keys that it is joined to
  const SourceColumn* follows = nullptr;  // the column above it in a union

  /// int, bigint, double or string.
  [[nodiscard]] DataType plain_type() const;
  /// The type that the scenario gives it.
  [[nodiscard]] DataType scenario_type() const { return is_computed_on ? plain_type() : type; }
};

struct Source {
  std::string name;
  std::optional<double> rows;
  double files = 1;
  // Of files.
  bool is_file = false, in_catalog = false;
  std::string format;
  int tasks = 0;  // of its stage
  std::optional<Bytes> size, bytes_read;
  int skipped_columns = 0;  // that gaps in the columns' ids give away
  std::optional<scenario::Buckets> buckets;
  // Of anything else.
  std::optional<Seconds> read_time;

  std::optional<scenario::Statistics> stats;
  std::deque<SourceColumn> columns;
  int more_columns = 0, more_width = 0;

  /// The column with the mention's id, which is added if it is new.
  SourceColumn& column(const Mention& mention, const std::optional<DataType>& type);
};

/// A column that a step puts out.
struct Field {
  static constexpr std::int64_t kUnclaimed = -1;  // the plan does not print the ids of an aggregate's results

  std::int64_t id = kUnclaimed;
  std::string label;               // its name in the plan
  std::string name;                // in the SQL, where no other has it
  std::string sql;                 // over the step's inputs
  SourceColumn* origin = nullptr;  // whose values it has
  bool is_grouped = false;         // an aggregate has made it unique
};

struct SketchedJoin {
  const LoggedNode* logged = nullptr;
  JoinType type = JoinType::Inner;
  std::string condition;
  std::optional<std::pair<std::string, std::string>> not_in;
  std::optional<Strategy> hint;
  std::optional<Side> hinted;  // none for both
  scenario::Observation output;
  std::array<scenario::Observation, 2> exchanges;
};

/// One SELECT: from a source, from one input, from a join of two, or from a union of several.
struct Step {
  Source* source = nullptr;
  std::vector<Step> inputs;
  std::optional<SketchedJoin> join;
  std::vector<std::vector<std::string>> arms;  // of a union: what each input selects
  std::vector<Field> fields;
  std::string hint, lateral_view;
  std::vector<std::string> where, group_by, order_by;
  std::optional<double> limit;
  std::optional<scenario::Observation> groups;  // it aggregates
  scenario::Observation partial_groups;         // that its first phase shuffled
  bool has_window = false;
  bool is_open = false;  // an operator that we do not model may have added columns

  /// Whether a filter, a projection or an aggregate can still be written into this SELECT.
  [[nodiscard]] bool takes_more() const;
  [[nodiscard]] Field* find(std::int64_t id);
};

/// Hands out names that differ from each other whatever their case.
class Names {
 public:
  std::string fresh(std::string_view wanted);
  /// "stem_1", "stem_2", ...
  std::string numbered(const std::string& stem);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> counts_;
};

/// Rows that Spark measured the size of, which tells the widths of the strings among them.
struct RowSample {
  std::vector<SourceColumn*> columns;  // null for one that is computed
  Bytes row;
  bool is_compressed = false;
};

struct Sketch {
  std::list<Source> sources;
  std::map<const LoggedNode*, Source*> source_of;
  Step root;
  bool writes = false;
  std::vector<std::pair<std::string, scenario::Function>> functions;
  std::vector<RowSample> samples;
  std::multimap<const Stage*, StatedTime> stated;
  std::vector<std::string> notes;
  bool is_modelled = true;
  Names table_names, column_names;

  /// Each note stands once.
  void note(const std::string& text);

  /// The step's field for a column of the plan. One that cannot be traced is made up, as near as can be to the step.
  Field provide(Step& step, const Mention& mention, bool is_key = false);

  /// A field with a name of its own.
  Field new_field(const Mention& mention, std::string sql, SourceColumn* origin);
};

/// A step that selects all of `input`.
Step step_over(Step input);
/// `step` if it takes more, or else a step over it.
Step extended(Step step);

/// Inputs first, which is the order of the joins' and the aggregates' numbers.
void for_each_step(Step& step, const std::function<void(Step&)>& visit);

}  // namespace joinsim::eventlog
