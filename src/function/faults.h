#pragma once

#include <optional>
#include <string>

#include "core/value.h"

// What Spark does with a value that it cannot compute. Under ANSI rules the query fails, which here is an InputError
// that names Spark's error class. Otherwise the value wraps, or is NULL.
namespace joinsim {

Value fault(bool ansi, const char* error_class, const std::string& problem, Value lenient = {});

/// For what fails whatever the rules.
[[noreturn]] void fail_evaluation(const char* error_class, const std::string& problem);

Value checked_integer(Int128 number, const DataType& type, bool ansi, const char* error_class = "ARITHMETIC_OVERFLOW");
Value checked_decimal(std::optional<Int128> digits, const DataType& type, bool ansi);

/// Refuses to build a string or a list of more items than this, so that one value cannot fill the memory.
inline constexpr std::int64_t kMaxValueItems = 50'000'000;
void check_value_size(Int128 items);

}  // namespace joinsim
