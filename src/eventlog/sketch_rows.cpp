#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "eventlog/sketcher.h"

namespace joinsim::eventlog {
namespace {

/// The type that an expression shows on its face: "cast(x#1 as int)", "input[0, int, false]".
std::optional<DataType> evident_type(std::string_view expression) {
  if (expression.starts_with("cast(")) return logged_type(split_outside(enclosed(expression, "("), " as ").back());
  const Texts input = expression.starts_with("input[") ? split_outside(enclosed(expression, "[")) : Texts();
  if (input.size() > 1) return logged_type(input[1]);
  const bool is_text = expression.starts_with("concat") || expression.find("UTF8String") != expression.npos;
  return is_text ? std::optional(kString) : std::nullopt;
}

bool is_null_test(std::string_view conjunct) {
  const auto mentions = mentions_in(conjunct);
  return mentions.size() == 1 && conjunct.substr(0, mentions[0].begin) == "isnotnull(";
}

/// These change the number of rows, and cost no more than an expression does.
bool is_light(const LoggedNode& node) {
  return node.is({"Sample", "Expand", "Generate", "WindowGroupLimit", "HashAggregate", "EventTimeWatermark"});
}

}  // namespace

std::string call_of(const std::string& function, const std::vector<Field>& arguments) {
  for (const auto& argument : arguments) {
    if (argument.origin != nullptr) argument.origin->is_computed_on = true;
  }
  const std::string list = joined(arguments, ", ", [](const Field& argument) { return argument.sql; });
  return fmt::format("{}({})", function, list.empty() && function == "count" ? "*" : list);
}

std::string Sketcher::function_for(const std::string& stem, std::string_view text, const scenario::Function& function) {
  const auto [entry, is_new] = function_names_.try_emplace(stem + std::string(text));
  if (is_new) {
    entry->second = functions_.numbered(stem);
    sketch_.functions.emplace_back(entry->second, function);
  }
  return entry->second;
}

std::vector<Field> Sketcher::fields_in(Step& step, std::string_view text, bool are_keys) {
  std::vector<Field> fields;
  for (const auto& mention : mentions_in(text)) {
    if (std::ranges::find(fields, mention.id, &Field::id) != fields.end()) continue;
    fields.push_back(sketch_.provide(step, mention, are_keys));
  }
  return fields;
}

double Sketcher::row_ratio(const LoggedNode& node) const {
  const auto given = run_.rows(*node.inputs().front()), kept = run_.rows(node);
  return given > 0 && kept ? *kept / *given : 1;
}

Step Sketcher::project(const LoggedNode& node) {
  Step step = input_of(node);
  const Texts items = split_outside(enclosed(node.text, "["));
  if (items.empty()) return step;
  step = extended(std::move(step));
  // What a source that is no file computes is part of producing it.
  const bool defines_source = step.source != nullptr && !step.source->is_file && step.where.empty();
  if (defines_source) {
    for (auto& column : step.source->columns) column.is_dropped = true;
  }
  std::vector<Field> fields;
  const auto add = [&](const Field& field) {
    if (field.origin != nullptr) field.origin->is_dropped = false;
    if (std::ranges::find(fields, field.name, &Field::name) == fields.end()) fields.push_back(field);
  };
  for (const std::string_view item : items) {
    const auto definition = definition_of(item);
    if (!definition) {
      for (const auto& field : step.fields) add(field);  // "... 12 more fields"
    } else if (definition->expression.empty()) {
      add(sketch_.provide(step, definition->as));
    } else if (defines_source) {
      const auto mentions = mentions_in(definition->expression);
      const Field* same = mentions.size() == 1 && mentions[0].begin == 0 ? step.find(mentions[0].id) : nullptr;
      const bool has_its_type = same != nullptr && same->origin != nullptr && !same->origin->is_type_guessed;
      SourceColumn& column =
          step.source->column(definition->as, has_its_type ? same->origin->type : evident_type(definition->expression));
      add(sketch_.new_field(definition->as, column.name, &column));
    } else {
      add(computed(step, *definition));
    }
  }
  step.fields = std::move(fields);
  return step;
}

/// An expression becomes a function of the same columns, with the values of the first.
Field Sketcher::computed(Step& step, const Definition& definition) {
  // Substitution could double the text at each of a chain of projections.
  constexpr std::size_t kLongestCall = 2000;
  std::vector<Field> read = fields_in(step, definition.expression);
  if (read.empty()) return sketch_.new_field(definition.as, "1", nullptr);
  const auto type = definition.as.is_long ? kLong : evident_type(definition.expression);
  std::stable_partition(read.begin(), read.end(), [&](const Field& field) {
    return field.origin != nullptr && (!type || field.origin->type.is_string() == type->is_string());
  });
  const bool is_renamed = read.size() == 1 && definition.expression.find('(') == std::string_view::npos;
  const std::string call = is_renamed ? "" : call_of(function_for("compute", definition.expression, {}), read);
  Field field =
      sketch_.new_field(definition.as, is_renamed || call.size() > kLongestCall ? read[0].sql : call, read[0].origin);
  field.is_grouped = is_renamed && read[0].is_grouped;
  return field;
}

Step Sketcher::filter(const LoggedNode& node) {
  Step step = extended(input_of(node));
  const std::string_view condition =
      std::string_view(node.text).substr(std::min(node.text.size(), node.text.find(' ')));
  const double keeps = std::min(row_ratio(node), 1.0);
  const std::vector<Field> read = fields_in(step, condition);
  const bool tests_for_null = !read.empty() && std::ranges::all_of(conjuncts_of(condition), is_null_test);
  if (tests_for_null && (keeps == 1 || (step.source != nullptr && read[0].origin != nullptr))) {
    if (keeps < 1) read[0].origin->nulls = 1 - keeps;
    for (const auto& field : read) step.where.push_back(field.sql + " IS NOT NULL");
    return step;
  }
  if (!run_.rows(node)) sketch_.note("A filter that never ran is taken to keep every row");
  // Spark has already copied a filter on one key to the other side of its join, and rand() stops that happening again.
  std::vector<Field> arguments = read;
  if (read.size() <= 1 || step.source == nullptr) arguments.push_back({.sql = "rand()"});
  step.where.push_back(call_of(function_for("keep", condition, {.keeps = keeps, .returns = kBoolean}), arguments));
  for (const std::string_view conjunct : conjuncts_of(condition)) {
    if (is_null_test(conjunct)) step.where.push_back(fields_in(step, conjunct).front().sql + " IS NOT NULL");
  }
  return step;
}

/// It keeps its ratio of rows and, unless it is light, its time.
Step Sketcher::opaque(const LoggedNode& node) {
  Step step = input_of(node);
  const bool is_part_of_source =
      step.source != nullptr && !step.source->is_file && step.where.empty() && row_ratio(node) == 1;
  if (is_part_of_source) return step;
  if (!step.takes_more() || step.join || !step.where.empty()) step = step_over(std::move(step));
  const double ratio = row_ratio(node), copies = std::clamp(std::ceil(ratio), 1.0, 1e6);
  if (copies > 1) {
    step.lateral_view = fmt::format("LATERAL VIEW explode(sequence(1, {:.0f})) copies AS {}", copies,
                                    sketch_.column_names.numbered("copy"));
  }
  std::vector<Field> arguments;
  for (const auto& mention : mentions_in(node.text)) {
    const Field* field = step.find(mention.id);
    if (field != nullptr && std::ranges::find(arguments, field->id, &Field::id) == arguments.end())
      arguments.push_back(*field);
  }
  arguments.push_back({.sql = "rand()"});
  const std::string function =
      function_for(lower(node.name), node.text, {.keeps = std::min(ratio / copies, 1.0), .returns = kBoolean});
  step.where.push_back(call_of(function, arguments));
  step.is_open = true;
  if (!is_light(node)) {
    sketch_.note(fmt::format("{} is not modelled: it keeps its measured time for each row", node.name));
    unexplained_.push_back({&node, nullptr, function, run_.rows(*node.inputs().front()).value_or(0) * copies});
  }
  return step;
}

/// A log does not time its operators, so those of one stage that are not modelled share what its tasks did not spend on
/// shuffling.
void Sketcher::share_unexplained_time() {
  for (const auto& one : unexplained_) {
    sketch_.is_modelled = false;
    const auto stages = run_.stages_of(*one.node);
    if (stages.empty()) continue;
    const auto sharers =
        std::ranges::count_if(unexplained_, [&](const auto& other) { return run_.stages_of(*other.node) == stages; });
    const Seconds spent = total(stages, &MeasuredTask::run_time) - total(stages, &MeasuredTask::fetch_wait) -
                          total(stages, &MeasuredTask::shuffle_write_time);
    const Seconds time = std::max(spent, Seconds()) * completion_factor(*stages.front()) / static_cast<double>(sharers);
    if (one.source != nullptr) {
      one.source->read_time = time;
      sketch_.stated.emplace(stages.front(), StatedTime{fmt::format("tables.{}.read_time", one.source->name)});
    } else if (one.rows > 0) {
      sketch_.stated.emplace(stages.front(),
                             StatedTime{fmt::format("functions.{}.time_per_row", one.function), one.rows});
    }
    for (auto& [name, function] : sketch_.functions) {
      if (name == one.function && one.rows > 0) function.time_per_row = time / one.rows;
    }
  }
}

}  // namespace joinsim::eventlog
