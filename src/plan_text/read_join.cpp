#include <algorithm>

#include "core/text.h"
#include "plan/join_keys.h"
#include "plan_text/reader.h"

namespace joinsim::plan_text {
namespace {

bool has_exchange(const PrintedNode& node) {
  return node.name.ends_with("Exchange") || (!node.inputs.empty() && has_exchange(node.inputs[0]));
}

/// Spark prunes partitions only by a side that some test makes smaller.
bool has_real_filter(const NodePtr& side) {
  return any_node(side, [](const Node& node) {
    return node.is<Filter>() && !std::ranges::all_of(conjuncts(node.as<Filter>()->condition), [](const ExprPtr& part) {
             return part->calls(Op::IsNotNull) || part->is<RuntimeFilter>();
           });
  });
}

/// Spark prints `a <=> b` as the keys coalesce(a, 0) and isnull(a). This gives `a` for the second.
std::string_view tested_for_null(std::string_view key) {
  return key.starts_with("isnull(") ? enclosed(key, "(") : std::string_view();
}

}  // namespace

Scope Reader::join(const PrintedNode& node) {
  const JoinText text = join_text(node.text);
  std::array sides{read_required(node.inputs[0]), read_required(node.inputs[1])};
  Join join{.type = text.type, .number = number_for("join", node), .is_single = text.is_single};
  result_.joins[join.number] = {node.line, text.algorithm, text.build, text.is_skew_split, ids_in(node.text)};

  Exprs conditions;
  std::array<Exprs, 2> keys;
  const std::size_t pairs = std::min(text.left_keys.size(), text.right_keys.size());
  for (std::size_t i = 0; i < pairs && items_left_out(text.left_keys[i]) == 0; ++i) {
    const bool is_null_safe = i + 1 < pairs && text.left_keys[i].starts_with("coalesce(") &&
                              !tested_for_null(text.left_keys[i + 1]).empty() &&
                              !tested_for_null(text.right_keys[i + 1]).empty();
    if (is_null_safe) ++i;
    const ExprPtr left = key_of(sides[0], node, is_null_safe ? tested_for_null(text.left_keys[i]) : text.left_keys[i]);
    const ExprPtr right =
        key_of(sides[1], node, is_null_safe ? tested_for_null(text.right_keys[i]) : text.right_keys[i]);
    note_keys(left, right);
    keys[0].push_back(left);
    keys[1].push_back(right);
    ExprPtr equal = predicate(is_null_safe ? Op::NullSafeEqual : Op::Equal, {left, forced_to(right, left->type)});
    conditions.push_back(text.is_null_aware ? predicate(Op::Or, {equal, predicate(Op::IsNull, {equal})}) : equal);
  }
  for (const std::size_t side : {0, 1}) {
    const bool is_merge = text.algorithm == JoinAlgorithm::SortMerge;
    if (is_merge || text.algorithm == JoinAlgorithm::ShuffledHash)
      note_buckets(node.inputs[side], keys[side], is_merge);
  }

  Scope both = sides[0];
  both.add(sides[1]);
  if (!text.condition.empty()) {
    const auto surroundings = surroundings_of(node);
    for (const std::string_view part : conjuncts_of(text.condition))
      note_constants(conditions.emplace_back(ExpressionReader(both, surroundings).condition(part)));
  }
  join.condition = conjunction(conditions);
  join.is_cross = !join.condition && join.type == JoinType::Inner;
  if (const auto exists = mentions_in(enclosed(node.text, "ExistenceJoin(")); join.type == JoinType::Existence) {
    join.exists = new_column("exists", kBoolean);
    if (!exists.empty()) both.bind(exists[0], join.exists);
  }

  std::vector inputs{sides[0].node, sides[1].node};
  for (std::size_t i = 0; i < keys[0].size() && !wanted_pruning_.empty(); ++i) {
    for (const std::size_t side : {0, 1}) {
      const NodePtr& other = sides[1 - side].node;
      if (preserves(join.type, static_cast<Side>(side)) ||
          (side == 1 && is_left_existence(join.type) && join.type != JoinType::LeftSemi) || !has_real_filter(other))
        continue;
      inputs[side] = pruned(inputs[side], keys[side][i], keys[1 - side][i],
                            {RuntimeFilter::Method::PartitionPruning, other, join.number, false});
    }
  }
  both.move_to(make_node(std::move(join), std::move(inputs)));
  return both;
}

void Reader::note_keys(const ExprPtr& left, const ExprPtr& right) {
  const std::array origins{origin_of(left), origin_of(right)};
  for (const std::size_t side : {0, 1}) {
    const ExprPtr &own = side == 0 ? left : right, &other = side == 0 ? right : left;
    const bool is_other_known = origins[1 - side] == nullptr || !origins[1 - side]->is_type_guessed;
    if (origins[side] != nullptr && origins[side]->is_type_guessed && own->is<Attribute>() && is_other_known &&
        !other->type.is_nested())
      origins[side]->type = other->type;
  }
  if (origins[0] == nullptr || origins[1] == nullptr) return;
  const auto& names = result_.analysis.origins;
  result_.analysis.equated.emplace_back(names.at(without_cast(left)->column().id),
                                        names.at(without_cast(right)->column().id));
}

/// A bucketed table that meets an operator's needs with no shuffle is bucketed by that operator's keys.
void Reader::note_buckets(const PrintedNode& input, const Exprs& keys, bool needs_order) {
  if (has_exchange(input)) return;
  for (const ExprPtr& key : keys) {
    const PrintedTable::Column* origin = origin_of(key);
    if (origin == nullptr || origin->is_partition) continue;
    const std::string& name = result_.analysis.origins.at(without_cast(key)->column().id).table;
    PrintedTable& table = *std::ranges::find(result_.tables, name, &PrintedTable::name);
    if (table.buckets == 0 || table.bucket_columns.size() >= keys.size() ||
        std::ranges::count(table.bucket_columns, origin->name) > 0)
      continue;
    table.bucket_columns.push_back(origin->name);
    table.has_sorted_buckets = needs_order && without_plumbing(input).name != "Sort";
  }
}

/// Adds the filter to each scan beneath `node` that `key` comes from, and that Spark printed a filter for.
NodePtr Reader::pruned(const NodePtr& node, const ExprPtr& key, const ExprPtr& source_key,
                       const RuntimeFilter& filter) {
  if (!key || !key->summary.reads_columns) return node;
  const NodePtr& scan = node->is<Filter>() ? node->child() : node;
  if (const auto* own = scan->as<Scan>(); own != nullptr && !scan->output.empty()) {
    const Attribute read = referenced(key)[0];
    const auto entry = wanted_pruning_.find(scan->output[0].id);
    if (entry == wanted_pruning_.end()) return node;
    const auto wanted = std::ranges::find_if(entry->second, [&](const WantedPruning& each) {
      const bool is_its_key = each.source_key.empty() || !source_key->is<Attribute>() ||
                              same_name(each.source_key, source_key->column().name);
      return is_its_key &&
             (each.column ? *each.column == read : std::ranges::count(own->table->partition_columns, read.name) > 0);
    });
    if (wanted == entry->second.end()) return node;
    entry->second.erase(wanted);
    Filter wider = node->is<Filter>() ? *node->as<Filter>() : Filter();
    Exprs conditions = conjuncts(wider.condition);
    conditions.push_back(make_expr(filter, kBoolean, {key, forced_to(source_key, key->type)}));
    wider.condition = conjunction(conditions);
    return make_node(std::move(wider), {scan});
  }
  const auto* project = node->as<Project>();
  const ExprPtr below = project != nullptr ? substitute_if_compact(key, project->items) : key;
  return map_children(node, [&](const NodePtr& child) {
    const ExprPtr own =
        node->is<Union>()
            ? transform(key,
                        [&](const ExprPtr& part) {
                          const auto place = part->is<Attribute>() ? std::ranges::find(node->output, part->column())
                                                                   : node->output.end();
                          return place == node->output.end() ? part
                                                             : column(child->output[place - node->output.begin()]);
                        })
            : below;
    return own && reads_only(own, ids_of(child->output)) ? pruned(child, own, source_key, filter) : child;
  });
}

}  // namespace joinsim::plan_text
