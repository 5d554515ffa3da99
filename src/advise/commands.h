#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "advise/answers.h"
#include "measure/table_cache.h"
#include "model/cost_model.h"
#include "scenario/document.h"

// The questions that joinsim answers by simulating. Bad input throws an InputError.
namespace joinsim::advise {

struct Context {
  model::CostModel model = model::CostModel::built_in();
  std::uint64_t seed = 0;
  bool timeline = false;  // record each task's span
  bool is_quick = false;  // try no fix, and no other value for a guess
  bool is_rough = false;  // compare plays tasks in large batches: plans and outcomes hold, and times come close
  std::function<void(double share_done)> progress;  // may be empty; called from one thread at a time
  std::shared_ptr<measure::TableCache> tables = std::make_shared<measure::TableCache>();
};

/// One simulation and its range.
Answer predict(const scenario::Document& document, const Context& context);

/// The same, with findings, and with other figures tried for the assumed ones to see whether the verdict holds.
Answer run(const scenario::Document& document, const Context& context);

Explanation explain(const scenario::Document& document, const Context& context);

/// Spark's own choice, then each strategy. `join` limits the strategies to that join; 0 is all.
Comparison compare_strategies(const scenario::Document& document, int join, const Context& context);
Comparison compare(const std::vector<std::pair<std::string, scenario::Document>>& rows, const Context& context);

struct Run {
  const scenario::Document& document;
  const sim::Prediction& prediction;
};
/// The inputs, settings and plans that changed, then the stages whose times did, largest change first.
std::vector<Difference> differences(const Run& before, const Run& after);

/// Each of `vary` is "KEY=a,b,c" or "KEY=lo..hi[:points]".
Sweep sweep(const scenario::Document& document, const std::vector<std::string>& vary, const Context& context);

struct Goal {
  bool cost = false;    // least executor time, rather than least elapsed time
  bool resize = false;  // the executors and their hosts may change
  std::optional<Seconds> deadline;

  [[nodiscard]] bool is_met_by(Seconds time) const { return !deadline || time <= *deadline; }
};
Tuning tune(const scenario::Document& document, Goal goal, const Context& context);

/// Whether the limit is fatal, and the job comes within `headroom` (a share) of it.
bool is_within(double headroom, const sim::Margin& margin);

/// Whether the prediction fails, or comes within `headroom` (a share) of a limit that is fatal.
bool is_at_risk(const sim::Prediction& prediction, double headroom);

}  // namespace joinsim::advise
