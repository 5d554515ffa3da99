#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet_module/arrow_c.h"

// All that joinsim asks of Apache Arrow's Parquet library. The module behind this knows nothing else of joinsim, opens
// no file and starts no thread. Any call may throw a std::exception that says what is wrong with the bytes.
namespace joinsim::parquet_module {

/// What a footer says of one top-level column in one row group.
struct ChunkFacts {
  std::int64_t bytes = 0;
  std::int64_t nulls = -1;  // -1 where it does not say
  bool has_bounds = false;
  std::int64_t least = 0, greatest = 0;  // the number as it is stored, or the bits of a double
};

struct RowGroupFacts {
  std::int64_t rows = 0;
  std::vector<ChunkFacts> columns;
};

/// Neighbouring rows of a row group.
struct Run {
  std::int64_t first = 0, rows = 0;
};

/// It may be called from several threads.
class File {
 public:
  virtual ~File() = default;

  /// A struct of the top-level columns. As in Spark, their types come from Parquet's own schema, and not from a
  /// writer's notes on it.
  [[nodiscard]] virtual Owned<ArrowSchema> columns() const = 0;
  [[nodiscard]] virtual bool has_columns_of(const File& other) const = 0;
  /// A value of the footer's key-value metadata, or nothing.
  [[nodiscard]] virtual std::string note(const std::string& key) const = 0;
  [[nodiscard]] virtual std::vector<RowGroupFacts> row_groups() const = 0;

  /// Batches of one column, with the rows of `runs`, which come in order. The stream must not outlive them or the file.
  [[nodiscard]] virtual Owned<ArrowArrayStream> read(int row_group, int column, std::span<const Run> runs) const = 0;
  /// The part of the file that `read` looks at.
  [[nodiscard]] virtual std::string_view bytes_of(int row_group, int column) const = 0;
};

class Library {
 public:
  virtual ~Library() = default;

  /// Reads the footer of a file of that size. The bytes, which must outlive it, are the whole file, or just its end if
  /// no rows will be read.
  [[nodiscard]] virtual std::unique_ptr<File> open(std::string_view bytes, std::int64_t size) const = 0;
};

}  // namespace joinsim::parquet_module

extern "C" [[gnu::visibility("default")]] const joinsim::parquet_module::Library* joinsim_parquet_library();
