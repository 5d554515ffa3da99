#include "sim/lost_output.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace joinsim::sim {
namespace {

void take_back(Stage& stage, double tasks, double slots) {
  constexpr double kBatchesPerSlot = 8;
  const double each = std::ceil(tasks / (kBatchesPerSlot * slots));
  for (double taken = 0; taken < tasks; taken += each)
    stage.retries.push_back({stage.commonest_run(), stage.total + taken, 0, std::min(each, tasks - taken)});
  stage.total += tasks;
  stage.launched += tasks;
}

}  // namespace

std::vector<Stage*> make_up_for(const std::vector<std::size_t>& executors, StageGraph& graph, double slots) {
  std::vector<Stage*> repeats;
  // Later stages come first, since one that runs again is a reader of earlier ones.
  for (std::size_t id = graph.stages().size(); id-- > 0;) {
    Stage& writer = graph.stages()[id];
    for (const std::size_t executor : executors) {
      if (executor < writer.tasks_by_executor.size())
        writer.lost += std::exchange(writer.tasks_by_executor[executor], 0);
    }
    if (writer.lost == 0) continue;
    if (!writer.has_ended) {
      take_back(writer, std::exchange(writer.lost, 0), slots);
      continue;
    }
    std::vector<Stage*> readers = graph.readers_of(writer);
    if (std::erase_if(readers, [](const Stage* reader) { return reader->has_ended; }) > 0 && readers.empty()) continue;
    Stage& again = graph.add(writer.repeated(std::exchange(writer.lost, 0)));
    writer.repeats.push_back(&again);
    for (Stage* reader : readers) graph.put_before(again, *reader);
    repeats.push_back(&again);
  }
  return repeats;
}

}  // namespace joinsim::sim
