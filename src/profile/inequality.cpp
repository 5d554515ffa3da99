#include "profile/inequality.h"

#include <algorithm>
#include <cmath>

#include "profile/draw.h"

namespace joinsim::profile {
namespace {

constexpr std::size_t kSamples = 256, kInnerSamples = 16;

/// constant + sum of weight * unknown, compared with zero.
struct LinearTest {
  Op op = Op::Less;
  double constant = 0;
  std::map<std::size_t, double> weights;
};

struct Unknown {
  int key = 0;
  const Distribution* values = nullptr;
  int attribute = 0;
};

class LinearSystem {
 public:
  LinearSystem(const Slice& slice, const Exprs& tests) : slice_(slice) {
    for (const auto& test : tests) {
      LinearTest linear{test->op()};

      const bool is_linear = (is_ordering(test->op()) || test->calls(Op::Equal)) && add(*test->args[0], 1, linear) &&
                             add(*test->args[1], -1, linear);
      if (is_linear) {
        tests_.push_back(std::move(linear));
      } else {
        others_.push_back(test);
      }
    }
  }

  /// Tests that are not linear, as if they were independent of the rest.
  [[nodiscard]] double chance_of_others() const {
    if (others_.empty()) return 1;
    constexpr std::size_t kRows = 1024;
    RowDraw draw(slice_);
    double passed = 0;
    for (std::size_t i = 0; i < kRows; ++i) {
      passed +=
          std::ranges::all_of(others_, [&](const ExprPtr& test) { return is_true(draw.evaluate(*test, i)); }) ? 1 : 0;
    }
    return passed / kRows;
  }

  /// Of the unknowns that `is_free` accepts, the one in most tests, and then the one with most values.
  template <typename Test>
  [[nodiscard]] std::optional<std::size_t> pivot(Test is_free) const {
    std::optional<std::size_t> best;
    const auto rank = [&](std::size_t i) {
      return std::pair(std::ranges::count_if(tests_, [&](const LinearTest& test) { return weight(test, i) != 0; }),
                       unknowns_[i].values->distinct(kContinuum));
    };
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      if (is_free(unknowns_[i]) && (!best || rank(i) > rank(*best))) best = i;
    }
    return best;
  }

  /// Draws the unknowns that `is_drawn` accepts; NaN stands for NULL.
  template <typename Test>
  void draw(std::size_t index, Test is_drawn, std::vector<double>& numbers) const {
    numbers.resize(unknowns_.size());
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      if (!is_drawn(unknowns_[i])) continue;
      const Value value = unknowns_[i].values->quantile(even_unit(i, index));
      numbers[i] = is_null(value) ? std::nan("") : unknowns_[i].values->number_of(value);
    }
  }

  /// The share of the pivot's rows that pass, given the other unknowns.
  [[nodiscard]] double chance_given(std::size_t pivot, const std::vector<double>& numbers) const {
    const Distribution& values = *unknowns_[pivot].values;
    double below_start = 0, below_end = 1 - values.nulls;
    for (const auto& test : tests_) {
      double rest = test.constant;
      for (const auto& [i, factor] : test.weights) rest += i == pivot ? 0 : factor * numbers[i];
      const double factor = weight(test, pivot);
      const Op op = factor < 0 ? mirrored(test.op) : test.op;
      const bool strict = op == Op::Less || op == Op::Greater;
      const bool caps = op != Op::Greater && op != Op::GreaterOrEqual, floors = op != Op::Less && op != Op::LessOrEqual;
      if (std::isnan(rest) || (factor == 0 && ((caps && rest > 0) || (floors && rest < 0) || (strict && rest == 0))))
        return 0;
      if (factor != 0 && caps) below_end = std::min(below_end, values.share_below(-rest / factor, !strict));
      if (factor != 0 && floors) below_start = std::max(below_start, values.share_below(-rest / factor, strict));
    }
    return std::max(0.0, below_end - below_start);
  }

  [[nodiscard]] const std::vector<Unknown>& unknowns() const { return unknowns_; }

 private:
  static double weight(const LinearTest& test, std::size_t unknown) {
    return test.weights.contains(unknown) ? test.weights.at(unknown) : 0;
  }

  void add_unknown(const Unknown& unknown, double factor, LinearTest& test) {
    const auto found = std::ranges::find(unknowns_, unknown.key, &Unknown::key);
    test.weights[found - unknowns_.begin()] += factor;
    if (found == unknowns_.end()) unknowns_.push_back(unknown);
  }

