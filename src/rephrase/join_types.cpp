#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "profile/table.h"
#include "rephrase/rules.h"

// The rules for a join that does more than the query needs of it.
namespace joinsim::rephrase {
namespace {

TextEdit with_keywords(const ast::Relation& join, std::string_view keywords) {
  return {{join.inputs[0].span.end, join.inputs[1].span.begin}, fmt::format(" {} ", keywords)};
}

/// `tests`, and the join's own condition.
Written with_condition(Written tests, const ast::Relation& join) {
  if (join.condition) tests.push_back(&*join.condition);
  return tests;
}

bool is_blind_to_repeats(const Block& block) {
  return (block.is_grouped() || block.select().distinct) && block.results_where(is_window_call).empty() &&
         std::ranges::all_of(block.results_where(is_aggregate_call),
                             [](const ast::Expression* call) { return ignores_repeats(*call); });
}

/// Spark searches a map entry by entry, so only a short one is quicker than a hash table.
bool fits_in_map(const Statement& statement, const Use& key) {
  constexpr double kMostEntries = 100;
  const scenario::Table* table = statement.table_at(*key.source);
  const scenario::Column* column = table != nullptr ? table->find(key.column.name) : nullptr;
  if (column == nullptr || table->rows > kMostEntries || key.column.type.is_floating()) return false;
  const profile::Distribution values = profile::column_distribution(statement.scenario(), *table, *column);
  return values.distinct(table->rows) > table->rows * (1 - values.nulls) - 0.5;
}

/// The equality of a left join that only fetches columns of a short table for the list, with that table on its right.
std::optional<Equality> lookup_in(const Block& block, const ast::Relation& join) {
  const Source* table = block.source_at(join.inputs[1]);
  const auto found = std::ranges::find(block.equalities(), &join, &Equality::join);
  if (join.type != JoinType::LeftOuter || table == nullptr || found == block.equalities().end() ||
      join.span.begin != join.inputs[0].span.begin ||
      (join.condition ? found->syntax != &*join.condition : join.column_names.size() != 1))
    return std::nullopt;
  Equality lookup = *found;
  if (lookup.left.source == table) std::swap(lookup.left, lookup.right);
  Written items;
  for (const ast::SelectItem& item : block.select().items) items.push_back(&item.expression);
  const bool suits = lookup.right.source == table && lookup.left.column.type == lookup.right.column.type &&
                     block.is_read_only_in(*table, with_condition(items, join)) &&
                     fits_in_map(block.statement(), lookup.right);
  return suits ? std::optional(lookup) : std::nullopt;
}

}  // namespace

void semi_join(const Block& block, Drafts& drafts) {
  if (block.joins().empty() || !is_blind_to_repeats(block)) return;
  for (const ast::Relation* join : block.joins()) {
    const Source* right = block.source_at(join->inputs[1]);
    if (join->type != JoinType::Inner || right == nullptr || (!join->condition && join->column_names.empty())) continue;
    const Written filters = block.is_driven_by(*join) ? block.tests_of(*right, nullptr) : Written();
    if (!block.is_read_only_in(*right, with_condition(filters, *join))) continue;
    Edits edits = block.where_without(filters);
    edits.push_back(with_keywords(*join, "LEFT SEMI JOIN"));
    if (!filters.empty()) edits.push_back(block.wrapped(*right, "*", block.statement().where_clause(filters)));
    drafts.push_back({{{Way::SemiJoin, right->name()}}, std::move(edits)});
  }
}

void anti_join(const Block& block, Drafts& drafts) {
  for (const Equality& equality : block.equalities()) {
    const ast::Relation* join = equality.join;
    if (join == nullptr || join->type != JoinType::LeftOuter || !block.is_driven_by(*join)) continue;
    const Source* right = block.source_at(join->inputs[1]);
    const Use& key = equality.left.source == right ? equality.left : equality.right;
    if (key.source != right) continue;
    for (const ast::Expression* test : block.tests_of(*right, nullptr)) {
      const Use tested = block.uses_in(*test)[0];
      if (!is_operation(*test, Op::IsNull) || tested.syntax != test->args.data() || !tested.is_whole_column() ||
          tested.column != key.column || !block.is_read_only_in(*right, with_condition({test}, *join)))
        continue;
      Edits edits = block.where_without({test});
      edits.push_back(with_keywords(*join, "LEFT ANTI JOIN"));
      drafts.push_back({{{Way::AntiJoin, right->name()}}, std::move(edits)});
    }
  }
}

void map_lookups(const Block& block, Drafts& drafts) {
  if (block.joins().size() < 2 || !block.is_row_by_row()) return;
  const Statement& statement = block.statement();
  Edits edits, removals;
  std::vector<std::string> tables;
  for (const ast::Relation* join : block.joins()) {
    const auto lookup = lookup_in(block, *join);
    if (!lookup) continue;
    const Source& table = *lookup->right.source;
    removals.push_back({{join->inputs[0].span.end, join->span.end}, ""});
    if (const std::string& name = statement.table_at(table)->name; std::ranges::count(tables, name) == 0)
      tables.push_back(name);
    for (const Use& use : block.uses()) {
      if (use.source != &table || prepare::contains_span(join->span, use.syntax->span)) continue;
      if (!use.is_whole_column()) return;
      const std::string value = fmt::format(
          "try_element_at((SELECT map_from_entries(collect_list(struct({0}, {1}))) FROM {2} WHERE {0} IS NOT NULL), "
          "{3})",
          quote_name(lookup->right.column.name), quote_name(use.column.name), statement.text(table.syntax->span),
          lookup->left.qualified());
      edits.push_back(statement.replacing(*use.syntax, value));
    }
  }
  if (removals.size() < 2) return;
  block.keep_names(edits);
  std::ranges::move(removals, std::back_inserter(edits));
  drafts.push_back({{{Way::MapLookups, joined(tables, ", ")}, tables}, std::move(edits)});
}

}  // namespace joinsim::rephrase
