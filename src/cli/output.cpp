#include "cli/output.h"

#include "cli/files.h"

namespace joinsim::cli {

Options format_option(const std::vector<std::string>& more) {
  std::vector<std::string> choices{"text", "markdown", "csv", "json", "html"};  // in the order of report::Format
  choices.insert(choices.end(), more.begin(), more.end());
  return {{"format", "NAME", "the form of the answer", choices}};
}

void print_report(const report::Report& report, const Arguments& arguments, Console& console) {
  console.print(render(report, {static_cast<report::Format>(arguments.choice("format")), console.has_colour()}));
}

void answer_each(const Arguments& arguments, Console& console,
                 const std::function<report::Report(const scenario::Document&)>& answer) {
  std::vector<std::pair<std::string, report::Report>> reports;
  for (const auto& input : read_inputs(arguments.operands().front(), arguments, console)) {
    reports.emplace_back(input.name, within(input.place, [&] { return answer(input.document); }));
    if (input.origin) add_origin(reports.back().second, *input.origin);
  }
  const bool is_one = reports.size() == 1 && arguments.text("variant") != "all";
  print_report(is_one ? reports.front().second : report::combined(reports), arguments, console);
}

Options check_options() {
  return {{"check", "", "exit with status 1 if a prediction is a failure, or within the headroom of one"},
          {"headroom", "SHARE", "how far from every fatal limit --check wants the job to stay (default 10%)"}};
}

Check::Check(const Arguments& arguments)
    : is_wanted_(arguments.has("check")), headroom_(arguments.number("headroom").value_or(0.1)) {
  if (headroom_ >= 1) throw InputError("--headroom", "it must be under 100%", "Write it like 0.1 or 10%.");
}

void Check::see(const sim::Prediction& prediction) {
  has_failed_ = has_failed_ || (is_wanted_ && advise::is_at_risk(prediction, headroom_));
}

ExitStatus Check::conclude(Console& console) const {
  if (!has_failed_) return kAnswered;
  console.tell("check failed: the job fails, or comes within " + format_share(headroom_) + " of a fatal limit");
  return kCheckFailed;
}

}  // namespace joinsim::cli
