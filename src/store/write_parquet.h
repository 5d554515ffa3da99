#pragma once

#include <iosfwd>

#include "data/column.h"

namespace joinsim::store {

/// Throws the InputError that write_parquet would for these columns, so that it can come before the work.
void check_parquet_columns(const std::vector<std::string>& names);

/// One Parquet file, whose row groups are encoded in parallel. Its bytes do not depend on the number of threads.
void write_parquet(const data::Table& table, std::ostream& out);

}  // namespace joinsim::store
