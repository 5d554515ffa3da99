#include "report/examples_report.h"

#include "report/json.h"

namespace joinsim::report {

Report examples_report(const std::vector<std::pair<std::string, std::string>>& examples) {
  Page page{.title = "joinsim example", .sheet = {{"name", "description"}}};
  Table table{{{"Name"}, {"Shows"}}};
  for (const auto& [name, description] : examples) {
    table.rows.push_back({name, description});
    page.sheet.rows.push_back({name, description});
  }
  page.add(Verdict{"Try one with: joinsim example NAME | joinsim compare -"});
  page.add(std::move(table));
  return {page, json_of(page.sheet)};
}

}  // namespace joinsim::report
