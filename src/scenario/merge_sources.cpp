#include "scenario/merge_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenario/columns.h"
#include "scenario/identifiers.h"

namespace joinsim::scenario {
namespace {

Reference* find_reference(Table& source, const std::string& column) {
  const auto found = std::ranges::find_if(
      source.references, [&](const Reference& reference) { return std::ranges::count(reference.columns, column) > 0; });
  return found == source.references.end() ? nullptr : &*found;
}

/// Values that lie where the other column's do, in no order.
Column drawn_like(Column column) {
  if (column.pattern == Pattern::Sequence || column.pattern == Pattern::Referenced) column.pattern = Pattern::Drawn;
  if (column.pattern == Pattern::After) column.pattern = Pattern::Continuous;
  column.after.clear();
  column.measurement.reset();
  column.null_rows = 0;
  column.value_rows.clear();
  column.repeat = 1;
  column.pattern_given = true;
  return column;
}

}  // namespace

MergeSources::MergeSources(Scenario& scenario, const QueryUsage& usage) : scenario_(scenario) {
  for (const ChangedTable& changed : usage.changed) {
    Table& target = *scenario.find(changed.name);
    if (!target.format_given && !target.path && !target.is_lake()) {
      target.format = "delta";
      scenario.assumptions.push_back(
          {fmt::format("tables.{}.format", target.name), guess::Format{target.name, target.format}});
    }
    tie_keys(changed, target);
    Table* source = scenario.find(changed.copied_from);
    if (source == nullptr || source->is_measured() || std::ranges::count(copies_, source, &Pair::source) > 0) continue;
    Pair& pair = copies_.emplace_back(Pair{source, &target});
    for (Column& column : source->columns) {
      const Column* own = target.find(column.name);
      if (own == nullptr || own->type != column.type || column.described || column.pattern_given) continue;
      column.pattern_given = true;
      pair.columns.push_back(column.name);
    }
    scenario.assumptions.push_back(
        {fmt::format("tables.{}.columns", source->name), guess::ColumnsOfTarget{source->name, target.name}});
  }
}

void MergeSources::tie_keys(const ChangedTable& changed, Table& target) {
  Table* source = changed.keys.empty() ? nullptr : scenario_.find(changed.keys[0].first.table);
  if (source == nullptr || source->is_measured()) return;
  auto keys = changed.keys;
  std::erase_if(keys, [&](const auto& key) { return key.first.table != source->name; });
  // The first of them that nothing describes becomes the target's unique one.
  std::ranges::stable_sort(keys, {}, [&](const auto& key) {
    return std::pair(std::ranges::count(target.partitioned_by, key.second) > 0, !sounds_like_id(key.second));
  });
  Reference assumed{.table = target.name};
  for (const auto& [name, own] : keys) {
    Column& column = *source->find(name.column);
    if (Reference* given = find_reference(*source, column.name)) {
      given->is_one_to_one = given->table == target.name && !changed.is_source_grouped;
    } else if (!column.pattern_given && column.values.empty() && !column.min_given && !column.type.is_nested() &&
               std::ranges::count(assumed.columns, column.name) == 0 &&
               (!column.type_given || column.type == target.find(own)->type) &&
               target.find(own)->pattern != Pattern::Referenced) {
      assumed.columns.push_back(column.name);
      assumed.table_columns.push_back(own);
    }
  }
  // The other keys follow the target's as those of any join do.
  if (assumed.columns.empty() || assumed.columns[0] != source->find(keys[0].first.column)->name) return;
  for (const std::string& name : assumed.columns) {
    source->find(name)->pattern = Pattern::Referenced;
    source->find(name)->pattern_given = true;
  }
  keys_.push_back({source, &target, assumed.columns, changed.is_source_grouped});
  source->references.push_back(std::move(assumed));
  scenario_.assumptions.push_back(
      {fmt::format("tables.{}.references", source->name), guess::MergeKey{source->name, target.name}});
}

bool MergeSources::copies_columns(const Table& table) const {
  return std::ranges::count(copies_, &table, &Pair::source) > 0 &&
         std::ranges::none_of(table.columns, &Column::unnamed);
}

void MergeSources::copy_unnamed_columns() {
  for (const Pair& pair : copies_) {
    if (!copies_columns(*pair.source)) continue;
    std::ranges::copy_if(pair.target->columns, std::back_inserter(pair.source->columns), [&](const Column& column) {
      return column.unnamed && pair.source->find(column.name) == nullptr;
    });
    pair.source->more_columns_given = true;
  }
}

void MergeSources::follow_targets() {
  for (const Pair& pair : copies_) {
    for (const std::string& name : pair.columns) {
      Column like = drawn_like(*pair.target->find(name));
      like.name = name;
      *pair.source->find(name) = std::move(like);
    }
  }
  for (const Pair& pair : keys_) {
    Reference& reference = *find_reference(*pair.source, pair.columns[0]);
    reference.is_one_to_one = !pair.is_grouped;
    if (!pair.is_grouped && pair.source->rows > 0)
      reference.match = std::min(1.0, pair.target->rows / pair.source->rows);
  }
}

void match_newest_rows(Table& source, const Table& target) {
  const auto rises = [&](const std::string& name) {
    return target.find(name) != nullptr && target.find(name)->pattern == Pattern::Sequence &&
           !target.find(name)->measurement;
  };
  const auto follow = [&](Column& column, const Column& own) {
    Column newest = own;
    newest.name = column.name;
    newest.min += std::floor((target.rows - source.rows) / own.repeat) * own.step;
    measure_range(newest, source.rows);
    column = std::move(newest);
  };
  const auto reference = std::ranges::find(source.references, target.name, &Reference::table);
  if (reference == source.references.end() || !std::ranges::all_of(reference->table_columns, rises)) return;
  for (Column& column : source.columns) {
    const auto key = std::ranges::find(reference->columns, column.name);
    if (key != reference->columns.end()) {
      follow(column, *target.find(reference->table_columns[key - reference->columns.begin()]));
    } else if (!column.is_listed && rises(column.name)) {
      follow(column, *target.find(column.name));
    }
  }
  source.references.erase(reference);
}

}  // namespace joinsim::scenario
