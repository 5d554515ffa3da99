#pragma once

#include "api/session.h"
#include "cli/arguments.h"
#include "cli/console.h"

// From a session to the terminal and the exit status.
namespace joinsim::cli {

/// A session on this machine's files, whose warnings and progress go to the console.
api::Session open_session(Console& console, api::Limits limits = {});

/// --format, with the choices of every report and then `more`.
Options format_option(const std::vector<std::string>& more = {});
report::Format format_of(const Arguments& arguments);

void print_report(const report::Report& report, const Arguments& arguments, Console& console);

/// The exit status, after saying why if it is not 0.
ExitStatus status_after(const std::optional<report::CheckResult>& check, bool has_failed, Console& console);

}  // namespace joinsim::cli
