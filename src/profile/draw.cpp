#include "profile/draw.h"

#include <array>
#include <cmath>

#include "core/random.h"
#include "function/unmatched.h"
#include "plan/evaluate.h"

namespace joinsim::profile {

double even_unit(std::size_t dimension, std::size_t index) {
  constexpr std::array kPrimes{5, 2, 3, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  const double step = dimension == 0 ? (std::sqrt(5.0) - 1) / 2 : std::sqrt(kPrimes[dimension % kPrimes.size()]);
  const double position = (static_cast<double>(index) + 0.5) * step;
  return position - std::floor(position);
}

Value RowDraw::evaluate(const Expr& expr, std::size_t index) {
  return evaluate_leniently(expr, [&](const Expr& part) { return leaf(part, index); });
}

bool RowDraw::can_evaluate(const Expr& expr) {
  constexpr std::size_t kRows = 3;
  for (std::size_t index = 0; index < kRows; ++index) {
    try {
      joinsim::evaluate(
          expr, [&](const Expr& part) { return leaf(part, index); }, false);
    } catch (const Unmatched&) {
      return false;
    } catch (const InputError&) {
      continue;
    }
  }
  return true;
}

Value RowDraw::leaf(const Expr& part, std::size_t index) {
  if (part.is<Attribute>()) return value_of(slice_.of(part.column()), index);
  if (!is_random_call(part) || !part.function()->has_evaluator()) return {};
  std::vector<Value> args;
  for (const ExprPtr& arg : part.args) args.push_back(evaluate(*arg, index));
  return joinsim::apply(part, args, false, {index, random_bits(part.summary.hash, index)});
}

Value RowDraw::value_of(const Column& column, std::size_t index) {
  const Column* base = column.offset ? slice_.find_variable(column.offset->base) : nullptr;
  if (base == nullptr || base->variable == column.variable)
    return column.values->quantile(unit(column.variable, index));
  const Value start = base->values->quantile(unit(base->variable, index));
  if (is_null(start)) return {};
  const double amount = std::get<double>(column.offset->amount->quantile(unit(column.variable, index)));
  return column.values->value_at(base->values->number_of(start) + amount);
}

double RowDraw::unit(int variable, std::size_t index) {
  return even_unit(dimensions_.try_emplace(variable, dimensions_.size()).first->second, index);
}

}  // namespace joinsim::profile
