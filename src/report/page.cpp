#include "report/page.h"

#include <algorithm>

#include "core/overloaded.h"

namespace joinsim::report {
namespace {

bool is_blank(const Block& block) {
  return std::visit(Overloaded{[](const List& list) { return list.items.empty(); },
                               [](const Table& table) { return table.rows.empty(); },
                               [](const Figure& figure) { return figure.drawing.shapes.empty(); },
                               [](const Aside& aside) { return aside.parts.empty(); },
                               [](const auto& words) { return words.text.empty(); }},
                    block);
}

void drop_empty_columns(Table& table) {
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    const auto is_filled = [column](const auto& row) { return !row[column].text.empty() || row[column].bar; };
    if (std::ranges::any_of(table.rows, is_filled)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
}

}  // namespace

Cell Cell::bar_of(double share, Tone tone) {
  Cell cell("", tone);
  cell.bar = share > 0 ? std::min(share, 1.0) : 0;
  return cell;
}

void Page::add(Block block) {
  if (is_blank(block)) return;
  if (auto* table = std::get_if<Table>(&block)) drop_empty_columns(*table);
  blocks.push_back(std::move(block));
}

void Page::add_section(std::string heading, Block block) {
  if (is_blank(block)) return;
  add(Heading{std::move(heading)});
  add(std::move(block));
}

Sheet sheet_of(const Table& table) {
  Sheet sheet;
  sheet.rows.resize(table.rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return row[column].bar.has_value(); })) continue;
    sheet.header.push_back(table.columns[column].title);
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      sheet.rows[row].emplace_back(table.rows[row][column].text);
  }
  return sheet;
}

List list_of(const std::vector<std::string>& texts) {
  List list;
  for (const auto& text : texts) list.items.push_back({text});
  return list;
}

}  // namespace joinsim::report
