#include "describe/simple_keys.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace joinsim::describe {
namespace {

constexpr double kContained = 0.9, kMostlyContained = 0.7, kPartlyContained = 0.5, kLeastMatch = 0.05;
constexpr double kWellCovered = 0.5;  // of the parent's range
constexpr double kLeastFit = 4.5;     // in nats: a coincidence of one in ninety
constexpr double kLeastLead = 0.15;   // of the best parent's score over the next
constexpr double kLeastCalendarDays = 28, kDistinctiveLength = 6;

/// How a column's name points to a parent.
enum class Pointer { None, Role, Shortened, Exact };

struct Naming {
  Pointer pointer = Pointer::None;
  std::size_t words = 0;
};

/// "num_stores" and "store_count" mention a table, and are no keys to it.
bool is_amount(const ColumnName& name) {
  if (name.stem.empty() || has_sense(name.suffix, Sense::KeySuffix)) return false;
  const std::string &first = name.stem.front(), &last = name.stem.back();
  const bool counts = name.stem.size() > 1 && (has_sense(first, Sense::Numbering) || first == "n");
  return counts || ends_in_sense(last, Sense::Amount) || last.ends_with("qty") ||
         (!name.is_key_like() && has_sense(first, Sense::Amount));
}

bool is_of_people(const KeyTable& table) {
  return !table.words.empty() && has_sense(table.words.back(), Sense::Person);
}

/// `manager_id` among employees, or `created_by` beside a table of users.
bool names_a_role(const KeyColumn& child, const KeyColumn& parent, const KeyTable& parent_table) {
  const Words& stem = child.words.stem;
  if (stem.empty()) return false;
  if (child.table != parent.table) return is_of_people(parent_table) && has_sense(stem.back(), Sense::Person);
  if (any_has_sense(stem, Sense::Person) && !is_of_people(parent_table)) return false;
  return has_sense(stem.back(), Sense::Superior) || (stem.back().size() == 2 && any_has_sense(stem, Sense::Superior));
}

Naming naming_of(const KeyColumn& child, const KeyColumn& parent, const KeyTable& parent_table) {
  if (child.words.is_meaningless()) return {};
  Naming best;
  const auto consider = [&](const Words& thing) {
    const Mention mention = mention_of(child.words.stem, thing);
    if (mention.kind == Mention::Kind::None || (mention.kind == Mention::Kind::Shortened && child.names_a_table))
      return;
    const Naming naming{mention.kind == Mention::Kind::Exact ? Pointer::Exact : Pointer::Shortened, mention.words};
    if (std::tie(naming.pointer, naming.words) > std::tie(best.pointer, best.words)) best = naming;
  };
  if (parent.is_primary || parent.is_text()) consider(parent_table.words);
  const bool is_identifier = parent.is_primary || (parent.words.is_key_like() && child.table != parent.table);
  if (is_identifier && !parent.words.is_meaningless()) consider(parent.words.stem);
  // A name that fits its own table must fit the other better.
  if (child.is_own) return best.pointer == Pointer::Exact && parent.is_own ? best : Naming();
  if (best.pointer != Pointer::None || !parent.is_primary) return best;
  if (!child.words.stem.empty() && child.words.stem.back() == parent.words.prefix) return {Pointer::Shortened, 1};
  return names_a_role(child, parent, parent_table) ? Naming{Pointer::Role, 1} : best;
}

/// The share of the parent's range that the child's spans.
double range_covered(const KeyColumn& child, const KeyColumn& parent) {
  return (std::min(child.greatest, parent.greatest) - std::max(child.least, parent.least) + 1) / parent.span();
}

/// Quantities and codes tend to end at such numbers, and tables do not.
bool is_round(double number) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(number, 1.0))));
  return std::fmod(number, unit) == 0 || std::exp2(std::round(std::log2(std::max(number, 1.0)))) == number;
}

/// How unlikely it is, in nats, that a column with this name ends so near to both ends of the parent by chance.
double range_fit(const KeyColumn& child, const KeyColumn& parent, std::size_t tables) {
  const Words& stem = child.words.stem;
  if (child.is_unique || child.is_own || (!stem.empty() && has_sense(stem.back(), Sense::Position))) return 0;
  // 0 and -1 often stand for an unknown row.
  const double low_gap = child.least <= 0 && child.least >= -1 ? 0 : std::abs(child.least - parent.least);
  const double gap = low_gap + std::abs(child.greatest - parent.greatest);
  const double closeness = std::log(std::min(parent.span() / (gap + 1), child.distinct));
  const double name_doubt = child.words.is_key_like() ? 0 : child.words.is_meaningless() ? 1 : 3;
  const double other_chances = std::log(std::max(static_cast<double>(tables) / 10, 1.0));
  return closeness - other_chances - name_doubt - (is_round(child.greatest) || is_round(child.greatest + 1) ? 2.5 : 0);
}

