#pragma once

#include <arrow/result.h>

#include <stdexcept>
#include <utility>

// Arrow's statuses, as exceptions.
namespace joinsim::parquet_module {

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename Made>
Made checked(arrow::Result<Made> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace joinsim::parquet_module
