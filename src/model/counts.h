#pragma once

#include "core/units.h"
#include "model/cost_model.h"

// What one operator of one task does, as counts, and the work that those counts come to.
namespace joinsim::model {

/// Adds up work and its price.
class Meter {
 public:
  /// Work is also added to `total`, times `weight`.
  Meter(const CostModel& model, Work& total, double weight) : model_(model), total_(total), weight_(weight) {}

  void add(Cost cost, double amount) {
    total_[cost] += amount * weight_;
    seconds_ += amount * model_.costs[cost];
  }

  /// The price of the work added since the last call.
  Seconds take() {
    const Seconds taken(seconds_);
    seconds_ = 0;
    return taken;
  }

  [[nodiscard]] const Machine& machine() const { return model_.machine; }
  void scale_weight(double factor) { weight_ *= factor; }

 private:
  const CostModel& model_;
  Work& total_;
  double weight_, seconds_ = 0;
};

/// Rows of one shape.
struct Rows {
  double count = 0, fields = 0;
  Bytes size;  // of one

  [[nodiscard]] Bytes bytes() const { return size * count; }
};

struct ScanCounts {
  enum class Encoding { Columnar, Text, GzippedText };
  Encoding encoding = Encoding::Columnar;
  double files = 0, values = 0;
  Bytes bytes;  // as stored; for gzip, as inflated
  double columns = 0, text_values = 0;
};

struct ShuffleCounts {
  Rows rows;
  Bytes compressed;
  double blocks = 0;
  double file_entropy = 0;  // in bits: log2 of the files, if rows are spread evenly
  double open_files = 0;    // of a writer with one for each reducer; 0 for one that sorts
};

struct SortCounts {
  Rows rows;
  double runs = 1;
  double disorder = 1;      // the share of rows that are neither in order already nor equal to one heavy key
  double radix_passes = 0;  // 0 for a comparison sort
  double prefixes = 1;      // how many different ones its keys have
  double scatter = 1;       // the share of moved rows that do not follow the row that lay before them
};

struct SpillCounts {
  double rows = 0, runs = 0;
  Bytes compressed;
};

/// Accesses to a hash table.
struct TableCounts {
  double lookups = 0, rows_touched = 0;
  Bytes index, row_storage;
  bool has_long_key = true;
  double scatter = 1;  // the share of accesses that are neither in order nor to a few heavy keys
};

void count_scan(const ScanCounts& counts, Meter& meter);
void count_rows_written(const Rows& rows, Meter& meter);
void count_shuffle_write(const ShuffleCounts& counts, Meter& meter);
void count_shuffle_read(const ShuffleCounts& counts, Meter& meter);
void count_sort_input(const Rows& rows, Meter& meter);
void count_sort(const SortCounts& counts, Meter& meter);
void count_spill(const SpillCounts& counts, Meter& meter);
void count_lookups(const TableCounts& counts, Meter& meter);

}  // namespace joinsim::model
