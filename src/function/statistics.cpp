#include <algorithm>
#include <cmath>
#include <map>

#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"

// Aggregates of the spread and the order of values.
namespace joinsim::entries {
namespace {

/// Sums of powers of the distances from the mean, updated in one pass. The order of the steps gives Spark's digits.
struct Moments {
  double count = 0, mean = 0, second = 0, third = 0, fourth = 0;

  Moments() = default;
  explicit Moments(const std::vector<Value>& values) {
    for (const Value& value : values) add(std::get<double>(value));
  }

  void add(double value) {
    const double step = value - mean, share = step / ++count;
    mean += share;
    second += step * (step - share);
    third = third - 3 * share * second + step * (step * step - share * share);
    fourth = fourth - 4 * share * third - 6 * (share * share) * second +
             step * (step * (step * step) - share * (share * share));
  }
};

/// `kLost` is the degrees of freedom that a sample loses.
template <int kLost>
Value variance_of(const std::vector<Value>& values) {
  const Moments moments(values);
  return moments.count <= kLost ? Value() : moments.second / (moments.count - kLost);
}

template <int kLost>
Value deviation_of(const std::vector<Value>& values) {
  const Value variance = variance_of<kLost>(values);
  return is_null(variance) ? variance : std::sqrt(std::get<double>(variance));
}

Value skewness_of(const std::vector<Value>& values) {
  const Moments m(values);
  return m.second == 0 ? Value() : std::sqrt(m.count) * m.third / std::sqrt(m.second * m.second * m.second);
}

Value kurtosis_of(const std::vector<Value>& values) {
  const Moments m(values);
  return m.second == 0 ? Value() : m.count * m.fourth / (m.second * m.second) - 3;
}

/// Of pairs, in which the regressions take y first.
struct PairMoments {
  Moments y, x;
  double cross = 0, y_sum = 0, x_sum = 0;

