#include "plan/expression.h"

#include <doctest/doctest.h>

#include "core/text.h"
#include "plan/print.h"
#include "written.h"

namespace joinsim {
namespace {

std::string names_of(const Attributes& attributes) {
  return joined(attributes, " ", [](const Attribute& attribute) { return attribute.name; });
}

NamedExpr defining(const std::string& name, const std::string& text) {
  return {expr_from(text), expr_from(name)->column()};
}

int depth_of(const ExprPtr& expr) {
  int below = 0;
  for (const ExprPtr& arg : expr->args) below = std::max(below, depth_of(arg));
  return below + 1;
}

}  // namespace

TEST_CASE("expressions are the same whichever way round an equality is written, and under any name of a function") {
  using Pair = std::pair<const char*, const char*>;
  for (const Pair& pair : {Pair{"i + 1", "I + 1"},
                           {"n = i", "i = n"},
                           {"p OR n <=> 1", "p OR 1 <=> n"},
                           {"upper(s)", "ucase(s)"},
                           {"CAST('NaN' AS double)", "CAST('NaN' AS double)"}}) {
    CHECK_MESSAGE(same_expr(expr_from(pair.first), expr_from(pair.second)), std::string(pair.first));
  }
  for (const Pair& pair : {Pair{"i < 1", "1 < i"},
                           {"i - 1", "1 - i"},
                           {"1", "1L"},
                           {"'a'", "'A'"},
                           {"i", "n"},
                           {"CAST(i AS bigint)", "CAST(i AS double)"},
                           {"f(i)", "g(i)"},
                           {"i IN (1, 2)", "i IN (1, 2, 3)"}}) {
    CHECK_MESSAGE(!same_expr(expr_from(pair.first), expr_from(pair.second)), std::string(pair.first));
  }
}

TEST_CASE("a column is known by its id alone") {
  CHECK(same_expr(column({1, "k", kInt}), column({1, "renamed", kInt})));
  CHECK(!same_expr(column({1, "k", kInt}), column({2, "k", kInt})));
}

TEST_CASE("conjuncts stop at anything but AND, and a long conjunction is shallow") {
  CHECK(joined(conjuncts(expr_from("p AND (i = 1 AND NOT (p AND i = 2)) AND (p OR i = 3)")), "; ", to_plain_string) ==
        "p; i = 1; NOT (p AND (i = 2)); p OR (i = 3)");
  CHECK(conjuncts(nullptr).empty());
  CHECK(conjunction({}) == nullptr);
  Exprs parts;
  for (int id = 0; id < 1024; ++id) parts.push_back(column({id, "p", kBoolean}));
  CHECK(conjuncts(conjunction(parts)) == parts);
  CHECK(disjuncts(disjunction(parts)) == parts);
  CHECK(depth_of(conjunction(parts)) == 11);
}

TEST_CASE("substitution replaces every use at once, and not again inside what it put in") {
  const ExprPtr swapped =
      substitute(expr_from("i * i < length(s)"), {defining("i", "length(s)"), defining("s", "CAST(i AS string)")});
  CHECK(same_expr(swapped, expr_from("length(s) * length(s) < length(CAST(i AS string))")));
}

TEST_CASE("a rewrite that changes nothing returns the very same expression, which is how rules know to stop") {
  const ExprPtr expr = expr_from("i + 1 < n");
  CHECK(substitute(expr, {defining("s", "'a'"), defining("i", "i")}) == expr);
  CHECK(with_args(expr, expr->args) == expr);
  CHECK(substitute(expr, {defining("n", "2L")})->args[0] == expr->args[0]);
}

TEST_CASE("a chain of substitutions that doubles each time is cut short") {
  ExprPtr expr = expr_from("i");
  const NamedExpr doubling = defining("i", "i + i");
  int steps = 0;
  while (expr && steps < 20) {
    expr = substitute_if_compact(doubling.expr, {{expr, doubling.as}});
    ++steps;
  }
  CHECK(expr == nullptr);
  CHECK(steps > 5);
}

TEST_CASE("each column that is read is listed once, without a subquery's own") {
  CHECK(names_of(referenced(expr_from("n + i > n"))) == "n i");
  CHECK(referenced(expr_from("1 + 2")).empty());
  const ExprPtr test = expr_from("i IN (SELECT j FROM r WHERE m = n)");
  CHECK(names_of(referenced(test)) == "i n");
  CHECK(reads_only(test, ids_of(referenced(expr_from("i + n")))));
  CHECK(!reads_only(test, ids_of(referenced(expr_from("i")))));
}

TEST_CASE("what holds for a part is known at the top, and is forgotten with the part") {
  const ExprPtr random = substitute(expr_from("d + 1 > 2"), {defining("d", "rand()")});
  CHECK(!is_deterministic(random));
  CHECK(is_deterministic(
      transform(random, [](const ExprPtr& part) { return is_random_call(*part) ? literal(0.5, kDouble) : part; })));
  CHECK(has_subquery(expr_from("p OR EXISTS (SELECT 1 FROM r)")));
  CHECK(!has_subquery(expr_from("p OR i IN (1, 2)")));
}

TEST_CASE("the values of a list leave out NULL and what is not constant") {
  CHECK(listed_values(*predicate(Op::In, {expr_from("n"), literal(2L, kLong), literal({}, kLong), expr_from("n")})) ==
        std::vector<Value>{2L});
  CHECK(listed_values(*in_set(expr_from("n"), {3L, Value(), 1L})) == std::vector<Value>{1L, 3L});
}

}  // namespace joinsim