bool is_calendar(const KeyColumn& column, const KeyTable& table) {
  const bool is_named =
      !table.words.empty() && (has_sense(table.words.back(), Sense::Time) || table.words.back() == "calendar");
  return table.rows >= kLeastCalendarDays && table.rows >= kContained * column.span() &&
         (column.is_primary || is_named);
}

/// `user_profiles.id` beside `users.id`, row for row.
bool extends(const KeyColumn& child, const KeyColumn& parent, std::span<const KeyTable> tables) {
  const KeyTable &own = tables[child.table], &other = tables[parent.table];
  return child.is_unique && parent.is_primary && own.rows == other.rows && child.least == parent.least &&
         child.greatest == parent.greatest && !other.words.empty() && own.words.size() == other.words.size() + 1 &&
         std::equal(other.words.begin(), other.words.end(), own.words.begin()) && !own.columns.empty() &&
         std::ranges::none_of(own.columns, [&](const KeyColumn& column) {
           return naming_of(column, parent, other).pointer == Pointer::Exact;
         });
}

/// What can be told without reading the parent.
bool is_worth_measuring(const KeyColumn& child, const KeyColumn& parent, std::span<const KeyTable> tables) {
  if (&child == &parent || !measure::can_meet(child.rows.type, parent.rows.type)) return false;
  if (child.least > parent.greatest || child.greatest < parent.least) return false;
  if (child.is_own && child.table == parent.table) return false;
  const KeyTable& table = tables[parent.table];
  if (child.rows.type.kind == Kind::Timestamp) return false;
  if (child.rows.type.kind == Kind::Date) return is_calendar(parent, table) || parent.is_primary;
  if (!child.is_text() && is_amount(child.words)) return false;
  if (naming_of(child, parent, table).pointer != Pointer::None || extends(child, parent, tables)) return true;
  if (child.distinct < 3 ||
      (child.table == parent.table && child.distinct > kContained * static_cast<double>(child.rows.size)))
    return false;
  if (child.is_text()) return child.least + 2 >= parent.least || child.greatest <= parent.greatest + 2;
  if (!parent.is_primary && !parent.words.is_key_like() && !parent.words.is_meaningless()) return false;
  return table.rows < kContained * parent.span() || range_fit(child, parent, tables.size()) >= kLeastFit;
}

/// Whether the parent is the list of what the child names. Returns that have each a `ticket_no` of their own are not
/// the list of tickets, so a partial match shows nothing there.
bool is_the_list(const KeyColumn& child, const KeyColumn& parent, const KeyTable& table) {
  return parent.is_own || mention_of(child.words.stem, table.words).kind != Mention::Kind::None ||
         (!parent.is_text() && table.rows >= kContained * parent.span());
}

bool name_suffices(const Link& link, Pointer pointer) {
  const KeyColumn &child = *link.child[0], &parent = *link.parent[0];
  const bool is_contained = link.match.rate >= kContained || link.match.containment >= kContained;
  const bool spans_parent = child.is_text() || range_covered(child, parent) >= kWellCovered;
  const bool is_marked = has_sense(child.words.suffix, Sense::KeySuffix) ||
                         (child.words.is_key_like() && child.words.suffix == parent.words.suffix);
  switch (pointer) {
    case Pointer::None: return false;
    case Pointer::Role: return is_contained && (spans_parent || child.table == parent.table);
    case Pointer::Shortened:
      if (!parent.is_primary) return false;
      return is_contained ? spans_parent ||
                                (is_marked && child.words.suffix == parent.words.suffix && !parent.words.stem.empty())
                          : is_marked && spans_parent && link.match.containment >= kPartlyContained;
    case Pointer::Exact: break;
  }
  if (is_marked && parent.is_primary) return link.match.rate >= kLeastMatch;
  return is_contained && spans_parent && link.match.found_keys > 1;
}

