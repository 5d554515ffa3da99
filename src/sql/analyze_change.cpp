#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// What a MERGE, UPDATE or DELETE does to each row.
namespace joinsim::sql {
namespace {

using When = ast::Action::When;

ExprPtr is_true(const ExprPtr& test) { return predicate(Op::NullSafeEqual, {test, literal(truth(true), kBoolean)}); }
ExprPtr is_not_true(const ExprPtr& test) { return predicate(Op::Not, {is_true(test)}); }

JoinType turned_round(JoinType type) {
  if (type == JoinType::LeftOuter) return JoinType::RightOuter;
  return type == JoinType::RightOuter ? JoinType::LeftOuter : type;
}

}  // namespace

NodePtr Analyzer::table_after(const ast::Change& change, Block& block) {
  ChangeSite site{&change, changed_table(change, block)->name};
  Reading reading{.type = change.acts(When::NotMatched) ? JoinType::FullOuter : JoinType::LeftOuter,
                  .keeps_others = true};
  if (change.source) {
    reading.source = relation(*change.source, block);
    site.is_source_grouped =
        any_node(reading.source->plan, [](const Node& node) { return node.is<Aggregate, Window>(); });
    const CatalogTable* home = reading.source->home_for_column("");
    if (home != nullptr && home->name != site.table && std::ranges::any_of(change.actions, &ast::Action::takes_all))
      site.copied_from = home->name;
  }
  const std::size_t equated_before = result_.equated.size();
  const Pairs pairs = paired(change, block, reading);
  const auto note_key = [&](const TableColumn* own, const TableColumn* other) {
    if (own != nullptr && other != nullptr && other->table == site.table) std::swap(own, other);
    if (own != nullptr && other != nullptr && own->table == site.table && other->table != site.table &&
        own->parts.empty() && other->parts.empty())
      site.keys.emplace_back(*other, own->column);
  };
  const Exprs tests = conjuncts(pairs.condition);
  for (const ExprPtr& part : change.source ? tests : Exprs()) {
    if (part->calls(Op::Equal, Op::NullSafeEqual)) note_key(origin_of(part->args[0]), origin_of(part->args[1]));
  }
  // The rows of IN or EXISTS name some of the table's, as a source does, but may name one twice.
  const auto is_plain = [](const ExprPtr& part) { return !has_subquery(part) || subquery_of(*part) != nullptr; };
  if (!change.source && std::ranges::all_of(tests, is_plain)) {
    site.is_source_grouped = true;
    for (std::size_t i = equated_before; i < result_.equated.size(); ++i)
      note_key(&result_.equated[i].first, &result_.equated[i].second);
  }
  result_.changes.push_back(std::move(site));
  if (change.source) result_.joins[change.join_number] = {.number = change.join_number, .condition = pairs.condition};
  // The statement has no SELECT of its own in which to write a hint.
  for (auto& [number, join] : result_.joins) {
    if (join.select == block.syntax) join = {.number = number, .condition = join.condition};
  }
  return rows_after(change, pairs, true);
}

std::shared_ptr<const CatalogTable> Analyzer::changed_table(const ast::Change& change, Block& block) {
  const ast::Relation& target = change.target;
  const auto is_it = [&](const ast::CommonTable& view) { return is_named(view, target.path); };
  if (std::ranges::any_of(*block.common_tables->list, is_it)) {
    fail(target.span, "joinsim changes only a table that the scenario describes",
         "Describe it under `tables`, and leave out the statement that makes it");
  }
  auto described = find_table(target.path);
  if (!described) table(target, block);  // It says which tables there are.
  return described;
}

/// The table's columns can be named. The plan has its rows' files and positions too.
Scope Analyzer::changed_scan(const ast::Change& change, Block& block, const Reading& reading, Pairs& pairs) {
  Scope target = scan(changed_table(change, block));
  for (ScopeColumn& entry : target.columns) entry.qualifier = change.target.name();
  for (OpenTable& open : target.open_tables) open.qualifier = change.target.name();
  pairs.own = target.plan->output;
  if (statement_ == nullptr) return target;
  Scan op = *target.plan->as<Scan>();
  pairs.file = op.all_columns.emplace_back(new_attribute("_file", kString));
  pairs.position = op.all_columns.emplace_back(new_attribute("_pos", kLong));
  op.found = reading.found;
  target.plan = make_node(std::move(op));
  return target;
}

Analyzer::Pairs Analyzer::paired(const ast::Change& change, Block& block, const Reading& reading) {
  if (statement_ != nullptr) relations_ = selects_ = 0;
  Pairs pairs;
  const Scope target = changed_scan(change, block, reading, pairs);
  if (change.source) {
    join_source(change, block, reading, target, reading.source ? *reading.source : relation(*change.source, block),
                pairs);
    return pairs;
  }
  if (change.condition) pairs.condition = condition(*change.condition, {"WHERE", target, block});
  pairs.plan = target.plan;
  if (reading.found && pairs.condition && !has_subquery(pairs.condition)) {
    Scan op = *target.plan->as<Scan>();
    op.found_by = pairs.condition;
    pairs.plan = make_node(std::move(op));
  }
  if (!reading.keeps_others) pairs.plan = filtered(conjuncts(pairs.condition), pairs.plan);
  pairs.tests = {reading.keeps_others && pairs.condition ? pairs.condition : literal(truth(true), kBoolean)};
  pairs.values = {assigned_values(change.actions[0], target, target, {"SET", target, block}, pairs.own)};
  return pairs;
}

void Analyzer::join_source(const ast::Change& change, Block& block, const Reading& reading, const Scope& target,
                           const Scope& source, Pairs& pairs) {
  const Scope both = side_by_side(target, source);
  if (std::ranges::any_of(change.actions, &ast::Action::takes_all)) learn_copied_columns(pairs.own, source);
  pairs.condition = condition(*change.condition, {"ON", both, block});
  pairs.of_source = source.plan->output;
  if (!is_deterministic(pairs.condition))
    fail(change.condition->span, "Spark does not allow a random value in the condition of a MERGE");

  // No filter passes beneath the numbering of the rows, so the tests of the table alone are made first.
  const bool may_drop_own = !preserves(reading.type, Side::Left) || reading.of_source_alone;
  Exprs on = conjuncts(pairs.condition), on_own;
  std::erase_if(on, [&](const ExprPtr& part) {
    const bool is_early = may_drop_own && reads_only(part, ids_of(pairs.own));
    if (is_early) on_own.push_back(part);
    return is_early;
  });
  const ExprPtr yes = literal(truth(true), kBoolean);
  const NamedExpr own_mark =
      named(reading.numbers_rows ? typed(Op::MonotonicId, {}, change.target.span) : yes, "__row_from_target");
  const NamedExpr source_mark = named(yes, "__row_from_source");
  pairs.row_number = own_mark.as;
  std::vector sides{extended(filtered(on_own, target.plan), {own_mark}), extended(source.plan, {source_mark})};
  Join join{.type = reading.type,
            .condition = conjunction(on),
            .number = change.join_number,
            .counts_matches = reading.counts_matches};
  if (reading.source_first || reading.of_source_alone) {
    std::swap(sides[0], sides[1]);
    join.type = reading.of_source_alone ? JoinType::LeftAnti : turned_round(join.type);
  }
  pairs.plan = make_node(std::move(join), std::move(sides));

  for (const ast::Action& action : change.actions) {
    const bool has_own = action.when != When::NotMatched, has_source = action.when != When::NotMatchedBySource;
    const Scope& in_reach = has_own && has_source ? both : has_own ? target : source;
    if (reading.of_source_alone && has_own) {
      pairs.tests.emplace_back();
      pairs.values.emplace_back();
      continue;
    }
    Exprs parts{reading.of_source_alone ? yes : predicate(has_own ? Op::IsNotNull : Op::IsNull, {column(own_mark.as)})};
    if (has_own) parts.push_back(predicate(has_source ? Op::IsNotNull : Op::IsNull, {column(source_mark.as)}));
    if (action.condition) parts.push_back(condition(*action.condition, {"WHEN", in_reach, block}));
    pairs.tests.push_back(conjunction(parts));
    pairs.values.push_back(assigned_values(action, target, source, {"SET", in_reach, block}, pairs.own));
  }
}

/// A column that the action leaves out keeps its value, or is NULL in a new row.
Exprs Analyzer::assigned_values(const ast::Action& action, const Scope& target, const Scope& source,
                                const Clause& clause, const Attributes& own) {
  Exprs values;
  const auto as_type_of = [&](const Attribute& kept, const ExprPtr& value, ast::Span span) {
    learn_from_comparison(value, column(kept));
    if (value->type.kind != Kind::Null && !can_cast(value->type, kept.type))
      fail(span,
           fmt::format("{} is a {}, and cannot take a {}", kept.name, to_string(kept.type), to_string(value->type)));
    return cast_to(value, kept.type);
  };
  for (const Attribute& kept : own) {
    const Attributes copied = action.takes_all ? source.matches("", kept.name) : Attributes();
    values.push_back(!copied.empty()                   ? as_type_of(kept, column(copied[0]), action.span)
                     : action.when == When::NotMatched ? literal(Value(), kept.type)
                                                       : column(kept));
  }
  for (const auto& [name, value] : action.assignments) {
    const bool is_qualified = name.path.size() > 1 && target.has_qualifier(name.path[name.path.size() - 2]);
    if (name.path.size() > 1 && !is_qualified)
      fail(name.span, "joinsim sets only whole columns of the table", "Build the struct anew with named_struct()");
    const Attribute kept = find_column(target, target.qualifiers().front(), name.path.back(), name.span);
    const ExprPtr given = resolve(value, clause);
    if (!given->is<Literal>() || !is_null(given->value())) learn_from_comparison(column(kept), given);
    const auto place = std::ranges::find(own, kept);
    if (place != own.end()) values[place - own.begin()] = as_type_of(kept, given, value.span);
  }
  return values;
}

void Analyzer::learn_copied_columns(const Attributes& own, const Scope& source) {
  const CatalogTable* table = source.home_for_column("");
  for (const Attribute& wanted : table != nullptr ? own : Attributes()) {
    const auto is_assumed = [&](const AssumedColumn& known) {
      return known.name.table == table->name && same_name(known.name.column, wanted.name);
    };
    const auto is_described = [&](const CatalogColumn& known) { return same_name(known.name, wanted.name); };
    if (!source.matches("", wanted.name).empty() || std::ranges::any_of(assumed_, is_assumed) ||
        std::ranges::any_of(table->columns, is_described))
      continue;
    assumed_.push_back({.name = {table->name, wanted.name}, .type = wanted.type, .is_placed = true});
    has_learned_ = true;
  }
}

/// Whether the first action whose test a row passes is a wanted one. Null if none is wanted.
ExprPtr Analyzer::comes_under(const ast::Change& change, const Pairs& pairs,
                              const std::function<bool(const ast::Action&)>& is_wanted) {
  Exprs ways;
  for (std::size_t i = 0; i < change.actions.size(); ++i) {
    if (!pairs.tests[i] || !is_wanted(change.actions[i])) continue;
    Exprs parts{pairs.tests[i]};
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (change.actions[earlier].when == change.actions[i].when && !is_wanted(change.actions[earlier]))
        parts.push_back(is_not_true(pairs.tests[earlier]));
    }
    ways.push_back(conjunction(parts));
  }
  return disjunction(ways);
}

