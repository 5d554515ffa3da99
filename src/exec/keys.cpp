#include "exec/keys.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <type_traits>

#include "core/random.h"

namespace joinsim::exec {
namespace {

constexpr std::uint64_t kLastWord = std::numeric_limits<std::uint64_t>::max();

/// A long text has no place in a range, so its bytes need not be read.
template <typename Stored>
std::uint64_t placed_word(const Stored& value) {
  return data::word_of(value);
}
std::uint64_t placed_word(const data::Text& text) { return text.word; }

struct WordBounds {
  std::uint64_t lowest = kLastWord, highest = 0, any_bits = 0, all_bits = kLastWord;
};

WordBounds bounds_of(const Column& key, std::size_t begin, std::size_t end) {
  return data::with_storage(key.type, [&]<typename Stored>(Stored) {
    WordBounds bounds;
    const Stored* const values = key.as<Stored>();
    const Flag* const nulls = key.null_flags();
    const auto add = [&bounds](std::uint64_t word) {
      bounds.lowest = std::min(bounds.lowest, word), bounds.highest = std::max(bounds.highest, word);
      bounds.any_bits |= word, bounds.all_bits &= word;
    };
    for (std::size_t row = begin; nulls == nullptr && row < end; ++row) add(placed_word(values[row]));
    for (std::size_t row = begin; nulls != nullptr && row < end; ++row) {
      if (nulls[row] == 0) add(placed_word(values[row]));
    }
    return bounds;
  });
}

/// Nothing if equal words do not prove equal values.
std::optional<KeyCoder::Range> range_of(const Column& key) {
  if (key.type.is_wide_decimal()) return std::nullopt;
  const auto is_long_text = [&](std::uint64_t word) {
    return !key.type.has_fixed_width() && !data::Text{word}.is_inline();
  };
  if (is_long_text(bounds_of(key, 0, std::min(key.size, kBatchRows)).any_bits)) return std::nullopt;
  std::vector<WordBounds> morsels(data::pieces_in(key.size));
  data::for_each_morsel(
      key.size, [&](std::size_t begin, std::size_t end) { morsels[begin / kMorselRows] = bounds_of(key, begin, end); });
  WordBounds all;
  for (const WordBounds& part : morsels) {
    all = {std::min(all.lowest, part.lowest), std::max(all.highest, part.highest), all.any_bits | part.any_bits,
           all.all_bits & part.all_bits};
  }
  if (all.lowest > all.highest) return KeyCoder::Range{};
  if (is_long_text(all.any_bits) || all.highest - all.lowest == kLastWord) return std::nullopt;
  const int shift = std::countr_zero(all.any_bits ^ all.all_bits) % 64;
  return KeyCoder::Range{all.lowest, ((all.highest - all.lowest) >> shift) + 1, shift};
}

/// Each value's place in the range, or `places` for one outside it.
void read_places(const Column& key, KeyCoder::Range range, std::size_t begin, std::size_t count, Code* places) {
  data::with_storage(key.type, [&]<typename Stored>(Stored) {
    const Stored* const values = key.as<Stored>() + begin;
    for (std::size_t i = 0; i < count; ++i)
      places[i] = std::min(std::rotr(placed_word(values[i]) - range.lowest, range.shift), range.places);
  });
}

void encode_hashes(const std::vector<Column>& keys, std::size_t begin, std::size_t count, Code* codes) {
  std::array<std::uint64_t, kBatchRows> words;
  std::fill_n(codes, count, 0);
  for (const Column& key : keys) {
    fetch_texts(key, begin, count);
    data::read_words(key, begin, count, words.data());
    for (std::size_t i = 0; i < count; ++i) codes[i] = scramble(codes[i] ^ words[i]);
  }
  for (std::size_t i = 0; i < count; ++i) codes[i] >>= 1;
}

}  // namespace

KeyCoder::KeyCoder(const std::vector<Column>& build_keys) {
  for (const Column& key : build_keys) {
    const auto range = range_of(key);
    if (!range || __builtin_mul_overflow(no_match_, range->places, &no_match_)) {
      ranges_.clear();
      no_match_ = Code{1} << 63;
      return;
    }
    ranges_.push_back(*range);
  }
}

void KeyCoder::encode(const std::vector<Column>& keys, std::size_t begin, std::size_t count, Code* codes) const {
  is_exact() ? encode_exactly(keys, begin, count, codes) : encode_hashes(keys, begin, count, codes);
  const Code none = no_match_;
  for (const Column& key : keys) {
    if (!key.nulls) continue;
    const Flag* const nulls = key.null_flags() + begin;
    for (std::size_t i = 0; i < count; ++i) codes[i] = std::max(codes[i], none * nulls[i]);
  }
}

void KeyCoder::encode_exactly(const std::vector<Column>& keys, std::size_t begin, std::size_t count,
                              Code* codes) const {
  read_places(keys[0], ranges_[0], begin, count, codes);
  std::array<Code, kBatchRows> places;
  Code combinations = ranges_[0].places;
  for (std::size_t k = 1; k < keys.size(); ++k) {
    const Code radix = ranges_[k].places;
    read_places(keys[k], ranges_[k], begin, count, places.data());
    const Code outside = combinations;
    combinations *= radix;
    for (std::size_t i = 0; i < count; ++i) {
      const Code place = places[i], code = codes[i];
      codes[i] = place == radix || code == outside ? combinations : code * radix + place;
    }
  }
}

int compare_values(const Column& column, Row a, Row b) {
  return data::with_storage(column.type, [&]<typename Stored>(Stored) {
    const Stored &x = column.as<Stored>()[a], &y = column.as<Stored>()[b];
    if constexpr (std::is_same_v<Stored, double>) {
      return (data::word_of(y) < data::word_of(x)) - (data::word_of(x) < data::word_of(y));
    } else if constexpr (std::is_same_v<Stored, data::Text>) {
      return x.word == y.word ? 0 : std::clamp(x.view().compare(y.view()), -1, 1);
    } else {
      return (y < x) - (x < y);
    }
  });
}

std::uint64_t order_word(std::string_view text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text.data(), std::min(text.size(), sizeof word));
  return __builtin_bswap64(word);
}

void read_order_words(const Column& column, std::size_t begin, std::size_t count, std::uint64_t* words) {
  if (!column.type.has_fixed_width()) {
    for (std::size_t i = 0; i < count; ++i) words[i] = order_word(column.as<data::Text>()[begin + i].view());
  } else if (column.type.is_wide_decimal()) {
    const Int128* const digits = column.as<Int128>() + begin;
    for (std::size_t i = 0; i < count; ++i) words[i] = data::word_of(static_cast<double>(digits[i]));
  } else {
    data::read_words(column, begin, count, words);
  }
}

}  // namespace joinsim::exec
