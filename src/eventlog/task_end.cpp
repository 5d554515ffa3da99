#include "eventlog/task_end.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

namespace joinsim::eventlog {
namespace {

namespace lazy = simdjson::ondemand;

static_assert(kLinePadding >= simdjson::SIMDJSON_PADDING);

/// Spark's keys and metric names need no escapes, so they are compared as they stand.
std::string_view raw_text(lazy::raw_json_string text) { return {text.raw(), std::strchr(text.raw(), '"')}; }

/// Calls `visit` with each key and value, until it returns false.
template <typename Visit>
void each_field(lazy::object object, Visit visit) {
  for (lazy::field field : object) {
    if (!visit(raw_text(field.key()), field.value())) return;
  }
}

/// SQL metrics are written as strings. Anything but a whole number counts as nothing.
double amount_of(lazy::value& value) {
  std::int64_t amount = 0;
  const bool is_text = value.type() == lazy::json_type::string;
  const auto error = (is_text ? value.get_int64_in_string() : value.get_int64()).get(amount);
  return error == simdjson::SUCCESS && amount > 0 ? static_cast<double>(amount) : 0;
}

int index_of(lazy::value& value) { return static_cast<int>(std::min(amount_of(value), 0x1p31 - 1)); }

void read_updates(lazy::array accumulables, std::vector<TaskEnd::Update>& updates) {
  for (lazy::object accumulable : accumulables) {
    TaskEnd::Update update;
    each_field(accumulable, [&](std::string_view key, lazy::value& value) {
      if (key == "ID") {
        update.id = value.get_int64();
      } else if (key == "Name") {
        const auto metric = metric_named(raw_text(value.get_raw_json_string()));
        update.metric = metric.value_or(Metric::Rows);
        return metric.has_value();
      } else if (key == "Update") {
        update.amount = amount_of(value);
        updates.push_back(update);
        return false;
      }
      return true;
    });
  }
}

void read_info(lazy::object info, TaskEnd& end) {
  each_field(info, [&](std::string_view key, lazy::value& value) {
    if (key == "Task ID") end.task_id = amount_of(value);
    if (key == "Index") end.task.index = index_of(value);
    if (key == "Partition ID" && !value.is_negative()) end.partition = index_of(value);
    if (key == "Launch Time") end.task.launch = Seconds(amount_of(value) / 1e3);
    if (key == "Finish Time") end.task.finish = Seconds(amount_of(value) / 1e3);
    if (key == "Executor ID") end.executor = std::string_view(value);
    if (key == "Host") end.host = std::string_view(value);
    if (key == "Accumulables") read_updates(value, end.updates);
    return true;
  });
}

void read_shuffle_read(lazy::object metrics, MeasuredTask& task) {
  each_field(metrics, [&](std::string_view key, lazy::value& value) {
    if (key == "Remote Blocks Fetched") task.remote_blocks = amount_of(value);
    if (key == "Local Blocks Fetched") task.local_blocks = amount_of(value);
    if (key == "Fetch Wait Time") task.fetch_wait = Seconds(amount_of(value) / 1e3);
    if (key == "Remote Bytes Read") task.remote_read = Bytes(amount_of(value));
    if (key == "Local Bytes Read") task.shuffle_read = Bytes(amount_of(value));
    if (key == "Total Records Read") task.shuffle_read_rows = amount_of(value);
    return true;
  });
  task.shuffle_read += task.remote_read;
}

/// The groups of metrics that hold rows, bytes and at most a time.
void read_flow(lazy::object metrics, double& rows, Bytes& bytes, Seconds& time) {
  each_field(metrics, [&](std::string_view key, lazy::value& value) {
    if (key.starts_with("Shuffle ")) key.remove_prefix(std::strlen("Shuffle "));
    if (key.starts_with("Records ")) rows = amount_of(value);
    if (key.starts_with("Bytes ")) bytes = Bytes(amount_of(value));
    if (key == "Write Time") time = Seconds(amount_of(value) / 1e9);
    return true;
  });
}

void read_metrics(lazy::object metrics, MeasuredTask& task) {
  Seconds untimed;
  each_field(metrics, [&](std::string_view key, lazy::value& value) {
    if (key == "Executor Deserialize Time" || key == "Executor Run Time")
      task.run_time += Seconds(amount_of(value) / 1e3);
    if (key == "Executor Deserialize CPU Time" || key == "Executor CPU Time")
      task.cpu_time += Seconds(amount_of(value) / 1e9);
    if (key == "JVM GC Time") task.gc_time = Seconds(amount_of(value) / 1e3);
    if (key == "Peak Execution Memory") task.peak_memory = Bytes(amount_of(value));
    if (key == "Result Size") task.result_size = Bytes(amount_of(value));
    if (key == "Memory Bytes Spilled") task.spill_memory = Bytes(amount_of(value));
    if (key == "Disk Bytes Spilled") task.spill_disk = Bytes(amount_of(value));
    if (key == "Shuffle Read Metrics") read_shuffle_read(value, task);
    if (key == "Shuffle Write Metrics")
      read_flow(value, task.shuffle_write_rows, task.shuffle_write, task.shuffle_write_time);
    if (key == "Input Metrics") read_flow(value, task.input_rows, task.input_bytes, untimed);
    if (key == "Output Metrics") read_flow(value, task.output_rows, task.output_bytes, untimed);
    return true;
  });
}

void read_reason(lazy::object reason, TaskEnd& end) {
  each_field(reason, [&](std::string_view key, lazy::value& value) {
    if (key == "Reason") end.succeeded = std::string_view(value) == "Success";
    if ((key == "Class Name" || key == "Description" || key == "Loss Reason") &&
        value.type() == lazy::json_type::string) {
      end.error.append(end.error.empty() ? "Lost task: " : ": ").append(std::string_view(value));
    }
    return true;
  });
}

/// The place of `part` from `start` on, or the end. Leaping between its rarest letter is far quicker than find().
std::size_t place_of(std::string_view part, char rarest, std::string_view text, std::size_t start) {
  const std::size_t lead = part.find(rarest);
  for (std::size_t at = text.find(rarest, start + lead); at != std::string_view::npos; at = text.find(rarest, at + 1)) {
    if (text.substr(at - lead).starts_with(part)) return at - lead;
  }
  return text.size();
}

/// Over half of the event repeats the task's metrics as accumulators, or is the executor's. Where it stands as Spark
/// writes it, in one run before the task's metrics, `copy` gets the line without it.
std::string_view without_repeats(std::string_view line, std::string& copy) {
  constexpr std::string_view kSqlEnd = R"(Metadata":"sql"})";
  const std::size_t repeats = place_of(R"(,"Name":"internal.metrics.)", '.', line, 0);
  const std::size_t metrics = place_of(R"("Task Metrics":{)", 'k', line, repeats);
  const std::size_t kept = line.rfind(",{", repeats);
  if (metrics == line.size() || !line.substr(0, kept).ends_with(kSqlEnd) ||
      place_of(kSqlEnd, 'q', line.substr(0, metrics), repeats) < metrics) {
    return line;
  }
  copy.assign(line, 0, kept).append("]},").append(line.substr(metrics)).append(kLinePadding, ' ');
  return {copy.data(), copy.size() - kLinePadding};
}

}  // namespace

