#include "measure/match.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/random.h"
#include "core/text.h"
#include "data/sampling.h"

namespace joinsim::measure {
namespace {

constexpr std::size_t kMostSkippedForKeys = 1 << 18;
constexpr std::size_t kMostSearchedPieces = 256, kMostSteeringTurns = 1024, kLeastSteeringProbes = 6;
constexpr std::size_t kRowsAtOnce = 1 << 20;
constexpr std::size_t kPairedParentRows = 400;
constexpr std::size_t kErrorBlocks = 32;
constexpr double kLeastCopyGain = 0.25;  // the share of the rows that chance leaves unequal
constexpr double kLeastCopyRows = 8;

/// The words that a piece may hold in one column. It holds none if `least` is above `greatest`.
struct WordRange {
  std::uint64_t least = 0, greatest = std::numeric_limits<std::uint64_t>::max();
  double width = 1;  // with no bounds, that of the widest piece

  [[nodiscard]] bool admits(std::uint64_t word) const { return least <= word && word <= greatest; }
};

std::vector<WordRange> piece_ranges(const data::StoredTable& table, std::size_t column) {
  const data::Layout& layout = table.layout();
  std::vector<WordRange> ranges(layout.pieces.size());
  double widest = 1;
  for (std::size_t piece = 0; piece < ranges.size(); ++piece) {
    const data::Bounds bounds = table.bounds(piece, column);
    const auto least = whole_bound(bounds.least, layout.columns[column].type);
    const auto greatest = whole_bound(bounds.greatest, layout.columns[column].type);
    WordRange& range = ranges[piece];
    if (least && greatest && *least <= *greatest) {
      range = {data::word_of(*least), data::word_of(*greatest)};
      range.width += static_cast<double>(range.greatest - range.least);
      widest = std::max(widest, range.width);
    }
    if (layout.pieces[piece] == bounds.nulls.value_or(0)) range = {1, 0};
  }
  for (WordRange& range : ranges) {
    if (range.least == 0) range.width = widest;
  }
  return ranges;
}

/// Of some stretches, those whose piece admits a word.
class Admitting {
 public:
  struct Sum {
    double rows = 0;
    long double density = 0;  // The wider a piece's range, the less likely it is to hold any one word.
  };

  Admitting(const std::vector<WordRange>& ranges, std::span<const data::Stretch> stretches) {
    for (const data::Stretch& stretch : stretches) {
      const WordRange range = ranges[stretch.piece];
      if (range.least > range.greatest) continue;
      const auto rows = static_cast<double>(stretch.rows);
      steps_.push_back({range.least, {rows, rows / range.width}});
      if (range.greatest < WordRange().greatest) steps_.push_back({range.greatest + 1, {-rows, -rows / range.width}});
    }
    std::ranges::stable_sort(steps_, {}, &Step::word);
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      Sum& sum = steps_[i].sum;
      sum.rows += steps_[i - 1].sum.rows;
      sum.density = sum.rows > 0 ? sum.density + steps_[i - 1].sum.density : 0;
    }
  }

  [[nodiscard]] Sum of(std::uint64_t word) const {
    const auto next = std::ranges::upper_bound(steps_, word, {}, &Step::word);
    return next == steps_.begin() ? Sum() : std::prev(next)->sum;
  }

