#include "exec/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <utility>

#include "core/text.h"
#include "data/generate.h"
#include "data/stored_table.h"
#include "exec/join.h"
#include "exec/operators.h"
#include "exec/selection.h"
#include "exec/subqueries.h"
#include "exec/thinning.h"
#include "plan/print.h"
#include "plan/subqueries.h"

namespace joinsim::exec {
namespace {

/// The columns that a scan outputs, and those that its partition filter reads.
Attributes scanned_columns(const Node& scan) {
  Attributes read = scan.output;
  if (const ExprPtr& filter = scan.as<Scan>()->partition_filter) {
    for (const Attribute& column : referenced(filter)) read.push_back(column);
  }
  return read;
}

const Column& column_named(const data::Table& table, const std::string& name) {
  const auto found = std::ranges::find_if(table.names, [&](const auto& other) { return same_name(other, name); });
  return table.columns.at(found - table.names.begin());
}

IdSet with_references(IdSet ids, const Exprs& exprs) {
  for (const ExprPtr& expr : exprs) add_references(expr, ids);
  return ids;
}

/// What an operator asks of its child.
struct Demand {  // NOLINT(bugprone-exception-escape): moving a flat set never throws
  IdSet columns;
  KeyFilters filters;

  /// With the columns that the node itself reads too.
  [[nodiscard]] Demand beneath(const Node& node, std::size_t child = 0) const {
    return {with_references(columns, expressions_of(node)), passed_down(filters, node, child)};
  }
};

/// The items that are needed. `demand` becomes what they ask of the projection's child.
std::vector<NamedExpr> needed_items(const Node& project, Demand& demand) {
  std::vector<NamedExpr> items = project.as<Project>()->items;
  std::erase_if(items, [&](const NamedExpr& item) { return !demand.columns.contains(item.as.id); });
  demand = {{}, passed_down(demand.filters, project, 0)};
  for (const NamedExpr& item : items) add_references(item.expr, demand.columns);
  return items;
}

bool any_is_applied(const KeyFilters& filters) {
  return std::ranges::any_of(filters, [](const KeyFilter& filter) { return filter.keys->is_applied; });
}

[[noreturn]] void refuse(const std::string& what) {
  throw InputError("query", "exec cannot run " + what, "Only the simulator models it: use `joinsim run`");
}

void check_evaluable(const Expr& expr) {
  match(
      expr.form,
      [&](const Call& call) {
        if (!call.function->has_evaluator() && !is_folded_by_column(expr) && !is_known_to_windows(expr))
          refuse(fmt::format("the function {}()", call.name));
      },
      [](const UserCall& call) { refuse("the function " + call.name + "()"); },
      [](const OneOf<Literal, Attribute, Lambda, LambdaVariable, OuterReference, Subquery, RuntimeFilter> auto&) {});
}

constexpr std::size_t kRowsInReducedSlice = 1 << 17;

/// Few, for the cache's sake. But a merge, or a join of partitions, goes through its whole index for each slice.
std::size_t rows_in_slice(std::size_t least, const std::vector<JoinRun>& runs, const Route& route) {
  std::size_t rows = std::max(least, 2 * kMorselRows);
  for (const JoinRun& run : runs) {
    if (route.contains(run.node.get()) &&
        (run.algorithm == Algorithm::SortMerge || run.algorithm == Algorithm::ShuffledHash))
      rows = std::max(rows, (run.left_rows + run.right_rows) / 2);
  }
  return rows;
}

/// Adds the rows that a slice brought to the joins of its route.
void add_runs(const std::vector<JoinRun>& of_slice, const Route& route, std::vector<JoinRun>& all) {
  for (const JoinRun& run : of_slice) {
    JoinRun& total = *std::ranges::find(all, run.node, &JoinRun::node);
    const auto streamed_rows = route.at(run.node.get()) == Side::Left ? &JoinRun::left_rows : &JoinRun::right_rows;
    total.*streamed_rows += run.*streamed_rows;
    total.output_rows += run.output_rows;
  }
}

/// Children first, and left before right.
void list_joins(const NodePtr& node, std::vector<JoinRun>& unlisted, std::vector<JoinRun>& listed) {
  for (const NodePtr& child : node->children) list_joins(child, unlisted, listed);
  const auto run = std::ranges::find(unlisted, node, &JoinRun::node);
  if (run != unlisted.end()) listed.push_back(std::exchange(*run, {}));
}

void check_types(const data::Table& slice, const data::Table& planned) {
  for (std::size_t i = 0; i < planned.names.size(); ++i) {
    if (column_named(slice, planned.names[i]).type != planned.columns[i].type)
      throw InputError("", "a file has changed");
  }
}

/// What the runs of all of a stream's slices share.
struct Streaming {
  const Stream& stream;
  const data::StoredTable& table;
  data::Table no_rows;  // with the columns that are read
  const std::function<void(double)>& progress;
  std::map<const Node*, std::shared_ptr<const JoinIndex>> indexes;  // A first run, of no rows, makes them.
};

/// Runs operators from the leaves up. Each is told which of its columns are needed, and computes no others.
class Execution {
 public:
  Execution(const NodePtr& plan, Inputs inputs, bool ansi, const Options& options, Streaming* streaming = nullptr)
      : plan_(plan),
        streaming_(streaming),
        inputs_(std::move(inputs)),
        options_(options),
        evaluator_(plan, ansi, options.seed) {
    count_scans(*plan);
    for (const auto& [name, table] : inputs_) table_rows_[name] = table.rows;
    thins_ = !options.strategy && streaming == nullptr && std::ranges::any_of(table_rows_, [&](const auto& table) {
      return table.second >= options.least_thinned_rows;
    });
    if (!options.on_runaway) return;
    options_.on_runaway = [this, &report = options.on_runaway] {
      const std::lock_guard lock(runaway_mutex_);  // The other threads wait here, and find no more pairs meanwhile.
      if (!may_run_away_) report();
      may_run_away_ = true;
    };
  }

