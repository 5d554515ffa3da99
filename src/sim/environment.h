#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/compression.h"
#include "model/cost_model.h"
#include "profile/profiler.h"
#include "profile/row_sample.h"
#include "scenario/scenario.h"
#include "sim/memory.h"
#include "sim/prediction.h"

namespace joinsim::sim {

class ShuffleOutput;
struct BroadcastOutput;
class MadeTables;

/// What one query's operators are priced with, and what has been found about it so far.
struct Environment {
  Environment(const scenario::Scenario& described, const model::CostModel& cost_model, const MemoryPool& pool,
              MadeTables& made_tables, const std::shared_ptr<profile::ProfileCache>& profiles = nullptr);

  const scenario::Scenario& scenario;
  const Conf& conf;
  const model::CostModel& model;  // at the speed of the cluster's processor
  profile::Profiler profiler;
  const MemoryPool& executor_pool;
  MadeTables& made;
  int parallelism;    // Spark's default, as of now
  int executors = 1;  // likewise

  // By the id of the QueryStage that made them.
  std::map<int, std::shared_ptr<ShuffleOutput>> shuffles;
  std::map<int, std::shared_ptr<BroadcastOutput>> broadcasts;

  Prediction prediction;

  /// A table that the script made has the files that were written for it.
  [[nodiscard]] const scenario::Table& table_of(const Scan& scan) const;

  /// How these rows compress, if `is_on`.
  [[nodiscard]] model::CompressionCurve compression(const NodePtr& rows, const profile::SampleRequest& request,
                                                    bool is_on);

  /// An expected number of rows as a whole one, which decides whether AQE sees an empty input.
  [[nodiscard]] double counted(double rows) const;

  /// Keeps, for each limit, the closest that anything came to it.
  void note_margin(const Margin& margin);
  void note_not_modelled(const Unmodelled& gap);
};

}  // namespace joinsim::sim
