#include "profile/filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "plan/evaluate.h"
#include "plan/print.h"
#include "profile/derive.h"
#include "profile/draw.h"
#include "profile/inequality.h"
#include "profile/overlap.h"

namespace joinsim::profile {
namespace {

constexpr double kProbes = 512;

/// Finds the values of one column that pass a test.
class ColumnCut {
 public:
  ColumnCut(const Distribution& values, const ExprPtr& test, bool wanted)
      : values_(values), test_(*test), wanted_(wanted) {
    // A test that only compares the column with constants can change its answer only at those constants.
    is_stepwise_ = !values.is_text && !contains(test, [&](const Expr& part) {
      if (part.is<Literal>() && !is_null(part.value())) note_constant(part);
      if (!part.is<Call>()) return false;
      return is_ordering(part.op()) ? values.type.is_string()
                                    : !part.calls(Op::Cast, Op::And, Op::Or, Op::Not, Op::Equal, Op::NullSafeEqual,
                                                  Op::IsNull, Op::IsNotNull, Op::In, Op::InSet);
    });
  }

  Distribution passing() {
    Distribution result = values_.blank();
    result.nulls = passes(Value()) ? values_.nulls : 0;
    result.points = values_.points;
    for (auto& point : result.points) point.share = passes(point.value) ? point.share : 0;
    for (const auto& range : values_.ranges) cut(range, result);
    return result;
  }

 private:
  void note_constant(const Expr& constant) {
    if (constant.type.is_nested()) {
      for (const Value& item : items_of(constant.value())) note_constant(*literal(item, constant.type.part(0)));
      return;
    }
    const Value value = cast_value(constant.value(), constant.type, values_.type, false);
    if (!is_null(value) && !std::isnan(values_.number_of(value))) constants_.push_back(values_.number_of(value));
  }

  [[nodiscard]] bool passes(const Value& value) const { return is_true(evaluate_at(test_, value)) == wanted_; }
  [[nodiscard]] bool passes(const Range& range, double index) const {
    return passes(values_.value_at(range.at(index)));
  }

  [[nodiscard]] std::vector<double> probes(const Range& range) const {
    std::vector<double> indices{0, range.count - 1};
    for (const double constant : constants_) {
      for (const double step : {-1, 0, 1})
        indices.push_back(std::clamp(range.count_below(constant) + step, 0.0, range.count - 1));
    }
    const double spread = is_stepwise_ ? 0 : std::min(kProbes, range.count);
    for (double i = 0; i < spread; ++i)
      indices.push_back(std::floor((i + random_unit(0, static_cast<std::uint64_t>(i))) * range.count / spread));
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
  }

  /// A test that flips a few times keeps whole stretches, found by bisection. Any other thins the range evenly.
  void cut(const Range& range, Distribution& result) const {
    const std::vector<double> indices = probes(range);
    std::vector<bool> answers;
    answers.reserve(indices.size());
    std::size_t flips = 0;
    for (const double index : indices) {
      answers.push_back(passes(range, index));
      flips += answers.size() > 1 && answers.back() != answers[answers.size() - 2] ? 1 : 0;
    }
    const bool is_periodic = values_.is_text || contains_periodic();
    if (!is_stepwise_ && (flips > 8 || (is_periodic && range.count > kProbes))) {
      const double kept =
          std::max(static_cast<double>(std::ranges::count(answers, true)), 0.5) / static_cast<double>(answers.size());
      result.ranges.push_back({range.first,
                               range.step,
                               range.count,
                               range.each * kept,
                               {range.occupancy.coverage * kept, range.occupancy.cap}});
      return;
    }
    double start = 0;
    for (std::size_t i = 1; i <= indices.size(); ++i) {
      if (i < indices.size() && answers[i] == answers[i - 1]) continue;
      double low = indices[i - 1], high = i < indices.size() ? indices[i] : range.count;
      for (double middle = std::floor((low + high) / 2); middle > low && middle < high;
           middle = std::floor((low + high) / 2)) {
        (passes(range, middle) == answers[i - 1] ? low : high) = middle;
      }
      if (answers[i - 1]) result.ranges.push_back(range.part(start, high));
      start = high;
    }
  }

  [[nodiscard]] bool contains_periodic() const {
    return std::ranges::any_of(test_.args,
                               [](const ExprPtr& arg) {
                                 return contains(arg, [](const Expr& part) {
                                   return part.calls(Op::Pmod) || part.calls(Op::Remainder);
                                 });
                               }) ||
           test_.calls(Op::Like);
  }

