#include "scenario/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/limits.h"

namespace joinsim::scenario {
namespace {

ColumnName name_of(const Key& key) { return {key.table->name, path_of(*key.table, *key.column)}; }

bool is_part(const Key& key) { return key.table->find(key.column->name) != key.column; }

bool is_open(const Key& key) {
  return !key.table->is_measured() && !key.column->pattern_given && key.column->pattern_share() > 0;
}

bool is_unique(const Column& column) { return column.pattern == Pattern::Sequence && column.repeat == 1; }

bool is_smaller(const Table& a, const Table& b) {
  const bool by_size = a.size_given && b.size_given && !(a.rows_given && b.rows_given);
  return by_size ? a.size < b.size : a.rows < b.rows;
}

/// How many of its values its type can hold.
double room_from_min(const Column& column) {
  return std::max(1.0, std::ceil((type_limit(column.type) - column.min) / column.step));
}

/// Where its type has too few values for that, the key is drawn from all of them.
void assume_unique(Scenario& scenario, const Key& key) {
  Column& column = *key.column;
  set_pattern(column, Pattern::Sequence);
  column.pattern_given = true;
  guess::UniqueKey unique{name_of(key)};
  if (const double room = room_from_min(column); column.type == kBoolean || key.table->rows > room) {
    column.pattern = Pattern::Drawn;
    column.distinct = room;
    unique.room = room;
  }
  scenario.assumptions.push_back({key_of(*key.table, column), std::move(unique)});
}

/// The column that a Referenced one is drawn from.
Key parent_of(Scenario& scenario, const Key& key) {
  const Reference& reference = *key.table->reference_of(key.column->name);
  Table* parent = scenario.find(reference.table);
  const auto place = std::ranges::find(reference.columns, key.column->name) - reference.columns.begin();
  return {parent, parent->find(reference.table_columns[place])};
}

/// The column that has the values which `key` takes through references.
Key origin_of(Scenario& scenario, Key key) {
  for (int hops = 0; key.column->pattern == Pattern::Referenced && !key.column->measurement; ++hops) {
    if (hops == kMaxTables) {
      throw InputError(fmt::format("tables.{}.references", key.table->name),
                       dotted(name_of(key)) + " refers back to itself",
                       "Give one of the columns values of its own, such as \"unique\": true");
    }
    key = parent_of(scenario, key);
  }
  return key;
}

/// The same name, else the column that the query joins it to, else the table's unique key.
std::string referenced_name(const Table& child, const Reference& reference, const std::string& name,
                            const Table& parent, const QueryUsage& usage) {
  if (&child != &parent && parent.find(name) != nullptr) return name;
  const auto is = [](const ColumnName& key, const Table& table) { return same_name(key.table, table.name); };
  for (const auto& [left, right] : usage.join_keys) {
    if (is(left, child) && is(right, parent) && same_name(left.column, name)) return right.column;
    if (is(right, child) && is(left, parent) && same_name(right.column, name)) return left.column;
  }
  const auto unique = std::ranges::find_if(parent.columns, is_unique);
  return unique != parent.columns.end() && reference.columns.size() == 1 ? unique->name : name;
}

void resolve_reference(Scenario& scenario, Table& child, Reference& reference, const QueryUsage& usage) {
  Table& parent = *scenario.find(reference.table);
  const bool named = !reference.table_columns.empty();
  reference.table_columns.resize(reference.columns.size());
  for (std::size_t i = 0; i < reference.columns.size(); ++i) {
    std::string& name = reference.table_columns[i];
    if (!named) name = referenced_name(child, reference, reference.columns[i], parent, usage);
    if (parent.find(name) == nullptr) {
      if (parent.is_measured() || (named && !parent.columns.empty())) {
        fail_no_column(parent, name, fmt::format("tables.{}.references", child.name));
      }
      parent.columns.insert(std::ranges::find_if(parent.columns, &Column::unnamed),
                            plain_column(name, child.find(reference.columns[i])->type));
    }
    name = parent.find(name)->name;
  }
  const auto& names = reference.table_columns;
  if (std::ranges::any_of(names, [&](const std::string& name) { return is_unique(*parent.find(name)); })) return;
  const auto open = std::ranges::find_if(names, [&](const auto& name) {
    return is_open({&parent, parent.find(name)});
  });
  if (open != names.end()) assume_unique(scenario, {&parent, parent.find(*open)});
}

void take_type(const Key& key, const Key& origin) {
  Column& column = *key.column;
  const DataType type = origin.column->type;
  if (type.is_nested())
    throw InputError(key_of(*key.table, column),
                     fmt::format("it refers to {}, which is nested", dotted(name_of(origin))));
  if (!column.type_given && column.values.empty()) column.type = type;
  if (column.type != type && !(column.type.is_integer() && type.is_integer())) {
    throw InputError(key_of(*key.table, column),
                     fmt::format("it is a {} and refers to {}, a {}", to_string(column.type), dotted(name_of(origin)),
                                 to_string(type)),
                     "Give both the same type");
  }
}

/// Pairs that join the same two tables on other columns as well are one key of several columns.
void assume_composite_keys(Scenario& scenario, const std::vector<KeyPair>& pairs) {
  for (const auto& [child, parent] : pairs) {
    if (child.table == parent.table || !is_open(child) || !is_open(parent) || is_part(parent)) continue;
    Reference reference{.table = parent.table->name};
    const auto lacks = [](const std::vector<std::string>& names, const Key& key) {
      return std::ranges::find(names, key.column->name) == names.end();
    };
    for (const auto& [from, to] : pairs) {
      if (from.table != child.table || to.table != parent.table || !is_open(from)) continue;
      if (from.column->type != to.column->type || is_part(from) || is_part(to)) continue;
      if (!lacks(reference.columns, from) || !lacks(reference.table_columns, to)) continue;
      reference.columns.push_back(from.column->name);
      reference.table_columns.push_back(to.column->name);
    }
    if (reference.columns.size() < 2) continue;
    assume_unique(scenario, parent);
    for (std::size_t i = 0; i < reference.columns.size(); ++i) {
      Column& column = *child.table->find(reference.columns[i]);
      column.pattern = Pattern::Referenced;
      column.pattern_given = parent.table->find(reference.table_columns[i])->pattern_given = true;
    }
    scenario.assumptions.push_back({fmt::format("tables.{}.references", child.table->name),
                                    guess::CompositeKey{child.table->name, reference.columns, parent.table->name}});
    child.table->references.push_back(std::move(reference));
  }
}

void take_range(Column& column, const Column& from) {
  column.min = from.min;
  column.max = from.max;
  column.step = from.step;
  column.distinct = from.distinct;
  if (column.type.is_string() && (column.width == 0 || column.pattern == Pattern::Referenced))
    column.width = from.width;
}

/// The range of the other's pattern, widened to hold its listed values.
void take_all_values(Column& column, const Column& from) {
  take_range(column, from);
  if (from.pattern == Pattern::Drawn || from.pattern == Pattern::Sequence) {
    column.max = std::max(column.max, from.min + (from.distinct - 1) * from.step);
  }
  if (from.pattern_share() == 0) column.distinct = std::max(1.0, static_cast<double>(from.values.size()));
  if (from.type.is_string()) return;
  for (const auto& [value, share] : from.values) {
    column.min = std::min(column.min, to_number(value, from.type));
    column.max = std::max(column.max, to_number(value, from.type));
  }
}

/// The other side lists all its values, so this side has those.
void take_listed_values(Column& column, const Column& from) {
  const double share = column.pattern_share() / static_cast<double>(from.values.size());
  for (const auto& listed : from.values) {
    const auto value = parse_value(format_value(listed.first, from.type), column.type);
    if (!value) continue;
    const auto known = std::ranges::find(column.values, *value, &std::pair<Value, double>::first);
    (known == column.values.end() ? column.values.emplace_back(*value, 0) : *known).second += share;
  }
}

/// Whether the column is part of a reference that some column already makes unique.
bool refers_to_unique_key(Scenario& scenario, const Key& key) {
  const Reference* reference = key.table->reference_of(key.column->name);
  return reference != nullptr && std::ranges::any_of(reference->table_columns, [&](const std::string& name) {
           return is_unique(*scenario.find(reference->table)->find(name));
         });
}

/// Fits an open key to the key that it is joined to. True if its range has to follow that one's.
bool fit_key(Scenario& scenario, const Key& open, const Key& other) {
  Column& column = *open.column;
  const Key origin = origin_of(scenario, other);
  const bool listed = origin.column->pattern_share() == 0 && !origin.column->values.empty();
  if (!listed && origin.table != open.table && !is_unique(*origin.column) && !is_smaller(*other.table, *open.table)) {
    assume_unique(scenario, open);
    if (column.min_given || !is_discrete(origin.column->type)) return false;
    take_range(column, *origin.column);
    return false;
  }
  if (origin.column == &column) {
    if (!refers_to_unique_key(scenario, other)) assume_unique(scenario, open);
    return false;
  }
  if (listed) take_listed_values(column, *origin.column);
  column.pattern = Pattern::Drawn;
  column.pattern_given = true;
  scenario.assumptions.push_back(
      {key_of(*open.table, column), guess::ForeignKey{name_of(open), name_of(other), !column.described}});
  return !listed;
}

void warn_of_random_text(Scenario& scenario, const Key& key) {
  constexpr int kTooWideToCollide = 8;
  const Column& column = *key.column;
  if (column.pattern != Pattern::RandomText || column.width < kTooWideToCollide || column.unnamed) return;
  if (key.table->is_measured() || column.pattern_share() == 0) return;
  scenario.warnings.emplace_back(warning::RandomTextKey{name_of(key)});
}

void fit_following_range(Table& table, Column& column) {
  double low = 0, high = 0;
  const Column* base = &column;
  for (; base->pattern == Pattern::After; base = table.find(base->after)) {
    low += base->by_min;
    high += base->by_max;
  }
  column.min = base->min + low;
  column.max = base->max + high;
  column.distinct = std::floor(column.max - column.min) + 1;
}

}  // namespace

std::vector<KeyPair> join_key_pairs(Scenario& scenario, const QueryUsage& usage) {
  const auto key_named = [&](const ColumnName& name) {
    Table* table = scenario.find(name.table);
    return Key{table, table == nullptr ? nullptr : table->find_part(name.column)};
  };
  std::vector<KeyPair> pairs;
  for (const auto& [left, right] : usage.join_keys) {
    const KeyPair pair{key_named(left), key_named(right)};
    if (pair.first.column != nullptr && pair.second.column != nullptr) pairs.push_back(pair);
  }
  return pairs;
}

void resolve_references(Scenario& scenario, const QueryUsage& usage) {
  // A table that nothing reaches is not opened, so its columns are unknown.
  const auto is_unopened = [&](const Reference& reference) {
    const Table& parent = *scenario.find(reference.table);
    return parent.is_measured() && !parent.measured;
  };
  for (Table& table : scenario.tables) {
    if ((table.is_measured() && !table.measured) || std::ranges::any_of(table.references, is_unopened)) {
      table.references.clear();
      for (Column& column : table.columns)
        column.pattern = column.pattern == Pattern::Referenced ? Pattern::Drawn : column.pattern;
    }
    for (Reference& reference : table.references) resolve_reference(scenario, table, reference, usage);
  }
  for (Table& table : scenario.tables) {
    for (Column& column : table.columns) {
      if (column.pattern == Pattern::Referenced && !column.measurement)
        take_type({&table, &column}, origin_of(scenario, {&table, &column}));
    }
  }
}

std::vector<KeyPair> assume_join_keys(Scenario& scenario, const QueryUsage& usage) {
  std::vector<KeyPair> pairs = join_key_pairs(scenario, usage);
  for (auto& [larger, smaller] : pairs) {
    for (const Key& key : {larger, smaller}) {
      if (is_part(key) && !key.column->described && !key.table->is_measured()) key.column->width = 0;
    }
    // A key with hot values or a Zipf law cannot be the unique side, and one within a nested column seldom is.
    const auto skewed = [](const Key& key) {
      return !key.column->values.empty() || key.column->zipf > 0 || is_part(key);
    };
    const bool swap = skewed(larger) == skewed(smaller) ? is_smaller(*larger.table, *smaller.table) : skewed(smaller);
    if (swap) std::swap(larger, smaller);
    warn_of_random_text(scenario, larger);
    warn_of_random_text(scenario, smaller);
  }
  assume_composite_keys(scenario, pairs);

  std::vector<KeyPair> followers;
  const auto fit_to_described = [&] {
    for (const auto& [a, b] : pairs) {
      if (is_open(a) == is_open(b)) continue;
      const KeyPair pair = is_open(a) ? KeyPair{a, b} : KeyPair{b, a};
      if (fit_key(scenario, pair.first, pair.second)) followers.push_back(pair);
    }
  };
  fit_to_described();
  std::vector<Key> parents;
  for (const auto& [larger, smaller] : pairs) {
    if (is_open(larger) && is_open(smaller)) parents.push_back(smaller);
  }
  for (const Key& parent : parents) {
    if (is_open(parent)) assume_unique(scenario, parent);
  }
  fit_to_described();
  return followers;
}

void fit_ranges(Scenario& scenario, const std::vector<KeyPair>& followers) {
  const auto each_column = [&](auto visit) {
    for (Table& table : scenario.tables) {
      if (table.is_measured()) continue;
      for (Column& column : table.columns) visit(table, column);
    }
  };
  each_column([](Table& table, Column& column) { measure_range(column, table.rows); });
  for (const auto& [follower, leader] : followers) {
    Column& column = *follower.column;
    take_range(column, *origin_of(scenario, leader).column);
    column.distinct = std::min(column.distinct, room_from_min(column));
    measure_range(column, follower.table->rows);
  }
  each_column([&](Table& table, Column& column) {
    if (column.pattern == Pattern::Referenced) take_all_values(column, *origin_of(scenario, {&table, &column}).column);
  });
  each_column([](Table& table, Column& column) {
    if (column.pattern == Pattern::After) fit_following_range(table, column);
  });
}

}  // namespace joinsim::scenario
