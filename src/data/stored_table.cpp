#include "data/stored_table.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/text.h"

namespace joinsim::data {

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
  const Layout& layout = table.layout();
  std::vector<std::size_t> columns(names.size());
  std::ranges::transform(names, columns.begin(), [&](const std::string& name) { return layout.find(name).value(); });
  return table.read(whole_pieces(layout), columns);
}

bool StoredTable::has_slices() const { return false; }

Slices StoredTable::slices(const std::vector<std::string>&, std::size_t) const {
  throw std::logic_error("this table has no slices");
}

}  // namespace joinsim::data
