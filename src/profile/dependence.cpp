#include "profile/dependence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/random.h"
#include "plan/evaluate.h"
#include "profile/cell_shares.h"

namespace joinsim::profile {
namespace {

using scenario::Cells;
using KeptPtr = std::shared_ptr<const KeptRows>;

const scenario::Measurement& measurement_of(const Column& column) { return *column.described->measurement; }
const Cells& cells_of(const Column& column) { return *measurement_of(column).cells; }

/// Calls `use(row, weight)` for the column's kept rows, which at first are all.
template <typename Use>
void for_each_kept(const Column& column, Use use) {
  if (const KeptPtr& kept = column.kept) {
    for (std::size_t i = 0; i < kept->rows.size(); ++i) use(kept->rows[i], kept->weights[i]);
    return;
  }
  const auto rows = static_cast<std::uint32_t>(cells_of(column).of_rows.size());
  const float weight = 1.0F / static_cast<float>(rows);
  for (std::uint32_t row = 0; row < rows; ++row) use(row, weight);
}

/// The kept rows after each is weighed by a factor.
struct Reweighing {
  std::shared_ptr<KeptRows> kept = std::make_shared<KeptRows>();
  double share = 0;     // of the weight, times the factors
  double variance = 0;  // that chance alone gives to a cell's change of share, for each unit of its share

  template <typename Factor>
  Reweighing(const Column& column, Factor factor_of) {
    for_each_kept(column, [&](std::uint32_t row, float old) { add(row, old, factor_of(row)); });
    finish(column);
  }

  /// The same by its cell's factor. At first, the rows of the other cells need no look.
  Reweighing(const Column& column, const CellFigures& factors) {
    const Cells& cells = cells_of(column);
    if (column.kept) {
      for_each_kept(column, [&](std::uint32_t row, float old) { add(row, old, factors[cells.of_rows[row]]); });
    } else {
      const float old = 1.0F / static_cast<float>(cells.of_rows.size());
      for (const std::uint32_t cell : factors.cells()) {
        for (const std::uint32_t row : cells.rows_of(cell)) add(row, old, factors[cell]);
      }
    }
    finish(column);
  }

 private:
  void add(std::uint32_t row, float old, float factor) {
    const float weight = old * factor;
    if (!(weight > 0)) return;
    kept->rows.push_back(row);
    kept->weights.push_back(weight);
    share += weight, products_ += 1.0 * weight * old, kept->squares += 1.0 * weight * weight;
  }

  void finish(const Column& column) {
    if (!(share > 0)) return;
    const double old_squares =
        column.kept ? column.kept->squares : 1 / static_cast<double>(cells_of(column).of_rows.size());
    const auto scale = static_cast<float>(1 / share);
    for (float& weight : kept->weights) weight *= scale;
    kept->squares /= share * share;
    variance = kept->squares - 2 * products_ / share + old_squares;
  }

  double products_ = 0;
};

/// With every row at hand, the sample is the truth, unless it stands for a table with other rows.
bool is_census(const Column& column) { return cells_of(column).has_every_row && column.table->growth == 1; }

/// The shares of a column's cells among the kept rows, before and after a reweighing.
class CellChange {
 public:
  CellChange(const Column& column, const Reweighing& change)
      : cells_(cells_of(column)),
        change_(change),
        is_exact_(is_census(column)),
        after_(cells_to_weigh()),
        before_(after_) {
    const KeptRows& kept = *change.kept;
    for (std::size_t i = 0; i < kept.rows.size(); ++i) after_.at(cells_.of_rows[kept.rows[i]]) += kept.weights[i];
    if (!column.kept) {
      const auto rows = static_cast<float>(cells_.of_rows.size());
      for (const std::uint32_t cell : before_.cells())
        before_.at(cell) = static_cast<float>(cells_.rows_of(cell).size()) / rows;
      return;
    }
    for_each_kept(column, [&](std::uint32_t row, float weight) {
      if (before_.spans(cells_.of_rows[row])) before_.at(cells_.of_rows[row]) += weight;
    });
  }

  /// What to multiply each cell by. Nothing if the column stays as it is.
  std::optional<CellFigures> factors() && {
    return (is_exact_ ? find_exact_factors() : find_likely_factors()) ? std::optional(std::move(after_)) : std::nullopt;
  }

 private:
  [[nodiscard]] std::vector<std::uint32_t> cells_to_weigh() const {
    const std::vector<std::uint32_t>& rows = change_.kept->rows;
    const bool weighs_all = !is_exact_ || cells_.size() <= rows.size();
    std::vector<std::uint32_t> cells(weighs_all ? cells_.size() : rows.size());
    for (std::uint32_t i = 0; i < cells.size(); ++i) cells[i] = weighs_all ? i : cells_.of_rows[rows[i]];
    return cells;
  }

  bool find_exact_factors() {
    constexpr float kNoticeable = 0.01F;
    float moved = 0;
    for (const std::uint32_t cell : after_.cells()) {
      moved += std::max(0.0F, after_[cell] - before_[cell]);
      if (after_[cell] > 0) after_.at(cell) /= before_[cell];
    }
    return moved > kNoticeable;
  }

