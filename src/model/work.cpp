#include "model/work.h"

#include <stdexcept>

namespace joinsim::model {

CostInfo describe(Cost cost) {
  using enum CostInfo::Kind;
  switch (cost) {
    case Cost::Task: return {"task", "task, to deserialise and start it"};
    case Cost::FileOpen: return {"file_open", "file or split opened"};
    case Cost::ColumnOpen: return {"column_open", "column of a file or split that is read"};
    case Cost::ScanValue: return {"scan_value", "value decoded"};
    case Cost::ScanText: return {"scan_text", "decoded value that is a string"};
    case Cost::ScanByte: return {"scan_byte", "byte of a columnar file"};
    case Cost::TextByte: return {"text_byte", "byte of CSV or JSON parsed"};
    case Cost::TextValue: return {"text_value", "value converted from text"};
    case Cost::GzipByte: return {"gzip_byte", "byte inflated"};
    case Cost::Expression: return {"expression", "operator evaluated on a row"};
    case Cost::TextTest: return {"text_test", "comparison of strings"};
    case Cost::TextCall: return {"text_call", "call that builds a string or a collection"};
    case Cost::CalendarCall: return {"calendar_call", "call that works out a civil date"};
    case Cost::PatternCall: return {"pattern_call", "call that runs a regular expression"};
    case Cost::ParseCall: return {"parse_call", "call that reads or writes JSON, or a formatted number or time"};
    case Cost::DigestCall: return {"digest_call", "call of a digest or a cipher"};
    case Cost::DecimalCall: return {"decimal_call", "operator on decimals that takes a BigDecimal"};
    case Cost::DecimalDivision: return {"decimal_division", "division of decimals"};
    case Cost::DecimalSum: return {"decimal_sum", "value added to a sum of over 18 digits"};
    case Cost::RowField: return {"row_field", "field written to a row"};
    case Cost::RowByte: return {"row_byte", "byte of a row copied"};
    case Cost::ShuffleRow: return {"shuffle_row", "row hashed and serialised"};
    case Cost::ShuffleByte: return {"shuffle_byte", "byte serialised"};
    case Cost::Compress: return {"compressed_byte", "compressed byte produced"};
    case Cost::ShuffleScatter: return {"shuffle_scatter", "row, for each bit of uncertainty about its shuffle file"};
    case Cost::ShuffleMiss: return {"shuffle_miss", "row written to a buffer that has left the shared cache"};
    case Cost::ShuffleSortRow: return {"shuffle_sort_row", "row sorted by partition"};
    case Cost::BlockWrite: return {"block_write", "shuffle block written to a file of its own"};
    case Cost::BlockAppend: return {"block_append", "shuffle block added to a sorted file"};
    case Cost::FetchRow: return {"fetch_row", "row deserialised"};
    case Cost::FetchByte: return {"fetch_byte", "compressed byte decompressed"};
    case Cost::BlockRead: return {"block_read", "shuffle block opened"};
    case Cost::SortRow: return {"sort_row", "row put into a sorter"};
    case Cost::RadixPass: return {"radix_pass", "row, in one pass of a radix sort"};
    case Cost::PrefixComparison: return {"prefix_comparison", "comparison in a sort that the first 8 bytes decide"};
    case Cost::Comparison: return {"comparison", "comparison in a sort that reads both rows"};
    case Cost::SortMiss: return {"sort_miss", "sorted row fetched from beyond the caches"};
    case Cost::SpillRow: return {"spill_row", "row written to a spill file and read back"};
    case Cost::SpillByte: return {"spill_byte", "compressed byte spilled"};
    case Cost::MergeStep: return {"merge_step", "row, for each doubling of the spill files merged"};
    case Cost::MergeJoinRow: return {"merge_join_row", "row read by a merge join"};
    case Cost::HashBuildRow: return {"hash_build_row", "row put into a hash table"};
    case Cost::HashKeyRow: return {"hash_key_row", "key that is not one long, hashed and compared"};
    case Cost::HashProbe: return {"hash_probe", "lookup in a hash table"};
    case Cost::NearMiss: return {"near_miss", "table access beyond the core's own cache"};
    case Cost::FarMiss: return {"far_miss", "table access beyond the shared cache"};
    case Cost::LoopPair: return {"loop_pair", "pair tested by a compiled nested loop"};
    case Cost::CartesianPair: return {"cartesian_pair", "pair tested by an interpreted nested loop"};
    case Cost::AggregateRow: return {"aggregate_row", "row, for its key and for each aggregate"};
    case Cost::KeyField: return {"key_field", "row, for each further field of a hashed key"};
    case Cost::KeyByte: return {"key_byte", "byte of text in a hashed key"};
    case Cost::WindowRow: return {"window_row", "row, for each function of a window or of an aggregate that sorts"};
    case Cost::WindowPartition: return {"window_partition", "partition of a window"};
    case Cost::FrameRow: return {"frame_row", "row of a moving frame that is added up again"};
    case Cost::KeptValue:
      return {"kept_value", "value that an aggregate keeps as an object, to store, send and merge it"};
    case Cost::BloomProbe: return {"bloom_probe", "row tested by a bloom filter"};
    case Cost::PythonRow: return {"python_row", "row sent to Python and back"};
    case Cost::PythonByte: return {"python_byte", "byte pickled"};
    case Cost::WriteValue: return {"write_value", "value encoded"};
    case Cost::WriteByte: return {"write_byte", "byte written to a table"};
    case Cost::FileWrite: return {"file_write", "file created and committed"};
    case Cost::CacheValue: return {"cache_value", "value added to a cached batch"};
    case Cost::JdbcValue: return {"jdbc_value", "value fetched over a JDBC connection"};
    case Cost::TableByte: return {"table_byte", "byte that a growing hash table allocates"};
    case Cost::BroadcastLoadByte: return {"broadcast_load_byte", "byte of a broadcast deserialised"};
    case Cost::Garbage: return {"garbage", "second of a task's CPU time, times the ratio of live heap to free", Ratio};
    case Cost::TaskGarbage: return {"task_garbage", "task, times the same ratio", Pause};
    case Cost::Crowding: return {"crowding", "second that a task runs while every other slot is busy", Ratio};
    case Cost::DiskByte: return {"disk_byte", "byte written to a local disk, in pauses of the writing task", Pause};
    case Cost::TaskLaunch: return {"task_launch", "task, to send it and to hear back", Pause};
    case Cost::WarmUp: return {"warm_up", "operator, in the first task of its stage on each slot", Pause};
    case Cost::ColdField:
      return {"cold_field", "field of the first rows that an operator puts out on each slot", Pause};
    case Cost::FetchRound: return {"fetch_round", "shuffle that a task fetches from other hosts", Pause};
    case Cost::StoreRequest: return {"store_request", "request to an object store", Wait};
    case Cost::StoreByte: return {"store_byte", "byte of one stream to or from an object store", Wait};
    case Cost::HdfsRequest: return {"hdfs_request", "request to HDFS", Wait};
    case Cost::HdfsByte: return {"hdfs_byte", "byte of one stream to or from HDFS", Wait};
    case Cost::QueryStart: return {"query_start", "query, to plan it", Pause};
    case Cost::PlanNode: return {"plan_node", "operator of a query, to plan it", Pause};
    case Cost::StageStart: return {"stage_start", "stage, to submit it", Pause};
    case Cost::FileSplit: return {"file_split", "file that the driver deals to a scan's tasks", Pause};
    case Cost::DeltaCommit: return {"delta_commit", "write to a Delta table, to read and add to its log", Pause};
    case Cost::IcebergCommit: return {"iceberg_commit", "write to an Iceberg table, to add a snapshot", Pause};
    case Cost::Replan: return {"replan", "stage that AQE plans again", Pause};
    case Cost::DriverTask: return {"driver_task", "task, on the driver's one scheduling thread", Pause};
    case Cost::ResultByte: return {"result_byte", "collected byte that the driver receives", Pause};
    case Cost::DriverRow: return {"driver_row", "row that the driver puts into a broadcast", Pause};
    case Cost::DriverKeyRow: return {"driver_key_row", "such row whose key is not one long", Pause};
    case Cost::DriverByte: return {"driver_byte", "byte of the table that the driver builds", Pause};
    case Cost::PublishByte: return {"publish_byte", "byte of a broadcast serialised and stored", Pause};
    case Cost::Count: break;
  }
  throw std::logic_error("there is no such cost");
}

std::optional<Cost> find_cost(std::string_view name) {
  for (const Cost cost : kAllCosts) {
    if (describe(cost).name == name) return cost;
  }
  return std::nullopt;
}

}  // namespace joinsim::model
