#include <algorithm>
#include <cmath>

#include "eventlog/sketcher.h"

namespace joinsim::eventlog {
namespace {

Texts grouping_keys(const LoggedNode& aggregate) {
  const std::string_view text = aggregate.text;
  return split_outside(enclosed(text, text.find("keys=[") != text.npos ? "keys=[" : "key=["));
}

Texts aggregate_calls(const LoggedNode& aggregate) { return split_outside(enclosed(aggregate.text, "functions=[")); }

bool is_distinct_call(std::string_view call) { return call.find("(distinct ") != std::string_view::npos; }

bool is_unfinished_call(std::string_view call) { return call.starts_with("partial_") || call.starts_with("merge_"); }

/// The aggregate beneath, past the shuffle and the sorts between them.
const LoggedNode* aggregate_under(const LoggedNode& node) {
  const auto inputs = node.inputs();
  if (inputs.size() != 1) return nullptr;
  const LoggedNode& input = *inputs.front();
  if (input.name == "HashAggregate") return &input;
  return input.is_plumbing() || input.is({"Exchange", "ReusedExchange", "Sort"}) ? aggregate_under(input) : nullptr;
}

/// Spark runs one aggregate as two operators, or as four if it has a DISTINCT function. This is the lowest of them.
const LoggedNode& first_phase(const LoggedNode& last) {
  const LoggedNode* phase = &last;
  const bool has_distinct = std::ranges::any_of(aggregate_calls(last), is_distinct_call);
  for (int left = has_distinct ? 3 : 1; left > 0; --left) {
    const LoggedNode* below = aggregate_under(*phase);
    if (below == nullptr || !std::ranges::all_of(aggregate_calls(*below), is_unfinished_call)) break;
    if (!has_distinct && grouping_keys(*below).size() != grouping_keys(last).size()) break;
    phase = below;
  }
  return *phase;
}

/// Gives the keys that have no range yet one that yields the measured groups.
void spread_groups(const std::vector<Field>& keys, double groups) {
  std::vector<SourceColumn*> open;
  for (const auto& key : keys) {
    if (key.origin == nullptr) continue;
    if (key.origin->distinct) {
      groups /= *key.origin->distinct;
    } else {
      open.push_back(key.origin);
    }
  }
  for (SourceColumn* column : open) {
    column->is_computed_on = true;
    column->distinct = std::max(1.0, std::ceil(std::pow(groups, 1 / static_cast<double>(open.size()))));
  }
}

}  // namespace

Field Sketcher::aggregate_call(Step& step, std::string_view call, bool is_distinct) {
  const std::string_view name = call.substr(0, call.find('('));
  std::vector<Field> read = fields_in(step, call);
  if (read.size() > 1) read = {{.sql = call_of(function_for("compute", call, {}), read), .origin = read[0].origin}};
  const bool is_number = !read.empty() && (read[0].origin == nullptr || !read[0].origin->type.is_string());
  const char* function = !is_number || is_distinct || name.ends_with("count") ? "count"
                         : name.ends_with("avg")                              ? "avg"
                                                                              : "sum";
  if (is_distinct && !read.empty()) read[0].sql.insert(0, "DISTINCT ");
  return {.name = sketch_.column_names.numbered(function), .sql = call_of(function, read)};
}

Step Sketcher::aggregate(const LoggedNode& node) {
  const Texts calls = aggregate_calls(node);
  if (std::ranges::any_of(calls, is_unfinished_call)) return opaque(node);
  const LoggedNode& first = first_phase(node);
  Step step = extended(input_of(first));

  // A reused shuffle gives the last phase other ids than the first, which is the one that names the input's columns.
  const Texts last_keys = grouping_keys(node), first_keys = grouping_keys(first), first_calls = aggregate_calls(first);
  std::vector<Field> output;
  for (std::size_t i = 0; i < std::min(last_keys.size(), first_keys.size()); ++i) {
    const auto read = fields_in(step, first_keys[i], true);
    const auto as = definition_of(last_keys[i]);
    if (read.empty() || read[0].sql == "1") continue;
    const bool is_repeated = std::ranges::find(output, read[0].name, &Field::name) != output.end();
    output.push_back(is_repeated && as ? sketch_.new_field(as->as, read[0].sql, read[0].origin) : read[0]);
    if (as) output.back().id = as->as.id;
    output.back().is_grouped = last_keys.size() == 1;
    step.group_by.push_back(read[0].sql);
  }
  const auto groups = run_.metric(node, Metric::Rows);
  if (groups > 0) spread_groups(output, *groups);
  for (const std::string_view call : first_calls.size() == calls.size() ? first_calls : calls) {
    if (!call.starts_with("...")) output.push_back(aggregate_call(step, call, is_distinct_call(call)));
  }
  if (output.empty()) output.push_back(aggregate_call(step, "count(1)", false));
  step.fields = std::move(output);
  step.groups = scenario::Observation();
  if (!step.group_by.empty() && groups)
    step.groups = {.rows = groups, .input_rows = run_.rows(*first.inputs().front())};
  const LoggedNode* shuffle = shuffle_under(*node.inputs().front());
  if (step.groups->rows && shuffle != nullptr && aggregate_under(node) == &first) {
    step.partial_groups = shuffled(*shuffle);
    // Where each task met most groups, these rows follow the number of tasks, which the simulator works out by itself.
    const auto stages = run_.stages_of(first);
    const double most = *step.groups->rows * (stages.empty() ? 0 : stages.front()->planned_tasks);
    if (step.partial_groups.rows < most / 2) step.partial_groups.input_rows = step.groups->input_rows;
  }
  return step;
}

}  // namespace joinsim::eventlog
