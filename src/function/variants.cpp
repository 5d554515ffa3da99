#include "function/variants.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/json_path.h"
#include "function/options.h"

namespace joinsim::entries {
namespace {

/// The type of a number's digits: a bigint or a decimal where one holds them, and otherwise a double.
DataType type_of_digits(const std::string& text) {
  if (text.find_first_of("eE") != std::string::npos) return kDouble;
  const std::size_t point = text.find('.');
  if (point == std::string::npos && parse_value(text, kLong)) return kLong;
  const auto digits = static_cast<int>(std::ranges::count_if(text, is_digit));
  if (digits > DataType::kMaxPrecision) return kDouble;
  return {Kind::Decimal, digits, point == std::string::npos ? 0 : static_cast<int>(text.size() - point - 1)};
}

std::string printed_number(const Value& number, const DataType& type) {
  std::string text = format_value(number, type);
  if (type.kind != Kind::Decimal || type.scale == 0) return text;
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

void put_in_order(JsonValue& json) {
  if (json.is_number()) {
    const DataType type = type_of_digits(json.text);
    json.text = printed_number(cast_value(json.text, kString, type, true), type);
    json.form = JsonValue::Form::Verbatim;
  }
  for (JsonValue& part : json.parts) put_in_order(part);
  if (json.form != JsonValue::Form::Object) return;
  std::ranges::sort(json.parts, {}, &JsonValue::name);
  const auto twice = std::ranges::adjacent_find(json.parts, {}, &JsonValue::name);
  if (twice != json.parts.end())
    fail_evaluation("MALFORMED_RECORD_IN_PARSING", "an object has the key " + quote_string(twice->name) + " twice");
}

JsonValue json_in_variant(const std::string& variant) {
  auto json = JsonValue::read(variant, true);
  return json ? std::move(*json) : JsonValue{JsonValue::Form::Null, "null"};
}

JsonValue variant_json(const Value& value, const DataType& type) {
  using Form = JsonValue::Form;
  if (is_null(value)) return {Form::Null, "null"};
  if (type.is_variant) return {Form::Verbatim, std::get<std::string>(value)};
  if (type.is_string() || type == kDate) return {Form::String, format_value(value, type)};
  if (type == kBoolean || (type.is_numeric() && std::isfinite(to_number(value, type))))
    return {Form::Verbatim, printed_number(value, type)};
  if (!type.is_nested() || (type.kind == Kind::Map && !type.part(0).is_string()))
    throw Unmatched(format_value(value, type) + " as a variant");
  JsonValue json{type.kind == Kind::Array ? Form::Array : Form::Object};
  const std::vector<Value>& items = items_of(value);
  const bool is_map = type.kind == Kind::Map;
  for (std::size_t i = is_map ? 1 : 0; i < items.size(); i += is_map ? 2 : 1) {
    json.parts.push_back(variant_json(items[i], item_type(type, i)));
    if (type.kind != Kind::Array)
      json.parts.back().name = is_map ? std::get<std::string>(items[i - 1]) : type.fields()[i].name;
  }
  return json;
}

Value converted_json(const JsonValue& json, const DataType& to, bool ansi) {
  using Form = JsonValue::Form;
  if (to.is_variant) return json.written(true);
  if (json.form == Form::Null) return {};
  const auto invalid = [&] {
    return fault(ansi, "INVALID_VARIANT_CAST",
                 "the variant " + json.written(true) + " is not a valid " + to_string(to));
  };
  if (to.is_string()) return json.form == Form::String ? json.text : json.written(true);
  if (!to.is_nested()) {
    if (json.form == Form::Array || json.form == Form::Object) return invalid();
    const DataType from = json.is_truth() ? kBoolean : json.is_number() ? type_of_digits(json.text) : kString;
    try {
      if (can_cast(from, to) && !(from == kBoolean && to.is_temporal()))
        return cast_value(cast_value(json.text, kString, from, true), from, to, true);
    } catch (const InputError&) {
      return invalid();
    }
    return invalid();
  }
  if (json.form != (to.kind == Kind::Array ? Form::Array : Form::Object)) return invalid();
  std::vector<Value> items;
  if (to.kind == Kind::Struct) {
    for (const StructField& field : to.fields()) {
      const JsonValue* part = step_into(json, {.name = field.name});
      items.push_back(part != nullptr ? converted_json(*part, field.type, ansi) : Value());
    }
  }
  for (std::size_t i = 0; to.kind != Kind::Struct && i < json.parts.size(); ++i) {
    if (to.kind == Kind::Map) items.emplace_back(json.parts[i].name);
    items.push_back(converted_json(json.parts[i], to.fields().back().type, ansi));
  }
  return Nested(std::move(items));
}

Value parsed_variant(const Invocation& call) {
  const auto json = JsonValue::read(call.text(0), true);
  if (!json) fail_evaluation("MALFORMED_RECORD_IN_PARSING", quote_string(call.text(0)) + " is not JSON");
  return variant_of(*json);
}

template <bool kFails>
Value typed_part(const Invocation& call) {
  const Value part = variant_at_path(call.text(0), call.text(1));
  return is_null(part) ? part : cast_from_variant(std::get<std::string>(part), call.result, kFails);
}

void type_variant_part(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands.size() > 2) typing.result = type_in_schema(operands, 2);
}

Value variant_entries(const Invocation& call) {
  const JsonValue json = json_in_variant(call.text(0));
  std::vector<Value> cells;
  std::int64_t position = 0;
  for (const JsonValue& part : json.parts)
    cells.insert(cells.end(),
                 {position++, json.form == JsonValue::Form::Object ? Value(part.name) : Value(), part.written(true)});
  return Nested(std::move(cells));
}

constexpr std::string_view kVariantPart = "variant, string, string? -> variant";

constexpr std::array kVariantEntries{
    scalar("parse_json", "string -> variant", parsed_variant).costs(Effort::Parse),
    scalar("try_parse_json", "string -> variant", or_null<parsed_variant>).costs(Effort::Parse),
    scalar("to_variant_object", "any -> variant",
           [](const Invocation& call) { return cast_to_variant(call[0], call.types[0]); })
        .costs(Effort::Parse),
    scalar("variant_get", kVariantPart, typed_part<true>).typed_by(type_variant_part).costs(Effort::Text),
    scalar("try_variant_get", kVariantPart, typed_part<false>).typed_by(type_variant_part).costs(Effort::Text),
    scalar("is_variant_null", "variant -> boolean",
           [](const Invocation& call) { return truth(call[0] == Value(std::string("null"))); })
        .sees_nulls(),
    generator("variant_explode", "variant -> struct<pos:int,key:string,value:variant>", variant_entries).takes("input"),
    scalar("schema_of_variant", "variant -> string").costs(Effort::Parse),
    aggregate("schema_of_variant_agg", "variant -> string")
        .keeps({AggregateState::Holds::Sketch, 350})
        .costs(Effort::Parse),
};

}  // namespace

Value variant_of(JsonValue json) {
  put_in_order(json);
  return json.written(true);
}

Value cast_to_variant(const Value& value, const DataType& from) { return variant_of(variant_json(value, from)); }

Value cast_from_variant(const std::string& variant, const DataType& to, bool ansi) {
  return converted_json(json_in_variant(variant), to, ansi);
}

Value variant_at_path(const std::string& variant, std::string_view path) {
  const auto steps = steps_of_path(path);
  if (!steps || std::ranges::any_of(*steps, &PathStep::is_wildcard))
    fail_evaluation("INVALID_VARIANT_GET_PATH", quote_string(path) + " is not a path into a variant");
  const JsonValue whole = json_in_variant(variant);
  const JsonValue* part = &whole;
  for (std::size_t i = 0; part != nullptr && i < steps->size(); ++i) part = step_into(*part, (*steps)[i]);
  return part != nullptr ? part->written(true) : Value();
}

std::span<const Function> variants() { return kVariantEntries; }

}  // namespace joinsim::entries
