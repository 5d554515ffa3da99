#include "plan_text/reader.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::plan_text {
namespace {

/// "473" for "Subquery subquery#473, [id=#9945]".
std::string_view subquery_id(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find('#') + 1));
  return text.substr(0, text.find_first_not_of("0123456789"));
}

bool is_write(const PrintedNode& node) {
  const std::string_view head = std::string_view(node.text).substr(0, node.text.find(','));
  return head.find("NoopWrite") == kNowhere &&
         std::ranges::any_of(
             std::array{"Insert", "AsSelect", "AppendData", "Overwrite", "ReplaceData", "WriteDelta", "SaveInto"},
             [&](const char* word) { return head.find(word) != kNowhere; });
}

}  // namespace

const PrintedNode& without_plumbing(const PrintedNode& node) {
  return is_plumbing(node.name) && !node.inputs.empty() ? without_plumbing(node.inputs[0]) : node;
}

Texts lists_of(std::string_view line) {
  Texts lists;
  for (const std::string_view argument : arguments_of(line)) {
    if (argument.starts_with('[')) lists.push_back(enclosed(argument, "["));
  }
  return lists;
}

bool is_repartition(const PrintedNode& exchange) {
  return std::ranges::any_of(std::array{"REPARTITION", "REBALANCE", "RoundRobin", "), false"},
                             [&](const char* word) { return exchange.text.find(word) != kNowhere; });
}

Reading read_plan(const PrintedNode& root, const ReadOptions& options) { return Reader(options).run(root); }

Reader::Reader(const ReadOptions& options) : options_(options) {}

Reading Reader::run(const PrintedNode& root) {
  result_.analysis.plan = read(root).node;
  ++result_.analysis.next_id;
  return std::move(result_);
}

Scope Reader::read(const PrintedNode& node) {
  Scope scope = read_operator(node);
  result_.rows_of_line.try_emplace(node.line, scope.node);
  return scope;
}

Scope Reader::read_operator(const PrintedNode& node) {
  using Method = Scope (Reader::*)(const PrintedNode&);
  static const std::map<std::string_view, Method> methods{{"Filter", &Reader::filter},
                                                          {"Project", &Reader::project},
                                                          {"Expand", &Reader::expand},
                                                          {"Generate", &Reader::generate},
                                                          {"BatchEvalPython", &Reader::python},
                                                          {"ArrowEvalPython", &Reader::python},
                                                          {"Exchange", &Reader::exchange},
                                                          {"Coalesce", &Reader::exchange},
                                                          {"Sort", &Reader::sort},
                                                          {"TakeOrderedAndProject", &Reader::limit},
                                                          {"GlobalLimit", &Reader::limit},
                                                          {"CollectLimit", &Reader::limit},
                                                          {"Window", &Reader::window},
                                                          {"WindowGroupLimit", &Reader::group_limit},
                                                          {"Union", &Reader::united},
                                                          {"HashAggregate", &Reader::aggregate},
                                                          {"ReusedExchange", &Reader::reused},
                                                          {"InMemoryTableScan", &Reader::reused},
                                                          {"BroadcastExchange", &Reader::input_of}};
  if (node.inputs.empty()) return leaf(node);
  if (is_join(node.name) && node.inputs.size() == 2) return join(node);
  if (const auto known = methods.find(node.name); known != methods.end()) return (this->*known->second)(node);
  if (is_plumbing(node.name) || is_subquery(node.name) || node.text.find("NoopWrite") != kNowhere)
    return input_of(node);
  return is_write(node) ? written(node) : opaque(node);
}

Scope Reader::input_of(const PrintedNode& node) { return read(node.inputs[0]); }

Scope Reader::read_required(const PrintedNode& node) {
  const bool is_added = is_plumbing(node.name) || (node.name == "Exchange" && !is_repartition(node)) ||
                        (node.name == "Sort" && node.text.find("], false") != kNowhere);
  if (!is_added || node.inputs.empty()) return read(node);
  Scope scope = read_required(node.inputs[0]);
  result_.rows_of_line.try_emplace(node.line, scope.node);
  return scope;
}

/// The same rows as its input, under the ids that it lists.
Scope Reader::reused(const PrintedNode& node) {
  Scope scope = read_required(node.inputs[0]);
  const Texts items = list_after(node.text, "[");
  const Attributes output = scope.node->output;
  const bool is_in_order = node.name == "ReusedExchange" && scope.loose.empty();
  if (!is_in_order) {
    for (const auto& [id, bound] : scope.bound) {
      if (std::ranges::count(scope.loose, bound.column, &Scope::Loose::column) == 0)
        scope.loose.push_back({bound.column});
    }
    for (Scope::Loose& loose : scope.loose) loose.is_claimed = false;
  }
  const auto before = std::exchange(scope.bound, {});
  for (std::size_t i = 0; i < std::max(items.size(), output.size()); ++i) {
    const auto mention = i < items.size() ? column_named(items[i]) : std::nullopt;
    if (is_in_order && i < output.size())
      mention ? scope.bind(*mention, output[i]) : scope.loose.push_back({output[i]});
    if (is_in_order || !mention) continue;
    const auto same =
        std::ranges::find_if(before, [&](const auto& entry) { return entry.second.name == mention->name; });
    if (same != before.end()) scope.bind(*mention, same->second.column);
  }
  return scope;
}

