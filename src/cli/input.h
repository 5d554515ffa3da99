#pragma once

#include <string>
#include <vector>

#include "advise/commands.h"
#include "cli/arguments.h"
#include "cli/console.h"
#include "scenario/document.h"

// From the command line to scenarios.
namespace joinsim::cli {

/// --conf, --properties-file, --set, --variant, --strategy and --join.
Options input_options();

/// --model and --seed.
Options simulation_options();

advise::Context context_of(const Arguments& arguments);

/// A scenario, with the command line's overrides applied.
struct Input {
  std::string place;  // for errors: the file, and the variant in it
  std::string name;   // of the variant; or else the file's
  scenario::Document document;
};

enum class Variants { AsAsked, AllUnlessAsked };

/// The scenario at `path`, or those of its variants that are wanted.
std::vector<Input> read_inputs(const std::string& path, const Arguments& arguments, Console& console,
                               Variants variants = Variants::AsAsked);

/// The first operand, for a command that cannot take `--variant all`.
Input read_input(const Arguments& arguments, Console& console);

/// The value of --join, or 0.
int join_number(const Arguments& arguments);

}  // namespace joinsim::cli
