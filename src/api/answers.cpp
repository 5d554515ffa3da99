#include "api/answers.h"

#include "report/examples_report.h"

namespace joinsim::api {
namespace {

report::Report with_origin(report::Report report, const std::optional<report::LogOrigin>& origin) {
  if (origin) add_origin(report, *origin);
  return report;
}

template <typename Answer, typename MakeReport>
report::Report report_each(const Answers<Answer>& answers, MakeReport make_report) {
  std::vector<std::pair<std::string, report::Report>> reports;
  reports.reserve(answers.each.size());
  for (const auto& one : answers.each) reports.emplace_back(one.name, with_origin(make_report(one.answer), one.origin));
  return answers.is_list ? report::combined(reports) : reports.front().second;
}

}  // namespace

report::Report report_of(const Answers<advise::Answer>& answers) { return report_each(answers, report::run_report); }

report::Report report_of(const Answers<advise::Explanation>& answers, report::ExplainMode mode) {
  return report_each(answers, [&](const advise::Explanation& answer) { return report::explain_report(answer, mode); });
}

report::Report report_of(const Compared& compared) {
  return with_origin(report::compare_report(compared.comparison), compared.origin);
}

report::Report report_of(const Answers<advise::Sweep>& answers) { return report_each(answers, report::sweep_report); }

report::Report report_of(const Answers<advise::Tuning>& answers) { return report_each(answers, report::tune_report); }

report::Report report_of(const std::vector<Example>& examples) {
  std::vector<std::pair<std::string, std::string>> described;
  described.reserve(examples.size());
  for (const auto& [name, text] : examples)
    described.emplace_back(name, scenario::Document::parse(text).load().description);
  return report::examples_report(described);
}

}  // namespace joinsim::api
