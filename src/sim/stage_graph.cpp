#include "sim/stage_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>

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
  std::ranges::sort(durations, {}, [](const auto& entry) { return entry.first.value; });
  double before = 0;
  for (const auto& [duration, count] : durations) {
    if ((before += count) > finished / 2) return duration;
  }
  return {};
}

}  // namespace joinsim::sim
