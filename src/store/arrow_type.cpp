#include "store/arrow_type.h"

#include <cstring>
#include <map>
#include <tuple>

#include "core/read_number.h"

namespace joinsim::store {
namespace {

using Form = ArrowType::Form;

/// Spark has no unsigned types, and reads each as the next wider one.
const std::map<std::string_view, std::pair<Form, DataType>> kPlainFormats = {
    {"n", {Form::Nothing, kVoid}},
    {"b", {Form::Bits, kBoolean}},
    {"c", {Form::Int8, {Kind::Byte}}},
    {"C", {Form::UInt8, {Kind::Short}}},
    {"s", {Form::Int16, {Kind::Short}}},
    {"S", {Form::UInt16, {Kind::Int}}},
    {"i", {Form::Int32, {Kind::Int}}},
    {"I", {Form::UInt32, {Kind::Long}}},
    {"l", {Form::Int64, {Kind::Long}}},
    {"L", {Form::UInt64, {Kind::Decimal, 20}}},
    {"f", {Form::Float, {Kind::Float}}},
    {"g", {Form::Double, {Kind::Double}}},
    {"u", {Form::Bytes, {Kind::String}}},
    {"U", {Form::LargeBytes, {Kind::String}}},
    {"vu", {Form::ViewedBytes, {Kind::String}}},
    {"z", {Form::Bytes, {Kind::Binary}}},
    {"Z", {Form::LargeBytes, {Kind::Binary}}},
    {"vz", {Form::ViewedBytes, {Kind::Binary}}},
    {"tdD", {Form::Int32, {Kind::Date}}},
    {"tiM", {Form::Int32, kYearToMonth}}};

/// The number after the next separator, which it moves past.
int take_number(std::string_view& text, int otherwise = 0) {
  if (!text.empty()) text.remove_prefix(read_number(text.substr(1), otherwise).ptr - text.data());
  return otherwise;
}

/// Metadata is a count of pairs, and then texts that each follow their length.
std::optional<int> field_id_in(const char* metadata) {
  const auto take_count = [&] {
    std::int32_t count = 0;
    std::memcpy(&count, std::exchange(metadata, metadata + sizeof count), sizeof count);
    return count;
  };
  const auto take_text = [&] {
    const std::size_t length = take_count();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  for (int pairs = metadata == nullptr ? 0 : take_count(); pairs > 0; --pairs) {
    const std::string_view key = take_text(), value = take_text();
    int id = 0;
    if (key == "PARQUET:field_id" && read_number(value, id).ec == std::errc()) return id;
  }
  return std::nullopt;
}

void read_decimal(std::string_view details, ArrowType& into) {
  const int precision = take_number(details), scale = take_number(details), bits = take_number(details, 128);
  if (precision > DataType::kMaxPrecision || bits > 128) {
    into.unknown = "decimals of more than 38 digits";
  } else if (scale < 0 || scale > precision) {
    into.unknown = "decimals whose point lies outside their digits";
  } else {
    into.form = bits == 32 ? Form::Int32 : bits == 64 ? Form::Int64 : Form::Int128;
    into.type = {Kind::Decimal, precision, scale};
  }
}

void read_flat_format(std::string_view format, ArrowType& into) {
  if (const auto plain = kPlainFormats.find(format); plain != kPlainFormats.end()) {
    std::tie(into.form, into.type) = plain->second;
  } else if (format.starts_with("d:")) {
    read_decimal(format.substr(1), into);
  } else if (format.starts_with("w:")) {
    format.remove_prefix(1);
    into.form = Form::FixedBytes, into.type = kBinary, into.width = take_number(format);
  } else if (format.size() > 2 && (format.starts_with("ts") || format.starts_with("tD"))) {
    const char unit = format[2];
    into.form = Form::Int64;
    into.type = format[1] == 's' ? DataType{.kind = Kind::Timestamp, .is_zoneless = format.size() == 4} : kDayToSecond;
    into.ticks_per_second = unit == 's' ? 1 : unit == 'm' ? 1000 : unit == 'u' ? 1'000'000 : 1'000'000'000;
  } else {
    into.unknown = format.starts_with("tt")   ? "times of day"
                   : format.starts_with("ti") ? "intervals that mix months with days"
                   : format == "e"            ? "floats of 16 bits"
                                              : "values of Arrow's format '" + std::string(format) + "'";
  }
}

void read_nested_format(std::string_view format, ArrowType& into) {
  if (format == "+s" && !into.parts.empty()) {
    std::vector<StructField> fields;
    fields.reserve(into.parts.size());
    for (const ArrowType& part : into.parts) fields.push_back({part.name, part.type});
    into.form = Form::Struct, into.type = struct_of(std::move(fields));
  } else if (format == "+m") {
    into.form = Form::List, into.type = map_of(into.parts.at(0).parts.at(0).type, into.parts[0].parts.at(1).type);
  } else if (format == "+l" || format == "+L" || format.starts_with("+w:")) {
    into.form = format == "+l" ? Form::List : format == "+L" ? Form::LargeList : Form::FixedList;
    format.remove_prefix(2);
    into.type = array_of(into.parts.at(0).type), into.width = take_number(format);
  } else {
    read_flat_format(format, into);
  }
}

}  // namespace

ArrowType::ArrowType(const ArrowSchema& schema, int depth)
    : name(schema.name == nullptr ? "" : schema.name), id(field_id_in(schema.metadata)) {
  if (depth > DataType::kMaxNesting) {
    unknown = "values that nest more than " + std::to_string(DataType::kMaxNesting) + " deep";
    return;
  }
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) parts.emplace_back(*child, depth + 1);
  if (schema.dictionary != nullptr) parts.emplace_back(*schema.dictionary, depth + 1);
  for (const ArrowType& part : parts) {
    if (unknown.empty()) unknown = part.unknown;
  }
  if (!unknown.empty()) return;
  read_nested_format(schema.format, *this);
  is_coded = schema.dictionary != nullptr;
  if (is_coded) type = parts[0].type;
}

}  // namespace joinsim::store
