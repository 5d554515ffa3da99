#include "conf/settings.h"

#include <array>
#include <unordered_map>

namespace joinsim {
namespace {

constexpr auto kSettings = std::to_array<const Setting*>({
#define SPARK_SETTING(constant, ...) &spark::constant,
#include "conf/settings.def"
#undef SPARK_SETTING
});

}  // namespace

std::string to_string(SparkVersion version) { return version == SparkVersion::V3_5 ? "3.5" : "4.1"; }

bool Setting::is_startup_only() const {
  return !key.starts_with("spark.sql.") || this == &spark::kBroadcastThreads || this == &spark::kExtensions;
}

std::span<const Setting* const> modelled_settings() { return kSettings; }

const Setting* find_setting(std::string_view key) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const Setting*> by_key;
    for (const Setting* setting : kSettings) {
      by_key.emplace(setting->key, setting);
      if (!setting->also.empty()) by_key.emplace(setting->also, setting);
    }
    return by_key;
  }();
  const auto found = index.find(key);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace joinsim
