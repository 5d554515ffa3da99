#include "data/nested_bytes.h"

#include <bit>

#include "core/overloaded.h"
#include "data/column.h"

namespace joinsim::data {
namespace {

// What comes next. An end sorts before any further item, and NULL before any value.
constexpr char kEnd = 0, kNullItem = 1, kWholeItem = 2, kRealItem = 3, kDigitsItem = 4, kTextItem = 5, kListItem = 6;
constexpr std::uint64_t kSignBit = 1ULL << 63;

void append_word(std::uint64_t word, std::string& bytes) {
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
}

void append_item(const Value& value, std::string& bytes) {
  match(
      value, [&](std::monostate) { bytes += kNullItem; },
      [&](std::int64_t number) { append_word(word_of(number), bytes += kWholeItem); },
      [&](double number) { append_word(word_of(number), bytes += kRealItem); },
      [&](Int128 digits) {
        append_word(word_of(static_cast<std::int64_t>(digits >> 64)), bytes += kDigitsItem);
        append_word(static_cast<std::uint64_t>(digits), bytes);
      },
      [&](const std::string& text) {
        bytes += kTextItem;
        // A zero in the text is followed by a one, and its end by another zero.
        for (const char c : text) bytes.append({c, '\1'}, 0, c == kEnd ? 2 : 1);
        bytes.append(2, kEnd);
      },
      [&](const Nested& nested) {
        bytes += kListItem;
        for (const Value& item : nested.items()) append_item(item, bytes);
        bytes += kEnd;
      });
}

char take_byte(std::string_view& bytes) {
  const char first = bytes.front();
  bytes.remove_prefix(1);
  return first;
}

std::uint64_t take_word(std::string_view& bytes) {
  std::uint64_t word = 0;
  for (int i = 0; i < 8; ++i) word = word << 8 | static_cast<unsigned char>(take_byte(bytes));
  return word;
}

Value take_item(std::string_view& bytes) {
  switch (take_byte(bytes)) {
    case kWholeItem: return static_cast<std::int64_t>(take_word(bytes) ^ kSignBit);
    case kRealItem: {
      const std::uint64_t word = take_word(bytes);
      return std::bit_cast<double>((word & kSignBit) != 0 ? word ^ kSignBit : ~word);
    }
    case kDigitsItem: {
      const Int128 high = static_cast<std::int64_t>(take_word(bytes) ^ kSignBit);
      return high << 64 | take_word(bytes);
    }
    case kTextItem: {
      std::string text;
      for (char c = take_byte(bytes); c != kEnd || take_byte(bytes) != kEnd; c = take_byte(bytes)) text += c;
      return text;
    }
    case kListItem: {
      std::vector<Value> items;
      while (bytes.front() != kEnd) items.push_back(take_item(bytes));
      bytes.remove_prefix(1);
      return Nested(std::move(items));
    }
    default: return {};
  }
}

}  // namespace

std::string nested_bytes(const Value& value) {
  std::string bytes;
  append_item(value, bytes);
  return bytes;
}

Value nested_value(std::string_view bytes) { return take_item(bytes); }

}  // namespace joinsim::data
