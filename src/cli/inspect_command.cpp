#include "cli/output.h"
#include "cli/requests.h"
#include "report/json.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_inspect(const Arguments& arguments, Console& console) {
  api::Session session = open_session(console);
  const api::Overrides overrides = overrides_of(arguments);
  if (!arguments.has("scenario")) {
    print_report(report::inspect_report(session.inspect({first_source(arguments, console), overrides.query})),
                 arguments, console);
    return kAnswered;
  }
  const api::Rebuilt rebuilt = session.rebuild({first_source(arguments, console), overrides, simulation_of(arguments)});
  for (const auto& note : rebuilt.origin.notes) console.tell("note: " + note);
  console.print(report::write_json(rebuilt.scenario.json()));
  return kAnswered;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          {"LOG"},
          "What did this real application's joins do?",
          "Lists an event log's queries by time. For each join it gives the operator before and after AQE, the real "
          "sizes, skew, spill and growth in rows; and for a failed query, the cause.",
          Options{{"scenario", "", "print one query as a scenario to edit"},
                  {"query", "ID", "that query alone; for --scenario the default is the longest with a join"},
                  {"set", "PATH=VALUE", "with --scenario, a key of it, such as cluster.network=10Gbit"},
                  {"model", "FILE", "with --scenario, the cost model that the log's own costs start from"}} +
              format_option(),
          {"joinsim inspect LOG", "joinsim inspect LOG --query 12 --scenario > job.json"},
          answer_inspect};
}

}  // namespace joinsim::cli
