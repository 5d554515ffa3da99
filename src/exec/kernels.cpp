#include "exec/kernels.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "exec/text_kernels.h"
#include "exec/totals.h"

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
  const Column a_nulls = null_marks(a), b_nulls = null_marks(b);
  const Flag *const x = a.as<Flag>(), *const y = b.as<Flag>(), *const no_x = a_nulls.as<Flag>(),
                    *const no_y = b_nulls.as<Flag>();
  Flag* __restrict const results = out.as<Flag>();
  Flag* __restrict const nulls = out.null_flags();
  const Flag other = decisive ^ 1;
  for (std::size_t i = 0, rows = a.size; i < rows; ++i) {
    const Flag settled = ((x[i] ^ other) & ~no_x[i]) | ((y[i] ^ other) & ~no_y[i]);
    results[i] = settled ^ other;
    nulls[i] = (no_x[i] | no_y[i]) & ~settled;
  }
  return out;
}

/// `then` where `condition` is true, and `otherwise` elsewhere.
Column choice(const Column& condition, const Column& then, const Column& otherwise) {
  Column out = Column::make(then.type, then.size, then.nulls || otherwise.nulls);
  out.texts = data::texts_of(std::array{then, otherwise});
  const Array<Flag> holds(out.size);
  combine_rows(condition.as<Flag>(), null_marks(condition).as<Flag>(), holds.data(), out.size, std::greater());
  const auto pick = [flags = holds.data(), rows = out.size]<typename Stored>(const Stored* yes, const Stored* no,
                                                                             Stored* results) {
    const std::array sources{no, yes};
    for (std::size_t i = 0; i < rows; ++i) results[i] = sources[flags[i]][i];
  };
  data::with_storage(
      out.type, [&]<typename Stored>(Stored) { pick(then.as<Stored>(), otherwise.as<Stored>(), out.as<Stored>()); });
  if (out.nulls) pick(null_marks(then).as<Flag>(), null_marks(otherwise).as<Flag>(), out.null_flags());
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

/// Fills a decimal column with `digits_of(row, digits)`, which returns whether it overflowed.
template <typename Digits>
std::optional<Column> checked_decimals(Column out, Digits digits_of) {
  const Int128 limit = power_of_ten(out.type.precision);
  const bool is_wide = out.type.is_wide_decimal();
  std::byte* const values = out.values.get();
  for (std::size_t i = 0, rows = out.size; i < rows; ++i) {
    Int128 digits = 0;
    if (digits_of(i, digits) || digits >= limit || digits <= -limit) {
      if (!out.is_null(i)) return std::nullopt;
      digits = 0;
    }
    if (is_wide) {
      reinterpret_cast<Int128*>(values)[i] = digits;
    } else {
      reinterpret_cast<std::int64_t*>(values)[i] = static_cast<std::int64_t>(digits);
    }
  }
  return out;
}

/// Most decimals are small whatever their type, and then 64 bits do. `combine` returns whether those overflowed, and
/// this whether they never did.
template <typename A, typename B, typename Out, typename Combine>
bool combine_small(const A* __restrict a, const B* __restrict b, Out* __restrict out, std::size_t count,
                   Combine combine) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = static_cast<std::int64_t>(a[i]), y = static_cast<std::int64_t>(b[i]);
    std::int64_t result = 0;
    if (x != a[i] || y != b[i] || combine(x, y, result)) [[unlikely]]
      return false;
    out[i] = result;
  }
  return true;
}

template <typename Use>
decltype(auto) with_decimals(const Column& column, Use use) {
  return column.type.is_wide_decimal() ? use(column.as<Int128>()) : use(column.as<std::int64_t>());
}

std::optional<Column> decimal_quotients(const DataType& type, const Column& a, const Column& b) {
  const int places = type.scale + b.type.scale - a.type.scale;
  if (places < 0 || places > DataType::kMaxPrecision) return std::nullopt;
  return with_decimals(a, [&](const auto* x) {
    return with_decimals(b, [&](const auto* y) {
      return checked_decimals(result_for(type, a, b), [=, unit = power_of_ten(places)](std::size_t i, Int128& digits) {
        const Int128 divisor = y[i] < 0 ? -y[i] : y[i];
        if (divisor == 0 || __builtin_mul_overflow(x[i] < 0 ? -x[i] : x[i], unit, &digits) ||
            __builtin_add_overflow(digits, divisor / 2, &digits))
          return true;
        digits = digits / divisor * ((x[i] < 0) == (y[i] < 0) ? 1 : -1);
        return false;
      });
    });
  });
}

