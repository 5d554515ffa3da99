#include "data/sampling.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace joinsim::data {
namespace {

/// One place in each of `count` equal parts of the table. A stretch that meets its piece's end goes on in the next.
std::vector<Stretch> spread_stretches(const Layout& layout, std::size_t count, std::size_t length) {
  const double part = static_cast<double>(layout.rows()) / static_cast<double>(count);
  std::vector<Stretch> stretches;
  std::size_t piece = 0, before = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double slack = (part - static_cast<double>(length)) * random_unit(count, i);
    auto row = static_cast<std::size_t>(static_cast<double>(i) * part + slack);
    for (const std::size_t end = row + length; row < end && piece < layout.pieces.size();) {
      if (row >= before + layout.pieces[piece]) {
        before += layout.pieces[piece++];
        continue;
      }
      stretches.push_back({piece, row - before, std::min(end, before + layout.pieces[piece]) - row});
      row += stretches.back().rows;
    }
  }
  return stretches;
}

std::size_t skipped_rows(const std::vector<Stretch>& stretches) {
  std::size_t skipped = 0;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const bool follows = i > 0 && stretches[i - 1].piece == stretches[i].piece;
    skipped += stretches[i].first - (follows ? stretches[i - 1].first + stretches[i - 1].rows : 0);
  }
  return skipped;
}

/// Keeps `share` of each gap, which moves the stretches towards their pieces' starts.
void shrink_gaps(std::vector<Stretch>& stretches, double share) {
  Stretch last{.piece = stretches.front().piece};
  std::size_t old_end = 0;
  for (Stretch& stretch : stretches) {
    if (stretch.piece != last.piece) last = {stretch.piece}, old_end = 0;
    const auto gap = static_cast<double>(stretch.first - old_end);
    old_end = stretch.first + stretch.rows;
    stretch.first = last.first + last.rows + static_cast<std::size_t>(gap * share);
    last = stretch;
  }
}

}  // namespace

std::vector<Stretch> sample_stretches(const Layout& layout, std::size_t rows, std::size_t most_skipped,
                                      std::size_t wanted) {
  if (layout.rows() <= rows) return whole_pieces(layout);
  const std::size_t count = std::clamp<std::size_t>(rows, 1, wanted);
  std::vector<Stretch> stretches = spread_stretches(layout, count, std::max<std::size_t>(rows / count, 1));
  if (const std::size_t skipped = skipped_rows(stretches); skipped > most_skipped)
    shrink_gaps(stretches, static_cast<double>(most_skipped) / static_cast<double>(skipped));
  return stretches;
}

}  // namespace joinsim::data