 private:
  struct Step {
    std::uint64_t word = 0;
    Sum sum;
  };
  std::vector<Step> steps_;
};

/// The part of a key whose bounds tell pieces apart best.
struct Guide {
  std::size_t part = 0;
  std::vector<WordRange> ranges;
};

Guide best_guide(const data::StoredTable& parent, std::span<const std::size_t> columns) {
  const auto everything = data::whole_pieces(parent.layout());
  Guide best{0, std::vector<WordRange>(everything.size())};
  if (parent.layout().rows() <= kSearchedRows) return best;
  double fewest = std::numeric_limits<double>::infinity();
  for (std::size_t part = 0; part < columns.size(); ++part) {
    std::vector<WordRange> ranges = piece_ranges(parent, columns[part]);
    const Admitting admitting(ranges, everything);
    double rows = 0;
    for (const WordRange& range : ranges) rows += admitting.of(std::midpoint(range.least, range.greatest)).rows;
    if (rows < fewest) fewest = rows, best = {part, std::move(ranges)};
  }
  return best;
}

/// A probe's rows that have a key.
struct Asked {
  std::vector<std::size_t> rows;
  std::vector<std::uint64_t> hashes, guides;
};

Asked asked_by(const Probe& probe, std::size_t guide) {
  const auto hashes = key_hashes(probe.key), guides = key_words(probe.key[guide]);
  Asked asked;
  for (std::size_t first = 0; first < hashes.size(); first += probe.step) {
    const std::size_t row = first + scramble(first) % std::min(probe.step, hashes.size() - first);
    if (hashes[row] == 0) continue;
    asked.rows.push_back(row);
    asked.hashes.push_back(hashes[row]);
    asked.guides.push_back(guides[row]);
  }
  return asked;
}

/// The probes take turns to draw a key, and one of the pieces that may hold it.
std::vector<data::Stretch> stretches_to_search(const data::Layout& layout, const Guide& guide,
                                               const std::vector<const Asked*>& steering) {
  if (layout.rows() <= kSearchedRows) return data::whole_pieces(layout);
  std::map<std::size_t, std::size_t> chosen;
  std::vector<double> ends(layout.pieces.size());
  std::size_t rows = 0;
  for (std::size_t turn = 0; turn < kMostSteeringTurns && !steering.empty(); ++turn) {
    const bool all_had_a_turn = turn >= std::min(steering.size(), kLeastSteeringProbes);
    if (chosen.size() == kMostSearchedPieces || (rows >= kSearchedRows && all_had_a_turn)) break;
    const auto& words = steering[turn % steering.size()]->guides;
    const std::uint64_t word = words[random_bits(1, turn) % words.size()];
    double density = 0;
    for (std::size_t piece = 0; piece < ends.size(); ++piece) {
      const WordRange& range = guide.ranges[piece];
      ends[piece] = density += range.admits(word) ? static_cast<double>(layout.pieces[piece]) / range.width : 0;
    }
    const std::size_t piece = std::ranges::upper_bound(ends, random_unit(2, turn) * density) - ends.begin();
    if (piece == ends.size()) continue;
    if (chosen.emplace(piece, std::min(layout.pieces[piece], kSearchedRows)).second) rows += chosen[piece];
  }
  std::vector<data::Stretch> stretches;
  stretches.reserve(chosen.size());
  for (const auto& [piece, count] : chosen) stretches.push_back({piece, 0, count});
  return stretches;
}

/// The keys that are asked for, with what the parent has of each.
class Sightings {
 public:
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t count = 0, piece = 0, row = 0;
    std::uint32_t last_probe = 0;  // counts from 1
  };

  explicit Sightings(const std::vector<Asked>& probes) {
    std::size_t keys = 0;
    for (const Asked& asked : probes) keys += asked.hashes.size();
    slots_.resize(std::bit_ceil(keys + keys / 2 + 2));
    for (const Asked& asked : probes) {
      for (const std::uint64_t hash : asked.hashes) slot(hash).hash = hash;
    }
  }

  Slot& slot(std::uint64_t hash) {
    for (std::uint64_t at = hash >> 1;; ++at) {
      Slot& found = slots_[at & (slots_.size() - 1)];
      if (found.hash == hash || found.hash == 0) return found;
    }
  }

  void search(const data::StoredTable& parent, std::span<const std::size_t> columns,
              std::span<const data::Stretch> stretches) {
    while (!stretches.empty()) {
      std::size_t count = 0;
      for (std::size_t rows = 0; count < stretches.size() && rows < kRowsAtOnce;) rows += stretches[count++].rows;
      const auto hashes = key_hashes(parent.read(stretches.first(count), columns).columns);
      auto hash = hashes.begin();
      for (const data::Stretch& stretch : stretches.first(count)) {
        for (std::uint32_t row = 0; row < stretch.rows; ++row) {
          Slot& found = slot(*hash++);
          if (found.hash == 0 || found.count++ > 0) continue;
          found.piece = static_cast<std::uint32_t>(stretch.piece);
          found.row = row;
        }
      }
      stretches = stretches.subspan(count);
    }
  }

