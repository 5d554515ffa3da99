// One libFuzzer program for all of joinsim's own parsers; $JOINSIM_FUZZ names the one to feed. An InputError is a
// parser's right answer to nonsense. Anything else that escapes is a finding.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

#include "conf/properties.h"
#include "core/error.h"
#include "core/units.h"
#include "data/csv_read.h"
#include "eventlog/inspection.h"
#include "eventlog/read_log.h"
#include "eventlog/replay.h"
#include "scenario/document.h"
#include "sql/analyze.h"

namespace joinsim {
namespace {

void feed_sql(std::string_view text) {
  Catalog catalog;
  // The tables of the case files, whose queries are the seeds. Only b may have further columns.
  for (const char* name : {"a", "b", "c"}) {
    catalog.tables.push_back(std::make_shared<CatalogTable>(CatalogTable{.name = name,
                                                                         .columns = {{"k", kInt},
                                                                                     {*name == 'a'   ? "x"
                                                                                      : *name == 'b' ? "y"
                                                                                                     : "z",
                                                                                      kLong},
                                                                                     {"s", kString},
                                                                                     {"d", kDate}},
                                                                         .is_open = *name == 'b'}));
  }
  sql::analyze(text, catalog, {text.size() % 2 == 0});
}

void feed_units(std::string_view text) {
  if (const auto size = parse_size(text)) format_size(*size);
  if (const auto count = parse_count(text)) format_count(*count);
  if (const auto rate = parse_rate(text)) format_rate(*rate);
  if (const auto time = parse_duration(text)) format_duration(*time);
  for (const DataType& type :
       {kLong, kDouble, kDate, kTimestamp, parse_type(text).value_or(DataType{Kind::Decimal, 38, 10})}) {
    if (const auto value = parse_value(text, type)) format_value(*value, type);
  }
  for (const char* key : {"spark.driver.memory", "spark.sql.broadcastTimeout", "spark.master"})
    Conf().set(key, std::string(text));
}

void feed_properties(std::string_view text) { parse_properties(text); }

void feed_csv(std::string_view text) { data::parse_csv(text, {.chunk_bytes = 64}); }

void feed_scenario(std::string_view text) { static_cast<void>(scenario::Document::parse(text).load()); }

void examine(const eventlog::Application& application) {
  eventlog::inspect(application);
  for (const auto& [id, query] : application.queries) {
    eventlog::replay_of(application, query, [](const scenario::Document&) { return make_node(Empty{}); });
  }
}

void feed_log(std::string_view text) {
  std::istringstream stream{std::string(text)};
  examine(eventlog::read_log(stream));
}

/// Each line is an operator, beneath the last one that is indented less. Every count in it is measured.
void feed_plan(std::string_view text) {
  eventlog::Application application;
  eventlog::Query& query = application.queries[0];
  std::vector<eventlog::LoggedNode*> path{&query.plans.emplace_back(eventlog::LoggedNode{"AdaptiveSparkPlan"})};
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    path.resize(std::min(path.size(), indent + 1));
    line.erase(0, indent);
    const auto id = static_cast<eventlog::AccumulatorId>(query.driver_metrics.size());
    query.driver_metrics[id] = static_cast<double>(line.size() * line.size());
    path.push_back(&path.back()->children.emplace_back(eventlog::LoggedNode{
        eventlog::operator_name(line),
        line,
        {{"Format", line}, {"ReadSchema", line}, {"Location", line}},
        {{eventlog::Metric::Rows, id}, {eventlog::Metric::DataSize, id}, {eventlog::Metric::FileBytes, id}}}));
  }
  examine(application);
}

}  // namespace
}  // namespace joinsim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace joinsim;
  static const std::map<std::string, void (*)(std::string_view)> parsers{
      {"sql", feed_sql},  {"units", feed_units},       {"properties", feed_properties},
      {"csv", feed_csv},  {"scenario", feed_scenario}, {"log", feed_log},
      {"plan", feed_plan}};
  static const char* const name = std::getenv("JOINSIM_FUZZ");
  static const auto feed = parsers.at(name != nullptr ? name : "sql");
  try {
    feed({reinterpret_cast<const char*>(bytes), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
