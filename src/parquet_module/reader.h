#pragma once

#include "parquet_module/interface.h"

namespace joinsim::parquet_module {

std::unique_ptr<File> open_file(std::string_view bytes);

}  // namespace joinsim::parquet_module
