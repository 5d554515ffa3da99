#include "describe/composite_keys.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "core/parallel.h"

namespace joinsim::describe {
namespace {

constexpr std::size_t kMostKeyParts = 10;        // columns of a table that are tried
constexpr std::size_t kMostUniqueKeys = 4;       // of a table
constexpr std::size_t kMostCounterpartKeys = 4;  // of one child, for one of those
constexpr double kRangeTolerance = 0.1;
constexpr double kWholeMatch = 0.9, kLeastCompositeMatch = 0.05;

/// Each column that refers to another, with that one.
using Targets = std::map<const KeyColumn*, const KeyColumn*>;

const KeyColumn* target_of(const KeyColumn& column, const Targets& targets) {
  const auto found = targets.find(&column);
  return found == targets.end() ? nullptr : found->second;
}

/// Lower for a column that is likelier to be part of a key, and nothing for one that cannot be.
std::optional<int> rank_as_part(const KeyColumn& column, const Targets& targets) {
  if (column.is_unique || column.distinct < 2 || column.present < static_cast<double>(column.rows.size))
    return std::nullopt;
  const Words& stem = column.words.stem;
  if (targets.contains(&column) || column.words.is_key_like()) return 0;
  if (column.rows.type.is_temporal() || any_has_sense(stem, Sense::Position)) return 1;
  return any_has_sense(stem, Sense::Amount) ? std::nullopt : std::optional(2);
}

bool is_unique_together(const Key& key) {
  std::unordered_set<std::uint64_t> seen;
  return std::ranges::all_of(hashes_of(key), [&](std::uint64_t hash) { return seen.insert(hash).second; });
}

enum class Likeness { None, Range, Certain };

Likeness likeness_of(const KeyColumn& child, const KeyColumn& parent, const Targets& targets) {
  if (!measure::can_meet(child.rows.type, parent.rows.type)) return Likeness::None;
  if (child.least > parent.greatest || child.greatest < parent.least) return Likeness::None;
  const KeyColumn *own_target = target_of(child, targets), *other_target = target_of(parent, targets);
  if (own_target != nullptr || other_target != nullptr) {
    if (own_target == other_target) return Likeness::Certain;
    if (own_target != nullptr && other_target != nullptr) return Likeness::None;
  }
  const auto is_vague = [](const KeyColumn& column) {
    return column.words.is_key_like() || column.words.is_meaningless();
  };
  const bool is_meaningful = !child.words.is_meaningless() && !parent.words.is_meaningless();
  if (is_meaningful && mention_of(child.words.stem, parent.words.stem).kind == Mention::Kind::Exact)
    return Likeness::Certain;
  if (child.rows.type.is_temporal()) return Likeness::Range;
  const double slack = kRangeTolerance * parent.span();
  const bool is_alike =
      std::abs(child.least - parent.least) <= slack && std::abs(child.greatest - parent.greatest) <= slack;
  return is_alike && is_vague(child) && is_vague(parent) && own_target == other_target ? Likeness::Range
                                                                                       : Likeness::None;
}

/// The smallest unique sets among a table's columns, the likeliest first.
std::vector<Key> unique_keys(const KeyTable& table, const Targets& targets) {
  Key parts;
  for (const KeyColumn& column : table.columns) {
    if (rank_as_part(column, targets)) parts.push_back(&column);
  }
  const auto rank = [&](const KeyColumn* column) { return *rank_as_part(*column, targets); };
  std::ranges::stable_sort(parts, {}, rank);
  parts.resize(std::min(parts.size(), kMostKeyParts));
  std::vector<Key> tried, keys;
  for (std::size_t c = 0; c < parts.size(); ++c) {
    for (std::size_t b = 0; b < c; ++b) {
      tried.push_back({parts[b], parts[c]});
      for (std::size_t a = 0; a < b; ++a) tried.push_back({parts[a], parts[b], parts[c]});
    }
  }
  std::ranges::stable_sort(tried, {}, [&](const Key& key) { return std::pair(rank(key.back()) == 2, key.size()); });
  for (Key& key : tried) {
    if (keys.size() == kMostUniqueKeys) break;
    std::ranges::sort(key);  // into the table's order
    double room = 1;
    for (const KeyColumn* part : key) room *= part->distinct;
    const auto is_within = [&](const Key& smaller) { return std::ranges::includes(key, smaller); };
    if (room >= key[0]->present && std::ranges::none_of(keys, is_within) && is_unique_together(key))
      keys.push_back(key);
  }
  return keys;
}

/// The child's lists of columns that are like the parent's, the most certain first.
std::vector<Key> counterparts_of(const Key& parent, const KeyTable& child, const Targets& targets) {
  std::vector<Key> keys{{}};
  for (const KeyColumn* part : parent) {
    std::vector<Key> longer;
    for (const Likeness wanted : {Likeness::Certain, Likeness::Range}) {
      for (const KeyColumn& column : child.columns) {
        if (column.is_own && column.is_unique) continue;
        if (likeness_of(column, *part, targets) != wanted) continue;
        for (const Key& start : keys) {
          if (std::ranges::count(start, &column) > 0 || longer.size() == kMostCounterpartKeys) continue;
          longer.emplace_back(start).push_back(&column);
        }
      }
      if (!longer.empty()) break;
    }
    keys = std::move(longer);
  }
  return keys;
}

/// A parent that has every combination, such as a row for each store and day, holds decoys too.
bool holds(const Link& link, const Targets& targets) {
  if (!finds_one_row(link) || link.match.rate < kLeastCompositeMatch) return false;
  bool is_certain = true;
  for (std::size_t i = 0; i < link.child.size(); ++i) {
    is_certain = is_certain && (link.child[i]->rows.type.is_temporal() ||
                                likeness_of(*link.child[i], *link.parent[i], targets) == Likeness::Certain);
  }
  if (link.match.containment >= kWholeMatch) return beats_chance(link) || (is_certain && link.match.found_keys > 3);
  return beats_chance(link) && link.match.containment > 4 * link.chance;
}

std::pair<std::size_t, std::size_t> tables_of(const Link& link) {
  return std::minmax(link.child[0]->table, link.parent[0]->table);
}

}  // namespace

std::vector<Link> find_composite_keys(std::span<const KeyTable> tables, const std::vector<Link>& simple) {
  Targets targets;
  std::set<std::pair<std::size_t, std::size_t>> linked;
  for (const Link& link : simple) {
    targets[link.child[0]] = link.parent[0];
    if (link.parent[0]->is_own || link.match.containment >= kWholeMatch) linked.insert(tables_of(link));
  }
  std::vector<std::vector<Key>> keys(tables.size());
  parallel_for(tables.size(), [&](std::size_t table) { keys[table] = unique_keys(tables[table], targets); });
  std::vector<Link> links;
  for (std::size_t parent = 0; parent < tables.size(); ++parent) {
    for (std::size_t child = 0; child < tables.size(); ++child) {
      if (child == parent || linked.contains(std::minmax(child, parent))) continue;
      for (const Key& key : keys[parent]) {
        for (Key& own : counterparts_of(key, tables[child], targets)) links.push_back({std::move(own), key});
      }
    }
  }
  measure_links(tables, links);
  std::erase_if(links, [&](const Link& link) { return !holds(link, targets); });
  // Returns are a part of the sales, so of the two directions the one that matches more is the reference.
  std::ranges::stable_sort(links, std::greater(),
                           [](const Link& link) { return std::round(20 * link.match.containment); });
  std::vector<Link> found;
  for (Link& link : links) {
    // Tables that share a parent overlap, and do not refer to each other.
    const auto explains_it = [&](const Link& better) {
      return std::ranges::count_if(
                 link.child, [&](const KeyColumn* part) { return std::ranges::count(better.child, part) > 0; }) > 1;
    };
    if (link.match.containment < kWholeMatch && std::ranges::any_of(found, explains_it)) continue;
    if (linked.insert(tables_of(link)).second) found.push_back(std::move(link));
  }
  return found;
}

}  // namespace joinsim::describe
