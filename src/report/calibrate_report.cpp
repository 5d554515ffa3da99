#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "report/json_parts.h"
#include "report/logs.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace joinsim::report {
namespace {

Table errors_table(const calibrate::Calibration& calibration) {
  Table table{{{"Query"}}};
  for (const char* title : {"Measured", "Before", "Error", "After", "Error"})
    table.columns.push_back({title, Align::Right});
  for (const auto& query : calibration.queries) {
    const auto error = [&](Seconds predicted) {
      return fmt::format("{:+.0f}%", 100 * (predicted / query.measured - 1));
    };
    table.rows.push_back({query.name, format_duration(query.measured), format_duration(query.before),
                          error(query.before), format_duration(query.after), error(query.after)});
  }
  return table;
}

}  // namespace

Report calibrate_report(const calibrate::Calibration& calibration, const std::string& model_file) {
  Page page{.title = page_title("calibrate", model_file),
            .sheet = {{"query", "measured_seconds", "seconds_before", "seconds_after"}}};
  for (const auto& query : calibration.queries) {
    page.sheet.rows.push_back({query.name, query.measured.value, query.before.value, query.after.value});
  }
  page.add(Verdict{fmt::format("The mean error goes from {} to {}, on queries left out of the fit.",
                               format_share(calibration.error_before), format_share(calibration.error_after)),
                   calibration.is_better() ? Tone::Good : Tone::Caution});
  page.add(Paragraph{calibration.is_better()
                         ? fmt::format("Give any command --model {} to use it.", shell_word(model_file))
                         : fmt::format("The fit is no better, so {} holds the starting model.", model_file)});
  page.add_section("Each query, predicted by a fit that did not see it", errors_table(calibration));
  page.add_section("Costs that the logs could not determine, which follow the starting model",
                   Paragraph{joined(calibration.undetermined, ", ")});
  page.add_section("Not used", list_of(calibration.skipped));
  Json json{{"model", model_file},
            {"error_before", calibration.error_before},
            {"error_after", calibration.error_after},
            {"is_better", calibration.is_better()},
            {"queries", *json_of(page.sheet)},
            {"undetermined", calibration.undetermined},
            {"skipped", calibration.skipped}};
  return {std::move(page), shared(std::move(json))};
}

}  // namespace joinsim::report
