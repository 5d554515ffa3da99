#include <algorithm>

#include "core/text.h"
#include "plan_text/reader.h"

// Operators that take one row at a time.
namespace joinsim::plan_text {
namespace {

/// A scan with its filter and its choice of columns, which the planner takes as one.
struct ScanParts {
  NodePtr scan, filter;
};

ScanParts parts_of_scan(NodePtr node) {
  const auto* project = node->as<Project>();
  if (project != nullptr && std::ranges::all_of(project->items, &NamedExpr::is_pass_through)) node = node->child();
  const NodePtr filter = node->is<Filter>() ? node : nullptr;
  if (filter) node = node->child();
  return {node->is<Scan>() ? node : nullptr, filter};
}

/// An untyped function takes the type that its column's id shows.
ExprPtr as_printed(const ExprPtr& expr, const Mention& as) {
  const auto* call = expr->as<UserCall>();
  if (call == nullptr || call->is_typed || as.is_long == (expr->type == kLong)) return expr;
  return make_expr(*call, as.is_long ? kLong : kDouble, expr->args);
}

}  // namespace

Scope Reader::filter(const PrintedNode& node) {
  Scope scope = input_of(node);
  const auto surroundings = surroundings_of(node);
  Exprs conditions;
  for (const std::string_view part :
       conjuncts_of(std::string_view(node.text).substr(std::min(node.text.size(), node.text.find(' '))))) {
    if (part.starts_with("dynamicpruningexpression(")) continue;
    note_constants(conditions.emplace_back(ExpressionReader(scope, surroundings).condition(part)));
  }
  if (conditions.empty()) return scope;
  const Attributes output = scope.node->output;
  const ScanParts below = parts_of_scan(scope.node);
  const bool joins_scan = below.scan && (!below.filter || below.filter->as<Filter>()->number == 0);
  if (joins_scan && below.filter)
    std::ranges::copy(conjuncts(below.filter->as<Filter>()->condition), std::back_inserter(conditions));
  scope.node = projected(output, make_node(Filter{conjunction(conditions), measured_number("filter", node)},
                                           {joins_scan ? below.scan : scope.node}));
  return scope;
}

Scope Reader::project(const PrintedNode& node) {
  Scope scope = input_of(node);
  select(scope, node, list_after(node.text, "["));
  return scope;
}

void Reader::select(Scope& scope, const PrintedNode& node, const Texts& items) {
  const auto surroundings = surroundings_of(node);
  std::vector<NamedExpr> list;
  std::vector<std::pair<Mention, Attribute>> names;
  std::vector<Scope::Loose> unnamed;
  const auto is_listed = [&](const Attribute& own) { return std::ranges::count(list, own, &NamedExpr::as) > 0; };
  for (const std::string_view item : items) {
    int missing = items_left_out(item);
    // A long list is most often `*`, or all but a join's second key.
    const Attributes& given = scope.node->output;
    for (auto own = given.rbegin(); own != given.rend() && missing > 0; ++own) {
      if (is_listed(*own)) continue;
      list.insert(list.end() - static_cast<std::ptrdiff_t>(unnamed.size()), {column(*own), *own});
      unnamed.push_back({*own});
      --missing;
    }
    const auto definition = definition_of(item);
    if (!definition) continue;
    const ExprPtr value =
        definition->expression.empty()
            ? column(provide(scope, definition->as, Use::Value))
            : as_printed(ExpressionReader(scope, surroundings).read(definition->expression), definition->as);
    const bool passes = definition->expression.empty() && !is_listed(value->column());
    const Attribute as = passes ? value->column() : new_column(definition->as.name, value->type);
    const Attribute* source = as_column(without_cast(value));
    if (source != nullptr && result_.analysis.origins.contains(source->id))
      result_.analysis.origins[as.id] = result_.analysis.origins.at(source->id);
    list.push_back({value->type == kVoid ? literal(Value(), as.type) : value, as});
    names.emplace_back(definition->as, as);
  }
  const auto* below = scope.node->as<Project>();
  const bool replaces = below != nullptr && std::ranges::all_of(below->items, &NamedExpr::is_pass_through);
  scope.move_to(make_node(Project{std::move(list)}, {replaces ? scope.node->child() : scope.node}));
  scope.loose = std::move(unnamed);
  for (const auto& [mention, as] : names) scope.bind(mention, as);
}

Scope Reader::expand(const PrintedNode& node) {
  Scope scope = input_of(node);
  const Texts lists = lists_of(node.text);
  if (lists.size() < 2) return scope;
  const auto surroundings = surroundings_of(node);
  std::vector<Texts> rows;
  for (const std::string_view row : split_outside(lists[0])) {
    if (row.starts_with('[') || row.ends_with(')'))
      rows.push_back(split_outside(enclosed(row, row.starts_with('[') ? "[" : "(")));
    if (!rows.empty()) rows.insert(rows.end(), items_left_out(row), rows.back());
  }
  if (rows.empty()) return scope;
  Expand expand{std::vector<Exprs>(rows.size())};
  std::vector<std::pair<Mention, Attribute>> names;
  const Texts outputs = split_outside(lists[1]);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto mention = column_named(outputs[i]);
    if (!mention) continue;
    Exprs cells;
    const auto like = mention->is_long ? std::optional(kLong) : std::nullopt;
    for (const Texts& row : rows)
      cells.push_back(ExpressionReader(scope, surroundings).read(i < row.size() ? row[i] : "null", like));
    const auto typed = std::ranges::find_if(cells, [](const ExprPtr& cell) {
      return cell->type != kVoid && !(cell->is<Literal>() && is_null(cell->value()));
    });
    const ExprPtr first = typed == cells.end() ? cells[0] : *typed;
    const auto same = scope.find(*mention);
    const bool passes = same && std::ranges::count(expand.output, *same) == 0 &&
                        std::ranges::all_of(cells, [&](const ExprPtr& cell) { return same_expr(cell, column(*same)); });
    const Attribute as = expand.output.emplace_back(passes ? *same : new_column(mention->name, first->type));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const bool is_missing = cells[row]->is<Literal>() && is_null(cells[row]->value());
      expand.projections[row].push_back(is_missing ? literal(Value(), as.type) : forced_to(cells[row], as.type));
    }
    names.emplace_back(*mention, as);
  }
  scope.move_to(make_node(std::move(expand), {scope.node}));
  for (const auto& [mention, as] : names) scope.bind(mention, as);
  return scope;
}

