#include "eventlog/tables_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/murmur3.h"
#include "scenario/columns.h"

namespace joinsim::eventlog {
namespace {

using Json = nlohmann::ordered_json;

/// For each hot spot, a value that Spark's hash puts there: one of the column's range, or a negative one to match
/// nothing.
Json hot_values(const SourceColumn& column) {
  constexpr double kMostTries = 1e6;
  const DataType type = column.type;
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

/// Whether the scenario can number its values from 1.
bool takes_range(const DataType& type) { return type.is_numeric() || type.is_string() || type == kDate; }

Json column_json(const SourceColumn& column) {
  constexpr double kMostDays = 100'000;
  Json json{{"type", to_string(column.type)}};
  const double most = column.type == kDate ? kMostDays : scenario::type_limit(column.type) - 2;
  const bool is_ranged = takes_range(column.type) && most >= 1;
  if (is_ranged && column.is_unique && column.source->rows < most) {
    json["unique"] = true;
  } else if (is_ranged && column.distinct) {
    json["distinct"] = count_json(std::clamp(*column.distinct, 1.0, most));
  }
  if (column.type.is_string()) json["width"] = count_json(column.width);
  if (column.nulls > 0) json["nulls"] = rounded_share(column.nulls);
  if (!column.hot_spots.empty()) json["values"] = hot_values(column);
  return json.size() == 1 ? json["type"] : json;
}

Json table_json(const Source& source) {
  Json json{{"rows", count_json(*source.rows)}};
  if (source.size) json["size"] = count_json(source.size->value);
  if (source.size || source.format.empty()) json["files"] = count_json(source.files);
  if (source.format.empty()) json["read_time"] = 0;
  if (!source.format.empty() && source.format != "parquet") json["format"] = source.format;
  if (!source.is_sized) json["stats"] = "unknown";
  if (source.buckets) {
    json["buckets"] = {
        {"count", source.buckets->count}, {"by", source.buckets->by}, {"sorted", source.buckets->sorted}};
  } else {
    json["catalog"] = false;
  }
  for (const auto& column : source.columns) json["columns"][column.name] = column_json(column);
  const bool needs_one = std::ranges::all_of(source.columns, &SourceColumn::is_partition);
  json["more_columns"] = source.more_columns > 0 ? Json{{"count", source.more_columns}, {"width", source.more_width}}
                                                 : Json(needs_one ? 1 : 0);
  return json;
}

}  // namespace

Json count_json(double count) { return std::llround(std::min(count, 1e18)); }

double rounded_share(double share) {
  if (share <= 0 || share >= 1) return std::clamp(share, 0.0, 1.0);
  const double scale = std::pow(10.0, 3 - std::floor(std::log10(share)));
  return std::floor(share * scale) / scale;
}

Json tables_json(const Sources& sources) {
  Json json = Json::object();
  for (const Source& source : sources.all) json[source.name] = table_json(source);
  return json;
}

}  // namespace joinsim::eventlog
