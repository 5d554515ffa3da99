#include "function/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "function/unmatched.h"

namespace joinsim::utf8 {
namespace {

/// Takes one character off the text. Negative if it is not valid.
utf8proc_int32_t take_point(std::string_view& text) {
  utf8proc_int32_t point = -1;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
  text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  return point;
}

bool is_cased(char32_t point) {
  const auto category = utf8proc_category(point);
  return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_LT;
}

/// Marks and punctuation inside a word, which do not end it.
bool is_case_ignorable(char32_t point) {
  constexpr std::array kCategories{UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME, UTF8PROC_CATEGORY_CF,
                                   UTF8PROC_CATEGORY_LM, UTF8PROC_CATEGORY_SK};
  return std::ranges::count(kCategories, utf8proc_category(point)) > 0 ||
         std::u32string_view(U"'.:\u00B7\u0387\u2018\u2019\u2024\u2027").find(point) != std::u32string_view::npos;
}

template <typename Iterator>
bool leads_to_letter(Iterator first, Iterator last) {
  const auto found = std::find_if_not(first, last, is_case_ignorable);
  return found != last && is_cased(*found);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool is_valid(std::string_view text) {
  while (!text.empty()) {
    if (take_point(text) < 0) return false;
  }
  return true;
}

void require_valid(std::string_view text) {
  if (!is_ascii(text) && !is_valid(text)) throw Unmatched("text that is not valid UTF-8");
}

std::string_view front(std::string_view text) {
  const unsigned char lead = text.empty() ? 0 : text[0];
  return text.substr(0, lead < 0xC2 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
}

std::int64_t length(std::string_view text) {
  std::int64_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(front(text).size());
  return count;
}

std::size_t offset(std::string_view text, std::int64_t count) {
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) at += front(text.substr(at)).size();
  return at;
}

std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> all;
  for (; !text.empty(); text.remove_prefix(all.back().size())) all.push_back(front(text));
  return all;
}

std::u32string decode(std::string_view text) {
  require_valid(text);
  std::u32string points;
  while (!text.empty()) points += static_cast<char32_t>(take_point(text));
  return points;
}

std::string encode(std::u32string_view points) {
  std::string text;
  for (const char32_t point : points) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(point, bytes.data()));
  }
  return text;
}

std::string upper_case(std::string_view text) {
  if (is_ascii(text)) return upper(text);
  std::u32string result;
  for (const char32_t point : decode(text)) {
    // A letter whose capital is several letters, as that of the sharp s is, also folds to several.
    std::array<utf8proc_int32_t, 4> folded{};
    const auto count = utf8proc_decompose_char(point, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
    if (count > 1 && utf8proc_category(point) != UTF8PROC_CATEGORY_LU) {
      for (int i = 0; i < count; ++i) result += static_cast<char32_t>(utf8proc_toupper(folded.at(i)));
    } else {
      result += static_cast<char32_t>(utf8proc_toupper(point));
    }
  }
  return encode(result);
}

std::string lower_case(std::string_view text) {
  if (is_ascii(text)) return lower(text);
  constexpr char32_t kDottedI = U'\u0130', kSigma = U'\u03A3', kFinalSigma = U'\u03C2';
  const std::u32string points = decode(text);
  std::u32string result;
  for (auto at = points.begin(); at != points.end(); ++at) {
    const bool is_final_sigma = *at == kSigma && leads_to_letter(std::reverse_iterator(at), points.rend()) &&
                                !leads_to_letter(at + 1, points.end());
    result += is_final_sigma ? kFinalSigma : static_cast<char32_t>(utf8proc_tolower(*at));
    if (*at == kDottedI) result += U'\u0307';
  }
  return encode(result);
}

}  // namespace joinsim::utf8
