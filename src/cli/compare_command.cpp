#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_compare(const Arguments& arguments, Console& console) {
  const api::Check check = check_of(arguments);
  const api::Compared compared = open_session(console).compare(
      {sources_of(arguments, console), overrides_of(arguments), simulation_of(arguments), check});
  print_report(report_of(compared), arguments, console);
  return status_after(compared.check, compared.check_failed, console);
}

}  // namespace

Command compare_command() {
  return {"compare",
          {"INPUT...", 1, Operands::kMany},
          "Which is best?",
          "Gives a row to each input and each of its variants. For one input with no variants, or with one chosen by "
          "--variant, the rows are Spark's own choice and then every strategy, on all joins or on --join N.",
          input_options() + simulation_options() + format_option() + check_options(),
          {"joinsim compare job.json", "joinsim compare job.json --join 2",
           "joinsim compare today.json next-year.json --format markdown"},
          answer_compare};
}

}  // namespace joinsim::cli
