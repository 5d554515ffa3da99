#include "data/csv_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

#include "core/read_number.h"
#include "core/text.h"

namespace joinsim::data {
namespace {

bool spells_null(std::string_view text) { return text.empty() || text == "\\N" || same_name(text, "null"); }

template <typename Number>
bool store_plain_number(std::string_view text, const Column& column, std::size_t row) {
  const auto [end, error] = read_number(text, column.as<Number>()[row]);
  return error == std::errc() && end == end_of(text);
}

/// Where a semicolon separates fields, "1,5" is one and a half. Elsewhere "1,500" could be either, and is left alone.
std::string with_decimal_point(std::string_view text, Dialect dialect) {
  std::string plain(text);
  const auto comma = text.find(',');
  if (comma == std::string_view::npos || text.find_first_of(",.", comma + 1) != std::string_view::npos) return plain;
  if (dialect.separator == ';' || text.size() - comma != 4) plain[comma] = '.';
  return plain;
}

/// Three parts that could be a date, in the order written, and the time after them.
struct DateParts {
  std::array<std::string_view, 3> parts;
  char mark = 0;  // between the first two
  std::string_view time;
};

/// 1 for "Jan" or "January", and 0 for what is no month.
int month_named(std::string_view name) {
  constexpr auto kMonths =
      std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                       "september", "october", "november", "december"});
  const auto month = std::ranges::find_if(
      kMonths, [&](std::string_view full) { return name.size() >= 3 && same_name(name, full.substr(0, name.size())); });
  return month == kMonths.end() ? 0 : static_cast<int>(month - kMonths.begin()) + 1;
}

std::optional<DateParts> date_parts(std::string_view text) {
  DateParts date;
  for (std::string_view& part : date.parts) {
    const bool is_last = &part == &date.parts.back();
    part = text.substr(0, text.find_first_of(is_last ? " T" : "/.-, "));
    const bool is_number = !part.empty() && part.size() <= 4 && std::ranges::all_of(part, is_digit);
    if (!is_number && month_named(part) == 0) return std::nullopt;
    text.remove_prefix(part.size());
    if (is_last) break;
    if (text.empty()) return std::nullopt;
    if (date.mark == 0) date.mark = text[0];
    text.remove_prefix(text.starts_with(", ") ? 2 : 1);
  }
  date.time = text;
  return date;
}

/// "2024/01/31", "31.01.2024", "31 Jan 2024" and "Jan 31, 2024" as "2024-01-31". "01/02/2024" could be either of two
/// days, and is left alone.
std::string with_iso_date(std::string_view text) {
  const auto date = date_parts(text);
  if (!date) return std::string(text);
  auto [year, month, day] = date->parts;
  if (month_named(year) != 0) std::swap(year, month);
  const int named = month_named(month);
  if (year.size() != 4 && (date->mark == '.' || named != 0)) std::swap(year, day);
  if (year.size() != 4 || (named == 0 && date->mark != '.' && date->mark != '/')) return std::string(text);
  return fmt::format("{}-{}-{}{}", year, named != 0 ? std::to_string(named) : std::string(month), day, date->time);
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

/// A date whose day or century is unclear: "1/2/2024", "01-02-2024", "1/2/24" or "31-Jan-24".
bool is_unclear_date(std::string_view text) {
  const auto date = date_parts(text);
  if (!date) return false;
  const auto [first, second, year] = date->parts;
  if (month_named(first) != 0 || month_named(second) != 0) return year.size() == 2;
  return first.size() <= 2 && second.size() <= 2 &&
         ((date->mark == '/' && year.size() == 2) || ((date->mark == '/' || date->mark == '-') && year.size() == 4));
}

/// "1,500", "1,234.50" or "1.234,50".
bool is_grouped_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  if (mark == 0 || mark > 3 || text.find(',') == text.npos || text.find_first_not_of("0123456789.,") != text.npos)
    return false;
  std::string_view rest = text.substr(mark);
  while (rest.size() >= 4 && rest[0] == text[mark] && std::ranges::all_of(rest.substr(1, 3), is_digit))
    rest.remove_prefix(4);
  return rest.empty() || (!is_digit(rest[0]) && rest[0] != text[mark] && std::ranges::all_of(rest.substr(1), is_digit));
}

bool lacks_time(std::string_view text) {
  const auto date = date_parts(text);
  return date && date->time.empty();
}

bool has_leading_zero(std::string_view text) { return text.size() > 1 && text[0] == '0' && is_digit(text[1]); }

/// A double would round it.
bool is_long_code(std::string_view text) {
  return text.size() > 18 && std::all_of(text.data() + 1, end_of(text), is_digit);
}

}  // namespace

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  for (const char* at = text.data(); bits >= 0x80 && at != end_of(text);) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, end_of(text)))) return false;
  }
  return true;
}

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
  return type.is_temporal() && text.size() >= 8 &&
         (type.kind == Kind::Timestamp || text.size() <= 10 || lacks_time(text));
}

DataType widened_for(const Field& field, Dialect dialect, DataType so_far) {
  if (so_far.is_string() || spells_null(trim(field.text))) return so_far;
  bool holds_earlier = so_far.kind == Kind::Null;
  for (const DataType& type : {kInt, kLong, kDouble, kDate, kTimestamp, kBoolean}) {  // Each family widens in turn.
    holds_earlier = holds_earlier || type.kind == so_far.kind;
    const bool same_family = so_far.kind == Kind::Null ||
                             (type.is_numeric() == so_far.is_numeric() && type.is_temporal() == so_far.is_temporal());
    if (holds_earlier && same_family && is_typical(field, type) && parse_cell(field.text, dialect, type)) return type;
  }
  return kString;
}

DataType likeliest_type(std::span<const Field> fields, Dialect dialect) {
  DataType all{Kind::Null}, numbers = all, times = all;
  for (const Field& field : fields) all = widened_for(field, dialect, all);
  if (!all.is_string()) return all;
  std::size_t present = 0, number_count = 0, time_count = 0;
  for (const Field& field : fields) {
    if (2 * (present - std::max(number_count, time_count)) > fields.size()) return kString;
    const DataType own = widened_for(field, dialect, {Kind::Null});
    if (own.kind == Kind::Null) continue;
    if (own.is_string() && parse_value(field.text, kDouble)) return kString;  // a code, such as 007
    ++present;
    if (own.is_numeric()) ++number_count, numbers = widened_for(field, dialect, numbers);
    if (own.is_string() && is_grouped_number(trim(field.text))) ++number_count, numbers = kDouble;
    if (own.is_temporal() || is_unclear_date(trim(field.text)))
      ++time_count, times = own == kTimestamp || times == kTimestamp ? kTimestamp : kDate;
  }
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
