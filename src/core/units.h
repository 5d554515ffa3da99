#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace joinsim {

/// A number that carries its unit in its type.
template <typename Unit>
struct Quantity {
  double value = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double amount) : value(amount) {}
  constexpr auto operator<=>(const Quantity&) const = default;  // NOLINT(modernize-use-nullptr)
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.value + b.value); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.value - b.value); }
  friend constexpr Quantity operator*(Quantity a, double factor) { return Quantity(a.value * factor); }
  friend constexpr Quantity operator*(double factor, Quantity a) { return a * factor; }
  friend constexpr Quantity operator/(Quantity a, double divisor) { return Quantity(a.value / divisor); }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.value / b.value; }
};

using Bytes = Quantity<struct BytesUnit>;
using Seconds = Quantity<struct SecondsUnit>;
using Rate = Quantity<struct BytesPerSecondUnit>;

constexpr Seconds operator/(Bytes bytes, Rate rate) { return Seconds(bytes.value / rate.value); }

inline constexpr Bytes KiB{1024.0};
inline constexpr Bytes MiB = KiB * 1024;
inline constexpr Bytes GiB = MiB * 1024;
inline constexpr Bytes TiB = GiB * 1024;

// The scenario's grammar for quantities. Spark's own, stricter grammar is in conf.
std::optional<Bytes> parse_size(std::string_view text);        // "500MB", "1.5 TB", "2g", "64MiB"
std::optional<double> parse_count(std::string_view text);      // "1e9", "10M"
std::optional<Rate> parse_rate(std::string_view text);         // "10Gbit", "500MB/s"
std::optional<Seconds> parse_duration(std::string_view text);  // "50us", "2 min"

std::string format_size(Bytes bytes);          // "1.5 GiB"
std::string format_count(double count);        // "12,345", "1.2M", "3bn"
std::string format_rate(Rate rate);            // "250 MiB/s"
std::string format_duration(Seconds seconds);  // "850 ms", "12.3 s", "4 min 10 s"
std::string format_share(double share);        // "12%"

}  // namespace joinsim
