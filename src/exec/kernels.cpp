#include "exec/kernels.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "exec/text_kernels.h"

namespace joinsim::exec {
namespace {

template <typename Out, typename A, typename B, typename Combine>
void combine_rows(const A* __restrict a, const B* __restrict b, Out* __restrict out, std::size_t count,
                  Combine combine) {
  for (std::size_t i = 0; i < count; ++i) out[i] = combine(a[i], b[i]);
}

data::Buffer either_null(const Column& a, const Column& b) {
  if (!a.nulls || !b.nulls) return a.nulls ? a.nulls : b.nulls;
  const Array<Flag> nulls(a.size);
  combine_rows(a.null_flags(), b.null_flags(), nulls.data(), a.size, std::bit_or());
  return nulls.buffer();
}

/// A column for the results of an operator that gives NULL for any NULL argument.
Column result_for(DataType type, const Column& a, const Column& b) {
  Column out = Column::make(type, a.size);
  out.nulls = either_null(a, b);
  return out;
}

template <typename Stored>
const Stored& comparable(const Stored& value) {
  return value;
}
std::uint64_t comparable(double value) { return data::word_of(value); }

Column negation(const Column& flags) {
  Column out = result_for(kBoolean, flags, Column());
  std::transform(flags.as<Flag>(), flags.as<Flag>() + flags.size, out.as<Flag>(), [](Flag flag) { return flag ^ 1; });
  return out;
}

Column comparison(Op op, const Column& a, const Column& b) {
  if (op == Op::Greater || op == Op::GreaterOrEqual) return comparison(mirrored(op), b, a);
  if (op == Op::LessOrEqual) return negation(comparison(Op::Less, b, a));
  Column out = result_for(kBoolean, a, b);
  data::with_storage(a.type, [&]<typename Stored>(Stored) {
    const auto compare_with = [&](auto holds) {
      combine_rows(a.as<Stored>(), b.as<Stored>(), out.as<Flag>(), a.size,
                   [&](const Stored& x, const Stored& y) { return holds(comparable(x), comparable(y)); });
    };
    op == Op::Less ? compare_with(std::less()) : compare_with(std::equal_to());
  });
  if (op != Op::NullSafeEqual || !out.nulls) return out;
  for (std::size_t i = 0; i < out.size; ++i) {
    if (out.is_null(i)) out.as<Flag>()[i] = a.is_null(i) == b.is_null(i);
  }
  out.nulls = nullptr;
  return out;
}

Column null_marks(const Column& column) {
  return column.nulls ? Column{kBoolean, column.size, column.nulls}
                      : Column::repeated(kBoolean, truth(false), column.size);
}

/// AND or OR, in three-valued logic: `decisive` on either side settles the result.
Column connective(Flag decisive, const Column& a, const Column& b) {
  Column out = Column::make(kBoolean, a.size, a.nulls || b.nulls);
  if (!out.nulls) {
    combine_rows(a.as<Flag>(), b.as<Flag>(), out.as<Flag>(), a.size,
                 [=](Flag x, Flag y) { return (x & y) | ((x | y) & decisive); });
    return out;
  }
  for (std::size_t i = 0; i < a.size; ++i) {
    const bool settled =
        (!a.is_null(i) && a.as<Flag>()[i] == decisive) || (!b.is_null(i) && b.as<Flag>()[i] == decisive);
    out.as<Flag>()[i] = settled ? decisive : decisive ^ 1;
    out.null_flags()[i] = !settled && (a.is_null(i) || b.is_null(i));
  }
  return out;
}

/// `then` where `condition` is true, and `otherwise` elsewhere.
Column choice(const Column& condition, const Column& then, const Column& otherwise) {
  Column out = Column::make(then.type, then.size, then.nulls || otherwise.nulls);
  out.texts = data::texts_of(std::array{then, otherwise});
  data::with_storage(out.type, [&]<typename Stored>(Stored) {
    for (std::size_t i = 0; i < out.size; ++i) {
      const Column& chosen = condition.as<Flag>()[i] != 0 && !condition.is_null(i) ? then : otherwise;
      out.as<Stored>()[i] = chosen.as<Stored>()[i];
      if (out.nulls) out.null_flags()[i] = chosen.is_null(i);
    }
  });
  return out;
}

template <typename Number>
bool fails(Op op, Number a, Number b, Number& result) {
  if constexpr (std::is_floating_point_v<Number>) {
    result = op == Op::Add ? a + b : op == Op::Subtract ? a - b : op == Op::Multiply ? a * b : a / b;
    return op == Op::Divide && b == 0;
  } else {
    switch (op) {
      case Op::Add: return __builtin_add_overflow(a, b, &result);
      case Op::Subtract: return __builtin_sub_overflow(a, b, &result);
      case Op::Multiply: return __builtin_mul_overflow(a, b, &result);
      default:
        result = b > 0 ? a % b : 0;
        if (op == Op::Pmod && result < 0) result += b;
        return b <= 0;
    }
  }
}

template <typename Number>
std::optional<Column> arithmetic_of(Op op, const DataType& type, const Column& a, const Column& b) {
  Column out = result_for(type, a, b);
  const Number* const x = a.as<Number>();
  const Number* const y = b.as<Number>();
  auto* const results = out.as<Number>();
  for (std::size_t i = 0; i < out.size; ++i) {
    if (fails(op, x[i], y[i], results[i]) && !out.is_null(i)) return std::nullopt;
  }
  return out;
}

/// Reads a column of decimals or integers.
struct DigitsAt {
  explicit DigitsAt(const Column& column) : values(column.values.get()), width(data::width_of(column.type)) {}