  Result result() && { return result_of(rows_of(plan_, {ids_of(plan_->output)})); }

  /// For a stream that reaches the result.
  Result result_into(const SinkOpener& open_sink) && {
    Relation counted = rows_of(plan_, {ids_of(plan_->output)});
    const auto sink = open_sink(table_of(counted));
    const std::size_t rows_in_part = sink->rows_in_part(table_of({data::kMaxRows, counted.columns}));
    run_slices(plan_, ids_of(plan_->output), rows_in_part, [&](const Relation& slice) -> data::Delivery {
      return [&counted, rows = slice.rows, write = sink->encode(table_of(slice))] {
        check_result_size(static_cast<double>(counted.rows += rows), 0);
        write();
      };
    });
    sink->finish();
    return result_of(counted);
  }

 private:
  [[nodiscard]] data::Table table_of(const Relation& rows) const {
    data::Table table{{}, {}, rows.rows};
    for (const Attribute& column : plan_->output) {
      table.names.push_back(column.name);
      table.columns.push_back(rows.columns.at(column.id));
    }
    return table;
  }

  Result result_of(const Relation& rows) {
    Result result{table_of(rows)};
    list_joins(plan_, joins_, result.joins);
    return result;
  }

  /// Takes the streamed table as far as `node`, which has been run with none of its rows.
  void run_slices(const NodePtr& node, const IdSet& needed, std::size_t least_rows, const SliceTaker& take) {
    const Stream& stream = streaming_->stream;
    const std::size_t usual_rows = rows_in_slice(least_rows, joins_, stream.route);
    const data::Slices slices = streaming_->table.slices(streaming_->no_rows.names, usual_rows);
    const auto make = [&](std::size_t slice) -> data::Delivery {
      data::Table rows = slices.read(slice);
      check_types(rows, streaming_->no_rows);
      std::vector<data::Delivery> deliveries(std::max<std::size_t>((rows.rows + usual_rows / 4) / usual_rows, 1));
      for (std::size_t i = 0; i < deliveries.size(); ++i) {
        Inputs own;
        own[stream.table] = deliveries.size() == 1 ? std::exchange(rows, {}) : rows.part(i, deliveries.size());
        Execution part(plan_, std::move(own), evaluator_.ansi(), options_, streaming_);
        data::Delivery deliver = take(part.rows_of(node, {needed}));
        deliveries[i] = [&, deliver = std::move(deliver), runs = std::move(part.joins_)] {
          add_runs(runs, stream.route, joins_);
          deliver();
        };
      }
      return [deliveries = std::move(deliveries)] {
        for (const data::Delivery& deliver : deliveries) deliver();
      };
    };
    data::make_in_order(slices.count, make, streaming_->progress);
  }

