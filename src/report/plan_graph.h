#pragma once

#include <string>
#include <vector>

#include "report/drawing.h"
#include "sim/prediction.h"

namespace joinsim::report {

/// A physical plan cut down to the operators worth drawing.
struct PlanGraph {
  struct Vertex {
    std::string name, detail;
    std::string flow;  // what it hands to its parent: "1.2M rows, 40 MiB"; may be empty
    int parent = -1;
    int join = 0;      // its number, if it is one
    std::string mark;  // of the node that costs most: "fails here"

    bool operator==(const Vertex&) const = default;
  };
  std::string title;
  std::vector<Vertex> vertices;  // parents first, left before right
};

/// The plan, or with AQE the plans before and after it.
std::vector<PlanGraph> plan_graphs(const sim::Prediction& prediction);

/// A tree with its root at the top. If it `has_links`, each join leads to its join_anchor().
Drawing plan_drawing(const PlanGraph& graph, bool has_links);

}  // namespace joinsim::report
