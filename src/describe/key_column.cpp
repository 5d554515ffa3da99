#include "describe/key_column.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <unordered_set>

#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"

namespace joinsim::describe {
namespace {

constexpr double kMostRepeatedIds = 0.005;  // A real table's ids are seldom perfectly unique.
constexpr double kLongestKeyText = 128, kMostKeySpaces = 3;
constexpr std::size_t kSearchedWholeProbeRows = 4096, kDecoyRows = 1024, kGlimpsedKeys = 128;
constexpr std::uint64_t kDecoyReaches = 10;  // in the child's range
constexpr double kLeastSurprise = 12;        // in nats

std::int64_t number_of_word(std::uint64_t word) { return static_cast<std::int64_t>(word ^ (1ULL << 63)); }

std::vector<std::uint64_t> distinct_words(const data::Column& column) {
  std::vector<std::uint64_t> words = measure::key_words(column);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < column.size; ++row) {
    if (!column.is_null(row)) words[kept++] = words[row];
  }
  words.resize(kept);
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

void measure_lengths(KeyColumn& column) {
  double spaces = 0;
  column.is_numerals = true;
  column.least = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < column.rows.size; ++row) {
    if (column.rows.is_null(row)) continue;
    const std::string_view text = column.rows.as<data::Text>()[row].view();
    column.least = std::min(column.least, static_cast<double>(text.size()));
    column.greatest = std::max(column.greatest, static_cast<double>(text.size()));
    column.is_numerals = column.is_numerals && std::ranges::all_of(text, is_digit);
    spaces += static_cast<double>(std::ranges::count(text, ' '));
  }
  column.is_prose = column.greatest > kLongestKeyText || spaces > kMostKeySpaces * column.present ||
                    (!column.words.is_key_like() && any_has_sense(column.words.stem, Sense::Prose));
}

void widen_to_footers(KeyColumn& column, const data::StoredTable& stored) {
  const std::size_t place = stored.layout().find(column.name).value();
  for (std::size_t piece = 0; piece < stored.layout().pieces.size(); ++piece) {
    const data::Bounds bounds = stored.bounds(piece, place);
    for (const Value& bound : {bounds.least, bounds.greatest}) {
      const auto number = measure::whole_bound(bound, column.rows.type);
      if (!number) continue;
      column.least = std::min(column.least, static_cast<double>(*number));
      column.greatest = std::max(column.greatest, static_cast<double>(*number));
    }
  }
}

void measure_key_column(KeyColumn& column, const KeyTable& table) {
  const auto words = distinct_words(column.rows);
  column.distinct = static_cast<double>(words.size());
  if (column.is_text()) {
    measure_lengths(column);
  } else {
    column.least = static_cast<double>(number_of_word(words.front()));
    column.greatest = static_cast<double>(number_of_word(words.back()));
    widen_to_footers(column, *table.stored);
  }
  const Mention mention = mention_of(column.words.stem, table.words);
  column.is_own = mention.words == column.words.stem.size() && (mention.words > 0 || column.words.is_key_like());
  // The item_id of order_items repeats, and so is not theirs.
  if (mention.kind == Mention::Kind::Shortened && table.words.size() > 1 && column.distinct < 0.9 * column.present)
    column.is_own = false;
  const double unrepeated = column.is_own ? 1 - kMostRepeatedIds : 1;
  const bool has_room = column.is_text() || column.span() >= unrepeated * table.rows - 1;
  column.is_unique = has_room && column.distinct >= unrepeated * column.present &&
                     column.present >= 0.9 * static_cast<double>(column.rows.size);
}

/// Each number moves a little, by a multiple of the step that they all share.
std::vector<Value> nearby_numbers(const KeyColumn& column, std::size_t count) {
  const auto words = distinct_words(column.rows);
  std::uint64_t step = 0;
  for (const std::uint64_t word : words) step = std::gcd(step, word - words.front());
  step = std::max<std::uint64_t>(step, 1);
  const std::uint64_t places = (words.back() - words.front()) / step;
  const std::size_t outliers = words.size() / 10;
  const std::uint64_t usual_places = (words[words.size() - 1 - outliers] - words[outliers]) / step;
  const std::uint64_t reach = std::max<std::uint64_t>(4, usual_places / kDecoyReaches);
  std::vector<Value> numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t place = (words[random_bits(1, i) % words.size()] - words.front()) / step;
    const std::uint64_t low = place - std::min(place, reach), high = place + std::min(places - place, reach);
    numbers[i] = number_of_word(words.front() + step * (low + random_bits(2, i) % (high - low + 1)));
  }
  return numbers;
}

