#include "plan_lines.h"

#include <map>
#include <regex>
#include <set>

namespace joinsim::cases {

Lines plan_lines(const std::string& tree) {
  static const std::regex kColumn(R"((\w*)#(\d+)L?)");
  const std::vector<std::smatch> columns(std::sregex_iterator(tree.begin(), tree.end(), kColumn), {});
  std::map<std::string, std::set<int>> ids_by_name;
  for (const std::smatch& column : columns) ids_by_name[column[1]].insert(std::stoi(column[2]));

  std::string text;
  for (const std::smatch& column : columns) {
    const std::set<int>& ids = ids_by_name[column[1]];
    text += column.prefix().str() + column[1].str();
    if (ids.size() > 1) text += '#' + std::to_string(std::distance(ids.begin(), ids.upper_bound(std::stoi(column[2]))));
  }
  return lines_of(columns.empty() ? tree : text + columns.back().suffix().str());
}

}  // namespace joinsim::cases
