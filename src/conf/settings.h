#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/limits.h"
#include "core/units.h"

namespace joinsim {

enum class SparkVersion { V3_5, V4_1 };

/// "3.5" or "4.1".
std::string to_string(SparkVersion version);

enum class SettingKind { Flag, Integer, Long, Real, Size, Time, Text };

/// One of Spark's settings that joinsim knows. Each exists once, so its address identifies it.
struct Setting {
  std::string_view key;
  SettingKind kind;
  std::string_view initial;           // the default in 4.1, in Spark's grammar; empty if there is none
  std::string_view unit;              // of a size or time with no suffix, if not bytes or seconds
  std::string_view initial_3_5;       // where 3.5 differs
  bool absent_in_3_5 = false;         // then the default is that release's fixed behaviour
  const Setting* fallback = nullptr;  // the setting that supplies the default
  std::string_view also;              // another name for it, from an older release or from a vendor
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::string_view choices;   // of a text, with spaces between; empty for any
  bool checked_only = false;  // its value is checked, and no prediction depends on it

  [[nodiscard]] std::string name() const { return std::string(key); }
  /// What people call it: "maxResultSize".
  [[nodiscard]] std::string_view last_word() const { return key.substr(key.rfind('.') + 1); }
  [[nodiscard]] bool exists_in(SparkVersion version) const { return !absent_in_3_5 || version != SparkVersion::V3_5; }
  [[nodiscard]] std::string_view default_in(SparkVersion version) const {
    return version == SparkVersion::V3_5 && !initial_3_5.empty() ? initial_3_5 : initial;
  }
  /// Whether Spark reads it only at start-up, so that SET and spark.conf.set cannot change it.
  [[nodiscard]] bool is_startup_only() const;
};

/// A setting together with the type of its value, which is what `Conf::get` returns for it.
template <typename Value>
struct Key : Setting {};

/// The settings, as in `conf.get(spark::kShufflePartitions)`.
namespace spark {

constexpr SettingKind kind_of(const bool*) { return SettingKind::Flag; }
constexpr SettingKind kind_of(const int*) { return SettingKind::Integer; }
constexpr SettingKind kind_of(const std::int64_t*) { return SettingKind::Long; }
constexpr SettingKind kind_of(const double*) { return SettingKind::Real; }
constexpr SettingKind kind_of(const Bytes*) { return SettingKind::Size; }
constexpr SettingKind kind_of(const Seconds*) { return SettingKind::Time; }
constexpr SettingKind kind_of(const std::string*) { return SettingKind::Text; }
template <typename Value>
constexpr SettingKind kind_of(const std::optional<Value>*) {
  return kind_of(static_cast<const Value*>(nullptr));
}

inline constexpr std::string_view kMaxInt = "2147483647";
inline constexpr std::string_view kMaxLong = "9223372036854775807";
inline constexpr double kAboveZero = std::numeric_limits<double>::min();

#define SPARK_SETTING(constant, Value, name, ...) \
  inline constexpr Key<Value> constant{{.key = name, .kind = kind_of(static_cast<const Value*>(nullptr)), __VA_ARGS__}};
#include "conf/settings.def"
#undef SPARK_SETTING

}  // namespace spark

std::span<const Setting* const> modelled_settings();

/// The setting that a user's text names. Null for a key that the table lacks.
const Setting* find_setting(std::string_view key);

}  // namespace joinsim
