#include <fmt/format.h>

#include "core/text.h"
#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

std::string csv_field(const Sheet::Field& field) {
  if (const auto* number = std::get_if<double>(&field)) return fmt::format("{}", *number);
  std::string text = printable(std::get<std::string>(field));
  if (would_be_formula(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

bool would_be_formula(std::string_view text) {
  text = trim(text);
  const bool is_negative_number = text.starts_with('-') && text.find_first_not_of("0123456789.", 1) == text.npos;
  return text.find_first_of("=+-@") == 0 && !is_negative_number;
}

std::string write_csv(const Sheet& sheet) {
  std::string text = joined(sheet.header, ",", csv_field) + '\n';
  for (const auto& row : sheet.rows) text += joined(row, ",", csv_field) + '\n';
  return text;
}

}  // namespace joinsim::report
