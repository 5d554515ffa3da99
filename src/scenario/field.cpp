#include "scenario/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::scenario {

bool Field::is_object() const { return json_->is_object(); }
bool Field::is_array() const { return json_->is_array(); }
bool Field::is_text() const { return json_->is_string(); }

void Field::fail(const std::string& problem, const std::string& fix) const { throw InputError(place_, problem, fix); }

void Field::fail_as(std::string_view expected, const std::string& fix) const {
  constexpr std::size_t kLongestQuote = 60;
  std::string found = is_object()        ? "an object"
                      : is_array()       ? "a list"
                      : json_->is_null() ? "null"
                                         : "'" + text() + "'";
  if (found.size() > kLongestQuote) found = "this text";
  fail(fmt::format("{} is not {}", found, expected), fix);
}

Field Field::child(const nlohmann::ordered_json& json, std::string_view key) const {
  return Field(json, place_.empty() ? std::string(key) : fmt::format("{}.{}", place_, key), std::string(key), probe_);
}

void Field::is_read_as(Unit unit) const {
  if (probe_ != nullptr && !probe_->unit && same_name(probe_->place, place_)) probe_->unit = unit;
}

void Field::allow_keys(std::initializer_list<std::string_view> keys) const {
  const auto listed = [&] { return fmt::format("The keys here are {}", fmt::join(keys, ", ")); };
  if (!is_object()) fail_as("an object in braces", listed());
  for (const auto& [key, value] : json_->get_ref<const nlohmann::ordered_json::object_t&>()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    child(value, key)
        .fail("unknown key", key.starts_with("spark.") ? "Spark's settings go under `conf`"
                                                       : suggestion(key, {keys.begin(), keys.end()}, listed()));
  }
}

void Field::exclude(std::string_view key, std::initializer_list<std::string_view> others) const {
  if (!get(key)) return;
  for (const std::string_view other : others) {
    if (get(other))
      fail(fmt::format("`{}` and `{}` cannot both be given", key, other), "Remove one, or set it to null");
  }
}

std::optional<Field> Field::get(std::string_view key) const {
  if (!is_object()) return std::nullopt;
  for (const auto& [name, value] : json_->get_ref<const nlohmann::ordered_json::object_t&>()) {
    if (name == key && !value.is_null()) return child(value, key);
  }
  return std::nullopt;
}

Field Field::need(std::string_view key) const {
  auto field = get(key);
  if (!field) fail(fmt::format("`{}` is missing", key), "Add it");
  return std::move(*field);
}

std::vector<Field> Field::members() const {
  if (!is_object()) fail_as("an object in braces", "Write { \"name\": ... }");
  std::vector<Field> fields;
  for (const auto& [key, value] : json_->get_ref<const nlohmann::ordered_json::object_t&>()) {
    if (!value.is_null()) fields.push_back(child(value, key));
  }
  return fields;
}

std::vector<Field> Field::named_members(int most) const {
  std::vector<Field> fields = members();
  if (std::ssize(fields) > most) fail(fmt::format("there are {}, and the limit is {}", fields.size(), most));
  std::unordered_set<std::string> seen;
  for (const Field& field : fields) {
    if (field.key_.empty()) fail("a name is empty");
    if (!seen.insert(lower(field.key_)).second) field.fail("this name is repeated", "Names ignore case: keep one");
  }
  return fields;
}

std::vector<Field> Field::items() const {
  if (!is_array()) return {*this};
  std::vector<Field> fields;
  for (const auto& item : *json_) fields.push_back(child(item, std::to_string(fields.size())));
  return fields;
}

std::string Field::text() const {
  if (is_text()) return json_->get<std::string>();
  if (json_->is_structured() || json_->is_null()) fail_as("a single value", "Write a number, or text in quotes");
  if (!json_->is_number_float()) return json_->dump();
  const auto number = json_->get<double>();
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 0x1p63;
  return is_whole ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
}

std::string Field::name() const { return std::string(trim(text())); }

std::string Field::lines() const {
  return joined(items(), "\n", [](const Field& line) { return line.text(); });
}

std::string Field::choice(const std::vector<std::string>& choices) const {
  std::string chosen = lower(trim(text()));
  if (std::ranges::find(choices, chosen) == choices.end()) {
    fail_as("one of " + joined(choices, ", "), suggestion(chosen, choices));
  }
  return chosen;
}

bool Field::flag() const { return choice({"true", "false"}) == "true"; }

double Field::number() const {
  is_read_as(Unit::Number);
  if (json_->is_number()) return json_->get<double>();
  const std::string typed(trim(text()));
  const bool negative = typed.starts_with('-');
  const auto amount = parse_count(typed.substr(negative ? 1 : 0));
  if (!amount) fail_as("a number", "Write it like 2500, 0.5, 1e9 or \"10M\", with no separators");
  return negative ? -*amount : *amount;
}

