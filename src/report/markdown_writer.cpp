#include <fmt/format.h>

#include <cctype>

#include "core/overloaded.h"
#include "core/text.h"
#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

std::string markdown_escaped(std::string_view raw) {
  const std::string text = printable(trim(raw));
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i]));
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_markup = std::string_view("\\`*[]<>|&#~$").find(c) != std::string_view::npos;
    const bool is_emphasis = c == '_' && !(i > 0 && is_word(i - 1) && is_word(i + 1));
    const bool opens_list = i == 0 && (c == '-' || c == '+') && !is_word(1);
    if (is_markup || is_emphasis || opens_list) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_code(const std::string& text, std::string_view indent) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += fence;
  std::string block = fmt::format("{}{}\n", indent, fence);
  for (const auto& line : printable_lines(text)) block += fmt::format("{}{}\n", indent, line);
  return block + fmt::format("{}{}\n", indent, fence);
}

std::string markdown_list(const List& list) {
  return joined(list.items, "", [](const List::Item& item) {
    return "- " + markdown_escaped(item.text) + '\n' + (item.code.empty() ? "" : markdown_code(item.code, "  "));
  });
}

std::string markdown_table(const Table& table) {
  constexpr std::size_t kBarColumns = 12;
  const auto line = [](const auto& items, const auto& show) { return "| " + joined(items, " | ", show) + " |\n"; };
  std::string text =
      line(table.columns, [](const auto& column) { return markdown_escaped(column.title); }) +
      line(table.columns, [](const auto& column) { return column.align == Align::Right ? "--:" : "---"; });
  for (const auto& row : table.rows) {
    text += line(row, [](const Cell& cell) {
      return cell.bar ? bar_text(*cell.bar, kBarColumns) : markdown_escaped(cell.text);
    });
  }
  return text;
}

}  // namespace

std::string write_markdown(const Page& page) {
  const Overloaded show{[](const Verdict& verdict) { return "**" + markdown_escaped(verdict.text) + "**\n"; },
                        [](const Heading& heading) { return "### " + markdown_escaped(heading.text) + '\n'; },
                        [](const Paragraph& paragraph) { return markdown_escaped(paragraph.text) + '\n'; },
                        [](const List& list) { return markdown_list(list); },
                        [](const Code& code) { return markdown_code(code.text, ""); },
                        [](const Table& table) { return markdown_table(table); },
                        [](const Figure& /*figure*/) { return std::string(); },
                        [](const Aside& /*aside*/) { return std::string(); }};
  std::string text;
  for (const auto& block : page.blocks) {
    const std::string shown = std::visit(show, block);
    text += text.empty() || shown.empty() ? shown : '\n' + shown;
  }
  return text;
}

}  // namespace joinsim::report
