#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/json.h"
#include "function/time_pattern.h"

// Functions of JSON, XML, CSV, Avro and Protocol Buffers, and of variants, which are taken for binary values.
namespace joinsim::entries {
namespace {

using JsonForm = JsonValue::Form;

/// A step into an object or an array. One with neither a name nor an index is `[*]`.
struct PathStep {
  std::optional<std::string_view> name;
  std::optional<std::size_t> index;
};

/// Nothing if it is not a path, for which Spark gives NULL.
std::optional<std::vector<PathStep>> steps_of_path(const std::string_view path) {
  if (!path.starts_with('$')) return std::nullopt;
  std::vector<PathStep> steps;
  for (std::string_view rest = path.substr(1); !rest.empty();) {
    const bool is_quoted = rest.starts_with("['");
    const std::size_t start = is_quoted ? 2 : 1;
    const std::size_t end =
        rest[0] == '.' ? std::min(rest.find_first_of(".[", 1), rest.size()) : rest.find(is_quoted ? "']" : "]");
    if (end == std::string_view::npos || end <= start || (rest[0] != '.' && rest[0] != '[')) {
      if (rest.starts_with("..") || rest[0] == ' ') throw Unmatched("the JSON path " + quote_string(path));
      return std::nullopt;
    }
    const std::string_view word = rest.substr(start, end - start);
    if (word[0] == ' ' || word.size() > (rest[0] == '[' && !is_quoted ? 9 : word.size()) ||
        (is_quoted && word.find_first_of("'?") != std::string_view::npos) ||
        (word[0] == '*' && (!rest.starts_with("[*]") || std::ranges::any_of(steps, [](const PathStep& step) {
           return !step.name && !step.index;
         }))))
      throw Unmatched("the JSON path " + quote_string(path));
    if (rest[0] == '.' || is_quoted) {
      steps.push_back({.name = word});
    } else if (word.find_first_not_of("0123456789") == std::string_view::npos) {
      steps.push_back({.index = std::stoul(std::string(word))});
    } else if (word == "*") {
      steps.emplace_back();
    } else {
      return std::nullopt;
    }
    rest.remove_prefix(rest[0] == '.' ? end : end + start);
  }
  return steps;
}

/// A member that is null counts as missing, but an element that is null does not.
void follow_path(const JsonValue& value, std::span<const PathStep> steps, std::vector<JsonValue>& found) {
  if (steps.empty()) return found.push_back(value);
  const PathStep& step = steps[0];
  if (value.form != (step.name ? JsonForm::Object : JsonForm::Array)) return;
  const std::size_t before = found.size();
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    const JsonValue& part = value.parts[i];
    if (step.name ? part.name == *step.name && part.form != JsonForm::Null && found.size() == before
                  : step.index.value_or(i) == i)
      follow_path(part, steps.subspan(1), found);
  }
}

std::string bare_text(const JsonValue& value) { return value.form == JsonForm::String ? value.text : value.written(); }

Value value_at_path(std::string_view text, std::string_view path) {
  const auto steps = steps_of_path(path);
  const auto document = steps ? JsonValue::read(text) : std::nullopt;
  if (!document) return {};
  JsonValue found{JsonForm::Array};
  follow_path(*document, *steps, found.parts);
  if (found.parts.empty()) return {};
  const auto wildcard = std::ranges::find_if(*steps, [](const PathStep& step) { return !step.name && !step.index; });
  if (wildcard == steps->end()) return bare_text(found.parts[0]);
  const bool follows_index = wildcard != steps->begin() && std::prev(wildcard)->index;
  return found.parts.size() == 1 && !follows_index ? found.parts[0].written() : found.written();
}

void type_members(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  std::vector<StructField> columns;
  for (std::size_t i = 1; i < operands.size(); ++i) columns.push_back({"c" + std::to_string(i - 1), kString});
  typing.result = struct_of(std::move(columns));
}

/// The parts of the document in a value, if it has that form.
std::optional<std::vector<JsonValue>> parts_of_document(const Value& text, JsonForm form) {
  auto document = is_null(text) ? std::nullopt : JsonValue::read(std::get<std::string>(text));
  return document && document->form == form ? std::optional(std::move(document->parts)) : std::nullopt;
}

Value named_members(const Invocation& call) {
  std::vector<Value> cells(call.size() - 1);
  for (const JsonValue& member : parts_of_document(call[0], JsonForm::Object).value_or(std::vector<JsonValue>())) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (call[i + 1] == Value(member.name) && member.form != JsonForm::Null) cells[i] = bare_text(member);
    }
  }
  return Nested(std::move(cells));
}

