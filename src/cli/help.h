#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"
#include "report/page.h"

namespace joinsim::cli {

inline constexpr std::string_view kPurpose =
    "predict what a Spark join will do: its plan, its time, whether it fails, and what to change";
inline constexpr std::string_view kInputHelp =
    "INPUT is a scenario file, - for standard input, or a Spark event log (a file or a rolling directory).";
inline constexpr std::string_view kExitHelp =
    "The exit status is 0 for an answer, even one that predicts a failure; 1 when --check fails; 2 for bad input; and "
    "3 "
    "for any other trouble.";

std::string version_text();

/// "-o, --output FILE".
std::string option_usage(const Option& option);
/// Its help, with its choices.
std::string option_help(const Option& option);

report::Page program_help();
report::Page command_help(const Command& command);

}  // namespace joinsim::cli
