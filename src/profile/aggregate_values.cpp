#include "profile/aggregate_values.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/random.h"
#include "plan/evaluate.h"
#include "profile/collection.h"
#include "profile/derive.h"
#include "profile/draw.h"
#include "profile/fit.h"
#include "profile/group.h"
#include "profile/unsafe_row.h"

namespace joinsim::profile {
namespace {

using Holds = AggregateState::Holds;

/// The values that one aggregate call takes over groups of known sizes.
class AggregateValues {
 public:
  AggregateValues(const Relation& input, const ExprPtr& call, const std::vector<GroupSizes>& sizes,
                  const ValuesOf& values_of)
      : call_(*call), sizes_(sizes) {
    for (const ExprPtr& arg : call->args) args_.push_back(*values_of(arg));
    for (const GroupSizes& part : sizes) groups_ += part.groups;
    mean_rows_ = input.rows() / std::max(groups_, 1e-9);
    if (!args_.empty()) different_ = std::max(1.0, args_[0].distinct(input.rows()));
  }

  [[nodiscard]] Distribution result() const {
    const DataType& type = call_.type;
    if (sizes_.empty()) return constant({}, type);
    if (call_.calls(Op::Count)) return counts();
    if (call_.calls(Op::Sum, Op::Avg) && type.is_numeric()) {
      Distribution added = args_[0];
      if (call_.calls(Op::Avg)) added.nulls = 0;
      return added.tidy() > 0 ? with_groups_of_nulls(totals(sizes_, addend_of(added), type, call_.calls(Op::Avg)))
                              : constant({}, type);
    }
    if (type.kind == Kind::Array && holds_values() && type.part(0) == args_[0].type)
      return lists(type, kept_values(), args_[0]);
    if (call_.calls(Op::Min, Op::Max) && mean_rows_ > 1.01 && type.has_fixed_width())
      return with_groups_of_nulls(extremes());
    if (!args_.empty() && args_[0].type == type && (type != kDouble || !has_evaluator())) {
      Distribution values = args_[0];
      for (auto& range : values.ranges) range.occupancy = {};
      return values;
    }
    return has_evaluator() ? on_drawn_groups() : unknown_values(type, groups_);
  }

  /// What a partial aggregate hands on besides the field of its result.
  [[nodiscard]] Distribution rest_of_state(const DataType& type) const {
    if (call_.calls(Op::Avg)) return counts();
    if (type == kBoolean) return constant(truth(false), type);
    const AggregateState& state = call_.function()->state;
    if (state.grows()) {
      const double each = kWordSize * (state.holds == Holds::EachDistinctValue ? 2 : 1) + args_[0].mean_length(1);
      return lists(type, kept_values() * each / kWordSize, uniform(kLong, 0, 1, kContinuum));
    }
    const double filled = state.holds == Holds::Sketch ? 2 * kWordSize * mean_rows_ : kUnbounded;
    return random_text(type, static_cast<int>(std::min<double>(state.bytes - 2 * static_cast<int>(kWordSize), filled)));
  }

 private:
  [[nodiscard]] bool has_evaluator() const {
    return call_.is<Call>() && call_.calls_kind(FunctionKind::Aggregate) && call_.function()->evaluate != nullptr;
  }
  [[nodiscard]] bool holds_values() const { return call_.is<Call>() && call_.function()->state.grows(); }
  [[nodiscard]] bool is_distinct() const {
    return call_.as<Call>()->distinct || call_.function()->state.holds == Holds::EachDistinctValue;
  }

  /// How many of a group's rows give it a value.
  [[nodiscard]] double kept_of(double rows) const {
    const double present = rows * (args_.empty() ? 1 : 1 - args_[0].nulls);
    return is_distinct() && present > 1 ? different_among(present, different_) : present;
  }

  [[nodiscard]] double kept_values() const {
    double kept = 0;
    for (const GroupSizes& part : sizes_) kept += part.groups * kept_of(part.rows());
    return kept / std::max(groups_, 1e-9);
  }

