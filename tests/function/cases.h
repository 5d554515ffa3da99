#pragma once

#include <map>
#include <string>
#include <vector>

// The files in tests/function/cases, whose format docs/functions.md gives.
namespace joinsim {

struct FunctionCase {
  std::string place;  // its file and line
  std::string columns, expected;
  std::map<std::string, std::string> section;

  [[nodiscard]] std::string setting(const std::string& name, const std::string& otherwise = "") const {
    return section.contains(name) ? section.at(name) : otherwise;
  }
  [[nodiscard]] std::string query() const { return "SELECT " + columns + " FROM " + setting("from", "one_row"); }
};

std::vector<FunctionCase> function_cases();

}  // namespace joinsim
