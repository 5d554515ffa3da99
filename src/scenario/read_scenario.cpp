#include <fmt/format.h>

#include <istream>

#include "core/error.h"
#include "core/text.h"
#include "scenario/limits.h"
#include "scenario/read.h"
#include "scenario/settings.h"

namespace joinsim::scenario {
namespace {

std::string read_strategy(const Field& field) {
  return field.choice({"broadcast", "merge", "shuffle_hash", "nested_loop"});
}

/// The SQL, or the text of a plan.
std::string read_query(const Field& root, const Location& directory) {
  root.exclude("query", {"query_file", "plan", "plan_file"});
  root.exclude("query_file", {"plan", "plan_file"});
  root.exclude("plan", {"plan_file"});
  const auto file = root.get("query_file") ? root.get("query_file") : root.get("plan_file");
  const auto given = root.get("query") ? root.get("query") : root.get("plan");
  if (!file && !given) root.fail("`query` is missing", "Add it, or name a file of SQL with --sql FILE");
  if (!file) return given->lines();
  const Location location = directory / file->text();
  std::string query;
  try {
    // Each trial loads the scenario again, and a pipe can be read only once.
    if (location.status().kind == FileStatus::Kind::Stream) throw InputError("", "it is not a file");
    query = read_text(*location.open());
  } catch (const InputError& error) {
    file->fail(error.inside(location.path.string()).what(), "Paths start from the scenario's folder");
  }
  if (Bytes(static_cast<double>(query.size())) > kMaxScenarioText)
    file->fail("a query may be at most " + format_size(kMaxScenarioText));
  return std::string(without_byte_order_mark(query));
}

Rewrite read_rewrite(const Field& field) {
  field.allow_keys({"salt", "keys", "nulls", "bins", "broadcast_hot"});
  Rewrite rewrite;
  if (const auto salt = field.get("salt")) rewrite.salt = salt->integer(1, kMaxSalts);
  if (const auto keys = field.get("keys")) {
    if (rewrite.salt == 0) keys->fail("it says which keys to salt, and `salt` is missing", "Add \"salt\": 16");
    rewrite.salt_hot_keys_only = keys->choice({"hot", "all"}) == "hot";
  }
  if (const auto nulls = field.get("nulls")) {
    rewrite.nulls = nulls->choice({"split", "spread"}) == "split" ? Rewrite::Nulls::Split : Rewrite::Nulls::Spread;
  }
  if (const auto bins = field.get("bins")) rewrite.bin_width = bins->positive();
  if (const auto hot = field.get("broadcast_hot")) rewrite.broadcast_hot = hot->flag();
  return rewrite;
}

int join_number(const Field& field) {
  const auto number = parse_value(field.key(), kInt);
  if (!number || to_number(*number, kInt) < 1) {
    field.fail("this key is not a join's number", R"(Joins count from 1, as in "rewrites": { "1": { "salt": 16 } })");
  }
  return static_cast<int>(to_number(*number, kInt));
}

Function read_function(const Field& field) {
  field.allow_keys({"keeps", "time_per_row", "python", "worker_memory", "returns", "length"});
  Function function;
  if (const auto keeps = field.get("keeps")) function.keeps = keeps->share();
  if (const auto time = field.get("time_per_row")) function.time_per_row = time->duration();
  if (const auto python = field.get("python")) function.python = python->flag();
  if (const auto memory = field.get("worker_memory")) {
    if (!function.python) memory->fail("only a Python function has a worker", "Add \"python\": true");
    function.worker_memory = memory->size();
  }
  if (const auto type = field.get("returns")) function.returns = type->type();
  if (const auto length = field.get("length")) function.length = length->number(0, kMaxRows);
  return function;
}

std::array<std::string, 2> read_hints(const Field& field) {
  field.allow_keys({"left", "right"});
  const auto hint_on = [&](std::string_view side) { return field.get(side) ? read_strategy(field.need(side)) : ""; };
  return {hint_on("left"), hint_on("right")};
}

std::vector<Field> members_of(const Field& root, std::string_view key) {
  const auto field = root.get(key);
  return field ? field->members() : std::vector<Field>();
}

}  // namespace

void check_format_version(const Field& root) {
  const auto version = root.get("format_version");
  if (version && version->count(1, kLargestFigure) > kFormatVersion) {
    version->fail(fmt::format("this release reads scenarios up to format {}", kFormatVersion), "Use a newer joinsim");
  }
}

Scenario read_scenario(const Field& root, const Location& directory) {
  check_format_version(root);
  root.allow_keys({"$schema",  "$comment", "format_version", "name",      "description", "include",
                   "spark",    "conf",     "cluster",        "tables",    "query",       "query_file",
                   "today",    "strategy", "strategy_join",  "rewrites",  "functions",   "filters",
                   "observed", "variants", "plan",           "plan_file", "hints"});
  Scenario scenario;
  if (const auto name = root.get("name")) scenario.name = name->text();
  if (const auto description = root.get("description")) scenario.description = description->lines();
  read_conf(root, scenario);
  scenario.zone = session_zone(scenario.conf);
  scenario.is_plan = root.get("plan") || root.get("plan_file");
  if (!scenario.is_plan || root.get("tables"))
    scenario.tables = read_tables(root.need("tables"), directory, scenario.zone);
  for (const Table& table : scenario.tables) {
    if (!scenario.is_plan && !table.rows_given && !table.size_given && !table.is_measured())
      root.need("tables")
          .need(table.name)
          .fail("nothing says how large the table is", "Give `rows`, `size`, `data` or `path`");
  }
  scenario.query = read_query(root, directory);
  if (const auto today = root.get("today")) scenario.today = std::get<std::int64_t>(today->value(kDate));

  if (const auto strategy = root.get("strategy")) scenario.strategy = read_strategy(*strategy);
  if (const auto join = root.get("strategy_join")) scenario.strategy_join = join->integer(0, kMaxJoinNumber);
  for (const Field& field : members_of(root, "rewrites")) scenario.rewrites[join_number(field)] = read_rewrite(field);
  for (const Field& field : members_of(root, "hints")) scenario.hints[join_number(field)] = read_hints(field);
  if (scenario.is_plan && !scenario.rewrites.empty())
    root.need("rewrites").fail("a rewrite edits SQL, and this scenario holds a plan", "Give the `query` instead");
  if (!scenario.is_plan && !scenario.hints.empty())
    root.need("hints").fail("these are for a plan", "Write the hint in the query");
  for (const Field& field : members_of(root, "functions"))
    scenario.functions[lower(field.key())] = read_function(field);
  read_cluster(root, scenario);
  for (const Field& field : members_of(root, "filters")) scenario.filters[field.key()] = field.share();
  if (const auto observed = root.get("observed")) read_observed(*observed, scenario);
  return scenario;
}

}  // namespace joinsim::scenario
