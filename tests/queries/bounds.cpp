#include "bounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/units.h"

namespace joinsim::cases {
namespace {

/// "10M" counts in powers of 1000, and "10MiB" in powers of 1024.
double limit_of(const std::string& text, double if_open) {
  if (text.empty()) return if_open;
  if (const auto count = parse_count(text)) return *count;
  if (const auto size = parse_size(text)) return size->value;
  throw std::invalid_argument(fmt::format("'{}' is not a number or a size", text));
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

bool keeps_to(const Json& value, const std::string& test) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (test.starts_with("has ")) return text_of(value).find(test.substr(4)) != std::string::npos;
  if (test.starts_with("lacks ")) return text_of(value).find(test.substr(6)) == std::string::npos;
  if (!value.is_number()) return text_of(value) == test;
  const std::size_t dots = test.find("..");
  const std::string least = test.substr(0, dots), most = dots == std::string::npos ? least : test.substr(dots + 2);
  return limit_of(least, -kInfinity) <= value.get<double>() && value.get<double>() <= limit_of(most, kInfinity);
}

}  // namespace

std::optional<std::string> breach_of(const std::string& bound, const Json& answer) {
  const std::size_t space = bound.find(' ');
  if (space == std::string::npos) throw std::invalid_argument("a bound is a key and what it must be: " + bound);
  const std::string key = bound.substr(0, space), test = bound.substr(space + 1);
  std::string path = '/' + key;
  std::ranges::replace(path, '.', '/');
  const Json::json_pointer pointer(path);
  if (!answer.contains(pointer)) return "the answer has no " + key;
  if (keeps_to(answer[pointer], test)) return std::nullopt;
  return fmt::format("{} is {}, but expected: {}", key, text_of(answer[pointer]), test);
}

}  // namespace joinsim::cases
