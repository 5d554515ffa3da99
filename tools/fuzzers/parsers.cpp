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
#include "plan_text/constants.h"
#include "plan_text/explain_text.h"
#include "plan_text/read_plan.h"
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

void feed_log(std::string_view text) {
  std::istringstream stream{std::string(text)};
  const eventlog::Application application = eventlog::read_log(stream);
  eventlog::inspect(application);
  eventlog::replays_of(application);
}

void feed_plan(std::string_view text) {
  const std::string tree = plan_text::physical_tree(text);
  plan_text::with_constants_hidden(tree);
  plan_text::read_plan(plan_text::parse_tree(tree), {Catalog()});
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
