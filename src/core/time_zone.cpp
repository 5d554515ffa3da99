#include "core/time_zone.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "core/calendar.h"

namespace joinsim {
namespace {

/// The abbreviations that Java takes and the zone database lacks (ZoneId.SHORT_IDS).
constexpr auto kShortZoneNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"ACT", "Australia/Darwin"},
                                                                  {"AET", "Australia/Sydney"},
                                                                  {"AGT", "America/Argentina/Buenos_Aires"},
                                                                  {"ART", "Africa/Cairo"},
                                                                  {"AST", "America/Anchorage"},
                                                                  {"BET", "America/Sao_Paulo"},
                                                                  {"BST", "Asia/Dhaka"},
                                                                  {"CAT", "Africa/Harare"},
                                                                  {"CNT", "America/St_Johns"},
                                                                  {"CST", "America/Chicago"},
                                                                  {"CTT", "Asia/Shanghai"},
                                                                  {"EAT", "Africa/Addis_Ababa"},
                                                                  {"ECT", "Europe/Paris"},
                                                                  {"EST", "-05:00"},
                                                                  {"HST", "-10:00"},
                                                                  {"IET", "America/Indiana/Indianapolis"},
                                                                  {"IST", "Asia/Kolkata"},
                                                                  {"JST", "Asia/Tokyo"},
                                                                  {"MIT", "Pacific/Apia"},
                                                                  {"MST", "-07:00"},
                                                                  {"NET", "Asia/Yerevan"},
                                                                  {"NST", "Pacific/Auckland"},
                                                                  {"PLT", "Asia/Karachi"},
                                                                  {"PNT", "America/Phoenix"},
                                                                  {"PRT", "America/Puerto_Rico"},
                                                                  {"PST", "America/Los_Angeles"},
                                                                  {"SST", "Pacific/Guadalcanal"},
                                                                  {"VST", "Asia/Ho_Chi_Minh"}});

/// The library opens a file of this name, so it must not be able to leave the zone database.
bool is_region_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '_' || c == '-' || c == '+';
  };
  return !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, is_allowed);
}

}  // namespace

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  for (const auto& [abbreviation, meaning] : kShortZoneNames) {
    if (name == abbreviation) name = meaning;
  }
  if (name == "Z" || name == "UTC" || name == "GMT" || name == "UT" || name == "Etc/UTC") return TimeZone();
  const bool has_prefix = name.starts_with("UTC") || name.starts_with("GMT");
  cctz::time_zone rules;
  if (const auto offset = parse_utc_offset(name.substr(has_prefix ? 3 : 0))) {
    if (*offset == 0) return TimeZone();
    rules = cctz::fixed_time_zone(cctz::seconds(*offset));
  } else if (!is_region_name(name) || !cctz::load_time_zone(std::string(name), &rules)) {
    return std::nullopt;
  }
  TimeZone zone;
  zone.rules_ = std::make_shared<const cctz::time_zone>(rules);
  return zone;
}

std::string TimeZone::name() const { return is_utc() ? "UTC" : rules_->name(); }

std::int64_t TimeZone::to_local(std::int64_t instant) const {
  if (is_utc()) return instant;
  const cctz::time_point<cctz::seconds> second(cctz::seconds(floor_divide(instant, kMicrosPerSecond)));
  return wrapping_sum(instant, rules_->lookup(second).offset * kMicrosPerSecond);
}

std::int64_t TimeZone::to_instant(std::int64_t local) const {
  if (is_utc()) return local;
  const std::int64_t second = floor_divide(local, kMicrosPerSecond);
  const std::int64_t instant = rules_->lookup(cctz::civil_second() + second).pre.time_since_epoch().count();
  return wrapping_sum(local, (instant - second) * kMicrosPerSecond);
}

}  // namespace joinsim
