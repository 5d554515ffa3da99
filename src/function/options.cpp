#include "function/options.h"

#include <algorithm>

#include "core/text.h"
#include "function/cast.h"
#include "function/entries.h"
#include "function/time_pattern.h"

namespace joinsim::entries {
namespace {

std::string format_option(const DataType& type) {
  return type == kDate ? "dateformat" : type.is_zoneless ? "timestampntzformat" : "timestampformat";
}

}  // namespace

Options::Options(const Invocation& call, std::size_t position, std::initializer_list<std::string_view> known) {
  for (std::size_t i = 0; position < call.size() && i < call.items(position).size(); i += 2) {
    const std::string written = format_value(call.items(position)[i], kString), name = lower(written);
    const bool is_format = name == "dateformat" || name == "timestampformat" || name == "timestampntzformat";
    if (!is_format && std::ranges::find(known, name) == known.end())
      throw Unmatched("the option " + quote_string(written));
    given_[name] = format_value(call.items(position)[i + 1], kString);
  }
}

std::string Options::text(const std::string& name, const std::string& otherwise) const {
  const auto found = given_.find(name);
  return found == given_.end() ? otherwise : found->second;
}

bool Options::flag(const std::string& name, bool otherwise) const {
  return same_name(text(name, otherwise ? "true" : "false"), "true");
}

bool Options::fails_fast() const {
  const std::string mode = upper(text("mode", "PERMISSIVE"));
  if (mode != "PERMISSIVE" && mode != "FAILFAST") throw Unmatched("the mode " + quote_string(mode));
  return mode == "FAILFAST";
}

std::optional<Value> Options::read_temporal(const std::string& written, const DataType& type) const {
  const std::string pattern = text(format_option(type), "");
  if (pattern.empty()) return parse_value(written, type);
  const auto time = read_time(written, pattern);
  if (!time) return std::nullopt;
  if (type == kDate) return day_of(time->local);
  return (time->zone && !type.is_zoneless ? *time->zone : type.zone()).to_instant(time->local);
}

std::string Options::write_temporal(const Value& value, const DataType& type) const {
  const char* usual = type == kDate      ? "yyyy-MM-dd"
                      : type.is_zoneless ? "yyyy-MM-dd'T'HH:mm:ss.SSS"
                                         : "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";
  const Value time = cast_value(value, type, type == kDate ? kTimestamp : type, true);
  return write_time(std::get<std::int64_t>(time), type.zone(), text(format_option(type), usual));
}

DataType type_in_schema(std::span<const Operand> operands, std::size_t position) {
  const std::string& schema = constant_text(operands, position);
  auto type = parse_type(schema);
  if (!type) type = parse_type("struct<" + schema + ">");
  if (!type) throw TypeMismatch(position, "a type or a list of columns, such as 'a INT, b STRING'");
  return *type;
}

}  // namespace joinsim::entries
