#pragma once

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

#include "parquet_module/interface.h"

// The wanted rows of one column of one row group, in batches that stay in the processor's cache.
namespace joinsim::parquet_module {

inline constexpr std::int64_t kBatchRows = 8192;

/// For a column that does not nest. Pages that hold no wanted row are not decompressed. Values keep the width in which
/// they are stored, and text comes as a dictionary.
std::shared_ptr<arrow::RecordBatchReader> flat_batches(const parquet::ColumnDescriptor& column,
                                                       const std::shared_ptr<arrow::DataType>& type,
                                                       std::unique_ptr<parquet::PageReader> pages,
                                                       std::span<const Run> runs);

/// For any column, which is made of these leaves. It decodes the rows between the runs too.
std::shared_ptr<arrow::RecordBatchReader> nested_batches(std::unique_ptr<parquet::arrow::FileReader> file,
                                                         int row_group, const std::vector<int>& leaves,
                                                         std::span<const Run> runs);

/// A decimal's digits, from the bytes in which Parquet keeps them.
__int128 from_big_endian(std::string_view bytes);

}  // namespace joinsim::parquet_module
