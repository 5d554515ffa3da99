#include "measure/baskets.h"

#include <algorithm>
#include <unordered_map>

#include "core/parallel.h"
#include "core/random.h"
#include "measure/match.h"

namespace joinsim::measure {
namespace {

using RowPairs = std::vector<std::pair<data::Row, data::Row>>;

constexpr std::size_t kFewestBaskets = 20, kMostPairs = 1024;
constexpr double kFewestRows = 1.5, kMostRows = 64;

/// The share of the pairs, without a NULL, in which the column agrees.
double agreement(const data::Column& column, const RowPairs& pairs) {
  double compared = 0, equal = 0;
  for (const auto& [a, b] : pairs) {
    if (column.is_null(a) || column.is_null(b)) continue;
    std::uint64_t first = 0, second = 0;
    read_words(column, a, 1, &first);
    read_words(column, b, 1, &second);
    ++compared, equal += first == second ? 1 : 0;
  }
  return compared > 0 ? equal / compared : 0;
}

/// The baskets that this column would tell apart.
Baskets baskets_by(const data::Table& rows, std::size_t key, const std::vector<bool>& varies) {
  constexpr double kAlways = 0.9;
  const data::Column& column = rows.columns[key];
  if (!may_be_key(column.type) || column.type == kDate) return {};
  const std::vector<std::uint64_t> words = key_words(column);
  std::unordered_map<std::uint64_t, data::Row> first_of;
  RowPairs pairs;
  for (data::Row row = 0; row < rows.rows; ++row) {
    if (column.is_null(row)) continue;
    if (const auto [first, is_new] = first_of.try_emplace(words[row], row); !is_new)
      pairs.emplace_back(first->second, row);
  }
  Baskets baskets{
      key, {}, 1 + static_cast<double>(pairs.size()) / static_cast<double>(std::max<std::size_t>(first_of.size(), 1))};
  baskets.count = first_of.size();
  if (baskets.count < kFewestBaskets || baskets.rows < kFewestRows || baskets.rows > kMostRows) return {};
  RowPairs some(std::min(pairs.size(), kMostPairs));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = pairs[i * pairs.size() / some.size()];
  for (std::size_t other = 0; other < rows.columns.size(); ++other) {
    if (other != key && varies[other] && agreement(rows.columns[other], some) >= kAlways)
      baskets.agreeing.push_back(other);
  }
  return baskets;
}

}  // namespace

Baskets find_baskets(const data::Table& rows) {
  constexpr double kByChance = 0.75;
  constexpr std::size_t kMostKeys = 64;
  if (rows.rows == 0) return {};
  RowPairs any(kMostPairs);
  for (std::size_t i = 0; i < any.size(); ++i) any[i] = {random_bits(0, i) % rows.rows, random_bits(1, i) % rows.rows};
  std::vector<bool> varies;
  for (const data::Column& column : rows.columns) varies.push_back(agreement(column, any) < kByChance);
  std::vector<Baskets> candidates(std::min(rows.columns.size(), kMostKeys));
  parallel_for(candidates.size(), [&](std::size_t key) { candidates[key] = baskets_by(rows, key, varies); });
  const auto rank = [](const Baskets& baskets) { return std::pair(baskets.agreeing.size(), baskets.count); };
  return candidates.empty() ? Baskets() : std::ranges::max(candidates, {}, rank);
}

}  // namespace joinsim::measure
