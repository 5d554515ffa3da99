#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace joinsim {

/// Bad input. `what()` is the whole message: where, what is wrong, and the likely fix.
class InputError : public std::runtime_error {
 public:
  /// `place` is a key or a position, and `excerpt` the lines that point at it. Any but `problem` may be empty.
  InputError(const std::string& place, const std::string& problem, const std::string& fix = "",
             const std::string& excerpt = "");

  /// An error at a byte offset of `text`, with its line, column and a caret. `what_text` names the text: "query".
  static InputError at(std::string_view what_text, std::string_view text, std::size_t offset,
                       const std::string& problem, const std::string& fix = "");

  /// The same error, placed inside a file or a variant.
  [[nodiscard]] InputError inside(const std::string& outer) const;

  /// The innermost place, for an editor to point at.
  struct Spot {
    std::string place;                 // a key, or the name of a text
    std::size_t line = 0, column = 0;  // in that text, from 1 and in characters; 0 for a key
  };
  [[nodiscard]] const Spot& spot() const { return *spot_; }

 private:
  InputError(const std::string& message, std::shared_ptr<const Spot> spot)
      : std::runtime_error(message), spot_(std::move(spot)) {}

  std::shared_ptr<const Spot> spot_;  // shared, since copying an exception must not throw
};

/// The result of `work`, with `place` put in front of any InputError that it throws.
template <typename Work>
auto within(const std::string& place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw error.inside(place);
  }
}

}  // namespace joinsim
