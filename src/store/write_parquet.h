#pragma once

#include <iosfwd>

#include "data/row_sink.h"

namespace joinsim::store {

/// Throws the InputError that write_parquet would for these columns, so that it can come before the work.
void check_parquet_columns(const std::vector<std::string>& names);

/// One Parquet file, whose row groups are encoded in parallel. Its bytes do not depend on the number of threads.
/// It needs no Arrow, whose writer takes several times as long. `progress` takes the share done, and may be empty.
void write_parquet(const data::Table& table, std::ostream& out, const std::function<void(double)>& progress = {});

/// The same for rows that come a part at a time, and have the names and types of `shape`.
std::unique_ptr<data::RowSink> parquet_sink(const data::Table& shape, std::ostream& out);

}  // namespace joinsim::store
