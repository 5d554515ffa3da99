#include "exec/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "core/text.h"
#include "data/generate.h"
#include "data/stored_table.h"
#include "exec/join.h"
#include "exec/operators.h"
#include "plan/print.h"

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

/// The values of a column that only `expr` reads and nothing else holds, if its result can take their place.
data::Buffer spare_room(const ExprPtr& expr, const Relation& input, const std::map<int, int>& readers) {
  for (const Attribute& read : referenced(expr)) {
    const Column& column = input.columns.at(read.id);
    if (readers.at(read.id) == 1 && column.type == expr->type && column.values.use_count() == 1) return column.values;
  }
  return nullptr;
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
      [](const OneOf<Subquery, OuterReference> auto&) { refuse("a subquery that is not turned into a join"); },
      [](const OneOf<Literal, Attribute, Lambda, LambdaVariable, RuntimeFilter> auto&) {});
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
    if (!options.on_runaway) return;
    options_.on_runaway = [this, &report = options.on_runaway] {
      const std::lock_guard lock(runaway_mutex_);  // The other threads wait here, and find no more pairs meanwhile.
      if (!may_run_away_) report();
      may_run_away_ = true;
    };
  }

  Result result() && { return result_of(rows_of(plan_, ids_of(plan_->output))); }

  /// For a stream that reaches the result.
  Result result_into(const SinkOpener& open_sink) && {
    Relation counted = rows_of(plan_, ids_of(plan_->output));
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
        data::Delivery deliver = take(part.rows_of(node, needed));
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
      rows_of(node->child(), read);
      run_slices(node->child(), read, kRowsInReducedSlice, take);
    };
  }

  Relation rows_of(const NodePtr& node, const IdSet& needed) {
    return std::visit([&](const auto& op) { return apply(op, node, needed); }, node->op).only(needed);
  }

  /// A node that stands in several places runs once for each.
  void count_scans(const Node& node) {
    if (const auto* scan = node.as<Scan>()) ++scans_left_[scan->table->name];
    for (const NodePtr& child : node.children) count_scans(*child);
  }

  /// The first child's rows, with the columns that the node itself reads too.
  Relation input_of(const NodePtr& node, const IdSet& needed) {
    return rows_of(node->child(), with_references(needed, expressions_of(*node)));
  }

  /// Operators that only move rows about, or only save work for one above.
  Relation apply(
      const OneOf<DistinctCopies, GroupLimit, Coalesce, Hint, Exchange, Broadcast, QueryStage, ShuffleRead> auto&,
      const NodePtr& node, const IdSet& needed) {
    return rows_of(node->child(), needed);
  }

  static Relation apply(const OneOf<PythonEval, Write, Opaque, Planned> auto&, const NodePtr& node, const IdSet&) {
    refuse("the operator " + node_name(*node));
  }

  Relation apply(const Scan& scan, const NodePtr& node, const IdSet& needed) {
    const data::Table& table = inputs_.at(scan.table->name);
    Relation rows{table.rows, {}};
    for (const Attribute& column : scanned_columns(*node)) rows.columns[column.id] = column_named(table, column.name);
    if (--scans_left_.at(scan.table->name) == 0) inputs_.erase(scan.table->name);
    return filter(std::move(rows), scan.partition_filter, needed, evaluator_);
  }

  static Relation apply(const Empty& empty, const NodePtr&, const IdSet&) {
    Relation rows;
    for (const Attribute& column : empty.output) rows.columns[column.id] = Column::make(column.type, 0);
    return rows;
  }

  static Relation apply(const Values& values, const NodePtr&, const IdSet&) {
    Relation rows{values.rows->size(), {}};
    for (std::size_t i = 0; i < values.output.size(); ++i) {
      std::vector<Value> cells;
      cells.reserve(rows.rows);
      for (const std::vector<Value>& row : *values.rows) cells.push_back(row[i]);
      rows.columns[values.output[i].id] = Column::of(values.output[i].type, cells);
    }
    return rows;
  }

  static Relation apply(const Sequence& range, const NodePtr&, const IdSet&) {
    check_result_size(range.rows(), sizeof range.start);
    const Column ids = Column::make(kLong, static_cast<std::size_t>(range.rows()));
    for (std::size_t i = 0; i < ids.size; ++i)
      ids.as<std::int64_t>()[i] = static_cast<std::int64_t>(range.start + static_cast<Int128>(i) * range.step);
    return {ids.size, {{range.id.id, ids}}};
  }

  Relation apply(const Expand& expand, const NodePtr& node, const IdSet& needed) {
    const Relation input = input_of(node, {});
    check_result_size(static_cast<double>(input.rows * expand.projections.size()), input.row_bytes());
    std::vector<Relation> parts(expand.projections.size(), Relation{input.rows, {}});
    for (std::size_t p = 0; p < parts.size(); ++p) {
      for (const NamedExpr& item : expand.items(p)) {
        if (needed.contains(item.as.id)) parts[p].columns[item.as.id] = evaluator_.compute(item.expr, input);
      }
    }
    return concatenate(parts);
  }

  Relation apply(const Filter& op, const NodePtr& node, const IdSet& needed) {
    return filter(input_of(node, needed), op.condition, needed, evaluator_);
  }

  Relation apply(const Project& project, const NodePtr& node, const IdSet& needed) {
    std::vector<NamedExpr> items = project.items;
    std::erase_if(items, [&](const NamedExpr& item) { return !needed.contains(item.as.id); });
    IdSet read;
    std::map<int, int> readers;
    for (const NamedExpr& item : items) {
      for (const int id : ids_of(referenced(item.expr))) read.insert(id), ++readers[id];
    }
    const Relation input = rows_of(node->child(), read);
    Relation output{input.rows, {}};
    for (const NamedExpr& item : items) {
      output.columns[item.as.id] = evaluator_.compute(item.expr, input, spare_room(item.expr, input, readers));
    }
    return output;
  }

  Relation apply(const Join& op, const NodePtr& node, const IdSet& needed) {
    const IdSet read = with_references(needed, expressions_of(*node));
    Options options = options_;
    if (options.strategy_join != 0 && options.strategy_join != op.number) options.strategy.reset();
    if (streaming_ != nullptr && streaming_->stream.route.contains(node.get())) {
      const Side built = opposite(streaming_->stream.route.at(node.get()));
      Relation probe = rows_of(node->child(opposite(built)), read);
      if (!streaming_->indexes.contains(node.get())) {
        streaming_->indexes[node.get()] =
            index_join(node, built, rows_of(node->child(built), read), probe, false, evaluator_, options);
      }
      return probe_join(streaming_->indexes.at(node.get()), std::move(probe), needed, evaluator_, options, joins_);
    }
    Relation left = rows_of(node->child(Side::Left), read);
    Relation right = rows_of(node->child(Side::Right), read);
    return join(node, std::move(left), std::move(right), needed, evaluator_, options, joins_);
  }

  Relation apply(const Aggregate& op, const NodePtr& node, const IdSet& needed) {
    if (op.mode != Aggregate::Mode::Final) return rows_of(node->child(), needed);
    if (takes_slices(node)) return aggregate(sliced_input_of(node, {}), op, evaluator_);
    return aggregate(input_of(node, {}), op, evaluator_);
  }

  Relation apply(const Sort& sort, const NodePtr& node, const IdSet& needed) {
    if (!sort.global) return rows_of(node->child(), needed);
    return first_in_order(input_of(node, needed), sort.keys, data::kMaxRows, needed, evaluator_);
  }

  Relation apply(const Limit& limit, const NodePtr& node, const IdSet& needed) {
    if (limit.scope == Limit::Scope::Local) return rows_of(node->child(), needed);
    const auto rows = static_cast<std::size_t>(std::min<double>(limit.rows + limit.offset, data::kMaxRows));
    Relation first = takes_slices(node)
                         ? first_in_order(sliced_input_of(node, needed), limit.order, rows, needed, evaluator_)
                         : first_in_order(input_of(node, needed), limit.order, rows, needed, evaluator_);
    if (limit.offset == 0) return first;
    const auto skipped = static_cast<std::size_t>(std::min(limit.offset, static_cast<double>(first.rows)));
    first.rows -= skipped;
    for (auto& entry : first.columns) entry.second = entry.second.slice(skipped, first.rows);
    return first;
  }

  Relation apply(const Window& op, const NodePtr& node, const IdSet& needed) {
    return over_window(input_of(node, needed), op, needed, evaluator_);
  }

  Relation apply(const Generate& op, const NodePtr& node, const IdSet& needed) {
    return explode(input_of(node, needed), op, needed, evaluator_);
  }

  Relation apply(const Union& all, const NodePtr& node, const IdSet& needed) {
    std::vector<Relation> parts;
    for (const NodePtr& child : node->children) {
      std::map<int, int> sources;
      IdSet read;
      for (std::size_t i = 0; i < all.output.size(); ++i) {
        if (needed.contains(all.output[i].id)) read.insert(sources[all.output[i].id] = child->output[i].id);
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
  for_each_node(plan, [](const NodePtr& node) {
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
  for_each_node(plan, [&](const NodePtr& node) {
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
  Result result = Execution(plan, std::move(inputs), ansi, options).result();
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
