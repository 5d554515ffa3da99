#include "sim/broadcast_output.h"

#include <algorithm>

#include "plan/print.h"
#include "profile/group.h"

namespace joinsim::sim {
namespace {

/// A row held as a Java object: its UnsafeRow, and the header of its array.
constexpr Bytes kRowObjects{60};

/// Of an 8-byte address in the index, about half is left after compression.
constexpr Bytes kPublishedAddress{4};

}  // namespace

TableContents table_contents(profile::Profiler& profiler, const NodePtr& rows, const Exprs& keys,
                             bool keeps_null_keys) {
  const profile::Relation& relation = profiler.of(rows);
  const Attributes read = referenced(keys);
  TableContents contents{relation.rows(), profiler.groups(rows, read), profiler.row_size(rows)};
  int packed_size = 0;
  contents.key_row =
      relation.row_size(read) + Bytes(8) * (static_cast<double>(keys.size()) - static_cast<double>(read.size()));
  for (const auto& key : keys) packed_size += key->type.is_integer() ? default_size(key->type) : 9;
  contents.has_long_key = packed_size <= 8 && !keeps_null_keys;
  contents.key_span = profile::kUnbounded;
  if (keys.size() != 1 || read.size() != 1 || relation.slices.empty()) return contents;
  const profile::Distribution values = relation.values_of(read[0]);
  if (const auto bounds = values.bounds()) contents.key_span = bounds->second - bounds->first;
  if (!keeps_null_keys) contents.rows *= 1 - values.nulls;
  return contents;
}

BroadcastOutput::BroadcastOutput(Environment& environment, const NodePtr& broadcast, Bytes collected_size)
    : tables(table_names(broadcast)), collected(collected_size) {
  using model::Cost;
  const Broadcast& op = *broadcast->as<Broadcast>();
  const Conf& conf = environment.conf;
  rows = environment.profiler.rows(broadcast);
  counted_rows = environment.counted(rows);
  is_hashed = !op.keys.empty();
  contents = table_contents(environment.profiler, broadcast, op.keys, false);
  has_null_key = op.null_aware && rows - contents.rows >= 0.5;
  if (has_null_key) contents = {.row = contents.row};
  if (is_hashed) {
    const MemoryPool driver(conf, conf.get(spark::kDriverMemory), conf.executor_cores());
    table = table_memory(contents, has_null_key ? 0 : rows, driver.page);
    relation = table.size();
    on_executor = contents.has_long_key ? table.used_row_storage + table.index
                                        : table_memory(contents, contents.keys, environment.executor_pool.page).size();
  } else {
    relation = contents.row * contents.rows;
    table.allocated = table.used_row_storage = on_executor = relation + kRowObjects * contents.rows;
  }
  const Bytes compressed = collected + kPublishedAddress * (is_hashed ? contents.keys : 0);
  if (!has_null_key)
    pieces = conf.get(spark::kBroadcastCompress) ? compressed : std::max(compressed, table.used_row_storage);
  // Results are held twice, as received and as deserialised, until the table is published. The collector cannot move
  // large arrays, so the gaps that outgrown ones leave are of no use to their successors.
  driver_peak =
      collected * 2 + std::max(table.allocated, std::min(table.allocated, on_executor + table.size()) + pieces);

  build_work[Cost::DriverRow] = contents.rows;
  build_work[Cost::DriverKeyRow] = is_hashed && !contents.has_long_key ? contents.rows : 0;
  build_work[Cost::DriverByte] = table.used_row_storage.value;
  publish_work[Cost::PublishByte] = on_executor.value;
  publish_work[Cost::StageStart] = 1;
}

void BroadcastOutput::count_load(model::Meter& meter) const {
  meter.add(model::Cost::BroadcastLoadByte, on_executor.value);
  if (!is_hashed || contents.has_long_key) return;
  // Such a table is rebuilt row by row.
  meter.add(model::Cost::HashBuildRow, contents.rows);
  model::count_lookups({contents.rows, 0, table.index, table.row_storage, false}, meter);
}

}  // namespace joinsim::sim
