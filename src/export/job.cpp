#include "export/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conf/secrets.h"
#include "core/seal.h"
#include "core/text.h"
#include "export/column_sql.h"
#include "export/confine.h"

namespace joinsim::exporting {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kScript =
#include "job.inc"
    ;
constexpr std::string_view kPlaceholder = "JOB: Spec = {}";

/// Spark knows an unknown size by its being exactly the largest long.
std::int64_t whole(double number) {
  return number >= 0x1p63 ? std::numeric_limits<std::int64_t>::max() : std::llround(number);
}

Json rows_json(const scenario::Table& table) {
  Json rows = Json::array();
  for (const auto& row : *table.data) {
    Json& cells = rows.emplace_back(Json::array());
    for (std::size_t i = 0; i < row.size(); ++i) {
      cells.push_back(is_null(row[i]) ? Json() : Json(format_value(row[i], table.columns[i].type)));
    }
  }
  return rows;
}

/// What the files hold. The job keeps files under a digest of this, and so builds them once.
Json files_json(const scenario::Scenario& scenario, const scenario::Table& table) {
  Json files{{"rows", whole(table.rows)},
             {"count", whole(table.files)},
             {"format", table.file_format()},
             {"partitioned_by", table.partitioned_by},
             {"columns", Json::array()}};
  for (const scenario::Column& column : table.columns) {
    Json& entry = files["columns"].emplace_back(Json{{"name", column.name}, {"type", to_string(column.type)}});
    if (!table.data) entry["sql"] = column_sql(scenario, table, column);
  }
  if (table.data) files["data"] = rows_json(table);
  if (const auto& buckets = table.buckets) {
    files["buckets"] = {{"count", buckets->count}, {"by", buckets->by}, {"sorted", buckets->sorted}};
  }
  return files;
}

/// How Spark comes by the table. Only a catalog can hold statistics.
const char* source_of(const scenario::Table& table) {
  if (table.stats) return "catalog";
  if (table.path) return "path";
  return table.data ? "values" : table.catalog ? "catalog" : "path";
}

Json table_json(const scenario::Scenario& scenario, const scenario::Table& table) {
  Json json{{"name", table.name},
            {"local_name", local_name(scenario, table.name)},
            {"source", source_of(table)},
            {"size", whole(table.size.value)}};
  if (table.read_time) json["read_seconds"] = table.read_time->value;
  if (const auto& stats = table.stats) {
    const Bytes believed =
        stats->unknown ? scenario.conf.get(spark::kDefaultSizeInBytes) : stats->size.value_or(table.size);
    json["stats"] = {{"size", whole(believed.value)}, {"rows", stats->rows ? Json(whole(*stats->rows)) : Json()}};
  }
  json["files"] = files_json(scenario, table);
  return json;
}

Json function_json(const scenario::Function& function, DataType returns) {
  return {{"returns", to_string(returns)},
          {"python", function.python},
          {"keeps", function.keeps.value_or(0.5)},
          {"seconds_per_row", function.time_per_row.value},
          {"worker_bytes", whole(function.worker_memory.value_or(Bytes()).value)}};
}

/// Every function that joinsim cannot see into. The job stands in for those that Spark lacks.
Json functions_json(const scenario::Scenario& scenario, const NodePtr& analyzed) {
  Json functions = Json::object();
  for (const auto& [name, type] : user_functions(analyzed)) {
    const auto described = scenario.functions.find(name);
    functions[name] =
        function_json(described == scenario.functions.end() ? scenario::Function{} : described->second, type);
  }
  return functions;
}

/// The table that the query writes, with its columns in case the job has to create it.
Json target_json(const ConfinedQuery& query, const NodePtr& analyzed) {
  const Write* write = analyzed->as<Write>();
  if (write == nullptr) return nullptr;
  Json target{{"local_name", query.target},
              {"created", query.creates},
              {"columns", Json::array()},
              {"partitioned_by", Json::array()}};
  for (const Attribute& column : analyzed->child()->output) {
    target["columns"].push_back({{"name", column.name}, {"type", to_string(column.type)}});
  }
  for (const Attribute& column : write->partition_columns) target["partitioned_by"].push_back(column.name);
  return target;
}

std::vector<std::string> unreproduced(const scenario::Scenario& scenario) {
  std::vector<std::string> warnings;
  if (!scenario.filters.empty() || !scenario.observed.empty()) {
    warnings.emplace_back("the job's rows follow the tables' columns, and not `filters` or `observed`");
  }
  std::vector<std::string> hidden;
  for (const auto& [key, value] : scenario.conf.settings()) {
    if (value == kHiddenValue) hidden.push_back(key);
  }
  if (!hidden.empty()) {
    warnings.push_back(
        fmt::format("the job leaves out settings that may be secret, so give spark-submit those that it needs: {}",
                    joined(hidden, ", ")));
  }
  if (!scenario.cluster.stragglers.empty()) warnings.emplace_back("the job cannot slow down hosts or tasks");
  for (const auto& [name, function] : scenario.functions) {
    if (!function.python)
      warnings.push_back(fmt::format("unless Spark has a function {}, a Python one stands in", name));
  }
  return warnings;
}

constexpr Seal kScriptSeal{"export", "# "};

}  // namespace

bool is_as_exported(std::string_view script) { return kScriptSeal.is_intact_on(script); }

Job spark_job(const scenario::Scenario& scenario, const NodePtr& analyzed) {
  const Conf& conf = scenario.conf;
  const ConfinedQuery query = confined_query(scenario);
  Json spec{{"name", scenario.name.empty() ? "joinsim" : scenario.name},
            {"spark", to_string(conf.version())},
            {"conf", Json::object()},
            {"query", query.text},
            {"target", target_json(query, analyzed)},
            {"functions", functions_json(scenario, analyzed)},
            {"tables", Json::array()}};
  for (const auto& [key, value] : conf.settings()) {
    if (value != kHiddenValue) spec["conf"][key] = value;
  }
  for (const scenario::Table& table : scenario.tables) spec["tables"].push_back(table_json(scenario, table));

  // JSON is a Python literal once true, false and null are names, so no text of the user's is ever code.
  Job job{std::string(kScript), {"--driver-memory", conf.spelling(spark::kDriverMemory)}, unreproduced(scenario)};
  job.script.replace(kScript.find(kPlaceholder) + kPlaceholder.size() - 2, 2,
                     spec.dump(2, ' ', false, Json::error_handler_t::replace));
  job.script = kScriptSeal.on(job.script);
  if (conf.is_set(spark::kMaster) && conf.get(spark::kMaster) != kHiddenValue)
    job.submit_options.insert(job.submit_options.begin(), {"--master", conf.get(spark::kMaster)});
  return job;
}

}  // namespace joinsim::exporting
