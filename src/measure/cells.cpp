#include "measure/cells.h"

#include <algorithm>
#include <cmath>

#include "measure/chosen_rows.h"
#include "scenario/columns.h"

namespace joinsim::measure {
namespace {

using scenario::Cells;

constexpr std::size_t kNumberCells = 64;

std::vector<std::string> listed_texts(const scenario::Column& column) {
  std::vector<std::string> texts;
  for (const auto& [value, share] : column.values) {
    if (share > 0) texts.push_back(std::get<std::string>(value));
  }
  std::ranges::sort(texts);
  return texts;
}

void drop_repeats(std::vector<double>& numbers) {
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

/// Each listed value has a cell, and the others share cells of equal rows.
std::vector<double> starts_for(const scenario::Column& measured, std::vector<double> numbers) {
  const scenario::Histogram& rest = measured.measurement->histogram;
  std::vector<double> starts;
  for (const auto& listed : measured.values) {
    starts.push_back(to_number(listed.first, measured.type));
    if (!rest.buckets.empty()) starts.push_back(starts.back() + rest.step);
  }
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  std::ranges::sort(numbers);
  for (std::size_t i = 0; i < kNumberCells && !rest.buckets.empty() && !numbers.empty(); ++i)
    starts.push_back(numbers[i * numbers.size() / kNumberCells]);
  drop_repeats(starts);
  return starts;
}

void use_grid_if_even(Cells& cells) {
  const std::vector<double>& starts = cells.starts;
  if (starts.size() < 2) return;
  const double step = starts[1] - starts[0];
  if (std::adjacent_find(starts.begin(), starts.end(), [&](double a, double b) { return b - a != step; }) !=
      starts.end())
    return;
  cells.grid = {starts[0], step, starts.size()};
  cells.starts.clear();
}

/// `into` has its cells, and takes the rows of `from`.
template <typename NewCell>
Cells recoded(const Cells& from, Cells into, NewCell new_cell) {
  std::vector<std::uint32_t> renamed(from.size());
  for (std::size_t cell = 1; cell < from.size(); ++cell) renamed[cell] = new_cell(into, cell);
  into.of_rows.resize(from.of_rows.size());
  std::ranges::transform(from.of_rows, into.of_rows.begin(), [&](std::uint32_t cell) { return renamed[cell]; });
  into.has_every_row = from.has_every_row;
  into.index_rows();
  return into;
}

}  // namespace

std::shared_ptr<const Cells> cells_of(const scenario::Column& measured, const data::Column& read,
                                      std::span<const data::Row> rows, bool has_every_row) {
  if (!measured.measurement || read.type.kind == Kind::Binary || measured.nulls == 1) return nullptr;
  Cells cells{.of_rows = std::vector<std::uint32_t>(rows.size()), .has_every_row = has_every_row};
  if (read.type.is_string()) {
    cells.texts = listed_texts(measured);
    for (std::size_t i = 0; i < rows.size(); ++i)
      cells.of_rows[i] = read.is_null(rows[i]) ? 0 : cells.of_text(read.as<data::Text>()[rows[i]].view());
  } else {
    const std::vector<double> numbers = numbers_at(read, rows);
    cells.starts = has_every_row && scenario::is_discrete(read.type) ? numbers : starts_for(measured, numbers);
    drop_repeats(cells.starts);
    use_grid_if_even(cells);
    for (std::size_t i = 0; i < rows.size(); ++i)
      cells.of_rows[i] = read.is_null(rows[i]) ? 0 : cells.of_number(numbers[i]);
  }
  cells.index_rows();
  return std::make_shared<const Cells>(std::move(cells));
}

Cells coarsened(const Cells& cells, std::size_t most, double unit) {
  const double room = static_cast<double>(cells.of_rows.size() - cells.rows_of(0).size()) / static_cast<double>(most);
  Cells result;
  double rows = room;
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    const auto own = static_cast<double>(cells.rows_of(cell).size());
    if (rows >= room || own >= room) {
      result.starts.push_back(unit > 0 ? std::floor(cells.start_of(cell) / unit) * unit : cells.start_of(cell));
      rows = 0;
    }
    rows += own;
  }
  drop_repeats(result.starts);
  return recoded(cells, std::move(result),
                 [&](const Cells& into, std::size_t cell) { return into.of_number(cells.start_of(cell)); });
}

Cells with_listed_texts(const Cells& cells, const scenario::Column& column) {
  Cells result{.texts = listed_texts(column)};
  std::erase_if(result.texts, [&](const std::string& text) { return cells.of_text(text) == 1; });
  return recoded(cells, std::move(result), [&](const Cells& into, std::size_t cell) {
    return cell == 1 ? 1 : into.of_text(cells.texts[cell - 2]);
  });
}

}  // namespace joinsim::measure
