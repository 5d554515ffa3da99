#include "profile/cell_shares.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace joinsim::profile {
namespace {

using scenario::Measurement;

constexpr std::size_t kOtherText = 1;

std::size_t cell_of_number(const Measurement& measurement, double number) {
  const scenario::Growth& growth = measurement.growth;
  // A grown value was rounded to a whole one, which may lie just before its cell's start.
  return measurement.cells->of_number(growth.factor == 1 ? number : growth.as_measured(number + 0.5));
}

std::size_t cell_of(const Measurement& measurement, const Point& point) {
  const auto* text = std::get_if<std::string>(&point.value);
  return text != nullptr ? measurement.cells->of_text(*text) : cell_of_number(measurement, point.number);
}

/// Calls `use(cell, from, to)` for the indices of a range that lie in each of `cells`, which are in order.
template <typename Use>
void for_each_cell(const Range& range, const Measurement& measurement, std::span<const std::uint32_t> cells, Use use) {
  const std::size_t first = cell_of_number(measurement, range.first), last = cell_of_number(measurement, range.last());
  const scenario::Growth& growth = measurement.growth;
  const auto index_at = [&](std::size_t cell) {
    const double start = measurement.cells->start_of(cell);
    return range.count_below(growth.factor == 1 ? start : growth.grown(start) - 0.5);
  };
  std::size_t next = first;
  double from = 0;
  for (auto cell = std::ranges::lower_bound(cells, first); cell != cells.end() && *cell <= last; ++cell) {
    if (*cell != next) from = index_at(*cell);
    next = *cell + 1;
    const double to = *cell == last ? range.count : index_at(next);
    if (to > from) use(*cell, from, to);
    from = std::max(from, to);
  }
}

/// Indices of a range, `kept` of which are left, with `weight` times the rows of one.
struct Piece {
  double from, to, kept, weight;

  void absorb(const Piece& next) { *this = {from, next.to, kept + next.kept, weight + next.weight}; }
};

/// Scattered pieces become a few that lie end to end, apart from at wide gaps.
std::vector<Piece> fewer_pieces(const std::vector<Piece>& pieces) {
  constexpr double kFew = 24;
  const double width = (pieces.back().to - pieces.front().from) / kFew;
  std::vector<Piece> few{pieces.front()};
  for (const Piece& piece : std::span(pieces).subspan(1)) {
    Piece& last = few.back();
    const bool is_near = piece.from - last.to <= width;
    if (is_near && piece.from - last.from < width) {
      last.absorb(piece);
      continue;
    }
    if (is_near) last.to = piece.from;
    few.push_back(piece);
  }
  return few;
}

void add_reweighed(const Range& range, const Measurement& measurement, const CellFigures& factors, bool is_exact,
                   std::vector<Range>& ranges) {
  constexpr double kAlike = 0.1;
  constexpr std::size_t kMostPieces = 80;
  std::vector<Piece> pieces;
  for_each_cell(range, measurement, factors.cells(), [&](std::size_t cell, double from, double to) {
    const double factor = factors[cell];
    if (!(factor > 0)) return;
    const Piece piece{from, to, to - from, (to - from) * factor};
    const bool continues =
        !pieces.empty() && pieces.back().to == from &&
        std::abs(pieces.back().weight - factor * pieces.back().kept) <= kAlike * pieces.back().weight;
    continues ? pieces.back().absorb(piece) : pieces.push_back(piece);
  });
  if (pieces.size() + ranges.size() > kMostPieces && pieces.size() > 1) pieces = fewer_pieces(pieces);
  for (const Piece& piece : pieces) {
    Range& part = ranges.emplace_back(range.part(piece.from, piece.to));
    // Exact factors name the very values that are left, so they undo an earlier blur.
    const double kept = piece.kept / part.count, old_blur = is_exact ? range.occupancy.blur : 1;
    part.each *= piece.weight / part.count / old_blur;
    part.occupancy.coverage = std::min(1.0, range.occupancy.coverage / old_blur) * kept;
    part.occupancy.blur = is_exact ? kept : 1;
  }
}

}  // namespace

