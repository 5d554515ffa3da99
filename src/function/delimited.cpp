#include <algorithm>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/options.h"

// Functions of one line of CSV.
namespace joinsim::entries {
namespace {

struct CsvDialect {
  Options options;
  std::string separator, null_text;

  CsvDialect(const Invocation& call, std::size_t position)
      : options(call, position, {"sep", "delimiter", "nullvalue", "mode"}),
        separator(options.text("sep", options.text("delimiter", ","))),
        null_text(options.text("nullvalue", "")) {
    if (separator.empty() || separator.find_first_of("\\\"") != std::string::npos)
      throw Unmatched("the separator " + quote_string(separator));
  }
};

/// Within quotes, a backslash escapes a quote or itself.
std::vector<std::string> cells_of_line(const std::string_view line, const std::string& separator) {
  const auto refuse = [&] { throw Unmatched("the CSV " + quote_string(line)); };
  if (line.empty() || line.find_first_of("\r\n") != std::string_view::npos) refuse();
  std::vector<std::string> cells;
  for (std::string_view rest = line;; rest.remove_prefix(separator.size())) {
    std::string& cell = cells.emplace_back();
    std::size_t end = std::min(rest.find(separator), rest.size());
    if (rest.starts_with('"')) {
      for (end = 1; end < rest.size() && rest[end] != '"'; ++end) {
        if (rest.substr(end).starts_with("\\\"") || rest.substr(end).starts_with("\\\\")) ++end;
        cell += rest[end];
      }
      if (end++ == rest.size() || cell.empty()) refuse();
    } else {
      cell = rest.substr(0, end);
    }
    rest.remove_prefix(end);
    if (rest.empty()) return cells;
    if (!rest.starts_with(separator)) refuse();
  }
}

/// Java's own parsers are stricter than CAST.
std::optional<Value> typed_cell(std::string cell, const DataType& type, const Options& options) {
  if (type.is_nested() || type.kind == Kind::Binary || type.is_interval()) throw Unmatched("CSV as " + to_string(type));
  if (type.is_string()) return cell;
  if (type.is_temporal()) return options.read_temporal(cell, type);
  if (type.kind == Kind::Decimal) std::erase(cell, ',');
  const bool is_truth = same_name(cell, "true") || same_name(cell, "false");
  if ((type == kBoolean) != is_truth || (!type.is_floating() && trim(cell) != cell)) return std::nullopt;
  return parse_value(trim(cell), type);
}

Value struct_in_line(const Invocation& call) {
  const CsvDialect dialect(call, 2);
  const std::vector<std::string> cells = cells_of_line(call.text(0), dialect.separator);
  std::vector<Value> fields(call.result.fields().size());
  bool is_sound = cells.size() == fields.size();
  for (std::size_t i = 0; i < std::min(cells.size(), fields.size()); ++i) {
    if (cells[i].empty() || cells[i] == dialect.null_text) continue;
    const auto value = typed_cell(cells[i], call.result.part(i), dialect.options);
    is_sound &= value.has_value();
    fields[i] = value.value_or(Value());
  }
  if (dialect.options.fails_fast() && !is_sound)
    fail_evaluation("MALFORMED_RECORD_IN_PARSING",
                    quote_string(call.text(0)) + " does not suit " + to_string(call.result));
  return Nested(std::move(fields));
}

void type_csv_schema(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  typing.result = type_in_schema(operands, 1);
  if (typing.result.kind != Kind::Struct) throw TypeMismatch(1, "a list of columns");
}

std::string written_cell(const Value& value, const DataType& type, const CsvDialect& dialect) {
  if (is_null(value)) return dialect.null_text;
  if (type.is_nested() || type.kind == Kind::Binary || (type.kind == Kind::Decimal && type.scale > 6))
    throw Unmatched("to_csv() of a " + to_string(type));
  const std::string whole =
      type.is_temporal() ? dialect.options.write_temporal(value, type) : format_value(value, type);
  const std::string_view text = trim(whole);
  if (text.starts_with('#')) throw Unmatched("to_csv() of text that starts with #");
  if (!text.empty() && text.find(dialect.separator) == std::string::npos &&
      text.find_first_of("\"\r\n") == std::string::npos)
    return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + '"';
}

Value line_of_struct(const Invocation& call) {
  const CsvDialect dialect(call, 1);
  std::size_t i = 0;
  return joined(call.items(0), dialect.separator,
                [&](const Value& field) { return written_cell(field, call.types[0].part(i++), dialect); });
}

constexpr std::array kDelimitedEntries{
    scalar("from_csv", "string, string, map<string,string>?", struct_in_line)
        .typed_by(type_csv_schema)
        .costs(Effort::Parse),
    scalar("to_csv", "struct, map<string,string>? -> string", line_of_struct).one_to_one().costs(Effort::Parse),
    scalar("schema_of_csv", "any, map<string,string>? -> string").costs(Effort::Parse),
};

}  // namespace

std::span<const Function> delimited() { return kDelimitedEntries; }

}  // namespace joinsim::entries
