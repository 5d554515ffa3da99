#include "conf/settings.h"

#include <array>
#include <unordered_map>

namespace joinsim {
namespace {

using enum SettingKind;

constexpr std::string_view kMaxInt = "2147483647";
constexpr std::string_view kMaxLong = "9223372036854775807";
constexpr double kAboveZero = std::numeric_limits<double>::min();

constexpr auto kSettings = std::to_array<Setting>({
    // Choosing a join
    {.key = "spark.sql.autoBroadcastJoinThreshold", .kind = Size, .initial = "10MB"},
    {.key = "spark.sql.broadcastTimeout", .kind = Time, .initial = "300"},
    {.key = "spark.sql.maxBroadcastTableSize", .kind = Size, .initial = "8g", .absent_in_3_5 = true},
    {.key = "spark.sql.broadcastExchange.maxThreadThreshold",
     .kind = Integer,
     .initial = "128",
     .least = 1,
     .most = 128},
    {.key = "spark.sql.shuffle.partitions", .kind = Integer, .initial = "200", .least = 1},
    {.key = "spark.sql.shuffledHashJoinFactor", .kind = Integer, .initial = "3", .least = 1},
    {.key = "spark.sql.join.preferSortMergeJoin", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.crossJoin.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizeNullAwareAntiJoin", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.constraintPropagation.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.exchange.reuse", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.requireAllClusterKeysForCoPartition", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.sort.enableRadixSort", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.ansi.enabled", .kind = Flag, .initial = "true", .initial_3_5 = "false"},
    {.key = "spark.sql.maxSinglePartitionBytes", .kind = Size, .initial = "128m", .initial_3_5 = kMaxLong},
    {.key = "spark.sql.unionOutputPartitioning",
     .kind = Flag,
     .initial = "true",
     .initial_3_5 = "false",
     .absent_in_3_5 = true},
    {.key = "spark.sql.execution.broadcastHashJoin.outputPartitioningExpandLimit",
     .kind = Integer,
     .initial = "8",
     .least = 0},
    {.key = "spark.sql.execution.topKSortFallbackThreshold", .kind = Integer, .initial = "2147483632"},

    // Estimates
    {.key = "spark.sql.defaultSizeInBytes", .kind = Size, .initial = kMaxLong},
    {.key = "spark.sql.sources.fileCompressionFactor", .kind = Real, .initial = "1.0", .least = kAboveZero},
    {.key = "spark.sql.statistics.fallBackToHdfs", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.statistics.histogram.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.cbo.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.cbo.planStats.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.cbo.joinReorder.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.cbo.joinReorder.dp.threshold", .kind = Integer, .initial = "12", .least = 1},
    {.key = "spark.sql.cbo.joinReorder.card.weight", .kind = Real, .initial = "0.7", .least = 0, .most = 1},

    // Scans and buckets
    {.key = "spark.sql.files.maxPartitionBytes", .kind = Size, .initial = "128MB", .least = 1},
    {.key = "spark.sql.files.openCostInBytes", .kind = Size, .initial = "4MB", .least = 0},
    {.key = "spark.sql.files.minPartitionNum", .kind = Integer, .least = 1},
    {.key = "spark.sql.files.maxPartitionNum", .kind = Integer, .least = 1},
    {.key = "spark.sql.leafNodeDefaultParallelism", .kind = Integer, .least = 1},
    {.key = "spark.sql.parquet.filterPushdown", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.sources.bucketing.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.sources.bucketing.autoBucketedScan.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.bucketing.coalesceBucketsInJoin.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.legacy.bucketedTableScan.outputOrdering", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.bucketing.coalesceBucketsInJoin.maxBucketRatio", .kind = Integer, .initial = "4", .least = 1},

    // Row buffers
    {.key = "spark.sql.sortMergeJoinExec.buffer.in.memory.threshold", .kind = Integer, .initial = "2147483632"},
    {.key = "spark.sql.cartesianProductExec.buffer.in.memory.threshold", .kind = Integer, .initial = "4096"},
    {.key = "spark.sql.windowExec.buffer.in.memory.threshold", .kind = Integer, .initial = "4096"},
    {.key = "spark.sql.sortMergeJoinExec.buffer.spill.threshold", .kind = Integer, .initial = kMaxInt},
    {.key = "spark.sql.sortMergeJoinExec.buffer.spill.size.threshold",
     .kind = Size,
     .initial = kMaxLong,
     .absent_in_3_5 = true},
    {.key = "spark.sql.cartesianProductExec.buffer.spill.threshold", .kind = Integer, .initial = kMaxInt},
    {.key = "spark.sql.cartesianProductExec.buffer.spill.size.threshold",
     .kind = Size,
     .initial = kMaxLong,
     .absent_in_3_5 = true},

    // Adaptive execution
    {.key = "spark.sql.adaptive.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.autoBroadcastJoinThreshold",
     .kind = Size,
     .fallback = "spark.sql.autoBroadcastJoinThreshold"},
    {.key = "spark.sql.adaptive.advisoryPartitionSizeInBytes",
     .kind = Size,
     .fallback = "spark.sql.adaptive.shuffle.targetPostShuffleInputSize",
     .least = 1},
    {.key = "spark.sql.adaptive.shuffle.targetPostShuffleInputSize", .kind = Size, .initial = "64MB", .least = 1},
    {.key = "spark.sql.adaptive.coalescePartitions.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.coalescePartitions.parallelismFirst", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.coalescePartitions.minPartitionSize", .kind = Size, .initial = "1MB", .least = 1},
    {.key = "spark.sql.adaptive.coalescePartitions.minPartitionNum", .kind = Integer, .least = 1},
    {.key = "spark.sql.adaptive.coalescePartitions.initialPartitionNum",
     .kind = Integer,
     .fallback = "spark.sql.shuffle.partitions",
     .least = 1},
    {.key = "spark.sql.adaptive.skewJoin.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.localShuffleReader.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.optimizeSkewsInRebalancePartitions.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.adaptive.skewJoin.skewedPartitionFactor", .kind = Real, .initial = "5.0", .least = 0},
    {.key = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", .kind = Size, .initial = "256MB"},
    {.key = "spark.sql.adaptive.forceOptimizeSkewedJoin", .kind = Flag, .initial = "false"},
    {.key = "spark.sql.adaptive.nonEmptyPartitionRatioForBroadcastJoin", .kind = Real, .initial = "0.2", .least = 0},
    {.key = "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", .kind = Size, .initial = "0"},
    {.key = "spark.sql.adaptive.rebalancePartitionsSmallPartitionFactor",
     .kind = Real,
     .initial = "0.2",
     .least = 0,
     .most = 1},

    // Optimiser
    {.key = "spark.sql.optimizer.pullHintsIntoSubqueries", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold", .kind = Size, .initial = "10MB"},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold",
     .kind = Size,
     .initial = "10GB"},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.expectedNumItems", .kind = Long, .initial = "1000000", .least = 1},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.maxNumItems", .kind = Long, .initial = "4000000", .least = 1},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.numBits", .kind = Long, .initial = "8388608", .least = 1},
    {.key = "spark.sql.optimizer.runtime.bloomFilter.maxNumBits", .kind = Long, .initial = "67108864", .least = 1},
    {.key = "spark.sql.optimizer.runtimeFilter.number.threshold", .kind = Integer, .initial = "10", .least = 0},
    {.key = "spark.sql.optimizer.dynamicPartitionPruning.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizer.dynamicPartitionPruning.useStats", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly", .kind = Flag, .initial = "true"},
    {.key = "spark.sql.optimizer.dynamicPartitionPruning.fallbackFilterRatio", .kind = Real, .initial = "0.5"},
    {.key = "spark.sql.optimizer.windowGroupLimitThreshold", .kind = Integer, .initial = "1000", .least = -1},

    // Executors and their memory
    {.key = "spark.master", .kind = Text, .initial = "yarn"},
    {.key = "spark.executor.instances", .kind = Integer, .initial = "2", .least = 0},
    {.key = "spark.cores.max", .kind = Integer, .least = 1},
    {.key = "spark.driver.cores", .kind = Integer, .initial = "1", .least = 1},
    {.key = "spark.driver.memory", .kind = Size, .initial = "1g", .unit = "m", .least = 0},
    {.key = "spark.driver.memoryOverhead", .kind = Size, .unit = "m", .least = 0},
    {.key = "spark.driver.memoryOverheadFactor", .kind = Real, .initial = "0.1", .least = kAboveZero},
    {.key = "spark.driver.minMemoryOverhead",
     .kind = Size,
     .initial = "384m",
     .unit = "m",
     .absent_in_3_5 = true,
     .least = 0},
    {.key = "spark.executor.cores", .kind = Integer, .initial = "1", .least = 1},
    {.key = "spark.executor.memory", .kind = Size, .initial = "1g", .unit = "m", .least = 0},
    {.key = "spark.executor.memoryOverhead", .kind = Size, .unit = "m", .least = 0},
    {.key = "spark.executor.memoryOverheadFactor", .kind = Real, .initial = "0.1", .least = kAboveZero},
    {.key = "spark.executor.minMemoryOverhead",
     .kind = Size,
     .initial = "384m",
     .unit = "m",
     .absent_in_3_5 = true,
     .least = 0},
    {.key = "spark.executor.pyspark.memory", .kind = Size, .unit = "m", .least = 0},
    {.key = "spark.python.worker.memory", .kind = Size, .initial = "512m", .unit = "m", .least = 0},
    {.key = "spark.driver.maxResultSize", .kind = Size, .initial = "1g"},
    {.key = "spark.task.maxDirectResultSize", .kind = Size, .initial = "1m", .least = 0},
    {.key = "spark.task.cpus", .kind = Integer, .initial = "1", .least = 1},
    {.key = "spark.default.parallelism", .kind = Integer, .least = 1},
    {.key = "spark.memory.fraction", .kind = Real, .initial = "0.6", .least = kAboveZero, .most = 1},
    {.key = "spark.memory.storageFraction", .kind = Real, .initial = "0.5", .least = 0, .most = 1},
    {.key = "spark.memory.offHeap.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.memory.offHeap.size", .kind = Size, .initial = "0", .least = 0},
    {.key = "spark.buffer.pageSize", .kind = Size, .least = 1},

    // Shuffle and broadcast
    {.key = "spark.io.compression.codec", .kind = Text, .initial = "lz4", .choices = "lz4 lzf snappy zstd"},
    {.key = "spark.io.compression.lz4.blockSize", .kind = Size, .initial = "32k", .least = 1},
    {.key = "spark.shuffle.compress", .kind = Flag, .initial = "true"},
    {.key = "spark.shuffle.spill.compress", .kind = Flag, .initial = "true"},
    {.key = "spark.broadcast.compress", .kind = Flag, .initial = "true"},
    {.key = "spark.broadcast.blockSize", .kind = Size, .initial = "4m", .unit = "k", .least = 1},
    {.key = "spark.shuffle.file.buffer", .kind = Size, .initial = "32k", .unit = "k", .least = 1},
    {.key = "spark.shuffle.sort.bypassMergeThreshold", .kind = Integer, .initial = "200"},
    {.key = "spark.shuffle.spill.numElementsForceSpillThreshold", .kind = Integer, .initial = kMaxInt, .least = 1},
    {.key = "spark.shuffle.spill.maxSizeInBytesForSpillThreshold",
     .kind = Size,
     .initial = kMaxLong,
     .absent_in_3_5 = true,
     .least = 1},
    {.key = "spark.shuffle.minNumPartitionsToHighlyCompress", .kind = Integer, .initial = "2000", .least = 1},
    {.key = "spark.shuffle.accurateBlockThreshold", .kind = Size, .initial = "100m"},
    {.key = "spark.shuffle.accurateBlockSkewedFactor", .kind = Real, .initial = "-1"},
    {.key = "spark.shuffle.maxAccurateSkewedBlockNumber", .kind = Integer, .initial = "100", .least = 1},
    {.key = "spark.shuffle.readHostLocalDisk", .kind = Flag, .initial = "true"},
    {.key = "spark.shuffle.reduceLocality.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.shuffle.service.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.reducer.maxSizeInFlight", .kind = Size, .initial = "48m", .unit = "m", .least = 1},
    {.key = "spark.network.maxRemoteBlockSizeFetchToMem", .kind = Size, .initial = "200m"},

    // Scheduling
    {.key = "spark.network.timeout", .kind = Time, .initial = "120s"},
    {.key = "spark.executor.heartbeatInterval", .kind = Time, .initial = "10s", .unit = "ms"},
    {.key = "spark.scheduler.mode", .kind = Text, .initial = "FIFO", .choices = "FIFO FAIR"},
    {.key = "spark.locality.wait", .kind = Time, .initial = "3s", .unit = "ms"},
    {.key = "spark.locality.wait.process", .kind = Time, .unit = "ms", .fallback = "spark.locality.wait"},
    {.key = "spark.locality.wait.node", .kind = Time, .unit = "ms", .fallback = "spark.locality.wait"},
    {.key = "spark.locality.wait.rack", .kind = Time, .unit = "ms", .fallback = "spark.locality.wait"},
    {.key = "spark.task.maxFailures", .kind = Integer, .initial = "4", .least = 1},
    {.key = "spark.stage.maxConsecutiveAttempts", .kind = Integer, .initial = "4", .least = 1},
    {.key = "spark.speculation", .kind = Flag, .initial = "false"},
    {.key = "spark.speculation.quantile", .kind = Real, .initial = "0.9", .initial_3_5 = "0.75", .least = 0},
    {.key = "spark.speculation.multiplier", .kind = Real, .initial = "3", .initial_3_5 = "1.5", .least = 0},
    {.key = "spark.speculation.interval", .kind = Time, .initial = "100", .unit = "ms", .least = kAboveZero},
    {.key = "spark.speculation.minTaskRuntime", .kind = Time, .initial = "100", .unit = "ms"},
    {.key = "spark.speculation.task.duration.threshold", .kind = Time, .unit = "ms"},
    {.key = "spark.speculation.efficiency.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.speculation.efficiency.processRateMultiplier",
     .kind = Real,
     .initial = "0.75",
     .least = kAboveZero,
     .most = 1},
    {.key = "spark.speculation.efficiency.longRunTaskFactor", .kind = Real, .initial = "2", .least = 1},
    {.key = "spark.dynamicAllocation.enabled", .kind = Flag, .initial = "false"},
    {.key = "spark.dynamicAllocation.shuffleTracking.enabled", .kind = Flag, .initial = "true"},
    {.key = "spark.dynamicAllocation.minExecutors", .kind = Integer, .initial = "0", .least = 0},
    {.key = "spark.dynamicAllocation.initialExecutors",
     .kind = Integer,
     .fallback = "spark.dynamicAllocation.minExecutors",
     .least = 0},
    {.key = "spark.dynamicAllocation.maxExecutors", .kind = Integer, .initial = kMaxInt, .least = 1},
    {.key = "spark.dynamicAllocation.executorAllocationRatio",
     .kind = Real,
     .initial = "1.0",
     .least = kAboveZero,
     .most = 1},
    {.key = "spark.dynamicAllocation.schedulerBacklogTimeout", .kind = Time, .initial = "1", .least = kAboveZero},
    {.key = "spark.dynamicAllocation.executorIdleTimeout", .kind = Time, .initial = "60", .least = 0},
});

}  // namespace

std::span<const Setting> modelled_settings() { return kSettings; }

const Setting* find_setting(std::string_view key) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const Setting*> by_key;
    for (const Setting& setting : kSettings) by_key.emplace(setting.key, &setting);
    return by_key;
  }();
  const auto found = index.find(key);
  return found == index.end() ? nullptr : found->second;
}

bool is_startup_only(std::string_view key) {
  return !key.starts_with("spark.sql.") || key == "spark.sql.broadcastExchange.maxThreadThreshold";
}

}  // namespace joinsim
