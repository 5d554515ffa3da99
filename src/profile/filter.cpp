#include "profile/filter.h"

#include <algorithm>
#include <cmath>

#include "plan/evaluate.h"
#include "plan/print.h"
#include "profile/column_cut.h"
#include "profile/dependence.h"
#include "profile/derive.h"
#include "profile/inequality.h"
#include "profile/key_columns.h"
#include "profile/measured_text.h"
#include "profile/overlap.h"
#include "profile/parts.h"

namespace joinsim::profile {
namespace {

/// The rows that pass a test, and the others. Only the sides that are asked for are filled.
struct Split {
  Relation passing, failing;
};
struct Wanted {
  bool passing = true, failing = true;

  [[nodiscard]] Wanted swapped() const { return {failing, passing}; }
};

Split swapped(Split split) { return {std::move(split.failing), std::move(split.passing)}; }

Split by_share(const Relation& input, double share, Wanted wanted) {
  Split split{wanted.passing ? input : Relation(), wanted.failing ? input : Relation()};
  split.passing.scale(share);
  split.failing.scale(1 - share);
  return split;
}

bool is_sampled(const Relation& input, const ExprPtr& test) {
  return !input.slices.empty() && can_split_by_sample(input.slices[0], test);
}

bool follows_row_number(const Column& column) {
  return column.described != nullptr && !column.described->measurement &&
         column.described->pattern == scenario::Pattern::Sequence && column.described->step > 0 &&
         column.described->values.empty();
}

/// Whether the column's text is made up, so that a test of what it says finds nothing however true it is of real rows.
bool has_made_up_text(const Distribution& values) { return !values.type.has_fixed_width() && !values.ranges.empty(); }

/// Whether the test asks for the column to equal texts that are no padded numbers.
bool seeks_other_text(const Expr& test, const Distribution& values) {
  const auto is_constant = [](const ExprPtr& arg) { return arg->is<Literal>(); };
  return test.calls(Op::Equal, Op::In, Op::InSet) && test.args[0]->is<Attribute>() &&
         std::all_of(test.args.begin() + 1, test.args.end(), is_constant) &&
         std::ranges::any_of(listed_values(test),
                             [&](const Value& text) { return std::isnan(values.number_of(text)); });
}

/// For a test that a call is not NULL, the same test of each argument whose NULL would make it so.
Exprs implied_presence(const Expr& test) {
  Exprs implied;
  if (!test.calls(Op::IsNotNull) || !test.args[0]->is<Call>() || test.args[0]->function()->nulls == Nulls::Seen)
    return implied;
  for (const ExprPtr& arg : test.args[0]->args) {
    if (arg->summary.reads_columns) implied.push_back(predicate(Op::IsNotNull, {arg}));
  }
  return implied;
}

double chance_of_equality(Slice& slice, const Attributes& both, const DataType& type) {
  const auto of_extreme = chance_of_extreme(slice.of(both[0]), slice.of(both[1]));
  return of_extreme ? *of_extreme : equate(slice, both[0], both[1], type);
}

class Splitter {
 public:
  explicit Splitter(Context& context) : context_(context), scenario_(context.scenario) {}

  Split split_whole(const Relation& input, const ExprPtr& condition, Wanted wanted) {
    if (!reads_parts(condition)) return split(input, condition, wanted);
    Relation widened = input;
    const ExprPtr test = with_parts_as_columns(condition, widened, true);
    return split(widened, test, wanted);
  }

  Split split(const Relation& input, const ExprPtr& test, Wanted wanted) {
    if (input.slices.empty()) return {};
    if (const auto share = stated_share(test)) return by_share(input, *share, wanted);
    const bool is_whole = is_about_one_column(input, test);
    if (test->calls(Op::And) && !is_whole) return split_all(input, conjuncts(test), wanted);
    if (test->calls(Op::Or) && !is_whole) return split_any(input, disjuncts(test), wanted);
    if (test->calls(Op::Not) && !is_whole) return split_negation(input, test->args[0], wanted);
    if (const Exprs implied = implied_presence(*test); implied.size() > 1) {
      Split present = split_all(input, implied, {true, wanted.failing});
      Split result = split_evaluated(present.passing, test, wanted);
      result.failing.add(std::move(present.failing));
      return result;
    }
    if (!test->calls(Op::IsNull, Op::IsNotNull) && has_unknown_call(test, input))
      return by_assumed_share(input, test, kUnknownShare, wanted);
    return split_evaluated(input, test, wanted);
  }

 private:
  static constexpr double kUnknownShare = 0.5, kTestedTextShare = 0.1;

  Split split_evaluated(Relation input, const ExprPtr& test, Wanted wanted) {
    const ExprPtr plain = with_unknowns_as_columns(test, input, context_);
    Split result;
    for (const Slice& slice : input.slices) split_slice(slice, plain, wanted, result);
    return result;
  }