/// Each text takes one letter from another. That makes another key of a sequence such as C0017, and no other name or
/// UUID.
std::vector<Value> crossed_texts(const KeyColumn& column, std::size_t count) {
  std::vector<Value> texts(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Value one = column.rows.at(random_bits(1, i) % column.rows.size);
    const Value other = column.rows.at(random_bits(2, i) % column.rows.size);
    if (is_null(one) || is_null(other)) continue;
    std::string text = std::get<std::string>(one);
    const auto& donor = std::get<std::string>(other);
    std::vector<std::size_t> differences;
    for (std::size_t at = 0; at < std::min(text.size(), donor.size()); ++at) {
      if (text[at] != donor[at]) differences.push_back(at);
    }
    if (differences.empty()) continue;
    const std::size_t at = differences[random_bits(3, i) % differences.size()];
    text[at] = donor[at];
    texts[i] = std::move(text);
  }
  return texts;
}

/// Keys like the child's, which a parent holds only by chance. A composite one takes each part from another row.
std::vector<data::Column> decoys_of(const Key& child, std::size_t count) {
  if (const KeyColumn& only = *child.front(); child.size() == 1) {
    return {only.is_text() ? data::Column::of(only.rows.type, crossed_texts(only, count))
                           : data::Column::of(kLong, nearby_numbers(only, count))};
  }
  std::vector<data::Column> decoys;
  for (const KeyColumn* part : child) {
    std::vector<Value> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = part->rows.at(random_bits(decoys.size(), i) % part->rows.size);
    decoys.push_back(data::Column::of(part->rows.type, values));
  }
  return decoys;
}

/// Hashes of a few of each child's keys.
using Glimpses = std::map<Key, std::vector<std::uint64_t>>;

std::vector<std::uint64_t> glimpse_of(const Key& child) {
  std::vector<std::uint64_t> hashes = hashes_of(child), some(kGlimpsedKeys);
  std::erase(hashes, 0);
  if (hashes.size() <= kGlimpsedKeys) return hashes;
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = hashes[random_bits(0, i) % hashes.size()];
  std::ranges::sort(some);
  some.erase(std::unique(some.begin(), some.end()), some.end());
  return some;
}

/// Most links among many tables match nothing. Where the sample is the whole parent, a few keys show that.
void drop_hopeless(const Key& parent, std::vector<Link*>& links, Glimpses& glimpses) {
  const std::vector<std::uint64_t> hashes = hashes_of(parent);
  const std::unordered_set<std::uint64_t> present(hashes.begin(), hashes.end());
  std::erase_if(links, [&](const Link* link) {
    const auto entry = glimpses.try_emplace(link->child);
    if (entry.second) entry.first->second = glimpse_of(link->child);
    return std::ranges::none_of(entry.first->second, [&](std::uint64_t hash) { return present.contains(hash); });
  });
}

KeyTable key_table(std::size_t index, const scenario::Table& table, const data::Table& sample) {
  const data::Layout& layout = table.stored->layout();
  KeyTable result{table.stored.get(), table_words(table.name), static_cast<double>(layout.rows())};
  std::vector<std::string> names(layout.columns.size());
  std::ranges::transform(layout.columns, names.begin(), &data::StoredColumn::name);
  const std::vector<ColumnName> words = column_names(names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!measure::may_be_key(layout.columns[i].type) || !layout.columns[i].refusal.empty()) continue;
    KeyColumn column{index, names[i], words[i], measure::column_named(sample, names[i])};
    column.present = static_cast<double>(column.rows.size - column.rows.count_nulls());
    if (column.present == 0) continue;
    measure_key_column(column, result);
    if (!column.is_prose) result.columns.push_back(std::move(column));
  }
  for (KeyColumn& column : result.columns) column.is_primary = column.is_unique && column.is_own;
  const auto first = std::ranges::find_if(result.columns, [](const KeyColumn& column) {
    return column.is_unique && column.rows.type.kind != Kind::Timestamp;
  });
  if (first != result.columns.end() && std::ranges::none_of(result.columns, &KeyColumn::is_primary))
    first->is_primary = true;
  return result;
}

}  // namespace

