#pragma once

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

 private:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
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
