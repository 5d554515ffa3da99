#include "plan/join_keys.h"

#include <algorithm>
#include <limits>

#include "function/coercion.h"

namespace joinsim {
namespace {

/// The operands of an equality as (left side, right side), if each reads one side alone.
std::optional<std::pair<ExprPtr, ExprPtr>> key_pair(const Expr& equality, const Node& join) {
  const auto belongs_to = [&](const ExprPtr& expr, const NodePtr& side) {
    const Attributes read = referenced(expr);
    return !read.empty() && std::ranges::all_of(read, [&](const Attribute& a) {
      return std::ranges::find(side->output, a) != side->output.end();
    });
  };
  for (const int first : {0, 1}) {
    if (belongs_to(equality.args[first], join.children[0]) && belongs_to(equality.args[1 - first], join.children[1])) {
      return std::pair(equality.args[first], equality.args[1 - first]);
    }
  }
  return std::nullopt;
}

Value zero_of(const DataType& type) {
  if (type.is_bytes()) return std::string();
  if (!type.is_nested()) return from_number(0, type);
  std::vector<Value> fields;
  for (std::size_t i = 0; type.kind == Kind::Struct && i < type.fields().size(); ++i)
    fields.push_back(zero_of(type.part(i)));
  return Nested(std::move(fields));
}

void add_null_safe_keys(const ExprPtr& key, Exprs& keys) {
  keys.push_back(call(Op::Coalesce, key->type, {key, literal(zero_of(key->type), key->type)}));
  keys.push_back(predicate(Op::IsNull, {key}));
}

}  // namespace

JoinKeys split_join_keys(const Node& join) {
  JoinKeys keys;
  Exprs residual;
  for (const auto& part : conjuncts(join.as<Join>()->condition)) {
    const auto pair = part->calls(Op::Equal, Op::NullSafeEqual) ? key_pair(*part, join) : std::nullopt;
    if (!pair) {
      residual.push_back(part);
    } else if (part->calls(Op::Equal)) {
      keys.left.push_back(pair->first);
      keys.right.push_back(pair->second);
    } else {
      add_null_safe_keys(pair->first, keys.left);
      add_null_safe_keys(pair->second, keys.right);
    }
  }
  keys.residual = conjunction(residual);
  return keys;
}

std::optional<JoinKeys> null_aware_keys(const Node& join) {
  const ExprPtr& condition = join.as<Join>()->condition;
  if (join.as<Join>()->type != JoinType::LeftAnti || !condition || !condition->calls(Op::Or)) return std::nullopt;
  const ExprPtr& equality = condition->args[0];
  if (!equality->calls(Op::Equal) || !same_expr(condition->args[1], predicate(Op::IsNull, {equality})))
    return std::nullopt;
  const auto pair = key_pair(*equality, join);
  return pair ? std::optional(JoinKeys{{pair->first}, {pair->second}}) : std::nullopt;
}

bool is_cast_with_loss(const ExprPtr& key) {
  if (!key->calls(Op::Cast) || !key->type.is_floating()) return false;
  const DataType& from = key->args[0]->type;
  const int digits =
      key->type.kind == Kind::Float ? std::numeric_limits<float>::digits10 : std::numeric_limits<double>::digits10;
  return from.is_string() || as_decimal(from).precision > digits;
}

bool can_broadcast_side(JoinType type, Side side) { return can_hash_side(type, side) && !preserves(type, side); }
bool can_hash_side(JoinType type, Side side) { return side == Side::Right || !is_left_existence(type); }

}  // namespace joinsim
