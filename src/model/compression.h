#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/units.h"

namespace joinsim::model {

enum class Codec { None, Lz4, Snappy, Zstd };

/// How large a stream of rows is once compressed. It runs the real codec on a sample, so short streams compress badly,
/// as they do in Spark.
class CompressionCurve {
 public:
  /// The sample should be this long.
  static constexpr Bytes kSampleSize = KiB * 64;

  CompressionCurve() = default;
  /// `row_ends` are the offsets at which the sample's rows end. A true row is as long as `rows_per_row` of them.
  CompressionCurve(std::string_view sample, std::span<const std::size_t> row_ends, Codec codec,
                   double rows_per_row = 1);

  /// A stream of this many rows, on average; it may well have none if that is under one.
  [[nodiscard]] Bytes size_of(double rows) const;

 private:
  static constexpr std::size_t kLevels = 8;  // streams of 1, 4, 16, ... rows, up to a full block
  Codec codec_ = Codec::None;
  double rows_per_row_ = 1, block_rows_ = 0;
  std::array<double, kLevels + 1> sizes_{};  // the mean size of 4^level rows, and last of a full block
};

}  // namespace joinsim::model
