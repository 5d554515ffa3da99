#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "core/interval.h"
#include "core/text.h"
#include "core/types.h"

// Types as Spark spells them.
namespace joinsim {
namespace {

/// The first spelling of a kind is the one that Spark prints.
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, Kind>>({
    {"void", Kind::Null},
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
    {"binary", Kind::Binary},
    {"variant", Kind::Binary},
    {"date", Kind::Date},
    {"timestamp", Kind::Timestamp},
    {"timestamp_ltz", Kind::Timestamp},
    {"timestamp_ntz", Kind::Timestamp},
    {"interval", Kind::Interval},
    {"array", Kind::Array},
    {"map", Kind::Map},
    {"struct", Kind::Struct},
});

constexpr std::string_view kNotNull = "NOT NULL";

class TypeReader {
 public:
  explicit TypeReader(std::string_view text) : rest_(text) {}

  std::optional<DataType> whole_text() {
    auto result = type(0);
    return trim(rest_).empty() ? result : std::nullopt;
  }

 private:
  std::optional<DataType> type(int depth) {
    const std::string name = lower(word());
    const auto spelling = std::ranges::find(kSpellings, name, [](const auto& entry) { return entry.first; });
    if (spelling == kSpellings.end() || depth > DataType::kMaxNesting) return std::nullopt;
    const DataType plain{
        .kind = spelling->second, .is_zoneless = name == "timestamp_ntz", .is_variant = name == "variant"};
    if (plain.is_nested()) return nested(plain.kind, depth);
    if (plain.is_interval()) return interval();
    const auto numbers = parameters();
    if (!numbers) return std::nullopt;
    if (plain.kind != Kind::Decimal)
      return numbers->size() <= (name.ends_with("char") ? 1U : 0U) ? std::optional(plain) : std::nullopt;
    const DataType decimal{Kind::Decimal, numbers->empty() ? 10 : numbers->front(),
                           numbers->size() == 2 ? numbers->back() : 0};
    const bool is_valid = numbers->size() <= 2 && decimal.precision >= 1 &&
                          decimal.precision <= DataType::kMaxPrecision && decimal.scale <= decimal.precision;
    return is_valid ? std::optional(decimal) : std::nullopt;
  }

  std::optional<DataType> nested(Kind kind, int depth) {
    std::vector<StructField> fields;
    if (!take('<')) return std::nullopt;
    do {
      std::string name = kind == Kind::Struct ? word() : "";
      if (kind == Kind::Struct) take(':');
      auto part = type(depth + 1);
      if (!part) return std::nullopt;
      if (same_name(trim(rest_).substr(0, kNotNull.size()), kNotNull)) rest_ = trim(rest_).substr(kNotNull.size());
      fields.push_back({std::move(name), std::move(*part)});
    } while (take(','));
    if (!take('>')) return std::nullopt;
    if (kind == Kind::Struct) return struct_of(std::move(fields));
    if (fields.size() != (kind == Kind::Array ? 1U : 2U)) return std::nullopt;
    return kind == Kind::Array ? array_of(fields[0].type) : map_of(fields[0].type, fields[1].type);
  }

  std::optional<DataType> interval() {
    const auto first = parse_time_unit(word());
    const std::string to = word();
    const auto last = to.empty() ? first : parse_time_unit(word());
    return first && last && (to.empty() || same_name(to, "to")) ? interval_type(*first, *last) : std::nullopt;
  }

  /// The numbers of "(10, 2)".
  std::optional<std::vector<int>> parameters() {
    std::vector<int> numbers;
    if (!take('(')) return numbers;
    do {
      const std::string digits = word();
      const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), numbers.emplace_back());
      if (parsed.ec != std::errc() || parsed.ptr != digits.data() + digits.size()) return std::nullopt;
    } while (take(','));
    return take(')') ? std::optional(numbers) : std::nullopt;
  }

  std::string word() {
    const bool is_quoted = take('`');
    const auto end = std::ranges::find_if(
        rest_, [&](unsigned char c) { return is_quoted ? c == '`' : std::isalnum(c) == 0 && c != '_'; });
    std::string text(rest_.begin(), end);
    rest_.remove_prefix(text.size());
    if (is_quoted) take('`');
    return text;
  }

  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<DataType> parse_type(std::string_view text) { return TypeReader(text).whole_text(); }

std::string to_string(const DataType& type) {
  if (type.is_interval()) return "interval " + interval_units(type);
  if (type.is_zoneless) return "timestamp_ntz";
  if (type.is_variant) return "variant";
  std::string name(std::ranges::find(kSpellings, type.kind, [](const auto& entry) { return entry.second; })->first);
  if (type.kind == Kind::Decimal) return fmt::format("{}({},{})", name, type.precision, type.scale);
  if (!type.is_nested()) return name;
  return fmt::format("{}<{}>", name, joined(type.fields(), ",", [&](const StructField& field) {
                       return (type.kind == Kind::Struct ? quote_name(field.name) + ":" : "") + to_string(field.type);
                     }));
}

}  // namespace joinsim
