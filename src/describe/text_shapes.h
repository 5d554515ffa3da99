#pragma once

#include <span>
#include <string_view>

// What a column's distinct texts look like, whatever its name says. Each takes at least one text.
namespace joinsim::describe {

using Texts = std::span<const std::string_view>;

/// Some are e-mail addresses, IP addresses, phone or card numbers, links or tokens, or many are street addresses.
bool look_private(Texts texts);
/// Many hold a common given name or a title such as Dr. Among places, which are often named after people, only a
/// given name with more words after it counts.
bool look_like_people(Texts texts, bool are_places);
bool look_like_prose(Texts texts);

/// Y and N, true and false.
bool are_flags(Texts texts);
bool are_dates(Texts texts);
/// Codes too short to be a name, ranges such as 100-200, or mostly words such as "shipped" and "France".
bool are_plainly_categories(Texts texts);

}  // namespace joinsim::describe
