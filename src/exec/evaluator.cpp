#include "exec/evaluator.h"

#include <algorithm>

#include "core/random.h"
#include "data/digits.h"
#include "exec/kernels.h"
#include "plan/evaluate.h"

namespace joinsim::exec {
namespace {

Column row_by_row(const DataType& type, std::size_t count, const std::function<Value(std::size_t)>& value_at) {
  Column out = Column::make(type, count, true);
  const auto heap = std::make_shared<data::TextHeap>();
  if (!type.has_fixed_width()) out.texts = heap;
  for (std::size_t i = 0; i < count; ++i) out.set(i, value_at(i), *heap);
  out.drop_unused_nulls();
  return out;
}

/// For a function of one column. A row seldom calls it if an earlier one holds the very same bits, as dates and
/// categories mostly do.
Column value_by_value(const DataType& type, const Column& argument, const std::function<Value(std::size_t)>& value_at) {
  constexpr int kSlotBits = 13;
  const std::size_t width = data::width_of(argument.type);
  if (width > sizeof(std::uint64_t) || argument.size < kBatchRows) return row_by_row(type, argument.size, value_at);
  const auto bits_at = [&](std::size_t row) -> std::uint64_t {
    return width == 8   ? data::word_at(argument.as<char>() + 8 * row)
           : width == 4 ? argument.as<std::uint32_t>()[row]
                        : argument.as<Flag>()[row];
  };
  std::vector<Row> slots((1 << kSlotBits) + 1, kNoRow), called_rows, results(argument.size);
  for (std::size_t row = 0; row < argument.size; ++row) {
    const bool is_null = argument.is_null(row);
    Row& result = is_null ? slots.back() : slots[bits_at(row) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)];
    if (result == kNoRow || (!is_null && bits_at(called_rows[result]) != bits_at(row))) {
      result = called_rows.size();
      called_rows.push_back(row);
    }
    results[row] = result;
  }
  return take(row_by_row(type, called_rows.size(), [&](std::size_t i) { return value_at(called_rows[i]); }), results);
}

}  // namespace

Evaluator::Evaluator(const NodePtr& plan, bool ansi, std::uint64_t seed) : ansi_(ansi) {
  const auto give_stream = [&](const Expr& expr) {
    if (expr.summary.is_random) random_streams_.emplace(&expr, random_bits(~seed, random_streams_.size()));
  };
  for_each_node(plan, [&](const NodePtr& node) {
    for (const ExprPtr& expr : expressions_of(*node)) for_each_part(expr, give_stream);
  });
}

Column Evaluator::compute(const ExprPtr& expr, const Relation& relation, data::Buffer room) const {
  if (expr->is<Attribute>()) return relation.columns.at(expr->column().id);
  const auto part = [&](std::size_t begin, std::size_t count) {
    return evaluate_batch(*expr, {relation, begin, count}, nullptr);
  };
  if (relation.rows == 0 || relation.rows > kMorselRows)
    return data::assemble(expr->type, relation.rows, part, std::move(room));
  Column only = part(0, relation.rows);
  only.type = expr->type;
  only.drop_unused_nulls();
  return only;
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
      return in_batch(expr, batch, i);
    });
  }
}

Column Evaluator::eagerly(const Expr& expr, const Batch& batch) const {
  return match<Column>(
      expr.form,
      [&](const Attribute& column) { return batch.relation.columns.at(column.id).slice(batch.begin, batch.count); },
      [&](const Literal& literal) { return Column::repeated(expr.type, literal.value, batch.count); },
      [&](const Call&) { return called(expr, batch); },
      [&](const OneOf<UserCall, Lambda, LambdaVariable, OuterReference, Subquery, RuntimeFilter> auto&) {
        return Column::repeated(expr.type, leaf(expr, batch, 0), batch.count);
      });
}

Column Evaluator::called(const Expr& call, const Batch& batch) const {
  if (call.takes_lambda())
    return row_by_row(call.type, batch.count, [&](std::size_t i) { return in_batch(call, batch, i); });
  if (has_constant_kernel(call)) {
    if (auto result = apply_constant_kernel(call, eagerly(*call.args[0], batch))) return std::move(*result);
  }
  // A constant list would be unpacked again for every row, so it never becomes a column.
  const auto is_list = [](const ExprPtr& arg) { return arg->is<Literal>() && arg->type.is_nested(); };
  std::vector<Column> args;
  std::vector<Value> values;
  for (const ExprPtr& arg : call.args) {
    args.push_back(is_list(arg) ? Column() : eagerly(*arg, batch));
    values.push_back(arg->is<Literal>() ? arg->value() : Value());
  }
  if (std::ranges::none_of(call.args, is_list)) {
    if (auto result = apply_kernel(call.op(), call.type, args)) return std::move(*result);
  }
  const auto value_at = [&](std::size_t i) {
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (!call.args[k]->is<Literal>()) values[k] = args[k].at(i);
    }
    return joinsim::apply(call, values, ansi_, chance_of(call, batch, i));
  };
  const auto varies = [](const ExprPtr& arg) { return !arg->is<Literal>(); };
  if (is_random_call(call) || std::ranges::count_if(call.args, varies) != 1)
    return row_by_row(call.type, batch.count, value_at);
  return value_by_value(call.type, args[std::ranges::find_if(call.args, varies) - call.args.begin()], value_at);
}

Value Evaluator::of_row(const Expr& expr, const Relation& relation, std::size_t row) const {
  return in_batch(expr, {relation, row, 1}, 0);
}

Value Evaluator::in_batch(const Expr& expr, const Batch& batch, std::size_t i) const {
  const auto supply = [&](const Expr& part) { return leaf(part, batch, i); };
  return evaluate(expr, std::cref(supply), ansi_, chance_of(expr, batch, i));
}

Value Evaluator::leaf(const Expr& expr, const Batch& batch, std::size_t i) const {
  return match<Value>(
      expr.form, [&](const Attribute& column) { return batch.relation.columns.at(column.id).at(batch.begin + i); },
      [&](const Call&) {
        std::vector<Value> args;
        for (const ExprPtr& arg : expr.args) args.push_back(in_batch(*arg, batch, i));
        return joinsim::apply(expr, args, ansi_, chance_of(expr, batch, i));
      },
      [](const RuntimeFilter&) { return truth(true); },
      [](const OneOf<Literal, UserCall, Lambda, LambdaVariable, OuterReference, Subquery> auto&) -> Value {
        throw std::logic_error("check_executable() lets no such leaf through");
      });
}

Chance Evaluator::chance_of(const Expr& call, const Batch& batch, std::size_t i) const {
  const std::uint64_t number = batch.numbered_from + batch.begin + i;
  return call.summary.is_random ? Chance{number, random_bits(random_streams_.at(&call), number)} : Chance();
}

}  // namespace joinsim::exec
