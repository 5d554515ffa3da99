#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "advise/answers.h"
#include "report/report.h"

// What --check found, for a pipeline's log or a pull request.
namespace joinsim::report {

namespace breach {

struct Fails {
  sim::Outcome outcome;
};
struct NearLimit {
  sim::Margin margin;
};
struct Late {
  Seconds deadline;
};
struct Slower {
  double times = 1;
};
/// The strategies that only one of the two plans has, or all of them if only their order differs.
struct OtherJoins {
  std::vector<std::string> before, after;
};

}  // namespace breach

using Breach = std::variant<breach::Fails, breach::NearLimit, breach::Late, breach::Slower, breach::OtherJoins>;

struct CheckedJob {
  std::string name;
  advise::Answer answer;
  bool is_in_baseline = false;
  std::optional<Seconds> seconds_before;  // none if it failed then
  std::vector<Breach> breaches;
};

struct CheckResult {
  std::vector<CheckedJob> jobs;
  bool has_baseline = false;

  [[nodiscard]] bool has_failed() const;
};

/// One sentence for each breach, with the job's name.
std::vector<std::string> breach_sentences(const CheckResult& result);

/// A verdict, a row for each job, and the reasons and findings of those that fail.
Page check_page(const CheckResult& result);

/// What a job's JSON gains.
Json check_json(const CheckedJob& job);

}  // namespace joinsim::report
