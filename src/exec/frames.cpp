#include "exec/frames.h"

#include <algorithm>
#include <array>
#include <utility>

#include "exec/keys.h"
#include "function/cast.h"

namespace joinsim::exec {
namespace {

/// Moves a sort key's values by a RANGE frame's offset. Whole numbers are widened, so that they cannot overflow.
class KeyShift {
 public:
  KeyShift(const Value& offset, const DataType& offset_type, const DataType& key_type, bool ascending)
      : types_{key_type, offset_type}, offset_(offset), ascending_(ascending) {
    if (key_type.is_floating()) {
      offset_ = cast_value(offset, offset_type, types_[1] = key_type, true);
    } else if (is_exact()) {
      const DataType digits{Kind::Decimal, DataType::kMaxPrecision, key_type.scale};
      offset_ = comparable(cast_value(offset, offset_type, key_type.kind == Kind::Decimal ? digits : kLong, true));
    }
  }

  [[nodiscard]] Value comparable(const Value& key) const {
    const auto* whole = std::get_if<std::int64_t>(&key);
    return whole != nullptr && is_exact() ? Value(Int128{*whole}) : key;
  }

  [[nodiscard]] Value shifted(const Value& key) const {
    if (is_exact()) return std::get<Int128>(comparable(key)) + (ascending_ ? 1 : -1) * std::get<Int128>(offset_);
    const std::array operands{key, offset_};
    return function_of(ascending_ ? Op::Add : Op::Subtract).evaluate({operands, types_, types_[0], {}});
  }

 private:
  [[nodiscard]] bool is_exact() const { return !types_[0].is_floating() && !types_[1].is_interval(); }

  std::array<DataType, 2> types_;
  Value offset_;
  bool ascending_;
};

/// An offset counts from a key that is not NULL, among such keys. A row whose key is NULL has its peers.
void find_range_ends(const KeyShift& shift, const WindowRows& rows, Row Extent::*end, std::span<Extent> frames) {
  const int sign = rows.ascending ? 1 : -1, most_passed = end == &Extent::begin ? -1 : 0;
  Row found = 0;
  for (Row row = 0; row < frames.size(); ++row) {
    if (row != rows.peers[row].begin) {
      frames[row].*end = frames[row - 1].*end;
    } else if (rows.key.is_null(row)) {
      frames[row].*end = rows.peers[row].*end;
    } else {
      if (row == rows.partitions[row].begin || rows.key.is_null(row - 1)) found = row;
      const Value bound = shift.shifted(rows.key.at(row));
      while (found < rows.partitions[row].end && !rows.key.is_null(found) &&
             std::clamp(sign * compare(shift.comparable(rows.key.at(found)), bound), -1, 1) <= most_passed)
        ++found;
      frames[row].*end = found;
    }
  }
}

void find_ends(const Frame& frame, const WindowRows& rows, Row Extent::*end, std::span<Extent> frames) {
  const Value& offset = end == &Extent::begin ? frame.lower : frame.upper;
  if (is_null(offset) || (frame.is_range && offset == Value(std::int64_t{0}))) {
    const Array<Extent>& extents = is_null(offset) ? rows.partitions : rows.peers;
    for (std::size_t row = 0; row < frames.size(); ++row) frames[row].*end = extents[row].*end;
  } else if (frame.is_range) {
    find_range_ends({offset, frame.offset_type, rows.key.type, rows.ascending}, rows, end, frames);
  } else {
    const Int128 step = Int128{std::get<std::int64_t>(offset)} + (end == &Extent::end ? 1 : 0);
    for (std::size_t row = 0; row < frames.size(); ++row) {
      const Extent partition = rows.partitions[row];
      frames[row].*end = static_cast<Row>(std::clamp<Int128>(row + step, partition.begin, partition.end));
    }
  }
}

}  // namespace

Array<Extent> equal_neighbours(const std::vector<Column>& keys, std::size_t rows) {
  const Array<Flag> is_last(rows);
  data::for_each_morsel(rows, [&](std::size_t begin, std::size_t end) {
    for (auto row = static_cast<Row>(begin); row < end; ++row) {
      is_last[row] = row + 1 == rows || std::ranges::any_of(keys, [&](const Column& key) {
                       if (key.is_null(row) || key.is_null(row + 1)) return key.is_null(row) != key.is_null(row + 1);
                       return compare_values(key, row, row + 1) != 0;
                     });
    }
  });
  Array<Extent> extents(rows);
  for (Row begin = 0, end = 1; end <= rows; ++end) {
    if (is_last[end - 1] == 0) continue;
    std::fill(extents.begin() + begin, extents.begin() + end, Extent{begin, end});
    begin = end;
  }
  return extents;
}

Frames frames_of(const Frame& frame, const WindowRows& rows) {
  Frames frames{Array<Extent>(rows.partitions.size()), Array<Row>(rows.partitions.size())};
  for (const auto end : {&Extent::begin, &Extent::end}) find_ends(frame, rows, end, frames.distinct.span());
  Row count = 0;
  for (std::size_t row = 0; row < frames.of_row.size(); ++row) {
    const Extent own{frames.distinct[row].begin, std::max(frames.distinct[row].begin, frames.distinct[row].end)};
    if (count == 0 || frames.distinct[count - 1] != own) frames.distinct[count++] = own;
    frames.of_row[row] = count - 1;
  }
  frames.distinct.shrink(count);
  return frames;
}

}  // namespace joinsim::exec
