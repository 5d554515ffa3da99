#pragma once

#include <span>
#include <vector>

#include "profile/distribution.h"
#include "scenario/measurement.h"

// A measured column's distribution, seen through the cells of its table's sample.
namespace joinsim::profile {

/// A figure for each of some cells, and 0 for the others. A calendar has far more cells than a filter leaves, so the
/// cost follows the stretch of them that is in use.
class CellFigures {
 public:
  /// In any order, with repeats. Each starts at 0.
  explicit CellFigures(std::vector<std::uint32_t> cells = {});

  /// In order.
  [[nodiscard]] const std::vector<std::uint32_t>& cells() const { return cells_; }
  [[nodiscard]] bool spans(std::size_t cell) const {
    return cell == 0 || (cell >= first_ && place_of(cell) < figures_.size());
  }
  [[nodiscard]] float operator[](std::size_t cell) const { return spans(cell) ? figures_[place_of(cell)] : 0; }
  /// Of a cell that it spans.
  float& at(std::size_t cell) { return figures_[place_of(cell)]; }

 private:
  [[nodiscard]] std::size_t place_of(std::size_t cell) const { return cell == 0 ? 0 : cell - first_ + 1; }

  std::vector<std::uint32_t> cells_;
  std::uint32_t first_ = 1;  // after NULL's
  std::vector<float> figures_ = {0};
};

std::vector<std::uint32_t> cells_with_rows(const Distribution& values, const scenario::Measurement& measurement);

/// Fills in the share of the rows that lies in each of those cells.
CellFigures cell_shares(const Distribution& values, const scenario::Measurement& measurement, CellFigures shares);

/// With the rows in each cell multiplied by its factor, and tidied. Nothing if no row is left.
std::optional<Distribution> reweighed(const Distribution& values, const scenario::Measurement& measurement,
                                      const CellFigures& factors, bool is_exact);

/// The value in a cell that a uniform draw `unit` lands on.
Value value_in_cell(const Distribution& values, const scenario::Measurement& measurement, std::size_t cell,
                    double unit);

}  // namespace joinsim::profile
