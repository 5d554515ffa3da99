#include "profile/measured_keys.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profile/dependence.h"
#include "profile/image.h"
#include "profile/measured_column.h"

namespace joinsim::profile {
namespace {

/// The measured columns that are equal to a key, since earlier joins made them so.
std::vector<const Column*> measured_equals(const Slice& slice, const Attribute& key) {
  std::vector<const Column*> columns;
  for (const auto& entry : slice.columns) {
    const Column& column = entry.second;
    if (column.variable == slice.of(key).variable && column.described != nullptr && column.described->measurement)
      columns.push_back(&column);
  }
  return columns;
}

/// A column of the child and one of the parent.
using Link = std::pair<const Column*, const Column*>;

/// The chance that a row of the one table and a row of the other agree, by their distributions.
double chance_of_agreeing(const Link& link) {
  const auto values = [](const Column& column) { return measured_distribution(*column.described, column.table->rows); };
  const Distribution child = values(*link.first);
  return paired(child, link.first->table->rows, converted(values(*link.second), child.type), 1, false).tidy();
}

double present_in(const Column& column) { return std::max(1 - column.described->nulls, 1e-9); }

/// A reference, as far as a join's keys spell it out.
struct Covered {
  const scenario::Reference* reference = nullptr;
  std::vector<Link> keys;
  std::vector<std::pair<Link, double>> copies;

  [[nodiscard]] std::size_t size() const { return keys.size() + copies.size(); }

  [[nodiscard]] double boost() const {
    constexpr double kAll = 0.995, kNear = 1.1;
    const scenario::Table& parent = *keys[0].second->table;
    double expected = parent.rows, measured = reference->match, key_growth = 1;
    for (const Link& link : keys) {
      expected *= chance_of_agreeing(link) / present_in(*link.first);
      key_growth *= link.second->described->measurement->growth.factor;
    }
    for (const auto& [link, share] : copies) {
      expected *= chance_of_agreeing(link) / present_in(*link.first) / present_in(*link.second);
      measured *= share;
    }
    // Where the parent has grown and its keys have not, each has more rows.
    measured *= std::max(1.0, parent.growth / key_growth);
    if (!(expected > 0)) return 1;
    // A histogram's own error must not make up rows without a partner.
    const bool is_near =
        size() == 1 && reference->match > kAll && measured < kNear * expected && expected < kNear * measured;
    return is_near ? 1 : measured / expected;
  }
};

Covered cover(const scenario::Reference& reference, const std::vector<std::vector<Link>>& links, const Link& anchor) {
  const auto find = [&](const std::string& own, const std::string& other) -> const Link* {
    for (const std::vector<Link>& of_key : links) {
      for (const Link& link : of_key) {
        if (link.first->source == anchor.first->source && link.second->source == anchor.second->source &&
            link.first->described->name == own && link.second->described->name == other)
          return &link;
      }
    }
    return nullptr;
  };
  Covered covered{&reference};
  for (std::size_t i = 0; i < reference.columns.size(); ++i) {
    const Link* link = find(reference.columns[i], reference.table_columns[i]);
    if (link == nullptr) return {};
    covered.keys.push_back(*link);
  }
  for (const scenario::Copy& copy : reference.copies) {
    if (const Link* link = find(copy.column, copy.table_column)) covered.copies.emplace_back(*link, copy.share);
  }
  return covered;
}

/// The reference from `child`'s side that covers most keys.
Covered best_cover(const Slice& child, const Slice& parent, const KeyPairs& keys, int child_side) {
  std::vector<std::vector<Link>> links;
  for (const KeyPair& key : keys) {
    std::vector<Link>& of_key = links.emplace_back();
    for (const Column* own : measured_equals(child, key.columns[child_side])) {
      for (const Column* other : measured_equals(parent, key.columns[1 - child_side])) of_key.emplace_back(own, other);
    }
  }
  Covered best;
  for (const std::vector<Link>& of_key : links) {
    for (const Link& anchor : of_key) {
      for (const scenario::Reference& reference : anchor.first->table->references) {
        if (reference.table != anchor.second->table->name) continue;
        Covered covered = cover(reference, links, anchor);
        if (covered.size() > best.size()) best = std::move(covered);
      }
    }
  }
  return best;
}

}  // namespace

double same_columns_boost(const Slice& left, const Slice& right, const KeyPairs& keys) {
  std::array<std::map<int, std::vector<const Column*>>, 2> by_source;
  for (const KeyPair& key : keys) {
    const Column &a = left.of(key.columns[0]), &b = right.of(key.columns[1]);
    if (!a.follows_sample || !b.follows_sample || a.described != b.described) continue;
    by_source[0][a.source].push_back(&a);
    by_source[1][a.source].push_back(&b);
  }
  double boost = 1;
  for (const auto& [source, columns] : by_source[0])
    boost /= std::max(share_of_combinations(columns), share_of_combinations(by_source[1][source]));
  return boost;
}

double measured_self_boost(const scenario::Column& column, double rows) {
  const Distribution values = measured_distribution(column, rows);
  const double met = paired(values, rows, values, rows, false).tidy(), present = 1 - values.nulls;
  return met > 0 ? std::max(1.0, present * present * rows / values.distinct(rows) / met) : 1;
}

std::optional<double> measured_boost(const Slice& left, const Slice& right, const KeyPairs& keys) {
  const Covered forward = best_cover(left, right, keys, 0), backward = best_cover(right, left, keys, 1);
  const Covered& best = backward.size() > forward.size() ? backward : forward;
  return best.size() > 0 ? std::optional(best.boost()) : std::nullopt;
}

}  // namespace joinsim::profile
