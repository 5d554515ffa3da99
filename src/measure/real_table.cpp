#include "measure/real_table.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "data/sampling.h"
#include "measure/baskets.h"
#include "measure/cells.h"
#include "measure/chosen_rows.h"
#include "measure/column_figures.h"
#include "measure/offsets.h"
#include "scenario/columns.h"

namespace joinsim::measure {
namespace {

// What is read of a table, in values over all of its columns, and in bytes of its files.
constexpr double kMostWholeValues = 32e6, kSampledValues = 6e6, kSkippedValues = 24e6;
constexpr Bytes kMostBytes = 64 * MiB;
constexpr double kFewestSampledRows = 1 << 13, kMostSampledRows = 1 << 18;

// Baskets are sought in a few long stretches, so that few are cut in two.
constexpr std::size_t kBasketRows = 1 << 14, kBasketStretches = 16, kMostBasketColumns = 256;

// The rows whose cells are kept.
constexpr std::size_t kKeptRows = 8192, kMostWholeRows = 20'000, kMostCalendarRows = 200'000;

std::vector<data::Stretch> stretches_to_read(const data::Layout& layout) {
  if (is_measured_whole(layout)) return whole_pieces(layout);
  const auto rows = static_cast<double>(layout.rows()), width = static_cast<double>(layout.columns.size());
  const double sampled = std::clamp(std::min(kSampledValues / width, rows * (kMostBytes / layout.size)),
                                    kFewestSampledRows, kMostSampledRows);
  const double skipped = std::min(kSkippedValues / width, 4 * rows * (kMostBytes / layout.size));
  return sample_stretches(layout, static_cast<std::size_t>(sampled), static_cast<std::size_t>(skipped));
}

scenario::Table outline_of(const data::Layout& layout) {
  scenario::Table table{.rows = static_cast<double>(layout.rows()),
                        .size = layout.size,
                        .files = layout.files,
                        .format = layout.format,
                        .partitioned_by = layout.partitioned_by};
  for (const data::StoredColumn& stored : layout.columns) {
    scenario::Column& column = table.columns.emplace_back(scenario::plain_column(stored.name, stored.type));
    if (stored.bytes && table.rows > 0) column.stored_bytes = *stored.bytes / table.rows;
  }
  return table;
}

/// Whether its dates are one run of days, a row for each.
bool counts_days(const data::Column& dates) {
  if (dates.count_nulls() > 0) return false;
  const auto [first, last] = std::minmax_element(dates.as<std::int32_t>(), dates.as<std::int32_t>() + dates.size);
  return std::int64_t{*last} - *first + 1 == static_cast<std::int64_t>(dates.size);
}

class RealTable final : public MeasuredTable {
 public:
  explicit RealTable(std::shared_ptr<const data::StoredTable> stored)
      : stored_(std::move(stored)), outline_(outline_of(stored_->layout())), known_(outline_.columns.size()) {}

  [[nodiscard]] const scenario::Table& outline() const override { return outline_; }

  [[nodiscard]] std::vector<scenario::Column> columns(std::span<const std::size_t> places) const override {
    const std::lock_guard lock(mutex_);
    std::vector<std::size_t> missing;
    std::ranges::copy_if(places, std::back_inserter(missing), [&](std::size_t place) {
      return !known_[place] && stored_->layout().columns[place].refusal.empty();
    });
    if (!missing.empty()) measure(missing);
    std::vector<scenario::Column> columns;
    std::vector<std::span<const double>> numbers;
    for (const std::size_t place : places) {
      columns.push_back(known_[place] ? known_[place]->column : outline_.columns[place]);
      numbers.push_back(known_[place] ? known_[place]->numbers : std::span<const double>());
    }
    find_offsets(numbers, columns);
    return columns;
  }

 private:
  struct Known {
    scenario::Column column;
    std::vector<double> numbers;  // of the rows on which offsets are sought
  };

  /// A small table is kept whole, and so is a calendar, whose filters must give the very keys.
  [[nodiscard]] bool keeps_every_row() const {
    const std::size_t rows = stored_->layout().rows();
    if (rows <= kMostWholeRows || rows > kMostCalendarRows) return rows <= kMostWholeRows;
    return std::ranges::any_of(outline_.columns, [&](const scenario::Column& column) {
      return column.type == kDate && counts_days(read_whole(*stored_, {column.name}).columns[0]);
    });
  }

