#pragma once

#include <string>
#include <string_view>

namespace joinsim {

/// A written file's first line, which vouches for the rest, so that a command replaces only what it wrote itself.
struct Seal {
  std::string_view command;
  std::string_view opening, closing;  // what makes the line a comment

  [[nodiscard]] std::string on(std::string_view rest) const;
  [[nodiscard]] bool is_intact_on(std::string_view text) const;
};

}  // namespace joinsim
