#include "sim/made_tables.h"

#include <algorithm>

namespace joinsim::sim {
namespace {

const std::string& table_name_of(const MadeTable& made) { return made.table.name; }

}  // namespace

void MadeTables::add(MadeTable made) {
  const Bytes size = made.table.size;
  made.result = {made.table.name, made.table.rows, 0, size, size};
  load(tables_.emplace_back(std::move(made)));
}

void MadeTables::drop(const std::string& name) {
  if (const auto made = std::ranges::find(tables_, name, table_name_of); made != tables_.end()) {
    made->in_memory = {};
    made->is_dropped = true;
  }
}

const MadeTable* MadeTables::find(const std::string& name) const {
  const auto made = std::ranges::find(tables_, name, table_name_of);
  return made == tables_.end() ? nullptr : &*made;
}

double MadeTables::overflow(const MadeTable& made) const {
  if (made.table.format != kInMemory) return 1;
  return made.table.size.value > 0 ? std::max(0.0, 1 - pool_.unified * made.executors / made.table.size) : 0;
}

double MadeTables::read(const std::string& name) {
  const auto found = std::ranges::find(tables_, name, table_name_of);
  std::rotate(found, found + 1, tables_.end());
  MadeTable& made = tables_.back();
  ++made.result.reads;
  const double on_disk = made.table.size.value > 0 ? 1 - made.in_memory / made.table.size : 0;
  load(made);
  return on_disk;
}

void MadeTables::load(MadeTable& made) {
  made.in_memory = made.table.size * (1 - overflow(made));
  evict_to(pool_.unified);
}

void MadeTables::make_room(Bytes for_tasks) {
  if (pool_.off_heap.value == 0) evict_to(std::max(pool_.protected_storage, pool_.unified - for_tasks));
}

void MadeTables::evict_to(Bytes on_each) {
  Bytes excess = std::max(Bytes(), on_each_executor() - on_each);
  for (MadeTable& made : tables_) {
    const Bytes evicted = std::min(excess, made.in_memory / made.executors);
    made.in_memory = made.in_memory - evicted * made.executors;
    excess = excess - evicted;
    if (!made.is_dropped) made.result.least_in_memory = std::min(made.result.least_in_memory, made.in_memory);
  }
}

Bytes MadeTables::on_each_executor() const {
  Bytes all;
  for (const MadeTable& made : tables_) all += made.in_memory / made.executors;
  return all;
}

std::vector<CacheResult> MadeTables::caches() const {
  std::vector<CacheResult> results;
  for (const MadeTable& made : tables_) {
    if (made.is_listed) results.push_back(made.result);
  }
  std::ranges::sort(results, {}, &CacheResult::name);
  return results;
}

}  // namespace joinsim::sim
