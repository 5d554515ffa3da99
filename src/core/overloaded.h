#pragma once

#include <concepts>
#include <utility>
#include <variant>

namespace joinsim {

/// A set of lambdas as one visitor for std::visit.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Lets one case of a visitor name several alternatives: `[](const OneOf<Sort, Limit> auto&)`. No visitor takes a bare
/// `auto`, so a new alternative does not compile until every pass has said what it does with it.
template <typename Alternative, typename... Listed>
concept OneOf = (std::same_as<Alternative, Listed> || ...);

/// Calls the case that takes the variant's alternative, and converts what it returns to `Result`.
template <typename Result = void, typename Variant, typename... Cases>
Result match(Variant&& variant, Cases&&... cases) {
  return std::visit<Result>(Overloaded{std::forward<Cases>(cases)...}, std::forward<Variant>(variant));
}

}  // namespace joinsim