 private:
  std::vector<Slot> slots_;
};

/// Of some keys: how many there are, how many the bounds admit, how much of their possible place was searched, and
/// what was found there.
struct Yield {
  double asked = 0, admitted = 0, searched = 0, found = 0;

  void add(double coverage, bool is_admitted, double hits) {
    ++asked;
    admitted += is_admitted ? 1 : 0;
    searched += coverage;
    found += hits;
  }
  [[nodiscard]] double rate() const { return searched > 0 ? found / searched : 0; }
  [[nodiscard]] double admitted_share() const { return asked > 0 ? admitted / asked : 0; }
};

/// Neighbouring rows tend to be found together, so the error is judged from blocks of them.
bool may_all_match(const std::array<Yield, kErrorBlocks>& blocks, const Yield& all) {
  double squares = 0;
  for (const Yield& block : blocks) squares += std::pow(block.found - all.rate() * block.searched, 2);
  return all.found > 0 && std::abs(all.rate() - 1) <= 2.5 * std::sqrt(squares) / all.searched;
}

void keep_earliest_pairs(std::vector<Match::Pair>& pairs) {
  std::ranges::sort(pairs, {},
                    [](const Match::Pair& pair) { return std::tuple(pair.piece, pair.row, pair.child_row); });
  std::size_t kept = 0;
  for (std::size_t parents = 0; kept < pairs.size(); ++kept) {
    const bool is_new =
        kept == 0 || pairs[kept].piece != pairs[kept - 1].piece || pairs[kept].row != pairs[kept - 1].row;
    if (is_new && ++parents > kPairedParentRows) break;
  }
  pairs.resize(kept);
  pairs.shrink_to_fit();
}

Match match_of(const Asked& asked, std::uint32_t number, Sightings& sightings, const Admitting& possible,
               const Admitting& searched) {
  Match match;
  Yield rows, keys;
  std::array<Yield, kErrorBlocks> blocks;
  for (std::size_t i = 0; i < asked.rows.size(); ++i) {
    Sightings::Slot& slot = sightings.slot(asked.hashes[i]);
    const Admitting::Sum place = possible.of(asked.guides[i]), seen = searched.of(asked.guides[i]);
    const bool is_admitted = place.rows > 0;
    const double coverage = is_admitted ? std::clamp(static_cast<double>(seen.density / place.density), 0.0, 1.0) : 0;
    rows.add(coverage, is_admitted, slot.count);
    blocks[i * kErrorBlocks / asked.rows.size()].add(coverage, is_admitted, slot.count);
    if (slot.count > 0) match.pairs.push_back({slot.piece, slot.row, asked.rows[i]});
    if (std::exchange(slot.last_probe, number) == number) continue;
    keys.add(coverage, is_admitted, std::min(slot.count, 1U));
    match.repeated_keys += slot.count > 1 ? 1 : 0;
  }
  const bool is_complete = rows.searched < rows.admitted && match.repeated_keys == 0 && may_all_match(blocks, rows);
  match.rate = rows.admitted_share() * (is_complete ? 1 : rows.rate());
  match.containment = keys.admitted_share() * (is_complete ? 1 : std::min(keys.rate(), 1.0));
  match.found_keys = keys.found;
  keep_earliest_pairs(match.pairs);
  return match;
}

bool is_among(std::span<const std::string> names, const std::string& name) {
  return std::ranges::any_of(names, [&](const std::string& other) { return same_name(other, name); });
}

/// A column's words in the rows of some pairs. NULL is nothing.
using PairedWords = std::vector<std::optional<std::uint64_t>>;

PairedWords words_in_rows(const data::Column& column, const std::vector<std::size_t>& rows) {
  const auto words = key_words(column);
  PairedWords paired(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!column.is_null(rows[i])) paired[i] = words[rows[i]];
  }
  return paired;
}

