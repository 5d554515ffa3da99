#include <algorithm>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/json_path.h"
#include "function/json_values.h"
#include "function/variants.h"

// Functions of JSON, XML, Avro and Protocol Buffers, and of geometries, which are taken for binary values.
namespace joinsim::entries {
namespace {

using JsonForm = JsonValue::Form;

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
  const auto wildcard = std::ranges::find_if(*steps, &PathStep::is_wildcard);
  if (wildcard == steps->end()) return bare_text(found.parts[0]);
  const bool follows_index = wildcard != steps->begin() && std::prev(wildcard)->index;
  return found.parts.size() == 1 && !follows_index ? found.parts[0].written() : found.written();
}

/// A name after a dot matches in any case. What follows `[*]` is looked up in each element.
JsonValue extracted(const JsonValue& value, std::span<const PathStep> steps) {
  if (steps.empty()) return value;
  const PathStep& step = steps[0];
  if (step.is_wildcard() && value.form == JsonForm::Array) {
    JsonValue found{JsonForm::Array};
    found.parts.reserve(value.parts.size());
    for (const JsonValue& element : value.parts) found.parts.push_back(extracted(element, steps.subspan(1)));
    return found;
  }
  const JsonValue* part = step_into(value, step);
  for (std::size_t i = 0; part == nullptr && step.name && !step.is_quoted && i < value.parts.size(); ++i) {
    if (same_name(value.parts[i].name, *step.name)) part = &value.parts[i];
  }
  return part != nullptr ? extracted(*part, steps.subspan(1)) : JsonValue{JsonForm::Null, "null"};
}

/// `payload:a.b`. Spark takes it on a variant, and Databricks on text as well.
Value part_after_colon(const Invocation& call) {
  if (call.types[0].is_variant) return variant_at_path(call.text(0), call.text(1));
  const auto steps = steps_of_path(call.text(1));
  const auto document = steps ? JsonValue::read(call.text(0)) : std::nullopt;
  const JsonValue found = document ? extracted(*document, *steps) : JsonValue();
  return found.form == JsonForm::Null ? Value() : bare_text(found);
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

Value json_text(const Invocation& call) {
  std::string text = as_json(call[0], call.types[0], Options(call, 1, {"ignorenullfields"})).written();
  check_value_size(text.size());
  return text;
}

Value typed_document(const Invocation& call) {
  return from_json_text(call.text(0), call.result, Options(call, 2, {"mode", "multiline"}));
}

Value schema_of_document(const Invocation& call) {
  const auto document = call.size() == 1 ? JsonValue::read(call.text(0)) : std::nullopt;
  return document ? schema_of(*document) : throw Unmatched("the schema of " + quote_string(call.text(0)));
}

void type_by_schema(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  typing.result = type_in_schema(operands, 1);
}

constexpr Function parses(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).costs(Effort::Parse);
}

constexpr std::string_view kReadsSchema = "string, string, map<string,string>?",
                           kOptionsToText = "any, map<string,string>? -> string";

constexpr std::array kDocumentEntries{
    parses("get_json_object", "string, string -> string", plain<value_at_path>).hides_null_rule(),
    parses(":", "string, string -> string | variant, string -> variant", part_after_colon).hides_null_rule(),
    generator("json_tuple", "string, string, string...", named_members)
        .typed_by(type_members)
        .sees_nulls()
        .costs(Effort::Parse),
    parses("json_array_length", "string -> int", element_count),
    parses("json_object_keys", "string -> array<string>", member_names),
    parses("to_json", kOptionsToText, json_text).one_to_one(),
    parses("to_xml", kOptionsToText).one_to_one(),
    parses("from_json", kReadsSchema, typed_document).typed_by(type_by_schema),
    parses("from_xml", kReadsSchema).typed_by(type_by_schema),
    parses("schema_of_json", "string, map<string,string>? -> string", schema_of_document),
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
    scalar("st_asbinary", "binary -> binary"),
    scalar("st_geogfromwkb", "binary -> binary"),
    scalar("st_geomfromwkb", "binary -> binary"),
    scalar("st_setsrid", "binary, int -> binary"),
    scalar("st_srid", "binary -> int"),
};

}  // namespace

std::span<const Function> documents() { return kDocumentEntries; }

}  // namespace joinsim::entries