  /// Whether its parts are best tested together, on the values of their one column.
  [[nodiscard]] bool is_about_one_column(const Relation& input, const ExprPtr& test) const {
    const Attributes read = referenced(test);
    if (read.size() != 1 || !is_evaluable(test) || !scenario_.filters.empty()) return false;
    const Distribution& values = *input.slices[0].of(read[0]).values;
    if (is_stepwise(test, values)) return !test->calls(Op::And) || !has_made_up_text(values);
    return !test->calls(Op::And) && !has_made_up_text(values) && !has_unknown_call(test, input) &&
           !stated_by_function(test);
  }

  /// The share of rows that the scenario says a condition keeps.
  [[nodiscard]] std::optional<double> stated_share(const ExprPtr& test) const {
    if (!scenario_.filters.empty()) {
      const std::string text = to_plain_string(test);
      for (const auto& key : {text, "(" + text + ")"}) {
        if (const auto stated = scenario_.filters.find(key); stated != scenario_.filters.end()) return stated->second;
      }
    }
    return test->calls(Op::And, Op::Or, Op::Not, Op::IsNull, Op::IsNotNull) ? std::nullopt : stated_by_function(test);
  }

  [[nodiscard]] std::optional<double> stated_by_function(const ExprPtr& test) const {
    std::optional<double> keeps;
    if (scenario_.functions.empty()) return keeps;
    for_each_part(test, [&](const Expr& part) {
      const auto described = scenario_.functions.find(function_name(part));
      if (!keeps && described != scenario_.functions.end()) keeps = described->second.keeps;
    });
    return keeps;
  }

  Split by_assumed_share(const Relation& input, const ExprPtr& test, double share, Wanted wanted) {
    context_.assume(scenario::guess::FilterShare{to_plain_string(test), share});
    return by_share(input, share, wanted);
  }

  /// Comparisons of one column with constants are tested together, so that its values are cut once and not for each.
  [[nodiscard]] Exprs with_runs_joined(const Relation& input, const Exprs& tests) const {
    Exprs result;
    std::map<int, Exprs> by_column;
    for (const ExprPtr& test : tests) {
      const Attributes read = referenced(test);
      const bool is_plain = read.size() == 1 && read[0].type.has_fixed_width() && is_evaluable(test) &&
                            scenario_.filters.empty() && !input.slices.empty() &&
                            is_stepwise(test, *input.slices[0].of(read[0]).values);
      (is_plain ? by_column[read[0].id] : result).push_back(test);
    }
    for (const auto& entry : by_column) result.insert(result.begin(), conjunction(entry.second));
    return result;
  }

  Split split_all(const Relation& input, const Exprs& tests, Wanted wanted) {
    Split result{input};
    Exprs across_columns;
    for (const auto& test : with_runs_joined(input, tests)) {
      const bool is_band = is_ordering(test->op()) && referenced(test).size() > 1 && is_evaluable(test);
      if (is_band && !stated_share(test) && !is_sampled(input, test)) {
        across_columns.push_back(test);
        continue;
      }
      Split next = split(result.passing, test, {true, wanted.failing});
      result.passing = std::move(next.passing);
      result.failing.add(std::move(next.failing));
      result.failing.limit_slices();
    }
    // The two ends of a band are far from independent, so they are tested together.
    for (auto& slice : result.passing.slices) {
      const double chance = across_columns.empty() ? 1 : chance_of_all(slice, across_columns);
      if (wanted.failing && chance < 1) result.failing.add(Slice{slice.rows * (1 - chance), slice.columns});
      slice.rows *= chance;
      slice.thin_clumps(chance);
    }
    result.passing.scale(1);
    result.failing.limit_slices();
    return result;
  }

  /// Each term takes its rows from those that are left. Very many terms are only counted, as if they were independent.
  Split split_any(const Relation& input, const Exprs& tests, Wanted wanted) {
    constexpr std::size_t kMostFollowed = 16;
    if (tests.size() > kMostFollowed) {
      const auto is_made_up = [&](const Attribute& read) { return has_made_up_text(*input.slices[0].of(read).values); };
      // One guess for the whole list says more than one for each pattern.
      if (const Attributes read = referenced(tests); read.size() == 1 && is_made_up(read[0]))
        return split_evaluated(input, disjunction(tests), wanted);
      const Relation lean = only_columns(input, referenced(tests));
      double missed = 1;
      for (const auto& test : tests) missed *= 1 - split(lean, test, {true, false}).passing.rows() / lean.rows();
      return by_share(input, 1 - missed, wanted);
    }
    Split result{{}, input};
    for (const auto& test : tests) {
      Split next = split(result.failing, test, {wanted.passing, wanted.failing || &test != &tests.back()});
      result.failing = std::move(next.failing);
      result.passing.add(std::move(next.passing));
      result.passing.limit_slices();
    }
    return result;
  }

  /// NOT of NULL is not true either, so rows with a NULL operand fail both ways.
  Split split_negation(const Relation& input, const ExprPtr& inner, Wanted wanted) {
    const auto is_plain = [](const ExprPtr& arg) { return !without_cast(arg)->is<Call, UserCall>(); };
    if (!is_null_intolerant(*inner) || !std::ranges::all_of(inner->args, is_plain))
      return swapped(split(input, inner, wanted.swapped()));
    Exprs present;
    for (const auto& read : referenced(inner)) present.push_back(predicate(Op::IsNotNull, {column(read)}));
    Split known = split_all(input, present, {true, wanted.failing});
    Split result = swapped(split(known.passing, inner, wanted.swapped()));
    result.failing.add(std::move(known.failing));
    return result;
  }

