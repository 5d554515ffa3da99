#include "rephrase/block.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "rephrase/statement.h"

namespace joinsim::rephrase {
namespace {

bool is_name(const ast::Expression& expression) { return expression.form == ast::Expression::Form::Name; }
bool is_subquery(const ast::Expression& expression) { return expression.query != nullptr; }

std::optional<Use> column_among(const std::vector<const Source*>& scope, const std::string& qualifier,
                                const std::string& name) {
  for (const Source* source : scope) {
    if (!qualifier.empty() && !same_name(qualifier, source->name())) continue;
    for (const Attribute& column : source->output) {
      if (same_name(column.name, name)) return Use{source, column, nullptr, !qualifier.empty()};
    }
  }
  return std::nullopt;
}

bool is_shown_by_star(const ast::Expression& item, const Source* source) {
  return item.form == ast::Expression::Form::Star &&
         (item.path.empty() || source == nullptr || same_name(item.path.back(), source->name()));
}

}  // namespace

std::string Use::qualified() const { return quote_name(source->name()) + "." + quote_name(column.name); }

Block::Block(const Statement& statement, const ast::Select& select, const ast::Ordering* ordering)
    : statement_(statement),
      select_(select),
      is_plain_(select.is_standard && !statement.analysis().tied_to_columns.contains(&select)),
      is_sorted_(ordering != nullptr && !ordering->empty()) {
  add_relation(select.from);
  if (!is_plain_) return;
  for (const ast::Relation* join : joins_) {
    for (const sql::RelationSite& site : statement.analysis().joins.at(join->join_number).relations) {
      const auto source = std::ranges::find(sources_, site.syntax, &Source::syntax);
      if (source != sources_.end() && source->output.empty()) source->output = site.output;
    }
  }
  for (const ast::Relation* join : joins_) add_join(*join);
  if (select.where) add_tests(*select.where, nullptr, shown_by(select.from));
  add_results(ordering);
}

void Block::add_relation(const ast::Relation& relation) {
  using Form = ast::Relation::Form;
  if (relation.form != Form::Join) {
    is_plain_ &= (relation.form == Form::Table || relation.form == Form::Subquery) && !relation.is_lateral &&
                 !relation.is_piped && !relation.name().empty();
    sources_.push_back({&relation});
    return;
  }
  for (const ast::Relation& input : relation.inputs) add_relation(input);
  // The column that USING shows is then not the left side's.
  const bool shows_other_key = !relation.column_names.empty() && preserves(relation.type, Side::Right);
  is_plain_ &= !relation.is_natural && !shows_other_key && statement_.analysis().joins.contains(relation.join_number);
  joins_.push_back(&relation);
}

std::vector<const Source*> Block::shown_by(const ast::Relation& relation) const {
  if (const Source* source = source_at(relation)) return {source};
  std::vector<const Source*> shown = shown_by(relation.inputs[0]);
  if (!is_left_existence(relation.type)) std::ranges::copy(shown_by(relation.inputs[1]), std::back_inserter(shown));
  return shown;
}

void Block::add_join(const ast::Relation& join) {
  std::vector<const Source*> scope = shown_by(join.inputs[0]);
  const std::vector<const Source*> right = shown_by(join.inputs[1]);
  for (const std::string& key : join.column_names) {
    const auto a = column_among(scope, "", key), b = column_among(right, "", key);
    if (a && b) equalities_.push_back({*a, *b, &join});
  }
  std::ranges::copy(right, std::back_inserter(scope));
  if (join.condition) add_tests(*join.condition, &join, scope);
}

void Block::add_tests(const ast::Expression& condition, const ast::Relation* join,
                      const std::vector<const Source*>& scope) {
  for (const ast::Expression* test : parts_between(Op::And, condition)) {
    tests_.push_back({test, join});
    const std::size_t first = uses_.size();
    add_uses(*test, scope);
    if (!is_operation(*test, Op::Equal) || !std::ranges::all_of(test->args, is_name) || uses_.size() != first + 2)
      continue;
    const Use &a = uses_[first], &b = uses_[first + 1];
    if (a.source != b.source && a.is_whole_column() && b.is_whole_column()) equalities_.push_back({a, b, join, test});
  }
}

void Block::add_results(const ast::Ordering* ordering) {
  const auto add_keys = [&](const std::vector<ast::Expression>& keys, const std::vector<ast::OrderItem>& order) {
    for (const ast::Expression& key : keys) results_.push_back(&key);
    for (const ast::OrderItem& item : order) results_.push_back(&item.expression);
  };
  for (const ast::SelectItem& item : select_.items) results_.push_back(&item.expression);
  add_keys(select_.group_by, {});
  if (select_.having) results_.push_back(&*select_.having);
  if (select_.qualify) results_.push_back(&*select_.qualify);
  for (const ast::NamedWindow& window : select_.windows) add_keys(window.spec.partition_by, window.spec.order_by);
  const std::size_t unsorted = results_.size();
  if (ordering != nullptr) add_keys(ordering->distribute_by, ordering->keys);
  const std::vector<const Source*> scope = shown_by(select_.from);
  for (std::size_t i = 0; i < results_.size(); ++i) {
    const ast::Expression& result = *results_[i];
    const auto is_its_alias = [&](const ast::SelectItem& item) {
      return item.aliases.size() == 1 && same_name(item.aliases[0], result.path[0]);
    };
    const bool sorts_by_alias =
        i >= unsorted && is_name(result) && result.path.size() == 1 && std::ranges::any_of(select_.items, is_its_alias);
    if (!sorts_by_alias) add_uses(result, scope);
  }
}

void Block::add_uses(const ast::Expression& expression, const std::vector<const Source*>& scope) {
  for_each_written(expression, [&](const ast::Expression& part) {
    if (!is_name(part)) return;
    std::optional<Use> use = part.path.size() > 1 ? column_among(scope, part.path[0], part.path[1]) : std::nullopt;
    if (!use) use = column_among(scope, "", part.path[0]);
    // A subquery that stands in for a table has no database in its name.
    if (!use && part.path.size() > 2) is_plain_ = false;
    if (!use) return;
    use->syntax = &part;
    uses_.push_back(*use);
  });
}

const Source* Block::source_at(const ast::Relation& relation) const {
  const auto found = std::ranges::find(sources_, &relation, &Source::syntax);
  return found == sources_.end() ? nullptr : &*found;
}

std::vector<Use> Block::uses_in(const ast::Expression& expression) const {
  std::vector<Use> within;
  std::ranges::copy_if(uses_, std::back_inserter(within),
                       [&](const Use& use) { return prepare::contains_span(expression.span, use.syntax->span); });
  return within;
}

bool Block::reads_just(const ast::Expression& expression, const Source& source) const {
  const std::vector<Use> within = uses_in(expression);
  const auto reads_other = [&](const ast::Expression& part) {
    const auto use = std::ranges::find(within, &part, &Use::syntax);
    return is_subquery(part) || (is_name(part) && (use == within.end() || use->source != &source));
  };
  return !within.empty() && !any_written(expression, reads_other);
}

bool Block::is_read_only_in(const Source& source, const Written& places) const {
  const auto is_elsewhere = [&](const Use& use) {
    return use.source == &source && std::ranges::none_of(places, [&](const ast::Expression* place) {
             return prepare::contains_span(place->span, use.syntax->span);
           });
  };
  const auto joins_later = [&](const Equality& equality) {
    return equality.syntax == nullptr && equality.left.source == &source;
  };
  return std::ranges::none_of(uses_, is_elsewhere) && std::ranges::none_of(equalities_, joins_later) &&
         !has_subquery() && std::ranges::none_of(select_.items, [&](const ast::SelectItem& item) {
           return is_shown_by_star(item.expression, &source);
         });
}

Written Block::tests_of(const Source& source, const ast::Relation* join) const {
  Written own;
  for (const Test& test : tests_) {
    if (test.join == join && reads_just(*test.syntax, source)) own.push_back(test.syntax);
  }
  return own;
}

Written Block::results_where(bool (*test)(const ast::Expression&)) const {
  Written found;
  for (const ast::Expression* result : results_) {
    for_each_written(*result, [&](const ast::Expression& part) {
      if (test(part)) found.push_back(&part);
    });
  }
  return found;
}

bool Block::has_star() const {
  return std::ranges::any_of(select_.items,
                             [](const ast::SelectItem& item) { return is_shown_by_star(item.expression, nullptr); });
}

bool Block::has_subquery() const {
  return !results_where(is_subquery).empty() ||
         std::ranges::any_of(tests_, [](const Test& test) { return any_written(*test.syntax, is_subquery); });
}

bool Block::is_grouped() const {
  return !select_.group_by.empty() || select_.group_by_all || !select_.grouping_sets.empty() || select_.having ||
         !results_where(is_aggregate_call).empty();
}

bool Block::is_row_by_row() const { return statement_.analysis().row_by_row.contains(&select_); }

bool Block::is_driven_by(const ast::Relation& relation) const { return prepare::is_driven_by(select_.from, relation); }

TextEdit Block::wrapped(const Source& source, const std::string& list, const std::string& rest) const {
  const ast::Span span = source.syntax->span;
  return {span, fmt::format("(SELECT {} FROM {}{}) {}", list, statement_.text(span), rest, quote_name(source.name()))};
}

Edits Block::where_without(const Written& removed) const {
  if (removed.empty()) return {};
  Written kept;
  for (const Test& test : tests_) {
    if (test.join == nullptr && std::ranges::count(removed, test.syntax) == 0) kept.push_back(test.syntax);
  }
  return {{{select_.from.span.end, select_.where->span.end}, statement_.where_clause(kept)}};
}

Edits Block::hiding(const std::vector<std::string>& columns, const Source* source) const {
  if (source != nullptr && std::ranges::count(shown_by(select_.from), source) == 0) return {};
  return prepare::star_edits(statement_.query(), statement_.analysis(), select_, statement_.scenario().conf.version(),
                             [&](const std::string& qualifier) {
                               const bool shows =
                                   qualifier.empty() || (source != nullptr && same_name(qualifier, source->name()));
                               return shows ? columns : std::vector<std::string>();
                             });
}

void Block::keep_names(Edits& edits) const {
  const Attributes shown = statement_.is_outermost(select_) ? result_columns(statement_.analysis()) : Attributes();
  const auto is_star = [](const ast::SelectItem& item) { return is_shown_by_star(item.expression, nullptr); };
  const std::vector<ast::SelectItem>& items = select_.items;
  Edits aliases;
  for (auto item = items.begin(); item != items.end(); ++item) {
    const ast::Expression& value = item->expression;
    const auto is_within = [&](const TextEdit& edit) { return prepare::contains_span(value.span, edit.span); };
    if (!item->aliases.empty() || is_star(*item) || std::ranges::none_of(edits, is_within)) continue;
    const std::ptrdiff_t place =
        std::any_of(items.begin(), item, is_star) ? std::ssize(shown) - (items.end() - item) : item - items.begin();
    if (!is_name(value) && (place < 0 || place >= std::ssize(shown))) continue;
    const std::string& name = is_name(value) ? value.path.back() : shown[static_cast<std::size_t>(place)].name;
    aliases.push_back({{value.span.end, value.span.end}, " AS " + quote_name(name)});
  }
  std::ranges::move(aliases, std::back_inserter(edits));
}

}  // namespace joinsim::rephrase
