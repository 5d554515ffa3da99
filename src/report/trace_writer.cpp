#include <fmt/format.h>

#include <map>
#include <set>

#include "report/answers.h"
#include "report/json_parts.h"

namespace joinsim::report {
namespace {

// A trace's rows are threads of processes: here a process is the list of stages, the driver or an executor.
constexpr int kStagesProcess = 1, kFirstExecutorProcess = 3;

std::string trace_string(const std::string& text) {
  return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string trace_slice(const std::string& name, int process, int thread, Seconds start, Seconds end,
                        const std::string& arguments) {
  const double from = std::round(start.value * 1e6), to = std::round(end.value * 1e6);
  return fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.0f},"dur":{:.0f},"args":{{{}}}}},)", name,
                     process, thread, from, std::max(to - from, 0.0), arguments) +
         '\n';
}

std::string trace_process(int process, const std::string& name) {
  return fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})", process, name);
}

}  // namespace

std::string trace_json(const sim::Prediction& prediction) {
  std::string trace = "{\"traceEvents\":[\n";
  std::map<int, std::string> names;
  for (const auto& stage : prediction.stages) {
    names[stage.id] = trace_string(fmt::format("stage {}: {}", stage.id, stage.name));
    trace += trace_slice(names[stage.id], kStagesProcess, stage.id + 1, stage.start, stage.end,
                         fmt::format(R"("tasks":{:.0f})", stage.tasks));
  }
  std::set<int> executors;
  for (const auto& span : prediction.timeline) {
    executors.insert(span.executor);
    trace += trace_slice(names.try_emplace(span.stage, "\"task\"").first->second, kFirstExecutorProcess + span.executor,
                         span.slot + 1, span.start, span.end,
                         fmt::format(R"("tasks":{:.0f},"mostly":"{}","speculative":{},"failed":{})", span.tasks,
                                     name_of(span.mostly), span.speculative, span.failed));
  }
  for (const int executor : executors) {
    trace +=
        trace_process(kFirstExecutorProcess + executor, executor < 0 ? "driver" : fmt::format("executor {}", executor));
    trace += ",\n";
  }
  return trace + trace_process(kStagesProcess, "stages") + "\n]}\n";
}

}  // namespace joinsim::report