/// The share of pairs that agree, if it is well above the share among rows that are paired at random.
std::optional<double> copied_share(const PairedWords& child, const PairedWords& parent) {
  double compared = 0, equal = 0, mixed = 0, equal_by_chance = 0;
  for (std::size_t i = 0; i < child.size(); ++i) {
    if (child[i] && parent[i]) ++compared, equal += child[i] == parent[i] ? 1 : 0;
  }
  if (equal < kLeastCopyRows || equal < kLeastCopyGain * compared) return std::nullopt;
  for (std::size_t draw = 0; draw < 2 * kPairedParentRows; ++draw) {
    const auto &own = child[random_bits(1, draw) % child.size()], &other = parent[random_bits(2, draw) % child.size()];
    if (own && other) ++mixed, equal_by_chance += own == other ? 1 : 0;
  }
  const double share = equal / compared, chance = equal_by_chance / std::max(mixed, 1.0), gain = share - chance;
  const bool is_clear = gain > kLeastCopyGain * (1 - chance) && gain > 4 * std::sqrt(chance * (1 - chance) / compared);
  return is_clear ? std::optional(share) : std::nullopt;
}

void add_copies(const Found& found, const data::Table& parent, const std::vector<std::size_t>& parent_rows) {
  std::vector<std::size_t> child_rows(parent_rows.size());
  std::ranges::transform(found.match->pairs, child_rows.begin(), &Match::Pair::child_row);
  std::vector<PairedWords> originals;
  originals.reserve(parent.columns.size());
  for (const data::Column& column : parent.columns) originals.push_back(words_in_rows(column, parent_rows));
  const data::Table& child = *found.child_rows;
  for (std::size_t own = 0; own < child.columns.size(); ++own) {
    if (!may_be_key(child.columns[own].type) || is_among(found.reference->columns, child.names[own])) continue;
    const PairedWords words = words_in_rows(child.columns[own], child_rows);
    scenario::Copy best{.share = 0};
    for (std::size_t other = 0; other < parent.columns.size(); ++other) {
      if (!can_meet(child.columns[own].type, parent.columns[other].type) ||
          is_among(found.reference->table_columns, parent.names[other]))
        continue;
      const double share = copied_share(words, originals[other]).value_or(0);
      if (share > best.share) best = {child.names[own], parent.names[other], share};
    }
    if (best.share > 0) found.reference->copies.push_back(best);
  }
}

std::vector<std::size_t> key_columns_of(const data::Layout& layout, std::span<const std::string> also = {}) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const data::StoredColumn& column = layout.columns[i];
    if (column.refusal.empty() && (may_be_key(column.type) || is_among(also, column.name))) columns.push_back(i);
  }
  return columns;
}

}  // namespace

bool is_whole_number(const DataType& type) {
  return type.is_integer() || (type.kind == Kind::Decimal && type.scale == 0);
}

bool may_be_key(const DataType& type) { return is_whole_number(type) || type.is_temporal() || type.is_bytes(); }

bool can_meet(const DataType& a, const DataType& b) {
  return (a == b && !a.is_nested()) || (is_whole_number(a) && is_whole_number(b));
}

std::vector<std::uint64_t> key_words(const data::Column& column) {
  std::vector<std::uint64_t> words(column.size);
  data::read_words(column, 0, column.size, words.data());
  for (std::size_t row = 0; column.type.is_wide_decimal() && row < column.size; ++row) {
    const Int128 digits = column.as<Int128>()[row];
    if (fits(digits, kLong)) words[row] = data::word_of(static_cast<std::int64_t>(digits));
  }
  return words;
}