  /// The result is NULL for a group that has nothing else.
  [[nodiscard]] Distribution with_groups_of_nulls(const Distribution& values) const {
    double with_value = 0;
    for (const GroupSizes& part : sizes_)
      with_value += part.groups / groups_ * part.chance_of_any(1 - args_[0].nulls) / part.chance_of_any(1);
    const Distribution null = constant({}, values.type);
    return with_value > 1 - 1e-12 ? values : mixture({{&values, with_value}, {&null, 1 - with_value}});
  }

  [[nodiscard]] Distribution counts() const {
    if (!is_distinct()) {
      const double nulls = args_.empty() ? 0 : args_[0].nulls;
      return totals(sizes_, nulls > 0 ? Addend{0, 1, {nulls, 1 - nulls}} : Addend{1, 1, {1}}, kLong);
    }
    std::vector<GroupSizes> different = sizes_;
    for (GroupSizes& part : different) part = {part.groups, kept_of(part.mean), std::min(part.trials, different_)};
    return totals(different, {1, 1, {1}}, kLong);
  }

  [[nodiscard]] Distribution lists(const DataType& type, double length, Distribution elements) const {
    elements.nulls = 0;
    elements.tidy();
    return collections_of(type, {length, {share(std::move(elements))}}, groups_);
  }

  /// A group's largest value lies above a place as often as the group has any row up there.
  [[nodiscard]] Distribution extremes() const {
    Distribution present = args_[0];
    present.nulls = 0;
    const auto bounds = present.bounds();
    if (!(present.tidy() > 0) || !bounds) return args_[0];
    const bool is_in_order = present.points.empty() || present.ranges.empty();
    std::vector<Value> sorted;
    for (std::size_t i = 0; !is_in_order && i < kFewDraws; ++i) sorted.push_back(present.quantile(even_unit(0, i)));
    std::ranges::sort(sorted, precedes);
    const Tally tally = Tally::of([&](std::size_t i, std::size_t) {
      const GroupSizes& law = drawn_law(sizes_, even_unit(1, i));
      const double kept = 1 - args_[0].nulls;
      const double top =
          std::clamp(1 - law.share_for_chance(even_unit(0, i) * law.chance_of_any(kept)) / kept, 1e-12, 1 - 1e-12);
      const double unit = call_.calls(Op::Max) ? top : 1 - top;
      return is_in_order ? present.quantile(unit) : sorted[static_cast<std::size_t>(unit * kFewDraws)];
    });
    return fitted(tally, call_.type, different_);
  }

  /// Large groups are cut short, which suits the statistics that come here: they settle as rows are added.
  [[nodiscard]] Distribution on_drawn_groups() const {
    constexpr std::size_t kGroups = 64, kMostRows = 64;
    std::vector<Value> results;
    for (std::size_t group = 0; group < kGroups; ++group) {
      const double size = drawn_law(sizes_, even_unit(0, group)).rows();
      std::vector<std::vector<Value>> columns(args_.size());
      for (std::size_t row = 0; row < kMostRows && static_cast<double>(row) + random_unit(group, 0) < size; ++row) {
        for (std::size_t k = 0; k < args_.size(); ++k) {
          const double nulls = call_.function()->nulls == Nulls::Seen ? 0 : args_[k].nulls;
          columns[k].push_back(
              args_[k].quantile(std::lerp(nulls, 1, random_unit(group, (row + 1) * args_.size() + k))));
        }
      }
      if (std::ranges::any_of(args_, [](const Distribution& arg) { return arg.nulls > 1 - 1e-9; }))
        return constant({}, call_.type);
      std::vector<Value> lists;
      lists.reserve(columns.size());
      for (auto& values : columns) lists.emplace_back(Nested(std::move(values)));
      try {
        results.push_back(joinsim::apply(call_, lists, false));
      } catch (const InputError&) {
        return unknown_values(call_.type, groups_);
      }
    }
    return fitted(Tally(std::move(results)), call_.type, std::max(groups_, 1.0));
  }

