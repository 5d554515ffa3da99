#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text as characters. As in Spark, a character's first byte alone gives its length.
namespace joinsim::utf8 {

bool is_ascii(std::string_view text);
bool is_valid(std::string_view text);

/// The first character, or nothing of an empty text.
std::string_view front(std::string_view text);
std::int64_t length(std::string_view text);
/// The bytes in the first `count` characters.
std::size_t offset(std::string_view text, std::int64_t count);
std::vector<std::string_view> characters(std::string_view text);

/// These throw Unmatched for text that is not valid.
void require_valid(std::string_view text);
std::u32string decode(std::string_view text);
std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

std::string encode(std::u32string_view points);

}  // namespace joinsim::utf8
