#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text as a reader sees it, whatever the format.
namespace joinsim::report {

/// Valid UTF-8 on one line, with every character that could steer a terminal or reorder text spelt out: "\u001b".
std::string printable(std::string_view text);

/// The same for a file of data, which keeps its tabs, line breaks and direction marks.
std::string without_controls(std::string_view text);

/// Each line of `text`, printable.
std::vector<std::string> printable_lines(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

/// Printable text broken at spaces into lines of at most `width` columns. A longer word is broken where it must be.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

/// Printable text cut to `width` columns, with an ellipsis if anything is lost.
std::string shortened(std::string_view text, std::size_t width);

/// Block characters that fill `share` of `width` columns.
std::string bar_text(double share, std::size_t width);

}  // namespace joinsim::report
