#include "function/approximations.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "function/faults.h"
#include "function/hashes.h"

namespace joinsim::entries {
namespace {

/// Flajolet's estimate, from the mean of 2^-rank over `size` registers.
double raw_estimate(double size, double mean) {
  const double alpha = size == 16 ? 0.673 : size == 32 ? 0.697 : size == 64 ? 0.709 : 0.7213 / (1 + 1.079 / size);
  return alpha * size / mean;
}

/// What that estimate comes to on average for `count` values.
double expected_estimate(double size, double count) {
  double mean = 0, square = 0, below = 0;
  for (int rank = 0; rank < 64; ++rank) {
    const double weight = std::ldexp(1, -rank), at_most = std::exp(-count / size * weight);
    mean += (at_most - below) * weight;
    square += (at_most - below) * weight * weight;
    below = at_most;
  }
  return raw_estimate(size, mean) * (1 + (square / (mean * mean) - 1) / size);
}

Value value_at_rank(const std::vector<Value>& sorted, const Value& fraction) {
  if (is_null(fraction) || !(std::get<double>(fraction) >= 0 && std::get<double>(fraction) <= 1))
    fail_evaluation("DATATYPE_MISMATCH", "a percentile is not between 0 and 1");
  const double rank = std::ceil(std::get<double>(fraction) * static_cast<double>(sorted.size()));
  return sorted[static_cast<std::size_t>(std::max(rank, 1.0)) - 1];
}

}  // namespace

Value approximate_count(const Invocation& call) {
  if (call.items(0).empty()) return std::int64_t{0};
  const double error = call.size() > 1 ? std::get<double>(call.items(1)[0]) : 0.05;
  const double wanted = std::ceil(2 * std::log(1.106 / error) / std::log(2.0));
  constexpr double kFewestBits = 4, kMostBits = 24;
  if (!(wanted >= kFewestBits && wanted <= kMostBits))
    fail_evaluation("IllegalArgumentException", "approx_count_distinct() takes an error from 0.03% to 39%");
  const int bits = static_cast<int>(wanted);
  std::vector<std::uint8_t> ranks(std::size_t{1} << bits);
  for (const Value& value : call.items(0)) {
    const std::uint64_t hash = xxhash_of(value, call.types[0]);
    std::uint8_t& rank = ranks[hash >> (64 - bits)];
    rank = std::max<int>(rank, std::countl_zero(hash << bits | std::uint64_t{1} << (bits - 1)) + 1);
  }
  const auto size = static_cast<double>(ranks.size()), empty = static_cast<double>(std::ranges::count(ranks, 0));
  double total = 0;
  for (const std::uint8_t rank : ranks) total += std::ldexp(1, -rank);
  const double raw = raw_estimate(size, total / size);
  if (empty > 0 && raw <= 2.5 * size) return std::int64_t{std::llround(size * std::log(size / empty))};
  // Spark takes the bias from a table of trials. Here it is worked out.
  double count = raw;
  for (int step = 0; step < 8 && raw < 5 * size && bits < 19; ++step) count += raw - expected_estimate(size, count);
  return std::int64_t{std::llround(count)};
}

Value approximate_percentiles(const Invocation& call) {
  std::vector<Value> sorted = call.items(0);
  if (sorted.empty()) return {};
  std::ranges::sort(sorted, precedes);
  const Value& wanted = call.items(1)[0];
  if (call.types[1].kind != Kind::Array) return value_at_rank(sorted, wanted);
  std::vector<Value> results;
  results.reserve(items_of(wanted).size());
  for (const Value& fraction : items_of(wanted)) results.push_back(value_at_rank(sorted, fraction));
  return results.empty() ? Value() : Nested(std::move(results));
}

}  // namespace joinsim::entries
