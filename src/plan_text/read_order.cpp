#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plan_text/reader.h"

// Operators that move rows, order them, or put several inputs together.
namespace joinsim::plan_text {
namespace {

bool is_order(std::string_view list) { return list.find(" NULLS ") != kNowhere; }

std::optional<double> number_after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == kNowhere ? std::nullopt : leading_number(line.substr(at + mark.size()));
}

/// "RowFrame, unboundedpreceding$(), currentrow$()". A frame by values is taken for Spark's default.
std::optional<Frame> frame_of(std::string_view item) {
  const Texts parts = list_after(item, "specifiedwindowframe(");
  if (parts.size() != 3 || parts[0] != "RowFrame") return std::nullopt;
  const auto end_of = [](std::string_view end) {
    return end.starts_with("unbounded") ? Value() : parse_value(end, kLong).value_or(std::int64_t{0});
  };
  return Frame{false, end_of(parts[1]), end_of(parts[2])};
}

/// For each column of `wanted`, one of `scope`. Where Spark printed no list of them, their types tell which is which.
std::vector<NamedExpr> aligned(const Scope& scope, const Attributes& wanted) {
  Attributes left = scope.node->output;
  std::vector<NamedExpr> items;
  for (const Attribute& as : wanted) {
    auto own = scope.loose.empty() ? left.begin() : std::ranges::find(left, as.type, &Attribute::type);
    if (own == left.end() && !left.empty() && !as.type.is_bytes())
      own = std::ranges::find_if(left, [](const Attribute& other) { return other.type.is_numeric(); });
    items.push_back({own == left.end() ? literal(Value(), as.type) : forced_to(column(*own), as.type), as});
    if (own != left.end()) left.erase(own);
  }
  return items;
}

}  // namespace

Scope Reader::exchange(const PrintedNode& node) {
  Scope scope = input_of(node);
  if (node.name == "Coalesce") {
    scope.node = make_node(Coalesce{static_cast<int>(std::clamp(number_after(node.text, " ").value_or(1), 1.0, 1e9))},
                           {scope.node});
    return scope;
  }
  if (node.text.find("ENSURE_REQ") != kNowhere) {
    // AQE drops the sort of a single row, and leaves its shuffle.
    std::vector<SortKey> keys = sort_keys(scope, node, enclosed(node.text, "rangepartitioning("));
    if (!keys.empty()) scope.node = make_node(Sort{std::move(keys), true}, {scope.node});
    return scope;
  }
  using Scheme = Partitioning::Scheme;
  Exchange exchange{{Scheme::RoundRobin, {}, partitions_of(node.text)}, Exchange::Origin::RepartitionByCount};
  for (const std::string_view key : list_after(node.text, "partitioning(")) {
    if (key.find('#') == kNowhere) continue;
    exchange.partitioning.scheme = is_order(key) ? Scheme::Range : Scheme::Hash;
    exchange.partitioning.keys.push_back(is_order(key) ? sort_keys(scope, node, key)[0].expr
                                                       : key_of(scope, node, key));
  }
  if (node.text.find("REPARTITION_BY_COL") != kNowhere) exchange.origin = Exchange::Origin::RepartitionByColumn;
  if (node.text.find("REBALANCE") != kNowhere) exchange.origin = Exchange::Origin::Rebalance;
  // These follow spark.sql.shuffle.partitions.
  if (exchange.origin != Exchange::Origin::RepartitionByCount) exchange.partitioning.count = 0;
  scope.node = make_node(std::move(exchange), {scope.node});
  return scope;
}

std::vector<SortKey> Reader::sort_keys(Scope& scope, const PrintedNode& node, std::string_view list) {
  const auto surroundings = surroundings_of(node);
  std::vector<SortKey> keys;
  for (const std::string_view item : split_outside(list)) {
    if (!is_order(item)) continue;
    const Texts words = split_outside(item, " ");
    const auto mention = words.size() == 4 ? column_named(words[0]) : std::nullopt;
    if (mention) provide(scope, *mention, Use::Value);
    keys.push_back(ExpressionReader(scope, surroundings).sort_key(item));
  }
  return keys;
}

Scope Reader::sort(const PrintedNode& node) {
  const bool is_global = node.text.find("], true") != kNowhere;
  Scope scope = is_global ? read_required(node.inputs[0]) : input_of(node);
  std::vector<SortKey> keys = sort_keys(scope, node, enclosed(node.text, "["));
  if (!keys.empty()) scope.node = make_node(Sort{std::move(keys), is_global}, {scope.node});
  return scope;
}

