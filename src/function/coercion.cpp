#include "function/coercion.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/interval.h"

namespace joinsim {
namespace {

DataType with_string(const DataType& other, bool ansi) {
  if (other.is_integer()) return ansi ? kLong : other;
  if (other.is_numeric()) return !ansi && other.kind == Kind::Decimal && other.scale == 0 ? other : kDouble;
  return other;
}

DataType common_number(const DataType& narrow, const DataType& wide, bool ansi) {
  if (wide.kind == Kind::Float && (ansi || narrow.kind == Kind::Decimal)) return kDouble;
  if (wide.kind != Kind::Decimal) return wide;
  const DataType other = as_decimal(narrow);
  return bounded_decimal(std::max(other.precision - other.scale, wide.precision - wide.scale),
                         std::max(other.scale, wide.scale));
}

bool nest_alike(const DataType& a, const DataType& b) {
  return a.is_nested() && a.kind == b.kind && a.fields().size() == b.fields().size();
}

DataType widened_parts(const DataType& a, const DataType& b, Widen widen, bool ansi) {
  std::vector<DataType> parts;
  for (std::size_t i = 0; i < a.fields().size(); ++i) parts.push_back(widen(a.part(i), b.part(i), ansi));
  return with_parts(a, parts);
}

bool all_parts(const DataType& from, const DataType& to, bool (*test)(const DataType&, const DataType&)) {
  return nest_alike(from, to) &&
         std::ranges::equal(from.fields(), to.fields(), test, &StructField::type, &StructField::type);
}

}  // namespace

DataType common_type(const DataType& a, const DataType& b, bool ansi) {
  if (a == b || b.kind == Kind::Null) return a;
  if (a.kind == Kind::Null) return b;
  if (a.is_variant || b.is_variant)
    throw TypeMismatch("a variant needs a cast, such as ::string, to meet another type");
  if (nest_alike(a, b)) return widened_parts(a, b, common_type, ansi);
  if (a.is_string() && !b.is_nested()) return with_string(b, ansi);
  if (b.is_string() && !a.is_nested()) return with_string(a, ansi);
  if (a.is_temporal() && b.is_temporal()) return a == kDate || b == kTimestamp ? b : a;
  if (a.is_interval() && a.kind == b.kind) return wider_interval(a, b);
  if (!a.is_numeric() || !b.is_numeric())
    throw TypeMismatch(fmt::format("types {} and {} do not go together", to_string(a), to_string(b)));
  return is_narrower(a, b) ? common_number(a, b, ansi) : common_number(b, a, ansi);
}

DataType wider_type(const DataType& a, const DataType& b, bool ansi) {
  if (nest_alike(a, b)) return widened_parts(a, b, wider_type, ansi);
  const bool text_wins = !ansi && (a.is_string() || b.is_string()) && !a.is_nested() && !b.is_nested();
  return text_wins ? kString : common_type(a, b, ansi);
}

DataType unify(std::span<const Operand> operands, std::span<const std::size_t> positions, Widen widen, Typing& typing,
               bool ansi) {
  DataType type = kVoid;
  for (const std::size_t i : positions) {
    if (!operands[i].is_untyped) type = widen(type, typing.operands[i], ansi);
  }
  for (const std::size_t i : positions) {
    if (type.kind == Kind::Null) type = typing.operands[i];
  }
  for (const std::size_t i : positions) typing.operands[i] = type;
  return type;
}

DataType as_decimal(const DataType& type) {
  if (!type.is_integer()) return type;
  const int bytes = default_size(type);
  return {Kind::Decimal, bytes == 1 ? 3 : bytes * 5 / 2, 0};
}

DataType bounded_decimal(int whole_digits, int scale, int least_scale) {
  if (whole_digits + scale <= DataType::kMaxPrecision) return {Kind::Decimal, std::max(whole_digits + scale, 1), scale};
  return {Kind::Decimal, DataType::kMaxPrecision,
          std::max(DataType::kMaxPrecision - whole_digits, std::min(scale, least_scale))};
}

DataType as_number(std::span<const Operand> operands, std::size_t position) {
  const Operand& operand = operands[position];
  if (operand.type.is_numeric()) return operand.type;
  if (operand.type.is_string() || operand.type.kind == Kind::Null || operand.is_untyped) return kDouble;
  throw TypeMismatch(position, "a number");
}

bool casts_implicitly(const DataType& from, const DataType& to) {
  if (from == to || from.kind == Kind::Null) return true;
  if (from.is_nested() || to.is_nested()) return all_parts(from, to, casts_implicitly);
  if (from.is_string()) return to.kind != Kind::Boolean && !to.is_variant;
  return to.is_string() || (from.is_numeric() && to.is_numeric()) || (from.is_temporal() && to.is_temporal()) ||
         (from.is_interval() && from.kind == to.kind);
}

bool can_cast(const DataType& from, const DataType& to) {
  if (to.is_string() || casts_implicitly(from, to)) return true;
  if (from.is_variant) return !to.is_interval();
  if (to.is_variant) return from.kind == Kind::Array ? can_cast(from.part(0), to) : !from.is_nested();
  if (from.is_nested() || to.is_nested()) return all_parts(from, to, can_cast);
  if (from.is_interval() || to.is_interval()) return from.is_integer() || to.is_integer();
  const auto is_a_number_inside = [](const DataType& type) {
    return type.is_numeric() || type == kBoolean || type == kTimestamp;
  };
  return (from.is_string() || is_a_number_inside(from)) && is_a_number_inside(to);
}

}  // namespace joinsim
