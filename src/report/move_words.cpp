#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

namespace moves = advise::moves;
namespace rewrite = advise::rewrite;

std::string purpose_words(advise::Purpose purpose) {
  using enum advise::Purpose;
  switch (purpose) {
    case FitPartitions:
      return "Partitions of this size fit a task's memory and fill the slots evenly, without paying for many tiny "
             "blocks";
    case ChooseBroadcasts: return "It decides which sides Spark broadcasts";
    case CopySlowTasks: return "A copy of a slow task runs on another host";
    case SkipSorts: return "A shuffled hash join needs no sort";
    case Adapt: return "AQE merges small partitions and plans again with measured sizes";
    case ShareHeapWithTasks: return "Tasks get more of the heap before they spill";
    case BroadcastOnceMeasured: return "AQE broadcasts a side once it has measured it";
    case SizeMergedPartitions: return "It sets how large AQE makes merged partitions";
    case HashSmallPartitions: return "AQE drops the sorts when every partition of one side is small";
  }
  return {};
}

std::string barrier_words(advise::SplitBarrier barrier) {
  using enum advise::SplitBarrier;
  switch (barrier) {
    case HandlingOff: return "With AQE's skew handling on, several tasks share the hot partition";
    case NeedsShuffle:
      return "A later operator needs the join's partitioning, so AQE splits only if it may add a shuffle";
    case SizesAveraged: return "Above 2,000 partitions Spark averages block sizes, which hides the hot one from AQE";
    case UnderThreshold: return "The hot partition is too small, once compressed, for the default limits";
  }
  return {};
}

std::string hint_reason(Strategy strategy, const std::string& tables) {
  switch (strategy) {
    case Strategy::Broadcast:
      return fmt::format("Sending {} to every executor spares the other side its shuffle", tables);
    case Strategy::Merge: return "A sort-merge join can spill, so it needs no side to fit in memory";
    case Strategy::ShuffleHash:
    case Strategy::PreferShuffleHash:
      return fmt::format("Each partition of {} fits in memory, so neither side needs sorting", tables);
    case Strategy::NestedLoop:
    case Strategy::NoBroadcastHash: return "It needs no broadcast";
  }
  return {};
}

struct RewriteWords {
  MoveWords operator()(const rewrite::Salt& salt) const {
    return {fmt::format("Salt {} {} ways", salt.hot_keys_only ? "the hot keys" : "every key", salt.ways),
            "Several tasks share the rows of one key"};
  }
  MoveWords operator()(rewrite::SpreadNulls) const {
    return {"Spread the NULL keys", "NULL keys match nothing, so they need not share one task"};
  }
  MoveWords operator()(rewrite::SplitOffNulls) const {
    return {"Split off the NULL keys", "NULL keys match nothing, so they can skip the shuffle"};
  }
  MoveWords operator()(rewrite::BroadcastHotKeys) const {
    return {"Broadcast the hot keys alone", "Rows with a hot key join where they are read, and skip the shuffle"};
  }
  MoveWords operator()(const rewrite::Bins& bins) const {
    return {fmt::format("Use bins {} wide", format_count(bins.width)),
            "An equality on the bin lets Spark compare only rows that are near each other"};
  }
};

