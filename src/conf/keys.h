#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "conf/conf.h"

namespace joinsim {

enum class KeyStatus {
  Modelled,
  NotModelled,   // Spark or a plug-in honours it, and joinsim does not
  NotInRelease,  // modelled, but for another release
  Unknown,       // Spark accepts it and does nothing
};

KeyStatus status_of_key(std::string_view key, SparkVersion version);

/// Whether Spark itself declares the key.
bool is_declared_key(std::string_view key);

/// The key that an unknown one most likely stands for.
std::optional<std::string> intended_key(std::string_view key);

}  // namespace joinsim