  /// In a sample, chance moves the shares too. A change that chance can explain is left out, and any other is shrunk by
  /// the part that it does explain.
  bool find_likely_factors() {
    constexpr double kDeviations = 4;
    double chi_square = 0, degrees = -1, inverses = 0, unseen = 0;
    for (const std::uint32_t cell : after_.cells()) {
      const double old = before_[cell];
      if (!(old > 0)) continue;
      chi_square += (after_[cell] - old) * (after_[cell] - old) / old / change_.variance;
      ++degrees, inverses += 1 / old, unseen += after_[cell] > 0 ? 0 : old;
    }
    if (degrees < 1 || !(chi_square > degrees + kDeviations * std::sqrt(2 * degrees + change_.variance * inverses)))
      return false;
    const double chance = degrees / chi_square;
    const double of_unseen = unseen > 0 ? std::min(chance, share_seen_once() / unseen) : chance;
    for (const std::uint32_t cell : after_.cells()) {
      const double factor = after_[cell] > 0 ? std::lerp(1.0 * after_[cell] / before_[cell], 1.0, chance) : of_unseen;
      after_.at(cell) = cells_.rows_of(cell).empty() && !cells_.has_every_row ? 1 : static_cast<float>(factor);
    }
    return true;
  }

  /// After Good and Turing, this is also the share of the cells that no kept row has.
  [[nodiscard]] double share_seen_once() const {
    const KeptRows& kept = *change_.kept;
    double once = 0;
    for (std::size_t i = 0; i < kept.rows.size(); ++i)
      once += after_[cells_.of_rows[kept.rows[i]]] == kept.weights[i] ? kept.weights[i] : 0;
    return once;
  }

