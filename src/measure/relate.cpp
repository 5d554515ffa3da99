#include "measure/relate.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <set>
#include <unordered_map>

#include "core/random.h"
#include "core/text.h"
#include "data/parallel.h"
#include "measure/match.h"
#include "measure/measured_table.h"
#include "measure/real_table.h"

namespace joinsim::measure {
namespace {

/// One side of an equality that the query tests.
struct JoinedColumn {
  scenario::Table* table;
  scenario::Column* column;

  [[nodiscard]] bool has_rest() const { return !column->measurement->histogram.buckets.empty(); }
  [[nodiscard]] bool is_unique() const { return scenario::is_unique(*column, table->measured->outline().rows); }
};

/// The share of a column's rows that hold each of `values`.
std::vector<double> shares_of(const data::Column& column, const std::vector<Value>& values) {
  std::vector<std::uint64_t> wanted(values.size());
  read_words(data::Column::of(column.type.is_integer() ? kLong : column.type, values), 0, values.size(), wanted.data());
  std::unordered_map<std::uint64_t, double> rows;
  std::bitset<1 << 16> may_be_wanted;
  for (const std::uint64_t word : wanted) rows[word] = 0, may_be_wanted[scramble(word) >> 48] = true;
  std::array<std::uint64_t, data::kBatchRows> words;
  data::for_each_batch(0, column.size, [&](std::size_t first, std::size_t count) {
    read_words(column, first, count, words.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (may_be_wanted[scramble(words[i]) >> 48] && !column.is_null(first + i) && rows.contains(words[i]))
        ++rows[words[i]];
    }
  });
  std::vector<double> shares;
  shares.reserve(wanted.size());
  for (const std::uint64_t word : wanted) shares.push_back(rows[word] / static_cast<double>(column.size));
  return shares;
}

/// Nothing unless every row of the table is at hand.
std::vector<double> counted_shares(const JoinedColumn& key, const std::vector<Value>& values) {
  if (!key.table->stored || !is_measured_whole(key.table->stored->layout())) return {};
  std::string question = "shares of " + quote_name(key.column->name);
  for (const Value& value : values) question += ' ' + quote_string(format_value(value, key.column->type));
  return key.table->measured->remembered(
      question, [&] { return shares_of(measured_rows(*key.table->stored, key.column->name), values); });
}

/// A heavy key decides much of a join's size, so the other side's rows for it are counted where they can be. Otherwise
/// it is an ordinary one of that side's values, which must be said where a histogram cannot hold it.
void list_values_of(const scenario::Column& heavy, const JoinedColumn& other) {
  scenario::Column& column = *other.column;
  if (!other.has_rest() || !(column.pattern_share() > 0)) return;
  std::set<Value> known;
  for (const auto& own : column.values) known.insert(own.first);
  std::vector<Value> values;
  for (const auto& [value, share] : heavy.values) {
    if (share > 0 && !known.contains(value)) values.push_back(value);
  }
  if (values.empty()) return;
  std::vector<double> shares = counted_shares(other, values);
  const scenario::Histogram& rest = column.measurement->histogram;
  if (shares.empty() && (rest.is_rounded || column.type.is_bytes()))
    shares.assign(values.size(), column.pattern_share() / std::max(rest.distinct, static_cast<double>(values.size())));
  for (std::size_t i = 0; i < shares.size(); ++i) column.values.emplace_back(values[i], shares[i]);
}

/// Unlisted text is made up from a number, so only text that is made up alike can meet.
void spell_alike(const JoinedColumn& child, const JoinedColumn& parent, std::set<const scenario::Column*>& settled) {
  if (!child.column->type.is_bytes() || !child.has_rest() || !parent.has_rest()) return;
  const bool follows_parent = settled.contains(parent.column) || !settled.contains(child.column);
  const scenario::Column& from = *(follows_parent ? parent : child).column;
  scenario::Column& to = *(follows_parent ? child : parent).column;
  to.width = from.width;
  to.measurement->noise = from.measurement->noise;
  settled.insert({&from, &to});
}

/// The child comes first: the side that repeats, or else the larger.
std::vector<std::pair<JoinedColumn, JoinedColumn>> measured_pairs(scenario::Scenario& scenario,
                                                                  const scenario::QueryUsage& usage) {
  std::vector<std::pair<JoinedColumn, JoinedColumn>> pairs;
  const auto side = [&](const scenario::ColumnName& name) {
    scenario::Table* table = scenario.find(name.table);
    return JoinedColumn{table, table->find(name.column)};
  };
  const auto is_measured = [](const JoinedColumn& key) { return key.column != nullptr && key.column->measurement; };
  for (const auto& [from, to] : usage.join_keys) {
    JoinedColumn child = side(from), parent = side(to);
    if (!is_measured(child) || !is_measured(parent) || child.column == parent.column) continue;
    const DataType &type = child.column->type, &parent_type = parent.column->type;
    if (type != parent_type && !(type.is_integer() && parent_type.is_integer())) continue;
    const auto rank = [](const JoinedColumn& key) {
      return std::tuple(!key.is_unique(), key.table->measured->outline().rows, key.table);
    };
    pairs.push_back(rank(child) < rank(parent) ? std::pair(parent, child) : std::pair(child, parent));
  }
  return pairs;
}

void add_measured(scenario::Table& child, scenario::Reference reference, const scenario::Table& parent) {
  const auto is_same = [&](const scenario::Reference& old) {
    return old.table == parent.name && std::ranges::is_permutation(old.columns, reference.columns) &&
           std::ranges::is_permutation(old.table_columns, reference.table_columns);
  };
  if (std::ranges::any_of(child.references, is_same)) return;
  const std::string question = "match of " + joined(reference.columns, ",", quote_name) + " in " +
                               joined(reference.table_columns, ",", quote_name);
  const auto measure = [&] {
    const auto found = measure_match(*child.stored, reference.columns, *parent.stored, reference.table_columns);
    return found ? std::vector{found->match} : std::vector<double>();
  };
  const std::vector<double> match = child.measured->remembered(question, measure, parent.measured);
  if (match.empty()) return;
  reference.match = match[0];
  child.references.push_back(std::move(reference));
}

}  // namespace

void measure_joins(scenario::Scenario& scenario, const scenario::QueryUsage& usage) {
  std::set<const scenario::Column*> spelled;
  for (const auto& [child, parent] : measured_pairs(scenario, usage)) {
    spell_alike(child, parent, spelled);
    list_values_of(*child.column, parent);
    list_values_of(*parent.column, child);
  }
  measure_references(scenario, usage);
}

void measure_references(scenario::Scenario& scenario, const scenario::QueryUsage& usage) {
  std::map<std::pair<scenario::Table*, scenario::Table*>, scenario::Reference> composites;
  for (auto [child, parent] : measured_pairs(scenario, usage)) {
    if (!child.table->stored || !parent.table->stored) continue;
    add_measured(*child.table, {{child.column->name}, parent.table->name, {parent.column->name}}, *parent.table);
    if (child.table == parent.table) continue;
    if (std::pair(child.table->measured->outline().rows, child.table) <
        std::pair(parent.table->measured->outline().rows, parent.table))
      std::swap(child, parent);
    scenario::Reference& reference = composites[{child.table, parent.table}];
    if (std::ranges::count(reference.columns, child.column->name) > 0 ||
        std::ranges::count(reference.table_columns, parent.column->name) > 0)
      continue;
    reference.table = parent.table->name;
    reference.columns.push_back(child.column->name);
    reference.table_columns.push_back(parent.column->name);
  }
  for (const auto& [tables, reference] : composites) add_measured(*tables.first, reference, *tables.second);
}

}  // namespace joinsim::measure
