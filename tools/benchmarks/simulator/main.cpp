// Times the simulator, and sets it beside SimGrid. Each row runs in a process of its own, so its memory is its own.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <sstream>

#include "core/resources.h"
#include "scenarios.h"
#include "sim/simulate.h"
#include "simgrid_peer.h"

namespace joinsim::bench {
namespace {

Seconds fastest_of(int runs, const std::function<void()>& work) {
  Seconds best(HUGE_VAL);
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
  }
  return best;
}

void row(const std::string& title, const std::function<std::string()>& measure) {
  std::fflush(stdout);
  if (const pid_t child = fork(); child != 0) {
    waitpid(child, nullptr, 0);
    return;
  }
  const std::string figures = measure();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("| {} | {} | {} |\n", title, figures, format_size(KiB * static_cast<double>(usage.ru_maxrss)));
  std::fflush(stdout);
  _exit(0);
}

scenario::Document large_join(const char* size, int executors, int partitions) {
  return edited(scenario::Document::parse(R"({
    "conf": {"spark.executor.cores": 4, "spark.executor.memory": "16g", "spark.driver.memory": "32g"}, "cluster": {"disk_space": "1PB"},
    "tables": {"orders": {"size": "1TB"}, "customers": {"size": "50GB"}}, "query": "SELECT * FROM orders JOIN customers ON orders.customer_id = customers.customer_id"})"),
                {{"tables.orders.size", size},
                 {"spark.executor.instances", std::to_string(executors)},
                 {"spark.sql.shuffle.partitions", std::to_string(partitions)}});
}

void time_command(const std::string& title, int runs, const std::function<void()>& command) {
  row(title, [&] { return format_duration(fastest_of(runs, command)); });
}

void time_commands() {
  const auto hot = large_join("1TB", 100, 5000).with("tables.orders.columns.customer_id.values", R"({"1": 0.2})");
  std::ostringstream star;
  star << std::ifstream(JOINSIM_ROOT "/scenarios/star-schema.json").rdbuf();
  fmt::print("| Question | Time | Peak memory |\n|---|---|---|\n");
  time_command("one prediction: 1 TB to 50 GB, 100 executors, 5,000 partitions, a hot key", 5,
               [&] { advise::predict(hot, {}); });
  time_command("`run` on that, with findings and assumptions tested", 5, [&] { advise::run(hot, {}); });
  time_command("`run` on 1 PB: 8.6 million tasks, 1,000 executors", 3,
               [] { advise::run(large_join("1PB", 1000, 200'000), {}); });
  time_command("`tune` on the 1 TB star schema", 3, [&] {
    const UseResources resources(0);
    advise::tune(scenario::Document::parse(star.str()), {}, {});
  });
}

void time_engine() {
  fmt::print(
      "\n| Every task as its own event, on one core | Tasks | Time | Tasks a second | Peak memory "
      "|\n|---|---|---|---|---|\n");
  for (const auto& [size, executors, partitions] :
       {std::tuple("12TB", 100, 5000), {"120TB", 100, 50'000}, {"120TB", 1000, 50'000}}) {
    row(fmt::format("{} on {} executors", size, executors), [document = large_join(size, executors, partitions)] {
      const prepare::Prepared prepared = prepare::prepare(document.load());
      double tasks = 0;
      const Seconds time = fastest_of(3, [&] {
        tasks = sim::simulate(prepared.scenario, prepared.optimized, model::CostModel::built_in(),
                              {.batching = sim::Batching::Never})
                    .tasks;
      });
      return fmt::format("{} | {} | {}", format_count(tasks), format_duration(time), format_count(tasks / time.value));
    });
  }
}

void compare_with_simgrid() {
  fmt::print(
      "\n| One shuffle stage | Stage time: joinsim | SimGrid | Difference | Time to simulate: joinsim | SimGrid | "
      "Ratio | Peak memory |\n|---|---|---|---|---|---|---|---|\n");
  for (const auto& stage :
       {sim::ShuffleStage::seeded(10, 4, 200, 0.2, 1), sim::ShuffleStage::seeded(30, 2, 300, 0.2, 2),
        sim::ShuffleStage::seeded(100, 1, 2000, 0, 3), sim::ShuffleStage::seeded(200, 1, 400, 0, 4)}) {
    row(fmt::format("{} hosts, {} reducers of {} sizes", stage.hosts, stage.reducers.size(),
                    stage.reducers[0] == stage.reducers[1] ? "equal" : "varied"),
        [&] {
          Seconds ours, theirs;
          const Seconds our_time = fastest_of(5, [&] { ours = stage.simulate(); });
          const Seconds their_time = fastest_of(1, [&] { theirs = on_simgrid(stage); });
          return fmt::format("{} | {} | {:+.1f}% | {} | {} | {}x", format_duration(ours), format_duration(theirs),
                             100 * (ours / theirs - 1), format_duration(our_time), format_duration(their_time),
                             format_count(their_time / our_time));
        });
  }
}

}  // namespace
}  // namespace joinsim::bench

int main() try {
  joinsim::bench::time_commands();
  joinsim::bench::time_engine();
  joinsim::bench::compare_with_simgrid();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
