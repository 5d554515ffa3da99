#include "measure/column_figures.h"

#include <lz4.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.h"
#include "measure/histogram.h"
#include "measure/tally.h"
#include "scenario/columns.h"

namespace joinsim::measure {
namespace {

constexpr std::size_t kDraws = 1 << 15;
constexpr std::size_t kSmallDomain = 1000;
constexpr std::size_t kMostHeavyValues = 100;

scenario::Column blank_column(const std::string& name, const DataType& type) {
  return {.name = name,
          .type = type,
          .described = true,
          .type_given = true,
          .min_given = true,
          .pattern_given = true,
          .measurement = scenario::Measurement()};
}

double number_at(const data::Column& column, std::size_t row) { return to_number(column.at(row), column.type); }

/// Every value of a small domain, or else those that are more frequent than chance explains. In a sample, a value that
/// fills one stretch may be no heavier than the many in between, which were not seen at all.
std::vector<Tally> worth_listing(std::vector<Tally> drawn, const DataType& type, bool is_sample) {
  constexpr double kFewUnseen = 0.01;
  double rows = 0, in_one_part = 0;
  for (const Tally& tally : drawn) rows += tally.rows, in_one_part += tally.parts == 1 ? tally.rows : 0;
  const bool is_small = drawn.size() <= kSmallDomain;
  if (is_small && (!is_sample || in_one_part <= kFewUnseen * rows)) return drawn;
  const Tally& median = drawn[drawn.size() / 2];
  const double typical = median.rows;
  const bool keeps_labels = is_small && type.is_string();
  const double bar = keeps_labels ? 0 : typical + 6 * std::sqrt(typical) + 6;
  std::erase_if(drawn, [&](const Tally& tally) { return tally.rows <= bar || (is_sample && tally.parts < 3); });
  if (!keeps_labels) drawn.resize(std::min(drawn.size(), kMostHeavyValues));
  return drawn;
}

/// How neighbouring rows compare.
struct Order {
  bool rises = false;
  bool is_local = false;  // they lie far closer together than any two rows do
};

Order order_of(const data::Column& column) {
  constexpr std::size_t kPairs = 1024, kFewest = 8;
  constexpr double kNearlyAll = 0.99;
  const std::size_t pairs = std::min(kPairs, column.size - 1);
  std::size_t compared = 0, rising = 0, nearer = 0, further_on = 0;
  for (std::size_t i = 0; i < pairs; ++i) {
    const std::size_t row = i * (column.size - 1) / pairs, any = scramble(i) % column.size;
    const std::size_t ahead = std::min(row + 1 + column.size / kPairs / 2, column.size - 1);
    if (column.is_null(row) || column.is_null(row + 1) || column.is_null(any) || column.is_null(ahead)) continue;
    const Value own = column.at(row);
    ++compared;
    rising += precedes(column.at(row + 1), own) || precedes(column.at(ahead), own) ? 0 : 1;
    further_on += precedes(own, column.at(ahead)) ? 1 : 0;
    if (!column.type.has_fixed_width()) continue;
    const double number = number_at(column, row);
    nearer += std::abs(number_at(column, row + 1) - number) * 100 < std::abs(number_at(column, any) - number) ? 1 : 0;
  }
  return {compared >= kFewest && static_cast<double>(rising) >= kNearlyAll * static_cast<double>(compared) &&
              (further_on > 0 || precedes(column.at(0), column.at(column.size - 1))),
          2 * nearer > compared};
}

std::vector<Seen> in_order(std::vector<Seen> seen) {
  std::erase_if(seen, [](const Seen& value) { return !std::isfinite(value.number); });
  std::ranges::sort(seen, {}, &Seen::number);
  return seen;
}

/// The least and the greatest number of each piece that has any. Nothing if a footer is silent.
std::vector<std::array<double, 3>> spans_of(const Footers& footers, const DataType& type) {
  std::vector<std::array<double, 3>> spans;
  for (std::size_t i = 0; i < footers.bounds.size(); ++i) {
    const data::Bounds& bounds = footers.bounds[i];
    const std::size_t rows = footers.rows[i] - std::min(bounds.nulls.value_or(0), footers.rows[i]);
    if (rows == 0) continue;
    if (is_null(bounds.least) || is_null(bounds.greatest)) return {};
    spans.push_back({to_number(bounds.least, type), to_number(bounds.greatest, type), static_cast<double>(rows)});
    if (!std::isfinite(spans.back()[1] - spans.back()[0])) return {};
  }
  return spans;
}

/// Footers cover every row, so they give the true ends. Where each piece holds a narrow part of the range, they give
/// the whole shape, which a sample of such a column does not.
void add_footers(const Footers& footers, const DataType& type, Rest& rest) {
  constexpr double kNarrow = 1.0 / 64, kRare = 0.01;
  const auto spans = spans_of(footers, type);
  if (spans.empty() || rest.seen.empty()) return;
  double least = HUGE_VAL, greatest = -HUGE_VAL, rows = 0, width = 0;
  for (const auto& [low, high, own] : spans)
    least = std::min(least, low), greatest = std::max(greatest, high), rows += own, width += (high - low) * own;
  // A listed value, such as -1 for "unknown", may be what the ends are.
  if (rest.rows < (1 - kRare) * rows) return;
  if (width / rows < kNarrow * (greatest - least)) {
    const double each = static_cast<double>(kDraws) / rows / 2;
    std::vector<Seen> seen = std::move(rest.seen);
    for (Seen& value : seen) value.rows = 0;  // They still show the grid.
    for (const auto& [low, high, own] : spans) seen.insert(seen.end(), {{low, own * each}, {high, own * each}});
    rest.seen = in_order(std::move(seen));
    rest.has_real_gaps = false;
    return;
  }
  if (least < rest.seen.front().number) rest.seen.insert(rest.seen.begin(), {least, 0.5});
  if (greatest > rest.seen.back().number) rest.seen.push_back({greatest, 0.5});
}

std::vector<Seen> numbers_seen(const data::Column& column, const std::vector<Tally>& unlisted, const Count& count) {
  std::vector<Seen> seen;
  seen.reserve(unlisted.size());
  for (const Tally& tally : unlisted) seen.push_back({number_at(column, tally.example), 1.0 * tally.rows});
  // A few rows that the draws missed must stand for themselves.
  for (std::size_t i = 0; unlisted.empty() && i < count.others.size(); ++i)
    seen.push_back({number_at(column, count.others[i].example), 1.0 * count.others[i].rows});
  for (const std::size_t end : {count.least_row, count.greatest_row}) {
    const double number = number_at(column, end);
    if (std::ranges::find(seen, number, &Seen::number) == seen.end()) seen.push_back({number, 0.5});
  }
  return in_order(std::move(seen));
}

/// The most rows of one value, where the rows that were read show it: in a sample, only if values do not recur.
double most_rows_of(const Count& count, bool is_sample) {
  constexpr std::size_t kFewRecur = 50;
  const auto recurring = std::ranges::count_if(count.others, [](const Tally& tally) { return tally.parts > 1; });
  const double most = std::ranges::max(count.others, {}, &Tally::rows).rows;
  return !is_sample || most == 1 || (most > 3 && static_cast<std::size_t>(recurring) * kFewRecur < count.others.size())
             ? most
             : HUGE_VAL;
}

/// The width of the unlisted text, and how much of it LZ4 leaves.
void measure_text(const data::Column& column, const std::vector<Tally>& values, scenario::Column& measured) {
  constexpr std::size_t kBlock = 16 << 10;
  double bytes = 0, rows = 0;
  std::string block;
  for (const Tally& tally : values) {
    const std::string_view text = column.as<data::Text>()[tally.example].view();
    bytes += static_cast<double>(text.size()) * tally.rows;
    rows += tally.rows;
    block += text.substr(0, kBlock - block.size());
  }
  measured.width = static_cast<int>(std::max(1.0, std::round(bytes / std::max(rows, 1.0))));
  if (block.empty()) return;
  std::string packed(LZ4_COMPRESSBOUND(kBlock), '\0');
  const int size = LZ4_compress_default(block.data(), packed.data(), static_cast<int>(block.size()),
                                        static_cast<int>(packed.size()));
  measured.measurement->noise = std::min(1.0, size / static_cast<double>(block.size()));
}

double null_share(const data::Column& read, double table_rows, const Footers& footers) {
  const auto is_known = [](const data::Bounds& bounds) { return bounds.nulls.has_value(); };
  const double seen = static_cast<double>(read.count_nulls()) / static_cast<double>(read.size);
  if (footers.bounds.empty() || !std::ranges::all_of(footers.bounds, is_known) || seen == 1) return seen;
  double nulls = 0;
  for (const data::Bounds& bounds : footers.bounds) nulls += static_cast<double>(*bounds.nulls);
  return std::min(nulls / table_rows, 1.0);
}

scenario::Column with_parts_measured(scenario::Column measured, const data::Column& column, double table_rows) {
  constexpr std::size_t kMostRows = 1 << 15, kMostEntries = 1 << 20;
  const auto fields = column.type.fields();
  std::vector<std::vector<Value>> parts(fields.size());
  const std::size_t draws = std::min(column.size, kMostRows);
  double present = 0, entries = 0;
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const Value value = column.at(draw * column.size / draws);
    if (is_null(value) || fields.empty()) continue;
    ++present;
    entries += static_cast<double>(items_of(value).size()) / static_cast<double>(parts.size());
    const bool has_room = parts[0].size() < kMostEntries;
    for (std::size_t i = 0; has_room && i < items_of(value).size(); ++i)
      parts[i % parts.size()].push_back(items_of(value)[i]);
  }
  measured.measurement.reset();
  measured.pattern = scenario::Pattern::Collection;
  measured.length_given = true;
  measured.length = present > 0 ? entries / present : 0;
  measured.nulls = draws > 0 ? 1 - present / static_cast<double>(draws) : 0;
  measured.distinct = std::max(1.0, table_rows);
  const double all_entries = std::round(entries * table_rows / std::max(1.0, static_cast<double>(draws)));
  for (std::size_t i = 0; i < fields.size(); ++i)
    measured.parts.push_back(measure_column(fields[i].name, data::Column::of(fields[i].type, parts[i]), all_entries));
  return measured;
}

}  // namespace

