#include "sim/stage_graph.h"

#include <boost/graph/adjacency_list.hpp>

namespace joinsim::sim {

struct StageGraph::Links : boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Link> {
};

StageGraph::StageGraph() : links_(std::make_unique<Links>()) {}
StageGraph::~StageGraph() = default;

Stage& StageGraph::add(Stage stage) {
  stage.result.id = static_cast<int>(boost::add_vertex(*links_));
  for (const int parent : stage.result.parents) boost::add_edge(parent, stage.result.id, Link::Reads, *links_);
  Stage& added = stages_.emplace_back(std::move(stage));
  for (const int parent : added.result.parents) {
    for (const Stage* again : stages_[parent].repeats) {
      if (!again->has_ended) put_before(*again, added);
    }
  }
  return added;
}

void StageGraph::put_before(const Stage& first, Stage& later) {
  boost::add_edge(first.result.id, later.result.id, Link::Waits, *links_);
  ++later.blockers;
}

std::vector<Stage*> StageGraph::successors(const Stage& stage, Link link) {
  std::vector<Stage*> found;
  for (const auto edge : boost::make_iterator_range(boost::out_edges(stage.result.id, *links_))) {
    if ((*links_)[edge] == link) found.push_back(&stages_[boost::target(edge, *links_)]);
  }
  return found;
}

}  // namespace joinsim::sim