  const Cells& cells_;
  const Reweighing& change_;
  bool is_exact_;
  CellFigures after_, before_;
};

/// Has the columns that share `leader`'s rows follow the reweighing, apart from those of one variable.
void follow_rows(Slice& slice, const Column& leader, const Reweighing& change, int settled) {
  const KeptPtr old = leader.kept;  // The leader may be one of those that change.
  std::vector<int> done{settled};
  for (auto& [id, column] : slice.columns) {
    if (!column.follows_sample || column.source != leader.source || column.kept != old) continue;
    // With no row left, the sample has nothing more to say.
    if (change.kept->rows.empty()) column.follows_sample = false;
    if (column.follows_sample && std::ranges::count(done, column.variable) == 0) {
      done.push_back(column.variable);
      const auto factors = CellChange(column, change).factors();
      const auto values =
          factors ? reweighed(*column.values, measurement_of(column), *factors, is_census(column)) : std::nullopt;
      if (values) slice.set_values(column.variable, *values);
    }
    column.kept = change.kept;
  }
}

bool has_followers(const Slice& slice, const Column& leader) {
  return std::ranges::any_of(slice.columns, [&](const auto& entry) {
    return entry.second.follows_sample && entry.second.source == leader.source &&
           entry.second.variable != leader.variable;
  });
}

bool are_on_one_line(const DataType& a, const DataType& b) { return a == b || (a.is_numeric() && b.is_numeric()); }

void follow_one(Slice& slice, const Column& column, const Distribution& before, const Distribution& after) {
  constexpr float kNoticeable = 0.005F;
  if (!column.follows_sample || !has_followers(slice, column) || !are_on_one_line(after.type, column.values->type))
    return;
  const CellFigures blank(cells_with_rows(after, measurement_of(column)));
  CellFigures factors = cell_shares(after, measurement_of(column), blank);
  const CellFigures old = cell_shares(before, measurement_of(column), blank);
  float moved = 0;
  for (const std::uint32_t cell : blank.cells()) {
    moved += std::max(0.0F, factors[cell] - old[cell]);
    factors.at(cell) = old[cell] > 0 ? factors[cell] / old[cell] : 0;
  }
  if (moved >= kNoticeable) follow_rows(slice, column, Reweighing(column, factors), column.variable);
}

std::vector<const Column*> columns_read(const Slice& slice, const ExprPtr& test) {
  const Attributes read = referenced(test);
  std::vector<const Column*> columns(read.size());
  std::ranges::transform(read, columns.begin(), [&](const Attribute& attribute) { return &slice.of(attribute); });
  return columns;
}

bool share_their_rows(std::span<const Column* const> columns) {
  return std::ranges::all_of(columns, [&](const Column* column) {
    return column->follows_sample && column->source == columns[0]->source && column->kept == columns[0]->kept;
  });
}

std::uint64_t combination_of(std::span<const Column* const> columns, std::uint32_t row) {
  std::uint64_t combination = 0;
  for (const Column* column : columns) combination = scramble(combination ^ cells_of(*column).of_rows[row]);
  return combination;
}

/// An interval's end says more exactly where it lies than its cell does, and unlisted text says nothing.
bool can_draw_from_cells(std::span<const Column* const> columns) {
  return std::ranges::none_of(columns, [&](const Column* column) {
    const auto is_base = [&](const Column* other) { return other->variable == column->offset->base; };
    return (column->offset && std::ranges::any_of(columns, is_base)) ||
           (!column->values->type.has_fixed_width() && !cells_of(*column).rows_of(1).empty());
  });
}

}  // namespace

void follow_column(Slice& slice, const Attribute& changed, const Distribution& before, const Distribution& after) {
  // After a join, the column is a column of each of the joined tables.
  std::vector<int> sources;
  for (const auto& entry : slice.columns) {
    const Column& column = entry.second;
    if (column.variable != slice.of(changed).variable || std::ranges::count(sources, column.source) > 0) continue;
    if (column.follows_sample) sources.push_back(column.source);
    follow_one(slice, column, before, after);
  }
}

bool can_split_by_sample(const Slice& slice, const ExprPtr& test) {
  const std::vector<const Column*> columns = columns_read(slice, test);
  return columns.size() > 1 && share_their_rows(columns) && is_evaluable(test) && can_draw_from_cells(columns);
}

std::optional<std::pair<Slice, Slice>> split_by_sample(const Slice& slice, const ExprPtr& test, bool wants_failing) {
  constexpr std::size_t kMostCombinations = 4200;
  if (!can_split_by_sample(slice, test)) return std::nullopt;
  const std::vector<const Column*> columns = columns_read(slice, test);
  std::unordered_map<std::uint64_t, bool> answers;
  const auto passes = [&](std::uint32_t row) {
    if (answers.size() > kMostCombinations) return false;
    const auto [answer, is_new] = answers.try_emplace(combination_of(columns, row));
    if (!is_new) return answer->second;
    const auto leaf = [&](const Expr& part) {
      const Column& column = slice.of(part.column());
      const std::uint32_t cell = cells_of(column).of_rows[row];
      const auto stream = static_cast<std::uint64_t>(std::ranges::find(columns, &column) - columns.begin());
      return value_in_cell(*column.values, measurement_of(column), cell, random_unit(stream, row));
    };
    return answer->second = is_true(evaluate_leniently(*test, leaf));
  };
  const Reweighing passing(*columns[0], [&](std::uint32_t row) { return passes(row) ? 1.0F : 0.0F; });
  if (answers.size() > kMostCombinations || passing.kept->rows.empty()) return std::nullopt;
  const double share = std::min(passing.share, 1.0);
  std::pair parts(Slice{slice.rows * share, slice.columns}, Slice());
  follow_rows(parts.first, *columns[0], passing, 0);
  if (std::ranges::any_of(columns, [](const Column* column) { return column->values->clump() == 1; }))
    parts.first.thin_clumps(share);
  if (!wants_failing) return parts;
  const Reweighing failing(*columns[0], [&](std::uint32_t row) { return passes(row) ? 0.0F : 1.0F; });
  parts.second = {slice.rows * failing.share, slice.columns};
  follow_rows(parts.second, *columns[0], failing, 0);
  return parts;
}

double share_of_combinations(std::span<const Column* const> columns) {
  constexpr std::size_t kMostRows = 20'000, kEnoughRows = 4096;
  if (columns.size() < 2 || !share_their_rows(columns)) return 1;
  const Column& first = *columns[0];
  const std::size_t kept_rows = first.kept ? first.kept->rows.size() : cells_of(first).of_rows.size();
  if (kept_rows > kMostRows) return 1;
  std::vector<std::uint64_t> seen;
  // Evenly spread rows of a large sample tell as much.
  const std::size_t stride = is_census(first) ? 1 : kept_rows / kEnoughRows + 1;
  std::size_t place = 0;
  std::vector<std::uint32_t> chosen;
  for_each_kept(first, [&](std::uint32_t row, float) {
    if (place++ % stride == 0) chosen.push_back(row), seen.push_back(combination_of(columns, row));
  });
  std::ranges::sort(seen);
  const auto rows = static_cast<double>(seen.size());
  double different = 0, once = 0, twice = 0, possible = 1;
  for (auto run = seen.begin(), end = run; run != seen.end(); run = end) {
    end = std::find_if(run, seen.end(), [&](std::uint64_t other) { return other != *run; });
    ++different, once += end - run == 1 ? 1 : 0, twice += end - run == 2 ? 1 : 0;
  }
  if (!is_census(first) && once > rows / 2) return 1;
  for (const Column* column : columns) {
    std::vector<std::uint32_t> cells(chosen.size());
    std::ranges::transform(chosen, cells.begin(), [&](std::uint32_t row) { return cells_of(*column).of_rows[row]; });
    possible *= static_cast<double>(CellFigures(std::move(cells)).cells().size());
  }
  const double unseen = is_census(first) ? 0 : once * (once - 1) / (2 * (twice + 1));
  return std::min(1.0, (different + unseen) / possible);
}

}  // namespace joinsim::profile
