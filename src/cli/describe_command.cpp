#include "cli/output.h"
#include "cli/requests.h"
#include "report/describe_report.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_describe(const Arguments& arguments, Console& console) {
  const std::vector<std::string> queries = arguments.all("queries");
  const auto summary =
      open_session(console).describe({.paths = {arguments.operands().begin(), arguments.operands().end()},
                                      .output = arguments.text("output"),
                                      .queries = {queries.begin(), queries.end()},
                                      .keep = arguments.all("keep"),
                                      .hide = arguments.all("hide")});
  print_report(report::describe_report(summary), arguments, console);
  return kAnswered;
}

}  // namespace

Command describe_command() {
  return {"describe",
          {"PATH...", 1, Operands::kMany},
          "What is in my tables?",
          "Measures tables, or folders of tables, and finds the keys between them. Writes a scenario that lacks only a "
          "query, and a file of measurements beside it. The two need the tables no more. They hold the text of "
          "categories, and none that could single out a person.",
          Options{{"output", "FILE", "where to write the description", {}, 'o'},
                  {"queries", "PATH",
                   "a file of SQL, or a folder of .sql files, whose joins and filters to measure; may be repeated"},
                  {"keep", "TABLE.COLUMN", "keep that column's values; may be repeated"},
                  {"hide", "TABLE.COLUMN", "hide that column's values; may be repeated"}} +
              format_option(),
          {"joinsim describe warehouse -o tables.json",
           "joinsim describe warehouse --queries reports --hide stores.city -o tables.json"},
          answer_describe};
}

}  // namespace joinsim::cli
