#include "profile/derive.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plan/evaluate.h"
#include "plan/print.h"
#include "profile/collection.h"
#include "profile/draw.h"
#include "profile/filter.h"
#include "profile/fit.h"
#include "profile/image.h"
#include "profile/measured_text.h"
#include "profile/parts.h"

namespace joinsim::profile {
namespace {

/// Whether nothing but a guess says what the column's text looks like.
bool is_guessed_text(const Column& column) {
  return column.values->type.is_string() &&
         (has_unlisted_text(column) ||
          (!column.values->ranges.empty() &&
           (column.values->is_stand_in || (column.described != nullptr && !column.described->described))));
}

/// Whether it looks into JSON, CSV or a variant.
bool reads_document(const Expr& expr) {
  return expr.calls_named(":") || expr.calls_named("get_json_object") || expr.calls_named("from_json") ||
         expr.calls_named("from_csv") || expr.type.is_variant || (!expr.args.empty() && expr.args[0]->type.is_variant);
}

Distribution of_one_column(const ExprPtr& expr, const Column& input, double rows, Context& context) {
  if (expr->calls(Op::Cast) && expr->args[0]->is<Attribute>()) return converted(*input.values, expr->type);
  Distribution image = image_of(*input.values, expr);
  // Made-up text has no prefix, date or field to find, so such a function would seem to merge all its values into one.
  const bool has_collapsed =
      image.distinct(rows) < 1.5 && input.values->distinct(rows) > (has_unlisted_text(input) ? 1.5 : kListedRange);
  const bool stays_text = is_guessed_text(input) && expr->type.is_string();
  const bool is_made_up = has_unlisted_text(input) || (input.values->type.is_bytes() && !input.values->ranges.empty());
  if (!has_collapsed || !(stays_text || (is_made_up && contains(expr, reads_document)))) return image;
  context.assume(scenario::guess::KeepsValuesApart{to_plain_string(expr)}, "tables");
  return stays_text ? *input.values : unknown_values(expr->type, input.values->distinct(rows));
}

Distribution of_several_columns(const Slice& slice, const ExprPtr& expr, const Attributes& variables,
                                std::size_t most_draws) {
  RowDraw draw(slice);
  double most = 1;
  for (const auto& read : variables)
    most = std::min(most * std::max(1.0, slice.of(read).values->distinct(slice.rows)), kContinuum);
  const bool is_amount = expr->type.is_floating() || expr->type.scale > 0 ||
                         (expr->type.is_numeric() && std::ranges::none_of(variables, [&](const Attribute& read) {
                            return slice.of(read).source != 0;
                          }));
  // The first two rows have every column at one end, which bounds the values of a sum or a product.
  const Tally tally = Tally::of(
      [&](std::size_t index, std::size_t) {
        if (index >= 2 || !expr->type.has_fixed_width()) return draw.evaluate(*expr, index);
        return evaluate_leniently(*expr, [&](const Expr& leaf) {
          const Distribution& values = *slice.of(leaf.column()).values;
          const auto bounds = values.type.has_fixed_width() ? values.bounds() : std::nullopt;
          return bounds ? values.value_at(index == 0 ? bounds->first : bounds->second) : draw.evaluate(leaf, index);
        });
      },
      // Amounts are added up and compared, and seldom grouped, so their single values do not matter.
      std::min(is_amount ? kFewDraws : affordable_draws(*expr), most_draws));
  Distribution values = fitted(tally, expr->type, std::ceil(most));
  // The copies of a key for each salt are all different, and stay so if there is room for them all.
  const bool are_all_different =
      std::ranges::any_of(variables, [&](const Attribute& read) { return slice.of(read).is_exhaustive; }) &&
      (expr->function()->is_one_to_one || values.distinct(kContinuum * kContinuum) > 0.99 * most);
  for (Range& range : values.ranges)
    range.occupancy.cap = are_all_different ? std::max(1.0, slice.rows / most) : range.occupancy.cap;
  return values;
}

Column computed_column(const Slice& slice, const ExprPtr& expr, int id, Context& context) {
  if (expr->is<Attribute>()) return slice.of(expr->column());
  const Attributes variables = slice.variables_in(referenced(expr));
  if (variables.empty()) return {share(constant(evaluate_at(*expr, {}), expr->type)), id};
  if (variables.size() > 1)
    return {.values = share(of_several_columns(slice, expr, variables, context.most_draws)),
            .variable = id,
            .definition = expr};
  const Column& input = slice.of(variables[0]);
  return {.values = share(of_one_column(expr, input, slice.rows, context)),
          .variable = id,
          .derived_from = input.derived_from != 0 ? input.derived_from : input.variable,
          .source = input.source,
          .source_rows = input.source_rows,
          .definition = expr};
}

Distribution random_values(const Slice& slice, const ExprPtr& call) {
  if (call->calls(Op::Rand)) return uniform(kDouble, 0, 1 / kContinuum, kContinuum);
  if (call->calls(Op::MonotonicId)) return uniform(call->type, 0, 1, slice.rows, {1, 1});
  RowDraw draw(slice);
  return fitted(Tally::of([&](std::size_t index, std::size_t) { return draw.evaluate(*call, index); }), call->type,
                kContinuum);
}

/// A function that cannot be seen into keeps the distribution of its first column.
Column unknown_column(const Slice& slice, const ExprPtr& call, int id) {
  if (is_random_call(*call) && call->function()->has_evaluator()) return {share(random_values(slice, call)), id};
  if (call->type == kBoolean) return {share(uniform(kBoolean, 0, 1, 2)), id};
  const Attributes read = referenced(call);
  if (read.empty()) return {share(unknown_values(call->type, is_random_call(*call) ? slice.rows : 1)), id};
  Column result = slice.of(read[0]);
  const DataType& from = result.values->type;
  if (from == call->type) return result;
  const bool keeps_numbers =
      (from.is_numeric() && call->type.is_numeric()) || (from.is_temporal() && call->type.is_temporal());
  result.values = share(keeps_numbers ? converted(*result.values, call->type)
                                      : unknown_values(call->type, result.values->distinct(slice.rows)));
  result.variable = id;
  result.definition = nullptr;
  result.follows_sample = false;
  return result;
}

/// coalesce(a, b) as CASE WHEN a IS NOT NULL THEN a ELSE b END.
Exprs as_branches(const Exprs& values) {
  Exprs args;
  for (std::size_t i = 0; i + 1 < values.size(); ++i)
    args.insert(args.end(), {predicate(Op::IsNotNull, {values[i]}), values[i]});
  args.push_back(values.back());
  return args;
}

void add_case_column(Relation& relation, const Exprs& args, const Attribute& as, Context& context) {
  Relation result;
  // A row stays whichever branch it takes, so following each through the samples would cost much and change little.
  const bool followed = std::exchange(context.follows_samples, false);
  for (std::size_t i = 0; i + 1 < args.size(); i += 2) {
    auto [branch, rest] = partition(relation, args[i], context);
    relation = std::move(rest);
    add_column(branch, {args[i + 1], as}, context);
    result.add(std::move(branch));
  }
  add_column(relation, {args.back(), as}, context);
  result.add(std::move(relation));
  context.follows_samples = followed;
  result.limit_slices();
  relation = std::move(result);
}

/// Of the call itself, given that its arguments can be evaluated.
bool is_unknown_call(const ExprPtr& expr, const Relation& relation) {
  if (expr->is<Literal, Attribute, Lambda, LambdaVariable>()) return false;
  if (!expr->calls_kind(FunctionKind::Scalar) || !expr->function()->has_evaluator()) return true;
  if (expr->op() != Op::Other || relation.slices.empty() || expr->summary.free_variable > 0) return false;
  return !RowDraw(relation.slices[0]).can_evaluate(*expr);
}

}  // namespace

bool has_unknown_call(const ExprPtr& expr, const Relation& relation) {
  return std::ranges::any_of(expr->args, [&](const ExprPtr& arg) { return has_unknown_call(arg, relation); }) ||
         is_unknown_call(expr, relation);
}

ExprPtr with_unknowns_as_columns(const ExprPtr& expr, Relation& relation, Context& context) {
  return transform(expr, [&](const ExprPtr& part) {
    if (!is_random_call(*part) && !is_unknown_call(part, relation)) return part;
    const Attribute stand_in = context.temporary(part->type);
    for (auto& slice : relation.slices) slice.columns[stand_in.id] = unknown_column(slice, part, stand_in.id);
    return column(stand_in);
  });
}

void add_column(Relation& relation, const NamedExpr& item, Context& context) {
  // Past this many branches a CASE is a table to look values up in, and is evaluated like any other function.
  constexpr std::size_t kMostBranches = 12;
  if (item.is_pass_through()) return;
  const Exprs& args = item.expr->args;
  if (item.expr->calls(Op::Case) && args.size() / 2 <= kMostBranches)
    return add_case_column(relation, args, item.as, context);
  if (item.expr->calls(Op::Coalesce) && args.size() <= kMostBranches)
    return add_case_column(relation, as_branches(args), item.as, context);
  const ExprPtr plain = with_unknowns_as_columns(with_parts_as_columns(item.expr, relation, false), relation, context);
  for (auto& slice : relation.slices) slice.columns[item.as.id] = computed_column(slice, plain, item.as.id, context);
}

ExprPtr definition_of(const ExprPtr& expr, std::span<const Slice> slices) {
  if (!expr->is<Attribute>() || slices.empty()) return expr;
  const ExprPtr& definition = slices[0].of(expr->column()).definition;
  const Attributes read = referenced(definition);
  const auto knows_it = [&](const Slice& slice) {
    return slice.of(expr->column()).definition == definition &&
           std::ranges::all_of(read, [&](const Attribute& part) { return slice.columns.contains(part.id); });
  };
  return definition && std::ranges::all_of(slices, knows_it) ? definition : expr;
}

}  // namespace joinsim::profile
