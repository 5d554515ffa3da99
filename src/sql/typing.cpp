#include "sql/typing.h"

#include <fmt/format.h>

#include "function/signature.h"
#include "plan/print.h"

namespace joinsim::sql {
namespace {

bool is_untyped(const ExprPtr& expr) { return expr->is<UserCall>() && !expr->as<UserCall>()->is_typed; }

Operand operand_of(const ExprPtr& expr) {
  return {expr->type, expr->is<Literal>() ? &expr->value() : nullptr, is_untyped(expr),
          expr->is<Attribute>() ? std::string_view(expr->column().name) : ""};
}

Typing typing_or_explanation(const Function& function, const Exprs& args, bool ansi) {
  std::vector<Operand> operands;
  operands.reserve(args.size());
  for (const ExprPtr& arg : args) operands.push_back(operand_of(arg));
  try {
    return typing_of(function, operands, ansi);
  } catch (const TypeMismatch& mismatch) {
    if (!mismatch.operand) throw;
    const ExprPtr& arg = args[*mismatch.operand];
    throw TypeMismatch(fmt::format("{} is of type {}, where {} is needed", to_plain_string(arg), to_string(arg->type),
                                   mismatch.what()));
  }
}

}  // namespace

ExprPtr cast_to(const ExprPtr& expr, const DataType& type) {
  if (expr->type == type) return expr;
  return is_untyped(expr) ? make_expr(expr->form, type, expr->args) : call(Op::Cast, type, {expr});
}

ExprPtr checked_cast(const ExprPtr& expr, const DataType& type) {
  if (!is_untyped(expr) && !can_cast(expr->type, type))
    throw TypeMismatch(fmt::format("type {} cannot be cast to {}", to_string(expr->type), to_string(type)));
  return cast_to(expr, type);
}

ExprPtr typed_call(Call call, Exprs args, const Semantics& semantics) {
  const Typing typing = typing_or_explanation(*call.function, args, semantics.ansi);
  const TimeZone& zone = semantics.clock.zone;
  for (std::size_t i = 0; i < args.size(); ++i) args[i] = cast_to(args[i], in_zone(typing.operands[i], zone));
  if (call.function->stands_for == Op::Cast) return cast_to(args[0], in_zone(typing.result, zone));
  if (call.function->stands_for != Op::Other) call.function = &function_of(call.function->stands_for);
  if (call.function->op != Op::Other) call.name = call.function->name();
  call.clock = semantics.clock;
  return make_expr(std::move(call), in_zone(typing.result, zone), std::move(args));
}

}  // namespace joinsim::sql