Value element_count(const Invocation& call) {
  const auto elements = parts_of_document(call[0], JsonForm::Array);
  return elements ? count_of(*elements) : Value();
}

Value member_names(const Invocation& call) {
  const auto members = parts_of_document(call[0], JsonForm::Object);
  if (!members) return {};
  std::vector<Value> names;
  for (const JsonValue& member : *members) names.emplace_back(member.name);
  return Nested(std::move(names));
}

JsonValue as_json(const Value& value, const DataType& type) {
  if (is_null(value)) return {JsonForm::Null, "null"};
  if (type == kBinary || (type.kind == Kind::Decimal && type.scale > 6) ||
      (type.kind == Kind::Map && !type.part(0).is_string() && !type.part(0).is_integer()))
    throw Unmatched("to_json() of a " + to_string(type));
  if (type.kind == Kind::Timestamp) {
    return {JsonForm::String,
            write_time(std::get<std::int64_t>(value), type.zone(),
                       type.is_zoneless ? "yyyy-MM-dd'T'HH:mm:ss.SSS" : "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")};
  }
  if (!type.is_nested()) {
    const bool is_bare = type == kBoolean || (type.is_numeric() && std::isfinite(to_number(value, type)));
    return {is_bare ? JsonForm::Literal : JsonForm::String, format_value(value, type)};
  }
  JsonValue json{type.kind == Kind::Array ? JsonForm::Array : JsonForm::Object};
  const std::vector<Value>& items = items_of(value);
  const bool is_map = type.kind == Kind::Map, is_struct = type.kind == Kind::Struct;
  for (std::size_t i = is_map ? 1 : 0; i < items.size(); i += is_map ? 2 : 1) {
    if (is_struct && is_null(items[i])) continue;
    json.parts.push_back(as_json(items[i], item_type(type, i)));
    json.parts.back().name = is_map ? format_value(items[i - 1], type.part(0)) : is_struct ? type.fields()[i].name : "";
  }
  return json;
}

Value json_text(const Invocation& call) {
  if (call.size() > 1) throw Unmatched("to_json() with options");
  std::string text = as_json(call[0], call.types[0]).written();
  check_value_size(text.size());
  return text;
}

/// Spark keeps a part of a document that does not suit its schema, by rules that joinsim does not follow.
Value typed_value(const JsonValue& json, const DataType& type) {
  if (json.form == JsonForm::Null) return {};
  const bool is_whole =
      json.form == JsonForm::Literal && json.text.find_first_not_of("-0123456789") == std::string::npos;
  const bool is_truth = json.form == JsonForm::Literal && (json.text == "true" || json.text == "false");
  const bool is_plain = type.is_string() ? json.form == JsonForm::String || (is_whole && json.text != "0") || is_truth
                        : type == kBoolean
                            ? is_truth
                            : (is_whole && type.is_numeric()) || (json.form == JsonForm::Literal && type == kDouble);
  if (const auto value = is_plain ? parse_value(json.text, type) : std::nullopt) return *value;
  const bool suits = type.kind == Kind::Array
                         ? json.form == JsonForm::Array
                         : json.form == JsonForm::Object &&
                               (type.kind == Kind::Struct || (type.kind == Kind::Map && type.part(0).is_string()));
  if (!suits) throw Unmatched(json.written() + " as " + to_string(type) + " in from_json()");
  std::vector<Value> items(type.kind == Kind::Struct ? type.fields().size() : 0);
  for (const JsonValue& part : json.parts) {
    if (type.kind == Kind::Map) items.emplace_back(part.name);
    if (type.kind != Kind::Struct) {
      items.push_back(typed_value(part, type.fields().back().type));
    } else if (const auto field = std::ranges::find(type.fields(), part.name, &StructField::name);
               field != type.fields().end()) {
      items[field - type.fields().begin()] = typed_value(part, field->type);
    }
  }
  return Nested(std::move(items));
}

