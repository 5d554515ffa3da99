#include "model/compression.h"

#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace joinsim::model {
namespace {

constexpr double kBlockSize = 32 * 1024;  // spark.io.compression.lz4.blockSize, and the same for the others

/// The bytes that a codec's stream adds to each block, and once more at its end.
double frame_size(Codec codec) { return std::array{0, 21, 10, 5}[static_cast<std::size_t>(codec)]; }

std::size_t compressed_size(std::string_view bytes, Codec codec, std::string& buffer) {
  buffer.resize(std::max({buffer.size(), snappy::MaxCompressedLength(bytes.size()), ZSTD_compressBound(bytes.size())}));
  std::size_t size = bytes.size();
  if (codec == Codec::Lz4)
    size = LZ4_compress_default(bytes.data(), buffer.data(), static_cast<int>(size), static_cast<int>(buffer.size()));
  if (codec == Codec::Snappy) snappy::RawCompress(bytes.data(), bytes.size(), buffer.data(), &size);
  if (codec == Codec::Zstd) size = ZSTD_compress(buffer.data(), buffer.size(), bytes.data(), size, 1);
  return std::min(size, bytes.size());
}

}  // namespace

CompressionCurve::CompressionCurve(std::string_view sample, std::span<const std::size_t> row_ends, Codec codec,
                                   double rows_per_row)
    : codec_(codec), rows_per_row_(rows_per_row) {
  constexpr std::size_t kMostTrials = 8;
  if (row_ends.empty()) return;
  block_rows_ =
      std::max(1.0, std::floor(kBlockSize * static_cast<double>(row_ends.size()) / static_cast<double>(sample.size())));
  std::string buffer;
  for (std::size_t level = 0; level <= kLevels; ++level) {
    const double wanted = level == kLevels ? block_rows_ : std::pow(4, level);
    if (wanted > block_rows_) continue;
    const std::size_t rows = std::min(static_cast<std::size_t>(wanted), row_ends.size());
    const std::size_t trials = std::min(row_ends.size() / rows, kMostTrials);
    double total = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const std::size_t from = trial == 0 ? 0 : row_ends[trial * rows - 1], to = row_ends[(trial + 1) * rows - 1];
      total += static_cast<double>(compressed_size(sample.substr(from, to - from), codec, buffer));
    }
    sizes_[level] = total / static_cast<double>(trials * rows) * wanted + frame_size(codec);
  }
}

Bytes CompressionCurve::size_of(double rows) const {
  if (block_rows_ == 0 || !(rows > 0)) return {};
  rows *= rows_per_row_;
  const double end_frame = frame_size(codec_);
  if (rows >= block_rows_) return Bytes(sizes_[kLevels] * rows / block_rows_ + end_frame);
  const double has_rows = rows > 16 ? 1 : -std::expm1(-rows);
  rows = std::min(rows / has_rows, block_rows_);
  std::size_t level = 0;
  double low = 1;
  for (; low * 4 <= rows; low *= 4) ++level;
  const double high = std::min(low * 4, block_rows_);
  const double above = sizes_[high == block_rows_ ? kLevels : level + 1];
  return Bytes(has_rows *
               (end_frame + sizes_[level] + (high > low ? (above - sizes_[level]) * (rows - low) / (high - low) : 0)));
}

}  // namespace joinsim::model
