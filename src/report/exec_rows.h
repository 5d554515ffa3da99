#pragma once

#include <functional>
#include <string_view>

#include "data/row_sink.h"
#include "report/exec_report.h"

// Every row of a result, formatted in parallel and handed on piece by piece, since there may be billions.
namespace joinsim::report {

using Output = std::function<void(std::string_view text)>;

/// CSV has a header. NULL is an empty field, and the empty string is "". Text that a spreadsheet would run as a formula
/// gets an apostrophe in front, and control characters are spelt out, but for tabs and line breaks. For a terminal,
/// those go too. JSON is the execution's report with `rows`, and holds every string unchanged.
enum class RowFormat { Csv, TerminalCsv, Json };

/// `progress` takes the share done, and may be empty.
void write_rows(const Execution& execution, RowFormat format, const Output& output,
                const std::function<void(double)>& progress = {});

/// RowFormat::Csv, for rows that come a part at a time.
std::unique_ptr<data::RowSink> csv_sink(const std::vector<std::string>& names, Output output);

}  // namespace joinsim::report
