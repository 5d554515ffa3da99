#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/row_sink.h"
#include "exec/streaming.h"
#include "plan/node.h"
#include "scenario/scenario.h"

// Runs a physical plan on real rows. Threads and the memory limit are those of core/resources.h.
namespace joinsim::exec {

enum class Algorithm { BroadcastHash, ShuffledHash, SortMerge, NestedLoop, IntervalIndex };

inline constexpr std::size_t kUsualLeastThinnedRows = 1 << 18, kNeverThinned = SIZE_MAX;

struct Options {
  std::optional<Strategy> strategy;  // in place of the plan's algorithm, wherever a join has equality keys
  int strategy_join = 0;             // the one join that `strategy` applies to, or 0 for all
  std::uint64_t seed = 0;            // of generated rows and rand()
  /// A join's keys thin other inputs only if some table has this many rows. A smaller query is over at once, and its
  /// joins may as well give Spark's counts.
  std::size_t least_thinned_rows = kUsualLeastThinnedRows;
  /// Sees the keys of each join's left and right input. May be empty.
  std::function<void(const NodePtr& join, const std::vector<data::Column>&, const std::vector<data::Column>&)>
      on_join_keys;
  /// Called on any thread if a join finds far more pairs than it has rows, and again only if it throws. May be empty.
  std::function<void()> on_runaway;
};

struct JoinRun {
  NodePtr node;
  Algorithm algorithm;
  std::size_t left_rows = 0, right_rows = 0, output_rows = 0;
  bool is_input_thinned = false, is_output_thinned = false;  // Rows that no later join would keep were dropped early.
};

/// Spark's name for the operator, or "IntervalIndexJoin".
std::string algorithm_name(const JoinRun& run);

struct Result {
  data::Table table;
  std::vector<JoinRun> joins;  // children first, left before right
  Seconds time;                // from loaded tables to this
};

/// The tables that a plan reads, by name, with only the columns that it reads.
using Inputs = std::map<std::string, data::Table>;

/// Throws an InputError that names whatever in the plan only the simulator understands.
void check_executable(const NodePtr& plan);

/// Each table that the plan reads, with the names of those columns.
std::map<std::string, std::vector<std::string>> columns_read(const NodePtr& plan);

/// Reads or generates the rows. The scenario is complete, as prepare::prepare leaves it. A `streamed` table gets no
/// rows.
Inputs load(const scenario::Scenario& scenario, const NodePtr& plan, std::uint64_t seed = 0,
            const std::string& streamed = "");

/// `ansi` is spark.sql.ansi.enabled. Inputs that nothing else holds make room for later steps.
Result execute(const NodePtr& plan, Inputs inputs, bool ansi, const Options& options = {});

/// Takes the result's names and types.
using SinkOpener = std::function<std::unique_ptr<data::RowSink>(const data::Table& shape)>;

/// The same, reading the stream's `table` slice by slice. If the stream has no end, the rows go to the sink, and the
/// result only counts them.
Result execute_in_slices(const NodePtr& plan, Inputs inputs, const Stream& stream, const data::StoredTable& table,
                         bool ansi, const Options& options, const SinkOpener& open_sink,
                         const std::function<void(double)>& progress);

/// Loads and executes.
Result execute(const scenario::Scenario& scenario, const NodePtr& plan, const Options& options = {});

}  // namespace joinsim::exec
