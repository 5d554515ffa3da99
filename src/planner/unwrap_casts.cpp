#include "planner/unwrap_casts.h"

#include <algorithm>

#include "core/error.h"
#include "function/cast.h"
#include "function/coercion.h"

namespace joinsim::planner {
namespace {

/// Whether it is a cast that keeps all values apart and in order.
bool widens(const Expr& cast) {
  if (!cast.calls(Op::Cast)) return false;
  const DataType &from = cast.args[0]->type, &to = cast.type;
  if (from.kind == Kind::Date) return to.kind == Kind::Timestamp;
  if (from.is_integer() && to.is_integer()) return is_narrower(from, to);
  if (from.is_integer() && to.kind == Kind::Double) return from.kind != Kind::Long;
  const DataType digits = as_decimal(from);
  return digits.kind == Kind::Decimal && to.kind == Kind::Decimal && digits.scale <= to.scale &&
         digits.precision - digits.scale <= to.precision - to.scale;
}

/// The narrow type's value that is next to a constant, with nothing of that type between them.
struct Neighbour {
  Value value;    // NULL if the constant lies beyond the type's range
  int order = 0;  // of the constant against it; beyond the range, the constant's sign
};

Neighbour neighbour_of(const Value& constant, const Expr& cast) {
  const DataType &narrow = cast.args[0]->type, &wide = cast.type;
  try {
    Value value = cast_value(constant, wide, narrow, true);
    const int order = compare(constant, cast_value(value, narrow, wide, true));
    return {std::move(value), order};
  } catch (const InputError&) {
    return {{}, to_number(constant, wide) < 0 ? -1 : 1};
  }
}

/// That result, but NULL for NULL as any comparison is.
ExprPtr unless_null(bool result, const ExprPtr& value) {
  const ExprPtr test = predicate(result ? Op::IsNotNull : Op::IsNull, {value});
  return predicate(result ? Op::Or : Op::And, {test, literal({}, kBoolean)});
}

ExprPtr unwrapped_list(const ExprPtr& test) {
  const Expr& cast = *test->args[0];
  Exprs args = cast.args;
  for (std::size_t i = 1; i < test->args.size(); ++i) {
    Neighbour next = neighbour_of(test->args[i]->value(), cast);
    if (next.order == 0) args.push_back(literal(std::move(next.value), args[0]->type));
  }
  return args.size() > 1 ? with_args(test, std::move(args)) : unless_null(false, args[0]);
}

}  // namespace

ExprPtr unwrap_cast(const ExprPtr& test) {
  const auto is_present = [](const ExprPtr& arg) { return arg->is<Literal>() && !is_null(arg->value()); };
  if (!widens(*test->args[0]) || !std::all_of(test->args.begin() + 1, test->args.end(), is_present)) return test;
  if (test->calls(Op::In)) return unwrapped_list(test);
  const ExprPtr& bare = test->args[0]->args[0];
  const Neighbour next = neighbour_of(test->args[1]->value(), *test->args[0]);
  const ExprPtr bound = literal(next.value, bare->type);
  if (next.order == 0) return predicate(test->op(), {bare, bound});
  if (test->calls(Op::NullSafeEqual)) return literal(truth(false), kBoolean);
  if (test->calls(Op::Equal)) return unless_null(false, bare);
  const bool wants_less = test->calls(Op::Less, Op::LessOrEqual), is_above = next.order > 0;
  if (is_null(next.value)) return unless_null(wants_less == is_above, bare);
  if (wants_less) return predicate(is_above ? Op::LessOrEqual : Op::Less, {bare, bound});
  return predicate(is_above ? Op::Greater : Op::GreaterOrEqual, {bare, bound});
}

}  // namespace joinsim::planner
