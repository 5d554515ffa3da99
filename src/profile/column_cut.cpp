#include "profile/column_cut.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "function/coercion.h"
#include "plan/evaluate.h"
#include "profile/fit.h"
#include "profile/image.h"

namespace joinsim::profile {
namespace {

/// Indices into a range, each from its first up to its second, in order and apart.
using Stretches = std::vector<std::pair<double, double>>;

Stretches complement(const Stretches& stretches, double count) {
  Stretches gaps;
  double start = 0;
  for (const auto& [from, to] : stretches) {
    if (from > start) gaps.emplace_back(start, from);
    start = to;
  }
  if (start < count) gaps.emplace_back(start, count);
  return gaps;
}

Stretches either(const Stretches& a, const Stretches& b) {
  Stretches all, merged;
  std::ranges::merge(a, b, std::back_inserter(all));
  for (const auto& stretch : all) {
    if (merged.empty() || stretch.first > merged.back().second) merged.push_back(stretch);
    merged.back().second = std::max(merged.back().second, stretch.second);
  }
  return merged;
}

/// Finds which values of one range pass.
class RangeCut {
 public:
  RangeCut(const Distribution& values, const Range& range) : values_(values), range_(range) {}

  void add_passing(const ExprPtr& test, bool wanted, Distribution& result) const {
    if (is_stepwise(test, values_)) return add_stretches(stepwise(test), wanted, result);
    const std::vector<double> spread = spread_probes(static_cast<double>(affordable_draws(*test)));
    std::vector<bool> answers;
    answers.reserve(spread.size());
    for (const double index : spread) answers.push_back(passes(*test, index));
    const auto passed = static_cast<double>(std::ranges::count(answers, true));
    const auto size = static_cast<double>(spread.size());
    if (size == range_.count) return add_stretches(between_flips(*test, spread), wanted, result);
    std::vector<double> probes = probes_at_constants(test);
    probes.resize(std::min(probes.size(), affordable_draws(*test)));
    if (!is_scattered(*test, spread, answers) && add_crossings(test, spread, probes)) {
      probes.insert(probes.end(), spread.begin(), spread.end());
      return add_stretches(between_flips(*test, std::move(probes)), wanted, result);
    }
    const double share = passed < kTooFewToCount ? rare_share(test, probes, passed / size) : passed / size;
    add_thinned(0, range_.count, wanted ? share : 1 - share, result);
  }

 private:
  static constexpr double kProbes = 512, kTooFewToCount = 8;

  [[nodiscard]] Value value_of(const Expr& expr, double index) const {
    return evaluate_at(expr, values_.value_at(range_.at(index)));
  }
  [[nodiscard]] bool passes(const Expr& test, double index) const { return is_true(value_of(test, index)); }

  [[nodiscard]] Stretches stepwise(const ExprPtr& test) const {
    if (!test->calls(Op::And, Op::Or)) return between_flips(*test, probes_at_constants(test));
    const Stretches a = stepwise(test->args[0]), b = stepwise(test->args[1]);
    const double count = range_.count;
    return test->calls(Op::Or) ? either(a, b) : complement(either(complement(a, count), complement(b, count)), count);
  }

  [[nodiscard]] std::vector<double> probes_at_constants(const ExprPtr& test) const {
    std::vector<double> indices{0, range_.count - 1};
    const auto add = [&](const Value& constant, const DataType& type) {
      const Value value = can_cast(type, values_.type) ? cast_leniently(constant, type, values_.type) : Value();
      const double number = is_null(value) ? kNotANumber : values_.number_of(value);
      if (std::isnan(number)) return;
      for (const double step : {-1, 0, 1})
        indices.push_back(std::clamp(range_.count_below(number) + step, 0.0, range_.count - 1));
    };
    for_each_part(test, [&](const Expr& part) {
      if (part.is<Literal>() && !part.type.is_nested()) add(part.value(), part.type);
      if (!part.calls(Op::InSet)) return;
      for (const Value& item : listed_values(part)) add(item, part.args[0]->type);
    });
    return indices;
  }

