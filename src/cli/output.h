#pragma once

#include <functional>

#include "cli/input.h"
#include "report/report.h"

// From answers to standard output and the exit status.
namespace joinsim::cli {

/// --format, with the choices of every report and then `more`.
Options format_option(const std::vector<std::string>& more = {});

void print_report(const report::Report& report, const Arguments& arguments, Console& console);

/// Prints the report that `answer` gives for the first operand, or one for each variant that was asked for.
void answer_each(const Arguments& arguments, Console& console,
                 const std::function<report::Report(const scenario::Document&)>& answer);

/// --check and --headroom.
Options check_options();

class Check {
 public:
  explicit Check(const Arguments& arguments);
  void see(const sim::Prediction& prediction);
  /// The exit status, after saying why if it is not 0.
  ExitStatus conclude(Console& console) const;

 private:
  bool is_wanted_;
  double headroom_;
  bool has_failed_ = false;
};

}  // namespace joinsim::cli