std::vector<std::uint32_t> cells_with_rows(const Distribution& values, const Measurement& measurement) {
  std::vector<std::uint32_t> cells{0};
  for (const Point& point : values.points) cells.push_back(static_cast<std::uint32_t>(cell_of(measurement, point)));
  for (const Range& range : values.ranges) {
    const bool is_text = !values.type.has_fixed_width();
    const std::size_t last = is_text ? kOtherText : cell_of_number(measurement, range.last());
    for (std::size_t cell = is_text ? kOtherText : cell_of_number(measurement, range.first); cell <= last; ++cell)
      cells.push_back(static_cast<std::uint32_t>(cell));
  }
  return cells;
}

CellFigures::CellFigures(std::vector<std::uint32_t> cells) : cells_(std::move(cells)) {
  std::uint32_t last = 0;
  first_ = std::numeric_limits<std::uint32_t>::max();
  for (const std::uint32_t cell : cells_)
    first_ = cell == 0 ? first_ : std::min(first_, cell), last = std::max(last, cell);
  figures_.resize(last == 0 ? 1 : last - first_ + 2);
  for (const std::uint32_t cell : cells_) at(cell) = 1;
  cells_.clear();
  for (std::uint32_t i = 0; i < figures_.size(); ++i) {
    if (std::exchange(figures_[i], 0) != 0) cells_.push_back(i == 0 ? 0 : first_ + i - 1);
  }
}

CellFigures cell_shares(const Distribution& values, const Measurement& measurement, CellFigures shares) {
  const auto add = [&](std::size_t cell, double share) {
    if (shares.spans(cell)) shares.at(cell) += static_cast<float>(share);
  };
  add(0, values.nulls);
  for (const Range& range : values.ranges) {
    if (!values.type.has_fixed_width()) {
      add(kOtherText, range.share);
      continue;
    }
    for_each_cell(range, measurement, shares.cells(),
                  [&](std::size_t cell, double from, double to) { add(cell, (to - from) * range.each); });
  }
  for (const Point& point : values.points) {
    double replaced = 0;
    for (const Range& range : values.ranges)
      replaced += values.type.has_fixed_width() && range.holds(point.number) ? range.each : 0;
    const std::size_t cell = cell_of(measurement, point);
    constexpr double kRounding = 1e-4;
    const double left = shares[cell] - replaced;
    if (shares.spans(cell))
      shares.at(cell) = static_cast<float>((left > kRounding * replaced ? left : 0) + point.share);
  }
  return shares;
}

std::optional<Distribution> reweighed(const Distribution& values, const Measurement& measurement,
                                      const CellFigures& factors, bool is_exact) {
  Distribution result = values.blank();
  result.nulls = values.nulls * factors[0];
  for (const Point& point : values.points) {
    const double share = point.share * factors[cell_of(measurement, point)];
    if (share > 0 || !values.ranges.empty())
      result.points.push_back({point.value, share, point.occupancy, point.number});
  }
  for (const Range& range : values.ranges) {
    if (values.type.has_fixed_width()) {
      add_reweighed(range, measurement, factors, is_exact, result.ranges);
    } else {
      result.ranges.emplace_back(range).each *= factors[kOtherText];
    }
  }
  return result.tidy() > 0 ? std::optional(std::move(result)) : std::nullopt;
}

Value value_in_cell(const Distribution& values, const Measurement& measurement, std::size_t cell, double unit) {
  if (cell == 0) return {};
  if (!values.type.has_fixed_width())
    return cell == kOtherText ? values.value_at(1) : Value(measurement.cells->texts[cell - 2]);
  double drawn = kNotANumber;
  for (const Range& range : values.ranges) {
    for_each_cell(range, measurement, std::array{static_cast<std::uint32_t>(cell)},
                  [&](std::size_t, double from, double to) {
                    if (std::isnan(drawn)) drawn = range.at(std::floor(std::lerp(from, to, unit)));
                  });
  }
  return values.value_at(std::isnan(drawn) ? measurement.growth.grown(measurement.cells->start_of(cell)) : drawn);
}

}  // namespace joinsim::profile
