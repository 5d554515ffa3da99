#include "exec/totals.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "function/coercion.h"
#include "plan/evaluate.h"

namespace joinsim::exec {
namespace {

/// Spark takes the mean of short decimals in doubles (DecimalAggregates), whose rounding shows in a tie.
bool is_mean_in_doubles(const Expr& call) {
  constexpr int kDigitsOfDouble = 15;
  return call.calls(Op::Avg) && call.type.kind == Kind::Decimal && call.type.precision <= kDigitsOfDouble;
}

Value mean_in_doubles(const Expr& call, const ExactSum& sum) {
  const auto unit = static_cast<double>(power_of_ten(call.args[0]->type.scale));
  return cast_value(static_cast<double>(sum.digits) / static_cast<double>(sum.count) / unit, kDouble, call.type, false);
}

bool is_near_tie(Int128 digits, std::int64_t count) {
  const double mean = std::abs(static_cast<double>(digits) / static_cast<double>(count));
  return std::abs(mean - std::floor(mean) - 0.5) <= 4 * mean * std::numeric_limits<double>::epsilon();
}

/// Leaves the rules for overflow and rounding to Spark's own operators.
Value finish_exact(const Expr& call, const DataType& from, const ExactSum& sum, bool ansi) {
  if (sum.count == 0) return {};
  if (is_mean_in_doubles(call)) return mean_in_doubles(call, sum);
  if (call.type.is_floating()) {
    return static_cast<double>(sum.digits) / (call.calls(Op::Avg) ? static_cast<double>(sum.count) : 1);
  }
  if (call.calls(Op::Sum) && call.type.kind != Kind::Decimal && fits(sum.digits, call.type))
    return static_cast<std::int64_t>(sum.digits);
  const DataType wide{Kind::Decimal, DataType::kMaxPrecision, from.scale};
  const Int128 digits = sum.overflowed ? power_of_ten(DataType::kMaxPrecision) : sum.digits;
  if (call.type.kind != Kind::Decimal) {
    // The mean of intervals is rounded half up.
    if (call.calls(Op::Avg))
      return static_cast<std::int64_t>((digits + (digits < 0 ? -sum.count : sum.count) / 2) / sum.count);
    if (!ansi) return static_cast<std::int64_t>(digits);
    throw InputError("query", "a sum does not fit bigint, so Spark fails with ARITHMETIC_OVERFLOW",
                     "Sum a decimal or a double, or set spark.sql.ansi.enabled=false");
  }
  const std::array<Value, 2> operands{digits, Int128{call.calls(Op::Avg) && !sum.overflowed ? sum.count : 1}};
  const std::array types{wide, as_decimal(kLong)};
  return function_of(Op::Divide).evaluate({operands, types, call.type, {}, ansi});
}

/// The digits of sums and means that are far from any limit. Nothing if some are not.
template <typename Stored>
std::optional<Column> plain_totals(const Expr& call, std::span<const ExactSum> sums) {
  const bool is_decimal = call.type.kind == Kind::Decimal, is_mean = call.calls(Op::Avg);
  const Int128 unit = power_of_ten(call.type.scale - call.args[0]->type.scale);
  const Int128 limit =
      (is_decimal ? power_of_ten(std::min(call.type.precision, 36)) : std::numeric_limits<std::int64_t>::max()) / unit;
  Column out = Column::make(call.type, sums.size(), true);
  Stored* const results = out.as<Stored>();
  Flag* const nulls = out.null_flags();
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const ExactSum& sum = sums[i];
    if (sum.overflowed || sum.digits >= limit || sum.digits <= -limit) return std::nullopt;
    Int128 digits = sum.digits * unit;
    if (is_mean && sum.count > 0) {
      digits = is_mean_in_doubles(call) && is_near_tie(digits, sum.count)
                   ? std::get<Int128>(mean_in_doubles(call, sum))
                   : (2 * digits + (digits < 0 ? -sum.count : sum.count)) / (2 * Int128{sum.count});
    }
    results[i] = static_cast<Stored>(digits);
    nulls[i] = sum.count == 0;
  }
  return out;
}

}  // namespace

Column totals_of(const Expr& call, std::span<const FloatingSum> sums) {
  return column_of_values(call.type, sums.size(), [&, is_mean = call.calls(Op::Avg)](std::size_t i) {
    const FloatingSum& sum = sums[i];
    return sum.count == 0 ? Value() : sum.value() / (is_mean ? static_cast<double>(sum.count) : 1);
  });
}

Column totals_of(const Expr& call, std::span<const ExactSum> sums, bool ansi) {
  return data::assemble(call.type, sums.size(), [&](std::size_t begin, std::size_t count) {
    const auto own = sums.subspan(begin, count);
    std::optional<Column> plain;
    if (call.type.is_wide_decimal()) {
      plain = plain_totals<Int128>(call, own);
    } else if (call.type.kind == Kind::Decimal || call.type == kLong) {
      plain = plain_totals<std::int64_t>(call, own);
    }
    if (plain) return *plain;
    return column_of_values(call.type, count,
                            [&](std::size_t i) { return finish_exact(call, call.args[0]->type, own[i], ansi); });
  });
}

Column column_of_values(const DataType& type, std::size_t count, const std::function<Value(std::size_t)>& value_of) {
  return data::assemble(type, count, [&](std::size_t begin, std::size_t size) {
    std::vector<Value> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = value_of(begin + i);
    return Column::of(type, values);
  });
}

data::Buffer rows_with_nulls(const Expr& call, const std::vector<Column>& args) {
  if (args.empty() || call.function()->nulls == Nulls::Seen) return nullptr;
  if (args.size() == 1) return args[0].nulls;
  const Array<Flag> skipped(args[0].size);
  for (std::size_t row = 0; row < skipped.size(); ++row)
    skipped[row] = std::ranges::any_of(args, [&](const Column& arg) { return arg.is_null(row); });
  return skipped.buffer();
}

Value evaluated_on(std::span<const Row> rows, const Expr& call, const std::vector<Column>& args, bool ansi) {
  std::vector<Value> lists;
  lists.reserve(args.size());
  for (const Column& arg : args) {
    std::vector<Value> values;
    values.reserve(rows.size());
    for (const Row row : rows) values.push_back(arg.at(row));
    lists.emplace_back(Nested(std::move(values)));
  }
  return joinsim::apply(call, lists, ansi);
}

}  // namespace joinsim::exec