/// The rows that are updated or inserted, with those that stay as they are if they are wanted.
NodePtr Analyzer::rows_after(const ast::Change& change, const Pairs& pairs, bool keeps_unchanged,
                             const Attributes& more) {
  Exprs kept;
  if (keeps_unchanged) {
    if (const ExprPtr deleted = comes_under(change, pairs, &ast::Action::deletes)) kept.push_back(is_not_true(deleted));
    const auto inserts = [](const ast::Action& action) { return action.when == When::NotMatched; };
    const bool inserts_all =
        std::ranges::any_of(change.actions, [&](const auto& action) { return inserts(action) && !action.condition; });
    if (change.source && !inserts_all) {
      const ExprPtr is_own = predicate(Op::IsNotNull, {column(pairs.row_number)});
      const ExprPtr inserted = comes_under(change, pairs, inserts);
      kept.push_back(inserted ? disjunction({is_own, inserted}) : is_own);
    }
  } else {
    const ExprPtr written = comes_under(change, pairs, [](const ast::Action& action) { return !action.deletes; });
    kept.push_back(written ? written : literal(truth(false), kBoolean));
  }
  Project project;
  for (std::size_t i = 0; i < pairs.own.size(); ++i) {
    Exprs branches;
    for (std::size_t action = 0; action < change.actions.size(); ++action) {
      if (pairs.tests[action] && !change.actions[action].deletes)
        branches.insert(branches.end(), {pairs.tests[action], pairs.values[action][i]});
    }
    if (keeps_unchanged || branches.empty()) {
      branches.push_back(column(pairs.own[i]));
    } else {
      branches.erase(branches.end() - 2);
    }
    // Where the last branch gives what ELSE gives, it need not be told apart.
    while (branches.size() > 1 && same_expr(branches.back(), branches[branches.size() - 2]))
      branches.erase(branches.end() - 3, branches.end() - 1);
    const ExprPtr value = branches.size() == 1 ? branches[0] : call(Op::Case, pairs.own[i].type, branches);
    project.items.push_back({value, new_attribute(pairs.own[i].name, pairs.own[i].type)});
  }
  std::ranges::copy(pass_through(more), std::back_inserter(project.items));
  return make_node(std::move(project), {filtered(kept, pairs.plan)});
}

}  // namespace joinsim::sql
