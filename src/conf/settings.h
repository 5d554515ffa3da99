#pragma once

#include <limits>
#include <span>
#include <string_view>

#include "conf/conf.h"

namespace joinsim {

enum class SettingKind { Flag, Integer, Long, Real, Size, Time, Text };

/// One of Spark's settings that joinsim knows.
struct Setting {
  std::string_view key;
  SettingKind kind;
  std::string_view initial;      // the default in 4.1, in Spark's grammar; empty if there is none
  std::string_view unit;         // of a size or time with no suffix, if not bytes or seconds
  std::string_view initial_3_5;  // where 3.5 differs
  bool absent_in_3_5 = false;    // then the default is that release's fixed behaviour
  std::string_view fallback;     // the key that supplies the default
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::string_view choices;   // of a text, with spaces between; empty for any
  bool checked_only = false;  // its value is checked, and no prediction depends on it

  [[nodiscard]] bool exists_in(SparkVersion version) const { return !absent_in_3_5 || version != SparkVersion::V3_5; }
  [[nodiscard]] std::string_view default_in(SparkVersion version) const {
    return version == SparkVersion::V3_5 && !initial_3_5.empty() ? initial_3_5 : initial;
  }
};

std::span<const Setting> modelled_settings();

/// Null for a key that the table lacks.
const Setting* find_setting(std::string_view key);

/// Whether Spark reads the key only at start-up, so that SET and spark.conf.set cannot change it.
bool is_startup_only(std::string_view key);

}  // namespace joinsim
