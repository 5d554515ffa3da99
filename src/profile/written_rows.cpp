#include "profile/written_rows.h"

#include <algorithm>
#include <cmath>

#include "profile/fit.h"

namespace joinsim::profile {
namespace {

Slice slice_of(const Attributes& output, std::span<const std::vector<Value>> rows) {
  Slice slice{static_cast<double>(rows.size())};
  for (std::size_t i = 0; i < output.size(); ++i) {
    std::vector<Value> cells;
    cells.reserve(rows.size());
    for (const std::vector<Value>& row : rows) cells.push_back(row[i]);
    Tally tally(std::move(cells));
    tally.is_exhaustive = true;
    Distribution values = fitted(tally, output[i].type, slice.rows);
    for (Point& point : values.points) point.occupancy = {1, std::max(1.0, std::round(point.share * slice.rows))};
    for (Range& range : values.ranges) range.occupancy.cap = std::max(1.0, std::ceil(range.each * slice.rows));
    slice.columns[output[i].id] = {.values = share(std::move(values)),
                                   .variable = output[i].id,
                                   .source = output[0].id,
                                   .source_rows = slice.rows};
  }
  return slice;
}

}  // namespace

Relation written_relation(const Values& values) {
  Relation relation;
  // A slice for each row keeps its cells together.
  const std::size_t together = values.rows->size() <= kMostSlices ? 1 : values.rows->size();
  for (std::size_t first = 0; first < values.rows->size(); first += together)
    relation.add(slice_of(values.output, std::span(*values.rows).subspan(first, together)));
  return relation;
}

Relation sequence_relation(const Sequence& range) {
  Relation relation;
  const double rows = range.rows(), start = static_cast<double>(range.start), step = static_cast<double>(range.step);
  if (rows == 0) return relation;
  const double least = std::min(start, start + step * (rows - 1));
  const int id = range.id.id;
  relation.add(Slice{rows,
                     {{id,
                       {.values = share(uniform(kLong, least, std::abs(step), rows, {1, 1})),
                        .variable = id,
                        .is_ordered = true,
                        .source = id,
                        .source_rows = rows}}}});
  return relation;
}

}  // namespace joinsim::profile
