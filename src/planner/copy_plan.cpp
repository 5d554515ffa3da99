#include "planner/copy_plan.h"

#include <map>

namespace joinsim::planner {
namespace {

class Renumberer {
 public:
  explicit Renumberer(int& next_id) : next_id_(next_id) {}

  NodePtr copy_of(const NodePtr& node) {
    std::vector<NodePtr> children;
    children.reserve(node->children.size());
    for (const NodePtr& child : node->children) children.push_back(copy_of(child));
    Operator op = map_expressions(node, [&](const ExprPtr& expr) { return copy_of(expr); })->op;
    match(
        op, [&](Scan& scan) { renumber(scan.all_columns); }, [&](Sequence& range) { renumber(range.id); },
        [&](OneOf<Values, Expand, Union, Empty> auto& own) { renumber(own.output); },
        [&](Project& project) { renumber(project.items); }, [&](Join& join) { renumber(join.exists); },
        [&](Aggregate& aggregate) {
          renumber(aggregate.keys);
          renumber(aggregate.aggregates);
        },
        [&](Generate& generate) { renumber(generate.elements); }, [&](Window& window) { renumber(window.functions); },
        [&](PythonEval& python) { renumber(python.calls); },
        [](OneOf<Filter, Sort, Limit, GroupLimit, Coalesce, Write, Opaque, Hint, Exchange, Broadcast, QueryStage,
                 ShuffleRead, Planned> auto&) {});
    return make_node(std::move(op), std::move(children));
  }

 private:
  ExprPtr copy_of(const ExprPtr& expr) {
    return transform(expr, [&](const ExprPtr& part) {
      if (!part->is<Attribute>()) return part;
      Attribute copy = part->column();
      renumber(copy);
      return column(copy);
    });
  }

  void renumber(Attribute& attribute) {
    const auto [entry, is_new] = ids_.try_emplace(attribute.id, next_id_);
    next_id_ += is_new ? 1 : 0;
    attribute.id = entry->second;
  }
  void renumber(NamedExpr& item) { renumber(item.as); }
  template <typename Item>
  void renumber(std::vector<Item>& items) {
    for (Item& item : items) renumber(item);
  }

  int& next_id_;
  std::map<int, int> ids_;
};

}  // namespace

NodePtr with_new_ids(const NodePtr& plan, int& next_id) { return Renumberer(next_id).copy_of(plan); }

}  // namespace joinsim::planner
