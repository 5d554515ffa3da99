#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace joinsim::model {

/// The kinds of work that have a unit cost. describe() says what each one is.
enum class Cost {
  // CPU time of tasks.
  Task,
  FileOpen,
  ScanValue,
  ScanByte,
  TextByte,
  TextValue,
  GzipByte,
  Expression,
  TextCall,
  CalendarCall,
  PatternCall,
  ParseCall,
  DigestCall,
  RowField,
  RowByte,
  ShuffleRow,
  ShuffleByte,
  Compress,
  ShuffleScatter,
  ShuffleMiss,
  ShuffleSortRow,
  BlockWrite,
  FetchRow,
  FetchByte,
  BlockRead,
  SortRow,
  RadixPass,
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
  WindowRow,
  PythonRow,
  PythonByte,
  WriteValue,
  WriteByte,
  FileWrite,
  TableByte,
  BroadcastLoadByte,
  // Time that is not a task's CPU time.
  Garbage,
  TaskGarbage,
  Crowding,
  DiskByte,
  TaskLaunch,
  FetchRound,
  QueryStart,
  StageStart,
  Replan,
  DriverTask,
  ResultByte,
  DriverRow,
  DriverKeyRow,
  DriverByte,
  PublishByte,
};
inline constexpr std::size_t kCosts = static_cast<std::size_t>(Cost::PublishByte) + 1;
inline constexpr std::size_t kCpuCosts = static_cast<std::size_t>(Cost::Garbage);

struct CostInfo {
  std::string_view name, unit;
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
