#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/join_keys.h"
#include "rephrase/rules.h"

// The rules that give a join a better condition, or fewer rows to test.
namespace joinsim::rephrase {
namespace {

/// Whether a row of the source that fails a test of that join, or of WHERE, has no part in the result.
bool needs_match(const Block& block, const Source& source, const ast::Relation* join) {
  if (join == nullptr) return block.is_driven_by(*source.syntax);
  const Side side = prepare::contains_span(join->inputs[0].span, source.syntax->span) ? Side::Left : Side::Right;
  const bool is_kept = preserves(join->type, side) || (join->type == JoinType::LeftAnti && side == Side::Left);
  return !is_kept && prepare::is_driven_by(join->inputs[position_of(side)], *source.syntax);
}

/// The tests that a row of `small` must pass for its match in that join to count.
Written filters_on(const Block& block, const Source& small, const ast::Relation* join) {
  Written filters = join == nullptr ? Written() : block.tests_of(small, join);
  // A test such as IS NULL also passes the rows with which an outer join pads its source.
  if (block.is_driven_by(*small.syntax)) std::ranges::copy(block.tests_of(small, nullptr), std::back_inserter(filters));
  return filters;
}

Draft filtered_by_keys(const Block& block, const Source& large, const Source& small, const ast::Relation* join) {
  const Statement& statement = block.statement();
  std::vector<std::string> keys, tests;
  for (const Equality& equality : block.equalities()) {
    const auto& [own, other] = equality.left.source == &large ? std::tie(equality.left, equality.right)
                                                              : std::tie(equality.right, equality.left);
    if (equality.join != join || own.source != &large || other.source != &small) continue;
    tests.push_back(fmt::format("{} = _keys._key{}", own.qualified(), keys.size() + 1));
    keys.push_back(fmt::format("{} AS _key{}", other.qualified(), keys.size() + 1));
  }
  const std::string semi = fmt::format(" LEFT SEMI JOIN (SELECT DISTINCT {} FROM {}{}) _keys ON {}", joined(keys, ", "),
                                       statement.text(small.syntax->span),
                                       statement.where_clause(filters_on(block, small, join)), joined(tests, " AND "));
  return {
      {{Way::FilterByKeys, large.name(), small.name()}, statement.tables_behind(large), statement.tables_behind(small)},
      {block.wrapped(large, "/*+ BROADCAST(_keys) */ *", semi)}};
}

/// The key in a type that holds every value of the number's, and NULL if it can equal none.
std::string exactly(const std::string& key, const DataType& type, const DataType& number) {
  // Spark joins on a bigint far sooner than on a long decimal, but the cast alone would cut off a fraction.
  if (number.is_integer())
    return fmt::format(
        fmt::runtime(type.is_string() ? "try_cast({0} AS bigint)" : "try_cast(if({0} % 1 = 0, {0}, NULL) AS bigint)"),
        key);
  return fmt::format("try_cast({} AS decimal({}, {}))", key, DataType::kMaxPrecision,
                     DataType::kMaxPrecision - (number.precision - number.scale));
}

}  // namespace

void explode_array(const Block& block, Drafts& drafts) {
  const Statement& statement = block.statement();
  for (const Test& test : block.tests()) {
    const ast::Expression& call = *test.syntax;
    if (called(call) != "array_contains" || call.args.size() != 2) continue;
    const std::vector<Use> list = block.uses_in(call.args[0]), sought = block.uses_in(call.args[1]);
    if (list.empty() || sought.empty()) continue;
    const Source& source = *list[0].source;
    // A semi join would keep such a row once for each element that matches.
    const bool repeats_it = test.join != nullptr && test.join->type == JoinType::LeftSemi &&
                            prepare::contains_span(test.join->inputs[0].span, source.syntax->span);
    // array_distinct() may tell 0.0 from -0.0, and = does not.
    if (repeats_it || !block.reads_just(call.args[0], source) || !needs_match(block, source, test.join) ||
        std::ranges::any_of(sought,
                            [&](const Use& use) { return use.source == &source || use.column.type.is_floating(); }))
      continue;
    const std::string element = fmt::format("_element{}", source.output.size());
    Edits edits = block.hiding({element}, &source);
    edits.push_back(block.wrapped(
        source, fmt::format("*, explode(array_distinct({})) AS {}", statement.text(call.args[0].span), element)));
    const std::string value = statement.text(call.args[1].span);
    edits.push_back(statement.replacing(
        call, fmt::format("{}.{} = {}", quote_name(source.name()), element,
                          call.args[1].form == ast::Expression::Form::Name ? value : "(" + value + ")")));
    drafts.push_back({{{Way::ExplodeArray, list[0].column.name, sought[0].source->name()}}, std::move(edits)});
  }
}

void filter_by_keys(const Block& block, Drafts& drafts) {
  std::vector<std::pair<const Source*, const Source*>> done;
  for (const Equality& equality : block.equalities()) {
    const Source *a = equality.left.source, *b = equality.right.source;
    for (const auto& [large, small] : {std::pair(a, b), std::pair(b, a)}) {
      if (a->name() == "_keys" || b->name() == "_keys") continue;  // It is this rule's own join.
      if (std::ranges::count(done, std::pair(large, small)) > 0 || !needs_match(block, *large, equality.join) ||
          !block.statement().is_repeatable(*small->syntax))
        continue;
      done.emplace_back(large, small);
      drafts.push_back(filtered_by_keys(block, *large, *small, equality.join));
    }
  }
}

void mend_key_cast(const Block& block, Drafts& drafts) {
  const auto is_exact = [](const Use& use) { return use.column.type.is_numeric() && !use.column.type.is_floating(); };
  for (const Equality& equality : block.equalities()) {
    const auto& [number, other] =
        is_exact(equality.left) ? std::tie(equality.left, equality.right) : std::tie(equality.right, equality.left);
    const DataType& loose = other.column.type;
    if (equality.syntax == nullptr || !is_exact(number) || !(loose.is_string() || loose.is_floating())) continue;
    const Statement& statement = block.statement();
    const std::string cast = exactly(statement.text(other.syntax->span), loose, number.column.type);
    drafts.push_back(
        {{{Way::MendKeyCast, other.column.name, number.column.name}}, {statement.replacing(*other.syntax, cast)}});
  }
}

}  // namespace joinsim::rephrase