  PairMoments(const Invocation& call, bool x_leads) {
    for (std::size_t i = 0; i < call.items(0).size(); ++i) {
      const double first = std::get<double>(call.items(0)[i]), second = std::get<double>(call.items(1)[i]);
      const double step = x_leads ? second - x.mean : first - y.mean;
      y.add(first);
      x.add(second);
      cross += step * (x_leads ? first - y.mean : second - x.mean);
      y_sum += first;
      x_sum += second;
    }
  }
};

/// NULL for a group of no pairs.
template <Value (*kResult)(const PairMoments&), bool kXLeads = false>
Value of_pairs(const Invocation& call) {
  return call.items(0).empty() ? Value() : kResult(PairMoments(call, kXLeads));
}

template <int kLost>
Value covariance_of(const PairMoments& m) {
  return m.x.count <= kLost ? Value() : m.cross / (m.x.count - kLost);
}

Value mean_of_x(const PairMoments& m) { return m.x_sum / m.x.count; }
Value mean_of_y(const PairMoments& m) { return m.y_sum / m.y.count; }
Value squares_of_x(const PairMoments& m) { return m.x.second; }
Value squares_of_y(const PairMoments& m) { return m.y.second; }
Value cross_products(const PairMoments& m) { return m.cross; }
Value slope_of(const PairMoments& m) { return m.x.second == 0 ? Value() : m.cross / m.x.second; }
Value intercept_of(const PairMoments& m) {
  return m.x.second == 0 ? Value() : m.y.mean - m.cross / m.x.second * m.x.mean;
}

Value explained_share(const PairMoments& m) {
  if (m.x.second == 0) return {};
  const double correlation = m.y.second == 0 ? 1 : m.cross / std::sqrt(m.x.second * m.y.second);
  return correlation * correlation;
}

Value correlation_of(const Invocation& call) {
  const PairMoments m(call, false);
  if (m.x.count <= 1) return {};
  const double scale = std::sqrt(m.x.second * m.y.second);
  return scale == 0 ? fault(call.ansi, "DIVIDE_BY_ZERO", "corr() is given a column of one value") : m.cross / scale;
}

using Tally = std::map<Value, Int128, decltype(&precedes)>;

Tally tally_of(const Invocation& call, std::size_t weights_at = SIZE_MAX) {
  Tally tally(precedes);
  for (std::size_t i = 0; i < call.items(0).size(); ++i) {
    const std::int64_t weight = weights_at < call.size() ? std::get<std::int64_t>(call.items(weights_at)[i]) : 1;
    if (weight < 0) fail_evaluation("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "a frequency is negative");
    if (weight > 0) tally[call.items(0)[i]] += weight;
  }
  return tally;
}

/// Spark gives any of the commonest values, or the least if it is asked to be deterministic. False gives the
/// greatest, for WITHIN GROUP.
Value commonest(const Invocation& call) {
  const Tally tally = tally_of(call);
  if (tally.empty()) return {};
  if (call.size() > 1 && !is_true(call.items(1)[0]))
    return std::ranges::max_element(tally.rbegin(), tally.rend(), {}, &Tally::value_type::second)->first;
  return std::ranges::max_element(tally, {}, &Tally::value_type::second)->first;
}

Value value_at_fraction(const Tally& tally, const Value& fraction, const DataType& type) {
  if (is_null(fraction) || !(std::get<double>(fraction) >= 0 && std::get<double>(fraction) <= 1))
    fail_evaluation("DATATYPE_MISMATCH", "a percentile is not between 0 and 1");
  Int128 total = 0;
  for (const auto& entry : tally) total += entry.second;
  const auto ranked = [&](double rank) {
    auto entry = tally.begin();
    for (Int128 seen = entry->second; seen <= static_cast<Int128>(rank) && seen < total;) seen += (++entry)->second;
    return type.is_numeric() ? std::get<double>(cast_value(entry->first, type, kDouble, false))
                             : static_cast<double>(std::get<std::int64_t>(entry->first));
  };
  const double rank = static_cast<double>(total - 1) * std::get<double>(fraction), below = std::floor(rank),
               above = std::ceil(rank);
  const double low = ranked(below), high = ranked(above);
  const double result = low == high ? low : (above - rank) * low + (rank - below) * high;
  return type.is_numeric() ? result : cast_value(result, kDouble, kLong, false);
}

Value percentiles_of(const Invocation& call) {
  const Tally tally = tally_of(call, 2);
  if (tally.empty()) return {};
  const Value wanted = call.size() > 1 ? call.items(1)[0] : 0.5;
  if (call.result.kind != Kind::Array) return value_at_fraction(tally, wanted, call.types[0]);
  std::vector<Value> results;
  for (const Value& fraction : items_of(wanted)) results.push_back(value_at_fraction(tally, fraction, call.types[0]));
  return results.empty() ? Value() : Nested(std::move(results));
}

/// Of a value, a fraction, and whether the order is descending.
template <bool kIsDiscrete>
Value ordered_percentile(const Invocation& call) {
  if (call.items(0).empty()) return {};
  const double sign = call.size() > 2 && is_true(call.items(2)[0]) ? -1 : 1;
  const auto count = static_cast<double>(call.items(0).size());
  Tally tally(precedes);
  for (const Value& value : call.items(0)) ++tally[sign * std::get<double>(value)];
  const double fraction = std::get<double>(call.items(1)[0]);
  const Value between = value_at_fraction(tally, fraction, kDouble);
  if (!kIsDiscrete) return sign * std::get<double>(between) + 0.0;
  auto entry = tally.begin();
  for (Int128 seen = entry->second; static_cast<double>(seen) < count * fraction;) seen += (++entry)->second;
  return sign * std::get<double>(entry->first) + 0.0;
}

void type_percentile(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const Kind kind = typing.operands[0].kind;
  if (!typing.operands[0].is_interval()) typing.operands[0] = as_number(operands, 0);
  typing.result = kind == Kind::Interval ? kDayToSecond : kind == Kind::MonthInterval ? kYearToMonth : kDouble;
  if (operands.size() > 1 && typing.operands[1].kind == Kind::Array) typing.result = array_of(typing.result);
}

/// Its state is so many doubles.
constexpr Function of_one(std::string_view names, int fields, Evaluate evaluate) {
  return aggregate(names, "double -> double", evaluate).keeps({.bytes = 8 * fields});
}
constexpr Function of_two(std::string_view names, int fields, Evaluate evaluate) {
  return aggregate(names, "double, double -> double", evaluate).keeps({.bytes = 8 * fields});
}
constexpr Function of_tally(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return aggregate(names, signature, evaluate).keeps({AggregateState::Holds::EachDistinctValue});
}

constexpr std::array kStatisticEntries{
    of_one("variance var_samp", 3, plain<variance_of<1>>),
    of_one("var_pop", 3, plain<variance_of<0>>),
    of_one("stddev stddev_samp std", 3, plain<deviation_of<1>>),
    of_one("stddev_pop", 3, plain<deviation_of<0>>),
    of_one("skewness", 4, plain<skewness_of>),
    of_one("kurtosis", 5, plain<kurtosis_of>),
    of_two("corr", 6, correlation_of),
    of_two("covar_samp", 4, of_pairs<covariance_of<1>>),
    of_two("covar_pop", 4, of_pairs<covariance_of<0>>),
    of_two("regr_avgx", 2, of_pairs<mean_of_x>),
    of_two("regr_avgy", 2, of_pairs<mean_of_y>),
    of_two("regr_sxx", 3, of_pairs<squares_of_x>),
    of_two("regr_syy", 3, of_pairs<squares_of_y>),
    of_two("regr_sxy", 4, of_pairs<cross_products>),
    of_two("regr_slope", 7, of_pairs<slope_of, true>),
    of_two("regr_intercept", 7, of_pairs<intercept_of, true>),
    of_two("regr_r2", 6, of_pairs<explained_share>),
    aggregate("regr_count", "double, double -> bigint",
              [](const Invocation& call) -> Value { return count_of(call.items(0)); }),
    of_tally("mode", "T, boolean? -> T", commonest),
    of_tally("median", "any", percentiles_of).typed_by(type_percentile),
    of_tally("percentile", "any, double, bigint? | any, array<double>, bigint?", percentiles_of)
        .typed_by(type_percentile),
    of_tally("percentile_cont", "double, double, boolean? -> double", ordered_percentile<false>),
    of_tally("percentile_disc", "double, double, boolean? -> double", ordered_percentile<true>),
};

}  // namespace

std::span<const Function> statistics() { return kStatisticEntries; }

}  // namespace joinsim::entries