  [[nodiscard]] bool takes_slices(const NodePtr& node) const {
    return streaming_ != nullptr && streaming_->stream.end == node.get();
  }

  /// As input_of.
  SlicedRows sliced_input_of(const NodePtr& node, const IdSet& needed) {
    return [this, node, read = with_references(needed, expressions_of(*node))](const SliceTaker& take) {
      rows_of(node->child(), {read});
      run_slices(node->child(), read, kRowsInReducedSlice, take);
    };
  }

  /// A node that stands in several places runs once for each.
  void count_scans(const Node& node) {
    if (const auto* scan = node.as<Scan>()) ++scans_left_[scan->table->name];
    for (const NodePtr& child : node.children) count_scans(*child);
  }

  Relation rows_of(const NodePtr& node, const Demand& demand) { return selection_of(node, demand).all(demand.columns); }

  Relation input_of(const NodePtr& node, const Demand& demand) { return rows_of(node->child(), demand.beneath(*node)); }

  Selection selection_of(const NodePtr& node, const Demand& demand) {
    if (changes_no_rows(*node)) return selection_of(node->child(), demand);
    Relation rows = std::visit([&](const auto& op) { return apply(op, node, demand); }, node->op);
    const ExprPtr condition = node->is<Filter>() ? node->as<Filter>()->condition
                              : node->is<Scan>() ? node->as<Scan>()->partition_filter
                                                 : nullptr;
    return {std::move(rows), conjuncts(condition), stopped_at(demand.filters, *node), evaluator_};
  }

  // Each gives an operator's rows, before its condition if it is a scan or a filter.

  static Relation apply(const OneOf<PythonEval, Write, Opaque, Planned, GroupLimit, Coalesce, Hint, Exchange, Broadcast,
                                    QueryStage, ShuffleRead> auto&,
                        const NodePtr& node, const Demand&) {
    refuse("the operator " + node_name(*node));
  }

  Relation apply(const Scan& scan, const NodePtr& node, const Demand&) {
    const data::Table& table = inputs_.at(scan.table->name);
    Relation rows{table.rows, {}};
    for (const Attribute& column : scanned_columns(*node)) rows.columns[column.id] = column_named(table, column.name);
    if (--scans_left_.at(scan.table->name) == 0) inputs_.erase(scan.table->name);
    return rows;
  }

  static Relation apply(const Empty& empty, const NodePtr&, const Demand&) {
    Relation rows;
    for (const Attribute& column : empty.output) rows.columns[column.id] = Column::make(column.type, 0);
    return rows;
  }

  static Relation apply(const Values& values, const NodePtr&, const Demand&) { return rows_of_values(values); }
  static Relation apply(const Sequence& range, const NodePtr&, const Demand&) { return rows_of_range(range); }

  Relation apply(const Expand& op, const NodePtr& node, const Demand& demand) {
    return expand(input_of(node, {}), op, demand.columns, evaluator_);
  }

  Relation apply(const Filter&, const NodePtr& node, const Demand& demand) { return input_of(node, demand); }