MoveWords recipe_words(const rephrase::Recipe& recipe) {
  using enum rephrase::Way;
  const auto title = [&](const char* pattern) { return fmt::format(fmt::runtime(pattern), recipe.of, recipe.by); };
  switch (recipe.way) {
    case SplitOr:
      return {title("Split the OR between {0} and {1} into one join for each equality"),
              "Spark matches rows by a key only where every branch of the condition demands it"};
    case ExplodeArray:
      return {title("Explode {0}, and join {1} on its elements"),
              "An equality on each element replaces a search of every array for every row"};
    case MapLookups:
      return {title("Look up {0} in maps"),
              "A short map inside the query needs no join and no broadcast of its own. Its keys must not repeat"};
    case FilterByKeys:
      return {title("Filter {0} by the keys of {1} first"),
              "A broadcast of the keys drops the rows that cannot match before they are shuffled"};
    case AggregateFirst: return {title("Aggregate {0} before the join"), "The join then meets one row for each group"};
    case SemiJoin:
      return {title("Use a semi join with {0}"),
              "The result depends on whether a row has a match, and not on how many"};
    case AntiJoin:
      return {title("Use an anti join with {0}"),
              "It stops at a row's first match, and builds no pairs only to drop them"};
    case MendKeyCast:
      return {title("Cast {0} to a type that holds every digit of {1}"),
              "It drops the pairs that matched only by rounding, and so changes the result"};
    case RepartitionInput:
      return {fmt::format("Repartition {} into {} parts as it is read", recipe.of, recipe.partitions),
              "Its files make too few tasks to keep the slots busy"};
    case RebalanceWrite:
      return {title(recipe.by.empty() ? "REBALANCE the write to {0}" : "REBALANCE the write to {0} by {1}"),
              "AQE then splits large partitions and merges small ones, so tasks write files of a like size"};
    case AddCache: return {title("Cache {0}"), "Spark otherwise works it out anew for each query that reads it"};
    case DropCache: return {title("Do not cache {0}"), "Filling the cache costs more than its readers save"};
    case JoinWindowTotals:
      return {fmt::format("Compute the window's totals with GROUP BY, and join them back{}",
                          recipe.by.empty() ? "" : " as " + recipe.by),
              "Every task can add up its own part of a group, whereas a window needs the whole group in one task"};
    case DistinctFirst:
      return {title("Drop the repeats of {0} before they are collected"),
              "All tasks then share the work of finding the distinct values of a large group"};
  }
  return {};
}

struct WordsOfMove {
  static std::string set_to(std::string_view key, const std::string& value) {
    return fmt::format("Set {} to {}", key, value);
  }

  MoveWords operator()(const moves::Set& move) const {
    return {set_to(move.setting->key, move.value), purpose_words(move.purpose)};
  }
  MoveWords operator()(const moves::RaiseLimit& move) const {
    return {set_to(move.margin.setting, move.margin.safe_value), words(move.margin)};
  }
  MoveWords operator()(const moves::LetAqeSplit& move) const {
    return {"Let AQE split the skewed partition", barrier_words(move.lifts)};
  }
  MoveWords operator()(const moves::HintJoin& move) const {
    const std::string tables = tables_text(move.tables);
    const std::string where =
        move.is_in_plan ? fmt::format(" in join {}, with {}", move.join, tables_text(move.other_tables)) : "";
    return {fmt::format("Hint {} on {}{}", hint_name(move.strategy), tables, where),
            hint_reason(move.strategy, tables)};
  }
  MoveWords operator()(const moves::RewriteJoin& move) const {
    MoveWords text = std::visit(RewriteWords(), move.how);
    text.title += fmt::format(" in join {}", move.join);
    return text;
  }
  MoveWords operator()(const moves::ReorderJoins&) const {
    return {"Change the order of the joins",
            "Spark joins in the written order, and this one carries fewer bytes from join to join"};
  }
  MoveWords operator()(const moves::Rephrase& move) const { return recipe_words(move.recipe); }
  MoveWords operator()(const moves::Resize& move) const {
    return {"Run on " + cluster_text(move), "Of the clusters that were tried, it is nearest the goal"};
  }
  MoveWords operator()(const moves::CompactFiles& move) const {
    return {fmt::format("Compact {} into {}", move.table, counted(move.files, "file")),
            "Each file has to be listed and opened, however little it holds"};
  }
  MoveWords operator()(moves::DropForcedStrategy) const {
    return {"Drop the forced strategy", "The advice chooses a strategy for each join"};
  }
  MoveWords operator()(const moves::Bucket& move) const {
    const std::string tables = joined(move.tables, " and ", [](const auto& table) { return table.name; });
    return {fmt::format("Bucket {} on the keys of join {}", tables, move.join),
            "Tables that are stored in like buckets join with no shuffle"};
  }
  MoveWords operator()(const moves::RefreshStatistics& move) const {
    return {"Refresh the statistics of " + move.table, "Spark plans with the stored size, however stale"};
  }
  MoveWords operator()(const moves::JoinPartitions&) const {
    return {"Join the Iceberg tables partition by partition", "Tables that are partitioned alike need no shuffle"};
  }
  MoveWords operator()(const moves::BoundMerge& move) const {
    const std::string premise =
        move.is_implied ? "" : fmt::format(", provided that no row ever changes its {}", move.column);
    return {fmt::format("Add each batch's own range of {} to ON{}", move.column, premise),
            fmt::format("Spark then skips the other files of {}. A row outside the range finds no match, so work the "
                        "range out before every run",
                        move.table)};
  }
  MoveWords operator()(const moves::ClusterTable& move) const {
    return {fmt::format("Cluster {} by {}", move.table, move.column),
            "The rows that change then lie in few files, and queries that rely on today's order may skip fewer"};
  }
  MoveWords operator()(const moves::MergeOnRead& move) const {
    return {fmt::format("Switch {} to merge-on-read", move.table),
            "A change then marks the old rows and leaves their files. Readers apply the marks until the table is "
            "compacted"};
  }
  MoveWords operator()(const moves::DivideSource& move) const {
    return {
        fmt::format("Read {} with numPartitions={}, partitionColumn={}, and that column's lowerBound and upperBound",
                    move.table, move.connections, move.column),
        "Each connection then fetches its own stretch, as long as the database keeps up"};
  }
};