  bool add_column(const Attribute& attribute, double factor, LinearTest& test) {
    const Column& column = slice_.of(attribute);
    const Column* base = column.offset ? slice_.find_variable(column.offset->base) : nullptr;
    if (!attribute.type.has_fixed_width() &&
        (column.values->is_text || column.values->spelling || !column.values->points.empty()))
      return false;
    const bool is_offset = base != nullptr && base->variable != column.variable;
    if (is_offset) add_unknown({base->variable, base->values.get(), attribute.id}, factor, test);
    add_unknown({column.variable, (is_offset ? column.offset->amount : column.values).get(), attribute.id}, factor,
                test);
    return true;
  }

  bool add(const Expr& expr, double factor, LinearTest& test) {
    const auto constant = [&](std::size_t i) {
      const Expr& arg = *expr.args[i];
      return arg.is<Literal>() && arg.type.is_numeric() && !is_null(arg.value()) ? to_number(arg.value(), arg.type) : 0;
    };
    if (expr.is<Attribute>()) return add_column(expr.column(), factor, test);
    if (expr.is<Literal>()) {
      if (is_null(expr.value()) || !expr.type.has_fixed_width() || expr.type.kind == Kind::MonthInterval) return false;
      test.constant += factor * to_number(expr.value(), expr.type);
      return true;
    }
    switch (expr.op()) {
      case Op::Cast:
        if (expr.type.is_interval() || expr.args[0]->type.is_interval() ||
            (expr.type.is_temporal() && !expr.args[0]->type.is_temporal()))
          return false;
        if (expr.type.is_temporal() && (expr.type == kDate) != (expr.args[0]->type == kDate))
          factor *= expr.type == kDate ? 1 / kSecondsPerDay : kSecondsPerDay;
        return add(*expr.args[0], factor, test);
      case Op::Negate: return add(*expr.args[0], -factor, test);
      case Op::Add:
      case Op::Subtract: {
        if (expr.type.kind == Kind::Interval && expr.args[0]->type == kDate) factor *= kSecondsPerDay;
        const double unit = expr.type == kDate && expr.args[1]->type.kind == Kind::Interval ? 1 / kSecondsPerDay : 1;
        return add(*expr.args[0], factor, test) &&
               add(*expr.args[1], (expr.calls(Op::Add) ? factor : -factor) * unit, test);
      }
      case Op::Multiply:
        return constant(0) != 0 ? add(*expr.args[1], factor * constant(0), test)
                                : constant(1) != 0 && add(*expr.args[0], factor * constant(1), test);
      case Op::Divide: return constant(1) != 0 && add(*expr.args[0], factor / constant(1), test);
      default: return false;
    }
  }

  const Slice& slice_;
  std::vector<Unknown> unknowns_;
  std::vector<LinearTest> tests_;
  Exprs others_;
};

bool any_unknown(const Unknown& /*unknown*/) { return true; }

}  // namespace

double chance_of_all(const Slice& slice, const Exprs& tests) {
  const LinearSystem system(slice, tests);
  const auto pivot = system.pivot(any_unknown);
  if (!pivot) return system.chance_of_others();
  std::vector<double> numbers;
  double total = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    system.draw(i, any_unknown, numbers);
    total += system.chance_given(*pivot, numbers);
  }
  return total / kSamples * system.chance_of_others();
}

double chance_of_a_partner(const Slice& pairs, const Exprs& tests, const IdSet& own, double other_rows) {
  const LinearSystem system(pairs, tests);
  const auto is_own = [&](const Unknown& unknown) { return own.contains(unknown.attribute); };
  const auto is_other = [&](const Unknown& unknown) { return !is_own(unknown); };
  const auto pivot = system.pivot(is_other);
  if (!pivot) return -std::expm1(-other_rows * chance_of_all(pairs, tests));
  const double others = system.chance_of_others();
  const auto& ranges = system.unknowns()[*pivot].values->ranges;
  const Occupancy occupancy{1, !ranges.empty() && others == 1 && ranges[0].occupancy.cap == 1 ? 1 : kUnbounded};
  const std::size_t inner = std::ranges::count_if(system.unknowns(), is_other) > 1 ? kInnerSamples : 1;
  std::vector<double> numbers;
  double total = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    system.draw(i, is_own, numbers);
    double chance = 0;
    for (std::size_t j = 0; j < inner; ++j) {
      system.draw(i * inner + j, is_other, numbers);
      chance += system.chance_given(*pivot, numbers) / static_cast<double>(inner);
    }
    total += occupancy.presence(chance * others * other_rows);
  }
  return total / kSamples;
}

}  // namespace joinsim::profile
