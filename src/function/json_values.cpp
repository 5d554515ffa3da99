#include "function/json_values.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"
#include "function/faults.h"
#include "function/unmatched.h"
#include "function/variants.h"

namespace joinsim::entries {
namespace {

class JsonReader {
 public:
  explicit JsonReader(const Options& options) : options_(options) {}

  /// Nothing if it does not suit the type.
  std::optional<Value> read(const JsonValue& json, const DataType& type) {
    if (type.is_variant) return variant_of(json);
    if (json.form == JsonValue::Form::Null) return Value();
    auto value = type.is_nested() ? nested(json, type) : plain(json, type);
    is_sound_ &= value.has_value();
    return value;
  }

  [[nodiscard]] bool is_sound() const { return is_sound_; }

 private:
  [[nodiscard]] std::optional<Value> plain(const JsonValue& json, const DataType& type) const {
    const bool is_text = json.form == JsonValue::Form::String;
    if (type.is_string()) return is_text ? json.text : json.written();
    if (type == kBinary || type.is_interval()) throw Unmatched("JSON as " + to_string(type));
    if (type.is_temporal() && is_text) return options_.read_temporal(json.text, type);
    if (type == kTimestamp && json.is_whole_number()) {
      const auto seconds = parse_value(json.text, kLong);
      return seconds ? std::optional(
                           checked_integer(Int128{std::get<std::int64_t>(*seconds)} * kMicrosPerSecond, kLong, false))
                     : std::nullopt;
    }
    if (type.kind == Kind::Decimal && is_text) {
      std::string digits = json.text;
      std::erase(digits, ',');
      return parse_value(digits, type);
    }
    const bool is_no_number = is_text && (json.text == "NaN" || json.text == "Infinity" || json.text == "-Infinity");
    const bool suits = type == kBoolean    ? json.is_truth()
                       : type.is_integer() ? json.is_whole_number()
                                           : type.is_numeric() && (json.is_number() || is_no_number);
    return suits ? parse_value(json.text, type) : std::nullopt;
  }

  std::optional<Value> nested(const JsonValue& json, const DataType& type) {
    if (json.form != (type.kind == Kind::Array ? JsonValue::Form::Array : JsonValue::Form::Object)) return std::nullopt;
    std::vector<Value> items(type.kind == Kind::Struct ? type.fields().size() : 0);
    for (const JsonValue& part : json.parts) {
      if (type.kind == Kind::Struct) {
        const auto field = std::ranges::find(type.fields(), part.name, &StructField::name);
        if (field != type.fields().end())
          items[field - type.fields().begin()] = read(part, field->type).value_or(Value());
        continue;
      }
      auto entry = read(part, type.fields().back().type);
      // Spark stops within the array or the map, and reads on from there as if it had ended.
      if (!entry && !options_.fails_fast())
        throw Unmatched(json.written() + " as " + to_string(type) + " in from_json()");
      if (!entry) return std::nullopt;
      if (type.kind == Kind::Map) items.emplace_back(part.name);
      items.push_back(std::move(*entry));
    }
    return Nested(std::move(items));
  }

  const Options& options_;
  bool is_sound_ = true;
};

/// The type that holds all of `values`.
std::string common_schema(std::vector<const JsonValue*> values) {
  using Form = JsonValue::Form;
  std::erase_if(values, [](const JsonValue* value) { return value->form == Form::Null; });
  const auto all = [&](auto test) {
    return !values.empty() &&
           std::ranges::all_of(values, [&](const JsonValue* value) { return std::invoke(test, *value); });
  };
  if (all(&JsonValue::is_truth)) return "BOOLEAN";
  if (all(&JsonValue::is_whole_number)) {
    if (all([](const JsonValue& value) { return parse_value(value.text, kLong).has_value(); })) return "BIGINT";
    throw Unmatched("the schema of a number too large for a bigint");
  }
  if (all(&JsonValue::is_number)) return "DOUBLE";
  const bool is_array = all([](const JsonValue& value) { return value.form == Form::Array; });
  if (!is_array && !all([](const JsonValue& value) { return value.form == Form::Object; })) return "STRING";
  std::map<std::string, std::vector<const JsonValue*>> parts;
  for (const JsonValue* value : values) {
    for (const JsonValue& part : value->parts) parts[part.name].push_back(&part);
  }
  if (is_array) return "ARRAY<" + common_schema(parts[""]) + ">";
  if (parts.empty()) throw Unmatched("the schema of an empty object");
  return "STRUCT<" +
         joined(parts, ", ",
                [](const auto& field) { return quote_name(field.first) + ": " + common_schema(field.second); }) +
         ">";
}

}  // namespace

JsonValue as_json(const Value& value, const DataType& type, const Options& options) {
  using Form = JsonValue::Form;
  if (is_null(value)) return {Form::Null, "null"};
  if (type.is_variant) return {Form::Verbatim, std::get<std::string>(value)};
  if (type == kBinary || (type.kind == Kind::Decimal && type.scale > 6) ||
      (type.kind == Kind::Map && !type.part(0).is_string() && !type.part(0).is_integer()))
    throw Unmatched("to_json() of a " + to_string(type));
  if (type.is_temporal()) return {Form::String, options.write_temporal(value, type)};
  if (!type.is_nested()) {
    const bool is_bare = type == kBoolean || (type.is_numeric() && std::isfinite(to_number(value, type)));
    return {is_bare ? Form::Verbatim : Form::String, format_value(value, type)};
  }
  JsonValue json{type.kind == Kind::Array ? Form::Array : Form::Object};
  const std::vector<Value>& items = items_of(value);
  const bool is_map = type.kind == Kind::Map, is_struct = type.kind == Kind::Struct;
  for (std::size_t i = is_map ? 1 : 0; i < items.size(); i += is_map ? 2 : 1) {
    if (is_struct && is_null(items[i]) && options.flag("ignorenullfields", true)) continue;
    json.parts.push_back(as_json(items[i], item_type(type, i), options));
    json.parts.back().name = is_map ? format_value(items[i - 1], type.part(0)) : is_struct ? type.fields()[i].name : "";
  }
  return json;
}

Value from_json_text(const std::string& text, const DataType& type, const Options& options) {
  if (trim(text).empty()) return {};
  auto document = JsonValue::read(text);
  if (document && document->form == JsonValue::Form::Object && type.kind == Kind::Array &&
      type.part(0).kind == Kind::Struct)
    document = JsonValue{.form = JsonValue::Form::Array, .parts = {*document}};
  if (document && document->form == JsonValue::Form::Null && !type.is_variant) document.reset();
  JsonReader reader(options);
  const auto value = document ? reader.read(*document, type) : std::nullopt;
  if ((!value || !reader.is_sound()) && options.fails_fast())
    fail_evaluation("MALFORMED_RECORD_IN_PARSING", quote_string(text) + " does not suit " + to_string(type));
  return value ? *value : type.kind == Kind::Struct ? Nested(std::vector<Value>(type.fields().size())) : Value();
}

std::string schema_of(const JsonValue& json) { return common_schema({&json}); }

}  // namespace joinsim::entries
