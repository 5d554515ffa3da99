#pragma once

#include "parquet_module/interface.h"

namespace joinsim::parquet_module {

std::unique_ptr<Writer> create_file(Owned<ArrowSchema> columns, WriterOptions options);

}  // namespace joinsim::parquet_module
