#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/stage.h"

namespace joinsim::sim {

/// One query's stages so far, and their order: which reads which, and which waits for which.
class StageGraph {
 public:
  StageGraph();
  ~StageGraph();

  /// Gives the stage the next id. Its `result.parents` are ids of earlier ones, which have ended. It waits for any that
  /// is being run again.
  Stage& add(Stage stage);
  std::deque<Stage>& stages() { return stages_; }

  /// `later` starts no more tasks until `first` has ended.
  void put_before(const Stage& first, Stage& later);

  std::vector<Stage*> readers_of(const Stage& stage) { return successors(stage, Link::Reads); }
  std::vector<Stage*> waiting_for(const Stage& stage) { return successors(stage, Link::Waits); }

 private:
  enum class Link { Reads, Waits };
  struct Links;

  std::vector<Stage*> successors(const Stage& stage, Link link);

  std::deque<Stage> stages_;
  std::unique_ptr<Links> links_;
};

}  // namespace joinsim::sim
