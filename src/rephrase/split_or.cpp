#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "rephrase/rules.h"

namespace joinsim::rephrase {
namespace {

constexpr std::size_t kMostBranches = 8;

/// Whether it demands that something of one source equals something of another.
bool has_join_key(const Block& block, const ast::Expression& branch) {
  return std::ranges::any_of(parts_between(Op::And, branch), [&](const ast::Expression* part) {
    if (!is_operation(*part, Op::Equal) && !is_operation(*part, Op::NullSafeEqual)) return false;
    const std::vector<Use> a = block.uses_in(part->args[0]), b = block.uses_in(part->args[1]);
    return !a.empty() && !b.empty() && a[0].source != b[0].source;
  });
}

/// FROM and WHERE once for each set of rows, such that no row is in two sets.
class OrSplitter {
 public:
  OrSplitter(const Block& block, const Test& test, Written branches)
      : statement_(block.statement()), test_(test), branches_(std::move(branches)) {}

  /// None for a join that preserves its right side.
  [[nodiscard]] Edits sets() const {
    const JoinType type = test_.join == nullptr ? JoinType::Inner : test_.join->type;
    if (type == JoinType::LeftAnti) return {steps(unmatched(branches_.size()))};
    Edits all;
    for (std::size_t i = 0; i < branches_.size() && !preserves(type, Side::Right); ++i) {
      if (type == JoinType::Inner) {
        all.push_back(statement_.replacing(*test_.syntax, first_true(i)));
      } else {
        all.push_back(steps(type == JoinType::LeftSemi ? unmatched(i) + step("LEFT SEMI JOIN", branch(i))
                                                       : step("JOIN", first_true(i))));
      }
    }
    if (type == JoinType::LeftOuter)
      all.push_back(steps(fmt::format("{} LEFT JOIN {} ON false", unmatched(branches_.size()), right())));
    return all;
  }

 private:
  [[nodiscard]] std::string branch(std::size_t i) const { return statement_.text(branches_[i]->span); }
  [[nodiscard]] std::string right() const { return statement_.text(test_.join->inputs[1].span); }

  [[nodiscard]] std::string first_true(std::size_t i) const {
    std::string text = branch(i);
    for (std::size_t earlier = 0; earlier < i; ++earlier) text += fmt::format(" AND ({}) IS NOT TRUE", branch(earlier));
    return text;
  }

  /// The join again, with `test` in place of the OR.
  [[nodiscard]] std::string step(std::string_view keywords, const std::string& test) const {
    return fmt::format(" {} {} ON {}", keywords, right(),
                       statement_.text(test_.join->condition->span, {statement_.replacing(*test_.syntax, test)}));
  }

  /// Keeps the left rows that none of the first branches matches.
  [[nodiscard]] std::string unmatched(std::size_t branches) const {
    std::string text;
    for (std::size_t i = 0; i < branches; ++i) text += step("LEFT ANTI JOIN", branch(i));
    return text;
  }

  [[nodiscard]] TextEdit steps(std::string text) const {
    return {{test_.join->inputs[0].span.end, test_.join->condition->span.end}, std::move(text)};
  }

  const Statement& statement_;
  const Test& test_;
  Written branches_;
};

/// The whole SELECT once for each set.
Edits union_of_selects(const Block& block, const Edits& sets) {
  const ast::Select& select = block.select();
  const std::string all =
      joined(sets, "\nUNION ALL\n", [&](const TextEdit& set) { return block.statement().text(select.span, {set}); });
  return {{select.span, select.is_operand ? "(" + all + ")" : all}};
}

/// For a SELECT that groups or sorts: the union goes into a subquery, which hands on the columns that are read later.
Edits union_in_subquery(const Block& block, const Edits& sets) {
  const Statement& statement = block.statement();
  const ast::Select& select = block.select();
  std::vector<Use> read;
  for (const ast::Expression* result : block.results())
    std::ranges::copy(block.uses_in(*result), std::back_inserter(read));
  // A name with no qualifier is left as it is, so its column has the first claim to that name.
  std::ranges::stable_sort(read, {}, &Use::is_qualified);
  std::map<int, std::string> names;
  std::set<std::string> taken;
  std::vector<std::string> list;
  Edits edits{{select.hint_span, ""}};
  for (const Use& use : read) {
    if (!names.contains(use.column.id)) {
      const bool is_free = taken.insert(lower(use.column.name)).second;
      names[use.column.id] = quote_name(is_free ? use.column.name : fmt::format("_{}{}", use.column.name, list.size()));
      list.push_back(use.qualified() + (is_free ? "" : " AS " + names[use.column.id]));
    }
    if (!use.is_qualified) continue;
    std::string name = "_pairs." + names[use.column.id];
    for (std::size_t i = 2; i < use.syntax->path.size(); ++i) name += "." + quote_name(use.syntax->path[i]);
    edits.push_back(statement.replacing(*use.syntax, name));
  }
  block.keep_names(edits);
  const ast::Span rows{select.from.span.begin, select.where ? select.where->span.end : select.from.span.end};
  const std::string head =
      fmt::format("  SELECT{} {} FROM ", statement.text(select.hint_span), list.empty() ? "1" : joined(list, ", "));
  const auto show = [&](const TextEdit& set) { return head + statement.text(rows, {set}); };
  edits.push_back({rows, fmt::format("(\n{}\n) _pairs", joined(sets, "\n  UNION ALL\n", show))});
  return edits;
}

}  // namespace

void split_or(const Block& block, Drafts& drafts) {
  const Statement& statement = block.statement();
  for (const Test& test : block.tests()) {
    const Written branches = parts_between(Op::Or, *test.syntax);
    const auto is_keyed = [&](const ast::Expression* branch) { return has_join_key(block, *branch); };
    if (branches.size() < 2 || branches.size() > kMostBranches || !std::ranges::all_of(branches, is_keyed) ||
        !statement.is_repeatable(block.select().from))
      continue;
    Edits edits = OrSplitter(block, test, branches).sets();
    if (edits.empty()) continue;
    if (edits.size() > 1) {
      const bool can_hand_on = !block.has_star() && !block.has_subquery();
      // A union's ORDER BY sees no table's name.
      const bool sorts_by_table = std::ranges::any_of(block.uses(), [&](const Use& use) {
        return use.is_qualified && !prepare::contains_span(block.select().span, use.syntax->span);
      });
      if ((test.join != nullptr && !block.is_driven_by(*test.join)) ||
          (!can_hand_on && (!block.is_row_by_row() || sorts_by_table)))
        continue;
      const bool is_whole = block.is_row_by_row() && !(block.is_sorted() && can_hand_on);
      edits = is_whole ? union_of_selects(block, edits) : union_in_subquery(block, edits);
    }
    const std::vector<Use> read = block.uses_in(*test.syntax);
    const auto other = std::ranges::find_if(read, [&](const Use& use) { return use.source != read[0].source; });
    drafts.push_back({{{Way::SplitOr, read[0].source->name(), other->source->name()}}, std::move(edits)});
  }
}

}  // namespace joinsim::rephrase
