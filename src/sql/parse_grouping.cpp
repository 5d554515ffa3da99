#include <fmt/format.h>

#include <algorithm>

#include "sql/parser.h"

// GROUP BY. ROLLUP and CUBE are spelt out as the grouping sets that they stand for.
namespace joinsim::sql {

void Parser::group_by(ast::Select& select) {
  tokens_.expect("BY");
  select.group_by_all = !tokens_.at_any({",", "."}, 1) && tokens_.take("ALL");
  if (select.group_by_all) return;
  GroupingSets sets{{}}, plain;
  bool has_sets = false;
  do {
    const bool is_plain = !(tokens_.at_any({"ROLLUP", "CUBE"}) && tokens_.at("(", 1)) && !tokens_.at("SETS", 1);
    const GroupingSets element = grouping_element(select.group_by);
    if (is_plain) plain.push_back(element[0]);
    has_sets |= !is_plain || element[0].empty();
    sets = crossed(sets, element);
  } while (tokens_.take(","));
  if (tokens_.take_all({"WITH", "ROLLUP"})) {
    select.grouping_sets = rolled_up(plain);
  } else if (tokens_.take_all({"WITH", "CUBE"})) {
    select.grouping_sets = cubed(plain);
  } else if (tokens_.at("GROUPING")) {
    select.grouping_sets = grouping_element(select.group_by);
  } else if (has_sets) {
    select.grouping_sets = std::move(sets);
  }
}

/// Adds the element's expressions to `keys`.
Parser::GroupingSets Parser::grouping_element(std::vector<ast::Expression>& keys) {
  const Level level(*this);
  if (tokens_.take_all({"ROLLUP", "("})) return rolled_up(grouping_list(keys));
  if (tokens_.take_all({"CUBE", "("})) return cubed(grouping_list(keys));
  if (tokens_.take_all({"GROUPING", "SETS", "("})) return grouping_list(keys);
  if (tokens_.take_all({"(", ")"})) return {{}};
  ast::Expression key = expression();
  ast::GroupingSet set;
  for (ast::Expression& part :
       key.form == ast::Expression::Form::Tuple ? std::move(key.args) : list_of(std::move(key))) {
    set.push_back(keys.size());
    keys.push_back(std::move(part));
  }
  return {std::move(set)};
}

Parser::GroupingSets Parser::grouping_list(std::vector<ast::Expression>& keys) {
  GroupingSets sets;
  do {
    std::ranges::move(grouping_element(keys), std::back_inserter(sets));
    check_grouping_sets(sets.size());
  } while (tokens_.take(","));
  tokens_.expect(")");
  return sets;
}

Parser::GroupingSets Parser::rolled_up(const GroupingSets& parts) const {
  check_grouping_sets(parts.size() + 1);
  GroupingSets sets{{}};
  for (const ast::GroupingSet& part : parts) sets.push_back(crossed({sets.back()}, {part})[0]);
  std::ranges::reverse(sets);
  return sets;
}

Parser::GroupingSets Parser::cubed(const GroupingSets& parts) const {
  GroupingSets sets{{}};
  for (const ast::GroupingSet& part : parts) sets = crossed(sets, {part, {}});
  return sets;
}

Parser::GroupingSets Parser::crossed(const GroupingSets& left, const GroupingSets& right) const {
  constexpr std::size_t kMostKeys = 2000;
  check_grouping_sets(left.size() * right.size());
  GroupingSets sets;
  for (const ast::GroupingSet& first : left) {
    for (const ast::GroupingSet& second : right) {
      if (first.size() + second.size() > kMostKeys)
        tokens_.fail(fmt::format("GROUP BY has more than the limit of {} keys", kMostKeys));
      std::ranges::copy(second, std::back_inserter(sets.emplace_back(first)));
    }
  }
  return sets;
}

void Parser::check_grouping_sets(std::size_t count) const {
  if (count > ast::kMaxGroupingSets) {
    tokens_.fail(fmt::format("GROUP BY makes more than the limit of {} grouping sets", ast::kMaxGroupingSets),
                 "List those that you need in GROUPING SETS");
  }
}

}  // namespace joinsim::sql
