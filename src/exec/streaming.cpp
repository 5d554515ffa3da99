#include "exec/streaming.h"

#include <algorithm>

#include "data/stored_table.h"
#include "plan/subqueries.h"

namespace joinsim::exec {
namespace {

constexpr double kLeastStreamedShare = 0.6;  // of the bytes of all the tables

int scans_of(const Node& node, const std::string& table) {
  int scans = node.is<Scan>() && node.as<Scan>()->table->name == table ? 1 : 0;
  for (const NodePtr& child : node.children) scans += scans_of(*child, table);
  return scans;
}

/// Whether the node's output is that for each row from `side` put together.
bool works_row_by_row(const Node& node, Side side) {
  const auto* join = node.as<Join>();
  if (join == nullptr) return changes_no_rows(node) || node.is<Scan, Filter, Project, Generate>();
  return !preserves(join->type, opposite(side)) && (side == Side::Left || !is_left_existence(join->type));
}

/// Follows the table's rows up as far as this node. False if they meet one that is of no use to slices.
bool follow(const Node& node, Stream& stream) {
  std::size_t from = 0;
  while (from < node.children.size() && scans_of(*node.children[from], stream.table) == 0) ++from;
  if (!node.is<Scan>() && !follow(*node.children[from], stream)) return false;
  if (stream.end != nullptr) return true;
  if (!std::ranges::all_of(expressions_of(node), [](const ExprPtr& expr) { return is_deterministic(expr); }))
    return false;
  const Side side = from == 0 ? Side::Left : Side::Right;
  if (works_row_by_row(node, side)) {
    if (node.is<Join>()) stream.route[&node] = side;
    return true;
  }
  stream.end = &node;
  return node.is<Aggregate>() || node.is<Limit>();
}

}  // namespace

bool changes_no_rows(const Node& node) {
  return match<bool>(
      node.op, [](const Aggregate& aggregate) { return aggregate.mode != Aggregate::Mode::Final; },
      [&](const Sort& sort) { return !sort.global && !node.logical; },
      [](const Limit& limit) { return limit.scope == Limit::Scope::Local; },
      [](const OneOf<GroupLimit, Coalesce, Hint, Exchange, Broadcast, QueryStage, ShuffleRead> auto&) { return true; },
      [](const OneOf<Scan, Values, Sequence, Filter, Project, Join, Expand, Union, Generate, Window, PythonEval, Write,
                     Opaque, Empty, Planned> auto&) { return false; });
}

std::optional<Stream> find_stream(const scenario::Scenario& scenario, const NodePtr& plan) {
  if (any_node(plan, [](const Node& node) { return !subqueries_of(node).empty(); })) return std::nullopt;
  const scenario::Table* largest = nullptr;
  Bytes all;
  for (const scenario::Table& table : scenario.tables) {
    if (scans_of(*plan, table.name) == 0) continue;
    all += table.size;
    if (largest == nullptr || table.size > largest->size) largest = &table;
  }
  if (largest == nullptr || largest->size < all * kLeastStreamedShare) return std::nullopt;
  if (!largest->stored || !largest->stored->has_slices()) return std::nullopt;
  Stream stream{largest->name};
  return scans_of(*plan, stream.table) == 1 && follow(*plan, stream) ? std::optional(stream) : std::nullopt;
}

}  // namespace joinsim::exec