/// "Generate explode(tags#39), [id#34L], false, [tag#191]".
Scope Reader::generate(const PrintedNode& node) {
  Scope scope = input_of(node);
  const Texts arguments = arguments_of(node.text), lists = lists_of(node.text);
  const auto surroundings = surroundings_of(node);
  const ExprPtr generator =
      arguments.empty() ? nullptr
                        : ExpressionReader(scope, surroundings).call_of_kind(arguments[0], FunctionKind::Generator);
  const Texts made = lists.empty() ? Texts() : split_outside(lists.back());
  const int number = number_for("operator", node);
  if (!generator || generator->type.fields().size() != made.size()) {
    scope.node = make_node(Opaque{.name = node.name, .number = number}, {scope.node});
    return scope;
  }
  Generate generate{.generator = generator, .outer = std::ranges::count(arguments, "true") > 0, .number = number};
  IdSet required;
  for (const std::string_view item : lists.size() > 1 ? split_outside(lists[0]) : Texts()) {
    if (const auto mention = column_named(item)) required.insert(provide(scope, *mention, Use::Value).id);
  }
  for (const Attribute& read : referenced(generator)) {
    if (!required.contains(read.id)) generate.unrequired.insert(read.id);
  }
  for (std::size_t i = 0; i < made.size(); ++i) {
    const Mention mention = column_named(made[i]).value_or(Mention{"col", -1});
    scope.bind(mention, generate.elements.emplace_back(new_column(mention.name, generator->type.part(i))));
  }
  scope.move_to(make_node(std::move(generate), {scope.node}));
  return scope;
}

/// "BatchEvalPython [clean(name#3)#12], [pythonUDF0#14]".
Scope Reader::python(const PrintedNode& node) {
  Scope scope = input_of(node);
  const Texts lists = lists_of(node.text);
  if (lists.size() < 2) return scope;
  const Texts calls = split_outside(lists[0]), results = split_outside(lists[1]);
  const auto surroundings = surroundings_of(node);
  PythonEval python;
  for (std::size_t i = 0; i < std::min(calls.size(), results.size()); ++i) {
    const auto as = column_named(results[i]);
    if (!as) continue;
    std::string name = lower(calls[i].substr(0, calls[i].find('(')));
    std::erase_if(name, [](char c) { return !is_word_character(c); });
    const ExprPtr call =
        as_printed(ExpressionReader(scope, surroundings).unknown(calls[i], name.empty() ? "udf" : name), *as);
    python.calls.push_back({make_expr(UserCall{call->as<UserCall>()->name, true, true}, call->type, call->args),
                            new_column(as->name, call->type)});
    scope.bind(*as, python.calls.back().as);
  }
  scope.node = make_node(std::move(python), {scope.node});
  return scope;
}

/// Its further inputs are read as if their rows were added to the first's. Spark's shuffles beneath it stay.
Scope Reader::opaque(const PrintedNode& node) {
  Scope scope = node.inputs.size() > 1 ? united(node) : read_required(node.inputs[0]);
  Opaque opaque{.name = node.name, .number = number_for("operator", node)};
  const PrintedNode* below = &without_plumbing(node.inputs[0]);
  if (below->name == "Sort" && !below->inputs.empty()) below = &without_plumbing(below->inputs[0]);
  if (below->name == "Exchange" && !is_repartition(*below) && node.inputs.size() == 1) {
    for (const std::string_view key : list_after(below->text, "hashpartitioning(")) {
      if (key.find('#') != std::string_view::npos) opaque.clustered_by.push_back(key_of(scope, node, key));
    }
  }
  scope.node = make_node(std::move(opaque), {scope.node});
  for (const std::string_view item : node.name == "SerializeFromObject" ? list_after(node.text, "[") : Texts()) {
    if (const auto definition = definition_of(item)) provide(scope, definition->as, Use::Value);
  }
  return scope;
}

Scope Reader::written(const PrintedNode& node) {
  Scope scope = input_of(node);
  if (scope.node->is<Write>()) return scope;
  const std::string text = lower(node.text);
  Write write{"output"};
  for (const char* format : {"orc", "csv", "json"}) {
    if (text.find(std::string(", ") + format) != std::string::npos) write.format = format;
  }
  scope.move_to(make_node(std::move(write), {scope.node}));
  return scope;
}

}  // namespace joinsim::plan_text
