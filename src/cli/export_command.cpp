#include "cli/output.h"
#include "cli/requests.h"
#include "core/text.h"
#include "report/phrases.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_export(const Arguments& arguments, Console& console) {
  const api::Exported exported =
      open_session(console).export_job({first_source(arguments, console), overrides_of(arguments),
                                        arguments.number("scale").value_or(1), arguments.text("output")});
  console.print(joined(exported.command, " ", report::shell_word) + '\n');
  return kAnswered;
}

}  // namespace

Command export_command() {
  return {"export",
          {"SCENARIO"},
          "Does real Spark agree?",
          "Writes DIR/job.py, a PySpark job that builds the scenario's tables, runs its query with its settings and "
          "leaves an event log. Prints the command that runs it. On a cluster, add --master before job.py and --dir "
          "URL after it.",
          Options{{"output", "DIR", "the folder to write job.py in", {}, 'o'},
                  {"scale", "FACTOR", "multiply the rows of every described table"}} +
              input_options(),
          {"joinsim export job.json -o check", "joinsim export job.json --scale 0.001 --strategy merge -o check"},
          answer_export};
}

}  // namespace joinsim::cli
