#include "measure/saved_column.h"

#include <fmt/format.h>
#include <mbedtls/base64.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "measure/histogram.h"
#include "scenario/limits.h"

namespace joinsim::measure {
namespace {

using Json = nlohmann::json;
using Octets = std::vector<unsigned char>;

constexpr std::size_t kOneByteCells = 256, kMostCells = 1 << 24;

/// With many cells, a row holds its step from the row before, which in a calendar is nearly always 0 or 1. The first
/// bytes of all rows come first, and so on, since like bytes compress together.
std::string packed_rows(const scenario::Cells& cells) {
  constexpr int kLevel = 6;
  const std::size_t rows = cells.of_rows.size(), width = cells.size() <= kOneByteCells ? 1 : 3;
  Octets plain(rows * width), packed(ZSTD_compressBound(plain.size()));
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t code = cells.of_rows[row] - (width > 1 && row > 0 ? cells.of_rows[row - 1] : 0);
    for (std::size_t i = 0; i < width; ++i) plain[i * rows + row] = static_cast<unsigned char>(code >> 8 * i);
  }
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), kLevel));
  Octets text(packed.size() * 4 / 3 + 8);
  std::size_t size = 0;
  mbedtls_base64_encode(text.data(), text.size(), &size, packed.data(), packed.size());
  return {text.begin(), text.begin() + static_cast<std::ptrdiff_t>(size)};
}

void unpack_rows(const std::string& text, std::size_t rows, scenario::Cells& cells) {
  const std::size_t count = cells.size(), width = count <= kOneByteCells ? 1 : 3;
  Octets packed(text.size()), plain(rows * width);
  std::size_t size = 0;
  if (mbedtls_base64_decode(packed.data(), packed.size(), &size, reinterpret_cast<const unsigned char*>(text.data()),
                            text.size()) != 0 ||
      ZSTD_decompress(plain.data(), plain.size(), packed.data(), size) != plain.size())
    throw damaged();
  cells.of_rows.resize(rows);
  std::uint32_t code = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    code = width == 1 ? plain[row]
                      : (code + (plain[row] | plain[rows + row] << 8 | plain[2 * rows + row] << 16)) % kMostCells;
    if (code >= count) throw damaged();
    cells.of_rows[row] = code;
  }
  cells.index_rows();
}

Json json_of(const scenario::Cells& cells) {
  Json json{{"rows", packed_rows(cells)}, {"has_every_row", cells.has_every_row}};
  if (!cells.starts.empty()) json["starts"] = cells.starts;
  if (cells.grid.count > 0) json["grid"] = {cells.grid.first, cells.grid.step, cells.grid.count};
  return json;
}

std::shared_ptr<const scenario::Cells> cells_from(const Json& json, const scenario::Column& column, std::size_t rows) {
  scenario::Cells cells{.starts = json.value("starts", std::vector<double>()),
                        .has_every_row = json.at("has_every_row")};
  for (const auto& listed : column.values) {
    const auto* text = std::get_if<std::string>(&listed.first);
    if (text != nullptr && !scenario::is_hidden_text(*text)) cells.texts.push_back(*text);
  }
  std::ranges::sort(cells.texts);
  if (json.contains("grid")) cells.grid = {json["grid"].at(0), json["grid"].at(1), json["grid"].at(2)};
  const bool has_numbers = !cells.starts.empty() || cells.grid.count > 0;
  if (has_numbers == column.type.is_bytes() || !(cells.grid.step > 0) || cells.grid.count > kMostCells ||
      (!cells.starts.empty() && cells.grid.count > 0) || !std::ranges::is_sorted(cells.starts))
    throw damaged();
  unpack_rows(json.at("rows"), rows, cells);
  return std::make_shared<const scenario::Cells>(std::move(cells));
}

/// Six digits are plenty for a share.
double shortened(double share) { return std::stod(fmt::format("{:.6g}", share)); }

Json json_of(const scenario::Histogram& histogram) {
  Json json{{"step", histogram.step}, {"distinct", histogram.distinct}, {"coverage", shortened(histogram.coverage)}};
  if (histogram.is_rounded) json["is_rounded"] = true;
  if (std::isfinite(histogram.most_rows)) json["most_rows"] = histogram.most_rows;
  for (const scenario::Bucket& bucket : histogram.buckets)
    json["buckets"].push_back({bucket.first, bucket.count, shortened(bucket.share)});
  return json;
}