  [[gnu::always_inline]] Int128 operator()(std::size_t i) const {
    if (width == sizeof(Int128)) return reinterpret_cast<const Int128*>(values)[i];
    return width == sizeof(std::int64_t) ? reinterpret_cast<const std::int64_t*>(values)[i]
                                         : reinterpret_cast<const std::int32_t*>(values)[i];
  }

  const std::byte* values;
  std::size_t width;
};

/// Fills a decimal column with `digits_of(row, digits)`, which returns whether it overflowed.
template <typename Digits>
std::optional<Column> exact_decimals(Column out, Digits digits_of) {
  const Int128 limit = power_of_ten(out.type.precision);
  const bool is_wide = out.type.is_wide_decimal();
  std::byte* const values = out.values.get();
  for (std::size_t i = 0, rows = out.size; i < rows; ++i) {
    Int128 digits = 0;
    if ((digits_of(i, digits) || digits >= limit || digits <= -limit) && !out.is_null(i)) return std::nullopt;
    if (is_wide) {
      reinterpret_cast<Int128*>(values)[i] = digits;
    } else {
      reinterpret_cast<std::int64_t*>(values)[i] = static_cast<std::int64_t>(digits);
    }
  }
  return out;
}

/// Only where the result needs no rounding.
std::optional<Column> decimal_arithmetic(Op op, const DataType& type, const Column& a, const Column& b) {
  const bool multiplies = op == Op::Multiply;
  const int scale = multiplies ? a.type.scale + b.type.scale : std::max(a.type.scale, b.type.scale);
  if (!(multiplies || op == Op::Add || op == Op::Subtract) || scale != type.scale) return std::nullopt;
  const Int128 a_unit = power_of_ten(scale - a.type.scale);
  const Int128 b_unit = power_of_ten(scale - b.type.scale) * (op == Op::Subtract ? -1 : 1);
  return exact_decimals(result_for(type, a, b),
                        [=, of_a = DigitsAt(a), of_b = DigitsAt(b)](std::size_t i, Int128& digits) {
                          Int128 x = of_a(i), y = of_b(i);
                          if (multiplies) return __builtin_mul_overflow(x, y, &digits);
                          return __builtin_mul_overflow(x, a_unit, &x) || __builtin_mul_overflow(y, b_unit, &y) ||
                                 __builtin_add_overflow(x, y, &digits);
                        });
}

std::optional<Column> arithmetic(Op op, const DataType& type, const Column& a, const Column& b) {
  if (a.type.kind == Kind::Decimal && b.type.kind == Kind::Decimal) return decimal_arithmetic(op, type, a, b);
  if (a.type != type) return std::nullopt;
  if (a.type == kDouble)
    return op != Op::Remainder && op != Op::Pmod ? arithmetic_of<double>(op, type, a, b) : std::nullopt;
  if (op == Op::Divide) return std::nullopt;
  if ((a.type == kInt || a.type == kDate) && b.type == kInt) return arithmetic_of<std::int32_t>(op, type, a, b);
  const bool adds_interval = a.type.kind == Kind::Timestamp && a.type.zone().is_utc() && b.type.kind == Kind::Interval;
  if (adds_interval || (a.type == kLong && b.type == kLong)) return arithmetic_of<std::int64_t>(op, type, a, b);
  return std::nullopt;
}

template <typename From, typename To>
Column converted(const Column& column, DataType to) {
  Column out = result_for(to, column, Column());
  std::copy_n(column.as<From>(), column.size, out.as<To>());
  return out;
}

/// Dividing rounds only once while a double holds both the digits and the power of ten exactly.
std::optional<Column> decimals_as_doubles(const Column& column) {
  constexpr std::int64_t kExact = std::int64_t{1} << std::numeric_limits<double>::digits;
  if (column.type.is_wide_decimal()) return std::nullopt;
  Column out = result_for(kDouble, column, Column());
  const auto unit = static_cast<double>(power_of_ten(column.type.scale));
  bool are_exact = true;
  for (std::size_t i = 0; i < out.size; ++i) {
    const std::int64_t digits = column.as<std::int64_t>()[i];
    are_exact &= digits > -kExact && digits < kExact;
    out.as<double>()[i] = static_cast<double>(digits) / unit;
  }
  return are_exact ? std::optional(out) : std::nullopt;
}

std::optional<Column> widening(const Column& column, DataType to) {
  if (column.type == to) return column;
  const bool is_exact = column.type.is_integer() || column.type.kind == Kind::Decimal;
  if (is_exact && to.kind == Kind::Decimal && to.scale >= column.type.scale) {
    const Int128 unit = power_of_ten(to.scale - column.type.scale);
    return exact_decimals(result_for(to, column, Column()),
                          [unit, digits_at = DigitsAt(column)](std::size_t i, Int128& digits) {
                            return __builtin_mul_overflow(digits_at(i), unit, &digits);
                          });
  }
  if (column.type.kind == Kind::Decimal && to == kDouble) return decimals_as_doubles(column);
  if (column.type == kLong && to == kDouble) return converted<std::int64_t, double>(column, to);
  if (column.type == kLong || !column.type.is_integer()) return std::nullopt;
  if (to == kLong) return converted<std::int32_t, std::int64_t>(column, to);
  return to == kDouble ? std::optional(converted<std::int32_t, double>(column, to)) : std::nullopt;
}

}  // namespace

std::optional<Column> apply_kernel(Op op, const DataType& type, const std::vector<Column>& args) {
  const auto all_are = [&](DataType type) {
    return std::ranges::all_of(args, [&](const Column& arg) { return arg.type == type; });
  };
  if (is_comparison(op)) {
    return all_are(args[0].type) ? std::optional(comparison(op, args[0], args[1])) : std::nullopt;
  }
  switch (op) {
    case Op::Cast:
      return type.is_string() && args[0].type.is_integer() ? integers_as_texts(args[0]) : widening(args[0], type);
    case Op::Concat: return type.is_string() && !args.empty() && all_are(type) ? concatenation(args) : std::nullopt;
    case Op::Like: return args.size() == 2 ? likeness(args[0], args[1]) : std::nullopt;
    case Op::And:
    case Op::Or: return connective(op == Op::Or, args[0], args[1]);
    case Op::Not: return negation(args[0]);
    case Op::IsNull: return null_marks(args[0]);
    case Op::IsNotNull: return negation(null_marks(args[0]));
    case Op::In: {
      if (args.size() < 2 || !all_are(args[0].type)) return std::nullopt;
      Column found = comparison(Op::Equal, args[0], args[1]);
      for (std::size_t i = 2; i < args.size(); ++i)
        found = connective(1, found, comparison(Op::Equal, args[0], args[i]));
      return found;
    }
    case Op::Case:
    case Op::Coalesce: {
      const std::size_t step = op == Op::Case ? 2 : 1;
      Column result = args.back();
      for (std::size_t i = args.size() - 1; i >= step; i -= step) {
        const Column& value = args[i - 1];
        if (value.type != type || result.type != type) return std::nullopt;
        result = step == 2 ? choice(args[i - 2], value, result) : choice(null_marks(value), result, value);
      }
      return result;
    }
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide:
    case Op::Remainder:
    case Op::Pmod: return arithmetic(op, type, args[0], args[1]);
    default: return std::nullopt;
  }
}

}  // namespace joinsim::exec
