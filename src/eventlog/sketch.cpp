#include "eventlog/sketch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"

namespace joinsim::eventlog {
namespace {

/// A name that needs no quotes in SQL or in a --set path.
std::string plain_word(std::string_view wanted) {
  constexpr std::size_t kLongest = 60;
  std::string word(wanted.empty() ? "value" : wanted.substr(0, kLongest));
  std::ranges::replace_if(
      word, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (quote_name(word) != word) word.insert(word.begin(), '_');
  return word;
}

Field passed_on(Field field) {
  field.sql = field.name;
  return field;
}

bool has_seen(const Step& step, std::int64_t id) {
  return std::ranges::find(step.fields, id, &Field::id) != step.fields.end() ||
         std::ranges::any_of(step.inputs, [id](const Step& input) { return has_seen(input, id); });
}

bool has_unnamed_output(const Step& step) {
  return step.groups || step.is_open || std::ranges::any_of(step.inputs, has_unnamed_output);
}

bool has_unclaimed_result(const Step& step) {
  return std::ranges::find(step.fields, Field::kUnclaimed, &Field::id) != step.fields.end() &&
         (step.groups || std::ranges::any_of(step.inputs, has_unclaimed_result));
}

/// An untraced result of an aggregate is a renamed key if it is joined or grouped on, and otherwise its next function.
Field aggregate_result(Sketch& sketch, Step& step, const Mention& mention, bool is_key) {
  const auto keys = step.fields.begin() + std::min(step.group_by.size(), step.fields.size());
  const auto is_free = [&](const Field& key) { return std::ranges::count(step.fields, key.sql, &Field::sql) == 1; };
  auto key = std::ranges::find(step.fields.begin(), keys, mention.name, &Field::label);
  if (key == keys && is_key) key = std::find_if(step.fields.begin(), keys, is_free);
  if (key != keys) {
    Field renamed = sketch.new_field(mention, key->sql, key->origin);
    renamed.is_grouped = key->is_grouped;
    return renamed;
  }
  const auto slot = std::ranges::find(step.fields, Field::kUnclaimed, &Field::id);
  if (slot == step.fields.end()) return sketch.new_field(mention, "count(*)", nullptr);
  slot->id = mention.id;
  return *slot;
}

/// A copy of the column with its name, or else of one that is of fixed width.
Field opaque_result(Sketch& sketch, const Step& step, const Mention& mention) {
  auto like = std::ranges::find(step.fields, mention.name, &Field::label);
  if (like == step.fields.end()) {
    like = std::ranges::find_if(step.fields,
                                [](const Field& field) { return field.origin && !field.origin->type.is_string(); });
  }
  return like == step.fields.end() ? sketch.new_field(mention, "1", nullptr)
                                   : sketch.new_field(mention, like->sql, like->origin);
}

Field made_up(Sketch& sketch, Step& step, const Mention& mention, bool is_key) {
  if (step.groups) return aggregate_result(sketch, step, mention, is_key);
  if (step.is_open) return opaque_result(sketch, step, mention);
  if (step.source != nullptr) {
    SourceColumn& column = step.source->column(mention, std::nullopt);
    return sketch.new_field(mention, column.name, &column);
  }
  if (!step.arms.empty()) {
    const Field first = sketch.provide(step.inputs.front(), mention, is_key);
    for (auto& arm : step.arms) arm.push_back(&arm == &step.arms.front() ? first.name : "NULL");
    return passed_on(first);
  }
  const auto end = step.join && is_left_existence(step.join->type) ? step.inputs.begin() + 1 : step.inputs.end();
  auto input = std::find_if(step.inputs.begin(), end, [&](const Step& one) { return has_seen(one, mention.id); });
  if (input == end && !is_key) input = std::find_if(step.inputs.begin(), end, has_unclaimed_result);
  if (input == end) input = std::find_if(step.inputs.begin(), end, has_unnamed_output);
  return passed_on(sketch.provide(input == end ? step.inputs.front() : *input, mention, is_key));
}

}  // namespace

DataType SourceColumn::plain_type() const {
  if (type.is_string()) return kString;
  if (type.is_floating()) return kDouble;
  return default_size(type) > default_size(kInt) ? kLong : kInt;
}

SourceColumn& Source::column(const Mention& mention, const std::optional<DataType>& type) {
  const auto known = std::ranges::find(columns, mention.id, &SourceColumn::id);
  if (known != columns.end()) {
    known->is_dropped = false;
    return *known;
  }
  std::string column_name = plain_word(mention.name);
  if (std::ranges::any_of(columns, [&](const auto& other) { return same_name(other.name, column_name); })) {
    column_name += fmt::format("_{}", mention.id);
  }
  return columns.emplace_back(SourceColumn{this, mention.id, column_name, type.value_or(mention.is_long ? kLong : kInt),
                                           !type && !mention.is_long});
}

bool Step::takes_more() const {
  return arms.empty() && !groups && !has_window && !limit && order_by.empty() && hint.empty() && !is_open;
}

Field* Step::find(std::int64_t id) {
  const auto found = std::ranges::find(fields, id, &Field::id);
  return found == fields.end() ? nullptr : &*found;
}

std::string Names::fresh(std::string_view wanted) {
  const std::string stem = plain_word(wanted);
  std::string name = stem;
  for (int& count = counts_[lower(stem)]; !taken_.insert(lower(name)).second;)
    name = fmt::format("{}_{}", stem, ++count + 1);
  return name;
}

std::string Names::numbered(const std::string& stem) {
  return fresh(fmt::format("{}_{}", stem, ++counts_[stem + '#']));
}

void Sketch::note(const std::string& text) {
  if (std::ranges::find(notes, text) == notes.end()) notes.push_back(text);
}

Field Sketch::new_field(const Mention& mention, std::string sql, SourceColumn* origin) {
  return {mention.id, mention.name, column_names.fresh(mention.name), std::move(sql), origin};
}

Field Sketch::provide(Step& step, const Mention& mention, bool is_key) {
  if (const Field* known = step.find(mention.id)) return *known;
  Field field = made_up(*this, step, mention, is_key);
  // It may be a field that the step already passes on under no id.
  const auto same = std::ranges::find(step.fields, field.name, &Field::name);
  if (same == step.fields.end()) {
    step.fields.push_back(field);
  } else {
    same->id = mention.id;
  }
  return field;
}

Step step_over(Step input) {
  Step step;
  for (const auto& field : input.fields) step.fields.push_back(passed_on(field));
  step.inputs.push_back(std::move(input));
  return step;
}

Step extended(Step step) { return step.takes_more() ? std::move(step) : step_over(std::move(step)); }

void for_each_step(Step& step, const std::function<void(Step&)>& visit) {
  for (auto& input : step.inputs) for_each_step(input, visit);
  visit(step);
}

}  // namespace joinsim::eventlog