std::vector<KeyTable> key_tables(std::span<const scenario::Table> tables, std::span<const data::Table> samples) {
  std::vector<Words> names(tables.size());
  std::ranges::transform(tables, names.begin(), [](const scenario::Table& table) { return table_words(table.name); });
  std::vector<KeyTable> known(tables.size());
  parallel_for(tables.size(), [&](std::size_t i) {
    known[i] = key_table(i, tables[i], samples[i]);
    for (KeyColumn& column : known[i].columns) {
      column.names_a_table = std::ranges::any_of(
          names, [&](const Words& name) { return mention_of(column.words.stem, name).kind == Mention::Kind::Exact; });
    }
  });
  return known;
}

void measure_links(std::span<const KeyTable> tables, std::vector<Link>& links) {
  std::map<Key, std::vector<Link*>> by_parent;
  for (Link& link : links) by_parent[link.parent].push_back(&link);
  std::map<std::pair<Key, std::size_t>, std::vector<data::Column>> decoys;
  Glimpses glimpses;
  for (auto& [parent, group] : by_parent) {
    const KeyTable& table = tables[parent.front()->table];
    if (static_cast<double>(parent.front()->rows.size) == table.rows) drop_hopeless(parent, group, glimpses);
    if (group.empty()) continue;
    const bool is_searched_whole = table.rows <= measure::kSearchedRows;
    std::vector<measure::Probe> probes;
    for (const Link* link : group) {
      measure::Probe& probe = probes.emplace_back();
      for (const KeyColumn* part : link->child) probe.key.push_back(part->rows);
      if (is_searched_whole)
        probe.step = static_cast<std::size_t>(link->child[0]->present) / kSearchedWholeProbeRows + 1;
      const std::size_t count = is_searched_whole ? kDecoyRows : measure::kProbeRows / 2;
      auto& made_up = decoys[{link->child, count}];
      if (made_up.empty()) made_up = decoys_of(link->child, count);
      probes.push_back({.key = made_up, .steers = false});
    }
    std::vector<measure::Match> matches = measure::look_up(*table.stored, names_of(parent), probes);
    for (std::size_t i = 0; i < group.size(); ++i) {
      group[i]->match = std::move(matches[2 * i]);
      group[i]->chance = matches[2 * i + 1].containment;
    }
  }
}

bool beats_chance(const Link& link) {
  constexpr double kLeastChance = 0.02;  // Few decoys cannot show less.
  const double ratio = link.match.containment / std::max(link.chance, kLeastChance);
  if (link.match.containment >= 0.99) return ratio >= 1.15 && link.match.found_keys * std::log(ratio) >= kLeastSurprise;
  return ratio >= 1.5 && link.match.found_keys * (std::log(ratio) - 1 + 1 / ratio) >= kLeastSurprise;
}

bool finds_one_row(const Link& link) {
  return link.match.found_keys > 0 && link.match.repeated_keys <= 4 * kMostRepeatedIds * link.match.found_keys &&
         link.match.rate < 1.5;
}

std::vector<std::uint64_t> hashes_of(const Key& key) {
  std::vector<data::Column> parts(key.size());
  std::ranges::transform(key, parts.begin(), &KeyColumn::rows);
  return measure::key_hashes(parts);
}

std::vector<std::string> names_of(const Key& key) {
  std::vector<std::string> names(key.size());
  std::ranges::transform(key, names.begin(), &KeyColumn::name);
  return names;
}

}  // namespace joinsim::describe
