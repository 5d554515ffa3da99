#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/commands.h"
#include "cli/arguments.h"
#include "cli/console.h"
#include "report/logs.h"
#include "scenario/document.h"

// From the command line to scenarios.
namespace joinsim::cli {

/// --conf, --properties-file, --set, --variant, --strategy, --join and --query.
Options input_options();

/// --model and --seed.
Options simulation_options();

advise::Context context_of(const Arguments& arguments);

/// A scenario, with the command line's overrides applied.
struct Input {
  std::string place;  // for errors: the file, and the variant in it
  std::string name;   // of the variant; or else the file's
  scenario::Document document;
  std::optional<report::LogOrigin> origin;
};

enum class Variants { AsAsked, AllUnlessAsked };

/// The scenario or log at `path`, or those of its variants that are wanted.
std::vector<Input> read_inputs(const std::string& path, const Arguments& arguments, Console& console,
                               Variants variants = Variants::AsAsked);

/// The first operand, for a command that cannot take `--variant all`.
Input read_input(const Arguments& arguments, Console& console);

/// The value of --join, or 0.
int join_number(const Arguments& arguments);
std::optional<std::int64_t> query_id(const Arguments& arguments);

/// The overrides in the order in which they apply. As in spark-submit, --conf outranks a properties file.
std::vector<advise::Edit> edits_of(const Arguments& arguments, Console& console);

/// What messages call an operand.
std::string place_of(const std::string& path);

}  // namespace joinsim::cli
