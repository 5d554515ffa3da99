#include <fmt/format.h>

#include "cli/files.h"
#include "cli/input.h"
#include "core/text.h"
#include "data/measure.h"
#include "export/job.h"
#include "prepare/prepare.h"
#include "report/phrases.h"
#include "scenario/complete.h"

namespace joinsim::cli {
namespace {

constexpr double kMostExportedCells = 5e6;

/// The job carries a CSV file's rows, so that Spark sees them as joinsim read them, whatever the file's dialect.
void load_csv_rows(scenario::Table& table) {
  const data::Table file = data::real_rows(table);
  if (static_cast<double>(file.rows * file.columns.size()) > kMostExportedCells) {
    throw InputError(fmt::format("tables.{}.path", table.name),
                     fmt::format("a job can carry at most {} values of a file", format_count(kMostExportedCells)),
                     "Describe the table with `rows` and `columns` instead");
  }
  table.data.emplace();
  for (std::size_t row = 0; row < file.rows; ++row) table.data->push_back(file.row(row));
}

exporting::Job job_of(const scenario::Document& document, std::optional<double> scale, Console& console) {
  scenario::Scenario loaded = document.load();
  if (scale) scenario::scale_tables(loaded, *scale);
  prepare::Prepared prepared = prepare::prepare(std::move(loaded));
  console.warn(prepared.scenario.warnings);
  for (scenario::Table& table : prepared.scenario.tables) {
    if (table.path) load_csv_rows(table);
  }
  return exporting::spark_job(prepared.scenario, prepared.analyzed);
}

ExitStatus answer_export(const Arguments& arguments, Console& console) {
  if (!arguments.has("output")) throw InputError("export", "it needs a folder to write to", "Add -o DIR");
  const Input input = read_input(arguments, console);
  const std::optional<double> scale = arguments.number("scale");
  exporting::Job job = within(input.place, [&] { return job_of(input.document, scale, console); });
  console.warn(job.warnings);

  const std::filesystem::path folder = arguments.text("output"), script = folder / "job.py";
  std::error_code unwritable;  // write_file says why.
  std::filesystem::create_directories(folder, unwritable);
  write_file(script, job.script);
  job.submit_options.push_back(script.string());
  console.print(fmt::format("spark-submit {}\n", joined(job.submit_options, " ", report::shell_word)));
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
