#include "report/report.h"

#include "report/json.h"
#include "report/writers.h"

namespace joinsim::report {

std::string render(const Report& report, Style style) {
  switch (style.format) {
    case Format::Text: return write_text(report.page, style.colour);
    case Format::Markdown: return write_markdown(report.page);
    case Format::Csv: return write_csv(report.page.sheet);
    case Format::Html: return write_html(report.page);
    case Format::Json: break;
  }
  return write_json(*report.json);
}

Report combined(const std::vector<std::pair<std::string, Report>>& named) {
  Page page{.title = "joinsim: every variant"};
  std::vector<std::shared_ptr<const Json>> parts;
  for (const auto& [name, report] : named) {
    page.add(Heading{"Variant " + name});
    page.blocks.insert(page.blocks.end(), report.page.blocks.begin(), report.page.blocks.end());
    page.sheet.header = report.page.sheet.header;
    page.sheet.header.insert(page.sheet.header.begin(), "variant");
    for (auto row : report.page.sheet.rows) {
      row.insert(row.begin(), name);
      page.sheet.rows.push_back(std::move(row));
    }
    parts.push_back(report.json);
  }
  return {std::move(page), json_array(parts)};
}

}  // namespace joinsim::report
