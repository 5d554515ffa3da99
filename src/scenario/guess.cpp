#include "scenario/guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/text.h"
#include "scenario/columns.h"

namespace joinsim::scenario {
namespace {

constexpr double kUsualCategories = 10;

std::vector<Value> constants_of(const Table& table, const Column& column, const QueryUsage& usage) {
  const std::string path = usage.compared_with.empty() ? "" : path_of(table, column);
  std::vector<Value> constants;
  std::set<Value, decltype(&precedes)> seen(precedes);
  for (const auto& [name, value] : usage.compared_with) {
    if (!same_name(name.table, table.name) || !same_name(name.column, path)) continue;
    const auto* text = std::get_if<std::string>(&value);
    const auto constant = text != nullptr ? parse_value(*text, column.type) : value;
    if (!constant || is_null(*constant) || (column.type.is_string() && text == nullptr)) continue;
    if (seen.insert(*constant).second) constants.push_back(*constant);
  }
  return constants;
}

/// Each tested text is one of ten equal categories, or of twice as many as are tested.
void cover_texts(Column& column, const std::vector<Value>& constants) {
  const auto tested = static_cast<double>(constants.size());
  const double categories = std::max(kUsualCategories, 2 * tested), share = column.pattern_share() / categories;
  for (const Value& constant : constants) column.values.emplace_back(constant, share);
  column.distinct = categories - tested;
}

void cover_numbers(Column& column, const std::vector<Value>& constants) {
  double low = to_number(constants.front(), column.type), high = low;
  for (const Value& constant : constants) {
    low = std::min(low, to_number(constant, column.type));
    high = std::max(high, to_number(constant, column.type));
  }
  if (!std::isfinite(low) || !std::isfinite(high)) return;
  const double usual = column.max - column.min;
  if (column.type.is_temporal()) {
    if (low >= column.min && high <= column.max) return;
    column.min = std::floor(low - usual / 2);
    column.max = std::ceil(high + usual / 2);
  } else if (column.type.is_integer() && std::abs(low) < 1e9 && std::abs(high) < 1e9 && column.type.kind >= Kind::Int) {
    const bool years = low >= 1900 && high <= 2100;
    column.min = std::floor(years ? low - 2 : std::min(1.0, 2 * low));
    column.max = std::ceil(years ? high + 2 : std::max(kUsualCategories, 2 * high));
  } else if (column.type.is_floating() && !column.type_given) {
    column.min = std::min(0.0, 2 * low);
    column.max = high > 0 ? 2 * high : column.max;
  }
  if (column.pattern == Pattern::Drawn) column.distinct = std::floor((column.max - column.min) / column.step) + 1;
}

Guess guess_of(const Table& table, const Column& column, const std::vector<Value>& constants) {
  const ColumnName name{table.name, path_of(table, column)};
  if (column.type.kind == Kind::Boolean) return guess::EvenFlag{name};
  if (!column.type.is_bytes()) return guess::Range{name, column.type, column.min, column.max, !constants.empty()};
  if (constants.empty()) return guess::Texts{name, column.distinct, column.width};
  guess::TestedTexts tested{name, {}, column.values.back().second};
  for (const Value& text : constants) tested.texts.push_back(std::get<std::string>(text));
  return tested;
}

/// The parts of a nested column take in the constants that they are tested against.
void cover_tested_parts(Scenario& scenario, const Table& table, Column& whole, const QueryUsage& usage) {
  for (Column& part : whole.parts) {
    cover_tested_parts(scenario, table, part, usage);
    if (part.pattern_given || part.min_given || !part.values.empty()) continue;
    const std::vector<Value> constants = constants_of(table, part, usage);
    if (constants.empty()) continue;
    (part.type.is_string() ? cover_texts : cover_numbers)(part, constants);
    scenario.assumptions.push_back({key_of(table, part), guess_of(table, part, constants)});
  }
}

}  // namespace

bool mentions(std::string_view query, const std::string& name) {
  const auto continues_word = [&](std::size_t at) {
    return at < query.size() && (std::isalnum(static_cast<unsigned char>(query[at])) != 0 || query[at] == '_');
  };
  const std::string word = lower(name);
  for (std::size_t at = query.find(word); at != std::string_view::npos; at = query.find(word, at + 1)) {
    if (!continues_word(at - 1) && !continues_word(at + word.size())) return true;
  }
  return word.find('`') != std::string::npos;  // The query spells it with the back-quote doubled.
}

void guess_open_columns(Scenario& scenario, Table& table, const QueryUsage& usage) {
  const std::string query = lower(scenario.query);
  std::vector<std::string> unmentioned;
  for (Column& column : table.columns) {
    const bool has_length = column.type.kind == Kind::Array || column.type.kind == Kind::Map;
    if (has_length && !column.length_given)
      scenario.assumptions.push_back(
          {key_of(table, column) + ".length", guess::ListLength{table.name + "." + column.name, column.length}});
    cover_tested_parts(scenario, table, column, usage);
    if (column.pattern_given || column.pattern_share() == 0) continue;
    std::vector<Value> constants;
    if (column.values.empty() && !column.min_given) constants = constants_of(table, column, usage);
    if (!constants.empty()) (column.type.is_string() ? cover_texts : cover_numbers)(column, constants);
    if (column.type.is_bytes() && column.width == 0) column.width = kUsualWidth;
    measure_range(column, table.rows);
    if (column.type.is_floating() && column.type_given && constants.empty()) continue;
    if (!mentions(query, column.name)) {
      unmentioned.push_back(column.name);
      continue;
    }
    scenario.assumptions.push_back({key_of(table, column), guess_of(table, column, constants)});
  }
  if (unmentioned.empty()) return;
  scenario.assumptions.push_back(
      {fmt::format("tables.{}.columns", table.name), guess::OrdinaryColumns{table.name, std::move(unmentioned)}});
}

}  // namespace joinsim::scenario
