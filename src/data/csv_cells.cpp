#include "data/csv_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>

#include "core/text.h"

namespace joinsim::data {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  for (const char* at = text.begin(); bits >= 0x80 && at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

bool spells_null(std::string_view text) { return text.empty() || text == "\\N" || same_name(text, "null"); }

template <typename Number>
bool store_plain_number(std::string_view text, const Column& column, std::size_t row) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), column.as<Number>()[row]);
  return error == std::errc() && end == text.end();
}

/// Where a semicolon separates fields, "1,5" is one and a half. Elsewhere "1,500" could be either, and is left alone.
std::string with_decimal_point(std::string_view text, Dialect dialect) {
  std::string plain(text);
  const auto comma = text.find(',');
  if (comma == std::string_view::npos || text.find_first_of(",.", comma + 1) != std::string_view::npos) return plain;
  if (dialect.separator == ';' || text.size() - comma != 4) plain[comma] = '.';
  return plain;
}

/// "2024/01/31" and "31.01.2024" as "2024-01-31". "01/02/2024" could be either of two days, and is left alone.
std::string with_iso_date(std::string_view text) {
  const std::string_view date = text.substr(0, text.find_first_of(" T"));
  const auto first = date.find_first_of("/."), second = date.find_last_of("/.");
  if (first == second || date[first] != date[second]) return std::string(text);
  std::string_view year = date.substr(0, first), day = date.substr(second + 1);
  if (year.size() != 4 && date[first] == '.') std::swap(year, day);
  return fmt::format("{}-{}-{}{}", year, date.substr(first + 1, second - first - 1), day, text.substr(date.size()));
}

std::optional<Value> parse_cell(std::string_view text, Dialect dialect, DataType type) {
  text = trim(text);
  if (spells_null(text)) return Value();
  if (auto value = parse_value(text, type)) return value;
  if (type.is_temporal()) return parse_value(with_iso_date(text), type);
  if (type.is_integer()) {  // pandas writes a column of integers with gaps as "1.0".
    return text.ends_with(".0") ? parse_value(text.substr(0, text.size() - 2), type) : std::nullopt;
  }
  return parse_value(with_decimal_point(text, dialect), type);
}

/// "1/31/2024" or "31/01/2024".
bool is_slashed_date(std::string_view text) {
  text = text.substr(0, text.find(' '));
  return text.size() >= 8 && text.size() <= 10 && text[text.size() - 5] == '/' && std::ranges::count(text, '/') == 2 &&
         text.find_first_not_of("0123456789/") == std::string_view::npos;
}

bool has_leading_zero(std::string_view text) { return text.size() > 1 && text[0] == '0' && is_digit(text[1]); }

/// A double would round it.
bool is_long_code(std::string_view text) {
  return text.size() > 18 && std::all_of(text.begin() + 1, text.end(), is_digit);
}

}  // namespace

bool store_cell(const Field& field, Dialect dialect, const Column& column, std::size_t row, TextHeap& heap) {
  const std::string_view text = field.text;
  column.null_flags()[row] = 0;
  switch (column.type.kind) {
    case Kind::String:
      column.null_flags()[row] = field.quoted ? text.empty() && dialect.quotes_all : text.empty() || text == "\\N";
      column.as<Text>()[row] = field.quoted && (dialect.backslashes || text.find('"') != std::string_view::npos)
                                   ? heap.add(field.unescaped(dialect))
                                   : heap.add(text);
      return is_utf8(text);
    case Kind::Int:
      if (store_plain_number<std::int32_t>(text, column, row)) return true;
      break;
    case Kind::Long:
      if (store_plain_number<std::int64_t>(text, column, row)) return true;
      break;
    case Kind::Double:
      if (store_plain_number<double>(text, column, row)) return true;
      break;
    default: break;
  }
  const auto value = parse_cell(text, dialect, column.type);
  if (value) column.set(row, *value, heap);
  return value.has_value();
}

bool is_typical(const Field& field, DataType type) {
  switch (type.kind) {
    case Kind::String: return true;
    case Kind::Int:
    case Kind::Long: return !has_leading_zero(field.text) && !field.text.ends_with(".0");
    case Kind::Double: return !has_leading_zero(field.text) && !is_long_code(field.text);
    default: break;
  }
  const std::string_view text = trim(field.text);
  if (spells_null(text)) return true;
  if (type.kind == Kind::Boolean) return same_name(text, "true") || same_name(text, "false");
  return type.is_temporal() && text.size() >= 8 && (type.kind == Kind::Timestamp || text.size() <= 10);
}

DataType widened_for(const Field& field, Dialect dialect, DataType so_far) {
  if (so_far.is_string() || spells_null(trim(field.text))) return so_far;
  bool holds_earlier = so_far.kind == Kind::Null;
  for (const DataType type : {kInt, kLong, kDouble, kDate, kTimestamp, kBoolean}) {  // Each family widens in turn.
    holds_earlier = holds_earlier || type.kind == so_far.kind;
    const bool same_family = so_far.kind == Kind::Null ||
                             (type.is_numeric() == so_far.is_numeric() && type.is_temporal() == so_far.is_temporal());
    if (holds_earlier && same_family && is_typical(field, type) && parse_cell(field.text, dialect, type)) return type;
  }
  return kString;
}

DataType likeliest_type(std::span<const Field> fields, Dialect dialect) {
  DataType all{Kind::Null}, numbers = all, times = all;
  std::size_t present = 0, number_count = 0, time_count = 0;
  for (const Field& field : fields) {
    const DataType own = widened_for(field, dialect, {Kind::Null});
    if (own.kind == Kind::Null) continue;
    if (own.is_string() && parse_value(field.text, kDouble)) return kString;  // a code, such as 007
    all = widened_for(field, dialect, all);
    ++present;
    if (own.is_numeric()) ++number_count, numbers = widened_for(field, dialect, numbers);
    if (own.is_temporal() || is_slashed_date(trim(field.text)))
      ++time_count, times = own == kTimestamp || times == kTimestamp ? kTimestamp : kDate;
  }
  if (!all.is_string()) return all;
  return 2 * number_count > present ? numbers : 2 * time_count > present ? times : kString;
}

CsvFault misfit(const Field& field, Dialect dialect, const std::string& column, DataType type) {
  constexpr std::size_t kShownBytes = 40;
  if (!is_utf8(field.text)) return {field.text.data(), "this text is not UTF-8", "Save the file as CSV in UTF-8"};
  std::string fix = "Mend the value, leave it empty for NULL";
  if (type.is_temporal()) fix = "Write dates year first, as in 2024-01-31";
  if (type.is_numeric() && with_decimal_point(field.text, dialect).find(',') != std::string::npos) {
    fix = "Write numbers with a decimal point and no thousands separator";
  }
  fix += ", or give the column another type, such as \"string\", in the table's `columns`";
  return {field.text.data(),
          fmt::format("{} does not fit {}, whose type is {}", quote_string(field.text.substr(0, kShownBytes)),
                      quote_name(column), to_string(type)),
          fix};
}

}  // namespace joinsim::data
