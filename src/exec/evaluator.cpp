#include "exec/evaluator.h"

#include <algorithm>

#include "core/random.h"
#include "exec/kernels.h"
#include "plan/evaluate.h"

namespace joinsim::exec {
namespace {

Column row_by_row(DataType type, std::size_t count, const std::function<Value(std::size_t)>& value_at) {
  Column out = Column::make(type, count, true);
  const auto heap = std::make_shared<data::TextHeap>();
  if (type.is_string()) out.texts = heap;
  for (std::size_t i = 0; i < count; ++i) out.set(i, value_at(i), *heap);
  out.drop_unused_nulls();
  return out;
}

}  // namespace

Evaluator::Evaluator(const NodePtr& plan, bool ansi, std::uint64_t seed) : ansi_(ansi) {
  const auto give_stream = [&](const Expr& expr) {
    if (expr.op == Op::Rand) random_streams_.emplace(&expr, random_bits(~seed, random_streams_.size()));
    return false;
  };
  for_each_node(plan, [&](const NodePtr& node) {
    for (const ExprPtr& expr : expressions_of(*node)) contains(expr, give_stream);
  });
}

Column Evaluator::compute(const ExprPtr& expr, const Relation& relation, data::Buffer room) const {
  if (expr->op == Op::Column) return relation.columns.at(expr->column.id);
  const auto part = [&](std::size_t begin, std::size_t count) {
    return evaluate_batch(*expr, {relation, begin, count}, nullptr);
  };
  return data::assemble(expr->type, relation.rows, part, std::move(room));
}

std::vector<Column> Evaluator::compute(const Exprs& exprs, const Relation& relation) const {
  std::vector<Column> results;
  results.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) results.push_back(compute(expr, relation));
  return results;
}

void Evaluator::test(const Expr& condition, const Batch& batch, Flag* passing) const {
  const Column holds = evaluate_batch(condition, batch, passing);
  std::transform(passing, passing + batch.count, holds.as<Flag>(), passing, std::bit_and());
  if (!holds.nulls) return;
  std::transform(passing, passing + batch.count, holds.null_flags(), passing, std::greater());
}

/// Working a column at a time also evaluates arguments that Spark would skip, such as the other branch of a CASE. So an
/// error counts only if it comes again row by row.
Column Evaluator::evaluate_batch(const Expr& expr, const Batch& batch, const Flag* wanted) const {
  try {
    return eagerly(expr, batch);
  } catch (const InputError&) {
    return row_by_row(expr.type, batch.count, [&](std::size_t i) {
      if (wanted != nullptr && wanted[i] == 0) return Value();
      return evaluate(
          expr, [&](const Expr& part) { return leaf(part, batch, i); }, ansi_);
    });
  }
}

Column Evaluator::eagerly(const Expr& expr, const Batch& batch) const {
  if (expr.op == Op::Column) return batch.relation.columns.at(expr.column.id).slice(batch.begin, batch.count);
  if (expr.op == Op::Literal) return Column::repeated(expr.type, expr.value, batch.count);
  if (expr.op > Op::DateTrunc) {
    return row_by_row(expr.type, batch.count, [&](std::size_t i) { return leaf(expr, batch, i); });
  }
  std::vector<Column> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(eagerly(*arg, batch));
  if (auto result = apply_kernel(expr, args)) return std::move(*result);
  std::vector<Value> values(args.size());
  return row_by_row(expr.type, batch.count, [&](std::size_t i) {
    std::ranges::transform(args, values.begin(), [&](const Column& arg) { return arg.at(i); });
    return joinsim::apply(expr, values, ansi_);
  });
}

Value Evaluator::leaf(const Expr& expr, const Batch& batch, std::size_t i) const {
  const std::uint64_t number = batch.numbered_from + batch.begin + i;
  switch (expr.op) {
    case Op::Column: return batch.relation.columns.at(expr.column.id).at(batch.begin + i);
    case Op::Rand: return random_unit(random_streams_.at(&expr), number);
    case Op::MonotonicId: return static_cast<std::int64_t>(number);
    default: return truth(true);  // A runtime filter only saves work. Every other leaf was refused beforehand.
  }
}

}  // namespace joinsim::exec
