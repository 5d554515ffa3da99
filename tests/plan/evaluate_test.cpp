#include "plan/evaluate.h"

#include <doctest/doctest.h>

#include "core/error.h"
#include "plan/print.h"
#include "written.h"

namespace joinsim {
namespace {

/// The value for a seeded row of l, in which any column may be NULL.
Value value_in_row(const ExprPtr& expr, std::uint64_t row) {
  const auto cell = [&](const Expr& leaf) -> Value {
    const std::uint64_t draw = random_bits(row, leaf.column().id) % 4;
    if (draw == 3) return {};
    if (leaf.type == kString) return std::string(draw, 'a');
    return from_number(static_cast<double>(leaf.type == kBoolean ? draw % 2 : draw), leaf.type);
  };
  return evaluate(*expr, cell, true);
}

constexpr std::uint64_t kSeeds = 200, kRows = 8;

}  // namespace

TEST_CASE("an expression printed as SQL parses back to the same expression") {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const ExprPtr expr = expr_from(RandomExpression(seed).condition(3));
    CAPTURE(to_sql(expr));
    CHECK(same_expr(expr_from(to_sql(expr)), expr));
  }
}

TEST_CASE("substituting a constant for a column gives the value of a row that holds it") {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const ExprPtr expr = expr_from(RandomExpression(seed).condition(3));
    CAPTURE(to_sql(expr));
    std::vector<NamedExpr> row;
    for (const Attribute& read : referenced(expr))
      row.push_back({literal(value_in_row(column(read), seed), read.type), read});
    CHECK(constant_value(substitute(expr, row), true) == value_in_row(expr, seed));
  }
}

TEST_CASE("a call that is said to be intolerant of NULL gives NULL for it") {
  int checked = 0;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const ExprPtr expr = expr_from(RandomExpression(seed).condition(1));
    if (!is_null_intolerant(*expr)) continue;
    Exprs args = expr->args;
    args.back() = literal({}, args.back()->type);
    CHECK_MESSAGE(is_null(value_in_row(with_args(expr, args), seed)), to_sql(expr));
    ++checked;
  }
  CHECK(checked > 0);
}

TEST_CASE("a mirrored comparison holds for swapped operands") {
  const ExprPtr a = expr_from("n"), b = expr_from("CAST(i AS bigint)");
  for (const Op op : {Op::Less, Op::LessOrEqual, Op::Greater, Op::GreaterOrEqual, Op::Equal, Op::NullSafeEqual}) {
    for (std::uint64_t row = 0; row < kRows; ++row)
      CHECK(value_in_row(predicate(op, {a, b}), row) == value_in_row(predicate(mirrored(op), {b, a}), row));
  }
}

TEST_CASE("only what reads nothing, draws nothing and does not fail is a constant") {
  CHECK(constant_value(expr_from("1 + 2"), true) == Value(3L));
  CHECK(constant_value(expr_from("1 / 0"), false) == Value());
  for (const char* text : {"1 / 0", "i + 1", "rand()", "f(1)"}) CHECK(!constant_value(expr_from(text), true));
}

TEST_CASE("a branch that is not taken is not evaluated") {
  CHECK(constant_value(expr_from("CASE WHEN false THEN 1 / 0 ELSE 5 END"), true) == Value(5.0));
  CHECK(constant_value(expr_from("coalesce(5, 1 / 0)"), true) == Value(5.0));
  CHECK(constant_value(expr_from("false AND 1 / 0 > 1"), true) == truth(false));
}

TEST_CASE("a lenient evaluation never fails") {
  CHECK(evaluate_at(*expr_from("i + 1"), 2147483647L) == Value(-2147483648L));
  CHECK(is_null(evaluate_at(*expr_from("1 / i"), 0L)));
}

}  // namespace joinsim
