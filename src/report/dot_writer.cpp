#include <fmt/format.h>

#include "report/answers.h"
#include "report/characters.h"
#include "report/plan_graph.h"

namespace joinsim::report {
namespace {

std::string dot_string(std::string_view text) {
  constexpr std::size_t kLongest = 1000;  // Graphviz refuses very long strings
  std::string quoted = "\"";
  for (const char c : shortened(text, kLongest)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

std::string plan_dot(const sim::Prediction& prediction) {
  std::string dot =
      "digraph plan {\n  rankdir=BT; fontname=Helvetica; labelloc=b;\n"
      "  node [shape=box, style=rounded, fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=10];\n";
  int plan = 0;
  for (const auto& graph : plan_graphs(prediction)) {
    dot += fmt::format("  subgraph cluster_{} {{\n    label={};\n", ++plan, dot_string(graph.title));
    for (std::size_t i = 0; i < graph.vertices.size(); ++i) {
      const PlanGraph::Vertex& vertex = graph.vertices[i];
      dot += fmt::format("    n{}_{} [label={}, tooltip={}{}];\n", plan, i, dot_string(vertex.name),
                         dot_string(vertex.detail), vertex.join != 0 ? ", penwidth=2" : "");
      if (vertex.parent < 0) continue;
      dot +=
          fmt::format("    n{0}_{1} -> n{0}_{2} [label={3}];\n", plan, i, vertex.parent, dot_string(" " + vertex.flow));
    }
    dot += "  }\n";
  }
  return dot + "}\n";
}

}  // namespace joinsim::report