  Relation apply(const Project&, const NodePtr& node, Demand demand) {
    const std::vector<NamedExpr> items = needed_items(*node, demand);
    return project(rows_of(node->child(), demand), items, evaluator_);
  }

  Relation apply(const Join& op, const NodePtr& node, const Demand& demand) {
    Options options = options_;
    if (options.strategy_join != 0 && options.strategy_join != op.number) options.strategy.reset();
    if (streaming_ != nullptr && streaming_->stream.route.contains(node.get())) {
      const Demand read = demand.beneath(*node);
      const Side built = opposite(streaming_->stream.route.at(node.get()));
      Relation probe = rows_of(node->child(opposite(built)), read);
      if (!streaming_->indexes.contains(node.get())) {
        streaming_->indexes[node.get()] =
            index_join(node, built, rows_of(node->child(built), read), probe, false, evaluator_, options);
      }
      return probe_join(streaming_->indexes.at(node.get()), std::move(probe), demand.columns, evaluator_, options,
                        joins_);
    }
    KeyFilters own;
    std::array<Relation, 2> sides = sides_of(node, demand, own);
    Relation rows = join(node, std::move(sides[0]), std::move(sides[1]), demand.columns, evaluator_, options, joins_);
    joins_.back().is_output_thinned = any_is_applied(demand.filters);
    joins_.back().is_input_thinned = any_is_applied(demand.filters) || any_is_applied(own);
    return rows;
  }

  /// The side that looks smaller runs first, and its keys thin the other. If that turns out far smaller, its keys thin
  /// the first. `own` gets these filters.
  std::array<Relation, 2> sides_of(const NodePtr& node, const Demand& demand, KeyFilters& own) {
    std::array demands{demand.beneath(*node, 0), demand.beneath(*node, 1)};
    if (!thins_) return {rows_of(node->children[0], demands[0]), rows_of(node->children[1], demands[1])};
    const Join& op = *node->as<Join>();
    const std::array sizes{guess_size(*node->children[0], demands[0].filters, table_rows_),
                           guess_size(*node->children[1], demands[1].filters, table_rows_)};
    const Side early = sizes[1].rows() < sizes[0].rows() ? Side::Right : Side::Left;
    const std::size_t first = position_of(early), second = 1 - first;
    std::array<Relation, 2> sides;
    sides[first] = rows_of(node->children[first], demands[first]);
    // All the keys of a whole table seldom thin anything, so they are tried only where that costs next to nothing.
    const auto rows = static_cast<double>(sides[first].rows);
    if (rows < kBatchRows || rows * (rows < sizes[first].largest_table ? 2 : 128) < sizes[second].largest_table)
      own = filters_for(opposite(early), op, sides[first], evaluator_);
    demands[second].filters.insert(demands[second].filters.end(), own.begin(), own.end());
    sides[second] = rows_of(node->children[second], demands[second]);
    if (sides[first].rows > std::max(4 * sides[second].rows, kMorselRows)) {
      const KeyFilters back = filters_for(early, op, sides[second], evaluator_);
      sides[first] = Selection(std::move(sides[first]), {}, back, evaluator_).all(demands[first].columns);
      own.insert(own.end(), back.begin(), back.end());
    }
    return sides;
  }

