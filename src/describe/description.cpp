#include "describe/description.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "data/stored_table.h"
#include "describe/redact.h"
#include "measure/measured_table.h"
#include "measure/relate.h"
#include "prepare/prepare.h"
#include "scenario/limits.h"

namespace joinsim::describe {
namespace {

using Json = nlohmann::ordered_json;

std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

double four_digits(double number) { return std::stod(fmt::format("{:.4g}", number)); }

std::string reference_text(const scenario::Reference& reference) {
  Json json{{"columns", reference.columns},
            {"table", reference.table},
            {"table_columns", reference.table_columns},
            {"match", four_digits(reference.match)}};
  for (const auto& copy : reference.copies) {
    json["copies"].push_back({{"column", copy.column},
                              {"table_column", copy.table_column},
                              {"share", four_digits(std::min(copy.share, 1.0))}});
  }
  return one_line(json);
}

std::string table_text(const scenario::Table& table, const std::string& measurements) {
  std::vector<std::string> keys{fmt::format(R"("rows": {:.0f}, "size": {:.0f}, "files": {:.0f}, "format": "{}")",
                                            table.rows, table.size.value, std::max(table.files, 1.0), table.format),
                                R"("measurements": )" + one_line(measurements)};
  if (!table.partitioned_by.empty()) keys.push_back(R"("partitioned_by": )" + one_line(table.partitioned_by));
  const auto column_text = [](const scenario::Column& column) {
    return one_line(column.name) + ": " + one_line(to_string(column.type));
  };
  keys.push_back(
      fmt::format("\"columns\": {{\n        {}\n      }}", joined(table.columns, ",\n        ", column_text)));
  if (!table.references.empty())
    keys.push_back(
        fmt::format("\"references\": [\n        {}\n      ]", joined(table.references, ",\n        ", reference_text)));
  return fmt::format("    {}: {{\n      {}\n    }}", one_line(table.name), joined(keys, ",\n      "));
}

}  // namespace

void measure_safely(std::span<scenario::Table> tables, std::span<const Disclosure> disclosures,
                    const std::function<void(double)>& advance) {
  double done = 0;
  for (scenario::Table& table : tables) {
    std::vector<std::size_t> places(table.columns.size());
    std::ranges::transform(table.columns, places.begin(),
                           [&](const scenario::Column& column) { return *table.stored->layout().find(column.name); });
    table.columns = table.measured->columns(places);
    advance(++done / static_cast<double>(tables.size()));
  }
  redact(tables, disclosures);
}

void measure_query(std::span<scenario::Table> tables, const std::string& query) {
  scenario::Scenario scenario;
  scenario.tables.assign(tables.begin(), tables.end());
  scenario.query = query;
  measure::measure_references(scenario, prepare::usage_in(scenario));
  std::ranges::move(prepare::prepare_query(std::move(scenario)).scenario.tables, tables.begin());
}

std::string description_text(std::span<const scenario::Table> tables, const std::string& measurements) {
  const auto text_of = [&](const scenario::Table& table) { return table_text(table, measurements); };
  return fmt::format("{{\n  \"format_version\": {},\n  \"tables\": {{\n{}\n  }}\n}}\n", scenario::kFormatVersion,
                     joined(tables, ",\n", text_of));
}

}  // namespace joinsim::describe
