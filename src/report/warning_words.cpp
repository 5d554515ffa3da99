#include <fmt/format.h>

#include "core/text.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

struct WarningWords {
  std::string operator()(const scenario::warning::UnknownSetting& it) const {
    return fmt::format("Spark has no setting '{}' and ignores it{}", it.key,
                       it.meant ? fmt::format(". Did you mean '{}'?", *it.meant) : "");
  }
  std::string operator()(const scenario::warning::SettingOfOtherRelease& it) const {
    return fmt::format("Spark {} has no setting '{}' and ignores it", to_string(it.version), it.key);
  }
  std::string operator()(const scenario::warning::RandomTextKey& it) const {
    return fmt::format(
        "{} is a join key of random text, which matches nothing. Add `unique` or `distinct` to its `width`",
        dotted(it.column));
  }
};

}  // namespace

std::string words(const scenario::Warning& warning) { return std::visit(WarningWords(), warning); }

std::vector<std::string> words(const prepare::Warnings& warnings) {
  std::vector<std::string> lines = words(warnings.of_scenario);
  lines.insert(lines.end(), warnings.of_query.begin(), warnings.of_query.end());
  return lines;
}

std::vector<std::string> warnings_of(const advise::Answer& answer) {
  std::vector<std::string> lines = words(answer.warnings);
  if (answer.has_untried_assumptions) {
    lines.emplace_back(
        "The job is too large to try every assumption, so some that are not marked may also change the result");
  }
  return lines;
}

std::vector<std::string> not_modelled_in(const advise::Answer& answer) {
  std::vector<std::string> lines = answer.prediction.not_modelled;
  if (!answer.unmodelled_settings.empty())
    lines.insert(lines.begin(), "the settings " + joined(answer.unmodelled_settings, ", "));
  return lines;
}

}  // namespace joinsim::report
