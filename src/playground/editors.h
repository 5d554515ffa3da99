#pragma once

#include <nlohmann/json.hpp>

#include "core/error.h"

// A scenario as the texts of the page's editors: query, tables, settings, cluster and more.
namespace joinsim::playground {

using Json = nlohmann::ordered_json;

Json editors_of(const Json& scenario);
Json scenario_of(const Json& editors);

/// The editor, line and column that the error is about. Null if it is about none.
Json place_of(const InputError& error, const Json& editors);

}  // namespace joinsim::playground