std::optional<std::int64_t> whole_bound(const Value& bound, const DataType& type) {
  if (is_null(bound) || !(is_whole_number(type) || type.is_temporal())) return std::nullopt;
  const Int128 number = type.kind == Kind::Decimal ? std::get<Int128>(bound) : std::get<std::int64_t>(bound);
  return fits(number, kLong) ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

std::vector<std::uint64_t> key_hashes(std::span<const data::Column> key) {
  std::vector<std::uint64_t> hashes(key.front().size, 1);
  for (const data::Column& part : key) {
    const auto words = key_words(part);
    for (std::size_t row = 0; row < hashes.size(); ++row)
      hashes[row] = hashes[row] == 0 || part.is_null(row) ? 0 : random_bits(hashes[row], words[row]) | 1;
  }
  return hashes;
}

data::Table sample_keys(const data::StoredTable& table, std::size_t rows, std::span<const std::string> also) {
  return table.read(data::sample_stretches(table.layout(), rows, kMostSkippedForKeys),
                    key_columns_of(table.layout(), also));
}

const data::Column& column_named(const data::Table& rows, std::string_view name) {
  const auto found = std::ranges::find_if(rows.names, [&](const std::string& own) { return same_name(own, name); });
  return rows.columns.at(found - rows.names.begin());
}

std::vector<Match> look_up(const data::StoredTable& parent, std::span<const std::string> columns,
                           std::span<const Probe> probes) {
  const data::Layout& layout = parent.layout();
  std::vector<std::size_t> places(columns.size());
  std::ranges::transform(columns, places.begin(), [&](const std::string& name) { return layout.find(name).value(); });
  const Guide guide = best_guide(parent, places);
  std::vector<Asked> asked(probes.size());
  std::vector<const Asked*> steering;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    asked[i] = asked_by(probes[i], guide.part);
    if (probes[i].steers && !asked[i].rows.empty()) steering.push_back(&asked[i]);
  }
  const auto stretches = stretches_to_search(layout, guide, steering);
  Sightings sightings(asked);
  sightings.search(parent, places, stretches);
  const Admitting possible(guide.ranges, data::whole_pieces(layout)), searched(guide.ranges, stretches);
  std::vector<Match> matches(probes.size());
  for (std::uint32_t i = 0; i < probes.size(); ++i)
    matches[i] = match_of(asked[i], i + 1, sightings, possible, searched);
  return matches;
}

void find_copies(const data::StoredTable& parent, std::span<const Found> found) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> places;  // each with its row among those that are read
  for (const Found& one : found) {
    for (const Match::Pair& pair : one.match->pairs) places[{pair.piece, pair.row}] = 0;
  }
  if (places.empty()) return;
  std::vector<data::Stretch> stretches;
  std::size_t count = 0;
  for (auto& [place, row] : places) {
    row = count++;
    const bool follows = !stretches.empty() && stretches.back().piece == place.first &&
                         stretches.back().first + stretches.back().rows == place.second;
    if (!follows) stretches.push_back({place.first, place.second, 0});
    ++stretches.back().rows;
  }
  const data::Table rows = parent.read(stretches, key_columns_of(parent.layout()));
  for (const Found& one : found) {
    std::vector<std::size_t> parent_rows(one.match->pairs.size());
    std::ranges::transform(one.match->pairs, parent_rows.begin(), [&](const Match::Pair& pair) {
      return places[{pair.piece, pair.row}];
    });
    add_copies(one, rows, parent_rows);
  }
}

std::optional<scenario::Reference> measure_match(const data::StoredTable& child,
                                                 const std::vector<std::string>& columns,
                                                 const data::StoredTable& parent,
                                                 const std::vector<std::string>& parent_columns) {
  const auto type_in = [](const data::StoredTable& table, const std::string& name) {
    return table.layout().columns[table.layout().find(name).value()].type;
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!can_meet(type_in(child, columns[i]), type_in(parent, parent_columns[i]))) return std::nullopt;
  }
  const data::Table rows = sample_keys(child, kProbeRows, columns);
  Probe probe;
  for (const std::string& name : columns) probe.key.push_back(column_named(rows, name));
  const Match match = look_up(parent, parent_columns, {&probe, 1}).front();
  scenario::Reference reference{.columns = columns, .table_columns = parent_columns, .match = match.rate};
  const Found found{&reference, &rows, &match};
  find_copies(parent, {&found, 1});
  return reference;
}

}  // namespace joinsim::measure
