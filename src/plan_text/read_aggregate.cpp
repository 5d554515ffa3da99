#include <algorithm>

#include "core/text.h"
#include "plan/print.h"
#include "plan_text/reader.h"

// A final aggregate and its partial step are one logical aggregate. The four steps of a DISTINCT are two of them.
namespace joinsim::plan_text {
namespace {

Texts keys_of(const PrintedNode& node) {
  return list_after(node.text, node.text.find("(keys=[") != kNowhere ? "(keys=[" : "(key=[");
}

Texts functions_of(const PrintedNode& node) { return list_after(node.text, " functions=["); }

/// The nodes from `node` down to the partial step of the aggregate above it. None if it has no such step.
std::vector<const PrintedNode*> way_to_partial(const PrintedNode& final_step) {
  std::vector<const PrintedNode*> way{final_step.inputs.data()};
  const auto passes = [](const PrintedNode& node) {
    return is_plumbing(node.name) || node.name == "Sort" || node.name == "ReusedExchange" ||
           (node.name == "Exchange" && !is_repartition(node));
  };
  while (passes(*way.back()) && !way.back()->inputs.empty()) way.push_back(way.back()->inputs.data());
  const PrintedNode& below = *way.back();
  if (below.name != "HashAggregate" || below.inputs.empty() || keys_of(below).size() != keys_of(final_step).size())
    return {};
  const Texts functions = functions_of(below);
  const bool is_partial =
      functions.empty() || functions[0].starts_with("partial_") || functions[0].starts_with("merge_");
  return is_partial && functions.size() == functions_of(final_step).size() ? way : std::vector<const PrintedNode*>();
}

}  // namespace

Attributes Reader::group_keys(Scope& scope, const PrintedNode& node) {
  Attributes keys;
  for (const std::string_view item : keys_of(node)) {
    int missing = items_left_out(item);
    for (const Attribute& own : scope.node->output) {
      if (missing > 0 && std::ranges::count(keys, own) == 0) keys.push_back(own), --missing;
    }
    const auto definition = definition_of(item);
    if (!definition) continue;
    const ExprPtr key = key_of(scope, node, definition->expression.empty() ? item : definition->expression);
    if (key->is<Attribute>() && std::ranges::count(keys, key->column()) == 0) {
      keys.push_back(key->column());
      continue;
    }
    std::vector<NamedExpr> items = pass_through(scope.node->output);
    items.push_back({key, keys.emplace_back(new_column(definition->as.name, key->type))});
    scope.node = make_node(Project{std::move(items)}, {scope.node});
  }
  return keys;
}

std::vector<NamedExpr> Reader::aggregate_calls(Scope& scope, const PrintedNode& node) {
  const auto surroundings = surroundings_of(node);
  const auto* inner = scope.node->as<Aggregate>();
  std::size_t merged = 0;
  std::vector<NamedExpr> calls;
  for (std::string_view item : functions_of(node)) {
    const int missing = calls.empty() ? 0 : items_left_out(item);
    for (int i = 0; i < missing; ++i)
      calls.push_back({calls.back().expr, new_column(calls.back().as.name, calls.back().as.type)});
    if (missing > 0) continue;
    const bool merges = item.starts_with("merge_") && inner != nullptr && merged < inner->aggregates.size();
    if (item.starts_with("partial_") || item.starts_with("merge_") || item.starts_with("finalmerge_"))
      item.remove_prefix(item.find('_') + 1);
    item = item.substr(0, item.find(" FILTER (WHERE "));
    ExpressionReader reader(scope, surroundings);
    ExprPtr function;
    if (merges) {
      const NamedExpr& part = inner->aggregates[merged++];
      function = part.expr->calls(Op::Count) ? call(Op::Sum, kLong, {column(part.as)})
                                             : with_args(part.expr, Exprs(part.expr->args.size(), column(part.as)));
    } else {
      function = reader.call_of_kind(item, FunctionKind::Aggregate);
    }
    if (!function) function = call(Op::Count, kLong, reader.unknown(item)->args);
    calls.push_back({function, new_column(default_name(function), function->type)});
  }
  return calls;
}

/// Only some modes of EXPLAIN say what an aggregate calls its results. Otherwise later operators claim them.
void Reader::name_results(Scope& scope, const PrintedNode& node, const Aggregate& aggregate) {
  scope.bound.clear();
  scope.loose.clear();
  const Texts keys = keys_of(node), results = list_after(node.text, " attributes=[");
  for (std::size_t i = 0; i < aggregate.keys.size(); ++i) {
    const auto definition = i < keys.size() ? definition_of(keys[i]) : std::nullopt;
    if (definition) scope.bind(definition->as, aggregate.keys[i]);
    scope.loose.push_back({aggregate.keys[i]});
  }
  for (std::size_t i = 0; i < aggregate.aggregates.size(); ++i) {
    const auto mention = i < results.size() ? column_named(results[i]) : std::nullopt;
    if (mention) scope.bind(*mention, aggregate.aggregates[i].as);
    scope.loose.push_back({aggregate.aggregates[i].as, true});
  }
  const Texts output = list_after(node.text, " output=[");
  const bool hands_on_state =
      std::ranges::any_of(functions_of(node), [](std::string_view item) { return item.starts_with("merge_"); });
  if (output.empty() || hands_on_state) return;
  // Keys that keep their ids are not there for a later name to claim.
  std::vector<Mention> new_names;
  for (const std::string_view item : output) {
    const auto mention = column_named(item);
    if (!mention) continue;
    if (scope.find(*mention)) {
      scope.claim(*mention, Use::Key);
    } else {
      new_names.push_back(*mention);
    }
  }
  scope.claim_renamed_keys(std::move(new_names));
  select(scope, node, output);
}

Scope Reader::aggregate(const PrintedNode& node) {
  const std::vector<const PrintedNode*> way = way_to_partial(node);
  const PrintedNode& first_step = way.empty() ? node : *way.back();
  Scope scope = read_required(first_step.inputs[0]);
  Aggregate aggregate{group_keys(scope, first_step)};
  aggregate.aggregates = aggregate_calls(scope, first_step);
  aggregate.number = number_for("aggregate", node);
  result_.first_steps[aggregate.number] = first_step.line;
  if (std::ranges::none_of(way, [](const PrintedNode* step) { return step->name.ends_with("Exchange"); }))
    note_buckets(first_step.inputs[0], columns(aggregate.keys), false);
  aggregate.is_logged = options_.is_measured;
  Aggregate partial = aggregate;
  partial.mode = Aggregate::Mode::Partial;
  const NodePtr partial_node = make_node(std::move(partial), {scope.node});
  for (const PrintedNode* step : way) result_.rows_of_line.try_emplace(step->line, partial_node);
  scope.node = make_node(aggregate, {scope.node});
  result_.rows_of_line.try_emplace(node.line, scope.node);
  name_results(scope, node, aggregate);
  return scope;
}

}  // namespace joinsim::plan_text
