#include "profile/derive.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/evaluate.h"
#include "profile/draw.h"
#include "profile/filter.h"

namespace joinsim::profile {
namespace {

constexpr std::size_t kTrials = 256;

void add_value(Distribution& values, Value value, double part, Occupancy occupancy = {}) {
  if (is_null(value)) {
    values.nulls += part;
  } else {
    values.points.push_back({std::move(value), part, occupancy});
  }
}

/// Adds a share `part` of rows whose values look like `samples`, and of which there are at most `most`.
void add_like_samples(Distribution& values, std::vector<Value> samples, double part, double most) {
  const double each = part / static_cast<double>(samples.size());
  values.nulls += each * static_cast<double>(std::erase_if(samples, is_null));
  std::ranges::sort(samples, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  std::vector<Value> different;
  std::unique_copy(samples.begin(), samples.end(), std::back_inserter(different));
  const double present = each * static_cast<double>(samples.size());
  if (different.size() <= kTrials / 32) {
    for (auto& sample : samples) add_value(values, std::move(sample), each);
  } else if (values.type.is_string()) {
    values.is_text = true;
    values.width = static_cast<int>(std::get<std::string>(samples[samples.size() / 2]).size());
    values.ranges.push_back({0, 1, std::min(most, kContinuum), present / std::min(most, kContinuum)});
  } else {
    const double low = to_number(different.front(), values.type), high = to_number(different.back(), values.type);
    if (!std::isfinite(high - low)) return add_value(values, different.front(), present);
    std::int64_t spacing = 0;
    for (const auto& sample : different)
      spacing = std::gcd(spacing, std::llround(std::min(to_number(sample, values.type) - low, 1e18)));
    const bool is_whole = !values.type.is_floating() && values.type.kind != Kind::Decimal;
    const double step =
        is_whole ? static_cast<double>(std::max<std::int64_t>(spacing, 1)) : (high - low) / std::min(most, kContinuum);
    const double count = std::floor((high - low) / step) + 1;
    values.ranges.push_back({low, step, count, present / count, {std::min(1.0, most / count)}});
  }
}

/// The range's image, if the expression only shifts and stretches it.
std::optional<Range> affine_image(const Expr& expr, const Distribution& input, const Range& range) {
  if (expr.type.is_string()) return std::nullopt;
  const auto at = [&](double index) {
    const Value value = evaluate_at(expr, input.value_at(range.at(index)));
    return is_null(value) ? std::nan("") : to_number(value, expr.type);
  };
  const double first = at(0), step = (at(range.count - 1) - first) / (range.count - 1);
  for (std::size_t i = 0; i < 4; ++i) {
    const double index = std::floor(even_unit(0, i) * range.count);
    if (!(std::abs(at(index) - first - index * step) <=
          1e-9 * std::abs(step) * (expr.type.is_floating() ? range.count : 1)))
      return std::nullopt;
  }
  if (step == 0) return std::nullopt;
  return Range{step > 0 ? first : at(range.count - 1), std::abs(step), range.count, range.each, range.occupancy};
}

Distribution image_of(const Expr& expr, const Distribution& input) {
  if (expr.calls(Op::Cast) && expr.args[0]->is<Attribute>()) return converted(input, expr.type);
  Distribution result{expr.type};
  add_value(result, evaluate_at(expr, Value()), input.nulls);
  for (const auto& point : input.points)
    add_value(result, evaluate_at(expr, point.value), point.share, point.occupancy);
  for (const auto& range : input.ranges) {
    if (const auto image = affine_image(expr, input, range)) {
      result.ranges.push_back(*image);
      continue;
    }
    std::vector<Value> samples;
    for (std::size_t i = 0; i < kTrials; ++i) {
      const double unit = i < 2 ? static_cast<double>(i) : even_unit(0, i);
      samples.push_back(
          evaluate_at(expr, input.value_at(range.at(std::min(std::floor(unit * range.count), range.count - 1)))));
    }
    // Sampled values add to a range that holds them, where a listed value would replace it.
    Distribution part{expr.type};
    add_like_samples(part, std::move(samples), 1, std::ceil(range.count * range.occupancy.coverage));
    part.tidy();
    const double so_far = result.tidy();
    result = mixture({{&result, so_far}, {&part, range.share}});
    result.nulls *= so_far + range.share;
    for (auto& point : result.points) point.share *= so_far + range.share;
    for (auto& known : result.ranges) known.each *= so_far + range.share;
  }
  result.tidy();
  return result;
}

Column computed_column(const Slice& slice, const ExprPtr& expr, int id) {
  if (expr->is<Attribute>()) return slice.of(expr->column());
  const Attributes variables = slice.variables_in(referenced(expr));
  if (variables.empty()) return {share(constant(evaluate_at(*expr, {}), expr->type)), id};
  const Column& first = slice.of(variables[0]);
  if (variables.size() == 1) {
    return {.values = share(image_of(*expr, *first.values)),
            .variable = id,
            .derived_from = first.derived_from != 0 ? first.derived_from : first.variable,
            .source = first.source,
            .source_rows = first.source_rows};
  }
  RowDraw draw(slice);
  std::vector<Value> samples;
  for (std::size_t i = 0; i < kTrials; ++i) samples.push_back(draw.evaluate(*expr, i));
  double most = 1;
  for (const auto& read : variables)
    most = std::min(most * std::max(1.0, slice.of(read).values->distinct(slice.rows)), kContinuum);
  Distribution values{expr->type};
  add_like_samples(values, std::move(samples), 1, std::ceil(most));
  values.tidy();
  return {share(std::move(values)), id};
}

/// A function that cannot be seen into keeps the distribution of its first column.
Column unknown_column(const Slice& slice, const ExprPtr& call, int id) {
  if (call->calls(Op::Rand)) return {share(uniform(kDouble, 0, 1 / kContinuum, kContinuum)), id};
  const Attributes read = referenced(call);
  if (call->type == kBoolean) return {share(uniform(kBoolean, 0, 1, 2)), id};
  if (read.empty())
    return {share(uniform(call->type, 0, 1, call->calls(Op::MonotonicId) ? slice.rows : 1, {1, 1})), id};
  Column result = slice.of(read[0]);
  const bool keeps_numbers = !result.values->type.is_string() && !call->type.is_string();
  if (result.values->type != call->type) {
    result.values = share(keeps_numbers ? converted(*result.values, call->type)
                                        : uniform(call->type, 1, 1, result.values->distinct(slice.rows)));
    result.variable = id;
  }
  return result;
}

/// coalesce(a, b) as CASE WHEN a IS NOT NULL THEN a ELSE b END.
ExprPtr as_case(const ExprPtr& expr) {
  Exprs args;
  for (std::size_t i = 0; i + 1 < expr->args.size(); ++i)
    args.insert(args.end(), {predicate(Op::IsNotNull, {expr->args[i]}), expr->args[i]});
  args.push_back(expr->args.back());
  return call(Op::Case, expr->type, std::move(args));
}

void add_case_column(Relation& relation, const Exprs& args, const Attribute& as, Context& context) {
  Relation result;
  for (std::size_t i = 0; i < args.size(); i += 2) {
    const bool is_else = i + 1 == args.size();
    Relation branch = is_else ? relation : keep(relation, args[i], context);
    if (!is_else) relation = reject(relation, args[i], context);
    add_column(branch, {args[is_else ? i : i + 1], as}, context);
    result.add(std::move(branch));
  }
  result.limit_slices();
  relation = std::move(result);
}

std::optional<double> sole_number(const Distribution& values) {
  return values.points.size() == 1 && values.ranges.empty() && values.nulls == 0
             ? std::optional(values.points[0].number)
             : std::nullopt;
}

double mean_sequence_length(const Slice& slice, const Exprs& ends) {
  RowDraw draw(slice);
  double total = 0;
  for (std::size_t i = 0; i < 4 * kTrials; ++i) {
    const Value from = draw.evaluate(*ends[0], i), to = draw.evaluate(*ends[1], i);
    if (!is_null(from) && !is_null(to))
      total += std::abs(to_number(to, ends[1]->type) - to_number(from, ends[0]->type)) + 1;
  }
  return total / (4 * kTrials);
}

}  // namespace

ExprPtr with_unknowns_as_columns(const ExprPtr& expr, Relation& relation, Context& context) {
  return transform(expr, [&](const ExprPtr& part) {
    if (is_evaluable(part)) return part;
    const Attribute stand_in = context.temporary(part->type);
    for (auto& slice : relation.slices) slice.columns[stand_in.id] = unknown_column(slice, part, stand_in.id);
    return column(stand_in);
  });
}

void add_column(Relation& relation, const NamedExpr& item, Context& context) {
  if (item.expr->is<Attribute>() && item.expr->column() == item.as) return;
  if (item.expr->calls(Op::Case)) return add_case_column(relation, item.expr->args, item.as, context);
  if (item.expr->calls(Op::Coalesce)) return add_case_column(relation, as_case(item.expr)->args, item.as, context);
  const ExprPtr plain = with_unknowns_as_columns(item.expr, relation, context);
  for (auto& slice : relation.slices) slice.columns[item.as.id] = computed_column(slice, plain, item.as.id);
}

Relation exploded(const Relation& input, const Generate& generate, Context& context) {
  Relation relation = input;
  const Attribute& element = generate.elements.back();
  const ExprPtr& list = generate.generator->args[0];
  Exprs items = list->args;
  if (list->is<Literal>()) {
    for (const Value& item : items_of(list->value())) items.push_back(literal(item, element.type));
  }
  Attributes parts;
  for (const auto& arg : items)
    add_column(relation, {arg, parts.emplace_back(context.temporary(element.type))}, context);
  for (auto& slice : relation.slices) {
    std::vector<std::pair<const Distribution*, double>> ends;
    for (const auto& part : parts) ends.emplace_back(slice.of(part).values.get(), 1);
    Column column{.values = share(mixture(ends)),
                  .variable = element.id,
                  .is_exhaustive = true,
                  .derived_from = slice.of(parts[0]).derived_from,
                  .copies = static_cast<double>(parts.size())};
    if (list->calls(Op::Sequence)) {
      const auto from = sole_number(*ends[0].first), to = sole_number(*ends[1].first);
      column.copies = from && to ? std::abs(*to - *from) + 1 : mean_sequence_length(slice, items);
      if (const auto bounds = column.values->bounds())
        column.values = share(uniform(element.type, bounds->first, 1, bounds->second - bounds->first + 1));
    }
    slice.repeat(std::max(column.copies, generate.outer ? 1.0 : 0.0));
    slice.columns[element.id] = std::move(column);
  }
  relation.scale(1);
  return relation;
}

}  // namespace joinsim::profile
