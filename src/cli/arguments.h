#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace joinsim::cli {

/// What followed a command's name. Anything that the command does not take throws an InputError.
class Arguments {
 public:
  Arguments(const Command& command, const std::vector<std::string>& words);

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  [[nodiscard]] bool has(const std::string& option) const { return values_.contains(option); }

  /// Every value given, in order.
  [[nodiscard]] std::vector<std::string> all(const std::string& option) const;

  /// The last value given; or else the first of the option's choices, or nothing.
  [[nodiscard]] std::string text(const std::string& option) const;

  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& option, std::int64_t least,
                                                    std::int64_t most) const;

  /// At least 0. It may be typed as a percentage.
  [[nodiscard]] std::optional<double> number(const std::string& option) const;

 private:
  [[nodiscard]] std::vector<std::string> choices_of(const std::string& option) const;
  void check() const;

  const Command& command_;
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace joinsim::cli
