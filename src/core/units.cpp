#include "core/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "core/read_number.h"
#include "core/text.h"

namespace joinsim {
namespace {

struct Measure {
  double number;
  std::string unit;
};

std::optional<Measure> split_measure(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = read_number(text, number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  return Measure{number, lower(trim(text.substr(end - text.data())))};
}

template <typename Result>
std::optional<Result> finite(double amount) {
  return std::isfinite(amount) ? std::optional(Result(amount)) : std::nullopt;
}

template <typename Result>
std::optional<Result> scaled(std::string_view text, std::initializer_list<std::pair<std::string_view, double>> units) {
  const auto measure = split_measure(text);
  if (!measure) return std::nullopt;
  for (const auto& [name, factor] : units) {
    if (measure->unit == name) return finite<Result>(measure->number * factor);
  }
  return std::nullopt;
}

std::string three_digits(double number) {
  if (number >= 99.95) return fmt::format("{:.0f}", number);
  std::string text = fmt::format("{:.{}f}", number, number >= 9.995 ? 1 : 2);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::optional<Bytes> parse_size(std::string_view text) {
  const auto measure = split_measure(text);
  if (!measure) return std::nullopt;
  const std::string_view unit = measure->unit;
  if (unit.empty() || unit == "b" || unit == "bytes") return Bytes(measure->number);
  const auto power = std::string_view("kmgtp").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
  return finite<Bytes>(measure->number * std::pow(1024.0, static_cast<double>(power + 1)));
}

std::optional<double> parse_count(std::string_view text) {
  return scaled<double>(
      text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"b", 1e9}, {"bn", 1e9}, {"g", 1e9}, {"t", 1e12}, {"tn", 1e12}});
}

std::optional<Rate> parse_rate(std::string_view text) {
  const std::string spelling = lower(trim(text));
  std::string_view amount = spelling;
  if (amount.ends_with("/s")) amount.remove_suffix(2);
  const auto bits = scaled<Rate>(amount, {{"bit", 1},
                                          {"kbit", 1e3},
                                          {"mbit", 1e6},
                                          {"gbit", 1e9},
                                          {"tbit", 1e12},
                                          {"kbps", 1e3},
                                          {"mbps", 1e6},
                                          {"gbps", 1e9}});
  if (bits) return *bits / 8;
  const auto bytes = spelling.ends_with("/s") ? parse_size(amount) : scaled<Bytes>(amount, {{"", 1}});
  return bytes ? std::optional(Rate(bytes->value)) : std::nullopt;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  return scaled<Seconds>(text, {{"", 1},
                                {"ns", 1e-9},
                                {"us", 1e-6},
                                {"µs", 1e-6},
                                {"ms", 1e-3},
                                {"s", 1},
                                {"sec", 1},
                                {"m", 60},
                                {"min", 60},
                                {"h", 3600},
                                {"d", 86400}});
}

std::string format_size(Bytes bytes) {
  static constexpr std::array kNames{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double number = bytes.value;
  std::size_t power = 0;
  for (; number >= 1023.5 && power + 1 < kNames.size(); ++power) number /= 1024;
  if (number >= 1e4) return fmt::format("{:.2e} B", bytes.value);
  return fmt::format("{} {}", three_digits(power == 0 ? std::round(number) : number), kNames[power]);
}

std::string format_count(double count) {
  if (count >= 1e15) return fmt::format("{:.2e}", count);
  if (count >= 999.5e9) return three_digits(count / 1e12) + "tn";
  if (count >= 999.5e6) return three_digits(count / 1e9) + "bn";
  if (count >= 999999.5) return three_digits(count / 1e6) + "M";
  const auto whole = std::llround(count);
  return whole < 1000 ? std::to_string(whole) : fmt::format("{},{:03}", whole / 1000, whole % 1000);
}

std::string format_rate(Rate rate) { return format_size(Bytes(rate.value)) + "/s"; }

std::string format_duration(Seconds seconds) {
  const double time = seconds.value;
  if (time > 0 && time < 1e-6) return three_digits(time * 1e9) + " ns";
  if (time > 0 && time < 1e-3) return three_digits(time * 1e6) + " us";
  if (time < 0.9995) return fmt::format("{:.0f} ms", time * 1e3);
  if (time < 119.5) return three_digits(time) + " s";
  const auto pair = [](double small_units, const char* large, const char* small) {
    const auto whole = std::llround(small_units);
    if (whole % 60 == 0) return fmt::format("{} {}", whole / 60, large);
    return fmt::format("{} {} {} {}", whole / 60, large, whole % 60, small);
  };
  if (time < 3599.5) return pair(time, "min", "s");
  if (time < 48 * 3600) return pair(time / 60, "h", "min");
  const double days = time / 86400;
  if (days < 730) return three_digits(days) + " days";
  return format_count(days / 365.25) + " years";
}

std::string format_share(double share) {
  const double percent = share * 100;
  const bool rounds_away = (percent > 0 && percent < 9.5) || (percent >= 99.5 && percent < 100);
  return rounds_away ? fmt::format("{:.{}g}%", percent, percent < 10 ? 2 : 4) : fmt::format("{:.0f}%", percent);
}

}  // namespace joinsim
