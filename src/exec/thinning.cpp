#include "exec/thinning.h"

#include <algorithm>

namespace joinsim::exec {
namespace {

/// The column whose words are those of the expression, or null.
const Attribute* key_column(const ExprPtr& key) {
  const bool widens = key->calls(Op::Cast) && key->type == kLong && key->args[0]->type.is_integer();
  return as_column(widens ? key->args[0] : key);
}

bool is_column(const ExprPtr& key, int id) { return key_column(key) != nullptr && key_column(key)->id == id; }

bool has_column(const Attributes& columns, int id) { return std::ranges::count(columns, id, &Attribute::id) > 0; }

const Exprs& keys_on(Side side, const Join& join) { return side == Side::Left ? join.left_keys : join.right_keys; }

constexpr int kNoColumn = -1;

/// Dropping rows of one side must only drop rows of the output, and never leave new ones without a partner.
int column_in_side(int id, const Node& node, Side side) {
  const Join& join = *node.as<Join>();
  if (preserves(join.type, opposite(side))) return kNoColumn;
  if (has_column(node.child(side)->output, id)) return id;
  for (std::size_t k = 0; k < join.left_keys.size() && !preserves(join.type, side); ++k) {
    const Attribute* const own = key_column(keys_on(side, join)[k]);
    if (own != nullptr && is_column(keys_on(opposite(side), join)[k], id)) return own->id;
  }
  return kNoColumn;
}

int column_in_child(const KeyFilter& filter, const Node& node, std::size_t child) {
  const int id = filter.id;
  const auto only_if = [id](bool passes) { return passes ? id : kNoColumn; };
  return match<int>(
      node.op, [&](const Join&) { return column_in_side(id, node, child == 0 ? Side::Left : Side::Right); },
      [&](const Project& project) {
        const auto item = std::ranges::find(project.items, id, [](const NamedExpr& own) { return own.as.id; });
        return item != project.items.end() && key_column(item->expr) != nullptr ? key_column(item->expr)->id
                                                                                : kNoColumn;
      },
      [&](const Union& all) {
        const auto at = std::ranges::find(all.output, id, &Attribute::id) - all.output.begin();
        return filter.is_beneath_groups ? kNoColumn : node.children[child]->output[at].id;
      },
      // Over a scan, one selection orders the filter's own tests and these together.
      [&](const Filter&) { return only_if(!node.child()->is<Scan>()); },
      [&](const Aggregate& op) { return only_if(op.mode != Aggregate::Mode::Final || has_column(op.keys, id)); },
      [&](const Window& window) {
        return only_if(
            std::ranges::any_of(window.partition_by, [&](const ExprPtr& key) { return is_column(key, id); }));
      },
      [&](const Generate& op) { return only_if(!has_column(op.elements, id)); },
      [&](const OneOf<Sort, GroupLimit, Coalesce, Hint, Exchange, Broadcast, QueryStage, ShuffleRead> auto&) {
        return id;
      },
      [](const OneOf<Scan, Values, Sequence, Empty, Expand, Limit, PythonEval, Write, Opaque, Planned> auto&) {
        return kNoColumn;
      });
}

}  // namespace

KeyFilters filters_for(Side target, const Join& join, const Relation& source, const Evaluator& evaluator) {
  KeyFilters filters;
  for (std::size_t k = 0; k < join.left_keys.size() && !preserves(join.type, target) && !join.null_aware; ++k) {
    const Attribute* const own = key_column(keys_on(target, join)[k]);
    const ExprPtr& other = keys_on(opposite(target), join)[k];
    if (own != nullptr && is_deterministic(other))
      filters.push_back({own->id, std::make_shared<KeySet>(evaluator.compute(other, source))});
  }
  return filters;
}

KeyFilters passed_down(const KeyFilters& filters, const Node& node, std::size_t child) {
  KeyFilters passed;
  // rand() draws by a row's number, which must not change.
  if (filters.empty() || !std::ranges::all_of(expressions_of(node), is_deterministic)) return passed;
  for (const KeyFilter& filter : filters) {
    if (const int id = column_in_child(filter, node, child); id != kNoColumn)
      passed.push_back({id, filter.keys, filter.is_beneath_groups || node.is<Aggregate, Window>()});
  }
  return passed;
}

KeyFilters stopped_at(KeyFilters filters, const Node& node) {
  for (std::size_t child = 0; child < node.children.size(); ++child)
    std::erase_if(filters, [&](const KeyFilter& filter) { return !passed_down({filter}, node, child).empty(); });
  return filters;
}

SizeGuess guess_size(const Node& node, const KeyFilters& filters, const TableRows& tables) {
  constexpr double kShareOfTest = 0.5, kShareOfKeys = 0.25;
  const auto* const join = node.as<Join>();
  const auto* const aggregate = node.as<Aggregate>();
  if (aggregate != nullptr && aggregate->keys.empty()) return {1};
  SizeGuess guess;
  if (const auto* scan = node.as<Scan>()) guess.largest_table = static_cast<double>(tables.at(scan->table->name));
  for (std::size_t child = 0; child < node.children.size(); ++child) {
    const SizeGuess own = guess_size(*node.children[child], passed_down(filters, node, child), tables);
    if (join == nullptr || child == 0 || !is_left_existence(join->type))
      guess.largest_table = std::max(guess.largest_table, own.largest_table);
    if (join == nullptr) guess.share = own.share;
    if (join != nullptr && !preserves(join->type, child == 0 ? Side::Right : Side::Left)) guess.share *= own.share;
  }
  const auto is_test = [](const ExprPtr& part) { return !part->calls(Op::IsNotNull) && !part->is<RuntimeFilter>(); };
  if (node.is<Filter>() && std::ranges::any_of(conjuncts(node.as<Filter>()->condition), is_test))
    guess.share *= kShareOfTest;
  for (std::size_t left = stopped_at(filters, node).size(); left > 0; --left) guess.share *= kShareOfKeys;
  return guess;
}

}  // namespace joinsim::exec