/// Above 0 if the link holds, and higher for better evidence.
double score_of(const Link& link, std::span<const KeyTable> tables) {
  const KeyColumn &child = *link.child[0], &parent = *link.parent[0];
  const KeyTable& table = tables[parent.table];
  if (!finds_one_row(link)) return 0;
  const double containment = link.match.containment;
  const Naming naming = naming_of(child, parent, table);
  if (naming.pointer != Pointer::None && link.match.rate < kMostlyContained && !is_the_list(child, parent, table))
    return 0;
  // A table's own numbering may well run like another's.
  const bool is_own_sequence =
      child.is_own && (link.chance > 0.1 || !child.words.stem.empty()) && naming.pointer == Pointer::None;
  // Lists of short codes overlap by nature.
  const bool is_distinctive = child.is_text() && child.least >= kDistinctiveLength && link.chance < 0.1;
  const double needed = naming.pointer != Pointer::None ? kLeastMatch : is_distinctive ? 0.2 : kContained;
  const bool is_shown = beats_chance(link) && containment >= needed && !is_own_sequence &&
                        (parent.is_primary || containment >= kPartlyContained);
  const bool is_date = child.rows.type.kind == Kind::Date;
  const bool is_named = !is_date && name_suffices(link, naming.pointer);

  double score = is_shown ? 3 : 0;
  if (is_named) score += static_cast<double>(naming.pointer) + 0.5 * static_cast<double>(naming.words);
  if (score == 0 && containment >= kContained) {
    if (is_date) {
      score = is_calendar(parent, table) && child.table != parent.table ? 1 : 0;
    } else if (child.is_own) {
      score = extends(child, parent, tables) ? 1 : 0;
    } else if (child.is_text()) {
      // Codes such as C0017 fill their pattern, so decoys are found too. The pattern itself is then the evidence.
      score = child.least >= 4 && link.match.found_keys >= 20 && !child.is_numerals ? 1 : 0;
    } else if (const double fit = range_fit(child, parent, tables.size()); fit >= kLeastFit && parent.is_primary) {
      score = fit / 10;
    }
  }
  if (score == 0) return 0;
  return score + containment + (parent.is_primary ? 0.5 : 0) + (parent.is_own ? 0.25 : 0) +
         (child.words.suffix == parent.words.suffix ? 0.2 : 0) +
         (child.is_text() ? 0 : 0.5 * range_covered(child, parent));
}

/// Of two unique columns that hold each other, the one that comes first here refers to the other.
auto rank_as_child(const KeyColumn& column, std::span<const KeyTable> tables) {
  return std::tuple(!column.is_unique, column.is_own, column.is_primary, tables[column.table].rows,
                    -std::ssize(tables[column.table].words), -static_cast<double>(column.table), column.name);
}

}  // namespace

std::vector<Link> find_simple_keys(std::span<const KeyTable> tables) {
  Key children, parents;
  for (const KeyTable& table : tables) {
    for (const KeyColumn& column : table.columns) {
      children.push_back(&column);
      if (column.is_unique) parents.push_back(&column);
    }
  }
  std::ranges::sort(children, {}, [&](const KeyColumn* column) { return rank_as_child(*column, tables); });
  std::vector<Link> links;
  for (const KeyColumn* child : children) {
    for (const KeyColumn* parent : parents) {
      if (is_worth_measuring(*child, *parent, tables)) links.push_back({{child}, {parent}});
    }
  }
  measure_links(tables, links);

  std::map<const KeyColumn*, std::vector<Link>> choices;
  for (Link& link : links) {
    link.score = score_of(link, tables);
    if (link.score > 0) choices[link.child[0]].push_back(std::move(link));
  }
  std::vector<Link> found;
  std::map<const KeyColumn*, const KeyColumn*> targets;
  for (const KeyColumn* child : children) {
    std::vector<Link>& own = choices[child];
    std::erase_if(own, [&](const Link& link) {
      const KeyColumn* root = link.parent[0];
      while (targets.contains(root)) root = targets[root];
      return root == child || (root != link.parent[0] && !link.parent[0]->is_primary);
    });
    // A column that itself refers to another is the less likely parent.
    for (Link& link : own) link.score -= targets.contains(link.parent[0]) ? 1 : 0;
    std::ranges::stable_sort(own, std::greater(), &Link::score);
    if (own.empty() || (own.size() > 1 && own[0].score - own[1].score < kLeastLead)) continue;
    targets[child] = own[0].parent[0];
    found.push_back(std::move(own[0]));
  }
  return found;
}

}  // namespace joinsim::describe
