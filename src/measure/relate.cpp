#include "measure/relate.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "core/random.h"
#include "core/text.h"
#include "data/parallel.h"
#include "measure/measure.h"

namespace joinsim::measure {
namespace {

constexpr std::size_t kOffsetSampleRows = 2000, kLeastOffsetRows = 20;
constexpr std::size_t kFurthestStartColumn = 8;
constexpr double kWidestOffset = 0.25;     // of the start's range
constexpr double kLightValueShare = 0.05;  // A column with a heavier value keeps its exact shares.
constexpr std::size_t kSampledKeys = 1 << 15;

/// The bounds of a uniform draw with the least and the mean of `end` - `start`, if that is small and never negative.
std::optional<std::pair<double, double>> offset_between(const Column& start, const Column& end) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::size_t draws = std::min(start.size, kOffsetSampleRows);
  double least = kInfinity, sum = 0, count = 0, lowest = kInfinity, highest = -kInfinity;
  for (std::size_t i = 0; i < draws; ++i) {
    const std::size_t row = i * start.size / draws;
    if (start.is_null(row) || end.is_null(row)) continue;
    const double from = to_number(start.at(row), start.type), offset = to_number(end.at(row), end.type) - from;
    if (!(offset >= 0)) return std::nullopt;
    least = std::min(least, offset);
    lowest = std::min(lowest, from);
    highest = std::max(highest, from);
    sum += offset;
    ++count;
  }
  const double most = 2 * sum / count - least;
  if (count < kLeastOffsetRows || !(most < kWidestOffset * (highest - lowest))) return std::nullopt;
  return std::pair(least, start.type.is_floating() ? most : std::round(most));
}

std::vector<Column> columns_named(const scenario::Table& table, const std::vector<std::string>& names) {
  const Table& rows = real_rows(table);
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(rows.columns[table.find(name) - table.columns.data()]);
  return columns;
}

/// The rows of each key whose hash is at most `highest_hash`, which picks the same keys in every table.
std::unordered_map<std::uint64_t, double> sampled_key_counts(const std::vector<Column>& keys,
                                                             std::uint64_t highest_hash) {
  std::unordered_map<std::uint64_t, double> counts;
  std::array<std::uint64_t, kBatchRows> hashes, words;
  for_each_batch(0, keys[0].size, [&](std::size_t first, std::size_t count) {
    hashes.fill(0);
    for (const Column& key : keys) {
      read_words(key, first, count, words.data());
      for (std::size_t i = 0; i < count; ++i) hashes[i] = random_bits(hashes[i], words[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (hashes[i] > highest_hash) continue;
      if (std::ranges::none_of(keys, [&](const Column& key) { return key.is_null(first + i); })) ++counts[hashes[i]];
    }
  });
  return counts;
}

/// The parent rows that a child row matches, on average.
double match_rate(const std::vector<Column>& child, const std::vector<Column>& parent) {
  const std::uint64_t highest_hash = ~std::uint64_t{0} / (child[0].size / kSampledKeys + 1);
  const auto parents = sampled_key_counts(parent, highest_hash);
  double rows = 0, pairs = 0;
  for (const auto& [hash, count] : sampled_key_counts(child, highest_hash)) {
    rows += count;
    if (const auto found = parents.find(hash); found != parents.end()) pairs += count * found->second;
  }
  return rows > 0 ? pairs / rows : 0;
}

/// The share of a column's rows that hold each of `values`.
std::vector<double> shares_of(const Column& column, const std::vector<Value>& values) {
  std::vector<std::uint64_t> wanted(values.size());
  read_words(Column::of(column.type.is_integer() ? kLong : column.type, values), 0, values.size(), wanted.data());
  std::unordered_map<std::uint64_t, double> rows;
  std::bitset<1 << 16> may_be_wanted;
  for (const std::uint64_t word : wanted) rows[word] = 0, may_be_wanted[scramble(word) >> 48] = true;
  std::array<std::uint64_t, kBatchRows> words;
  for_each_batch(0, column.size, [&](std::size_t first, std::size_t count) {
    read_words(column, first, count, words.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (may_be_wanted[scramble(words[i]) >> 48] && !column.is_null(first + i) && rows.contains(words[i]))
        ++rows[words[i]];
    }
  });
  std::vector<double> shares;
  shares.reserve(wanted.size());
  for (const std::uint64_t word : wanted) shares.push_back(rows[word] / static_cast<double>(column.size));
  return shares;
}

/// A heavy key decides much of a join's size, so the other side's rows for it are counted, not taken from its range.
void list_values_of(const scenario::Column& heavy, const scenario::Table& table, scenario::Column& other) {
  if (other.pattern == scenario::Pattern::After || other.pattern_share() < 1e-9 || table.rows == 0) return;
  std::vector<Value> values;
  for (const auto& listed : heavy.values) {
    const auto is_same = [&](const auto& own) { return compare(own.first, listed.first) == 0; };
    if (listed.second > 0 && std::ranges::none_of(other.values, is_same)) values.push_back(listed.first);
  }
  if (values.empty()) return;
  const std::vector<Column> rows = columns_named(table, {other.name});
  std::string question = "shares of " + quote_name(other.name);
  for (const Value& value : values) question += ' ' + quote_string(format_value(value, rows[0].type));
  const auto shares = table.measured->remembered(question, [&] { return shares_of(rows[0], values); });
  for (std::size_t i = 0; i < values.size(); ++i) other.values.emplace_back(values[i], shares[i]);
}

}  // namespace

void find_offsets(const Table& table, std::vector<scenario::Column>& columns) {
  for (std::size_t end = 1; end < columns.size(); ++end) {
    scenario::Column& column = columns[end];
    const bool has_heavy_value = !column.values.empty() && column.values[0].second > kLightValueShare;
    if (has_heavy_value || !(column.type.is_numeric() || column.type.is_temporal())) continue;
    for (std::size_t start = end; start-- > end - std::min(end, kFurthestStartColumn);) {
      if (columns[start].type != column.type || columns[start].pattern == scenario::Pattern::After) continue;
      const auto offset = offset_between(table.columns[start], table.columns[end]);
      if (!offset || offset->second == 0) continue;
      column.pattern = scenario::Pattern::After;
      column.after = columns[start].name;
      std::tie(column.by_min, column.by_max) = *offset;
      column.values.clear();
      break;
    }
  }
}

void measure_joins(scenario::Scenario& scenario, const scenario::QueryUsage& usage) {
  std::map<std::pair<std::string, std::string>, scenario::Reference> found;
  for (auto [from, to] : usage.join_keys) {
    if (scenario.find(from.table)->rows < scenario.find(to.table)->rows) std::swap(from, to);
    scenario::Table &child = *scenario.find(from.table), &parent = *scenario.find(to.table);
    if (!child.has_real_rows() || !parent.has_real_rows() || &child == &parent) continue;
    const DataType type = child.find(from.column)->type, parent_type = parent.find(to.column)->type;
    if (type != parent_type && !(type.is_integer() && parent_type.is_integer())) continue;
    // Strings are numbered and padded to their width, so only at one width can their numbers meet.
    if (type.is_string()) parent.find(to.column)->width = child.find(from.column)->width;
    list_values_of(*child.find(from.column), parent, *parent.find(to.column));
    list_values_of(*parent.find(to.column), child, *child.find(from.column));
    scenario::Reference& reference = found[{child.name, parent.name}];
    if (std::ranges::count(reference.columns, from.column) > 0) continue;
    reference.table = parent.name;
    reference.columns.push_back(from.column);
    reference.table_columns.push_back(to.column);
  }
  for (auto& [tables, reference] : found) {
    if (reference.columns.size() < 2) continue;
    scenario::Table &child = *scenario.find(tables.first), &parent = *scenario.find(tables.second);
    const std::string question = "match of " + joined(reference.columns, ",", quote_name) + " in " +
                                 joined(reference.table_columns, ",", quote_name);
    const auto measure = [&, &reference = reference] {
      return std::vector{
          match_rate(columns_named(child, reference.columns), columns_named(parent, reference.table_columns))};
    };
    reference.match = child.measured->remembered(question, measure, parent.measured)[0];
    std::erase_if(child.references, [&](const scenario::Reference& old) { return old.table == parent.name; });
    child.references.push_back(reference);
  }
}

}  // namespace joinsim::measure
