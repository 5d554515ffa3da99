#include "plan/labels.h"

#include <fmt/format.h>

namespace joinsim {
namespace {

std::string numbered(std::string_view kind, int number) { return number > 0 ? fmt::format("{} {}", kind, number) : ""; }

std::string_view word_for(StageEnd end) {
  switch (end) {
    case StageEnd::Shuffle: return "shuffle";
    case StageEnd::Broadcast: return "broadcast";
    case StageEnd::Result: return "result";
    case StageEnd::Sample: return "sample";
  }
  return {};
}

bool is_repartition(const Node& node) {
  return node.is<Exchange>() && node.as<Exchange>()->origin != Exchange::Origin::EnsureRequirements;
}

}  // namespace

std::string label_of(const Node& node) {
  return match<std::string>(
      node.op, [](const Scan& scan) { return numbered("scan", scan.number); },
      [](const Filter& filter) { return numbered("filter", filter.number); },
      [](const Join& join) { return numbered("join", join.number); },
      [](const Aggregate& aggregate) {
        return numbered("aggregate", aggregate.number) + (aggregate.mode == Aggregate::Mode::Final ? "" : " input");
      },
      [](const OneOf<Generate, GroupLimit, Opaque> auto& own) { return numbered("operator", own.number); },
      [](const OneOf<Values, Sequence, Project, Expand, Sort, Limit, Union, Window, PythonEval, Coalesce, Write, Empty,
                     Hint, Exchange, Broadcast, QueryStage, ShuffleRead, Planned> auto&) { return ""; });
}

std::string stage_label(StageEnd end, const NodePtr& rows) {
  std::string label = fmt::format("{} of ", word_for(end));
  const Node* node = rows.get();
  for (; !node->is<Scan, Join, Aggregate>() && !node->children.empty(); node = node->child().get()) {
    if (node->is<Window>()) label += "window over ";
    if (node->is<Union>()) label += "union with ";
    if (is_repartition(*node)) label += "repartitioned ";
  }
  return label + (node->is<Scan, Join, Aggregate>() ? label_of(*node) : "made rows");
}

std::vector<std::string> labels_in_stage(const NodePtr& rows) {
  std::vector<std::string> labels;
  if (rows->is<QueryStage>()) return labels;
  for (const NodePtr& child : rows->children) std::ranges::move(labels_in_stage(child), std::back_inserter(labels));
  if (rows->is<Scan, Join, Aggregate>()) labels.push_back(label_of(*rows));
  return labels;
}

}  // namespace joinsim
