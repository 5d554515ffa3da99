#include "cli/files.h"
#include "cli/logs.h"
#include "cli/output.h"
#include "report/json.h"
#include "report/logs.h"

namespace joinsim::cli {
namespace {

void print_scenario(const Arguments& arguments, Console& console) {
  const Input input = read_input(arguments, console);
  if (!input.origin) throw InputError(input.place, "it is a scenario already, not an event log");
  for (const auto& note : input.origin->notes) console.tell("note: " + note);
  console.print(report::write_json(input.document.json()));
}

ExitStatus answer_inspect(const Arguments& arguments, Console& console) {
  if (arguments.has("scenario")) {
    print_scenario(arguments, console);
    return kAnswered;
  }
  const std::string& path = arguments.operands().front();
  const eventlog::Inspection inspection = within(place_of(path), [&] {
    const eventlog::Application application = open_log(path, console);
    eventlog::Inspection all = eventlog::inspect(application);
    if (const auto id = query_id(arguments)) {
      const std::int64_t chosen = eventlog::chosen_query(application, id).id;
      std::erase_if(all.queries, [&](const auto& query) { return query.id != chosen; });
    }
    return all;
  });
  print_report(report::inspect_report(inspection), arguments, console);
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
          {"joinsim inspect /var/log/spark/app-20260301", "joinsim inspect LOG --query 12 --scenario > job.json"},
          answer_inspect};
}

}  // namespace joinsim::cli
