#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/value.h"
#include "data/memory.h"
#include "data/text_ref.h"

namespace joinsim::data {

using Row = std::uint32_t;
inline constexpr Row kNoRow = 0xFFFFFFFF;
inline constexpr std::size_t kMaxRows = kNoRow - 1;

/// A boolean, or a NULL mark: 0 or 1.
using Flag = std::uint8_t;

/// Calls `use` with a zero of the C++ type that holds values of `type`.
template <typename Use>
decltype(auto) with_storage(const DataType& type, Use use) {
  switch (type.kind) {
    case Kind::Null:
    case Kind::Boolean: return use(Flag{});
    case Kind::Byte:
    case Kind::Short:
    case Kind::Int:
    case Kind::Date:
    case Kind::MonthInterval: return use(std::int32_t{});
    case Kind::Float:
    case Kind::Double: return use(double{});
    case Kind::String:
    case Kind::Binary:
    case Kind::Array:
    case Kind::Map:
    case Kind::Struct: return use(Text{});
    case Kind::Long:
    case Kind::Decimal:
    case Kind::Timestamp:
    case Kind::Interval: break;
  }
  return type.is_wide_decimal() ? use(Int128{}) : use(std::int64_t{});
}

inline std::size_t width_of(const DataType& type) {
  return with_storage(type, [](auto zero) { return sizeof zero; });
}

/// Values of one type, side by side. Copies share them, and nothing changes a column once it is handed on.
/// A NULL row still holds some valid value, so loops need not skip it.
struct Column {
  DataType type;
  std::size_t size = 0;
  Buffer values;
  Buffer nulls;                       // a Flag for each row, or none if no row is NULL
  std::shared_ptr<const void> texts;  // keeps the bytes of long strings alive

  /// Uninitialised.
  static Column make(DataType type, std::size_t size, bool nullable = false);
  static Column of(DataType type, std::span<const Value> values);
  static Column repeated(DataType type, const Value& value, std::size_t size);

  template <typename Stored>
  [[nodiscard]] Stored* as() const {
    return reinterpret_cast<Stored*>(values.get());
  }
  [[nodiscard]] Flag* null_flags() const { return reinterpret_cast<Flag*>(nulls.get()); }
  [[nodiscard]] bool is_null(std::size_t row) const { return nulls && null_flags()[row] != 0; }
  [[nodiscard]] std::size_t count_nulls() const;

  [[nodiscard]] Value at(std::size_t row) const;
  /// A NULL needs a nullable column. Whoever passes `heap` makes `texts` keep it.
  void set(std::size_t row, const Value& value, TextHeap& heap) const;

  [[nodiscard]] Column slice(std::size_t begin, std::size_t count) const;
  /// Copies all of `part` here, from row `begin` on.
  void paste(std::size_t begin, const Column& part) const;
  void drop_unused_nulls();
};

/// An owner of all the strings of `columns`.
std::shared_ptr<const void> texts_of(std::span<const Column> columns);

/// One after another, in parallel. There is at least one.
Column concatenated(std::span<const Column> parts);

/// A column of `rows` rows, whose morsels `make_part(begin, count)` computes in parallel. Its values go into
/// `room` if that is given, each morsel once it has been computed.
Column assemble(DataType type, std::size_t rows, const std::function<Column(std::size_t, std::size_t)>& make_part,
                Buffer room = nullptr);

struct Table {
  std::vector<std::string> names;
  std::vector<Column> columns;
  std::size_t rows = 0;

  [[nodiscard]] std::vector<Value> row(std::size_t index) const;
  /// One of `parts` even shares of the rows. A column with no values stays so.
  [[nodiscard]] Table part(std::size_t index, std::size_t parts) const;
};

/// The same for the same rows in any order, and all but certainly different for any others.
std::uint64_t checksum(const Table& table);

/// A word that is equal for values that Spark holds equal. For strings and wide decimals it may be a hash; for the
/// others, words are ordered as the values are.
inline std::uint64_t word_of(std::int64_t number) { return static_cast<std::uint64_t>(number) ^ (1ULL << 63); }
inline std::uint64_t word_of(std::int32_t number) { return word_of(std::int64_t{number}); }
inline std::uint64_t word_of(Flag flag) { return word_of(std::int64_t{flag}); }
inline std::uint64_t word_of(const Text& text) { return text.fingerprint(); }
inline std::uint64_t word_of(double number) {
  const auto bits = std::isnan(number) ? 0x7FF8ULL << 48 : std::bit_cast<std::uint64_t>(number + 0.0);
  return bits >> 63 != 0 ? ~bits : bits | 1ULL << 63;
}
inline std::uint64_t word_of(Int128 digits) {
  return static_cast<std::uint64_t>(digits) + static_cast<std::uint64_t>(digits >> 64) * 0x9E3779B97F4A7C15ULL;
}

/// word_of for `count` rows from `begin`.
void read_words(const Column& column, std::size_t begin, std::size_t count, std::uint64_t* words);

}  // namespace joinsim::data