  [[nodiscard]] Footers footers_of(std::size_t place) const {
    Footers footers{.rows = stored_->layout().pieces};
    for (std::size_t piece = 0; piece < footers.rows.size(); ++piece)
      footers.bounds.push_back(stored_->bounds(piece, place));
    return footers;
  }

  [[nodiscard]] Baskets baskets() const {
    const data::Layout& layout = stored_->layout();
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < layout.columns.size() && places.size() < kMostBasketColumns; ++place) {
      if (layout.columns[place].refusal.empty() && !layout.columns[place].type.is_nested()) places.push_back(place);
    }
    Baskets found =
        find_baskets(stored_->read(sample_stretches(layout, kBasketRows, kBasketRows, kBasketStretches), places));
    if (found.agreeing.empty()) return {};
    found.key = places[found.key];
    for (std::size_t& place : found.agreeing) place = places[place];
    return found;
  }

  [[nodiscard]] Basket basket_of(std::size_t place) const {
    const bool is_key = !baskets_->agreeing.empty() && baskets_->key == place;
    return {is_key || std::ranges::count(baskets_->agreeing, place) > 0 ? baskets_->rows : 1, is_key};
  }

  void measure(const std::vector<std::size_t>& places) const {
    const data::Table read = stored_->read(stretches_to_read(stored_->layout()), places);
    const bool is_whole = read.rows == stored_->layout().rows();
    if (!keeps_every_row_) keeps_every_row_ = is_whole && keeps_every_row();
    if (!baskets_) baskets_ = baskets();
    const std::vector<data::Row> kept = spread_rows(read.rows, *keeps_every_row_ ? read.rows : kKeptRows);
    const std::vector<data::Row> probed = spread_rows(read.rows, kOffsetRows);
    parallel_for(places.size(), [&](std::size_t i) {
      const scenario::Column& blank = outline_.columns[places[i]];
      const data::Column& rows = read.columns[i];
      const Footers footers = is_whole ? Footers() : footers_of(places[i]);
      const bool is_partition = std::ranges::count(outline_.partitioned_by, blank.name) > 0;
      Known known{
          is_partition && !is_whole ? measure_partition_column(blank.name, blank.type, footers)
                                    : measure_column(blank.name, rows, outline_.rows, footers, basket_of(places[i])),
          blank.type.is_numeric() || blank.type.is_temporal() ? numbers_at(rows, probed) : std::vector<double>()};
      if (is_partition && !is_whole) known.column.measurement->clump = basket_of(places[i]).rows;
      known.column.stored_bytes = blank.stored_bytes;
      if (known.column.measurement)
        known.column.measurement->cells = cells_of(known.column, rows, kept, *keeps_every_row_);
      known_[places[i]] = std::move(known);
    });
  }

  std::shared_ptr<const data::StoredTable> stored_;
  scenario::Table outline_;
  mutable std::mutex mutex_;
  mutable std::vector<std::optional<Known>> known_;
  mutable std::optional<bool> keeps_every_row_;
  mutable std::optional<Baskets> baskets_;
};

}  // namespace

bool is_measured_whole(const data::Layout& layout) {
  // Without row groups, reaching a row costs as much as reading up to it.
  const bool has_row_groups =
      std::ranges::any_of(layout.columns, [](const auto& column) { return column.bytes.has_value(); });
  const double values = static_cast<double>(layout.rows()) * static_cast<double>(layout.columns.size());
  return !has_row_groups || layout.rows() <= kMostWholeRows ||
         (values <= kMostWholeValues && layout.size <= kMostBytes);
}

std::shared_ptr<const MeasuredTable> measure_rows(std::shared_ptr<const data::StoredTable> stored) {
  return std::make_shared<const RealTable>(std::move(stored));
}

data::Column measured_rows(const data::StoredTable& stored, const std::string& column) {
  const std::size_t place = stored.layout().find(column).value();
  return stored.read(stretches_to_read(stored.layout()), std::span(&place, 1)).columns[0];
}

}  // namespace joinsim::measure
