#include "report/check_report.h"

#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "report/application_parts.h"
#include "report/json_parts.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

bool fails(const CheckedJob& job) { return !job.breaches.empty(); }

std::string breach_words(const Breach& found) {
  const auto listed = [](const std::vector<std::string>& joins) {
    return joins.empty() ? "none" : joined(joins, ", ");
  };
  return std::visit(
      Overloaded{[](breach::Fails failure) { return "it fails: " + words(failure.outcome); },
                 [](const breach::NearLimit& near) { return "it is close to a fatal limit. " + words(near.margin); },
                 [](breach::Late late) { return "it does not end within " + format_duration(late.deadline); },
                 [](breach::Slower slower) { return "it takes " + format_share(slower.times - 1) + " longer"; },
                 [&](const breach::OtherJoins& joins) {
                   return fmt::format("its joins changed from {} to {}", listed(joins.before), listed(joins.after));
                 }},
      found);
}

Table jobs_table(const CheckResult& result) {
  Table table{
      {{"Job"}, {"Check"}, {"Baseline", Align::Right}, {"Now", Align::Right}, {"Change", Align::Right}, {"Runs as"}}};
  for (const CheckedJob& job : result.jobs) {
    const sim::Prediction& now = job.answer.prediction;
    std::string before = job.is_in_baseline ? "fails" : result.has_baseline ? "new" : "", change;
    if (job.seconds_before) before = format_duration(*job.seconds_before);
    if (job.seconds_before > Seconds() && now.outcome == sim::Outcome::Ok)
      change = fmt::format("{:+.0f}%", 100 * (now.seconds / *job.seconds_before - 1));
    table.rows.push_back({job.name, fails(job) ? Cell("FAILS", Tone::Bad) : Cell("passes", Tone::Good), before,
                          time_cell(now.outcome, now.seconds), change, runs_as(now)});
  }
  return table;
}

}  // namespace

bool CheckResult::has_failed() const { return std::ranges::any_of(jobs, fails); }

std::vector<std::string> breach_sentences(const CheckResult& result) {
  std::vector<std::string> lines;
  for (const CheckedJob& job : result.jobs) {
    for (const Breach& found : job.breaches) lines.push_back(sentence(job.name + ": " + breach_words(found)));
  }
  return lines;
}

Page check_page(const CheckResult& result) {
  const auto failed = std::ranges::count_if(result.jobs, fails);
  const std::string jobs = counted(static_cast<double>(result.jobs.size()), "job");
  Page page{.title = page_title("check", "")};
  page.add(failed > 0 ? Verdict{fmt::format("The check fails for {} of {}.", failed, jobs), Tone::Bad}
                      : Verdict{fmt::format("The check passes for {}.", jobs), Tone::Good});
  page.add(jobs_table(result));
  page.add(list_of(breach_sentences(result)));
  for (const CheckedJob& job : result.jobs) {
    if (fails(job)) page.add_section("What to change in " + job.name, findings_list(job.answer));
  }
  return page;
}

Json check_json(const CheckedJob& job) {
  return {{"passes", !fails(job)},
          {"baseline_seconds", or_null(job.seconds_before, [](Seconds time) { return time.value; })},
          {"reasons", array_of(job.breaches, breach_words)}};
}

}  // namespace joinsim::report
