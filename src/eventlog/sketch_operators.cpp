#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "eventlog/sketcher.h"

namespace joinsim::eventlog {
namespace {

bool is_write(const LoggedNode& node) {
  return node.is({"Execute", "WriteFiles", "AppendData", "OverwriteByExpression", "OverwritePartitionsDynamic",
                  "ReplaceData", "WriteDelta", "WriteToDataSourceV2", "CreateTableAsSelect", "ReplaceTableAsSelect"});
}

bool holds_text(const Field& field) { return field.origin != nullptr && field.origin->type.is_string(); }

/// The hint that asks for this shuffle; empty if Spark added it by itself.
std::string repartition_hint(const Texts& arguments) {
  if (arguments.empty()) return "";
  const std::string_view origin = arguments.size() > 1 ? arguments[1] : "";
  if (origin.starts_with("REBALANCE")) return "REBALANCE";
  // Spark 3.0 prints only whether AQE may change the number of partitions.
  if (!origin.starts_with("REPARTITION") && origin != "false" && !arguments[0].starts_with("RoundRobin")) return "";
  return arguments[0].starts_with("range") ? "REPARTITION_BY_RANGE" : "REPARTITION";
}

}  // namespace

void Sketcher::sketch_query() {
  sketch_.root = step_of(run_.plan());
  sketch_.writes = total(run_.stages_of(run_.plan()), &MeasuredTask::output_bytes).value > 0;
  share_unexplained_time();
}

Step Sketcher::step_of(const LoggedNode& node) {
  const std::size_t inputs = node.inputs().size();
  if (inputs < node.children.size()) {
    sketch_.note(
        "Subqueries in expressions, dynamic partition pruning and runtime filters take no time here, and keep the rows "
        "that they kept in the log");
  }
  if (inputs == 0) return read(node);
  if (inputs > 1) return node.is_join() && inputs == 2 ? join(node) : united(node);
  if (node.is_plumbing() || is_write(node)) return input_of(node);
  if (node.is_shuffle() || node.is_broadcast()) return exchange(node);
  if (node.is({"Project", "SerializeFromObject"})) return project(node);
  if (node.is({"CollectLimit", "GlobalLimit", "TakeOrderedAndProject", "Sort", "Coalesce"})) return limited(node);
  if (node.name == "Filter") return filter(node);
  if (node.name == "HashAggregate") return aggregate(node);
  if (node.name == "Window") return window(node);
  if (node.name == "ReusedExchange") return reused(node);
  return node.name == "InMemoryTableScan" ? cached(node) : opaque(node);
}

Step Sketcher::input_of(const LoggedNode& node) { return step_of(*node.inputs().front()); }

/// The same steps again, so that the planner finds them equal, under the ids that this use gives the columns.
Step Sketcher::reused(const LoggedNode& node) {
  Step step = input_of(node);
  const Texts output = split_outside(enclosed(node.text, "["));
  for (std::size_t i = 0; i < std::min(output.size(), step.fields.size()); ++i) {
    if (const auto definition = definition_of(output[i])) step.fields[i].id = definition->as.id;
  }
  return step;
}

Step Sketcher::exchange(const LoggedNode& node) {
  Step step = input_of(node);
  const auto rows = run_.rows(node);
  const bool is_hashed = node.is_broadcast() && node.text.find("IdentityBroadcastMode") == std::string::npos;
  const auto stages = run_.stages_of(node);
  // A hashed relation's size is mostly its pages and its table, so the tasks' results say more about its rows.
  double bytes = run_.metric(node, Metric::DataSize).value_or(0);
  if (is_hashed && !stages.empty())
    bytes = total(stages, &MeasuredTask::result_size).value * completion_factor(*stages.front());
  if (rows > 0 && bytes > 0) {
    RowSample& sample = sketch_.samples.emplace_back(RowSample{{}, Bytes(bytes / *rows), is_hashed});
    for (const auto& field : step.fields) sample.columns.push_back(field.origin);
  }

  const Texts arguments = arguments_of(node.text);
  const std::string hint = node.is_shuffle() ? repartition_hint(arguments) : "";
  if (hint.empty()) return step;
  if (!step.takes_more() || step.join) step = step_over(std::move(step));
  std::vector<std::string> parts;
  const bool has_count = hint != "REBALANCE" && !(arguments.size() > 1 && arguments[1].ends_with("_BY_COL"));
  if (has_count) parts.push_back(std::to_string(partitions_of(node)));
  for (const auto& key : fields_in(step, arguments[0], true)) parts.push_back(key.name);
  step.hint = parts.empty() ? hint : fmt::format("{}({})", hint, joined(parts, ", "));
  return step;
}

scenario::Observation Sketcher::shuffled(const LoggedNode& exchange) const {
  const auto rows = run_.rows(exchange), bytes = run_.metric(exchange, Metric::BytesWritten);
  return rows > 0 && bytes > 0 ? scenario::Observation{.rows = rows, .shuffle_bytes = Bytes(*bytes)}
                               : scenario::Observation();
}

void Sketcher::order(Step& step, const Texts& keys) {
  for (const std::string_view key : keys) {
    const auto fields = fields_in(step, key);
    if (!fields.empty()) step.order_by.push_back(fields.front().name + (key.find(" DESC") == key.npos ? "" : " DESC"));
  }
}

/// Sorts, limits and narrowing. A sort within partitions is left for the planner to put back.
Step Sketcher::limited(const LoggedNode& node) {
  Step step = input_of(node);
  const Texts arguments = arguments_of(node.text);
  const bool is_local_sort = node.name == "Sort" && (arguments.size() < 2 || arguments[1] != "true");
  if (is_local_sort || arguments.empty()) return step;
  if (step.limit || !step.hint.empty() || !step.arms.empty() || step.join) step = step_over(std::move(step));
  if (node.name == "Sort") {
    step.order_by.clear();
    order(step, split_outside(enclosed(node.text, "[")));
  } else if (node.name == "TakeOrderedAndProject") {
    step.order_by.clear();
    order(step, split_outside(enclosed(node.text, "orderBy=[")));
    step.limit = leading_number(std::string_view(node.text).substr(node.text.find('=') + 1));
  } else if (node.name == "Coalesce") {
    step.hint = fmt::format("COALESCE({:.0f})", std::clamp(leading_number(arguments[0]).value_or(1), 1.0, 1e6));
  } else {
    step.limit = leading_number(arguments[0]);
  }
  return step;
}

Step Sketcher::window(const LoggedNode& node) {
  Step step = extended(input_of(node));
  std::vector<std::string> partition_by, order_by;
  for (const std::string_view key : split_outside(enclosed(node.text, "windowspecdefinition("))) {
    const bool is_order = key.find(" NULLS ") != key.npos;
    const auto fields = fields_in(step, key, !is_order);
    if (!fields.empty()) (is_order ? order_by : partition_by).push_back(fields.front().sql);
  }
  const std::string over = fmt::format("{}{}", partition_by.empty() ? "" : "PARTITION BY " + joined(partition_by, ", "),
                                       order_by.empty() ? "" : " ORDER BY " + joined(order_by, ", "));
  for (const std::string_view item : split_outside(enclosed(node.text, "["))) {
    const auto definition = definition_of(item);
    if (!definition) continue;
    const auto read = fields_in(step, item.substr(0, item.find(" windowspecdefinition")));
    const std::string call = call_of("count", read.empty() ? read : std::vector{read.front()});
    step.fields.push_back(sketch_.new_field(definition->as, fmt::format("{} OVER ({})", call, trim(over)), nullptr));
  }
  step.has_window = true;
  return step;
}

/// Arms are matched by position, but text only with text, since the columns of an arm may have been made up.
Step Sketcher::united(const LoggedNode& node) {
  if (node.name != "Union") {
    sketch_.is_modelled = false;
    sketch_.note(fmt::format("{} is not modelled, and is taken for a union of its inputs", node.name));
  }
  const auto inputs = node.inputs();
  Step step = step_over(step_of(*inputs.front()));
  for (std::size_t i = 1; i < inputs.size(); ++i) step.inputs.push_back(step_of(*inputs[i]));
  for (const auto& input : step.inputs) {
    std::vector<Field> unused = input.fields;
    auto& arm = step.arms.emplace_back();
    for (auto& field : step.fields) {
      field.is_grouped = false;
      const auto match = std::ranges::find(unused, holds_text(field), holds_text);
      arm.push_back(match == unused.end() ? "NULL" : match->name);
      if (match == unused.end()) continue;
      if (match->origin != nullptr) match->origin->is_computed_on = true;
      if (match->origin != nullptr && match->origin != field.origin) match->origin->follows = field.origin;
      unused.erase(match);
    }
  }
  return step;
}

}  // namespace joinsim::eventlog
