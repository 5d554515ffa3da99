#include "core/types.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "core/text.h"

namespace joinsim {
namespace {

/// The first spelling of a kind is the one that Spark prints.
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, Kind>>({
    {"boolean", Kind::Boolean},
    {"bool", Kind::Boolean},
    {"tinyint", Kind::Byte},
    {"byte", Kind::Byte},
    {"smallint", Kind::Short},
    {"short", Kind::Short},
    {"int", Kind::Int},
    {"integer", Kind::Int},
    {"bigint", Kind::Long},
    {"long", Kind::Long},
    {"decimal", Kind::Decimal},
    {"dec", Kind::Decimal},
    {"numeric", Kind::Decimal},
    {"float", Kind::Float},
    {"real", Kind::Float},
    {"double", Kind::Double},
    {"string", Kind::String},
    {"varchar", Kind::String},
    {"char", Kind::String},
    {"date", Kind::Date},
    {"timestamp", Kind::Timestamp},
    {"timestamp_ltz", Kind::Timestamp},
    {"timestamp_ntz", Kind::Timestamp},
});

/// The numbers of "(10,2)".
std::optional<std::vector<int>> type_parameters(std::string_view text) {
  std::vector<int> numbers;
  if (text.empty()) return numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); *at == (numbers.empty() ? '(' : ',');) {
    const auto parsed = std::from_chars(at + 1, end, numbers.emplace_back());
    at = parsed.ptr;
    if (parsed.ec != std::errc() || at == end) break;
    if (*at == ')' && at + 1 == end) return numbers;
  }
  return std::nullopt;
}

}  // namespace

std::optional<DataType> parse_type(std::string_view text) {
  std::string spelling = lower(text);
  std::erase(spelling, ' ');
  const std::string name = spelling.substr(0, spelling.find('('));
  const auto numbers = type_parameters(std::string_view(spelling).substr(name.size()));
  for (const auto& [known, kind] : kSpellings) {
    if (!numbers || name != known) continue;
    if (kind != Kind::Decimal) {
      return numbers->size() <= (name.ends_with("char") ? 1U : 0U) ? std::optional(DataType{kind}) : std::nullopt;
    }
    const DataType type{kind, numbers->empty() ? 10 : numbers->front(), numbers->size() == 2 ? numbers->back() : 0};
    if (numbers->size() <= 2 && type.precision >= 1 && type.precision <= DataType::kMaxPrecision && type.scale >= 0 &&
        type.scale <= type.precision) {
      return type;
    }
  }
  return std::nullopt;
}

std::string to_string(DataType type) {
  if (type.kind == Kind::Decimal) return fmt::format("decimal({},{})", type.precision, type.scale);
  for (const auto& [name, kind] : kSpellings) {
    if (kind == type.kind) return std::string(name);
  }
  return type.kind == Kind::Null ? "void" : "interval";
}

int default_size(DataType type) {
  switch (type.kind) {
    case Kind::Null:
    case Kind::Boolean:
    case Kind::Byte: return 1;
    case Kind::Short: return 2;
    case Kind::Int:
    case Kind::Float:
    case Kind::Date:
    case Kind::MonthInterval: return 4;
    case Kind::String: return 20;
    default: return type.is_wide_decimal() ? 16 : 8;
  }
}

}  // namespace joinsim
