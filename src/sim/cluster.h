#pragma once

#include "sim/driver.h"
#include "sim/executors.h"
#include "sim/made_tables.h"
#include "sim/simulate.h"

namespace joinsim::sim {

/// What an application's queries share: one clock, the machines, and the settings that it started with.
struct Cluster {
  Cluster(const scenario::Scenario& application, const model::CostModel& cost_model, const Options& chosen)
      : conf(application.conf),
        hardware(application.cluster),
        model(hardware.processor ? cost_model.at_speed(hardware.processor->speed) : cost_model),
        options(chosen),
        pool(conf, conf.executor_heap(), conf.executor_cores()),
        heap_pressure(model.machine.heap_pressure(pool.heap)),
        hosts(loop, hardware, model.scaling.dirty_share),
        driver(loop, hardware),
        executors(loop, hosts, conf) {}

  [[nodiscard]] double cost(model::Cost kind) const { return model.costs[kind]; }
  /// The time that garbage collection adds to each second of an executor's work.
  [[nodiscard]] double stall() const { return cost(model::Cost::Garbage) * heap_pressure; }

  const Conf& conf;
  const scenario::Cluster& hardware;
  const model::CostModel model;
  const Options options;
  const MemoryPool pool;  // of each executor
  const double heap_pressure;

  EventLoop loop;
  Hosts hosts;
  Driver driver;
  Executors executors;
  MadeTables made{pool};
};

}  // namespace joinsim::sim
