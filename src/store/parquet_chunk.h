#pragma once

#include "store/parquet_leaves.h"

namespace joinsim::store {

/// One leaf of one row group, encoded: a page of values, after a dictionary if they repeat. It keeps to the encodings
/// that every reader knows, and to Snappy.
class ParquetChunk {
 public:
  ParquetChunk(const Leaf& leaf, const LeafEntries& entries);

  /// What goes into the file, in order.
  [[nodiscard]] std::vector<std::string_view> parts() const;
  /// For the footer, once the chunk starts at `offset`.
  [[nodiscard]] ThriftStruct description(std::int64_t offset) const;
  [[nodiscard]] std::int64_t uncompressed_size() const;

 private:
  struct Page {
    std::string header;
    data::Array<char> compressed;
    std::size_t plain_size = 0;

    [[nodiscard]] std::int64_t size() const { return std::ssize(header) + std::ssize(compressed); }
  };

  template <typename Stored>
  void encode(const LeafEntries& entries, std::span<const Stored> values);
  Page make_page(int type, int field, const ThriftStruct& details, std::string_view plain, std::size_t numbers,
                 int shared_bytes) const;

  const Leaf* leaf_;
  std::size_t entries_;
  Page dictionary_, values_;
  ThriftStruct statistics_;
};

}  // namespace joinsim::store
