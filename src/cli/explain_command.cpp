#include "cli/output.h"
#include "cli/requests.h"
#include "core/error.h"

namespace joinsim::cli {
namespace {

constexpr std::array<Choice<report::ExplainMode>, 4> kExplainModes{{{"simple", report::ExplainMode::Simple},
                                                                    {"extended", report::ExplainMode::Extended},
                                                                    {"cost", report::ExplainMode::Cost},
                                                                    {"formatted", report::ExplainMode::Formatted}}};

ExitStatus answer_explain(const Arguments& arguments, Console& console) {
  const auto answers = open_session(console).explain(
      {first_source(arguments, console), overrides_of(arguments), simulation_of(arguments)});
  if (arguments.text("format") != "dot") {
    print_report(report_of(answers, chosen(kExplainModes, arguments.text("mode"))), arguments, console);
    return kAnswered;
  }
  if (answers.each.size() > 1) throw InputError("--variant", "a graph holds one variant", "Name one.");
  console.print(report::plan_dot(answers.each.front().answer.answer.prediction));
  return kAnswered;
}

}  // namespace

Command explain_command() {
  return {"explain",
          {"INPUT"},
          "Which plan, and why?",
          "Prints Spark's plan before and after AQE, with the reason for each join's strategy and why each other "
          "strategy or hint was passed over.",
          input_options() + simulation_options() + format_option({"dot"}) +
              Options{{"mode", "NAME", "as in Spark's EXPLAIN", names_of(kExplainModes)}},
          {"joinsim explain job.json --mode cost", "joinsim explain job.json --format dot | dot -Tsvg > plan.svg"},
          answer_explain};
}

}  // namespace joinsim::cli
