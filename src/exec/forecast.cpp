#include "exec/forecast.h"

#include <algorithm>

#include "data/generate.h"
#include "exec/executor.h"
#include "profile/profiler.h"

namespace joinsim::exec {
namespace {

// Working memory of a join, a sort or a grouping, for each row of its inputs and output.
constexpr double kBytesPerIndexedRow = 32, kBytesPerStreamedRow = 12, kBytesPerPair = 8;

ExprPtr without_runtime_filters(const ExprPtr& condition) {
  Exprs parts = conjuncts(condition);
  std::erase_if(parts, [](const ExprPtr& part) { return part->is<RuntimeFilter>(); });
  return conjunction(parts);
}

double row_width(const Attributes& columns) {
  double bytes = 0;
  for (const Attribute& column : columns) bytes += static_cast<double>(data::width_of(column.type));
  return bytes;
}

}  // namespace

Forecast::Forecast(const scenario::Scenario& scenario, NodePtr plan)
    : scenario_(scenario), plan_(std::move(plan)), profiler_(std::make_shared<profile::Profiler>(scenario)) {
  for_each_node(plan_, [&](const NodePtr& node) {
    NodePtr plain = map_children(node, [&](const NodePtr& child) { return as_executed_.at(child); });
    const auto* aggregate = node->as<Aggregate>();
    if (const auto* filter = node->as<Filter>()) {
      plain = filtered(conjuncts(without_runtime_filters(filter->condition)), plain->child());
    } else if (const auto* scan = node->as<Scan>()) {
      Scan unpruned = *scan;
      unpruned.partition_filter = without_runtime_filters(scan->partition_filter);
      plain = with_operator(node, unpruned);
    } else if (aggregate != nullptr && aggregate->mode != Aggregate::Mode::Final) {
      plain = plain->child();
    }
    as_executed_[node] = plain;
  });
}

double Forecast::rows(const NodePtr& node) const { return profiler_->rows(as_executed_.at(node)); }

std::vector<double> Forecast::rows_per_partition(const NodePtr& join, Side side, int partitions) const {
  const Exprs& keys = side == Side::Left ? join->as<Join>()->left_keys : join->as<Join>()->right_keys;
  const profile::Relation& input = profiler_->of(as_executed_.at(join->child(side)));
  return profile::hash_partition_rows(input, {keys}, partitions, profiler_->context()).rows;
}

/// `wanted` are the node's columns that the one above it reads.
Forecast::Memory Forecast::memory_of(const NodePtr& node, const Attributes& wanted) const {
  Memory inputs;
  double largest = 0, all_rows = 0;
  for (const NodePtr& child : node->children) {
    IdSet read = ids_of(wanted);
    for (const ExprPtr& expr : expressions_of(*node)) add_references(expr, read);
    Attributes columns = child->output;
    if (node->is<Project>()) std::erase_if(columns, [&](const Attribute& column) { return !read.contains(column.id); });
    const Memory own = memory_of(child, columns);
    inputs = {inputs.held + own.held, std::max(inputs.peak, inputs.held + own.peak)};
    largest = std::max(largest, profiler_->rows(child));
    all_rows += profiler_->rows(child);
  }
  const double rows = profiler_->rows(node);
  const double output = rows * row_width(wanted);
  const auto copying = [&](double working) {
    return Memory{output, std::max(inputs.peak, inputs.held + working + output)};
  };
  return match<Memory>(
      node->op,
      [&](const Join&) {
        return copying(largest * kBytesPerStreamedRow + (all_rows - largest) * kBytesPerIndexedRow +
                       (wanted.empty() ? 0 : std::max(rows - largest, 0.0) * kBytesPerPair));
      },
      [&](const Aggregate& aggregate) {
        return copying(aggregate.keys.empty() ? 0 : all_rows * kBytesPerStreamedRow + rows * kBytesPerIndexedRow);
      },
      [&](const Sort& sort) { return sort.global ? copying(all_rows * kBytesPerStreamedRow) : inputs; },
      [&](const Window&) { return copying(all_rows * 2 * kBytesPerIndexedRow); },
      [&](const Project&) {
        const IdSet shared = ids_of(node->child()->output);
        Attributes computed = wanted;
        std::erase_if(computed, [&](const Attribute& column) { return shared.contains(column.id); });
        const double held = inputs.held + rows * row_width(computed);
        return Memory{held, std::max(inputs.peak, held)};
      },
      [&](const Filter&) { return rows < all_rows ? copying(0) : inputs; },
      [&](const OneOf<Values, Sequence, Expand, Union, Generate> auto&) { return copying(0); },
      [&](const OneOf<Scan, Limit, GroupLimit, PythonEval, Coalesce, Write, Opaque, Empty, Hint, Exchange, Broadcast,
                      QueryStage, ShuffleRead, Planned> auto&) { return inputs; });
}

Bytes Forecast::peak_memory() const {
  Bytes total = data::memory_in_use() + Bytes(memory_of(as_executed_.at(plan_), plan_->output).peak);
  for (const auto& [name, columns] : columns_read(plan_)) {
    const scenario::Table& table = *scenario_.find(name);
    if (table.has_real_rows()) continue;
    for (const std::string& column : columns) total += data::bytes_in_memory(table, *table.find(column));
  }
  return total;
}

double Forecast::most_rows() const {
  double most = 0;
  for_each_node(as_executed_.at(plan_), [&](const NodePtr& node) {
    const auto* scan = node->as<Scan>();
    most = std::max(most, scan != nullptr ? scenario_.find(scan->table->name)->rows : profiler_->rows(node));
  });
  return most;
}

}  // namespace joinsim::exec
