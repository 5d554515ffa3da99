#include "eventlog/events.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "conf/settings.h"
#include "core/text.h"
#include "eventlog/lost_start.h"
#include "eventlog/redact.h"
#include "eventlog/task_end.h"

namespace joinsim::eventlog {
namespace {

using Element = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::size_t kDeepestJson = 2000;  // a plan takes two levels for each operator
constexpr std::size_t kLongestError = 4000;

// A field that is missing, or of another type, reads as empty or 0.

std::string_view text_of(const Element& element) {
  std::string_view text;
  return element.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::int64_t integer_of(const Element& element) {
  std::int64_t number = 0;
  return element.get(number) == simdjson::SUCCESS ? number : 0;
}

int small_integer_of(const Element& element) {
  return static_cast<int>(std::clamp<std::int64_t>(integer_of(element), 0, INT32_MAX));
}

Seconds moment_of(const Element& element) { return Seconds(static_cast<double>(integer_of(element)) / 1e3); }

template <typename Visit>
void each_item(const Element& element, Visit visit) {
  simdjson::dom::array items;
  if (element.get(items) != simdjson::SUCCESS) return;
  for (simdjson::dom::element item : items) visit(Element(simdjson::dom::element(item)));
}

template <typename Visit>
void each_text(const Element& element, Visit visit) {
  simdjson::dom::object members;
  if (element.get(members) != simdjson::SUCCESS) return;
  for (const auto& member : members) visit(member.key, text_of(simdjson::dom::element(member.value)));
}

void read_settings(const Element& properties, Settings& settings) {
  each_text(properties, [&](std::string_view key, std::string_view value) {
    if (key != spark::kMaster.name() && find_setting(key) != nullptr) settings[std::string(key)] = value;
  });
}

LoggedNode read_plan(const Element& info, std::string& engine) {
  const std::string_view name = text_of(info["nodeName"]);
  if (engine.empty()) engine = plan_text::engine_of(name);
  LoggedNode node{plan_text::operator_name(name), std::string(text_of(info["simpleString"]))};
  each_text(info["metadata"], [&](std::string_view key, std::string_view value) {
    if (key != "PushedFilters" && key != "DataFilters") node.metadata.emplace(key, value);
  });
  each_item(info["metrics"], [&](const Element& metric) {
    if (const auto known = metric_named(text_of(metric["name"]))) {
      node.metrics.emplace_back(*known, integer_of(metric["accumulatorId"]));
    }
  });
  each_item(info["children"], [&](const Element& child) { node.children.push_back(read_plan(child, engine)); });
  return node;
}

std::string_view last_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

std::string_view event_name(std::string_view line) {
  for (const std::string_view token : {"{", "\"Event\"", ":", "\""}) {
    while (line.starts_with(' ')) line.remove_prefix(1);
    if (!line.starts_with(token)) return {};
    line.remove_prefix(token.size());
  }
  return last_name(line.substr(0, line.find('"')));
}

class EventReader::State {
 public:
  State() {
    if (parser_.allocate(1 << 16, kDeepestJson) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  bool read(std::string_view line) {
    std::string_view name = event_name(line);
    if (name.empty()) name = last_name(text_of(parser_.parse(line.data(), line.size(), false)["Event"]));
    if (name == "SparkListenerTaskEnd") {
      const TaskEnd* end = tasks_.parse(line);
      if (end != nullptr) task_ended(*end);
      return end != nullptr;
    }
    const Handler handler = handler_of(name);
    if (handler == nullptr) return !name.empty();
    const Element event = parser_.parse(line.data(), line.size(), false);
    if (event.error() == simdjson::SUCCESS) (this->*handler)(event);
    return event.error() == simdjson::SUCCESS;
  }

  Application finish() {
    for (auto& [id, stage] : application_.stages) {
      for (auto& task : stage.tasks) {
        const Executor& executor = application_.executors[task.executor];
        // A log that starts in the middle of an application has lost the first tasks of the executors that were up.
        const bool was_warm = first_task_id_ > 0 && executor.added < first_launch_;
        task.is_cold = !was_warm && task.launch < executor.first_task_end;
      }
    }
    for (auto& [id, query] : application_.queries) {
      if (query.plans.size() > 2) take_metrics(query.plans[1], query.plans[2]);
    }
    infer_lost_executors(application_);
    return std::move(application_);
  }

 private:
  using Handler = void (State::*)(const Element&);

  static Handler handler_of(std::string_view name) {
    static const std::map<std::string_view, Handler> handlers{
        {"SparkListenerLogStart", &State::log_started},
        {"DBCEventLoggingListenerMetadata", &State::log_started},
        {"SparkListenerApplicationStart", &State::application_started},
        {"SparkListenerEnvironmentUpdate", &State::environment_updated},
        {"SparkListenerExecutorAdded", &State::executor_added},
        {"SparkListenerExecutorRemoved", &State::executor_removed},
        {"SparkListenerJobStart", &State::job_started},
        {"SparkListenerJobEnd", &State::job_ended},
        {"SparkListenerStageSubmitted", &State::stage_changed},
        {"SparkListenerStageCompleted", &State::stage_changed},
        {"SparkListenerSQLExecutionStart", &State::query_started},
        {"SparkListenerSQLAdaptiveExecutionUpdate", &State::query_replanned},
        {"SparkListenerDriverAccumUpdates", &State::driver_measured},
        {"SparkListenerSQLExecutionEnd", &State::query_ended}};
    const auto found = handlers.find(name);
    return found == handlers.end() ? nullptr : found->second;
  }

  Query* query_numbered(std::int64_t id) {
    const auto found = application_.queries.find(id);
    return found == application_.queries.end() ? nullptr : &found->second;
  }

  int executor_named(std::string_view id) {
    const auto [entry, is_new] = executors_.try_emplace(std::string(id), static_cast<int>(executors_.size()));
    if (is_new) application_.executors.emplace_back();
    return entry->second;
  }

  static void heard_of(Query& query, Seconds moment) {
    if (!query.has_ended) query.end = std::max(query.end, moment);
  }

  void log_started(const Element& event) { application_.spark_version = redacted(text_of(event["Spark Version"])); }

  void application_started(const Element& event) { application_.name = redacted(text_of(event["App Name"])); }

  void environment_updated(const Element& event) {
    read_settings(event["Spark Properties"], application_.settings);
    application_.is_local = text_of(event["Spark Properties"][spark::kMaster.name()]).starts_with("local") &&
                            !text_of(event["Spark Properties"][spark::kMaster.name()]).starts_with("local-cluster");
  }

  void executor_added(const Element& event) {
    Executor& executor = application_.executors[executor_named(text_of(event["Executor ID"]))];
    executor.host = text_of(event["Executor Info"]["Host"]);
    executor.cores = small_integer_of(event["Executor Info"]["Total Cores"]);
    executor.added = moment_of(event["Timestamp"]);
  }

  void executor_removed(const Element& event) {
    application_.executors[executor_named(text_of(event["Executor ID"]))].removed = moment_of(event["Timestamp"]);
  }

  void job_started(const Element& event) {
    const std::string_view number = text_of(event["Properties"]["spark.sql.execution.id"]);
    std::int64_t id = -1;
    std::from_chars(number.data(), number.data() + number.size(), id);
    Query* query = query_numbered(id);
    if (query == nullptr) query = &outside_sql_;
    query_of_job_[integer_of(event["Job ID"])] = query;
    if (query->stages.empty()) read_settings(event["Properties"], query->settings);
    each_item(event["Stage IDs"], [&](const Element& stage) {
      if (query_of_stage_.try_emplace(small_integer_of(stage), query).second)
        query->stages.insert(small_integer_of(stage));
    });
  }

  void job_ended(const Element& event) {
    const auto job = query_of_job_.extract(integer_of(event["Job ID"]));
    if (job.empty()) return;
    Query& query = *job.mapped();
    heard_of(query, moment_of(event["Completion Time"]));
    const std::string_view error = text_of(event["Job Result"]["Exception"]["Message"]);
    // AQE cancels the stages that it no longer needs, and the query goes on.
    if (query.error.empty() && error.find("cancelled") == std::string_view::npos)
      query.error = error.substr(0, kLongestError);
  }

  void stage_changed(const Element& event) {
    const Element info = event["Stage Info"];
    const int id = small_integer_of(info["Stage ID"]);
    if (!query_of_stage_.contains(id)) return;
    Stage& stage = application_.stages[id];
    std::int64_t last_rdd = -1;
    each_item(info["RDD Info"], [&](const Element& rdd) { last_rdd = std::max(last_rdd, integer_of(rdd["RDD ID"])); });
    const int first = stage_of_rdd_.try_emplace({query_of_stage_[id], last_rdd}, id).first->second;
    if (last_rdd >= 0 && first != id) originals_[id] = first;
    if (stage.planned_tasks == 0) stage.planned_tasks = small_integer_of(info["Number of Tasks"]);
    if (stage.submitted == Seconds()) stage.submitted = moment_of(info["Submission Time"]);
    stage.end = std::max(stage.end, moment_of(info["Completion Time"]));
    if (moment_of(info["Completion Time"]) > Seconds()) stage.tasks.shrink_to_fit();
  }

  void query_started(const Element& event) {
    const std::int64_t id = integer_of(event["executionId"]);
    Query& query = application_.queries[id];
    query = {id, redacted(text_of(event["description"])), moment_of(event["time"]), moment_of(event["time"])};
    read_settings(event["modifiedConfigs"], query.settings);
    query.plans.push_back(read_plan(event["sparkPlanInfo"], application_.engine));
  }

  void query_replanned(const Element& event) {
    Query* query = query_numbered(integer_of(event["executionId"]));
    if (query == nullptr) return;
    LoggedNode plan = read_plan(event["sparkPlanInfo"], application_.engine);
    const bool lost_a_join = joins_computed(plan) < joins_computed(query->fullest_plan());
    if (lost_a_join && query->plans.size() == 1) query->plans.push_back(LoggedNode(query->plans.front()));
    query->plans.resize(lost_a_join ? 2 : 1);
    query->plans.push_back(std::move(plan));
  }

  void driver_measured(const Element& event) {
    Query* query = query_numbered(integer_of(event["executionId"]));
    if (query == nullptr) return;
    each_item(event["accumUpdates"], [&](const Element& pair) {
      query->driver_metrics[integer_of(pair.at(0))] = std::max(0.0, static_cast<double>(integer_of(pair.at(1))));
    });
  }

  void query_ended(const Element& event) {
    Query* query = query_numbered(integer_of(event["executionId"]));
    if (query == nullptr) return;
    query->end = std::max(query->start, moment_of(event["time"]));
    query->has_ended = true;
    if (event["errorMessage"].is_string()) query->error = text_of(event["errorMessage"]).substr(0, kLongestError);
  }

  void task_ended(const TaskEnd& end) {
    const int number = executor_named(end.executor);
    Executor& executor = application_.executors[number];
    if (executor.host.empty()) executor.host = end.host;
    if (!executor.first_task_end) executor.first_task_end = end.task.finish;
    first_task_id_ = std::min(first_task_id_, end.task_id);
    first_launch_ = std::min(first_launch_, end.task.launch);

    Totals& totals = application_.totals;
    ++totals.tasks;
    if (end.succeeded) {
      totals.shuffle_bytes += end.task.shuffle_write;
      totals.spill_bytes += end.task.spill_disk;
    } else {
      ++totals.failed_tasks;
    }
    const auto owner = query_of_stage_.find(end.stage);
    if (owner == query_of_stage_.end()) return;
    heard_of(*owner->second, end.task.finish);
    if (!end.error.empty()) {
      owner->second->task_error = end.error.substr(0, kLongestError);
      Stage& stage = application_.stages[stage_of(end)];
      stage.failed_task = stage.failed_task.value_or(partition_of(end));
    }
    if (end.succeeded) add_task(application_.stages[stage_of(end)], end, number);
  }

  /// Lost shuffle output may be written again by a stage with a new number.
  [[nodiscard]] int stage_of(const TaskEnd& end) const {
    const auto original = originals_.find(end.stage);
    return end.writes_shuffle && original != originals_.end() ? original->second : end.stage;
  }

  /// A stage that runs again numbers its tasks afresh. Older logs give no partition, so it is the first that is
  /// missing.
  int partition_of(const TaskEnd& end) {
    const int stage = stage_of(end);
    if (end.stage_attempt == 0 && stage == end.stage) return end.task.index;
    if (end.partition) return *end.partition;
    const std::unordered_set<int>& done = partitions_done_[stage];
    int& missing = first_missing_[stage];
    while (done.contains(missing) && missing + 1 < application_.stages[stage].planned_tasks) ++missing;
    return missing;
  }

  /// A partition that is computed again, after a lost executor or by speculation, counts once.
  void add_task(Stage& stage, const TaskEnd& end, int executor) {
    stage.writes_shuffle = end.writes_shuffle;
    stage.end = std::max(stage.end, end.task.finish);
    const int partition = partition_of(end);
    if (!partitions_done_[stage_of(end)].insert(partition).second) return;
    MeasuredTask& task = stage.tasks.emplace_back(end.task);
    task.executor = executor;
    task.index = partition;
    for (const auto& update : end.updates) {
      stage.metrics[update.id] += update.amount;
      if (update.metric == Metric::RowsRead) stage.rows_read[update.id].emplace_back(partition, update.amount);
    }
  }

  Application application_;
  Query outside_sql_;
  simdjson::dom::parser parser_;
  TaskEndParser tasks_;
  std::unordered_map<std::string, int> executors_;
  std::unordered_map<int, Query*> query_of_stage_;
  std::unordered_map<std::int64_t, Query*> query_of_job_;
  std::unordered_map<int, std::unordered_set<int>> partitions_done_;  // by stage
  std::unordered_map<int, int> first_missing_, originals_;
  std::map<std::pair<const Query*, std::int64_t>, int> stage_of_rdd_;
  double first_task_id_ = INFINITY;
  Seconds first_launch_{INFINITY};
};

EventReader::EventReader() : state_(std::make_unique<State>()) {}
EventReader::~EventReader() = default;
bool EventReader::read(std::string_view padded_line) { return state_->read(padded_line); }
Application EventReader::finish() { return state_->finish(); }

}  // namespace joinsim::eventlog
