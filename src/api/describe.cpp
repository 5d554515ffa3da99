#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "api/edits.h"
#include "core/parallel.h"
#include "core/seal.h"
#include "core/text.h"
#include "describe/description.h"
#include "describe/keys.h"
#include "measure/measure_tables.h"
#include "measure/real_table.h"
#include "measure/saved_tables.h"
#include "scenario/limits.h"
#include "store/open_table.h"

namespace joinsim::api {
namespace {

constexpr Seal kDescriptionSeal{"describe", R"({ "$comment": ")", R"(",)"};
constexpr std::size_t kMostDescribedQueries = 10'000;

struct NamedQuery {
  std::string name, text;
};

/// Refuses a file that describe did not write, as `is_own` judges from its bytes.
template <typename IsOwn>
void check_own_output(const Files& files, const Path& path, const Workspace& workspace, IsOwn is_own) {
  workspace.check_output(path);
  within(path.string(), [&] {
    const FileStatus::Kind kind = files.status(path).kind;
    if (kind == FileStatus::Kind::Missing || (kind == FileStatus::Kind::File && is_own(files.map(path)->bytes())))
      return;
    throw InputError("", "describe did not write it, or it has been edited since",
                     "Move it away, or give -o another file.");
  });
}

std::vector<store::FoundTable> tables_to_describe(const std::vector<Path>& paths, const Workspace& workspace) {
  std::vector<store::FoundTable> tables;
  for (const Path& path : paths) {
    for (store::FoundTable& table : store::tables_at(workspace.input(path))) {
      const auto twin =
          std::ranges::find_if(tables, [&](const auto& other) { return same_name(other.name, table.name); });
      if (twin != tables.end() && twin->path.status().identity == table.path.status().identity) continue;
      if (twin != tables.end()) {
        throw InputError(table.path.path.string(),
                         fmt::format("{} is also a table named '{}'", twin->path.path.string(), table.name),
                         "Name only one of them.");
      }
      if (std::ssize(tables) == scenario::kMaxTables)
        throw InputError(path.string(), fmt::format("a description may hold at most {} tables", scenario::kMaxTables));
      tables.push_back(std::move(table));
    }
  }
  return tables;
}

/// Spark would take a description inside a table's folder for one of its files.
void check_output_folder(const Files& files, const Path& output, const std::vector<store::FoundTable>& tables) {
  Path folder = output.parent_path() / ".";
  if (files.status(folder).kind != FileStatus::Kind::Folder)
    throw InputError(output.string(), "its folder does not exist", "Make it first.");
  std::set<std::string> around;
  while (around.insert(files.status(folder).identity).second) folder /= "..";
  for (const store::FoundTable& table : tables) {
    if (around.contains(table.path.status().identity))
      throw InputError(output.string(), fmt::format("it would lie among the files of the table '{}'", table.name),
                       "Write it elsewhere.");
  }
}

std::vector<NamedQuery> read_queries(const std::vector<Path>& paths, const Workspace& workspace) {
  std::vector<NamedQuery> queries;
  for (const Path& path : paths) {
    std::vector<Path> files{path};
    if (const Location folder = workspace.input(path); folder.status().kind == FileStatus::Kind::Folder) {
      files = within(path.string(), [&] { return folder.list(); });
      std::erase_if(files, [](const Path& file) {
        return !same_name(file.extension().string(), ".sql") || file.filename().string().starts_with('.');
      });
      std::ranges::sort(files);
      if (files.empty()) throw InputError(path.string(), "it holds no .sql file");
    }
    if (queries.size() + files.size() > kMostDescribedQueries)
      throw InputError(path.string(), fmt::format("describe takes at most {} queries", kMostDescribedQueries));
    for (const Path& file : files) queries.push_back({file.string(), read_sql(file, workspace)});
  }
  return queries;
}

scenario::Table opened_table(const store::FoundTable& found) {
  scenario::Table table{.name = found.name, .path = found.path};
  table.stored = store::open_table(table);
  table.measured = measure::measure_rows(table.stored);
  measure::take_outline(table);
  const data::Layout& layout = table.stored->layout();
  std::erase_if(table.columns, [&](const scenario::Column& column) {
    return !layout.columns[*layout.find(column.name)].refusal.empty();
  });
  return table;
}

std::vector<describe::Choice> choices_of(const DescribeRequest& request, const std::vector<scenario::Table>& tables) {
  std::vector<std::string> names;
  std::vector<describe::Choice> columns, choices;
  for (const scenario::Table& table : tables) {
    for (const scenario::Column& column : table.columns) {
      names.push_back(fmt::format("{}.{}", table.name, column.name));
      columns.push_back({table.name, column.name});
    }
  }
  for (const bool keep : {true, false}) {
    for (const std::string& name : keep ? request.keep : request.hide) {
      const std::string option = fmt::format("--{} {}", keep ? "keep" : "hide", name);
      const auto is_it = [&](const std::string& other) { return same_name(other, name); };
      const auto found = std::ranges::find_if(names, is_it);
      if (found == names.end())
        throw InputError(option, "there is no such column", suggestion(name, names, "Write it as TABLE.COLUMN."));
      if (keep && std::ranges::any_of(request.hide, is_it))
        throw InputError(option, "--hide names it too", "Drop one.");
      choices.push_back(columns[found - names.begin()]);
      choices.back().keep = keep;
    }
  }
  return choices;
}

}  // namespace

data::Layout Session::layout_of(const Path& table) {
  const Workspace workspace(*this);
  return store::open_table({.path = workspace.input(table)})->layout();
}

describe::Summary Session::describe(const DescribeRequest& request) {
  if (request.output.empty()) throw InputError("describe", "the description has nowhere to go", "Add -o FILE.");
  if (request.output == "-") throw InputError("-o -", "a description is two files", "Name a file.");
  Workspace workspace(*this);
  const Path measurements = Path(request.output).replace_extension(".measurements");
  if (measurements == request.output)
    throw InputError(request.output.string(), "the measurements need that name", "End it in .json.");
  // The outputs are checked before any folder is listed, since the last ones may lie beside the tables.
  for (const Path& path : request.paths) workspace.protect(path);
  for (const Path& path : request.queries) workspace.protect(path);
  check_own_output(*files_, request.output, workspace, [](auto text) { return kDescriptionSeal.is_intact_on(text); });
  check_own_output(*files_, measurements, workspace, measure::starts_like_saved_text);
  const std::vector<store::FoundTable> found = tables_to_describe(request.paths, workspace);
  check_output_folder(*files_, request.output, found);
  const std::vector<NamedQuery> queries = read_queries(request.queries, workspace);

  scenario::Scenario scenario;
  auto advance = workspace.begin(Step::LoadingTables);
  for (const store::FoundTable& table : found) {
    advance(static_cast<double>(scenario.tables.size()) / static_cast<double>(found.size()));
    scenario.tables.push_back(opened_table(table));
  }
  const std::vector<describe::Choice> choices = choices_of(request, scenario.tables);
  describe::Summary summary{request.output.string(), measurements.string()};
  {
    const std::vector<data::Table> samples = [&] {
      const ProgressWatch watch(workspace.begin(Step::Sampling));
      return describe::sample_tables(scenario.tables);
    }();
    describe::find_keys(scenario.tables, samples, workspace.begin(Step::FindingKeys));
    summary.disclosures = describe::decide_disclosure(scenario.tables, samples, choices);
  }
  describe::measure_safely(scenario.tables, summary.disclosures, workspace.begin(Step::Measuring));
  if (!queries.empty()) advance = workspace.begin(Step::MeasuringQueries);
  for (const NamedQuery& query : queries) {
    advance(static_cast<double>(&query - queries.data()) / static_cast<double>(queries.size()));
    try {
      describe::measure_query(scenario.tables, query.text);
      summary.queries.push_back(query.name);
    } catch (const InputError& error) {
      // The excerpt is left out, since it may quote what a column hides.
      const std::string_view message = error.what();
      workspace.warn({fmt::format("{} is left out: {}", query.name, message.substr(0, message.find('\n')))});
      summary.skipped_queries.push_back(query.name);
    }
  }
  const std::string text = describe::description_text(scenario.tables, measurements.filename().string());
  within(summary.measurements_file, [&] {
    files_->write(measurements, [&](std::ostream& file) { file << measure::saved_text(scenario.tables); });
  });
  within(summary.file, [&] {
    files_->write(request.output, [&](std::ostream& file) {
      file << kDescriptionSeal.on(std::string_view(text).substr(text.find('\n') + 1));
    });
  });
  summary.tables = std::move(scenario.tables);
  return summary;
}

}  // namespace joinsim::api
