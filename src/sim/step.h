#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "sim/environment.h"
#include "sim/made_tables.h"
#include "sim/task_state.h"

// A stage's operators, ready to price any of its tasks.
namespace joinsim::sim {

using Shares = std::shared_ptr<const std::vector<double>>;

/// How a stage's rows are divided among its tasks.
struct TaskLayout {
  std::shared_ptr<const TaskCounts> counts;  // how many tasks each run of like tasks has

  // If tasks hold hash partitions: on what, and which each has.
  std::vector<Exprs> key_options;
  int partitions = 0;
  std::shared_ptr<const std::vector<ReadSpec>> reads;  // none if task i has partition i
  Shares pieces;            // the part of its partitions that each task has, if AQE split them
  bool is_grouped = false;  // each partition is one value of the keys, the largest first

  [[nodiscard]] double tasks() const;
  /// Whether rows that agree on these columns lie in one partition.
  [[nodiscard]] bool is_hashed_within(const Attributes& keys) const;
  [[nodiscard]] std::pair<int, int> partitions_of(std::size_t run) const;
};

/// One operator and everything beneath it in its stage.
struct Step {
  TaskLayout layout;
  Shares shares;  // of the rows that one task of each run puts out
  model::Rows output;
  std::function<void(std::size_t run, TaskState& task)> price;

  [[nodiscard]] model::Rows rows(std::size_t run) const {
    return {output.count * (*shares)[run], output.fields, output.size};
  }
};
using StepPtr = std::shared_ptr<const Step>;

/// What a stage needs besides its tasks' own work.
struct StageNeeds {
  std::vector<int> shuffles, broadcasts;  // the ids of the stages that it reads
  std::vector<NodePtr> subqueries;        // jobs that must finish first
  double generated_operators = 0;         // whose code each slot runs cold at first
  double files = 0;                       // that it scans
  double cold_fields = 0;                 // that pass through that code before the JVM has compiled it
  double hdfs_blocks = 0;                 // that it scans
  Seconds commit;                         // of what it writes, on the driver
  Bytes python_worker;                    // memory, for each slot
  std::shared_ptr<const MadeTable> made;  // that it writes for later statements
  std::vector<std::string> operators;     // those that give the stage its name
};

/// Builds the steps of one stage. Each method is in the file named above it.
class StepBuilder {
 public:
  explicit StepBuilder(Environment& environment)
      : env_(environment), conf_(environment.conf), profiler_(environment.profiler) {}

  // step.cpp
  StepPtr build(const NodePtr& node);
  [[nodiscard]] const StageNeeds& needs() const { return needs_; }

  // output_steps.cpp: what a stage does with its rows.
  StepPtr shuffle_write(const NodePtr& exchange, const scenario::LoggedStage* logged,
                        std::shared_ptr<ShuffleOutput>& output);
  StepPtr collect(const NodePtr& broadcast, Bytes& collected);
  StepPtr result(const NodePtr& root);

 private:
  // step.cpp
  Step same_tasks(const NodePtr& node, const Step& input);
  Step regrouped(const NodePtr& node, const Step& input);
  Shares hash_shares(const NodePtr& node, const TaskLayout& layout);
  std::vector<double> rows_of_groups(const NodePtr& node, const TaskLayout& layout);
  StepPtr row_by_row(const NodePtr& node);
  StepPtr union_all(const NodePtr& node);
  StepPtr narrowed(const NodePtr& node, const StepPtr& input, double tasks);
  StepPtr limit(const NodePtr& node);
  /// What the node's expressions cost for each row.
  struct ExpressionCost {
    double operators = 0;
    std::map<model::Cost, double> calls;  // that cost more than an operator
    Seconds stated;

    /// Charges the calls and the stated time, on so many rows.
    void charge_calls(double rows, TaskState& task) const;
  };
  /// `kept` is the share of rows that a filter lets through.
  ExpressionCost expression_cost(const Node& node, std::optional<double> kept = std::nullopt);
  double parts_of_groups(const Step& input, const NodePtr& rows, const Attributes& keys);

  // input_steps.cpp
  StepPtr scan(const NodePtr& node, const NodePtr& filter);
  StepPtr made_rows(const NodePtr& node, double tasks);
  StepPtr shuffle_read(const NodePtr& node);

  // sort_steps.cpp
  StepPtr sort(const NodePtr& node);
  model::SortCounts sort_by_groups(const NodePtr& aggregate);
  static ExpressionCost merging_cost(const Aggregate& aggregate);
  StepPtr aggregate(const NodePtr& node);
  SpillCurve spill_compression(const NodePtr& rows, const Attributes& keys, double partitions);

  // object_aggregate_step.cpp
  StepPtr object_aggregate(const NodePtr& node, const StepPtr& input, Step step);

  // join_steps.cpp
  StepPtr broadcast_join(const NodePtr& node);
  StepPtr merge_join(const NodePtr& node);
  StepPtr shuffled_hash_join(const NodePtr& node);
  StepPtr cartesian(const NodePtr& node);
  void note_extension(const Join& join);
  std::array<StepPtr, 2> aligned_inputs(const NodePtr& node);
  Step shuffled_join(const NodePtr& node, const Step& left, const Step& right);

  // write_step.cpp
  StepPtr write(const NodePtr& node);
  double directories_in_task(const Step& input, const NodePtr& rows, const Attributes& partition_columns);

  // source_steps.cpp
  StepPtr cache_write(const NodePtr& node);
  StepPtr cache_scan(const NodePtr& node);
  StepPtr jdbc_scan(const NodePtr& node, const NodePtr& filter);

  Environment& env_;
  const Conf& conf_;
  profile::Profiler& profiler_;
  StageNeeds needs_;
};

/// The share of a column's rows that cost no cache misses: they are in order, or have one of a few heavy values.
double easy_share(const profile::Relation& relation, const Exprs& keys);

/// The share of a step's rows that look for their key far from where the row before did.
double scatter_of(const Step& input, const profile::Relation& relation, const Exprs& keys);

/// The contents of a hash table of a node's rows.
TableContents table_contents(profile::Profiler& profiler, const NodePtr& rows, const Exprs& keys, bool keeps_null_keys);

}  // namespace joinsim::sim