Value typed_document(const Invocation& call) {
  if (call.size() > 2) throw Unmatched("from_json() with options");
  const auto document = JsonValue::read(call.text(0));
  if (!document || document->form == JsonForm::Null) throw Unmatched("from_json() of " + quote_string(call.text(0)));
  return typed_value(*document, call.result);
}

/// Argument `kPosition` spells the result's type, or lists a struct's fields.
template <std::size_t kPosition>
void type_by_schema(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands.size() <= kPosition) return;
  const std::string& schema = constant_text(operands, kPosition);
  auto type = same_name(trim(schema), "variant") ? kBinary : parse_type(schema);
  if (!type) type = parse_type("struct<" + schema + ">");
  if (!type) throw TypeMismatch(kPosition, "a type or a list of columns, such as 'a INT, b STRING'");
  typing.result = *type;
}

constexpr Function parses(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).costs(Effort::Parse);
}

constexpr std::string_view kReadsSchema = "string, string, map<string,string>?",
                           kOptionsToText = "any, map<string,string>? -> string";

constexpr std::array kDocumentEntries{
    parses("get_json_object", "string, string -> string", plain<value_at_path>).hides_null_rule(),
    generator("json_tuple", "string, string, string...", named_members)
        .typed_by(type_members)
        .sees_nulls()
        .costs(Effort::Parse),
    parses("json_array_length", "string -> int", element_count),
    parses("json_object_keys", "string -> array<string>", member_names),
    parses("to_json", kOptionsToText, json_text).one_to_one(),
    parses("to_csv", kOptionsToText).one_to_one(),
    parses("to_xml", kOptionsToText).one_to_one(),
    parses("from_json", kReadsSchema, typed_document).typed_by(type_by_schema<1>),
    parses("from_csv", kReadsSchema).typed_by(type_by_schema<1>),
    parses("from_xml", kReadsSchema).typed_by(type_by_schema<1>),
    parses("schema_of_json", kOptionsToText),
    parses("schema_of_csv", kOptionsToText),
    parses("schema_of_xml", kOptionsToText),
    parses("schema_of_avro", kOptionsToText),
    parses("xpath", "string, string -> array<string>"),
    parses("xpath_boolean", "string, string -> boolean"),
    parses("xpath_short", "string, string -> smallint"),
    parses("xpath_int", "string, string -> int"),
    parses("xpath_long", "string, string -> bigint"),
    parses("xpath_float", "string, string -> float"),
    parses("xpath_double xpath_number", "string, string -> double"),
    parses("xpath_string", "string, string -> string"),
    // What these two read has the type of a schema that joinsim does not read.
    parses("from_avro", "binary, string, any? -> binary"),
    parses("from_protobuf", "binary, string, any?, any? -> binary"),
    parses("to_avro", "any, string? -> binary"),
    parses("to_protobuf", "any, string, any?, any? -> binary"),
    parses("parse_json", "string -> binary"),
    parses("try_parse_json", "string -> binary"),
    parses("to_variant_object", "any -> binary"),
    parses("schema_of_variant", "binary -> string"),
    scalar("variant_get", "binary, string, string? -> binary").typed_by(type_by_schema<2>).costs(Effort::Text),
    scalar("try_variant_get", "binary, string, string? -> binary").typed_by(type_by_schema<2>).costs(Effort::Text),
    scalar("is_variant_null", "binary -> boolean").sees_nulls(),
    aggregate("schema_of_variant_agg", "binary -> string")
        .keeps({AggregateState::Holds::Sketch, 350})
        .costs(Effort::Parse),
    scalar("st_asbinary", "binary -> binary"),
    scalar("st_geogfromwkb", "binary -> binary"),
    scalar("st_geomfromwkb", "binary -> binary"),
    scalar("st_setsrid", "binary, int -> binary"),
    scalar("st_srid", "binary -> int"),
};

}  // namespace

std::span<const Function> documents() { return kDocumentEntries; }

}  // namespace joinsim::entries
