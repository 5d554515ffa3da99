#include "sim/window_work.h"

#include <algorithm>

namespace joinsim::sim {
namespace {

/// The size of the partition that a row is in, on average over the rows.
double usual_partition(const profile::Relation& rows, const Window& window) {
  double squares = 0;
  for (const profile::GroupSizes& part : profile::Grouping(rows, referenced(window.partition_by)).sizes())
    squares += part.groups * part.rows() * part.rows();
  return squares / rows.rows();
}

/// On the number line of the key's values, which counts dates in days and timestamps in seconds.
double distance_of(const Value& offset, const DataType& type, const DataType& key) {
  constexpr double kSecondsInDay = 86'400, kDaysInMonth = 30.4;
  const auto* whole = std::get_if<std::int64_t>(&offset);
  if (whole == nullptr || (type.kind != Kind::Interval && type.kind != Kind::MonthInterval))
    return to_number(offset, type);
  const auto amount = static_cast<double>(*whole);
  const double days = type.kind == Kind::Interval ? amount / kMicrosPerDay : amount * kDaysInMonth;
  return key == kDate ? days : days * kSecondsInDay;
}

/// Spark cannot take a row out of an aggregate, so it starts again whenever a frame loses one.
double rows_added_again(const Frame& frame, const Window& window, const profile::Relation& rows) {
  if (is_null(frame.lower)) return 0;
  const double partition = usual_partition(rows, window);
  const Attributes keys =
      frame.is_range && !window.order_by.empty() ? referenced(window.order_by[0].expr) : Attributes();
  const profile::Distribution values = keys.empty() ? profile::Distribution() : rows.values_of(keys[0]);
  // Rows that tie share one frame.
  const double frames_per_row =
      keys.empty() ? 1 : profile::different_among(partition, values.distinct(rows.rows())) / partition;
  if (is_null(frame.upper)) return frames_per_row * partition / 2;
  const double width = distance_of(frame.upper, frame.offset_type, values.type) -
                       distance_of(frame.lower, frame.offset_type, values.type);
  if (!frame.is_range) return std::clamp(width + 1, 0.0, partition / 2);
  const auto bounds = values.type.has_fixed_width() ? values.bounds() : std::nullopt;
  const double span = bounds ? bounds->second - bounds->first : 0;
  return 1 + frames_per_row * partition * (span > 0 ? std::clamp(width / span, 0.0, 0.5) : 0);
}

}  // namespace

WindowWork window_work(const Node& window, profile::Profiler& profiler) {
  const Window& op = *window.as<Window>();
  const profile::Relation& rows = profiler.of(window.child());
  WindowWork work{static_cast<double>(op.functions.size())};
  if (rows.slices.empty()) return work;
  work.partitions = profiler.groups(window.child(), referenced(op.partition_by)) / rows.rows();
  for (const NamedExpr& item : op.functions) {
    const Call* call = item.expr->as<Call>();
    if (call != nullptr && call->frame && call->function->kind == FunctionKind::Aggregate)
      work.frame_rows += rows_added_again(*call->frame, op, rows);
  }
  return work;
}

}  // namespace joinsim::sim
