#include "exec/relation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace joinsim::exec {
namespace {

template <typename Word>
void copy_words(const std::byte* source, std::span<const Row> rows, std::byte* target) {
  for (const Row row : rows) {
    std::memcpy(target, source + row * sizeof(Word), sizeof(Word));
    target += sizeof(Word);
  }
}

void copy_rows(const data::Buffer& source, std::size_t width, std::span<const Row> rows, const data::Buffer& target,
               std::size_t at) {
  std::byte* const to = target.get() + at * width;
  switch (width) {
    case 1: return copy_words<std::uint8_t>(source.get(), rows, to);
    case 4: return copy_words<std::uint32_t>(source.get(), rows, to);
    case 8: return copy_words<std::uint64_t>(source.get(), rows, to);
    default: return copy_words<Int128>(source.get(), rows, to);
  }
}

void copy_column(const Column& source, std::span<const Row> rows, const Column& target, std::size_t at) {
  copy_rows(source.values, data::width_of(source.type), rows, target.values, at);
  if (source.nulls) copy_rows(source.nulls, 1, rows, target.nulls, at);
}

Column shaped_like(const Column& source, std::size_t rows) {
  Column column = Column::make(source.type, rows, source.nulls != nullptr);
  column.texts = source.texts;
  return column;
}

/// From each first column to its second. It overwrites `chosen`.
void copy_piece(const std::vector<std::pair<Column, Column>>& copies, std::span<Row> chosen, std::size_t at,
                Flag* padded) {
  if (padded != nullptr) {
    std::ranges::transform(chosen, padded, [](Row row) { return row == kNoRow; });
    for (Row& row : chosen) row = row == kNoRow ? 0 : row;
  }
  for (const auto& [source, target] : copies) {
    copy_column(source, chosen, target, at);
    if (padded == nullptr || !source.nulls) continue;
    std::transform(padded, padded + chosen.size(), target.null_flags() + at, target.null_flags() + at, std::bit_or());
  }
}

}  // namespace

Relation Relation::only(const IdSet& ids) const {
  Relation narrow = *this;
  std::erase_if(narrow.columns, [&](const auto& entry) { return !ids.contains(entry.first); });
  return narrow;
}

std::size_t Relation::row_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [id, column] : columns) bytes += data::width_of(column.type) + (column.nulls ? 1 : 0);
  return bytes;
}

Relation gather(Relation source, const Choice& choice) {
  Relation result{choice.offsets.back(), {}};
  if (source.rows == 0) {
    for (const auto& [id, column] : source.columns) result.columns[id] = Column::repeated(column.type, {}, result.rows);
    return result;
  }
  // These are the NULL marks of every column that has no others.
  const Array<Flag> padding = choice.pads && !source.columns.empty() ? Array<Flag>(result.rows) : Array<Flag>();
  while (!source.columns.empty()) {
    std::vector<std::pair<Column, Column>> copies;
    for (bool frees_room = false; !frees_room && !source.columns.empty();) {
      auto next = source.columns.extract(source.columns.begin());
      frees_room =
          next.mapped().values.use_count() == 1 && 2 * source.rows >= result.rows && 4 * result.rows >= source.rows;
      const Column& target = result.columns[next.key()] = shaped_like(next.mapped(), result.rows);
      copies.emplace_back(std::move(next.mapped()), target);
    }
    data::parallel_for(choice.offsets.size() - 1, [&](std::size_t piece) {
      std::array<Row, kMorselRows> rows;
      choice.list(piece, rows.data());
      const std::size_t at = choice.offsets[piece];
      copy_piece(copies, {rows.data(), choice.offsets[piece + 1] - at}, at,
                 choice.pads ? padding.data() + at : nullptr);
    });
  }
  for (auto& [id, column] : result.columns) {
    if (!column.nulls) column.nulls = padding.buffer();
  }
  return result;
}

Column take(const Column& column, std::span<const Row> rows) {
  Column taken = shaped_like(column, rows.size());
  copy_column(column, rows, taken, 0);
  return taken;
}

void fetch_texts(const Column& column, std::size_t begin, std::size_t count) {
  if (column.type.has_fixed_width()) return;
  for (const data::Text& text : std::span(column.as<data::Text>() + begin, count)) {
    if (!text.is_inline()) __builtin_prefetch(text.address());
  }
}

Relation take(const Relation& relation, std::span<const Row> rows) {
  Relation taken{rows.size(), {}};
  for (const auto& [id, column] : relation.columns) {
    const Column& source = column;
    const Column& target = taken.columns[id] = shaped_like(source, rows.size());
    data::for_each_morsel(rows.size(), [&](std::size_t begin, std::size_t end) {
      copy_column(source, rows.subspan(begin, end - begin), target, begin);
    });
  }
  return taken;
}

std::size_t list_rows(const Flag* flags, Flag wanted, std::size_t begin, std::size_t end, Row* rows) {
  std::size_t count = 0;
  for (std::size_t row = begin; row < end; ++row) {
    rows[count] = row;
    count += flags[row] == wanted ? 1 : 0;
  }
  return count;
}

Relation keep_flagged(Relation relation, const Flag* flags) {
  const auto offsets = offsets_of(data::pieces_in(relation.rows), [&](std::size_t morsel) {
    const std::size_t begin = morsel * kMorselRows;
    return std::accumulate(flags + begin, flags + std::min(relation.rows, begin + kMorselRows), std::uint16_t{0});
  });
  if (offsets.back() == relation.rows) return relation;
  const auto list = [flags, size = relation.rows](std::size_t morsel, Row* rows) {
    list_rows(flags, 1, morsel * kMorselRows, std::min(size, (morsel + 1) * kMorselRows), rows);
  };
  return gather(std::move(relation), {offsets, list});
}

std::vector<std::size_t> offsets_of(std::size_t pieces, const std::function<std::size_t(std::size_t)>& count) {
  std::vector<std::size_t> offsets(pieces + 1);
  data::parallel_for(pieces, [&](std::size_t piece) { offsets[piece + 1] = count(piece); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

void check_result_size(double rows, std::size_t row_bytes) {
  const Bytes needed = data::memory_in_use() + Bytes(rows * static_cast<double>(row_bytes));
  if (needed > data::memory_limit()) {
    throw data::OutOfMemory(fmt::format("a result of at least {} rows needs", format_count(rows)), needed,
                            "Select fewer rows or columns, lower --scale, or raise --max-memory");
  }
  if (rows > data::kMaxRows) {
    throw InputError("query",
                     fmt::format("a result has more than the {} rows that exec can hold", format_count(data::kMaxRows)),
                     "Use fewer rows");
  }
}

}  // namespace joinsim::exec
