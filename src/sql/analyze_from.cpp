#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/text.h"
#include "plan/subqueries.h"
#include "sql/analyzer.h"

namespace joinsim::sql {
namespace {

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::vector<std::string> using_names(const ast::Relation& syntax, const Scope& left, const Scope& right) {
  std::vector<std::string> names = syntax.column_names;
  for (const auto& entry : left.columns) {
    if (syntax.is_natural && !entry.needs_qualifier && !right.matches("", entry.attribute.name).empty())
      names.push_back(entry.attribute.name);
  }
  return names;
}

}  // namespace

Scope side_by_side(Scope left, Scope right) {
  for (auto& site : left.relations) site.side = Side::Left;
  for (auto& site : right.relations) site.side = Side::Right;
  append(left.columns, right.columns);
  append(left.open_tables, right.open_tables);
  append(left.relations, right.relations);
  return left;
}

bool is_named(const ast::CommonTable& common, const std::vector<std::string>& path) {
  return path.size() == 1 ? same_name(common.name, path[0]) : std::ranges::equal(common.stored_as, path, same_name);
}

Scope Analyzer::relation(const ast::Relation& syntax, Block& block) {
  if (syntax.form == ast::Relation::Form::Join) return join(syntax, block);
  if (syntax.form == ast::Relation::Form::LateralView) return lateral_view(syntax, block);
  if (syntax.form == ast::Relation::Form::OneRow) return scope_of(one_row());
  if (++relations_ > ast::kMaxRelations) {
    fail(syntax.span,
         fmt::format("the query reads more than the limit of {} tables and subqueries", ast::kMaxRelations));
  }
  if (!syntax.inputs.empty()) result_.tied_to_columns.insert(block.syntax);
  Scope scope = source(syntax, block);
  if (syntax.sample) scope.plan = sampled(scope.plan, *syntax.sample, syntax.span);
  const bool keeps_names = syntax.is_piped || (syntax.alias.empty() && !syntax.inputs.empty());
  if (!keeps_names) {
    scope = renamed(std::move(scope), syntax.column_names, syntax.span);
    for (auto& entry : scope.columns) entry.qualifier = syntax.name();
    for (auto& open : scope.open_tables) open.qualifier = syntax.name();
    scope.plan = with_named_hints(scope.plan, syntax.name(), block);
  }
  scope.relations = {{&syntax, scope.plan->output}};
  return scope;
}

/// A relation before its sample and its alias.
Scope Analyzer::source(const ast::Relation& syntax, Block& block) {
  using Form = ast::Relation::Form;
  switch (syntax.form) {
    case Form::Table: return table(syntax, block);
    case Form::Subquery:
      return query(*syntax.query,
                   {.common_tables = block.common_tables, .piped_into = syntax.is_piped ? &block : nullptr});
    case Form::Values: return scope_of(inline_table(syntax, block));
    case Form::Function: return scope_of(table_function(syntax, block));
    case Form::Pivot: return pivot(syntax, block);
    case Form::Unpivot: return unpivot(syntax, block);
    case Form::Script: return script(syntax, block);
    case Form::Group: return visible(relation(syntax.inputs[0], block));
    case Form::Join:
    case Form::LateralView:
    case Form::OneRow: break;
  }
  throw std::logic_error("relation() deals with those that have no alias");
}

NodePtr Analyzer::sampled(const NodePtr& plan, const ast::Sample& sample, ast::Span span) {
  if (sample.rows) return make_node(Limit{row_count(*sample.rows, "TABLESAMPLE")}, {plan});
  return filtered({typed(Op::Less, {typed(Op::Rand, {}, span), literal(sample.share, kDouble)}, span)}, plan);
}

/// A script is priced as a Python function named `script`, which gives one row for each row that it gets.
Scope Analyzer::script(const ast::Relation& syntax, Block& block) {
  const NodePtr input = relation(syntax.inputs[0], block).plan;
  const NamedExpr row =
      named(make_expr(UserCall{"script", true, true}, struct_of(syntax.script_columns), columns(input->output)), "");
  Project fields;
  for (const StructField& field : syntax.script_columns)
    fields.items.push_back(named(typed(Op::Field, {column(row.as), literal(field.name, kString)}, syntax.span), ""));
  return scope_of(make_node(std::move(fields), {make_node(Project{{row}}, {input})}));
}

std::shared_ptr<const CatalogTable> Analyzer::find_table(const std::vector<std::string>& path) const {
  const std::string whole = lower(joined(path, "."));
  for (const bool exact : {true, false}) {
    for (const auto& candidate : catalog_.tables) {
      const std::string known = lower(candidate->name);
      if (exact ? known == whole : whole.ends_with("." + known) || known.ends_with("." + whole)) return candidate;
    }
  }
  return nullptr;
}

Scope Analyzer::table(const ast::Relation& syntax, Block& block) {
  std::vector<std::string> known;
  for (const CommonTables* level = block.common_tables; level != nullptr; level = level->outer) {
    for (std::size_t i = level->count; i-- > 0;) {
      const ast::CommonTable& common = (*level->list)[i];
      known.push_back(common.name);
      if (!is_named(common, syntax.path)) continue;
      if (auto made = read_made(common.query.get(), nullptr)) return std::move(*made);
      if (level->level_below && i + 1 == level->count) return scope_of(level->level_below());
      Enclosing* const at_use = std::exchange(enclosing_, level->enclosing);
      const CommonTables earlier{level->list, i, level->outer, enclosing_};
      Scope scope = common.is_recursive
                        ? scope_of(recursion({level->list, i + 1, level->outer, enclosing_}, syntax.span))
                        : renamed(query(*common.query, {&earlier}), common.column_names, syntax.span);
      enclosing_ = at_use;
      return scope;
    }
  }
  if (const auto described = find_table(syntax.path)) {
    auto made = read_made(nullptr, described.get());
    return made ? std::move(*made) : scan(described);
  }
  for (const auto& candidate : catalog_.tables) known.push_back(candidate->name);
  const std::string wanted = joined(syntax.path, ".");
  fail(syntax.span, fmt::format("there is no table '{}'", wanted), suggestion(wanted, known, "Add it to `tables`"));
}

Scope Analyzer::scan(const std::shared_ptr<const CatalogTable>& described) {
  Scan scan{described};
  const auto add = [&](const std::string& column_name, const DataType& type) {
    scan.all_columns.push_back(new_attribute(column_name, type));
    result_.origins[scan.all_columns.back().id] = {described->name, column_name};
  };
  for (const auto& known : described->columns) add(known.name, known.type);
  for (const auto& assumed : assumed_) {
    if (assumed.name.table == described->name) add(assumed.name.column, assumed.type);
  }
  Scope scope = scope_of(make_node(std::move(scan)));
  if (described->is_open) scope.open_tables.push_back({"", described});
  return scope;
}

Scope Analyzer::renamed(Scope scope, const std::vector<std::string>& names, ast::Span span) {
  if (names.empty()) return scope;
  learn_columns(scope, names);
  for (const OpenTable& open : scope.open_tables) result_.fully_named.insert(open.table->name);
  const Attributes& output = scope.plan->output;
  if (names.size() != output.size())
    fail(span, fmt::format("{} names are given for {} columns", names.size(), output.size()));
  Project project;
  for (std::size_t i = 0; i < names.size(); ++i) project.items.push_back(named(column(output[i]), names[i]));
  return scope_of(make_node(std::move(project), {scope.plan}));
}

Scope Analyzer::join(const ast::Relation& syntax, Block& block) {
  const Scope left = relation(syntax.inputs[0], block);
  const Scope right = right_of_join(syntax, left, block);
  Scope both = side_by_side(left, right);

  std::vector<std::pair<Attribute, Attribute>> shared;
  Exprs conditions;
  for (const auto& key : using_names(syntax, left, right)) {
    const ast::Span span{syntax.inputs[1].span.end, syntax.span.end};
    const Attribute left_key = find_column(left, "", key, span);
    shared.emplace_back(left_key, find_column(right, "", key, span));
    conditions.push_back(typed(Op::Equal, {column(left_key), column(shared.back().second)}, span));
  }
  if (syntax.condition) conditions.push_back(condition(*syntax.condition, {"ON", both, block}));
  const Join op{.type = syntax.type,
                .condition = conjunction(conditions),
                .number = syntax.join_number,
                .is_cross = syntax.is_cross,
                .is_lateral = syntax.inputs[1].is_lateral && !outer_references(right.plan).empty()};
  if (!is_deterministic(op.condition)) {
    fail(syntax.condition->span, "Spark does not allow a random value in a join condition",
         "Compute it in a subquery first");
  }
  result_.joins[op.number] = {op.number, block.syntax, &syntax, nullptr, op.condition, both.relations};

  Scope result = is_left_existence(syntax.type) ? Scope(left) : std::move(both);
  result.plan = make_node(op, {left.plan, right.plan});
  // Each USING column comes first, once.
  Project merged{shared.empty() ? std::vector<NamedExpr>() : pass_through(result.plan->output)};
  std::vector<ScopeColumn> keys;
  for (const auto& pair : shared) {
    for (auto& entry : result.columns)
      entry.needs_qualifier |= entry.attribute == pair.first || entry.attribute == pair.second;
    keys.push_back({"", syntax.type == JoinType::RightOuter ? pair.second : pair.first});
    if (syntax.type != JoinType::FullOuter) continue;
    merged.items.push_back(
        named(typed(Op::Coalesce, {column(pair.first), column(pair.second)}, syntax.span), pair.first.name));
    keys.back().attribute = merged.items.back().as;
  }
  if (merged.items.size() > result.plan->output.size()) result.plan = make_node(std::move(merged), {result.plan});
  result.columns.insert(result.columns.begin(), keys.begin(), keys.end());
  return result;
}

Scope Analyzer::lateral_view(const ast::Relation& syntax, Block& block) {
  Scope scope = relation(syntax.inputs[0], block);
  scope.plan = make_node(
      generated(*syntax.condition, syntax.column_names, syntax.is_outer, {"LATERAL VIEW", scope, block}), {scope.plan});
  for (const Attribute& element : scope.plan->as<Generate>()->elements)
    scope.columns.push_back({syntax.alias, element});
  return scope;
}

}  // namespace joinsim::sql