/// Only where a sum or a product needs no rounding.
std::optional<Column> decimal_arithmetic(Op op, const DataType& type, const Column& a, const Column& b) {
  if (op == Op::Divide) return decimal_quotients(type, a, b);
  const bool multiplies = op == Op::Multiply;
  const int scale = multiplies ? a.type.scale + b.type.scale : std::max(a.type.scale, b.type.scale);
  if (!(multiplies || op == Op::Add || op == Op::Subtract) || scale != type.scale) return std::nullopt;
  const Int128 a_unit = power_of_ten(scale - a.type.scale);
  const Int128 b_unit = power_of_ten(scale - b.type.scale) * (op == Op::Subtract ? -1 : 1);
  const auto product = []<typename Digits>(Digits x, Digits y, Digits& result) {
    return __builtin_mul_overflow(x, y, &result);
  };
  const auto sum = [a_unit, b_unit]<typename Digits>(Digits x, Digits y, Digits& result) {
    return __builtin_mul_overflow(x, static_cast<Digits>(a_unit), &x) ||
           __builtin_mul_overflow(y, static_cast<Digits>(b_unit), &y) || __builtin_add_overflow(x, y, &result);
  };
  const int most_digits = multiplies
                              ? a.type.precision + b.type.precision
                              : std::max(a.type.precision - a.type.scale, b.type.precision - b.type.scale) + scale + 1;
  const bool tries_small =
      (type.is_wide_decimal() || most_digits <= type.precision) && scale <= DataType::kLongPrecision;
  const Column out = result_for(type, a, b);
  return with_decimals(a, [&](const auto* x) {
    return with_decimals(b, [&](const auto* y) {
      const auto fill_small = [&](auto* results) {
        return multiplies ? combine_small(x, y, results, out.size, product)
                          : combine_small(x, y, results, out.size, sum);
      };
      if (tries_small && with_decimals(out, fill_small)) return std::optional(out);
      return checked_decimals(out, [=](std::size_t i, Int128& digits) {
        return multiplies ? product(Int128{x[i]}, Int128{y[i]}, digits) : sum(Int128{x[i]}, Int128{y[i]}, digits);
      });
    });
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
    return with_digits(column, [&](const auto* values) {
      return checked_decimals(result_for(to, column, Column()), [=](std::size_t i, Int128& digits) {
        return __builtin_mul_overflow(values[i], unit, &digits);
      });
    });
  }
  if (column.type.kind == Kind::Decimal && to == kDouble) return decimals_as_doubles(column);
  if (column.type == kLong && to == kDouble) return converted<std::int64_t, double>(column, to);
  if (column.type == kLong || !column.type.is_integer()) return std::nullopt;
  if (to == kLong) return converted<std::int32_t, std::int64_t>(column, to);
  return to == kDouble ? std::optional(converted<std::int32_t, double>(column, to)) : std::nullopt;
}

/// Whether each value is one of the constants, none of which is NULL.
Column membership(const Column& column, const Column& constants) {
  constexpr std::size_t kMostCompared = 12;
  Column out = result_for(kBoolean, column, Column());
  data::with_storage(column.type, [&]<typename Stored>(Stored) {
    const Stored* const values = column.as<Stored>();
    const std::span<Stored> listed(constants.as<Stored>(), constants.size);
    Flag* __restrict const found = out.as<Flag>();
    const std::size_t rows = out.size;
    if (listed.size() > kMostCompared) {
      const auto less = [](const Stored& x, const Stored& y) { return comparable(x) < comparable(y); };
      for (std::size_t i = 0; i < rows; ++i)
        found[i] = std::binary_search(listed.begin(), listed.end(), values[i], less);
      return;
    }
    std::fill_n(found, rows, 0);
    for (const Stored constant : listed) {
      if constexpr (std::is_same_v<Stored, data::Text>) {
        mark_equal_texts({values, rows}, constant, found);
      } else {
        for (std::size_t i = 0; i < rows; ++i) found[i] |= comparable(values[i]) == comparable(constant);
      }
    }
  });
  return out;
}

bool is_substring(const Expr& call) { return call.type.is_string() && call.function()->name() == "substring"; }

}  // namespace

bool has_constant_kernel(const Expr& call) {
  const auto is_constant = [&](const ExprPtr& arg) {
    return arg->is<Literal>() && !is_null(arg->value()) && (is_substring(call) || arg->type == call.args[0]->type);
  };
  if (call.args.size() < 2 || call.args[0]->type.is_nested()) return false;
  if (call.calls(Op::InSet)) return !is_null(items_of(call.args[2]->value()).front());
  return (call.calls(Op::Equal, Op::In) || is_substring(call)) &&
         std::all_of(call.args.begin() + 1, call.args.end(), is_constant);
}

std::optional<Column> apply_constant_kernel(const Expr& call, const Column& first) {
  if (call.calls(Op::InSet)) {
    const std::vector<Value>& sorted = items_of(call.args[2]->value());
    return sorted.size() > 8 * first.size ? std::nullopt
                                          : std::optional(membership(first, Column::of(first.type, sorted)));
  }
  std::vector<Value> constants(call.args.size() - 1);
  std::transform(call.args.begin() + 1, call.args.end(), constants.begin(),
                 [](const ExprPtr& arg) { return arg->value(); });
  if (is_substring(call))
    return ascii_substrings(first, std::get<std::int64_t>(constants[0]),
                            constants.size() > 1 ? std::get<std::int64_t>(constants[1]) : INT32_MAX);
  std::ranges::sort(constants, precedes);
  return membership(first, Column::of(first.type, constants));
}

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
