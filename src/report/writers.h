#pragma once

#include <string>

#include "report/page.h"

// One writer for each medium. These are the only places where a page's text is escaped.
namespace joinsim::report {

inline constexpr std::size_t kTextColumns = 100;

std::string write_text(const Page& page, bool colour);
std::string write_markdown(const Page& page);
std::string write_csv(const Sheet& sheet);
/// Whether a spreadsheet would run a CSV field that holds this text.
bool would_be_formula(std::string_view text);
/// One document that needs no other file, no script and no network.
std::string write_html(const Page& page);
/// What stands in that document's body, and the style sheet that it needs.
std::string write_html_blocks(const Page& page);
std::string_view style_sheet();
std::string html_escaped(std::string_view text);
/// It stands alone. `mark` tells its ids from those of other pictures, and its links' anchors get `anchor_prefix`.
std::string write_svg(const Figure& figure, const std::string& mark = "", const std::string& anchor_prefix = "");

}  // namespace joinsim::report
