#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cctz {
class time_zone;
}

namespace joinsim {

/// Converts between instants and what a wall clock shows, both in microseconds since 1970. The default is UTC.
class TimeZone {
 public:
  TimeZone() = default;

  /// As Java names zones: "Europe/Paris", "UTC", "Z", "+02:00", "GMT-8" or "PST".
  static std::optional<TimeZone> named(std::string_view name);

  [[nodiscard]] bool is_utc() const { return rules_ == nullptr; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::int64_t to_local(std::int64_t instant) const;
  /// A time that the clocks skip or repeat is read with the offset from before they changed, as in Java.
  [[nodiscard]] std::int64_t to_instant(std::int64_t local) const;

 private:
  std::shared_ptr<const cctz::time_zone> rules_;
};

}  // namespace joinsim
