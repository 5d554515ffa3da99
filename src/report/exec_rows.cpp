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

/// Appends one row.
using RowWriter = std::function<void(std::size_t row, std::string& text)>;

void write_rows(std::size_t rows, const RowWriter& write_row, const Output& output) {
  constexpr std::size_t kBatchesAtOnce = 64;
  std::vector<std::string> texts(kBatchesAtOnce);
  for (std::size_t first = 0; first < rows; first += kBatchesAtOnce * data::kBatchRows) {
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

void append_csv_text(std::string_view value, bool for_terminal, std::string& text) {
  std::string shown;
  if (for_terminal && !is_plain_ascii(value)) value = shown = printable(value);
  const bool is_quoted =
      value.empty() || value.front() == ' ' || value.back() == ' ' || std::ranges::any_of(value, [](char c) {
        return c == ',' || c == ';' || c == '"' || c == '|' || static_cast<unsigned char>(c) < ' ';
      });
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

}  // namespace

void write_csv_rows(const data::Table& table, bool for_terminal, const Output& output) {
  output(joined(table.names, ",",
                [&](const std::string& name) {
                  std::string field;
                  append_csv_text(name, for_terminal, field);
                  return field;
                }) +
         '\n');
  const auto write_row = [&](std::size_t row, std::string& text) {
    for (const data::Column& column : table.columns) {
      if (&column != table.columns.data()) text += ',';
      if (column.is_null(row)) continue;
      column.type.is_string() ? append_csv_text(column.as<data::Text>()[row].view(), for_terminal, text)
                              : append_value(column, row, text);
    }
    text += '\n';
  };
  write_rows(table.rows, write_row, output);
}

void write_json_rows(std::string_view object, const data::Table& table, const Output& output) {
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
  write_rows(table.rows, write_row, output);
  output("\n  ]\n}\n");
}

}  // namespace joinsim::report
