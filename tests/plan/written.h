#pragma once

#include <fmt/format.h>

#include "core/random.h"
#include "sql/analyze.h"

// Plans and expressions for these tests are written as SQL, which is shorter than building them.
namespace joinsim {

/// A query over the tables l(i, n, d, s, p) and r(j, m, t).
inline NodePtr plan_from(const std::string& query) {
  const CatalogTable left{.name = "l",
                          .columns = {{"i", kInt}, {"n", kLong}, {"d", kDouble}, {"s", kString}, {"p", kBoolean}}};
  const CatalogTable right{.name = "r", .columns = {{"j", kInt}, {"m", kLong}, {"t", kString}}};
  return sql::analyze(query, {{std::make_shared<CatalogTable>(left), std::make_shared<CatalogTable>(right)}}, {}).plan;
}

/// An expression over l, whose columns have the same ids in every call.
inline ExprPtr expr_from(const std::string& text) {
  return plan_from("SELECT " + text + " FROM l")->as<Project>()->items.at(0).expr;
}

/// Seeded expressions over l, as text. No number in them can overflow.
class RandomExpression {
 public:
  explicit RandomExpression(std::uint64_t seed) : seed_(seed) {}

  std::string condition(int depth) {
    return depth == 0 ? filled({"p", "true", "(i < 2)", "(s = 'a')"}, 0)
                      : filled({"(? AND ?)", "(? OR ?)", "(NOT ?)", "(? = ?)", "(? <=> ?)", "(# = #)", "(# < #)",
                                "(# >= #)", "(# IS NULL)", "(? IS NOT NULL)", "(# IN (1, #))", "(? IN (?, NULL))",
                                "(# BETWEEN # AND #)", "($ LIKE 'a%')", "($ <> $)"},
                               depth);
  }

 private:
  std::string number(int depth) {
    return depth == 0 ? filled({"i", "n", "d", "2", "-1"}, 0)
                      : filled({"(# + #)", "(# - #)", "(# * #)", "(- #)", "coalesce(#, #)", "CAST(? AS int)",
                                "length($)", "CASE WHEN ? THEN # END", "CASE WHEN ? THEN # ELSE # END"},
                               depth);
  }

  std::string text(int depth) {
    return depth == 0 ? filled({"s", "'a'", R"('it\'s')", R"('\\')"}, 0)
                      : filled({"($ || $)", "CAST(? AS string)"}, depth);
  }

  /// One of the patterns, with a condition for each ?, a number for each # and a text for each $.
  std::string filled(std::initializer_list<std::string_view> patterns, int depth) {
    std::string result;
    for (const char c : patterns.begin()[random_bits(seed_, draws_++) % patterns.size()]) {
      if (c == '?') {
        result += condition(depth - 1);
      } else if (c == '#') {
        result += number(depth - 1);
      } else {
        result += c == '$' ? text(depth - 1) : std::string(1, c);
      }
    }
    return result;
  }

  std::uint64_t seed_, draws_ = 0;
};

}  // namespace joinsim
