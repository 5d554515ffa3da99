#pragma once

#include "api/workspace.h"
#include "report/check_report.h"

namespace joinsim::api {

/// Holds answers to a Check, and to the earlier answers that it names.
class Checker {
 public:
  /// Throws an InputError for a bad headroom or baseline, before any work is done.
  Checker(const Check& check, const Workspace& workspace);

  /// `name` finds the job in the baseline.
  void add(const std::string& name, const advise::Answer& answer, std::optional<Seconds> deadline = {});

  /// Nothing unless a check or a baseline was asked for.
  [[nodiscard]] std::optional<report::CheckResult> result() const;

 private:
  struct Earlier {
    std::string name;
    std::optional<Seconds> seconds;  // none if it failed
    std::vector<std::string> joins;
  };

  void read_baseline(const std::string& text);
  void compare(const Earlier& earlier, report::CheckedJob& job) const;

  Check check_;
  std::vector<Earlier> baseline_;
  std::vector<report::CheckedJob> jobs_;
};

}  // namespace joinsim::api
