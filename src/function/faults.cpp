#include "function/faults.h"

#include <fmt/format.h>

#include "core/error.h"

namespace joinsim {

Value fault(bool ansi, const char* error_class, const std::string& problem, Value lenient) {
  if (!ansi) return lenient;
  throw InputError("query", fmt::format("{}, so Spark fails with {}", problem, error_class),
                   "Mend the data or the expression, or set spark.sql.ansi.enabled=false");
}

void fail_evaluation(const char* error_class, const std::string& problem) {
  throw InputError("query", fmt::format("{}, so Spark fails with {}", problem, error_class),
                   "Mend the data or the expression");
}

Value checked_integer(Int128 number, const DataType& type, bool ansi, const char* error_class) {
  if (fits(number, type)) return static_cast<std::int64_t>(number);
  const int unused_bits = 64 - 8 * default_size(type);
  const auto wrapped = static_cast<std::int64_t>(static_cast<std::uint64_t>(number) << unused_bits) >> unused_bits;
  return ansi ? fault(ansi, error_class, fmt::format("{} does not fit {}", number, to_string(type))) : wrapped;
}

Value checked_decimal(std::optional<Int128> digits, const DataType& type, bool ansi) {
  return digits ? Value(*digits) : fault(ansi, "NUMERIC_VALUE_OUT_OF_RANGE", "a value does not fit " + to_string(type));
}

void check_value_size(Int128 items) {
  if (items > kMaxValueItems)
    throw InputError("query",
                     fmt::format("it builds a value of {} items, past the limit of {}", items, kMaxValueItems));
}

}  // namespace joinsim