/// Options and statements speak for themselves; any other move is named.
std::string how_to_make(const advise::Move& move) {
  const advise::Effect effect = advise::effect_of(move);
  const auto as_conf = [](const advise::Edit& edit) { return fmt::format("--conf {}={}", edit.first, edit.second); };
  const auto as_set = [](const advise::Edit& edit) { return fmt::format("--set '{}={}'", edit.first, edit.second); };
  if (!effect.settings.empty()) return joined(effect.settings, " ", as_conf);
  if (!effect.statements.empty()) return statements_of(move);
  const std::string title = words(move).title;
  if (const std::string code = code_of(move); !code.empty()) return title + '\n' + code;
  return effect.scenario_keys.empty() ? title : title + ": " + joined(effect.scenario_keys, " ", as_set);
}

}  // namespace

MoveWords words(const advise::Move& move) { return std::visit(WordsOfMove(), move); }

MoveWords words(const advise::Change& change) {
  MoveWords text = words(change.move);
  if (change.is_needed_to_grow)
    text.reason += fmt::format(". Without it, the job fails once its tables are {} larger", growth_text());
  return text;
}

std::string instructions(const advise::Fix& fix) {
  if (!fix.runs_to_pay_off) return joined(fix.moves, " ", how_to_make) + (fix.query.empty() ? "" : ":\n" + fix.query);
  return fmt::format("{}; the write pays off after {:.0f} runs", words(fix.moves.front()).title, *fix.runs_to_pay_off);
}

std::string cluster_text(const moves::Resize& size) {
  std::string executors = fmt::format("{} of {} and {}", counted(size.executors, "executor"),
                                      counted(size.cores, "core"), format_size(size.heap));
  if (size.hosts == 0) return executors;
  return fmt::format("{}, with {}", counted(size.hosts, size.instance.empty() ? "host" : size.instance + " host"),
                     executors);
}

std::string code_of(const advise::Move& move) {
  const auto* hint = std::get_if<moves::HintJoin>(&move);
  if (hint == nullptr || !hint->is_in_plan) return "";
  const bool is_table = hint->tables.size() == 1;
  const std::string name = hint_name(hint->strategy), side = hint->side == Side::Left ? "left" : "right";
  const std::string hinted = fmt::format("{}.hint(\"{}\")", side, lower(name));
  return fmt::format("SQL:        SELECT /*+ {}({}) */ ...{}\nDataFrame:  {}.join({}, ...)  # {} reads {}", name,
                     is_table ? quote_name(hint->tables[0]) : "side",
                     is_table ? "" : "  -- with that side as a subquery named side",
                     hint->side == Side::Left ? hinted : "left", hint->side == Side::Left ? "right" : hinted, side,
                     tables_text(hint->tables));
}

std::string statements_of(const advise::Move& move) { return joined(advise::effect_of(move).statements, ";\n"); }

}  // namespace joinsim::report
