#include "report/glossary.h"

#include <algorithm>

#include "core/text.h"
#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {

Table glossary_table() {
  constexpr std::string_view kTermMark = "### ";
  Table table{{{""}, {""}}};
  bool is_in_entry = false;
  for (std::string& line : printable_lines(
#include "glossary.inc"
           )) {
    if (line.starts_with('#')) is_in_entry = line.starts_with(kTermMark);
    std::erase(line, '`');
    if (line.starts_with(kTermMark)) {
      table.rows.push_back({Cell(line.substr(kTermMark.size()), Tone::Muted), ""});
    } else if (is_in_entry && !line.empty()) {
      std::string& meaning = table.rows.back().back().text;
      meaning += (meaning.empty() ? "" : " ") + line;
    }
  }
  return table;
}

Aside glossary_for(const Page& page) {
  const std::string text = lower(write_markdown(page));
  Table table = glossary_table();
  std::erase_if(table.rows, [&](const auto& row) { return text.find(lower(row.front().text)) == std::string::npos; });
  if (table.rows.empty()) return {};
  return {"The terms on this page", "glossary", {std::move(table)}};
}

}  // namespace joinsim::report