Scope Reader::limit(const PrintedNode& node) {
  Scope scope = node.name == "GlobalLimit" ? read_required(node.inputs[0]) : input_of(node);
  const bool is_top = node.name == "TakeOrderedAndProject";
  Limit limit{number_after(node.text, is_top ? "limit=" : " ").value_or(INFINITY)};
  if (node.name == "CollectLimit") limit.scope = Limit::Scope::Collect;
  if (is_top) {
    std::vector<SortKey> keys = sort_keys(scope, node, enclosed(node.text, "orderBy=["));
    if (!keys.empty()) scope.node = make_node(Sort{std::move(keys), true}, {scope.node});
    select(scope, node, list_after(node.text, "output=["));
  }
  scope.node = make_node(limit, {scope.node});
  return scope;
}

/// "Window [functions], [partition keys], [order]", where Spark leaves out a list that is empty.
Scope Reader::window(const PrintedNode& node) {
  Scope scope = read_required(node.inputs[0]);
  const Texts lists = lists_of(node.text);
  Window window;
  for (std::size_t i = 1; i < lists.size(); ++i) {
    if (is_order(lists[i])) window.order_by = sort_keys(scope, node, lists[i]);
    for (const std::string_view key : is_order(lists[i]) ? Texts() : split_outside(lists[i])) {
      if (items_left_out(key) == 0) window.partition_by.push_back(key_of(scope, node, key));
    }
  }
  const auto surroundings = surroundings_of(node);
  std::vector<Mention> names;
  for (const std::string_view item : lists.empty() ? Texts() : split_outside(lists[0])) {
    const auto definition = definition_of(item);
    if (!definition) continue;
    std::string text(definition->expression);
    constexpr std::string_view kOver = " windowspecdefinition(";
    if (const std::size_t at = text.find(kOver); at != kNowhere)
      text.erase(at, kOver.size() + enclosed(text, kOver).size() + 1);
    ExpressionReader reader(scope, surroundings);
    ExprPtr function = reader.call_of_kind(text, FunctionKind::Window);
    if (const ExprPtr total = function ? nullptr : reader.call_of_kind(text, FunctionKind::Aggregate)) {
      Call framed = *total->as<Call>();
      framed.frame = frame_of(item);
      function = make_expr(std::move(framed), total->type, total->args);
    }
    if (!function) function = call(Op::Count, kLong, {});
    window.functions.push_back({function, new_column(definition->as.name, function->type)});
    names.push_back(definition->as);
  }
  for (std::size_t i = 0; i < names.size(); ++i) scope.bind(names[i], window.functions[i].as);
  scope.node = make_node(std::move(window), {scope.node});
  return scope;
}

/// "WindowGroupLimit [partition keys], [order], row_number(), 1, Final".
Scope Reader::group_limit(const PrintedNode& node) {
  Scope scope = read_required(node.inputs[0]);
  const Texts arguments = arguments_of(node.text);
  if (arguments.size() < 2 || arguments.back() == "Partial") return scope;
  GroupLimit limit{.rows = leading_number(arguments[arguments.size() - 2]).value_or(1),
                   .number = number_for("operator", node)};
  for (const std::string_view list : lists_of(node.text)) {
    if (is_order(list)) limit.order_by = sort_keys(scope, node, list);
    for (const std::string_view key : is_order(list) ? Texts() : split_outside(list))
      limit.partition_by.push_back(key_of(scope, node, key));
  }
  scope.node = make_node(std::move(limit), {scope.node});
  return scope;
}

/// Spark names a union's columns as those of its first input.
Scope Reader::united(const PrintedNode& node) {
  Scope first = input_of(node);
  const Attributes given = first.node->output;
  Union all;
  for (const Attribute& own : given) {
    const int id = all.output.emplace_back(new_column(own.name, own.type)).id;
    if (result_.analysis.origins.contains(own.id)) result_.analysis.origins[id] = result_.analysis.origins.at(own.id);
  }
  std::vector<NodePtr> inputs{first.node};
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    const Scope next = read(node.inputs[i]);
    if (std::ranges::equal(next.node->output, given, {}, &Attribute::type, &Attribute::type)) {
      inputs.push_back(next.node);
      continue;
    }
    Attributes wanted;
    for (const Attribute& own : given) wanted.push_back(new_column(own.name, own.type));
    inputs.push_back(make_node(Project{aligned(next, wanted)}, {next.node}));
  }
  first.rename(given, all.output);
  first.node = make_node(std::move(all), std::move(inputs));
  return first;
}

}  // namespace joinsim::plan_text
