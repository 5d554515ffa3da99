#include "model/counts.h"

#include <algorithm>
#include <cmath>

namespace joinsim::model {
namespace {

/// The share of random accesses to `size` bytes that a cache cannot serve.
double miss_rate(Bytes size, Bytes cache) { return size > cache ? 1 - cache / size : 0; }

}  // namespace

void count_scan(const ScanCounts& counts, Meter& meter) {
  meter.add(Cost::FileOpen, counts.files);
  const bool is_columnar = counts.encoding == ScanCounts::Encoding::Columnar;
  meter.add(is_columnar ? Cost::ScanValue : Cost::TextValue, counts.values);
  meter.add(is_columnar ? Cost::ScanByte : Cost::TextByte, counts.bytes.value);
  if (is_columnar) {
    meter.add(Cost::ColumnOpen, counts.files * counts.columns);
    meter.add(Cost::ScanText, counts.text_values);
  }
  if (counts.encoding == ScanCounts::Encoding::GzippedText) meter.add(Cost::GzipByte, counts.bytes.value);
}

void count_rows_written(const Rows& rows, Meter& meter) {
  meter.add(Cost::RowField, rows.count * rows.fields);
  meter.add(Cost::RowByte, rows.bytes().value);
}

void count_shuffle_write(const ShuffleCounts& counts, Meter& meter) {
  count_rows_written(counts.rows, meter);
  meter.add(Cost::ShuffleRow, counts.rows.count);
  meter.add(Cost::ShuffleByte, counts.rows.bytes().value);
  meter.add(Cost::Compress, counts.compressed.value);
  meter.add(counts.open_files > 0 ? Cost::BlockWrite : Cost::BlockAppend, counts.blocks);
  if (counts.open_files > 0) {
    constexpr Bytes kBuffersPerFile = KiB * 96;  // the codec's input and output, and the file's own
    const double spread = counts.open_files > 1 ? counts.file_entropy / std::log2(counts.open_files) : 0;
    meter.add(Cost::ShuffleScatter, counts.rows.count * counts.file_entropy);
    meter.add(Cost::ShuffleMiss, counts.rows.count * spread *
                                     std::min(1.0, kBuffersPerFile * counts.open_files / meter.machine().far_cache));
  } else {
    meter.add(Cost::ShuffleSortRow, counts.rows.count);
  }
}

void count_shuffle_read(const ShuffleCounts& counts, Meter& meter) {
  meter.add(Cost::FetchRow, counts.rows.count);
  meter.add(Cost::FetchByte, counts.compressed.value);
  meter.add(Cost::BlockRead, counts.blocks);
}

void count_sort_input(const Rows& rows, Meter& meter) {
  count_rows_written(rows, meter);
  meter.add(Cost::SortRow, rows.count);
}

void count_sort(const SortCounts& counts, Meter& meter) {
  const double moved = counts.rows.count * counts.disorder;
  if (counts.radix_passes > 0) {
    meter.add(Cost::RadixPass, moved * counts.radix_passes);
  } else {
    // The first comparisons find a row's prefix, and the rest its place among the rows that share that.
    const double depth = std::log2(std::max(1.0, moved / counts.runs));
    const double by_prefix = std::min(depth, std::log2(std::max(1.0, counts.prefixes)));
    const double ties = std::max(0.0, counts.rows.count - counts.prefixes);
    meter.add(Cost::PrefixComparison, counts.rows.count - ties + moved * by_prefix);
    meter.add(Cost::Comparison, ties + moved * (depth - by_prefix));
  }
  meter.add(Cost::SortMiss,
            moved * counts.scatter * miss_rate(counts.rows.bytes() / counts.runs, meter.machine().far_cache));
}

void count_spill(const SpillCounts& counts, Meter& meter) {
  meter.add(Cost::SpillRow, counts.rows);
  meter.add(Cost::SpillByte, counts.compressed.value);
  meter.add(Cost::MergeStep, counts.rows * std::log2(counts.runs + 1));
}

void count_lookups(const TableCounts& counts, Meter& meter) {
  meter.add(Cost::HashProbe, counts.lookups);
  if (!counts.has_long_key) meter.add(Cost::HashKeyRow, counts.lookups);
  const Bytes table = counts.index + counts.row_storage;
  const auto misses = [&](Bytes cache) {
    return counts.scatter *
           (counts.lookups * miss_rate(counts.index, cache) + counts.rows_touched * miss_rate(table, cache));
  };
  meter.add(Cost::NearMiss, misses(meter.machine().near_cache));
  meter.add(Cost::FarMiss, misses(meter.machine().far_cache));
}

}  // namespace joinsim::model
