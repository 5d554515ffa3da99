#include "data/column.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <type_traits>

#include "core/random.h"
#include "data/nested_bytes.h"
#include "data/parallel.h"

namespace joinsim::data {

Column Column::make(DataType type, std::size_t size, bool nullable) {
  return {type, size, allocate(size * width_of(type)), nullable ? allocate(size) : nullptr, nullptr};
}

Column Column::of(DataType type, std::span<const Value> values) {
  Column column = make(type, values.size(), std::ranges::any_of(values, joinsim::is_null));
  const auto heap = std::make_shared<TextHeap>();
  for (std::size_t row = 0; row < values.size(); ++row) column.set(row, values[row], *heap);
  if (!type.has_fixed_width()) column.texts = heap;
  return column;
}

Column Column::repeated(DataType type, const Value& value, std::size_t size) {
  const Column one = of(type, {&value, 1});
  Column column = make(type, size, one.is_null(0));
  with_storage(type, [&]<typename Stored>(Stored) { std::fill_n(column.as<Stored>(), size, *one.as<Stored>()); });
  if (column.nulls) std::fill_n(column.null_flags(), size, 1);
  column.texts = one.texts;
  return column;
}

std::size_t Column::count_nulls() const { return nulls ? std::count(null_flags(), null_flags() + size, 1) : 0; }

Value Column::at(std::size_t row) const {
  if (is_null(row)) return {};
  return with_storage(type, [&]<typename Stored>(Stored) -> Value {
    const Stored& stored = as<Stored>()[row];
    if constexpr (std::is_same_v<Stored, Text>) {
      return type.is_nested() ? nested_value(stored.view()) : std::string(stored.view());
    } else if constexpr (std::is_same_v<Stored, double>) {
      return stored;
    } else {
      return type.kind == Kind::Decimal ? Value(Int128{stored}) : Value(static_cast<std::int64_t>(stored));
    }
  });
}

void Column::set(std::size_t row, const Value& value, TextHeap& heap) const {
  if (nulls) null_flags()[row] = joinsim::is_null(value);
  with_storage(type, [&]<typename Stored>(Stored zero) {
    Stored& stored = as<Stored>()[row];
    stored = zero;
    if (joinsim::is_null(value)) return;
    if constexpr (std::is_same_v<Stored, Text>) {
      stored = type.is_nested() ? heap.add(nested_bytes(value)) : heap.add(std::get<std::string>(value));
    } else if constexpr (std::is_same_v<Stored, double>) {
      stored = std::get<double>(value);
    } else {
      stored =
          static_cast<Stored>(type.kind == Kind::Decimal ? std::get<Int128>(value) : std::get<std::int64_t>(value));
    }
  });
}

Column Column::slice(std::size_t begin, std::size_t count) const {
  return {type, count, Buffer(values, values.get() + begin * width_of(type)),
          nulls ? Buffer(nulls, nulls.get() + begin) : nullptr, texts};
}

void Column::paste(std::size_t begin, const Column& part) const {
  std::memmove(values.get() + begin * width_of(type), part.values.get(), part.size * width_of(type));
  if (part.nulls) {
    std::copy_n(part.null_flags(), part.size, null_flags() + begin);
  } else if (nulls) {
    std::fill_n(null_flags() + begin, part.size, 0);
  }
}

void Column::drop_unused_nulls() {
  if (nulls && std::memchr(nulls.get(), 1, size) == nullptr) nulls = nullptr;
}

std::shared_ptr<const void> texts_of(std::span<const Column> columns) {
  std::vector<std::shared_ptr<const void>> owners;
  for (const Column& column : columns) {
    if (column.texts) owners.push_back(column.texts);
  }
  return owners.empty() ? nullptr : std::make_shared<decltype(owners)>(std::move(owners));
}

Column concatenated(std::span<const Column> parts) {
  std::vector<std::size_t> offsets{0};
  offsets.reserve(parts.size() + 1);
  for (const Column& part : parts) offsets.push_back(offsets.back() + part.size);
  const bool nullable = std::ranges::any_of(parts, [](const Column& part) { return part.nulls != nullptr; });
  Column whole = Column::make(parts[0].type, offsets.back(), nullable);
  whole.texts = texts_of(parts);
  for_each_morsel(whole.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = std::ranges::upper_bound(offsets, begin) - offsets.begin() - 1; begin < end; ++i) {
      const std::size_t stop = std::min(end, offsets[i + 1]);
      whole.paste(begin, parts[i].slice(begin - offsets[i], stop - begin));
      begin = stop;
    }
  });
  return whole;
}

Column assemble(DataType type, std::size_t rows, const std::function<Column(std::size_t, std::size_t)>& make_part,
                Buffer room) {
  Column whole{type, rows, room ? std::move(room) : allocate(rows * width_of(type)), allocate(rows)};
  std::vector<Column> owners(pieces_in(rows));
  for_each_morsel(rows, [&](std::size_t begin, std::size_t end) {
    const Column part = make_part(begin, end - begin);
    whole.paste(begin, part);
    owners[begin / kMorselRows].texts = part.texts;
  });
  whole.texts = texts_of(owners);
  whole.drop_unused_nulls();
  return whole;
}

std::vector<Value> Table::row(std::size_t index) const {
  std::vector<Value> values;
  values.reserve(columns.size());
  for (const Column& column : columns) values.push_back(column.at(index));
  return values;
}

Table Table::part(std::size_t index, std::size_t parts) const {
  const std::size_t begin = rows * index / parts;
  Table share{names, columns, rows * (index + 1) / parts - begin};
  for (Column& column : share.columns) {
    if (column.values) column = column.slice(begin, share.rows);
  }
  return share;
}

std::uint64_t checksum(const Table& table) {
  std::atomic<std::uint64_t> sum = table.rows;
  for_each_morsel(table.rows, [&](std::size_t begin, std::size_t end) {
    std::array<std::uint64_t, kMorselRows> hashes{}, words;
    for (const Column& column : table.columns) {
      read_words(column, begin, end - begin, words.data());
      for (std::size_t i = 0; i < end - begin; ++i) {
        hashes[i] = column.is_null(begin + i) ? scramble(~hashes[i]) : random_bits(hashes[i], words[i]);
      }
    }
    sum += std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
  });
  return sum;
}

void read_words(const Column& column, std::size_t begin, std::size_t count, std::uint64_t* words) {
  with_storage(column.type, [&]<typename Stored>(Stored) {
    const Stored* const values = column.as<Stored>() + begin;
    for (std::size_t i = 0; i < count; ++i) words[i] = word_of(values[i]);
  });
}

}  // namespace joinsim::data