  const Expr& call_;
  const std::vector<GroupSizes>& sizes_;
  std::vector<Distribution> args_;
  double groups_ = 0, mean_rows_ = 0, different_ = 1;
};

/// Every partition has a first row, and the last rank is only partly filled.
Distribution ranks(const DataType& type, double partition_rows) {
  const double whole = std::floor(partition_rows);
  const Distribution full = uniform(type, 1, 1, whole), last = uniform(type, whole + 1, 1, 1);
  return mixture({{&full, whole}, {&last, partition_rows - whole}});
}

/// Marks the least or greatest value of a group, which some row of that group is sure to have.
void note_origin(Column& result, const Expr& call, const Relation& input, double group_rows) {
  if (!call.calls(Op::Min, Op::Max) || !call.args[0]->is<Attribute>()) return;
  result.extreme = {input.slices[0].of(call.args[0]->column()).described, group_rows};
}

}  // namespace

Distribution argument_values(const Relation& input, const ExprPtr& argument, Context& context) {
  if (argument->is<Attribute>()) return input.values_of(argument->column());
  // What is added up needs no fine detail, and a query may hold dozens of such sums.
  constexpr std::size_t kFewSlices = 2;
  Relation widened = only_columns(input, referenced(argument));
  widened.limit_slices(kFewSlices);
  const Attribute own = context.temporary(argument->type);
  const std::size_t most_draws = std::exchange(context.most_draws, kFewDraws);
  add_column(widened, {argument, own}, context);
  context.most_draws = most_draws;
  return widened.values_of(own);
}

void add_aggregates(Relation& groups, const Grouping& grouping, const Aggregate& aggregate, const Attributes& output,
                    double parts, const ValuesOf& values_of) {
  if (groups.slices.empty()) return;
  Slice& slice = groups.slices[0];
  const Relation& input = grouping.input();
  std::vector<GroupSizes> sizes = grouping.sizes(1 / parts);
  for (GroupSizes& part : sizes) part.groups *= parts;
  for (const NamedExpr& item : aggregate.aggregates) {
    const auto state = std::ranges::find(output, -item.as.id, &Attribute::id);
    const auto is_known = [&](const Attribute& read) { return input.slices[0].columns.contains(read.id); };
    if (input.slices.empty() || !std::ranges::all_of(referenced(item.expr), is_known)) {
      slice.columns[item.as.id] = {
          share(constant(item.expr->calls(Op::Count) ? Value(std::int64_t{0}) : Value(), item.as.type)), item.as.id};
      if (state != output.end()) slice.columns[state->id] = {share(constant({}, state->type)), state->id};
      continue;
    }
    const AggregateValues values(input, item.expr, sizes, values_of);
    note_origin(slice.columns[item.as.id] = {share(values.result()), item.as.id}, *item.expr, input,
                input.rows() / slice.rows);
    if (state != output.end()) slice.columns[state->id] = {share(values.rest_of_state(state->type)), state->id};
  }
}

void add_window_functions(Relation& relation, const Window& window, Context& context) {
  if (relation.slices.empty()) return;
  const Grouping partitions(relation, referenced(window.partition_by));
  const double partition_rows = relation.rows() / std::max(1.0, partitions.count());
  const std::vector<GroupSizes> sizes = partitions.sizes();
  const ValuesOf values_of = [&](const ExprPtr& argument) {
    return share(argument_values(relation, argument, context));
  };
  for (const auto& item : window.functions) {
    const Expr& call = *item.expr;
    Column result{.variable = item.as.id};
    if (call.calls(Op::RowNumber, Op::Rank, Op::DenseRank)) {
      result.values = share(ranks(call.type, partition_rows));
    } else if (call.calls_kind(FunctionKind::Window) && call.type == kDouble && call.args.empty()) {
      result.values = share(uniform(kDouble, 0, 1 / kContinuum, kContinuum));
    } else if (call.calls(Op::Ntile)) {
      const auto* tiles = call.args.empty() ? nullptr : as_constant<std::int64_t>(call.args[0]);
      result.values =
          share(ranks(call.type, std::min(partition_rows, tiles != nullptr ? static_cast<double>(*tiles) : 1)));
    } else {
      result.values = share(AggregateValues(relation, item.expr, sizes, values_of).result());
      note_origin(result, call, relation, partition_rows);
    }
    for (auto& slice : relation.slices) slice.columns[item.as.id] = result;
  }
}

}  // namespace joinsim::profile
