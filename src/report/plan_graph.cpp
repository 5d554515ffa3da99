#include "report/plan_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "plan/print.h"
#include "plan/subqueries.h"
#include "report/characters.h"
#include "report/costly_node.h"
#include "report/join_reasons.h"
#include "report/phrases.h"

namespace joinsim::report {
namespace {

/// How an operator stands in a picture.
struct Role {
  std::string kind;  // stays the same through AQE, as its name may not
  bool only_moves_rows = false;
  bool is_hidden = false;
};

struct RoleOf {
  static std::string aggregate_kind(Aggregate::Mode mode) {
    switch (mode) {
      case Aggregate::Mode::Partial: return "partial aggregate";
      case Aggregate::Mode::Merge: return "merging aggregate";
      case Aggregate::Mode::Final: break;
    }
    return "aggregate";
  }

  Role operator()(const Join& join) const { return {fmt::format("join {}", join.number)}; }
  Role operator()(const Aggregate& aggregate) const { return {aggregate_kind(aggregate.mode)}; }
  Role operator()(const Project&) const { return {.kind = "project", .is_hidden = true}; }
  Role operator()(const QueryStage&) const { return {.kind = "stage", .only_moves_rows = true, .is_hidden = true}; }
  Role operator()(const Exchange&) const { return {.kind = "exchange", .only_moves_rows = true}; }
  Role operator()(const Broadcast&) const { return {.kind = "broadcast", .only_moves_rows = true}; }
  Role operator()(const ShuffleRead&) const { return {.kind = "shuffle read", .only_moves_rows = true}; }
  Role operator()(const Sort&) const { return {.kind = "sort", .only_moves_rows = true}; }
  Role operator()(const Scan&) const { return {"scan"}; }
  Role operator()(const Filter&) const { return {"filter"}; }
  Role operator()(const Values&) const { return {"values"}; }
  Role operator()(const Sequence&) const { return {"range"}; }
  Role operator()(const Expand&) const { return {"expand"}; }
  Role operator()(const Limit&) const { return {"limit"}; }
  Role operator()(const Union&) const { return {"union"}; }
  Role operator()(const Generate&) const { return {"generate"}; }
  Role operator()(const Window&) const { return {"window"}; }
  Role operator()(const GroupLimit&) const { return {"group limit"}; }
  Role operator()(const PythonEval&) const { return {"python eval"}; }
  Role operator()(const Coalesce&) const { return {"coalesce"}; }
  Role operator()(const Write&) const { return {"write"}; }
  Role operator()(const Opaque&) const { return {"opaque"}; }
  Role operator()(const Empty&) const { return {"empty"}; }
  Role operator()(const Hint&) const { return {"hint"}; }
  Role operator()(const Planned&) const { return {"planned"}; }
};

Role role_of(const Node& node) { return std::visit(RoleOf(), node.op); }

/// The simulator sizes the final plan. A node of the initial plan has the size of one planned from the same source.
class SizeFinder {
 public:
  explicit SizeFinder(const sim::Prediction& prediction) : sizes_(prediction.sizes), costly_(costly_node(prediction)) {
    if (!prediction.final_plan) return;
    for_each_node_with_subqueries(prediction.final_plan, [&](const NodePtr& node) {
      const auto size = prediction.sizes.find(node.get());
      if (size != prediction.sizes.end()) by_identity_.emplace(identity(*node), size->second);
    });
  }

  [[nodiscard]] std::string flow_of(const Node& node) const {
    const auto text = [](sim::NodeSize size) { return counted(size.rows, "row") + ", " + format_size(size.bytes); };
    if (const auto own = sizes_.find(&node); own != sizes_.end()) return text(own->second);
    if (const auto like = by_identity_.find(identity(node)); like != by_identity_.end()) return text(like->second);
    return role_of(node).only_moves_rows ? flow_of(*node.child()) : "";
  }

  [[nodiscard]] std::string mark_of(const Node& node) const {
    return costly_.node != nullptr && identity(node) == identity(*costly_.node) ? costly_.why : "";
  }

 private:
  /// Columns keep their ids through AQE, so the kind of operator and its output name a node in either plan.
  static std::string identity(const Node& node) {
    std::string key = role_of(node).kind;
    for (const auto& column : node.output) key += fmt::format(" {}", column.id);
    return key;
  }

