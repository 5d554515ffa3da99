#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

struct CauseWords {
  static std::string broadcast_of(const std::vector<std::string>& tables) {
    return "the broadcast of " + joined(tables, " and ");
  }

  std::string operator()(sim::TaskNeed need) const {
    using enum sim::TaskNeed;
    switch (need) {
      case SortPage: return "sorting, where not even one page fits";
      case HashTable: return "building a shuffled hash join's table, which cannot spill";
      case GroupRow: return "collecting one group's values into a single row, which no setting lets pass 2 GiB";
      case LoadedBroadcast: return "loading a broadcast";
      case ResultRows: return "holding its rows for the driver";
      case UntrackedBuffers: return "buffering one key's rows or many spill files, which Spark does not track";
      case DiskFiles: return "writing shuffle and spill files";
    }
    return {};
  }
  std::string operator()(const sim::cause::CollectingBroadcast& cause) const {
    return "collecting the rows for " + broadcast_of(cause.tables);
  }
  std::string operator()(const sim::cause::BuildingBroadcast& cause) const {
    return "building " + broadcast_of(cause.tables);
  }
  std::string operator()(const sim::cause::TooManyBroadcastRows& cause) const {
    return fmt::format("{} has {} rows, and Spark allows {}", broadcast_of(cause.tables), format_count(cause.rows),
                       format_count(cause.most));
  }
  std::string operator()(const sim::cause::WaitingForBroadcast& cause) const {
    return fmt::format("waiting {} for a broadcast to be computed, collected and built",
                       format_duration(cause.timeout));
  }
  std::string operator()(const sim::cause::PythonWorkers& cause) const {
    return fmt::format("running {:.0f} Python workers beside the JVM", cause.workers);
  }
  std::string operator()(sim::cause::PythonCap) const {
    return "running a Python worker within its core's share of the Python memory";
  }
  std::string operator()(const sim::cause::MapStatuses& cause) const {
    return fmt::format("recording where {} map tasks put each of {} shuffle partitions", format_count(cause.tasks),
                       format_count(cause.partitions));
  }
  std::string operator()(const sim::cause::ListedFiles& cause) const {
    return fmt::format("listing {} files", format_count(cause.files));
  }
};

}  // namespace

std::string words(sim::Outcome outcome) {
  using enum sim::Outcome;
  switch (outcome) {
    case Ok: return "success";
    case DriverOom: return "driver out of memory";
    case ExecutorOom: return "executor out of memory";
    case BroadcastTimeout: return "broadcast timeout";
    case BroadcastTooLarge: return "broadcast too large";
    case MaxResultSize: return "result too large for the driver";
    case ContainerKilled: return "container killed";
    case DiskFull: return "disk full";
  }
  return {};
}

std::string words(sim::Resource resource) {
  using enum sim::Resource;
  switch (resource) {
    case TaskMemory: return "task memory";
    case HashTable: return "hash table";
    case ExecutorHeap: return "executor heap";
    case MemoryOverhead: return "memory overhead";
    case PythonMemory: return "Python memory";
    case Disk: return "disk";
    case DriverHeap: return "driver heap";
    case ResultSize: return "result size";
    case BroadcastSize: return "broadcast size";
    case BroadcastTime: return "broadcast time";
  }
  return {};
}

std::string words(const sim::Failure::Place& place) {
  return std::visit(
      Overloaded{[](sim::place::OnDriver) { return std::string("the driver"); },
                 [](sim::place::InStage in) { return fmt::format("stage {}", in.stage); },
                 [](sim::place::InTask in) { return fmt::format("stage {}, task {:.0f}", in.stage, in.task); }},
      place);
}

std::string words(const sim::Failure::Cause& cause) { return std::visit(CauseWords(), cause); }

std::string amount_text(const sim::Margin& margin, double amount) {
  return margin.is_time() ? format_duration(Seconds(amount)) : format_size(Bytes(amount));
}

std::string words(const sim::Margin& margin) {
  return fmt::format("The {} reaches {}, against a limit of {}", words(margin.what), amount_text(margin, margin.used),
                     amount_text(margin, margin.limit));
}

}  // namespace joinsim::report
