#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace joinsim::model {

/// The kinds of work that have a unit cost. describe() says what each one is.
enum class Cost {
  Task,
  FileOpen,
  ColumnOpen,
  ScanValue,
  ScanText,
  ScanByte,
  TextByte,
  TextValue,
  GzipByte,
  Expression,
  TextTest,
  TextCall,
  CalendarCall,
  PatternCall,
  ParseCall,
  DigestCall,
  DecimalCall,
  DecimalDivision,
  DecimalSum,
  RowField,
  RowByte,
  ShuffleRow,
  ShuffleByte,
  Compress,
  ShuffleScatter,
  ShuffleMiss,
  ShuffleSortRow,
  BlockWrite,
  BlockAppend,
  FetchRow,
  FetchByte,
  BlockRead,
  SortRow,
  RadixPass,
  PrefixComparison,
  Comparison,
  SortMiss,
  SpillRow,
  SpillByte,
  MergeStep,
  MergeJoinRow,
  HashBuildRow,
  HashKeyRow,
  HashProbe,
  NearMiss,
  FarMiss,
  LoopPair,
  CartesianPair,
  AggregateRow,
  KeyField,
  KeyByte,
  WindowRow,
  WindowPartition,
  FrameRow,
  KeptValue,
  BloomProbe,
  PythonRow,
  PythonByte,
  WriteValue,
  WriteByte,
  FileWrite,
  CacheValue,
  JdbcValue,
  TableByte,
  BroadcastLoadByte,
  Garbage,
  TaskGarbage,
  Crowding,
  DiskByte,
  TaskLaunch,
  WarmUp,
  ColdField,
  FetchRound,
  StoreRequest,
  StoreByte,
  HdfsRequest,
  HdfsByte,
  QueryStart,
  PlanNode,
  StageStart,
  FileSplit,
  DeltaCommit,
  IcebergCommit,
  Replan,
  DriverTask,
  ResultByte,
  DriverRow,
  DriverKeyRow,
  DriverByte,
  PublishByte,
  Count,  // of those above
};
inline constexpr auto kCosts = static_cast<std::size_t>(Cost::Count);
inline constexpr auto kAllCosts = [] {
  std::array<Cost, kCosts> all{};
  for (std::size_t i = 0; i < kCosts; ++i) all[i] = static_cast<Cost>(i);
  return all;
}();

struct CostInfo {
  enum class Kind {
    TaskCpu,
    Pause,  // of a task or the driver, which a faster processor shortens too
    Ratio,  // to other time
    Wait,   // for something outside the cluster
  };
  std::string_view name, unit;
  Kind kind = Kind::TaskCpu;

  [[nodiscard]] bool is_task_cpu() const { return kind == Kind::TaskCpu; }
  [[nodiscard]] bool follows_processor() const { return kind == Kind::TaskCpu || kind == Kind::Pause; }
};
CostInfo describe(Cost cost);
std::optional<Cost> find_cost(std::string_view name);

/// A number for each kind of work: its amount, or its unit cost.
struct Work {
  std::array<double, kCosts> amounts{};

  double& operator[](Cost cost) { return amounts[static_cast<std::size_t>(cost)]; }
  double operator[](Cost cost) const { return amounts[static_cast<std::size_t>(cost)]; }
};

}  // namespace joinsim::model