  const std::map<const Node*, sim::NodeSize>& sizes_;
  CostlyNode costly_;
  std::map<std::string, sim::NodeSize> by_identity_;
};

void add_vertices(PlanGraph& graph, const Node& node, int parent, std::string flow, const SizeFinder& sizes) {
  if (flow.empty()) flow = sizes.flow_of(node);
  const auto* stage = node.as<QueryStage>();
  if (stage && stage->reused) {
    graph.vertices.push_back({"ReusedExchange", node_line(*node.child()), flow, parent});
  } else if (role_of(node).is_hidden) {
    add_vertices(graph, *node.child(), parent, flow, sizes);
  } else {
    const int self = static_cast<int>(graph.vertices.size());
    graph.vertices.push_back({node_name(node), node_line(node), flow, parent,
                              node.is<Join>() ? node.as<Join>()->number : 0, sizes.mark_of(node)});
    for (const auto& child : node.children) add_vertices(graph, *child, self, "", sizes);
  }
}

/// Each is a tree of its own, beside the query's.
void add_subqueries(PlanGraph& graph, const NodePtr& plan, const SizeFinder& sizes) {
  std::set<NodePtr> drawn;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    for (const Subquery* subquery : subqueries_of(*node)) {
      if (!drawn.insert(subquery->plan).second) continue;
      graph.vertices.push_back({fmt::format("Subquery {}", subquery->number), node_line(*node), "", -1});
      add_vertices(graph, *subquery->plan, static_cast<int>(graph.vertices.size()) - 1, "", sizes);
    }
  });
}

}  // namespace

std::vector<PlanGraph> plan_graphs(const sim::Prediction& prediction) {
  const SizeFinder sizes(prediction);
  std::vector<PlanGraph> graphs;
  const auto add = [&](const char* title, const NodePtr& plan) {
    if (!plan) return;
    PlanGraph& graph = graphs.emplace_back(PlanGraph{title});
    add_vertices(graph, *plan, -1, "", sizes);
    add_subqueries(graph, plan, sizes);
  };
  if (prediction.adaptive) add("The plan before AQE", prediction.initial_plan);
  add(prediction.adaptive ? "The plan after AQE" : "The plan", prediction.final_plan);
  return graphs;
}

Drawing plan_drawing(const PlanGraph& graph, bool has_links) {
  constexpr double kColumn = 210, kLevel = 64, kBoxWidth = 196, kBoxHeight = 24, kMarkHeight = 13;
  constexpr std::size_t kNameColumns = 29;
  struct Place {
    int depth = 0, first_leaf = -1, last_leaf = -1;
  };
  const int count = static_cast<int>(graph.vertices.size());
  std::vector<Place> places(count);
  int leaves = 0, deepest = 0;
  for (int i = 0; i < count; ++i) {
    const int parent = graph.vertices[i].parent;
    places[i].depth = parent < 0 ? 0 : places[parent].depth + 1;
    deepest = std::max(deepest, places[i].depth);
    if (i + 1 < count && graph.vertices[i + 1].parent == i) continue;
    for (int above = i; above >= 0; above = graph.vertices[above].parent) {
      if (places[above].first_leaf < 0) places[above].first_leaf = leaves;
      places[above].last_leaf = leaves;
    }
    ++leaves;
  }
  const auto top_centre = [&](int i) {
    return Point{(places[i].first_leaf + places[i].last_leaf + 1) * kColumn / 2, places[i].depth * kLevel + 1};
  };
  const auto height_of = [&](int i) { return kBoxHeight + (graph.vertices[i].mark.empty() ? 0 : kMarkHeight); };
  Drawing drawing{leaves * kColumn + 56, deepest * kLevel + kBoxHeight + kMarkHeight + 2};
  for (int i = 0; i < count; ++i) {
    const PlanGraph::Vertex& vertex = graph.vertices[i];
    const Point at = top_centre(i);
    if (vertex.parent >= 0) {
      const Point above = top_centre(vertex.parent);
      const double fork = above.y + kBoxHeight + kMarkHeight + 5;
      drawing.shapes.emplace_back(
          Line{{at, {at.x, fork}, {above.x, fork}, {above.x, above.y + height_of(vertex.parent)}}});
      drawing.shapes.emplace_back(Label{{at.x + 5, at.y - 6}, vertex.flow});
    }
    drawing.add(Box{{at.x - kBoxWidth / 2, at.y},
                    kBoxWidth,
                    height_of(i),
                    vertex.mark.empty() ? Ink::Paper : Ink::Costly,
                    vertex.detail,
                    has_links && vertex.join != 0 ? join_anchor(vertex.join) : ""});
    drawing.add(
        Label{{at.x, at.y + 16}, shortened(vertex.name, kNameColumns), Label::Anchor::Middle, vertex.join != 0});
    if (!vertex.mark.empty()) drawing.add(Label{{at.x, at.y + 30}, vertex.mark, Label::Anchor::Middle, true});
  }
  return drawing;
}

}  // namespace joinsim::report
