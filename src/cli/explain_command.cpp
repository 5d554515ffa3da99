#include "cli/files.h"
#include "cli/output.h"
#include "report/answers.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_explain(const Arguments& arguments, Console& console) {
  const advise::Context context = context_of(arguments);
  const auto explain = [&](const scenario::Document& document) {
    advise::Explanation explanation = advise::explain(document, context);
    console.warn(explanation.answer.warnings);
    return explanation;
  };
  if (arguments.text("format") == "dot") {
    const Input input = read_input(arguments, console);
    console.print(report::plan_dot(within(input.place, [&] { return explain(input.document); }).answer.prediction));
  } else {
    answer_each(arguments, console, [&](const scenario::Document& document) {
      return report::explain_report(explain(document), static_cast<report::ExplainMode>(arguments.choice("mode")));
    });
  }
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
              Options{{"mode", "NAME", "as in Spark's EXPLAIN", {"simple", "extended", "cost", "formatted"}}},
          {"joinsim explain job.json --mode cost", "joinsim explain job.json --format dot | dot -Tsvg > plan.svg"},
          answer_explain};
}

}  // namespace joinsim::cli
