#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/files.h"

// The files that a scenario includes.
namespace joinsim::scenario {

/// One included file.
struct Part {
  std::string name, identity;
  std::shared_ptr<const nlohmann::ordered_json> json;  // with no `include`, and paths that start from the scenario
};

/// The files that `holder` includes, each after those that it includes itself. A file comes once, and not at all if it
/// is among `merged`. `place` is the key of `holder`, or empty for the scenario, whose folder is `directory`.
std::vector<Part> read_parts(const nlohmann::ordered_json& holder, const std::string& place, const Location& directory,
                             const std::vector<Part>& merged);

/// The paths that a scenario and its variants hold, as they are written.
std::vector<std::string> paths_in(nlohmann::ordered_json json);

/// The part that gave `scenario` the key with which an error's message starts. Null if none did, or it has changed.
const Part* part_to_blame(const std::vector<Part>& parts, const nlohmann::ordered_json& scenario,
                          std::string_view message);

}  // namespace joinsim::scenario
