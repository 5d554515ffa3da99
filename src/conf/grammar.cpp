#include "conf/grammar.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/read_number.h"
#include "core/text.h"

namespace joinsim {
namespace {

constexpr double kMicros = 1e6;

template <typename Number>
std::optional<double> java_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = read_number(text, number);
  const auto result = static_cast<double>(number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(result)) return std::nullopt;
  return result;
}

std::optional<double> bytes_in(std::string_view suffix) {
  if (suffix.empty() || suffix == "b") return 1;
  const auto power = std::string_view("kmgtp").find(suffix.front());
  if (power == std::string_view::npos || (suffix.size() > 1 && suffix.substr(1) != "b")) return std::nullopt;
  return std::pow(1024.0, static_cast<double>(power + 1));
}

std::optional<double> micros_in(std::string_view suffix) {
  if (suffix == "us") return 1;
  if (suffix == "ms") return 1e3;
  if (suffix.empty() || suffix == "s") return kMicros;
  if (suffix == "m" || suffix == "min") return 60 * kMicros;
  if (suffix == "h") return 3600 * kMicros;
  if (suffix == "d") return 86400 * kMicros;
  return std::nullopt;
}

/// Digits and a suffix, cut to whole units of the setting.
std::optional<double> amount_of(const Setting& setting, std::string_view text) {
  const bool is_size = setting.kind == SettingKind::Size;
  const auto factor_of = is_size ? bytes_in : micros_in;
  const std::string_view digits = text.substr(0, text.find_first_not_of("-0123456789"));
  const std::string_view suffix = text.substr(digits.size());
  const auto number = java_number<std::int64_t>(digits);
  const auto factor = factor_of(suffix.empty() ? setting.unit : suffix);
  if (!number || !factor) return std::nullopt;
  const double unit = factor_of(setting.unit).value_or(1);
  const double units = std::trunc(*number * *factor / unit);
  if (std::abs(units) > 0x1p63) return std::nullopt;
  return is_size ? units * unit : units * unit / kMicros;
}

bool is_choice(const Setting& setting, const std::string& text) {
  // A codec may also be named by its class.
  return setting.choices.empty() || text.find('.') != std::string::npos ||
         lower(fmt::format(" {} ", setting.choices)).find(" " + text + " ") != std::string::npos;
}

std::optional<double> value_of(const Setting& setting, const std::string& text) {
  switch (setting.kind) {
    case SettingKind::Flag:
      return text == "true" || text == "false" ? std::optional(text == "true" ? 1.0 : 0.0) : std::nullopt;
    case SettingKind::Integer: return java_number<std::int32_t>(text);
    case SettingKind::Long: return java_number<std::int64_t>(text);
    case SettingKind::Real: return java_number<double>(text);
    case SettingKind::Text: return is_choice(setting, text) ? std::optional(0.0) : std::nullopt;
    case SettingKind::Size:
    case SettingKind::Time: break;
  }
  return amount_of(setting, text);
}

std::string how_to_write(const Setting& setting, std::string_view text) {
  switch (setting.kind) {
    case SettingKind::Flag: return "Write true or false";
    case SettingKind::Integer: return "Write a whole number in plain digits, below 2147483648";
    case SettingKind::Long: return "Write a whole number in plain digits";
    case SettingKind::Real: return "Write a number such as 0.5";
    case SettingKind::Text: return fmt::format("Write one of: {}", setting.choices);
    case SettingKind::Time: return "Write a whole number, then us, ms, s, min, h or d with no space, such as 300s";
    case SettingKind::Size: break;
  }
  const auto meant = parse_size(text);
  return "Write a whole number, then k, m, g or t with no space, such as " +
         spark_size(meant && meant->value < 0x1p63 ? *meant : 10 * MiB);
}

std::string allowed_range(const Setting& setting) {
  const bool has_unit = setting.kind == SettingKind::Size || setting.kind == SettingKind::Time;
  const std::string low =
      setting.least > 0 && (has_unit || setting.least < 1) ? "above 0" : fmt::format("at least {}", setting.least);
  return std::isfinite(setting.most) ? fmt::format("{} and at most {}", low, setting.most) : low;
}

}  // namespace

double parse_setting(const Setting& setting, std::string_view text) {
  const auto value = value_of(setting, lower(trim(text)));
  if (!value) {
    throw InputError(setting.name(), fmt::format("Spark cannot read '{}'", text), how_to_write(setting, text));
  }
  if (*value < setting.least || *value > setting.most) {
    throw InputError(setting.name(), fmt::format("{} is out of range", text), "It must be " + allowed_range(setting));
  }
  return *value;
}

std::string spark_size(Bytes bytes) {
  double number = std::round(bytes.value);
  std::string suffix;
  for (const char larger : std::string_view("kmgtp")) {
    if (number <= 0 || std::fmod(number, 1024) != 0) break;
    number /= 1024;
    suffix = larger;
  }
  return fmt::format("{:.0f}{}", number, suffix);
}

}  // namespace joinsim
