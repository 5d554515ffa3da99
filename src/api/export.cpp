#include <fmt/format.h>

#include <istream>
#include <ostream>

#include "api/inputs.h"
#include "data/stored_table.h"
#include "export/job.h"
#include "prepare/prepare.h"
#include "report/words.h"
#include "scenario/complete.h"

namespace joinsim::api {
namespace {

constexpr double kMostExportedCells = 5e6;

/// The job carries a CSV file's rows, so that Spark sees them as joinsim read them, whatever the file's dialect.
void carry_rows(scenario::Table& table) {
  if (table.rows * static_cast<double>(table.columns.size()) > kMostExportedCells) {
    throw InputError(fmt::format("tables.{}.path", table.name),
                     fmt::format("a job can carry at most {} values of a file", format_count(kMostExportedCells)),
                     "Describe the table with `rows` and `columns` instead");
  }
  for (const data::StoredColumn& column : table.stored->layout().columns) {
    if (column.refusal.empty() && !column.type.is_nested() && column.type.kind != Kind::Binary) continue;
    throw InputError(fmt::format("tables.{}.path", table.name),
                     fmt::format("a job carries a file's values as text, which cannot hold those of {}", column.name),
                     "Describe the table with `rows` and `columns` instead");
  }
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.columns, names.begin(), &scenario::Column::name);
  const data::Table file = data::read_whole(*table.stored, names);
  table.data.emplace();
  for (std::size_t row = 0; row < file.rows; ++row) table.data->push_back(file.row(row));
}

exporting::Job job_of(const scenario::Document& document, double scale, Workspace& workspace) {
  scenario::Scenario loaded = document.load();
  if (scenario::drop_stated_sizes(loaded))
    workspace.warn({"a job carries a table with `path` at the size that it has"});
  if (scale != 1) scenario::scale_tables(loaded, scale);
  prepare::Prepared prepared = prepare::prepare_whole_tables(std::move(loaded), workspace.tables());
  workspace.warn(report::words(prepared.warnings()));
  std::erase_if(prepared.scenario.tables,
                [](const scenario::Table& table) { return !table.data && table.is_measured() && !table.measured; });
  for (scenario::Table& table : prepared.scenario.tables) {
    if (table.path) carry_rows(table);
    if (table.data && std::ranges::any_of(table.columns, &DataType::is_nested, &scenario::Column::type)) {
      throw InputError(fmt::format("tables.{}.data", table.name), "a job cannot carry nested values",
                       "Describe the table with `rows` and `columns` instead");
    }
  }
  prepared.scenario.query = prepare::with_clock_stopped(prepared.scenario);
  return exporting::spark_job(prepared.scenario, prepared.analysis.plan);
}

void check_replaceable(const Files& files, const Path& script) {
  const FileStatus::Kind kind = files.status(script).kind;
  if (kind == FileStatus::Kind::Missing) return;
  if (kind == FileStatus::Kind::File && exporting::is_as_exported(files.map(script)->bytes())) return;
  throw InputError("", "export did not write it, or it has been edited since",
                   "Move it away, or give -o another folder.");
}

}  // namespace

Exported Session::export_job(const ExportRequest& request) {
  if (request.folder.empty()) throw InputError("export", "it needs a folder to write to", "Add -o DIR");
  Workspace workspace(*this);
  const Input input = read_input(request.source, request.overrides, workspace.context_for({}), workspace);
  refuse_plan(input, "export");
  Exported exported{request.folder / "job.py", {"spark-submit"}};
  workspace.check_output(exported.script);
  within(exported.script.string(), [&] { check_replaceable(*files_, exported.script); });
  const exporting::Job job = within(input.place, [&] { return job_of(input.document, request.scale, workspace); });
  workspace.warn(job.warnings);
  workspace.make_folder(request.folder);
  workspace.write(exported.script, [&](std::ostream& file) { file << job.script; });
  exported.command.insert(exported.command.end(), job.submit_options.begin(), job.submit_options.end());
  exported.command.push_back(exported.script.string());
  return exported;
}

}  // namespace joinsim::api
