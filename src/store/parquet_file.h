#pragma once

#include <new>

#include "core/error.h"
#include "core/files.h"
#include "data/memory.h"
#include "parquet_module/interface.h"

namespace joinsim::store {

/// The key under which Spark notes its own schema in a footer, as JSON.
inline constexpr const char* kSparkSchemaNote = "org.apache.spark.sql.parquet.row.metadata";

/// Whether this build has the module that reads and writes Parquet.
bool has_parquet();

/// Loads the module on the first call. Where there is none, the InputError says what is missing.
const parquet_module::Library& parquet_library();

/// By its name or by its first bytes, so that a damaged one is not taken for CSV.
bool is_parquet_file(const Location& file);

/// A Parquet file's bytes and footer.
struct ParquetFile {
  explicit ParquetFile(const Location& file);

  std::unique_ptr<MappedFile> mapped;
  std::unique_ptr<parquet_module::File> contents;
};

/// Its footer alone, from which no rows can be read. To map a file would have the system read far more of it.
struct ParquetFooter {
  explicit ParquetFooter(const Location& file);
  ParquetFooter(const ParquetFooter&) = delete;

  std::string bytes;
  std::unique_ptr<parquet_module::File> contents;
};

/// The library's complaint about a file, as an InputError.
InputError damage(const std::exception& complaint);

/// Does some work on a file, and names it in any error.
template <typename Work>
auto naming(const Path& file, Work work) try {
  return work();
} catch (const data::OutOfMemory&) {
  throw;
} catch (const InputError& error) {
  throw error.inside(file.string());
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& complaint) {
  throw damage(complaint).inside(file.string());
}

}  // namespace joinsim::store