  /// Every value of a short range, or one from each of many equal parts.
  [[nodiscard]] std::vector<double> spread_probes(double most) const {
    const double count = range_.count <= most ? range_.count : std::min(kProbes, most);
    std::vector<double> indices;
    for (double i = 0; i < count; ++i)
      indices.push_back(std::floor((i + random_unit(0, static_cast<std::uint64_t>(i))) * range_.count / count));
    return indices;
  }

  /// Whether the answer changes between the probes too, so that they show its share but not its stretches.
  [[nodiscard]] bool is_scattered(const Expr& test, const std::vector<double>& spread,
                                  const std::vector<bool>& answers) const {
    constexpr std::size_t kMostFlips = 64;
    std::size_t flips = 0, lone = 0;
    for (std::size_t i = 1; i + 1 < answers.size(); ++i) {
      flips += answers[i] != answers[i - 1] ? 1 : 0;
      const bool stands_out = answers[i] != answers[i - 1] && answers[i] != answers[i + 1];
      lone += stands_out && passes(test, spread[i] + 1) != answers[i] ? 1 : 0;
    }
    return values_.is_text || values_.spelling || flips > kMostFlips || lone > 0;
  }

  /// For `f(x) = c`, adds the places at which f passes c, which the probes would miss. False if f wanders.
  bool add_crossings(const ExprPtr& test, const std::vector<double>& spread, std::vector<double>& probes) const {
    constexpr std::size_t kMostSought = 100;
    if (test->calls(Op::And, Op::Or, Op::Not))
      return std::ranges::all_of(test->args, [&](const ExprPtr& arg) { return add_crossings(arg, spread, probes); });
    if (!test->calls(Op::Equal, Op::In, Op::InSet) || !test->args[0]->is<Call>()) return true;
    const Expr& subject = *test->args[0];
    std::vector<Value> seen;
    seen.reserve(spread.size());
    for (const double index : spread) seen.push_back(value_of(subject, index));
    const int direction = precedes(seen.back(), seen.front()) ? -1 : 1;
    const std::vector<Value> sought = listed_values(*test);
    if (sought.size() > kMostSought ||
        !std::ranges::is_sorted(seen, [&](const Value& a, const Value& b) { return compare(a, b) == -direction; }))
      return false;
    for (const Value& constant : sought) {
      const auto is_before = [&](double index) { return compare(value_of(subject, index), constant) == -direction; };
      const double reached = first_unlike(0, range_.count - 1, is_before, true);
      probes.insert(probes.end(), {reached, std::max(reached - 1, 0.0)});
    }
    return true;
  }

  /// Too few probes pass to count on. The image of f then says how often `f(x) = c`.
  [[nodiscard]] double rare_share(const ExprPtr& test, const std::vector<double>& likely, double probed) const {
    const bool is_equality = test->calls(Op::Equal, Op::In, Op::InSet) && test->args[0]->is<Call>();
    const double least =
        std::ranges::any_of(likely, [&](double index) { return passes(*test, index); }) ? 1 / range_.count : 0;
    if (!is_equality) return values_.type.has_fixed_width() ? std::max(probed, 0.5 / kProbes) : std::max(probed, least);
    Distribution own = values_.blank();
    own.ranges = {range_};
    own.tidy();
    const Distribution image = image_of(own, test->args[0]);
    const auto [low, high] = image.bounds().value_or(std::pair(0.0, 0.0));
    const double margin = image.type.has_fixed_width() && !image.ranges.empty() ? (high - low) * 8 / kFewDraws : 0;
    double share = 0;
    for (const Value& constant : listed_values(*test)) {
      // Draws seldom reach the very ends of an image, as 0 is of a remainder.
      const double beyond = std::max(low - image.number_of(constant), image.number_of(constant) - high);
      share += beyond > 0 && beyond < margin ? image.ranges[0].each : image.point_for(constant).share;
    }
    return std::clamp(share, least, 1.0);
  }