  const Distribution& values_;
  const Expr& test_;
  bool wanted_, is_stepwise_;
  std::vector<double> constants_;
};

/// The share of rows that the scenario says a condition keeps, or that is assumed for a function that it cannot see
/// into.
std::optional<double> stated_share(const ExprPtr& test, Context& context) {
  const scenario::Scenario& scenario = context.scenario;
  if (!scenario.filters.empty()) {
    const std::string text = to_plain_string(test);
    for (const auto& key : {text, "(" + text + ")"}) {
      if (const auto stated = scenario.filters.find(key); stated != scenario.filters.end()) return stated->second;
    }
  }
  if (test->calls(Op::And, Op::Or, Op::IsNull, Op::IsNotNull)) return std::nullopt;
  if (test->calls(Op::Not)) {
    const auto inner = stated_share(test->args[0], context);
    return inner ? std::optional(1 - *inner) : std::nullopt;
  }
  std::optional<double> keeps;
  const bool is_opaque = contains(test, [&](const Expr& part) {
    const auto described =
        part.is<UserCall>() ? scenario.functions.find(part.as<UserCall>()->name) : scenario.functions.end();
    if (described != scenario.functions.end()) keeps = described->second.keeps;
    return part.is<UserCall>();
  });
  if (!is_opaque || keeps) return keeps;
  constexpr double kUnknownShare = 0.5;
  context.assume(scenario::guess::FilterShare{to_plain_string(test), kUnknownShare});
  return kUnknownShare;
}

Relation where(const Relation& input, const ExprPtr& test, bool wanted, Context& context);

Relation where_all(const Relation& input, const Exprs& tests, Context& context) {
  Relation result = input;
  Exprs across_columns;
  for (const auto& test : tests) {
    const bool is_band = is_ordering(test->op()) && referenced(test).size() > 1 && is_evaluable(test);
    if (is_band && !stated_share(test, context)) {
      across_columns.push_back(test);
    } else {
      result = where(result, test, true, context);
    }
  }
  for (auto& slice : result.slices) slice.rows *= across_columns.empty() ? 1 : chance_of_all(slice, across_columns);
  result.scale(1);
  return result;
}

bool follows_row_number(const Column& column) {
  return column.described != nullptr && column.described->pattern == scenario::Pattern::Sequence &&
         column.described->step > 0 && column.described->values.empty();
}

/// Columns that count up with the row number rise together, as a calendar's days and years do. A filter on one narrows
/// the others.
void narrow_sequences(Slice& slice, const Column& cut) {
  if (!follows_row_number(cut)) return;
  const scenario::Column& from = *cut.described;
  for (const auto& entry : slice.columns) {
    const Column& other = entry.second;
    if (other.source != cut.source || other.variable == cut.variable || !follows_row_number(other)) continue;
    const scenario::Column& to = *other.described;
    Distribution allowed = other.values->blank();
    const auto allow = [&](double first, double last, double coverage) {
      const double from_index = std::floor(std::round((first - from.min) / from.step) * from.repeat / to.repeat);
      const double to_index = std::ceil((std::round((last - from.min) / from.step) + 1) * from.repeat / to.repeat);
      allowed.ranges.push_back({to.min + from_index * to.step, to.step, to_index - from_index, coverage, {1, 1}});
    };
    for (const auto& point : cut.values->points) allow(point.number, point.number, point.share > 0 ? 1 : 0);
    for (const auto& range : cut.values->ranges) allow(range.first, range.last(), 1);
    allowed.tidy();
    Distribution narrowed = having_partner(*other.values, {allowed, kContinuum * kContinuum}, true);
    narrowed.nulls = 0;
    const double kept = narrowed.tidy();
    narrowed.nulls = other.values->nulls / std::max(1 - other.values->nulls, 1e-9);
    if (kept > 0 && narrowed.tidy() > 0) slice.set_values(other.variable, narrowed);
  }
}

void add_passing(Slice slice, const ExprPtr& test, bool wanted, Relation& result) {
  const Attributes variables = slice.variables_in(referenced(test));
  const auto is_column = [](const ExprPtr& arg) { return without_cast(arg)->is<Attribute>(); };
  if (variables.size() == 1) {
    Distribution values = ColumnCut(*slice.of(variables[0]).values, test, wanted).passing();
    slice.rows *= values.tidy();
    slice.set_values(slice.of(variables[0]).variable, values);
    narrow_sequences(slice, slice.of(variables[0]));
  } else if (variables.size() == 2 && test->calls(Op::Equal) && std::ranges::all_of(test->args, is_column)) {
    Slice equal = slice;
    equal.rows *= equate(equal, variables[0], variables[1], test->args[0]->type);
    slice.rows -= equal.rows;
    if (wanted) slice = std::move(equal);
  } else {
    const double chance = chance_of_all(slice, {test});
    slice.rows *= wanted ? chance : 1 - chance;
  }
  result.add(std::move(slice));
}

/// AND and OR over several columns split the rows by their first operand.
Relation where_either(const Relation& input, const ExprPtr& test, bool wanted, Context& context) {
  if (test->calls(Op::And) && wanted) return where_all(input, conjuncts(test), context);
  if (test->calls(Op::Or) && !wanted)
    return where(where(input, test->args[0], false, context), test->args[1], false, context);
  Relation result = where(input, test->args[0], wanted, context);
  result.add(where(where(input, test->args[0], !wanted, context), test->args[1], wanted, context));
  result.limit_slices();
  return result;
}

Relation where(const Relation& input, const ExprPtr& test, bool wanted, Context& context) {
  if (const auto share = stated_share(test, context)) {
    Relation result = input;
    result.scale(wanted ? *share : 1 - *share);
    return result;
  }
  const bool reads_one_column = referenced(test).size() == 1 && is_evaluable(test) && context.scenario.filters.empty();
  if ((test->calls(Op::And, Op::Or)) && !reads_one_column) return where_either(input, test, wanted, context);
  if (test->calls(Op::Not) && !reads_one_column) {
    Exprs present;
    for (const auto& read : referenced(test)) present.push_back(predicate(Op::IsNotNull, {column(read)}));
    const bool needs_values =
        wanted && is_null_intolerant(*test->args[0]) &&
        std::ranges::all_of(test->args[0]->args, [](const ExprPtr& arg) { return !without_cast(arg)->is<Call>(); });
    return where(needs_values ? where_all(input, present, context) : input, test->args[0], !wanted, context);
  }
  Relation source = input;
  const ExprPtr plain = with_unknowns_as_columns(test, source, context);
  Relation result;
  for (auto& slice : source.slices) add_passing(std::move(slice), plain, wanted, result);
  return result;
}

}  // namespace

Relation keep(const Relation& input, const ExprPtr& condition, Context& context) {
  return condition ? where(input, condition, true, context) : input;
}
Relation reject(const Relation& input, const ExprPtr& condition, Context& context) {
  return condition ? where(input, condition, false, context) : Relation();
}

}  // namespace joinsim::profile
