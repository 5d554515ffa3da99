#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/value.h"

// What real rows showed of a column, beyond what a person would write down.
namespace joinsim::scenario {

struct Column;

/// The chance that a value occurs at all, when there are `mean` rows for each value. Only a share `coverage` of the
/// values can occur, each at most `cap` times, and their rows come `clump` at a time.
double chance_of_occurring(double mean, double coverage, double cap, double clump);

/// The values first + k * step, for k below `count`.
struct Bucket {
  double first = 0, count = 1;
  double share = 0;  // of the histogram's rows
  bool operator==(const Bucket&) const = default;
};

/// The rows that hold neither NULL nor a listed value. Text has no order here, and is numbered from 1.
struct Histogram {
  double step = 1;
  bool is_rounded = false;  // the true values are too fine for doubles to count, and lie between the steps
  std::vector<Bucket> buckets;
  double distinct = 0;
  double coverage = 1;                                         // the share of the steps at which a value can occur
  double most_rows = std::numeric_limits<double>::infinity();  // of one value

  [[nodiscard]] double last() const { return buckets.back().first + (buckets.back().count - 1) * step; }
  bool operator==(const Histogram&) const = default;
};

/// How a key's number line is drawn out when its table stands for a larger one.
struct Growth {
  double origin = 0, factor = 1;

  [[nodiscard]] double grown(double number) const { return origin + (number - origin) * factor; }
  [[nodiscard]] double as_measured(double number) const { return origin + (number - origin) / factor; }
  bool operator==(const Growth&) const = default;
};

/// One column of a table's sample, which shows how the table's columns depend on each other. A row holds no value, only
/// the cell that its value lies in. Cell 0 is NULL. For text, cell 1 is any that is not in `texts`.
struct Cells {
  std::vector<std::string> texts;  // in order
  std::vector<double> starts;      // each cell of numbers reaches up to the next
  struct Grid {
    double first = 0, step = 1;
    std::size_t count = 0;
  } grid;  // in place of `starts`, where they are evenly spaced

  std::vector<std::uint32_t> of_rows;
  bool has_every_row = false;
  std::vector<std::uint32_t> by_cell, ends;  // the rows in the order of their cells, and where each cell's end

  [[nodiscard]] std::size_t size() const { return 1 + std::max({texts.size() + 1, starts.size(), grid.count}); }
  [[nodiscard]] std::span<const std::uint32_t> rows_of(std::size_t cell) const {
    return {by_cell.data() + (cell > 0 ? ends[cell - 1] : 0), by_cell.data() + ends[cell]};
  }
  [[nodiscard]] std::uint32_t of_text(std::string_view text) const;
  /// The first and the last cell take in everything beyond them.
  [[nodiscard]] std::uint32_t of_number(double number) const;
  [[nodiscard]] double start_of(std::size_t cell) const {
    return starts.empty() ? grid.first + static_cast<double>(cell - 1) * grid.step : starts[cell - 1];
  }
  /// Fills in `by_cell` and `ends`.
  void index_rows();
};

struct Measurement {
  Histogram histogram;
  bool is_sorted = false;  // in the files
  double clump = 1;        // how many rows come together with one value, as the lines of an order do with its date
  double noise = 0;        // the share of its unlisted text that does not compress
  std::shared_ptr<const Cells> cells;
  /// The share of the rows with unlisted text that pass a test, by its digest_of().
  std::map<std::uint32_t, double> tested;

  Growth growth;
  double spacing = 0;  // the mean distance between the keys that exist, here or in the table that it refers to
  bool operator==(const Measurement&) const = default;
};

/// A test's text may quote what the column hides, so a description holds only this.
std::uint32_t digest_of(std::string_view test);

/// What stands for the `rank`-th hottest value of a column whose text is hidden. It is at least that wide.
std::string hidden_text(std::size_t rank, int width = 0);
bool is_hidden_text(std::string_view text);

// Of a whole measured column, with its listed values.

double distinct_values(const Column& column);
bool is_unique(const Column& column, double rows);
/// Nothing for text, or if every row is NULL.
std::optional<std::pair<double, double>> value_bounds(const Column& column);

}  // namespace joinsim::scenario
