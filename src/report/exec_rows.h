#pragma once

#include <functional>
#include <string_view>

#include "data/column.h"

// Every row of a result, formatted in parallel and handed on piece by piece, since there may be billions.
namespace joinsim::report {

using Output = std::function<void(std::string_view text)>;

/// With a header. NULL is an empty field, and the empty string is "". Text that a spreadsheet would run as a formula
/// gets an apostrophe in front. With `for_terminal`, control characters are spelt out.
void write_csv_rows(const data::Table& table, bool for_terminal, const Output& output);

/// `object` is the text of a JSON object with at least one member, which gets `rows` as one more.
void write_json_rows(std::string_view object, const data::Table& table, const Output& output);

}  // namespace joinsim::report
