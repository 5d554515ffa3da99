#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/requests.h"
#include "cli/arguments.h"
#include "cli/console.h"

// From the command line to the parts of a request.
namespace joinsim::cli {

/// One for each operand. "-" is standard input.
std::vector<api::Source> sources_of(const Arguments& arguments, const Console& console);
api::Source first_source(const Arguments& arguments, const Console& console);

/// --sql, --conf, --properties-file, --set, --variant, --strategy, --join and --query.
Options input_options();
api::Overrides overrides_of(const Arguments& arguments);

/// --model and --seed.
Options simulation_options();
api::Simulation simulation_of(const Arguments& arguments);
std::uint64_t seed_of(const Arguments& arguments);

/// --check and --headroom.
Options check_options();
api::Check check_of(const Arguments& arguments);

std::optional<Path> path_of(const Arguments& arguments, const std::string& option);

}  // namespace joinsim::cli