  void split_slice(const Slice& slice, const ExprPtr& test, Wanted wanted, Split& result) {
    const Attributes variables = slice.variables_in(referenced(test));
    if (variables.size() == 1) return split_column(slice, variables[0], test, wanted, result);
    if (auto parts = context_.follows_samples ? split_by_sample(slice, test, wanted.failing) : std::nullopt) {
      if (wanted.passing) result.passing.add(std::move(parts->first));
      return result.failing.add(std::move(parts->second));
    }
    const auto is_column = [](const ExprPtr& arg) { return without_cast(arg)->is<Attribute>(); };
    Slice passing = slice;
    const bool is_equality =
        variables.size() == 2 && test->calls(Op::Equal) && std::ranges::all_of(test->args, is_column);
    const std::optional<double> known =
        is_equality ? chance_of_equality(passing, variables, test->args[0]->type) : chance_of_containing(slice, *test);
    double chance = known ? *known : chance_of_all(slice, {test});
    const auto is_made_up = [&](const Attribute& read) { return has_made_up_text(*slice.of(read).values); };
    if (chance == 0 && !known && std::ranges::any_of(variables, is_made_up)) {
      // One row of the larger table is taken to match one row of the smaller, as for keys that nobody described.
      double most = 1;
      for (const Attribute& read : variables)
        most = std::max(most, slice.of(read).values->distinct(slice.of(read).source_rows));
      chance = std::min(kTestedTextShare, 1 / most);
      context_.assume(scenario::guess::FilterShare{to_plain_string(test), chance});
    }
    passing.rows *= chance;
    passing.thin_clumps(chance);
    if (wanted.passing) result.passing.add(std::move(passing));
    if (wanted.failing) result.failing.add(Slice{slice.rows * (1 - chance), slice.columns});
  }

  void split_column(const Slice& slice, const Attribute& read, const ExprPtr& test, Wanted wanted, Split& result) {
    const Column& tested = slice.of(read);
    const bool is_measured_text = has_unlisted_text(tested);
    const auto narrowed = [&](bool is_passing) {
      Distribution values = is_measured_text ? passing_text(tested, test, is_passing, context_)
                                             : passing_values(*tested.values, test, is_passing);
      Slice part{slice.rows * values.tidy(), slice.columns};
      if (context_.follows_samples && part.rows > 0 && part.rows < slice.rows * (1 - 1e-9))
        follow_column(part, read, *tested.values, values);
      part.set_values(tested.variable, values);
      if (context_.follows_samples && tested.values->clump() == 1) part.thin_clumps(part.rows / slice.rows);
      narrow_sequences(part, part.of(read));
      return part;
    };
    const bool is_doubtful =
        !is_measured_text && has_made_up_text(*tested.values) &&
        (seeks_other_text(*with_lookups(test), *tested.values) || !is_stepwise(test, *tested.values));
    Slice passing = wanted.passing || is_doubtful ? narrowed(true) : Slice();
    if (is_doubtful && passing.rows == 0) return split_made_up_text(slice, tested, test, wanted, result);
    if (wanted.passing) result.passing.add(std::move(passing));
    if (wanted.failing) result.failing.add(narrowed(false));
  }

  /// A text that the query asks for by name is taken to be one of the column's values.
  void split_made_up_text(const Slice& slice, const Column& tested, const ExprPtr& test, Wanted wanted, Split& result) {
    Distribution sought = tested.values->blank();
    const double values = std::max(1.0, tested.values->distinct(slice.rows));
    if (const ExprPtr lookup = with_lookups(test); seeks_other_text(*lookup, *tested.values)) {
      for (Value& text : listed_values(*lookup))
        sought.points.push_back({std::move(text), 1 / values, {1, std::max(1.0, slice.rows / values)}});
    }
    const double share = sought.points.empty() ? kTestedTextShare : std::min(1.0, sought.tidy());
    Split assumed = by_assumed_share({{slice}}, test, share, wanted);
    for (Slice& passing : assumed.passing.slices) {
      if (!sought.points.empty()) passing.set_values(tested.variable, sought);
    }
    result.passing.add(std::move(assumed.passing));
    result.failing.add(std::move(assumed.failing));
  }

  Context& context_;
  const scenario::Scenario& scenario_;
};

}  // namespace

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

Relation keep(const Relation& input, const ExprPtr& condition, Context& context) {
  return condition ? Splitter(context).split_whole(input, condition, {true, false}).passing : input;
}

std::pair<Relation, Relation> partition(const Relation& input, const ExprPtr& condition, Context& context) {
  Split split = Splitter(context).split_whole(input, condition, {});
  return {std::move(split.passing), std::move(split.failing)};
}

}  // namespace joinsim::profile
