#include "data/stored_table.h"

#include <algorithm>
#include <numeric>

#include "core/text.h"

namespace joinsim::data {
namespace {

std::vector<std::size_t> places_of(const std::vector<std::string>& names, const Layout& layout) {
  std::vector<std::size_t> columns(names.size());
  std::ranges::transform(names, columns.begin(), [&](const std::string& name) { return layout.find(name).value(); });
  return columns;
}

}  // namespace

std::size_t Layout::rows() const { return std::reduce(pieces.begin(), pieces.end()); }

std::optional<std::size_t> Layout::find(std::string_view column) const {
  const auto found =
      std::ranges::find_if(columns, [&](const StoredColumn& own) { return same_name(own.name, column); });
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::vector<Stretch> whole_pieces(const Layout& layout) {
  std::vector<Stretch> stretches(layout.pieces.size());
  for (std::size_t piece = 0; piece < stretches.size(); ++piece) stretches[piece] = {piece, 0, layout.pieces[piece]};
  return stretches;
}

Table read_whole(const StoredTable& table, const std::vector<std::string>& names) {
  return table.read(whole_pieces(table.layout()), places_of(names, table.layout()));
}

bool StoredTable::has_slices() const {
  const auto is_small = [all = layout().rows()](std::size_t rows) { return rows * (Slices::kLeast - 1) < all; };
  return !layout().pieces.empty() && std::ranges::all_of(layout().pieces, is_small);
}

Slices StoredTable::slices(const std::vector<std::string>& names, std::size_t rows) const {
  rows = std::min(rows, layout().rows() / Slices::kLeast);
  std::vector<std::vector<Stretch>> groups;
  std::size_t held = rows;
  for (const Stretch& piece : whole_pieces(layout())) {
    if (held + piece.rows / 2 >= rows) groups.emplace_back(), held = 0;
    groups.back().push_back(piece);
    held += piece.rows;
  }
  return {groups.size(),
          [this, groups, columns = places_of(names, layout())](std::size_t i) { return read(groups[i], columns); }};
}

}  // namespace joinsim::data
