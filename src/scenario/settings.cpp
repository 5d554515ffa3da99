#include "scenario/settings.h"

#include <algorithm>

#include "conf/keys.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim::scenario {

void take_setting(const std::string& key, const std::string& value, Conf& conf, Scenario& scenario) {
  const auto note_unmodelled = [&](const std::string& name) {
    if (std::ranges::count(scenario.unmodelled_settings, name) == 0) scenario.unmodelled_settings.push_back(name);
  };
  // Databricks then picks the number itself, from the data's size.
  if (key == spark::kShufflePartitions.key && same_name(trim(value), "auto")) return note_unmodelled(key + "=auto");
  conf.set(key, value);
  switch (status_of_key(key, conf.version())) {
    case KeyStatus::Modelled: break;
    case KeyStatus::NotModelled: note_unmodelled(key); break;
    case KeyStatus::Unknown: scenario.warnings.emplace_back(warning::UnknownSetting{key, intended_key(key)}); break;
    case KeyStatus::NotInRelease: scenario.warnings.emplace_back(warning::SettingOfOtherRelease{key, conf.version()});
  }
}

TimeZone session_zone(const Conf& conf) {
  const std::string name = conf.get(spark::kSessionTimeZone);
  const auto zone = TimeZone::named(trim(name));
  if (!zone)
    throw InputError(spark::kSessionTimeZone.name(), quote_string(name) + " is not a time zone",
                     "Write it as Europe/Paris, UTC or +02:00");
  return *zone;
}

}  // namespace joinsim::scenario
