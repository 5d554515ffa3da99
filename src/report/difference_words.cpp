#include <fmt/format.h>

#include "core/overloaded.h"
#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

using advise::Difference;

/// Its kind, and its figures.
std::pair<std::string, std::string> state_words(const Difference::State& state) {
  using Words = std::pair<std::string, std::string>;
  return std::visit(
      Overloaded{[](std::monostate) { return Words("", "none"); },
                 [](const Difference::Setting& setting) { return Words("setting", setting.value); },
                 [](const Difference::Input& input) {
                   return Words("input", fmt::format("{}, {}, {}", format_size(input.size), counted(input.rows, "row"),
                                                     counted(input.files, "file")));
                 },
                 [](const Difference::Plan& plan) { return Words("plan", joins_in(plan.plan)); },
                 [](const Difference::Stage& stage) {
                   return Words("stage",
                                fmt::format("{}, {}, longest {}{}", format_duration(stage.takes),
                                            counted(stage.tasks, "task"), format_duration(stage.longest_task),
                                            stage.spill.value > 0 ? ", spills " + format_size(stage.spill) : ""));
                 }},
      state);
}

}  // namespace

DifferenceWords words(const Difference& difference) {
  const auto before = state_words(difference.before), after = state_words(difference.after);
  return {before.first.empty() ? after.first : before.first, before.second, after.second};
}

}  // namespace joinsim::report
