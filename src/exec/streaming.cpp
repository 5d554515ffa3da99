#include "exec/streaming.h"

#include <algorithm>

#include "data/stored_table.h"

namespace joinsim::exec {
namespace {

constexpr double kLeastStreamedShare = 0.75;  // of the bytes of all the tables

int scans_of(const Node& node, const std::string& table) {
  int scans = node.is<Scan>() && node.as<Scan>()->table->name == table ? 1 : 0;
  for (const NodePtr& child : node.children) scans += scans_of(*child, table);
  return scans;
}

/// Whether the node's output is that for each row from `side` put together.
bool works_row_by_row(const Node& node, Side side) {
  if (!std::ranges::all_of(expressions_of(node), [](const ExprPtr& expr) { return is_deterministic(expr); }))
    return false;
  return match<bool>(
      node.op,
      [&](const Join& join) {
        return side == Side::Left ? !preserves(join.type, Side::Right)
                                  : !preserves(join.type, Side::Left) && !is_left_existence(join.type);
      },
      [](const Sort& sort) { return !sort.global; },
      [](const OneOf<Scan, Filter, Project, Generate, Coalesce, Hint, Exchange, Broadcast, QueryStage,
                     ShuffleRead> auto&) { return true; },
      [](const OneOf<Aggregate, Expand, Limit, Union, Window, GroupLimit, PythonEval, Write, Opaque, Empty,
                     Planned> auto&) { return false; });
}

std::optional<Route> route_of(const NodePtr& plan, const std::string& table) {
  if (scans_of(*plan, table) != 1) return std::nullopt;
  Route route;
  for (const Node* node = plan.get();;) {
    const Side side = node->is<Join>() && scans_of(*node->child(Side::Right), table) > 0 ? Side::Right : Side::Left;
    if (!works_row_by_row(*node, side)) return std::nullopt;
    if (node->is<Scan>()) return route;
    if (node->is<Join>()) route[node] = side;
    node = node->child(side).get();
  }
}

}  // namespace

std::optional<Stream> find_stream(const scenario::Scenario& scenario, const NodePtr& plan) {
  const scenario::Table* largest = nullptr;
  Bytes all;
  for (const scenario::Table& table : scenario.tables) {
    if (scans_of(*plan, table.name) == 0) continue;
    all += table.size;
    if (largest == nullptr || table.size > largest->size) largest = &table;
  }
  if (largest == nullptr || largest->size < all * kLeastStreamedShare) return std::nullopt;
  if (!largest->stored || !largest->stored->has_slices()) return std::nullopt;
  auto route = route_of(plan, largest->name);
  return route ? std::optional(Stream{largest->name, std::move(*route)}) : std::nullopt;
}

}  // namespace joinsim::exec
