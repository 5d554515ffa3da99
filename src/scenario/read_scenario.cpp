#include <fmt/format.h>

#include <istream>

#include "core/error.h"
#include "core/text.h"
#include "scenario/limits.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

constexpr int kHighestJoinNumber = 10'000;
constexpr double kLargestFigure = 1e300;

std::string read_query(const Field& root, const Location& directory) {
  root.exclude("query", {"query_file"});
  const auto file = root.get("query_file");
  if (!file && !root.get("query")) root.fail("`query` is missing", "Add it, or name a file of SQL with --sql FILE");
  if (!file) return root.need("query").lines();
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

std::vector<double> read_partition_shares(const Field& field) {
  std::vector<double> shares;
  double total = 0;
  for (const Field& item : field.items()) total += shares.emplace_back(item.number(0, kMaxRows));
  if (total == 0) return {};
  for (double& share : shares) share /= total;
  return shares;
}

Observation read_observation(const Field& field) {
  field.allow_keys({"rows", "bytes", "shuffle_bytes", "input_rows", "partitions"});
  Observation seen;
  if (const auto rows = field.get("rows")) seen.rows = rows->number(0, kLargestFigure);
  if (const auto bytes = field.get("bytes")) seen.bytes = bytes->size();
  if (const auto bytes = field.get("shuffle_bytes")) seen.shuffle_bytes = bytes->size();
  if (const auto rows = field.get("input_rows")) seen.input_rows = rows->number(0, kLargestFigure);
  if (const auto partitions = field.get("partitions")) seen.partitions = read_partition_shares(*partitions);
  return seen;
}

void read_observed(const Field& observed, Scenario& scenario) {
  for (const Field& field : observed.members()) {
    if (field.key() != "costs") {
      scenario.observed[field.key()] = read_observation(field);
      continue;
    }
    for (const Field& cost : field.members()) scenario.observed_costs[cost.key()] = cost.number(0, kLargestFigure);
  }
}

std::vector<Field> members_of(const Field& root, std::string_view key) {
  const auto field = root.get(key);
  return field ? field->members() : std::vector<Field>();
}

TimeZone session_zone(const Conf& conf) {
  const std::string name = conf.get(spark::kSessionTimeZone);
  const auto zone = TimeZone::named(trim(name));
  if (!zone)
    throw InputError(spark::kSessionTimeZone.name(), quote_string(name) + " is not a time zone",
                     "Write it as Europe/Paris, UTC or +02:00");
  return *zone;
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
  root.allow_keys({"$schema",       "$comment", "format_version", "name",    "description", "include", "spark",
                   "conf",          "cluster",  "tables",         "query",   "query_file",  "today",   "strategy",
                   "strategy_join", "rewrites", "functions",      "filters", "observed",    "variants"});
  Scenario scenario;
  if (const auto name = root.get("name")) scenario.name = name->text();
  if (const auto description = root.get("description")) scenario.description = description->lines();
  read_conf(root, scenario);
  scenario.zone = session_zone(scenario.conf);
  scenario.tables = read_tables(root.need("tables"), directory, scenario.zone);
  scenario.query = read_query(root, directory);
  if (const auto today = root.get("today")) scenario.today = std::get<std::int64_t>(today->value(kDate));

  if (const auto strategy = root.get("strategy")) {
    scenario.strategy = strategy->choice({"broadcast", "merge", "shuffle_hash", "nested_loop"});
  }
  if (const auto join = root.get("strategy_join")) scenario.strategy_join = join->integer(0, kHighestJoinNumber);
  for (const Field& field : members_of(root, "rewrites")) scenario.rewrites[join_number(field)] = read_rewrite(field);
  for (const Field& field : members_of(root, "functions"))
    scenario.functions[lower(field.key())] = read_function(field);
  read_cluster(root, scenario);
  for (const Field& field : members_of(root, "filters")) scenario.filters[field.key()] = field.share();
  if (const auto observed = root.get("observed")) read_observed(*observed, scenario);
  return scenario;
}

}  // namespace joinsim::scenario
