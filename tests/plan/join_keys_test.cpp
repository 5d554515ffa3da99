#include "plan/join_keys.h"

#include <doctest/doctest.h>

#include "core/text.h"
#include "plan/print.h"
#include "written.h"

namespace joinsim {
namespace {

NodePtr join_on(const std::string& condition, const std::string& type = "") {
  return plan_from(fmt::format("SELECT * FROM l {} JOIN r ON {}", type, condition))->child();
}

/// "left keys | right keys | the rest".
std::string split_text(const std::string& condition) {
  const JoinKeys keys = split_join_keys(*join_on(condition));
  return fmt::format("{} | {} | {}", joined(keys.left, ", ", to_plain_string),
                     joined(keys.right, ", ", to_plain_string), keys.residual ? to_plain_string(keys.residual) : "");
}

}  // namespace

TEST_CASE("an equality between the sides is a pair of keys, whichever side is written first") {
  CHECK(split_text("i = j AND t = s") == "i, s | j, t | ");
  CHECK(split_text("i + 1 = length(t) AND n < m") == "i + 1 | length(t) | n < m");
  CHECK(split_text("i = m") == "cast(i as bigint) | m | ");
}

TEST_CASE("no other condition is a key") {
  for (const char* condition :
       {"i = 1", "j = length(t)", "(i + j) = length(s)", "(i = j) OR (s = t)", "NOT (i = j)", "i < j"})
    CHECK(split_text(condition) == fmt::format(" |  | {}", condition));
}

TEST_CASE("a null-safe equality is two pairs, so that NULL matches NULL and not zero") {
  CHECK(split_text("i <=> j") == "coalesce(i, 0), isnull(i) | coalesce(j, 0), isnull(j) | ");
  CHECK(split_text("t <=> s") == "coalesce(s, ''), isnull(s) | coalesce(t, ''), isnull(t) | ");
}

TEST_CASE("only an anti join on one equality or its being NULL is null-aware") {
  const auto keys = null_aware_keys(*join_on("j = i OR isnull(j = i)", "LEFT ANTI"));
  REQUIRE(keys);
  CHECK(to_plain_string(keys->left.at(0)) == "i");
  CHECK(to_plain_string(keys->right.at(0)) == "j");
  CHECK(!null_aware_keys(*join_on("j = i OR isnull(j = i)", "LEFT SEMI")));
  for (const char* other : {"i = j", "i = j OR isnull(s = t)", "(i = j OR isnull(i = j)) AND p"})
    CHECK(!null_aware_keys(*join_on(other, "LEFT ANTI")));
}

TEST_CASE("a key loses digits only in a floating type that is too narrow for it") {
  for (const char* key : {"CAST(n AS double)", "CAST(i AS float)", "CAST(s AS double)"})
    CHECK(is_cast_with_loss(expr_from(key)));
  for (const char* key : {"CAST(i AS double)", "CAST(i AS bigint)", "d"}) CHECK(!is_cast_with_loss(expr_from(key)));
}

TEST_CASE("a side that the join preserves may be hashed but not broadcast") {
  const auto sides = [](auto can, JoinType type) {
    return std::string(can(type, Side::Left) ? "L" : "") + (can(type, Side::Right) ? "R" : "");
  };
  using Row = std::tuple<JoinType, const char*, const char*>;
  for (const auto& [type, broadcast, hashed] : {Row{JoinType::Inner, "LR", "LR"},
                                                {JoinType::LeftOuter, "R", "LR"},
                                                {JoinType::RightOuter, "L", "LR"},
                                                {JoinType::FullOuter, "", "LR"},
                                                {JoinType::LeftSemi, "R", "R"},
                                                {JoinType::LeftAnti, "R", "R"},
                                                {JoinType::Existence, "R", "R"}}) {
    CHECK(sides(can_broadcast_side, type) == broadcast);
    CHECK(sides(can_hash_side, type) == hashed);
  }
}

}  // namespace joinsim
