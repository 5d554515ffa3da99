#include "cases.h"

#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <fstream>

namespace joinsim {
namespace {

/// "[ansi=false; zone=Asia/Tokyo]"
std::map<std::string, std::string> section_of(const std::string& line) {
  std::vector<std::string> settings;
  std::map<std::string, std::string> section;
  for (const std::string& setting : boost::split(settings, line.substr(1, line.size() - 2), boost::is_any_of(";")))
    section[boost::trim_copy(setting.substr(0, setting.find('=')))] = setting.substr(setting.find('=') + 1);
  return section;
}

}  // namespace

std::vector<FunctionCase> function_cases() {
  constexpr std::string_view kArrow = "  =>  ";
  std::vector<FunctionCase> cases;
  for (const auto& entry : std::filesystem::directory_iterator(JOINSIM_ROOT "/tests/function/cases")) {
    std::ifstream file(entry.path());
    std::map<std::string, std::string> section;
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      const std::string place = entry.path().filename().string() + ":" + std::to_string(++number);
      const std::size_t arrow = line.find(kArrow);
      if (line.starts_with('[')) {
        section = section_of(line);
      } else if (!line.empty() && !line.starts_with('#')) {
        cases.push_back({place, line.substr(0, arrow),
                         arrow == std::string::npos ? "" : line.substr(arrow + kArrow.size()), section});
      }
    }
  }
  return cases;
}

}  // namespace joinsim