scenario::Histogram histogram_from(const Json& json) {
  scenario::Histogram histogram{.step = json.at("step"),
                                .is_rounded = json.value("is_rounded", false),
                                .distinct = json.at("distinct"),
                                .coverage = json.at("coverage"),
                                .most_rows = json.value("most_rows", HUGE_VAL)};
  for (const Json& bucket : json.at("buckets")) histogram.buckets.push_back({bucket.at(0), bucket.at(1), bucket.at(2)});
  const auto is_sound = [](const scenario::Bucket& bucket) { return bucket.count >= 1 && bucket.share >= 0; };
  if (!(histogram.step > 0 && histogram.distinct >= 1 && histogram.coverage > 0 && histogram.coverage <= 1 &&
        histogram.most_rows >= 1) ||
      histogram.buckets.empty() || !std::ranges::all_of(histogram.buckets, is_sound))
    throw damaged();
  return histogram;
}

/// Timestamps are saved in UTC, whatever the session's zone.
const DataType& in_utc(const DataType& type) { return type == kTimestamp ? kTimestamp : type; }

/// Values are saved with their rows. Whole rows need not add up exactly, where the shares came from a sample.
void read_values(const Json& values, double table_rows, scenario::Column& column) {
  const DataType& type = in_utc(column.type);
  double total = 0;
  for (const Json& entry : values) {
    auto value = parse_value(entry.at(0).get_ref<const std::string&>(), type);
    const double share = entry.at(1).get<double>() / table_rows;
    if (!value || is_null(*value) || !(share >= 0)) throw damaged();
    column.values.emplace_back(std::move(*value), share);
    total += share;
  }
  if (total > 0 && (column.measurement->histogram.buckets.empty() || column.pattern_share() < 0)) {
    for (auto& listed : column.values) listed.second *= (1 - column.nulls) / total;
  }
}

}  // namespace

Json json_of(const scenario::Column& column, double table_rows) {
  Json json{{"column", column.name}, {"nulls", column.nulls}};
  if (column.type.is_nested()) {
    json["length"] = column.length;
    for (const scenario::Column& part : column.parts)
      json["parts"].push_back(json_of(part, std::round(table_rows * (1 - column.nulls) * column.length)));
  }
  if (!column.measurement) return json;
  const scenario::Measurement& measurement = *column.measurement;
  json["values"] = Json::array();
  const DataType& type = in_utc(column.type);
  for (const auto& [value, share] : column.values)
    json["values"].push_back({format_value(value, type), std::max(1LL, std::llround(share * table_rows))});
  if (!measurement.histogram.buckets.empty()) json["rest"] = json_of(measurement.histogram);
  if (column.type.is_bytes()) json["width"] = column.width, json["noise"] = shortened(measurement.noise);
  if (measurement.clump > 1) json["clump"] = shortened(measurement.clump);
  if (measurement.is_sorted) json["is_sorted"] = true;
  if (!column.after.empty()) json["after"] = {column.after, column.by_min, column.by_max};
  if (!measurement.tested.empty()) json["tested"] = measurement.tested;
  if (measurement.cells) json["sample"] = json_of(*measurement.cells);
  return json;
}

scenario::Column column_from(const Json& json, scenario::Column blank, double table_rows, std::size_t sample_rows) {
  scenario::Column column = std::move(blank);
  column.nulls = json.at("nulls");
  if (!(column.nulls >= 0 && column.nulls <= 1)) throw damaged();
  column.described = column.type_given = column.min_given = column.pattern_given = true;
  if (column.type.is_nested()) {
    column.length = std::max(0.0, json.at("length").get<double>());
    column.length_given = true;
    column.distinct = std::max(1.0, table_rows);
    const double entries = std::round(table_rows * (1 - column.nulls) * column.length);
    for (std::size_t i = 0; i < column.parts.size(); ++i)
      column.parts[i] = column_from(json.at("parts").at(i), column.parts[i], entries, 0);
  }
  if (!json.contains("values") || column.type.is_nested()) return column;
  scenario::Measurement& measurement = column.measurement.emplace();
  if (json.contains("rest")) measurement.histogram = histogram_from(json["rest"]);
  read_values(json["values"], std::max(table_rows, 1.0), column);
  column.width = std::clamp(json.value("width", 0), 0, scenario::kMaxWidth);
  measurement.noise = std::clamp(json.value("noise", 0.0), 0.0, 1.0);
  measurement.clump = std::max(1.0, json.value("clump", 1.0));
  measurement.is_sorted = json.value("is_sorted", false);
  if (json.contains("after")) {
    column.after = json["after"].at(0);
    column.by_min = json["after"].at(1);
    column.by_max = std::max(column.by_min, json["after"].at(2).get<double>());
  }
  if (json.contains("tested")) json["tested"].get_to(measurement.tested);
  if (json.contains("sample")) measurement.cells = cells_from(json["sample"], column, sample_rows);
  fit_pattern(column, table_rows);
  return column;
}

}  // namespace joinsim::measure
