#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

namespace symptom = advise::symptom;

struct UnsplitWords {
  std::string operator()(symptom::Skew::HandlingOff) const { return "AQE's skew handling is off"; }
  std::string operator()(const planner::aqe::SkewLeftWhole& note) const { return "As AQE sees it, " + words(note); }
  std::string operator()(const planner::aqe::SplitNeedsShuffle& note) const { return "As AQE sees it, " + words(note); }
  std::string operator()(symptom::Skew::SizesAveraged) const {
    return "AQE cannot see it, since above 2,000 partitions Spark averages the sizes of blocks under 100 MiB";
  }
  std::string operator()(symptom::Skew::NotTwoShuffles) const {
    return "AQE splits only a join that reads two shuffles of its own";
  }
};

std::string need_words(symptom::SlowStage::Need need) {
  using enum symptom::SlowStage::Need;
  switch (need) {
    case Window: return "its window";
    case Aggregate: return "its aggregate";
    case Join: return "its join";
    case Sort: return "its sort";
    case Write: return "the shuffle before its write";
    case Other: break;
  }
  return "the shuffle before it";
}

struct SlowStageWords {
  using SlowStage = symptom::SlowStage;

  FindingWords operator()(const SlowStage::HeavyKeys& found) const {
    const std::string keys = joined(found.keys, ", ", [](const ExprPtr& key) { return to_plain_string(key); });
    const std::string rows = keys.empty()     ? "every row"
                             : found.of_nulls ? fmt::format("all rows whose `{}` is NULL", keys)
                                              : fmt::format("all rows with the same `{}`", keys);
    return {"skewed stage",
            fmt::format("{} sends {} to one task. The longest takes {}, and on average {} of the {} slots are at work",
                        need_words(found.need), rows, format_duration(found.longest),
                        format_count(std::round(found.busy_slots)), format_count(found.slots)),
            found.of_nulls && found.need == SlowStage::Need::Window
                ? "If the rows with a NULL key need no window, filter them out first and add them back with UNION ALL"
                : ""};
  }
  FindingWords operator()(const SlowStage::FewTasks& found) const {
    return {"few tasks",
            fmt::format("{} only {} for {} slots",
                        found.tables.empty() ? "it has" : "the files of " + tables_text(found.tables) + " make",
                        counted(found.tasks, "task"), format_count(found.slots))};
  }
  FindingWords operator()(const SlowStage::SlowTasks& found) const {
    return {"slow tasks", fmt::format("it waits for a task that takes {}, against a median of {}",
                                      format_duration(found.longest), format_duration(found.median))};
  }
  FindingWords operator()(const SlowStage::WeakKeys& found) const {
    return {"weak keys", fmt::format("join {} tests `{}` on every pair of rows whose keys are equal", found.join,
                                     to_plain_string(found.rest))};
  }
  FindingWords operator()(const SlowStage::DriverBuilds& found) const {
    return {"bottleneck",
            fmt::format("the driver alone spends {} on building its broadcast", format_duration(found.takes))};
  }
  FindingWords operator()(const SlowStage::Busy& found) const {
    return {"bottleneck", fmt::format("it handles {}, and the largest part of its tasks' time, {}, goes to \"{}\"",
                                      counted(found.rows, "row"), format_share(found.share), name_of(found.mostly))};
  }
};

/// A symptom words its own fix only where no move says it better.
struct SymptomWords {
  bool has_fix = false;

