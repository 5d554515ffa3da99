#include "eventlog/logged_query.h"

#include <algorithm>

namespace joinsim::eventlog {

LoggedQuery::LoggedQuery(const QueryRun& query_run)
    : run(query_run),
      lines(plan_lines(run)),
      reading(plan_text::read_plan(plan_text::parse_tree(lines.text), {Catalog(), {}, true})),
      texts_(plan_text::lines_in(lines.text)) {}

NodePtr LoggedQuery::scan_of(const LoggedNode& logged, const NodePtr& ours) const {
  NodePtr node = ours;
  while (node->is<Project, Filter>()) node = node->child();
  if (!node->is<Scan>()) return nullptr;
  // The lines above a scan may come to the same node of ours.
  return lines.nodes[reading.scan_lines.at(node->as<Scan>()->number)] == &logged ? node : nullptr;
}

const LoggedNode& LoggedQuery::first_step_of(const Node& aggregate) const {
  return *lines.nodes[reading.first_steps.at(aggregate.as<Aggregate>()->number)];
}

void LoggedQuery::note(const std::string& text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

void LoggedQuery::for_each_line(const std::function<void(const LoggedNode&, const NodePtr&)>& visit) const {
  for (const auto& [line, node] : reading.rows_of_line) visit(*lines.nodes[line], node);
}

}  // namespace joinsim::eventlog
