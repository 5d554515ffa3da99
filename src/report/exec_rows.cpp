#include "report/exec_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "data/parallel.h"
#include "report/characters.h"
#include "report/json_parts.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

using RowProgress = std::function<void(double)>;

/// Appends one row.
using RowWriter = std::function<void(std::size_t row, std::string& text)>;

void write_batches(std::size_t rows, const RowWriter& write_row, const Output& output, const RowProgress& progress) {
  constexpr std::size_t kBatchesAtOnce = 64;
  std::vector<std::string> texts(kBatchesAtOnce);
  for (std::size_t first = 0; first < rows; first += kBatchesAtOnce * data::kBatchRows) {
    if (progress) progress(static_cast<double>(first) / static_cast<double>(rows));
    const std::size_t batches = std::min(kBatchesAtOnce, data::pieces_in(rows - first, data::kBatchRows));
    data::parallel_for(batches, [&](std::size_t batch) {
      std::string text = std::move(texts[batch]);
      text.clear();
      const std::size_t begin = first + batch * data::kBatchRows;
      for (std::size_t row = begin; row < std::min(rows, begin + data::kBatchRows); ++row) write_row(row, text);
      texts[batch] = std::move(text);
    });
    for (std::size_t batch = 0; batch < batches; ++batch) output(texts[batch]);
  }
}

/// Any value but NULL or a string, as Spark casts it to a string.
void append_value(const data::Column& column, std::size_t row, std::string& text) {
  if (!column.type.is_integer()) {
    text += format_value(column.at(row), column.type);
    return;
  }
  const fmt::format_int digits(column.type == kLong ? column.as<std::int64_t>()[row] : column.as<std::int32_t>()[row]);
  text.append(digits.data(), digits.size());
}

bool is_plain_ascii(std::string_view value) {
  return std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

bool needs_quotes(char c) {
  return c == ',' || c == ';' || c == '"' || c == '|' || static_cast<unsigned char>(c) < ' ';
}

void append_csv_text(std::string_view value, bool for_terminal, std::string& text) {
  // One pass settles most values.
  const bool is_plain = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~' && !needs_quotes(c); });
  std::string shown;
  if (!is_plain) value = shown = for_terminal ? printable(value) : without_controls(value);
  const bool is_quoted = value.empty() || value == "\\N" || value.front() == ' ' || value.back() == ' ' ||
                         (!is_plain && std::ranges::any_of(value, needs_quotes));
  if (is_quoted) text += '"';
  if (would_be_formula(value)) text += '\'';
  if (!is_quoted) {
    text += value;
    return;
  }
  for (const char c : value) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

/// Decimals are strings, because JSON readers round numbers to doubles.
void append_json_value(const data::Column& column, std::size_t row, std::string& text) {
  if (column.is_null(row)) {
    text += "null";
    return;
  }
  const std::string_view value = column.type.is_string() ? column.as<data::Text>()[row].view() : "";
  if (!is_plain_ascii(value)) {
    text += Json(value).dump(-1, ' ', true, Json::error_handler_t::replace);
    return;
  }
  const bool is_bare = column.type.is_integer() || column.type == kBoolean ||
                       (column.type.is_floating() && std::isfinite(column.as<double>()[row]));
  if (!is_bare) text += '"';
  column.type.is_string() ? void(text += value) : append_value(column, row, text);
  if (!is_bare) text += '"';
}

/// Readers pass over a line of empty fields, so a row of NULLs needs one that is not. Only in a string is "" a value.
std::string row_of_nulls(const data::Table& table) {
  std::vector<std::string> fields(std::max<std::size_t>(table.columns.size(), 1));
  const auto other = std::ranges::find_if(table.columns, [](const auto& column) { return !column.type.is_string(); });
  other == table.columns.end() ? fields.front() = "\\N" : fields[other - table.columns.begin()] = "\"\"";
  return joined(fields, ",");
}

void write_csv_rows(const data::Table& table, bool for_terminal, const Output& output, const RowProgress& progress) {
  output(joined(table.names, ",",
                [&](const std::string& name) {
                  std::string field;
                  append_csv_text(name, for_terminal, field);
                  return field;
                }) +
         '\n');
  const auto write_row = [&, nulls = row_of_nulls(table)](std::size_t row, std::string& text) {
    const std::size_t start = text.size();
    for (const data::Column& column : table.columns) {
      if (&column != table.columns.data()) text += ',';
      if (column.is_null(row)) continue;
      column.type.is_string() ? append_csv_text(column.as<data::Text>()[row].view(), for_terminal, text)
                              : append_value(column, row, text);
    }
    if (text.size() - start < table.columns.size()) text.replace(start, std::string::npos, nulls);
    text += '\n';
  };
  write_batches(table.rows, write_row, output, progress);
}

/// `object` is the text of a JSON object with at least one member, which gets `rows` as one more.
void write_json_rows(std::string_view object, const data::Table& table, const Output& output,
                     const RowProgress& progress) {
  output(trim(object.substr(0, object.rfind('}'))));
  output(",\n  \"rows\": [");
  const auto write_row = [&](std::size_t row, std::string& text) {
    text += row == 0 ? "\n    [" : ",\n    [";
    for (const data::Column& column : table.columns) {
      if (&column != table.columns.data()) text += ", ";
      append_json_value(column, row, text);
    }
    text += ']';
  };
  write_batches(table.rows, write_row, output, progress);
  output("\n  ]\n}\n");
}

}  // namespace

void write_rows(const Execution& execution, RowFormat format, const Output& output, const RowProgress& progress) {
  const data::Table& table = execution.result.table;
  if (format != RowFormat::Json) return write_csv_rows(table, format == RowFormat::TerminalCsv, output, progress);
  write_json_rows(render(exec_report(execution), {Format::Json}), table, output, progress);
}

}  // namespace joinsim::report
