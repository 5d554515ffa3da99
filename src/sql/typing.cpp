#include "sql/typing.h"

#include <fmt/format.h>

#include "core/text.h"
#include "function/signature.h"
#include "plan/evaluate.h"
#include "plan/print.h"

namespace joinsim::sql {
namespace {

bool is_untyped(const ExprPtr& expr) { return expr->is<UserCall>() && !expr->as<UserCall>()->is_typed; }

std::string_view own_name(const ExprPtr& expr) {
  if (const auto* own = expr->as<LambdaVariable>()) return own->variable.name;
  if (expr->calls(Op::Field)) return *as_constant<std::string>(expr->args[1]);
  return expr->is<Attribute>() ? std::string_view(expr->column().name) : "";
}

Operand operand_of(const ExprPtr& expr) {
  const bool is_lambda = expr->is<Lambda>();
  return {expr->type, expr->is<Literal>() ? &expr->value() : nullptr, is_untyped(is_lambda ? expr->args[0] : expr),
          own_name(expr), is_lambda};
}

/// What `find` gives for the arguments' operands. A mismatch names the argument at fault.
template <typename Find>
auto with_operands(const Exprs& args, Find find) {
  std::vector<Operand> operands;
  operands.reserve(args.size());
  for (const ExprPtr& arg : args) operands.push_back(operand_of(arg));
  try {
    return find(operands);
  } catch (const TypeMismatch& mismatch) {
    if (!mismatch.operand) throw;
    const ExprPtr& arg = args[*mismatch.operand];
    throw TypeMismatch(fmt::format("{} is of type {}, where {} is needed", to_plain_string(arg), to_string(arg->type),
                                   mismatch.what()));
  }
}

}  // namespace

const Function* find_generator(std::string_view name) {
  constexpr std::string_view kOuterSuffix = "_outer";
  std::string own = lower(name);
  if (own.ends_with(kOuterSuffix)) own.resize(own.size() - kOuterSuffix.size());
  const Function* function = find_function(own);
  return function != nullptr && function->kind == FunctionKind::Generator ? function : nullptr;
}

ExprPtr cast_to(const ExprPtr& expr, const DataType& type) {
  if (expr->type == type) return expr;
  if (expr->is<Lambda>()) return make_expr(expr->form, type, {cast_to(expr->args[0], type)});
  return is_untyped(expr) ? make_expr(expr->form, type, expr->args) : call(Op::Cast, type, {expr});
}

ExprPtr checked_cast(const ExprPtr& expr, const DataType& type, bool is_try) {
  if (!is_untyped(expr) && !can_cast(expr->type, type))
    throw TypeMismatch(fmt::format("type {} cannot be cast to {}", to_string(expr->type), to_string(type)));
  if (!is_try || is_untyped(expr) || expr->type == type) return cast_to(expr, type);
  return make_expr(Call{find_function("<try_cast>"), "try_cast"}, type, {expr});
}

std::vector<DataType> typed_variables(const Function& function, const Exprs& args, std::size_t position,
                                      std::size_t count, const Semantics& semantics) {
  return with_operands(
      args, [&](const auto& operands) { return variable_types(function, operands, position, count, semantics.ansi); });
}

ExprPtr typed_call(Call call, Exprs args, const Semantics& semantics) {
  // A schema decides the result's type, and may be worked out, as by schema_of_json().
  for (ExprPtr& arg : args) {
    if (call.function->effort != Effort::Parse || call.function->type_rule == nullptr || !arg->type.is_string())
      continue;
    if (auto text = constant_value(arg, semantics.ansi)) arg = literal(std::move(*text), kString);
  }
  const Typing typing =
      with_operands(args, [&](const auto& operands) { return typing_of(*call.function, operands, semantics.ansi); });
  const TimeZone& zone = semantics.clock.zone;
  for (std::size_t i = 0; i < args.size(); ++i) args[i] = cast_to(args[i], in_zone(typing.operands[i], zone));
  if (call.function->stands_for == Op::Cast) return cast_to(args[0], in_zone(typing.result, zone));
  if (call.function->stands_for != Op::Other) call.function = &function_of(call.function->stands_for);
  if (call.function->op != Op::Other) call.name = call.function->name();
  call.clock = semantics.clock;
  return make_expr(std::move(call), in_zone(typing.result, zone), std::move(args));
}

}  // namespace joinsim::sql
