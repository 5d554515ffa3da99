#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/csv_records.h"

namespace joinsim::data {

/// Finds all the fields in a block of regular records, 64 bytes at a time, so that they can be read a column at a time
/// and the unwanted ones never looked at. It gives the fields that RecordReader would, and leaves the rest to it.
class RecordGrid {
 public:
  /// A block stays in the cache while its columns are read.
  static constexpr std::size_t kBlockBytes = 32 << 10;
  /// This many bytes after a block must be readable.
  static constexpr std::size_t kSlack = 64;

  RecordGrid(Dialect dialect, std::size_t width) : dialect_(dialect), width_(width) {}

  /// Takes the whole records of a block that starts with one. False if it has none, or has a blank line, a record of
  /// another width, a lone CR, or a quote that neither encloses a field nor is doubled.
  bool split(std::string_view block);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// Where a record starts. That of `rows()` is the end of the last.
  [[nodiscard]] const char* start_of(std::size_t row) const { return block_ + starts_[row * width_]; }
  [[nodiscard]] bool is_ascii() const { return is_ascii_; }
  [[nodiscard]] bool has_doubled_quotes() const { return has_doubled_quotes_; }

  /// Calls `use(row, text, quoted)` down one column. Unlike a Field, those stay in registers.
  template <typename Use>
  void for_each_field(std::size_t column, Use use) const {
    const std::uint32_t* start = starts_.data() + column;
    const char* const block = block_;
    const bool may_be_wrapped = has_quotes_ || (has_returns_ && column + 1 == width_);
    for (std::size_t row = 0, rows = rows_, width = width_; row < rows; ++row, start += width) {
      std::string_view text(block + start[0], start[1] - start[0] - 1);
      bool quoted = false;
      if (may_be_wrapped) {
        if (text.ends_with('\r')) text.remove_suffix(1);
        quoted = text.starts_with('"');
        if (quoted) text = {text.data() + 1, text.size() - 2};
      }
      use(row, text, quoted);
    }
  }

 private:
  /// Lists the fields' starts, and returns how many it found.
  std::size_t scan(std::string_view block);
  [[nodiscard]] bool is_whole_record(std::size_t row) const;

  Dialect dialect_;
  std::size_t width_;
  const char* block_ = nullptr;
  std::vector<std::uint32_t> starts_;
  std::size_t rows_ = 0;
  bool is_ascii_ = true, has_quotes_ = false, has_doubled_quotes_ = false, has_returns_ = false;
};

}  // namespace joinsim::data
