#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advise/answers.h"
#include "core/files.h"
#include "describe/summary.h"
#include "report/answers.h"
#include "report/check_report.h"
#include "report/exec_report.h"
#include "report/logs.h"
#include "report/question.h"
#include "scenario/document.h"

// What a Session answers, and each answer's report.
namespace joinsim::api {

/// The answer about one scenario.
template <typename Answer>
struct Answered {
  std::string name;  // of the variant, or else of the source
  Answer answer;
  std::optional<report::LogOrigin> origin;
  std::vector<advise::Edit> overrides;
};

/// An answer for each variant that was asked for, or else one for the scenario itself.
template <typename Answer>
struct Answers {
  std::vector<Answered<Answer>> each;
  bool is_list = false;  // Several were asked for, even if there is only one.
  bool check_failed = false;
  std::optional<report::CheckResult> check;
  bool has_several_sources = false;
};

struct Compared {
  advise::Comparison comparison;
  std::optional<report::LogOrigin> origin;
  bool check_failed = false;
  std::optional<report::CheckResult> check;
  std::vector<report::Question> questions;  // one for each row, or one for all the strategies
};

struct Rebuilt {
  scenario::Document scenario;
  report::LogOrigin origin;
};

struct Opened {
  scenario::Document scenario;
  std::optional<report::LogOrigin> origin;
};

struct Exported {
  Path script;
  std::vector<std::string> command;  // the words that run it
};

struct Example {
  std::string name;
  std::string_view text;
};

report::Report report_of(const Answers<advise::Answer>& answers);
report::Report report_of(const Answers<advise::Explanation>& answers, report::ExplainMode mode);
report::Report report_of(const Compared& compared);
report::Report strategies_report_of(const Compared& compared);
report::Report report_of(const Answers<advise::Sweep>& answers);
report::Report report_of(const Answers<advise::Tuning>& answers);
report::Report report_of(const std::vector<Example>& examples);

}  // namespace joinsim::api
