#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/stage.h"

namespace joinsim::sim {

/// The stages so far, and which reads which.
class StageGraph {
 public:
  StageGraph();
  ~StageGraph();

  /// Gives the stage the next id. Its `result.parents` are ids of earlier ones.
  Stage& add(Stage stage);
  std::deque<Stage>& stages() { return stages_; }

  /// The stages that read this one's output.
  std::vector<Stage*> readers_of(const Stage& stage);

 private:
  struct Edges;
  std::deque<Stage> stages_;
  std::unique_ptr<Edges> edges_;
};

}  // namespace joinsim::sim
