#include "eventlog/sketch_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/murmur3.h"
#include "eventlog/sketch_sql.h"

namespace joinsim::eventlog {
namespace {

using Json = nlohmann::ordered_json;

Json count_json(double count) { return std::llround(std::min(count, 1e18)); }

/// Four digits, and never more than `share`, so that shares which add up to one still do.
double rounded_share(double share) {
  if (share <= 0 || share >= 1) return std::clamp(share, 0.0, 1.0);
  const double scale = std::pow(10.0, 3 - std::floor(std::log10(share)));
  return std::floor(share * scale) / scale;
}

/// For each hot spot, a value that Spark's hash puts there: one of the column's range, or a negative one to match
/// nothing.
Json hot_values(const SourceColumn& column) {
  constexpr double kMostTries = 1e6;
  const DataType type = column.scenario_type();
  const auto text_of = [&](double number) {
    return format_value(from_number(number, type, static_cast<int>(column.width)), type);
  };
  Json values = Json::object();
  for (const HotSpot& spot : column.hot_spots) {
    const auto tries = static_cast<int>(spot.matches ? std::min(column.distinct.value_or(1), kMostTries) : kMostTries);
    const double sign = spot.matches ? 1 : -1;
    std::string chosen = text_of(static_cast<double>(values.size() + 1));
    for (int rank = 1; rank <= tries; ++rank) {
      const double number = sign * rank;
      const auto hash = murmur3::hash(from_number(number, type, static_cast<int>(column.width)), type);
      const int partition = murmur3::partition_of(hash, column.partitions);
      if (partition < spot.first_partition || partition > spot.last_partition || values.contains(text_of(number)))
        continue;
      chosen = text_of(number);
      break;
    }
    values[chosen] = rounded_share(spot.share * (1 - column.nulls));
  }
  return values;
}

Json column_json(const SourceColumn& column) {
  Json json{{"type", to_string(column.scenario_type())}};
  const bool takes_range = column.follows != nullptr && !column.is_key && column.follows->distinct;
  if (column.is_unique) {
    json["unique"] = true;
  } else if (const auto distinct = takes_range ? column.follows->distinct : column.distinct) {
    json["distinct"] = count_json(column.scenario_type() == kInt ? std::min(*distinct, 0x1p31 - 2) : *distinct);
  }
  if (column.type.is_string()) json["width"] = count_json(column.width);
  if (column.nulls > 0) json["nulls"] = rounded_share(column.nulls);
  if (!column.hot_spots.empty()) json["values"] = hot_values(column);
  return json.size() == 1 ? json["type"] : json;
}

Json table_json(const Source& source) {
  Json json{{"rows", count_json(*source.rows)}};
  if (source.size) json["size"] = count_json(source.size->value);
  if (source.size || !source.is_file) json["files"] = count_json(source.files);
  if (source.is_file && source.format != "parquet") json["format"] = source.format;
  if (source.read_time) json["read_time"] = fmt::format("{:.3f}s", source.read_time->value);
  if (source.stats)
    json["stats"] = source.stats->size ? Json{{"size", count_json(source.stats->size->value)}} : Json("unknown");
  if (source.buckets && !source.buckets->by.empty()) {
    json["buckets"] = {
        {"count", source.buckets->count}, {"by", source.buckets->by}, {"sorted", source.buckets->sorted}};
  } else if (source.is_file && !source.in_catalog && !source.stats) {
    json["catalog"] = false;
  }
  for (const auto& column : source.columns) {
    if (!column.is_dropped) json["columns"][column.name] = column_json(column);
  }
  json["more_columns"] =
      source.more_columns > 0 ? Json{{"count", source.more_columns}, {"width", source.more_width}} : Json(0);
  return json;
}

Json function_json(const scenario::Function& function) {
  Json json = Json::object();
  if (function.keeps) json["keeps"] = rounded_share(*function.keeps);
  if (function.time_per_row.value > 0)
    json["time_per_row"] = fmt::format("{:.4g}ns", function.time_per_row.value * 1e9);
  if (function.returns) json["returns"] = to_string(*function.returns);
  return json;
}

void observe(Json& scenario, const std::string& label, const scenario::Observation& observation) {
  if (!observation.rows) return;
  Json& json = scenario["observed"][label];
  json["rows"] = count_json(*observation.rows);
  if (observation.input_rows > 0) json["input_rows"] = count_json(*observation.input_rows);
  if (observation.shuffle_bytes) json["shuffle_bytes"] = count_json(observation.shuffle_bytes->value);
}

}  // namespace

void write_sketch(Sketch& sketch, Json& scenario) {
  for (const auto& source : sketch.sources) scenario["tables"][source.name] = table_json(source);
  scenario["query"] = sql_of(sketch);
  for (const auto& [name, function] : sketch.functions) {
    if (function.returns) scenario["functions"][name] = function_json(function);
  }
  int joins = 0, aggregates = 0;
  for_each_step(sketch.root, [&](const Step& step) {
    if (step.join) {
      observe(scenario, fmt::format("join {}", ++joins), step.join->output);
      observe(scenario, fmt::format("join {} left", joins), step.join->exchanges[0]);
      observe(scenario, fmt::format("join {} right", joins), step.join->exchanges[1]);
    }
    if (step.groups) {
      observe(scenario, fmt::format("aggregate {}", ++aggregates), *step.groups);
      observe(scenario, fmt::format("aggregate {} input", aggregates), step.partial_groups);
    }
  });
}

}  // namespace joinsim::eventlog
