#pragma once

#include "data/column.h"
#include "parquet_module/arrow_c.h"

// A table in Arrow's C data interface, as a struct of its columns. It needs no Arrow library.
namespace joinsim::store {

/// Intervals are plain numbers, as Spark writes them. A column with no NULL marks is not nullable.
parquet_module::Owned<ArrowSchema> arrow_schema(const data::Table& table);

/// Numbers are shared with the table wherever Arrow keeps them as it does.
parquet_module::Owned<ArrowArray> arrow_rows(const data::Table& table, std::size_t first, std::size_t rows);

}  // namespace joinsim::store
