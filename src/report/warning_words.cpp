#include <fmt/format.h>

#include "core/text.h"
#include "plan/print.h"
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

  std::string operator()(sql::warning::HintWithoutJoin) const {
    return "Spark ignores a join hint that has no join above it";
  }
  std::string operator()(const sql::warning::HintOverridden& it) const {
    return fmt::format("Spark ignores the {} hint: {} on the same side overrides it", hint_name(it.loser),
                       hint_name(it.winner));
  }
  std::string operator()(const sql::warning::HintOnUnknownTable& it) const {
    return fmt::format("Spark ignores the hint {0}({1}): FROM has no table or alias '{1}'. {2}", it.hint, it.table,
                       suggestion(it.table, it.known, "Use one of " + joined(it.known, ", ")));
  }
  std::string operator()(const sql::warning::UnknownHint& it) const {
    return fmt::format("Spark ignores the unknown hint {}. {}", it.hint,
                       suggestion(it.hint, it.known, "It knows " + joined(it.known, ", ")));
  }
  std::string operator()(const sql::warning::ArgumentsDoNotFit& it) const {
    return fmt::format("{}() is taken for an unknown function, since {}", it.function, it.error);
  }
  std::string operator()(const sql::warning::RecursionCut& it) const {
    return fmt::format(
        "The recursion of {} is taken to end within {} levels. They are planned as one query, where Spark runs each "
        "as a job of its own, so the time is rough",
        it.name, it.levels);
  }
  std::string operator()(const sql::warning::ReadsAfterWrite& it) const {
    return fmt::format("The script writes to {} and reads it later. That read is taken to find the rows from before",
                       it.table);
  }
};

struct UnmodelledWords {
  std::string operator()(const sim::unmodelled::FunctionTime& it) const {
    return fmt::format("the time of {0}(), beyond that of one operator (set functions.{0}.time_per_row)", it.name);
  }
  std::string operator()(const sim::unmodelled::JoinOfExtension& it) const {
    return fmt::format("any join that an extension in spark.sql.extensions has for {}() in join {}", it.function,
                       it.join);
  }
  std::string operator()(sim::unmodelled::ShuffleOfRuntimeFilter) const {
    return "the time of a runtime filter's subquery that needs a shuffle";
  }
};

}  // namespace

std::string words(const scenario::Warning& warning) { return std::visit(WarningWords(), warning); }

std::string words(const sql::Warning& warning) { return std::visit(WarningWords(), warning); }
std::string words(const sim::Unmodelled& gap) { return std::visit(UnmodelledWords(), gap); }

std::vector<std::string> words(const prepare::Warnings& warnings) {
  std::vector<std::string> lines = words(warnings.of_scenario), of_query = words(warnings.of_query);
  std::ranges::sort(of_query);
  lines.insert(lines.end(), of_query.begin(), of_query.end());
  return lines;
}

std::vector<std::string> warnings_of(const advise::Answer& answer) {
  std::vector<std::string> lines = words(answer.warnings);
  if (answer.is_cut_short) {
    lines.emplace_back(
        "The job is too large to try every assumption and fix, so some that are not shown may also change the result");
  }
  return lines;
}

std::vector<std::string> not_modelled_in(const advise::Answer& answer) {
  std::vector<std::string> lines = words(answer.prediction.not_modelled);
  if (!answer.unmodelled_settings.empty())
    lines.insert(lines.begin(), "the settings " + joined(answer.unmodelled_settings, ", "));
  return lines;
}

}  // namespace joinsim::report
