#include "model/work.h"

#include <algorithm>

namespace joinsim::model {
namespace {

constexpr std::array<CostInfo, kCosts> kCostInfo{{
    {"task", "task, to deserialise and start it"},
    {"file_open", "file or split opened"},
    {"scan_value", "value decoded"},
    {"scan_byte", "byte of a columnar file"},
    {"text_byte", "byte of CSV or JSON parsed"},
    {"text_value", "value converted from text"},
    {"gzip_byte", "byte inflated"},
    {"expression", "operator evaluated on a row"},
    {"text_call", "call that builds a string or a collection"},
    {"calendar_call", "call that works out a civil date"},
    {"pattern_call", "call that runs a regular expression"},
    {"parse_call", "call that reads or writes JSON, or a formatted number or time"},
    {"digest_call", "call of a digest or a cipher"},
    {"row_field", "field written to a row"},
    {"row_byte", "byte of a row copied"},
    {"shuffle_row", "row hashed and serialised"},
    {"shuffle_byte", "byte serialised"},
    {"compressed_byte", "compressed byte produced"},
    {"shuffle_scatter", "row, for each bit of uncertainty about its shuffle file"},
    {"shuffle_miss", "row written to a buffer that has left the shared cache"},
    {"shuffle_sort_row", "row sorted by partition"},
    {"block_write", "shuffle block written"},
    {"fetch_row", "row deserialised"},
    {"fetch_byte", "compressed byte decompressed"},
    {"block_read", "shuffle block opened"},
    {"sort_row", "row put into a sorter"},
    {"radix_pass", "row, in one pass of a radix sort"},
    {"comparison", "comparison in a sort"},
    {"sort_miss", "sorted row fetched from beyond the caches"},
    {"spill_row", "row written to a spill file and read back"},
    {"spill_byte", "compressed byte spilled"},
    {"merge_step", "row, for each doubling of the spill files merged"},
    {"merge_join_row", "row read by a merge join"},
    {"hash_build_row", "row put into a hash table"},
    {"hash_key_row", "key that is not one long, hashed and compared"},
    {"hash_probe", "lookup in a hash table"},
    {"near_miss", "table access beyond the core's own cache"},
    {"far_miss", "table access beyond the shared cache"},
    {"loop_pair", "pair tested by a compiled nested loop"},
    {"cartesian_pair", "pair tested by an interpreted nested loop"},
    {"aggregate_row", "row, for its key and for each aggregate"},
    {"window_row", "row, for each function of a window or of an aggregate that sorts"},
    {"python_row", "row sent to Python and back"},
    {"python_byte", "byte pickled"},
    {"write_value", "value encoded"},
    {"write_byte", "byte written to a table"},
    {"file_write", "file created and committed"},
    {"table_byte", "byte that a growing hash table allocates"},
    {"broadcast_load_byte", "byte of a broadcast deserialised"},
    {"garbage", "second of a task's CPU time, times the ratio of live heap to free"},
    {"task_garbage", "task, times the same ratio"},
    {"crowding", "second that a task runs while every other slot is busy"},
    {"disk_byte", "byte written to a local disk, in pauses of the writing task"},
    {"task_launch", "task, to send it and to hear back"},
    {"fetch_round", "shuffle that a task fetches from other hosts"},
    {"query_start", "query, to plan it"},
    {"stage_start", "stage, to submit it"},
    {"replan", "stage that AQE plans again"},
    {"driver_task", "task, on the driver's one scheduling thread"},
    {"result_byte", "collected byte that the driver receives"},
    {"driver_row", "row that the driver puts into a broadcast"},
    {"driver_key_row", "such row whose key is not one long"},
    {"driver_byte", "byte of the table that the driver builds"},
    {"publish_byte", "byte of a broadcast serialised and stored"},
}};

}  // namespace

CostInfo describe(Cost cost) { return kCostInfo[static_cast<std::size_t>(cost)]; }

std::optional<Cost> find_cost(std::string_view name) {
  const auto* found = std::ranges::find(kCostInfo, name, &CostInfo::name);
  return found == kCostInfo.end() ? std::nullopt : std::optional(static_cast<Cost>(found - kCostInfo.begin()));
}

}  // namespace joinsim::model