  FindingWords operator()(const symptom::LittleHeadroom& found) const {
    return {"headroom", words(found.margin) + ", which leaves little room to grow"};
  }
  FindingWords operator()(const symptom::LimitPassed& found) const { return {"limit", words(found.margin)}; }
  FindingWords operator()(symptom::SideDoesNotFit) const {
    return {"failure", "A join holds a side in memory that does not fit"};
  }
  FindingWords operator()(const IgnoredHint& hint) const { return {"hint", words(hint)}; }
  FindingWords operator()(const symptom::WrongEstimate& found) const {
    const std::string belief = found.believed
                                   ? fmt::format("believes that {} is {}", found.table, format_size(*found.believed))
                                   : "knows no size for " + found.table;
    return {"estimate", fmt::format("Spark {}, and it is {}{}", belief, format_size(found.actual),
                                    has_fix ? "" : "; ANALYZE TABLE would not speed up this query")};
  }
  FindingWords operator()(const symptom::MissedBroadcast& found) const {
    return {"broadcast",
            fmt::format("Join {} shuffles {} of rows to meet {} of {}, which could be broadcast", found.join,
                        format_size(found.large), format_size(found.small), tables_text(found.small_tables))};
  }
  FindingWords operator()(const symptom::Skew& found) const {
    std::string text = found.input_ratio ? fmt::format("{} make one partition of join {} as large as {} others",
                                                       found.of_nulls ? "NULL keys" : "The rows of a hot key",
                                                       found.join, format_count(*found.input_ratio))
                                         : fmt::format(
                                               "A key that repeats on both sides gives one task of join {} most of its "
                                               "output; AQE looks only at input sizes",
                                               found.join);
    if (found.times) {
      text += fmt::format(": its task takes {}, against a median of {}", format_duration(found.times->longest),
                          format_duration(found.times->median));
    }
    if (found.unsplit) text += ". " + std::visit(UnsplitWords(), *found.unsplit);
    return {found.of_nulls ? "nulls" : "skew", text};
  }
  FindingWords operator()(const symptom::Multiplies& found) const {
    return {"multiplies",
            fmt::format("Join {} turns {} and {} rows into {}, because keys repeat on both sides", found.join,
                        format_count(found.left), format_count(found.right), format_count(found.output)),
            "If one match is enough, use a semi join or remove the repeats first"};
  }
  FindingWords operator()(const symptom::MultipliesInTurn& found) const {
    return {
        "multiplies",
        fmt::format("The joins up to join {} turn tables of at most {} rows into {}, because keys repeat at each step",
                    found.join, format_count(found.largest), format_count(found.output)),
        "Remove the repeats from each table, or aggregate it, before it is joined"};
  }
  FindingWords operator()(const symptom::LossyKeyCast& found) const {
    const auto typed = [](const ExprPtr& key) {
      return fmt::format("`{}` ({})", to_plain_string(key), to_string(key->type));
    };
    return {"key cast",
            fmt::format("Join {} compares {} with {} as {}s, so long keys that differ only in their last digits match",
                        found.join, typed(found.left), typed(found.right), to_string(found.compared_as)),
            "Cast one key to the other's type, or both to a decimal that holds every digit"};
  }
  FindingWords operator()(const symptom::NoEquality& found) const {
    return {"no equality", fmt::format("Join {} has no equality, so it compares all {} pairs of rows", found.join,
                                       format_count(found.pairs))};
  }
  FindingWords operator()(const symptom::ShufflesStoredTables& found) const {
    return {"bucketing", fmt::format("Join {} shuffles {} straight from stored tables, on every run", found.join,
                                     format_size(found.shuffled))};
  }
  FindingWords operator()(const symptom::Spill& found) const {
    return {"spill",
            fmt::format("Stage {} spills {} to disk: each of its {} tasks reads {} compressed, which takes about {} in "
                        "memory, where it has room for {}",
                        found.stage, format_size(found.spilled), format_count(found.tasks),
                        format_size(found.read_by_each), format_size(found.unpacked), format_size(found.memory))};
  }
  FindingWords operator()(const symptom::SmallPartitions& found) const {
    return {"small partitions", fmt::format("Stage {} runs {} tasks that read only {} each", found.stage,
                                            format_count(found.tasks), format_size(found.read_by_each))};
  }
  FindingWords operator()(const symptom::LateFilter& found) const {
    return {
        "filter",
        fmt::format("`{}` drops {} of the rows, but only after join {}: Spark cannot move it, as it {}",
                    to_plain_string(found.condition), format_share(found.dropped), found.join,
                    found.is_deterministic ? "reads both sides, or one that the join pads" : "is not deterministic"),
        "If the meaning allows, filter in a subquery before the join"};
  }
  FindingWords operator()(const symptom::LateSelectiveJoin& found) const {
    return {"join order",
            fmt::format("Join {} keeps only {} of its rows, but runs after joins that carry them all", found.join,
                        format_share(found.kept)),
            "Move it earlier; `joinsim tune` prints the SQL"};
  }
  FindingWords operator()(const symptom::NeedlessWork& found) const {
    return {"rewrite", "Other SQL gives the same rows sooner. " + words(advise::moves::Rephrase{found.recipe}).reason};
  }
  FindingWords operator()(const symptom::SmallFiles& found) const {
    const std::string files = fmt::format("{} of about {} each", counted(found.files, "file"), format_size(found.each));
    return {"small files",
            found.table.empty()
                ? fmt::format("The query writes {}, and every later reader must list and open them", files)
                : fmt::format("{} lies in {}", found.table, files)};
  }
  FindingWords operator()(const symptom::RewritesFiles& found) const {
    return {"rewritten files",
            fmt::format(
                "To change {} of {}, Spark rewrites {} ({}){}", counted(found.changed_rows, "row"), found.table,
                counted(found.files, "file"), format_size(found.size),
                has_fix ? ". Merge-on-read spares that, at some cost to readers until the table is compacted" : "")};
  }
  FindingWords operator()(const symptom::ScatteredRows& found) const {
    return {"clustering", fmt::format("The changes to {} reach {} of its {}", found.table, format_count(found.files),
                                      counted(found.table_files, "file"))};
  }
  FindingWords operator()(const symptom::SearchesWholeTable& found) const {
    return {"merge condition",
            fmt::format("The MERGE looks for matches in all of {}, since ON sets no bounds on {}", found.table,
                        found.column),
            fmt::format("If each batch matches only a narrow range of {0}, add that range to ON. Describe the source's "
                        "{0} to see the gain",
                        found.column)};
  }
  FindingWords operator()(const symptom::ShufflesPartitions& found) const {
    return {"partitions",
            fmt::format("Join {} shuffles Iceberg tables that are already partitioned alike", found.join)};
  }
  FindingWords operator()(const symptom::FewConnections& found) const {
    return {"connections", fmt::format("All of {} comes through {}, for {} slots", found.table,
                                       counted(found.connections, "JDBC connection"), format_count(found.slots))};
  }
  FindingWords operator()(const symptom::SlowStage& found) const {
    FindingWords text = std::visit(SlowStageWords(), found.cause);
    text.text = fmt::format("Stage {} ({}) takes {} of the time: {}", found.stage, found.name,
                            format_share(found.share), text.text);
    return text;
  }
};

}  // namespace

FindingWords words(const advise::Finding& finding) {
  FindingWords text = std::visit(SymptomWords{!finding.fix.moves.empty()}, finding.symptom);
  if (text.fix.empty() || !finding.fix.query.empty()) text.fix = instructions(finding.fix);
  return text;
}

std::string words(const advise::Doubt& doubt) {
  using namespace advise::doubt;
  return std::visit(
      Overloaded{[](ModelOfOtherMachine other) -> std::string {
                   if (!other.hosts_are_named)
                     return "the hosts' type is unknown (set cluster.instance, or see `joinsim calibrate`)";
                   return "the cost model was not fitted on your cluster (see `joinsim calibrate`)";
                 },
                 [](RowsAssumed) -> std::string { return "the number or the width of some rows is assumed"; },
                 [](FarFromLog far) {
                   return fmt::format("its work differs from the logged query's by a factor of {}",
                                      format_count(std::round(far.times_the_work)));
                 },
                 [](BeyondMeasurements beyond) {
                   return fmt::format("the job has {} times the rows of any that the model was measured on",
                                      format_count(beyond.times_the_rows));
                 }},
      doubt);
}

}  // namespace joinsim::report
