#include "plan/node.h"

#include <doctest/doctest.h>

#include "core/text.h"
#include "plan/print.h"
#include "plan/shape.h"
#include "written.h"

namespace joinsim {
namespace {

const std::string kFilteredJoin = "SELECT i FROM l JOIN r ON i = j WHERE p";

/// The nodes in the order in which `walk` shows them to a rule that changes nothing.
template <typename Walk>
std::string visits_of(Walk walk) {
  const NodePtr plan = plan_from(kFilteredJoin);
  std::vector<std::string> names;
  const NodePtr result = walk(plan, [&](const NodePtr& node) {
    names.push_back(node->is<Scan>() ? node->as<Scan>()->table->name : node_name(*node));
    return node;
  });
  CHECK(result == plan);
  return joined(names, " ");
}

NodePtr physical_join(JoinAlgorithm algorithm, NodePtr left, NodePtr right) {
  return make_node(Join{.algorithm = algorithm}, {std::move(left), std::move(right)});
}

}  // namespace

TEST_CASE("a walk goes left before right, and returns the very same plan if nothing changes") {
  CHECK(visits_of(transform_up) == "l r Join Filter Project");
  CHECK(visits_of(transform_down) == "Project Filter Join l r");
}

TEST_CASE("a rewrite leaves the old plan as it was, and shares what it does not touch") {
  const NodePtr plan = plan_from(kFilteredJoin);
  const NodePtr rewritten =
      transform_up(plan, [](const NodePtr& node) { return node->is<Filter>() ? node->child() : node; });
  CHECK(plan->child()->is<Filter>());
  CHECK(rewritten->child() == plan->child()->child());
}

TEST_CASE("a join's output follows its type") {
  const NodePtr join = plan_from(kFilteredJoin)->child()->child();
  const auto width = [&](JoinType type) {
    return with_operator(join, Join{.type = type, .exists = {99, "exists", kBoolean}})->output.size();
  };
  CHECK(width(JoinType::FullOuter) == 8);
  CHECK(width(JoinType::LeftAnti) == 5);
  CHECK(width(JoinType::Existence) == 6);
}

TEST_CASE("no node is added for no conditions, or for the columns that are there") {
  const NodePtr plan = plan_from("SELECT i, n FROM l");
  CHECK(filtered({}, plan) == plan);
  CHECK(projected(plan->output, plan) == plan);
  CHECK(projected({plan->output[1], plan->output[0]}, plan)->child() == plan);
}

TEST_CASE("a user's function is found wherever it stands") {
  const NodePtr plan = plan_from(
      "SELECT In_Item(max(in_aggregate(i))), rank() OVER (PARTITION BY in_window(s) ORDER BY s) "
      "FROM l JOIN r ON in_join(i) = j WHERE EXISTS (SELECT 1 FROM r WHERE in_subquery(m) > 1) GROUP BY s");
  CHECK(joined(user_functions(plan), " ", [](const auto& entry) { return entry.first; }) ==
        "in_aggregate in_item in_join in_subquery in_window");
}

TEST_CASE("a shape lists joins from the bottom up, and counts a reused exchange once") {
  const NodePtr scan = plan_from("SELECT i FROM l"), shuffle = make_node(Exchange{}, {scan});
  const NodePtr merged =
      physical_join(JoinAlgorithm::SortMerge, make_node(Sort{}, {shuffle}), make_node(QueryStage{0, true}, {shuffle}));
  const Shape shape =
      shape_of(physical_join(JoinAlgorithm::BroadcastHash, physical_join(JoinAlgorithm::SortMerge, merged, scan),
                             make_node(Broadcast{}, {scan})));
  CHECK(to_string(shape) == "2 x SortMergeJoin + BroadcastHashJoin");
  CHECK(std::tuple(shape.exchanges, shape.broadcasts, shape.sorts) == std::tuple(1, 1, 1));
  CHECK(to_string(shape_of(scan)) == "no join");
}

}  // namespace joinsim
