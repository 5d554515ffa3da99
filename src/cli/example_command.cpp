#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_example(const Arguments& arguments, Console& console) {
  if (arguments.operands().empty()) {
    print_report(report_of(api::Session::examples()), arguments, console);
  } else {
    console.print(api::Session::example(arguments.operands().front()).text);
  }
  return kAnswered;
}

}  // namespace

Command example_command() {
  return {"example",
          {"[NAME]", 0, 1},
          "What can I start from?",
          "Lists the built-in scenarios, or prints one to edit or to pipe into another command.",
          format_option(),
          {"joinsim example", "joinsim example NAME > job.json", "joinsim example NAME | joinsim compare -"},
          answer_example};
}

}  // namespace joinsim::cli
