#include "report/report.h"

#include "report/json_parts.h"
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

Report combined(const std::vector<std::pair<std::string, Report>>& named, bool are_inputs) {
  const std::string kind = are_inputs ? "input" : "variant";
  Page page{.title = "joinsim: every " + kind};
  std::vector<std::shared_ptr<const Json>> parts;
  for (const auto& [name, report] : named) {
    page.add(Heading{are_inputs ? name : "Variant " + name});
    page.blocks.insert(page.blocks.end(), report.page.blocks.begin(), report.page.blocks.end());
    page.sheet.header = report.page.sheet.header;
    page.sheet.header.insert(page.sheet.header.begin(), kind);
    for (auto row : report.page.sheet.rows) {
      row.insert(row.begin(), name);
      page.sheet.rows.push_back(std::move(row));
    }
    Json json = *report.json;
    json["input"] = name;
    parts.push_back(shared(std::move(json)));
  }
  return {std::move(page), json_array(parts)};
}

}  // namespace joinsim::report
