#include "profile/unsafe_row.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "core/overloaded.h"

namespace joinsim::profile {
namespace {

std::size_t null_bits_size(std::size_t count) { return (count + 63) / 64 * kWordSize; }

/// An array packs small elements side by side.
std::size_t slot_size(const DataType& element) {
  return element.has_fixed_width() ? std::min<std::size_t>(default_size(element), kWordSize) : kWordSize;
}

void append_nested(const std::vector<Value>& items, const DataType& type, std::string& bytes);

/// Appends what does not fit a word, and returns the word. Offsets count from `start`.
std::uint64_t word_for(const Value& value, const DataType& type, std::size_t start, std::string& bytes) {
  const std::size_t offset = bytes.size() - start;
  return match<std::uint64_t>(
      value, [](std::monostate) { return 0; },
      [&](std::int64_t whole) {
        return default_size(type) < 8 ? static_cast<std::uint32_t>(whole) : static_cast<std::uint64_t>(whole);
      },
      [&](double number) {
        return type.kind == Kind::Float ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                                        : std::bit_cast<std::uint64_t>(number);
      },
      [](Int128 digits) { return static_cast<std::uint64_t>(digits); },
      [&](const std::string& text) {
        bytes.append(text).append(-text.size() % kWordSize, '\0');
        return offset << 32 | text.size();
      },
      [&](const Nested& nested) {
        append_nested(nested.items(), type, bytes);
        return offset << 32 | (bytes.size() - start - offset);
      });
}

void set_null_bit(std::size_t bits, std::size_t index, std::string& bytes) {
  bytes[bits + index / 8] = static_cast<char>(bytes[bits + index / 8] | 1 << index % 8);
}

/// The items of one part: an array's elements, or a map's keys or values.
void append_array(const std::vector<Value>& items, const DataType& type, std::size_t part, std::string& bytes) {
  const std::size_t start = bytes.size(), stride = type.fields().size(), width = slot_size(type.part(part));
  const std::uint64_t count = items.size() / stride;
  const std::size_t slots = start + kWordSize + null_bits_size(count);
  bytes.resize(slots + (count * width + kWordSize - 1) / kWordSize * kWordSize);
  std::memcpy(&bytes[start], &count, kWordSize);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t word = word_for(items[i * stride + part], type.part(part), start, bytes);
    if (is_null(items[i * stride + part])) set_null_bit(start + kWordSize, i, bytes);
    std::memcpy(&bytes[slots + i * width], &word, width);
  }
}

void append_nested(const std::vector<Value>& items, const DataType& type, std::string& bytes) {
  if (type.kind == Kind::Struct) return append_unsafe_row(items, type.fields(), bytes);
  if (type.kind == Kind::Map) bytes.append(kWordSize, '\0');
  for (std::size_t part = 0; part < type.fields().size(); ++part) append_array(items, type, part, bytes);
}

}  // namespace

void append_unsafe_row(std::span<const Value> values, std::span<const StructField> fields, std::string& bytes) {
  const std::size_t start = bytes.size();
  const std::size_t words = start + null_bits_size(values.size());
  bytes.resize(words + values.size() * kWordSize);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t word = word_for(values[i], fields[i].type, start, bytes);
    if (is_null(values[i])) set_null_bit(start, i, bytes);
    if (fields[i].type.is_wide_decimal()) bytes.append(2 * kWordSize, '\0');
    std::memcpy(&bytes[words + i * kWordSize], &word, kWordSize);
  }
}

double bytes_beyond_field(const Value& value, const DataType& type) {
  std::string bytes;
  word_for(value, type, 0, bytes);
  return static_cast<double>(bytes.size());
}

double nested_size(const DataType& type, double length, std::span<const double> beyond) {
  constexpr double kWord = kWordSize;
  const bool is_struct = type.kind == Kind::Struct;
  double size = is_struct ? static_cast<double>(null_bits_size(beyond.size())) : type.kind == Kind::Map ? kWord : 0;
  for (std::size_t i = 0; i < beyond.size(); ++i) {
    const auto slot = static_cast<double>(slot_size(type.part(i)));
    size += is_struct ? kWord + beyond[i]
                      : kWord * (1 + std::ceil(length / 64) + std::ceil(length * slot / kWord)) + length * beyond[i];
  }
  return size;
}

}  // namespace joinsim::profile