ExprPtr Reader::subquery(const PrintedNode& host, std::string_view mention) {
  const auto printed = std::ranges::find_if(host.subqueries, [&](const PrintedNode& each) {
    return each.text.find("Broadcast") == kNowhere && subquery_id(each.text) == subquery_id(mention);
  });
  if (printed == host.subqueries.end()) return nullptr;
  const PrintedNode* own = &*printed;
  while (own->name == "ReusedSubquery" && !own->inputs.empty()) own = own->inputs.data();
  if (own->inputs.empty()) return nullptr;
  NodePtr& plan = subqueries_[own->line];
  if (!plan) plan = read(*own).node;
  if (plan->output.empty()) return nullptr;
  return make_expr(Subquery{Subquery::Kind::Constant, plan, number_for("subquery", *own)}, plan->output[0].type);
}

ExpressionReader::Surroundings Reader::surroundings_of(const PrintedNode& node) {
  return {options_.semantics, [this, &node](std::string_view mention) { return subquery(node, mention); },
          [this](const Attribute& shown, const DataType& type) {
            PrintedTable::Column* origin = origin_of(column(shown));
            if (origin != nullptr && origin->is_type_guessed && !type.is_integer() && type != kVoid)
              origin->type = type;
          },
          [this](const std::string& function) {
            const auto known = std::ranges::find(options_.catalog.functions, function, &CatalogFunction::name);
            return known == options_.catalog.functions.end() ? std::nullopt : known->returns;
          }};
}

Attribute Reader::new_column(std::string name, DataType type) {
  return {++result_.analysis.next_id, std::move(name), type == kVoid ? kInt : type};
}

Attribute Reader::provide(Scope& scope, const Mention& mention, Use use) {
  if (const auto known = scope.claim(mention, use)) return *known;
  Attribute made = new_column(mention.name, mention.is_long ? kLong : kString);
  std::vector<NamedExpr> items = pass_through(scope.node->output);
  const Attributes& given = scope.node->output;
  items.push_back(
      {make_expr(UserCall{"expression", false, true}, made.type, given.empty() ? Exprs() : Exprs{column(given[0])}),
       made});
  scope.node = make_node(Project{std::move(items)}, {scope.node});
  scope.bind(mention, made);
  return made;
}

ExprPtr Reader::key_of(Scope& scope, const PrintedNode& node, std::string_view text) {
  const auto named = column_named(text);
  if (named && (split_outside(text, " ").size() == 1 || text.find('#') == text.rfind('#')))
    return column(provide(scope, *named, Use::Key));
  for (const Mention& mention : mentions_in(text)) {
    if (!mention.name.empty() && mentions_in(text).size() == 1) provide(scope, mention, Use::Key);
  }
  return ExpressionReader(scope, surroundings_of(node), Use::Key).read(text);
}

int Reader::number_for(std::string_view kind, const PrintedNode& node) {
  std::map<int, int>& numbers = numbers_[kind];
  return numbers.try_emplace(node.line, static_cast<int>(numbers.size()) + 1).first->second;
}

int Reader::measured_number(std::string_view kind, const PrintedNode& node) {
  return options_.is_measured ? number_for(kind, node) : 0;
}

PrintedTable::Column* Reader::origin_of(const ExprPtr& expr) {
  const Attribute* own = as_column(without_cast(expr));
  const auto origin = own == nullptr ? result_.analysis.origins.end() : result_.analysis.origins.find(own->id);
  if (origin == result_.analysis.origins.end()) return nullptr;
  auto& columns = std::ranges::find(result_.tables, origin->second.table, &PrintedTable::name)->columns;
  const auto found =
      std::ranges::find_if(columns, [&](const auto& each) { return same_name(each.name, origin->second.column); });
  return found == columns.end() ? nullptr : &*found;
}

/// Whoever guesses a column's values should know what the query looks for.
void Reader::note_constants(const ExprPtr& condition) {
  for_each_part(condition, [&](const Expr& test) {
    const Attribute* tested = is_comparison(test.op()) || test.calls(Op::In) ? as_column(test.args[0]) : nullptr;
    if (tested == nullptr || !result_.analysis.origins.contains(tested->id)) return;
    for (const ExprPtr& other : test.args) {
      if (other->is<Literal>() && other->type == tested->type && !is_null(other->value()))
        result_.analysis.compared_with.emplace_back(result_.analysis.origins.at(tested->id), other->value());
    }
  });
}

}  // namespace joinsim::plan_text
