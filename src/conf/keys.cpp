#include "conf/keys.h"

#include <algorithm>
#include <array>
#include <vector>

#include "conf/settings.h"
#include "core/text.h"

namespace joinsim {
namespace {

/// One a line, from tools/spark/list_keys.py.
constexpr std::string_view kDeclaredKeys =
#include "spark_keys.inc"
    ;

/// Families whose keys Spark does not declare one by one.
constexpr auto kOpenFamilies = std::to_array<std::string_view>(
    {"spark.sql.catalog.", "spark.sql.hive.", "spark.sql.iceberg.", "spark.shuffle.io.", "spark.executor.resource.",
     "spark.driver.resource.", "spark.task.resource.", "spark.app.", "spark.hadoop.", "spark.kubernetes.",
     "spark.sql.emr.", "spark.executor.defaultJava", "spark.driver.defaultJava"});

bool is_declared(std::string_view start) {
  return kDeclaredKeys.starts_with(start) || kDeclaredKeys.find("\n" + std::string(start)) != std::string_view::npos;
}

/// "spark.sql." of "spark.sql.ansi.enabled".
std::string_view family_of(std::string_view key) { return key.substr(0, key.find('.', key.find('.') + 1) + 1); }

bool is_modelled_family(std::string_view family) {
  return std::ranges::any_of(modelled_settings(),
                             [&](const Setting* setting) { return same_name(family_of(setting->key), family); });
}

}  // namespace

KeyStatus status_of_key(std::string_view key, SparkVersion version) {
  if (const Setting* setting = find_setting(key)) {
    if (!setting->exists_in(version)) return KeyStatus::NotInRelease;
    return setting->checked_only ? KeyStatus::NotModelled : KeyStatus::Modelled;
  }
  if (!key.starts_with("spark.")) return KeyStatus::Unknown;
  if (is_declared(std::string(key) + "\n") ||
      std::ranges::any_of(kOpenFamilies, [&](std::string_view family) { return key.starts_with(family); })) {
    return KeyStatus::NotModelled;
  }
  // spark.yarn and vendors' families belong to code that we cannot see.
  const bool foreign = !is_modelled_family(family_of(key)) && !intended_key(key);
  return foreign ? KeyStatus::NotModelled : KeyStatus::Unknown;
}

bool is_declared_key(std::string_view key) { return is_declared(std::string(key) + "\n"); }

std::optional<std::string> intended_key(std::string_view key) {
  constexpr std::size_t kTellingWord = 10;  // "enabled" and "memory" end too many keys to point at one.
  const std::string_view word = key.substr(key.rfind('.') + 1);
  std::vector<std::string> keys;
  std::optional<std::string> same_ending;
  for (const Setting* setting : modelled_settings()) {
    keys.emplace_back(setting->key);
    if (!same_ending && word.size() >= kTellingWord && same_name(word, setting->last_word()))
      same_ending = setting->key;
  }
  if (auto nearest = nearest_name(key.starts_with("spark") ? std::string(key) : "spark." + std::string(key), keys)) {
    return nearest;
  }
  return same_ending;
}

}  // namespace joinsim