  /// Where groups are few, the rows pass from the last filter through the projections into their totals a slice at a
  /// time, and never leave the cache.
  Relation apply(const Aggregate& op, const NodePtr& node, const Demand& demand) {
    if (takes_slices(node)) return aggregate(sliced_input_of(node, {}), op, evaluator_);
    const auto is_steady = [](const NodePtr& step) {
      return std::ranges::all_of(expressions_of(*step), is_deterministic);
    };
    Demand read = Demand{{}, demand.filters}.beneath(*node);
    std::vector<std::vector<NamedExpr>> projections;
    NodePtr source = node->child();
    for (; changes_no_rows(*source) || (source->is<Project>() && is_steady(source)); source = source->child()) {
      if (source->is<Project>()) projections.insert(projections.begin(), needed_items(*source, read));
    }
    Selection selection = selection_of(source, read);
    const auto projected = [&](Relation rows) {
      for (const auto& items : projections) rows = project(rows, items, evaluator_);
      return rows;
    };
    const std::size_t rows = selection.input_rows();
    const std::size_t step = kMorselRows * static_cast<std::size_t>(std::min(1 / selection.share(), 8.0));
    const auto slice = [&](std::size_t i) {
      return projected(selection.slice(i * step, std::min(rows, (i + 1) * step), read.columns));
    };
    if (rows < 4 * step || !is_steady(node) || !gains_by_slices(op, slice(0)))
      return aggregate(projected(std::move(selection).all(read.columns)), op, evaluator_);
    const auto slices = [&](const SliceTaker& take) {
      std::vector<data::Delivery> deliveries(data::pieces_in(rows, step));
      data::parallel_for(deliveries.size(), [&](std::size_t i) { deliveries[i] = take(slice(i)); });
      for (data::Delivery& deliver : deliveries) std::exchange(deliver, {})();
    };
    return aggregate(slices, op, evaluator_);
  }

  Relation apply(const Sort& sort, const NodePtr& node, const Demand& demand) {
    return first_in_order(input_of(node, demand), sort.keys, data::kMaxRows, demand.columns, evaluator_);
  }

  Relation apply(const Limit& limit, const NodePtr& node, const Demand& demand) {
    const IdSet& needed = demand.columns;
    const auto rows = static_cast<std::size_t>(std::min<double>(limit.rows + limit.offset, data::kMaxRows));
    Relation first = takes_slices(node)
                         ? first_in_order(sliced_input_of(node, needed), limit.order, rows, needed, evaluator_)
                         : first_in_order(input_of(node, demand), limit.order, rows, needed, evaluator_);
    const auto skipped = static_cast<std::size_t>(std::min(limit.offset, static_cast<double>(first.rows)));
    return Selection(first).slice(skipped, first.rows, needed);
  }

  Relation apply(const Window& op, const NodePtr& node, const Demand& demand) {
    return over_window(input_of(node, demand), op, demand.columns, evaluator_);
  }

  Relation apply(const Generate& op, const NodePtr& node, const Demand& demand) {
    return explode(input_of(node, demand), op, demand.columns, evaluator_);
  }

  Relation apply(const Union& all, const NodePtr& node, const Demand& demand) {
    std::vector<Relation> parts;
    for (const NodePtr& child : node->children) {
      std::map<int, int> sources;
      Demand read{{}, passed_down(demand.filters, *node, parts.size())};
      for (std::size_t i = 0; i < all.output.size(); ++i) {
        if (demand.columns.contains(all.output[i].id))
          read.columns.insert(sources[all.output[i].id] = child->output[i].id);
      }
      const Relation rows = rows_of(child, read);
      Relation& part = parts.emplace_back(Relation{rows.rows, {}});
      for (const auto& [id, source] : sources) part.columns[id] = rows.columns.at(source);
    }
    return concatenate(parts);
  }

