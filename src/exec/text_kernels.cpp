#include "exec/text_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "data/byte_masks.h"

namespace joinsim::exec {
namespace {

using data::Text;

/// The text before the first `%` of a pattern, between each two, and after the last.
std::vector<std::string_view> literal_parts(std::string_view pattern) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = pattern.find('%')) != std::string_view::npos; pattern.remove_prefix(end + 1))
    parts.push_back(pattern.substr(0, end));
  parts.push_back(pattern);
  return parts;
}

/// As find(), which stops at every byte that starts the part. This tests 16 places at once for its first and last
/// bytes.
std::size_t find_part(std::string_view text, std::string_view part) {
  constexpr std::size_t kStep = sizeof(data::Bytes16);
  if (part.empty() || text.size() < part.size() - 1 + kStep) return text.find(part);
  const auto first = static_cast<signed char>(part.front()), last = static_cast<signed char>(part.back());
  for (std::size_t at = 0, last_at = text.size() - (part.size() - 1) - kStep;; at = std::min(at + kStep, last_at)) {
    const char* const start = text.data() + at;
    std::uint64_t places =
        data::top_bits((data::load_16_bytes(start) == first) & (data::load_16_bytes(start + part.size() - 1) == last));
    for (; places != 0; places &= places - 1) {
      if (std::memcmp(start + std::countr_zero(places), part.data(), part.size()) == 0)
        return at + std::countr_zero(places);
    }
    if (at == last_at) return std::string_view::npos;
  }
}

bool has_parts_in_order(std::string_view text, std::span<const std::string_view> parts) {
  if (parts.size() == 1) return text == parts[0];
  if (!parts.front().empty() && !text.starts_with(parts.front())) return false;
  text.remove_prefix(parts.front().size());
  for (const std::string_view part : parts.subspan(1, parts.size() - 2)) {
    const std::size_t at = find_part(text, part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return parts.back().empty() || text.ends_with(parts.back());
}

}  // namespace

Column integers_as_texts(const Column& integers) {
  const auto heap = std::make_shared<data::TextHeap>();
  Column out{kString, integers.size, data::allocate(integers.size * sizeof(Text)), integers.nulls, heap};
  const bool is_long = integers.type == kLong;
  for (std::size_t i = 0; i < out.size; ++i) {
    const fmt::format_int digits(is_long ? integers.as<std::int64_t>()[i] : integers.as<std::int32_t>()[i]);
    out.as<Text>()[i] = heap->add({digits.data(), digits.size()});
  }
  return out;
}

std::optional<Column> concatenation(const std::vector<Column>& parts) {
  constexpr std::size_t kLongest = 4096, kPadding = 16;
  const auto heap = std::make_shared<data::TextHeap>();
  Column out = Column::make(kString, parts[0].size, true);
  out.texts = heap;
  std::array<char, kLongest + kPadding> whole{};
  for (std::size_t i = 0; i < out.size; ++i) {
    std::size_t length = 0;
    bool is_null = false;
    for (const Column& part : parts) {
      const std::string_view text = part.as<Text>()[i].view();
      if (length + text.size() > kLongest) return std::nullopt;
      length += text.copy(whole.data() + length, text.size());
      is_null |= part.is_null(i);
    }
    out.as<Text>()[i] = heap->add_padded({whole.data(), is_null ? 0 : length});
    out.null_flags()[i] = is_null;
  }
  out.drop_unused_nulls();
  return out;
}

void mark_equal_texts(std::span<const Text> texts, Text wanted, Flag* __restrict flags) {
  if (wanted.is_inline()) {
    for (std::size_t i = 0; i < texts.size(); ++i) flags[i] |= texts[i].word == wanted.word;
    return;
  }
  // Listing those of the right length first spares a branch that cannot be predicted.
  std::array<Row, kBatchRows> alike;
  data::for_each_batch(0, texts.size(), [&](std::size_t first, std::size_t size) {
    std::size_t count = 0;
    for (std::size_t i = first; i < first + size; ++i) {
      alike[count] = i;
      count += static_cast<std::uint16_t>(texts[i].word ^ wanted.word) == 0 ? 1 : 0;
    }
    for (const Row row : std::span(alike).first(count)) flags[row] |= texts[row] == wanted;
  });
}

std::optional<Column> ascii_substrings(const Column& texts, std::int64_t start, std::int64_t length) {
  if (start < 0 || length < 0) return std::nullopt;
  const auto skipped = static_cast<std::size_t>(std::max<std::int64_t>(start - 1, 0));
  const auto heap = std::make_shared<data::TextHeap>();
  Column out{kString, texts.size, data::allocate(texts.size * sizeof(Text)), texts.nulls, heap};
  for (std::size_t i = 0; i < out.size; ++i) {
    const std::string_view read = texts.as<Text>()[i].view().substr(0, skipped + length);
    if (std::ranges::any_of(read, [](char byte) { return (byte & 0x80) != 0; })) return std::nullopt;
    out.as<Text>()[i] = heap->add(read.substr(std::min(skipped, read.size())));
  }
  return out;
}

std::optional<Column> likeness(const Column& texts, const Column& patterns) {
  const std::span<const Text> all(patterns.as<Text>(), patterns.size);
  if (all.empty() || patterns.nulls || all[0].view().find_first_of("_\\") != std::string_view::npos ||
      std::ranges::any_of(all, [&](const Text& pattern) { return pattern.word != all[0].word; })) {
    return std::nullopt;
  }
  const std::vector<std::string_view> parts = literal_parts(all[0].view());
  Column out{kBoolean, texts.size, data::allocate(texts.size), texts.nulls};
  for (std::size_t i = 0; i < out.size; ++i) out.as<Flag>()[i] = has_parts_in_order(texts.as<Text>()[i].view(), parts);
  return out;
}

}  // namespace joinsim::exec