scenario::Column measure_column(const std::string& name, const data::Column& read, double table_rows,
                                const Footers& footers, Basket basket) {
  scenario::Column measured = blank_column(name, read.type);
  measured.measurement->clump = basket.rows;
  if (read.type.is_nested()) return with_parts_measured(std::move(measured), read, table_rows);
  measured.nulls = read.size == 0 || read.type.kind == Kind::Null ? 1 : null_share(read, table_rows, footers);
  if (measured.nulls == 1) return measured;
  const bool is_sample = table_rows > static_cast<double>(read.size);
  std::vector<Tally> drawn = tally_draws(read, kDraws);
  const bool is_opaque = read.type.kind == Kind::Binary;
  const Count count = count_rows(read, is_opaque ? std::vector<Tally>() : worth_listing(drawn, read.type, is_sample));
  const double share_of_row = (1 - measured.nulls) / static_cast<double>(read.size - read.count_nulls());
  std::vector<std::uint64_t> listed;
  for (const Tally& tally : count.listed) {
    measured.values.emplace_back(read.at(tally.example), tally.rows * share_of_row);
    listed.push_back(tally.word);
  }
  std::ranges::sort(listed);
  const Order order = order_of(read);
  measured.measurement->is_sorted = order.rises;
  if (read.type.is_bytes()) measure_text(read, count.other_rows > 0 ? count.others : count.listed, measured);
  if (count.other_rows > 0) {
    Rest rest{.has_real_gaps = !is_sample || !order.is_local,
              .rows = static_cast<double>(count.other_rows) * share_of_row * table_rows,
              .distinct = distinct_others(count, table_rows / static_cast<double>(read.size)),
              .most_rows = most_rows_of(count, is_sample)};
    if (rest.most_rows == 1) rest.distinct = rest.rows;
    if (basket.is_key) measured.measurement->clump = std::max(1.0, rest.rows / rest.distinct);
    std::erase_if(drawn, [&](const Tally& tally) { return std::ranges::binary_search(listed, tally.word); });
    if (read.type.has_fixed_width()) rest.seen = numbers_seen(read, drawn, count);
    if (read.type.has_fixed_width() && is_sample) add_footers(footers, read.type, rest);
    set_rest(measured, rest);
  }
  fit_pattern(measured, table_rows);
  return measured;
}

scenario::Column measure_partition_column(const std::string& name, const DataType& type, const Footers& footers) {
  scenario::Column measured = blank_column(name, type);
  std::map<Value, double> rows_of;
  double rows = 0;
  for (std::size_t i = 0; i < footers.rows.size(); ++i) {
    if (footers.rows[i] > 0) rows_of[footers.bounds[i].least] += static_cast<double>(footers.rows[i]);
    rows += static_cast<double>(footers.rows[i]);
  }
  measured.nulls = rows > 0 ? rows_of[Value()] / rows : 1;
  rows_of.erase(Value());
  for (const auto& [value, own] : rows_of) measured.values.emplace_back(value, own / rows);
  std::ranges::stable_sort(measured.values, std::greater(), &std::pair<Value, double>::second);
  // Text says nothing unless it is listed, and partitions are what filters most often ask for.
  const bool is_long = measured.values.size() > (type.is_string() ? 10 : 1) * kSmallDomain;
  const double heavy = is_long ? 10 * measured.values[measured.values.size() / 2].second : 0;
  unlist(measured, rows, [&](const Value&, double share) { return share > heavy; });
  return measured;
}

}  // namespace joinsim::measure
