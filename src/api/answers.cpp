#include "api/answers.h"

#include <nlohmann/json.hpp>

#include "report/examples_report.h"

namespace joinsim::api {
namespace {

report::Report with_question(report::Report report, const std::vector<report::Question>& questions,
                             const std::optional<report::LogOrigin>& origin) {
  add_questions(report, questions);
  if (origin) add_origin(report, *origin);
  return report;
}

advise::Subject subject_of(const advise::Answer& answer) { return answer.subject; }
advise::Subject subject_of(const advise::Explanation& explanation) { return explanation.answer.subject; }
advise::Subject subject_of(const advise::Sweep& sweep) { return sweep.subject; }
advise::Subject subject_of(const advise::Tuning& tuning) { return tuning.before.subject; }

template <typename Answer>
report::Report with_question(report::Report report, const Answered<Answer>& one) {
  return with_question(std::move(report), {{one.name, subject_of(one.answer), one.overrides}}, one.origin);
}

/// A check against a baseline, or of several jobs, is read as a summary. The JSON stays fit to be the next baseline.
report::Report with_check(report::Report report, const std::optional<report::CheckResult>& check, bool summarises) {
  if (!check) return report;
  report::Json json = *report.json;
  for (std::size_t i = 0; i < check->jobs.size(); ++i)
    (json.is_array() ? json[i] : json.contains("rows") ? json["rows"][i] : json)["check"] = check_json(check->jobs[i]);
  report.json = std::make_shared<const report::Json>(std::move(json));
  if (!check->has_baseline && !(summarises && check->jobs.size() > 1)) return report;
  std::vector<report::Block> blocks = check_page(*check).blocks;
  if (!summarises) std::ranges::move(report.page.blocks, std::back_inserter(blocks));
  report.page.blocks = std::move(blocks);
  return report;
}

template <typename Answer, typename MakeReport>
report::Report report_each(const Answers<Answer>& answers, MakeReport make_report) {
  std::vector<std::pair<std::string, report::Report>> reports;
  reports.reserve(answers.each.size());
  for (const auto& one : answers.each) reports.emplace_back(one.name, with_question(make_report(one.answer), one));
  return with_check(answers.is_list ? report::combined(reports, answers.has_several_sources) : reports.front().second,
                    answers.check, std::is_same_v<Answer, advise::Answer>);
}

}  // namespace

report::Report report_of(const Answers<advise::Answer>& answers) { return report_each(answers, report::run_report); }

report::Report report_of(const Answers<advise::Explanation>& answers, report::ExplainMode mode) {
  return report_each(answers, [&](const advise::Explanation& answer) { return report::explain_report(answer, mode); });
}

report::Report report_of(const Compared& compared) {
  return with_check(with_question(report::compare_report(compared.comparison), compared.questions, compared.origin),
                    compared.check, false);
}

report::Report strategies_report_of(const Compared& compared) {
  return with_question(report::strategies_report(compared.comparison), compared.questions, compared.origin);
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