  const NodePtr& plan_;
  Streaming* streaming_;
  std::vector<JoinRun> joins_;
  Inputs inputs_;
  std::map<std::string, int> scans_left_;
  TableRows table_rows_;
  bool thins_ = false;
  Options options_;
  Evaluator evaluator_;
  std::mutex runaway_mutex_;
  bool may_run_away_ = false;
};

Seconds time_since(std::chrono::steady_clock::time_point start) {
  return Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

data::Table table_with_no_rows(const scenario::Table& table, const std::vector<std::string>& names) {
  data::Table rows{names};
  rows.columns.reserve(names.size());
  for (const std::string& name : names) rows.columns.push_back(Column::make(table.find(name)->type, 0));
  return rows;
}

}  // namespace

std::string algorithm_name(const JoinRun& run) {
  switch (run.algorithm) {
    case Algorithm::BroadcastHash: return "BroadcastHashJoin";
    case Algorithm::ShuffledHash: return "ShuffledHashJoin";
    case Algorithm::SortMerge: return "SortMergeJoin";
    case Algorithm::IntervalIndex: return "IntervalIndexJoin";
    default:
      return run.node->as<Join>()->algorithm == JoinAlgorithm::Cartesian ? "CartesianProduct"
                                                                         : "BroadcastNestedLoopJoin";
  }
}

void check_executable(const NodePtr& plan) {
  if (plan->is<Write>()) refuse("INSERT or CREATE TABLE");
  for_each_node_with_subqueries(plan, [](const NodePtr& node) {
    if (const auto* window = node->as<Window>()) {
      for (const NamedExpr& item : window->functions) {
        if (item.expr->is<Call>() && item.expr->as<Call>()->distinct) refuse("DISTINCT in a window");
        if (item.expr->calls_kind(FunctionKind::Scalar))
          refuse(fmt::format("{}() over a window", item.expr->as<Call>()->name));
      }
    }
    if (node->is<Opaque>()) refuse("the operator " + node_name(*node));
    for (const ExprPtr& expr : expressions_of(*node)) for_each_part(expr, check_evaluable);
  });
}

std::map<std::string, std::vector<std::string>> columns_read(const NodePtr& plan) {
  std::map<std::string, std::vector<std::string>> read;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    if (!node->is<Scan>()) return;
    auto& names = read[node->as<Scan>()->table->name];
    for (const Attribute& column : scanned_columns(*node)) {
      if (std::ranges::find(names, column.name) == names.end()) names.push_back(column.name);
    }
  });
  return read;
}

Inputs load(const scenario::Scenario& scenario, const NodePtr& plan, std::uint64_t seed, const std::string& streamed) {
  Inputs inputs;
  for (const auto& [name, columns] : columns_read(plan)) {
    const scenario::Table& table = *scenario.find(name);
    if (table.has_real_rows()) {
      inputs[name] = name == streamed ? table_with_no_rows(table, columns) : data::read_whole(*table.stored, columns);
      continue;
    }
    check_result_size(data::whole_rows(table), 0);
    data::Table& rows = inputs[name] = {columns, {}, static_cast<std::size_t>(data::whole_rows(table))};
    for (const std::string& column : columns)
      rows.columns.push_back(data::generate(scenario, table, *table.find(column), seed));
  }
  return inputs;
}

Result execute(const NodePtr& plan, Inputs inputs, bool ansi, const Options& options) {
  check_executable(plan);
  const auto start = std::chrono::steady_clock::now();
  std::vector<JoinRun> inner_joins;
  const NodePtr ready = with_subquery_values(plan, [&](const NodePtr& subquery) {
    Result own = Execution(subquery, inputs, ansi, options).result();
    inner_joins.insert(inner_joins.end(), own.joins.begin(), own.joins.end());
    return std::move(own.table);
  });
  Result result = Execution(ready, std::move(inputs), ansi, options).result();
  result.joins.insert(result.joins.begin(), inner_joins.begin(), inner_joins.end());
  result.time = time_since(start);
  return result;
}

Result execute_in_slices(const NodePtr& plan, Inputs inputs, const Stream& stream, const data::StoredTable& table,
                         bool ansi, const Options& options, const SinkOpener& open_sink,
                         const std::function<void(double)>& progress) {
  const auto start = std::chrono::steady_clock::now();
  Streaming streaming{stream, table, inputs.at(stream.table), progress};
  Execution run(plan, std::move(inputs), ansi, options, &streaming);
  Result result = stream.end != nullptr ? std::move(run).result() : std::move(run).result_into(open_sink);
  result.time = time_since(start);
  return result;
}

Result execute(const scenario::Scenario& scenario, const NodePtr& plan, const Options& options) {
  return execute(plan, load(scenario, plan, options.seed), scenario.conf.get(spark::kAnsiEnabled), options);
}

}  // namespace joinsim::exec
