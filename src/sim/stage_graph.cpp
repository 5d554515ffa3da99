#include "sim/stage_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <numeric>

namespace joinsim::sim {

struct StageGraph::Edges : boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> {};

StageGraph::StageGraph() : edges_(std::make_unique<Edges>()) {}
StageGraph::~StageGraph() = default;

Stage& StageGraph::add(Stage stage) {
  stage.result.id = static_cast<int>(boost::add_vertex(*edges_));
  for (const int parent : stage.result.parents) boost::add_edge(parent, stage.result.id, *edges_);
  return stages_.emplace_back(std::move(stage));
}

std::vector<Stage*> StageGraph::readers_of(const Stage& stage) {
  std::vector<Stage*> readers;
  for (const auto reader : boost::make_iterator_range(boost::adjacent_vertices(stage.result.id, *edges_)))
    readers.push_back(&stages_[reader]);
  return readers;
}

Seconds Stage::median_duration() {
  if (durations.empty()) return {};
  const auto is_shorter = [](const auto& a, const auto& b) { return a.first.value < b.first.value; };
  // Selection by halves, counting each batch for all its tasks.
  auto first = durations.begin(), last = durations.end();
  for (double wanted = finished / 2; last - first > 1;) {
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, is_shorter);
    const double below =
        std::accumulate(first, middle, 0.0, [](double sum, const auto& entry) { return sum + entry.second; });
    (below > wanted ? last : first) = middle;
    wanted -= below > wanted ? 0 : below;
  }
  return first->first;
}

}  // namespace joinsim::sim