struct TaskEndParser::State {
  std::string copy;
  lazy::parser parser;
  TaskEnd end;
};

TaskEndParser::TaskEndParser() : state_(std::make_unique<State>()) {}
TaskEndParser::~TaskEndParser() = default;

const TaskEnd* TaskEndParser::parse(std::string_view padded_line) {
  TaskEnd& end = state_->end;
  end = {.updates = std::move(end.updates)};
  end.updates.clear();
  try {
    const std::string_view line = without_repeats(padded_line, state_->copy);
    lazy::document event = state_->parser.iterate(line, line.size() + kLinePadding);
    each_field(event, [&](std::string_view key, lazy::value& value) {
      if (key == "Stage ID") end.stage = index_of(value);
      if (key == "Stage Attempt ID") end.stage_attempt = index_of(value);
      if (key == "Task Type") end.writes_shuffle = std::string_view(value) == "ShuffleMapTask";
      if (key == "Task End Reason") read_reason(value, end);
      if (key == "Task Info") read_info(value, end);
      if (key == "Task Metrics" && value.type() == lazy::json_type::object) read_metrics(value, end.task);
      return true;
    });
  } catch (const simdjson::simdjson_error&) {
    return nullptr;
  }
  return &end;
}

}  // namespace joinsim::eventlog
