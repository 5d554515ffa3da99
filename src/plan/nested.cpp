#include "plan/nested.h"

namespace joinsim {

std::optional<ColumnPart> part_read_by(const ExprPtr& expr) {
  if (expr->is<Attribute>()) return ColumnPart{expr->column()};
  const bool is_step = expr->calls(Op::Field) || expr->calls_named("map_values") ||
                       (takes_one_entry(*expr) && expr->args[1]->is<Literal>());
  auto part = is_step ? part_read_by(expr->args[0]) : std::nullopt;
  if (!part) return std::nullopt;
  const DataType& whole = expr->args[0]->type;
  if (whole.kind != Kind::Struct) {
    if (!part->is_listed) part->path.push_back(whole.fields().size() - 1);
    part->is_listed = !takes_one_entry(*expr);
  }
  if (expr->calls(Op::Field)) {
    const DataType& holder = whole.kind == Kind::Struct ? whole : whole.part(0);
    part->path.push_back(*holder.position_of(*as_constant<std::string>(expr->args[1])));
  }
  return part;
}

bool takes_one_entry(const Expr& expr) {
  return expr.calls(Op::Subscript) || expr.calls_named("element_at") || expr.calls_named("try_element_at");
}

int count_leaves(const DataType& type) {
  int leaves = type.is_nested() ? 0 : 1;
  for (const StructField& field : type.fields()) leaves += count_leaves(field.type);
  return leaves;
}

}  // namespace joinsim
