#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace joinsim::store {

/// Seven bits a byte, the lowest first, as Thrift, Snappy and Parquet's runs all write a length.
inline char* write_varint(std::uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

/// A struct in Thrift's compact protocol, in which Parquet describes its pages and files. Fields are added in rising
/// order of their numbers, at most 15 apart.
class ThriftStruct {
 public:
  ThriftStruct& flag(int field, bool value) { return start(field, value ? kTrue : kFalse); }
  ThriftStruct& i8(int field, int value) { return start(field, kI8).raw(std::string(1, static_cast<char>(value))); }
  ThriftStruct& i32(int field, std::int64_t value) { return start(field, kI32).item(value); }
  ThriftStruct& i64(int field, std::int64_t value) { return start(field, kI64).item(value); }
  ThriftStruct& text(int field, std::string_view value) { return start(field, kText).item(value); }
  ThriftStruct& part(int field, const ThriftStruct& value) { return start(field, kStruct).item(value); }
  ThriftStruct& part(int field) { return part(field, {}); }

  /// Of 32-bit integers, strings or structs.
  template <typename Items>
  ThriftStruct& list(int field, const Items& items) {
    using Item = typename Items::value_type;
    const int type = std::is_integral_v<Item> ? kI32 : std::is_same_v<Item, ThriftStruct> ? kStruct : kText;
    start(field, kList).bytes_ += static_cast<char>(std::min<std::size_t>(items.size(), 15) << 4 | type);
    if (items.size() >= 15) varint(items.size());
    for (const Item& one : items) item(one);
    return *this;
  }

  [[nodiscard]] std::string bytes() const { return bytes_ + '\0'; }

 private:
  static constexpr int kTrue = 1, kFalse = 2, kI8 = 3, kI32 = 5, kI64 = 6, kText = 8, kList = 9, kStruct = 12;

  ThriftStruct& start(int field, int type) {
    bytes_ += static_cast<char>((field - std::exchange(last_field_, field)) << 4 | type);
    return *this;
  }
  ThriftStruct& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }
  ThriftStruct& varint(std::uint64_t number) {
    std::array<char, 10> room;
    return raw({room.data(), write_varint(number, room.data())});
  }
  ThriftStruct& item(std::int64_t number) { return varint(static_cast<std::uint64_t>(number) << 1 ^ number >> 63); }
  ThriftStruct& item(std::string_view text) { return varint(text.size()).raw(text); }
  ThriftStruct& item(const ThriftStruct& part) { return raw(part.bytes()); }

  std::string bytes_;
  int last_field_ = 0;
};

}  // namespace joinsim::store