double Field::number(double least, double most) const {
  const double amount = number();
  if (amount < least || amount > most) fail_as("in range", fmt::format("It must be from {} to {}", least, most));
  return amount;
}

double Field::positive() const {
  const double amount = number();
  if (amount <= 0) fail_as("above 0", "");
  return amount;
}

double Field::count(double least, double most) const {
  is_read_as(Unit::Count);
  const double amount = number(least, most);
  // A sweep's points and "1.1M" need not be whole, but 0.5 of a row or a file is a slip.
  if (amount > 0 && amount < 1) fail_as("a count", "Write a whole number");
  return std::round(amount);
}

int Field::integer(int least, int most) const { return static_cast<int>(count(least, most)); }

Bytes Field::size() const {
  is_read_as(Unit::Size);
  const auto bytes = parse_size(text());
  if (!bytes) fail_as("a size", "Write bytes, or text like \"500MB\" or \"1.5TB\"");
  return *bytes;
}

Rate Field::rate() const {
  is_read_as(Unit::Rate);
  const auto speed = parse_rate(text());
  if (!speed || *speed < Rate(1)) fail_as("a rate of at least 1 B/s", "Write it like \"10Gbit\" or \"500MB/s\"");
  return *speed;
}

Seconds Field::duration() const {
  is_read_as(Unit::Time);
  constexpr Seconds kLongest{1e12};
  const auto time = parse_duration(text());
  if (!time || *time > kLongest) fail_as("a time", "Write seconds, or text like \"50us\", \"2s\" or \"10min\"");
  return *time;
}

Portion Field::portion() const {
  const std::string typed = lower(trim(text()));
  if (!typed.ends_with("rows") && !typed.ends_with("row")) return {.share = share()};
  const auto rows = parse_count(typed.substr(0, typed.rfind("row")));
  if (!rows) fail_as("a number of rows", "Write it like \"100000 rows\"");
  return {.rows = *rows};
}

double Field::share() const {
  is_read_as(Unit::Share);
  const std::string typed(trim(text()));
  const bool percent = typed.ends_with('%');
  const auto amount = parse_count(typed.substr(0, typed.size() - (percent ? 1 : 0)));
  if (!amount || *amount > (percent ? 100 : 1)) fail_as("a share", "Write a number from 0 to 1, or text like \"90%\"");
  return percent ? *amount / 100 : *amount;
}

DataType Field::type() const {
  const auto parsed = parse_type(trim(text()));
  if (!parsed) {
    fail_as("a type that joinsim knows",
            suggestion(text(), {"bigint", "int", "double", "string", "date", "timestamp", "decimal", "boolean"},
                       "Use bigint, int, double, string, date, timestamp, decimal(p,s), boolean, array<...>, map<...> "
                       "or struct<...>"));
  }
  return *parsed;
}

/// An array is a list, a map an object, and a struct an object or the list of its fields.
Value Field::nested_value(const DataType& type) const {
  std::vector<Value> values;
  if (type.kind == Kind::Map && is_object()) {
    for (const Field& entry : members()) {
      auto key = parse_value(entry.key(), type.part(0));
      if (!key) entry.fail("this key is not of type " + to_string(type.part(0)));
      values.insert(values.end(), {std::move(*key), entry.value(type.part(1))});
    }
  } else if (type.kind == Kind::Struct && is_object()) {
    values.resize(type.fields().size());
    for (const Field& member : members()) {
      const auto own = std::ranges::find_if(
          type.fields(), [&](const StructField& field) { return same_name(field.name, member.key()); });
      if (own == type.fields().end()) member.fail(to_string(type) + " has no such field");
      values[own - type.fields().begin()] = member.value(own->type);
    }
  } else if (is_array() &&
             (type.kind == Kind::Array || (type.kind == Kind::Struct && items().size() == type.fields().size()))) {
    for (const Field& item : items()) values.push_back(item.value(item_type(type, values.size())));
  } else {
    fail_as("a value of type " + to_string(type), type.kind == Kind::Array ? "Write a list" : "Write an object");
  }
  return Nested(std::move(values));
}

Value Field::value(DataType type) const {
  if (json_->is_null()) return {};
  if (type.is_nested()) return nested_value(type);
  auto parsed = parse_value(text(), type);
  if (!parsed) {
    fail_as("a value of type " + to_string(type),
            type.is_temporal() ? "Write it like \"2024-01-31\"" : "Mend it, or change the column's `type`");
  }
  return std::move(*parsed);
}

}  // namespace joinsim::scenario