  /// The first index after `low`, and up to `high`, at which `answer` is not `first`.
  template <typename Answer>
  static double first_unlike(double low, double high, Answer answer, bool first) {
    for (double middle = std::floor((low + high) / 2); middle > low && middle < high;
         middle = std::floor((low + high) / 2))
      (answer(middle) == first ? low : high) = middle;
    return high;
  }

  /// Where two neighbouring probes differ, bisection finds the place.
  [[nodiscard]] Stretches between_flips(const Expr& test, std::vector<double> probes) const {
    std::ranges::sort(probes);
    probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
    const auto answer = [&](double index) { return passes(test, index); };
    Stretches passing;
    double start = 0;
    bool is_passing = answer(probes[0]);
    for (std::size_t i = 1; i < probes.size(); ++i) {
      if (answer(probes[i]) == is_passing) continue;
      const double flip = first_unlike(probes[i - 1], probes[i], answer, is_passing);
      if (is_passing) passing.emplace_back(start, flip);
      start = flip;
      is_passing = !is_passing;
    }
    if (is_passing) passing.emplace_back(start, range_.count);
    return passing;
  }

  /// Very many stretches are kept as the one that spans them, thinned to the same share.
  void add_stretches(Stretches stretches, bool wanted, Distribution& result) const {
    constexpr std::size_t kMostStretches = 90;
    if (!wanted) stretches = complement(stretches, range_.count);
    if (stretches.size() <= kMostStretches) {
      for (const auto& [from, to] : stretches) result.ranges.push_back(range_.part(from, to));
      return;
    }
    double kept = 0;
    for (const auto& [from, to] : stretches) kept += to - from;
    const double from = stretches.front().first, to = stretches.back().second;
    add_thinned(from, to, kept / (to - from), result);
  }

  void add_thinned(double from, double to, double share, Distribution& result) const {
    Range thinned = range_.part(from, to);
    thinned.each *= share;
    thinned.occupancy.coverage *= share;
    result.ranges.push_back(thinned);
  }

  const Distribution& values_;
  const Range& range_;
};

}  // namespace

ExprPtr with_lookups(const ExprPtr& test) {
  if (!test->calls(Op::Or)) return map_args(test, with_lookups);
  Exprs parts;
  ExprPtr subject;
  std::vector<Value> constants;
  for (const ExprPtr& part : disjuncts(test)) {
    const bool is_equality = part->calls(Op::Equal) && part->args[1]->is<Literal>();
    if (is_equality && !subject) subject = part->args[0];
    if (is_equality && same_expr(subject, part->args[0])) {
      constants.push_back(part->args[1]->value());
    } else {
      parts.push_back(with_lookups(part));
    }
  }
  if (subject) parts.push_back(in_set(subject, std::move(constants)));
  return disjunction(parts);
}

bool is_stepwise(const ExprPtr& test, const Distribution& values) {
  const auto is_other = [&](const Expr& part) {
    if (is_ordering(part.op())) return !values.type.has_fixed_width() && !part.args[0]->type.has_fixed_width();
    if (part.calls(Op::Cast)) return part.type.is_string() || part.type == kBoolean;
    return part.is<Call>() && !part.calls(Op::And, Op::Or, Op::Not, Op::Equal, Op::NullSafeEqual, Op::IsNull,
                                          Op::IsNotNull, Op::In, Op::InSet);
  };
  const bool tests_only_null = test->calls(Op::IsNull, Op::IsNotNull) && test->args[0]->is<Attribute>();
  return tests_only_null || (!values.is_text && !values.spelling && !contains(test, is_other));
}

Distribution passing_values(const Distribution& values, const ExprPtr& test, bool wanted) {
  const ExprPtr quick = with_lookups(test);
  const auto passes = [&](const Value& value) { return is_true(evaluate_at(*quick, value)) == wanted; };
  Distribution result = values.blank();
  result.nulls = passes(Value()) ? values.nulls : 0;
  result.points = values.points;
  for (auto& point : result.points) point.share = passes(point.value) ? point.share : 0;
  for (const auto& range : values.ranges) RangeCut(values, range).add_passing(quick, wanted, result);
  return result;
}

}  // namespace joinsim::profile
