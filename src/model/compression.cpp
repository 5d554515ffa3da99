#include "model/compression.h"

#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>

namespace joinsim::model {
namespace {

constexpr double kBlockSize = 32 * 1024;  // spark.io.compression.lz4.blockSize, and the same for the others

/// The bytes that a codec's stream adds to each block, and once more at its end.
double frame_size(Codec codec) { return std::array{0, 21, 10, 5}[static_cast<std::size_t>(codec)]; }

std::size_t compressed_size(std::string_view bytes, Codec codec) {
  std::string buffer(std::max(snappy::MaxCompressedLength(bytes.size()), ZSTD_compressBound(bytes.size())), '\0');
  std::size_t size = bytes.size();
  if (codec == Codec::Lz4)
    size = LZ4_compress_default(bytes.data(), buffer.data(), static_cast<int>(size), static_cast<int>(buffer.size()));
  if (codec == Codec::Snappy) snappy::RawCompress(bytes.data(), bytes.size(), buffer.data(), &size);
  if (codec == Codec::Zstd) size = ZSTD_compress(buffer.data(), buffer.size(), bytes.data(), size, 1);
  return std::min(size, bytes.size());
}

}  // namespace

CompressionCurve::CompressionCurve(std::string sample, std::vector<std::size_t> row_ends, Codec codec,
                                   double rows_per_row)
    : sample_(std::move(sample)), row_ends_(std::move(row_ends)), codec_(codec), rows_per_row_(rows_per_row) {
  if (!row_ends_.empty())
    block_rows_ = std::max(
        1.0, std::floor(kBlockSize * static_cast<double>(row_ends_.size()) / static_cast<double>(sample_.size())));
}

/// The mean size of 4^level rows, or of a full block at the last level.
double CompressionCurve::measured(std::size_t level) const {
  if (sizes_[level] > 0) return sizes_[level];
  constexpr std::size_t kMostTrials = 8;
  const auto rows = static_cast<std::size_t>(level == kLevels ? block_rows_ : std::pow(4, level));
  const std::size_t trials = std::clamp<std::size_t>(row_ends_.size() / rows, 1, kMostTrials);
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const std::size_t from = trial == 0 ? 0 : row_ends_[trial * rows - 1];
    const std::size_t to = row_ends_[std::min((trial + 1) * rows, row_ends_.size()) - 1];
    sizes_[level] += static_cast<double>(compressed_size(std::string_view(sample_).substr(from, to - from), codec_)) /
                     static_cast<double>(trials);
  }
  return sizes_[level] += frame_size(codec_);
}

Bytes CompressionCurve::size_of(double rows) const {
  if (row_ends_.empty() || !(rows > 0)) return {};
  rows *= rows_per_row_;
  const double end_frame = frame_size(codec_);
  if (rows >= block_rows_) return Bytes(measured(kLevels) * rows / block_rows_ + end_frame);
  const double has_rows = rows > 16 ? 1 : -std::expm1(-rows);
  rows = std::min(rows / has_rows, block_rows_);
  std::size_t level = 0;
  double low = 1;
  for (; low * 4 <= rows; low *= 4) ++level;
  const double high = std::min(low * 4, block_rows_);
  const double above = measured(high == block_rows_ ? kLevels : level + 1);
  return Bytes(has_rows * (end_frame + measured(level) +
                           (high > low ? (above - measured(level)) * (rows - low) / (high - low) : 0)));
}

}  // namespace joinsim::model
