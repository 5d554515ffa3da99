#include "advise/move.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/overloaded.h"
#include "core/text.h"
#include "prepare/printed_plan.h"

namespace joinsim::advise {
namespace {

using Reach = Effect::Reach;

Effect effect_of_setting(const Setting& setting, const std::string& value) {
  return {{Dial::Kind::Setting, setting.name()},
          setting.is_startup_only() ? Reach::Restart : Reach::Session,
          {{setting.name(), value}}};
}

/// As under a scenario's `rewrites`.
std::string rewrite_json(const moves::RewriteJoin& move) {
  return std::visit(
      Overloaded{[](const rewrite::Salt& salt) {
                   return fmt::format(R"({{"salt":{},"keys":"{}"}})", salt.ways, salt.hot_keys_only ? "hot" : "all");
                 },
                 [](rewrite::SpreadNulls) -> std::string { return R"({"nulls":"spread"})"; },
                 [](rewrite::SplitOffNulls) -> std::string { return R"({"nulls":"split"})"; },
                 [](rewrite::BroadcastHotKeys) -> std::string { return R"({"broadcast_hot":true})"; },
                 [](const rewrite::Bins& bins) { return fmt::format(R"({{"bins":{:.0f}}})", bins.width); }},
      move.how);
}

struct EffectOf {
  Effect operator()(const moves::Set& move) const { return effect_of_setting(*move.setting, move.value); }

  Effect operator()(const moves::RaiseLimit& move) const {
    const sim::Margin& margin = move.margin;
    if (const Setting* setting = find_setting(margin.setting)) return effect_of_setting(*setting, margin.safe_value);
    return {{Dial::Kind::Setting, margin.setting}, Reach::Restart, {}, {{margin.setting, margin.safe_value}}};
  }

  Effect operator()(const moves::LetAqeSplit& move) const {
    const bool restarts = std::ranges::any_of(
        move.settings, [](const Edit& edit) { return find_setting(edit.first)->is_startup_only(); });
    return {{Dial::Kind::SkewHandling}, restarts ? Reach::Restart : Reach::Session, move.settings};
  }

  Effect operator()(const moves::HintJoin& move) const {
    Effect effect{{Dial::Kind::Hint, move.site}, Reach::Query};
    if (move.is_in_plan) effect.scenario_keys = {prepare::hint_edit(move.join, move.strategy, move.side)};
    return effect;
  }

  Effect operator()(const moves::RewriteJoin& move) const {
    const std::string join = std::to_string(move.join);
    return {{Dial::Kind::Rewrite, join}, Reach::Query, {}, {{"rewrites." + join, rewrite_json(move)}}};
  }

  Effect operator()(const moves::ReorderJoins&) const { return {{Dial::Kind::Order}, Reach::Query}; }

  Effect operator()(const moves::Rephrase& move) const {
    const rephrase::Recipe& recipe = move.recipe;
    return {{Dial::Kind::Phrase,
             fmt::format("{} {} {} {}", static_cast<int>(recipe.way), recipe.of, recipe.by, recipe.occurrence)},
            Reach::Query};
  }

  Effect operator()(const moves::Resize& move) const {
    const int count = move.executors * (move.counted_by == &spark::kCoresMax ? move.cores : 1);
    Effect effect{{Dial::Kind::Cluster},
                  Reach::Restart,
                  {{move.counted_by->name(), std::to_string(count)},
                   {spark::kExecutorCores.name(), std::to_string(move.cores)},
                   {spark::kExecutorMemory.name(), fmt::format("{:.0f}m", move.heap / MiB)}}};
    if (move.hosts > 0)
      effect.scenario_keys = {{"cluster.hosts", std::to_string(move.hosts)}, {"cluster.executors_per_host", "null"}};
    if (!move.instance.empty()) effect.scenario_keys.emplace_back("cluster.instance", move.instance);
    return effect;
  }

  Effect operator()(const moves::CompactFiles& move) const {
    return {.dial = {Dial::Kind::Table, move.table}, .reach = Reach::Table, .statements = {move.statement}};
  }

  Effect operator()(moves::DropForcedStrategy) const {
    return {{Dial::Kind::Strategy}, Reach::Query, {}, {{"strategy", "null"}, {"strategy_join", "null"}}};
  }

  Effect operator()(const moves::Bucket& move) const {
    Effect effect{{Dial::Kind::Table, move.tables.front().name}, Reach::Table};
    for (const auto& [name, keys] : move.tables) {
      effect.statements.push_back(
          fmt::format("CREATE TABLE {0} USING parquet CLUSTERED BY ({2}) INTO {3:.0f} BUCKETS AS SELECT /*+ "
                      "REPARTITION({3:.0f}, {2}) */ * FROM {1}",
                      quote_name(name + "_bucketed"), quote_name(name), joined(keys, ", ", quote_name), move.buckets));
    }
    return effect;
  }

  Effect operator()(const moves::RefreshStatistics& move) const {
    return {.dial = {Dial::Kind::Table, move.table},
            .reach = Reach::Table,
            .statements = {fmt::format("ANALYZE TABLE {} COMPUTE STATISTICS", quote_name(move.table))}};
  }

  Effect operator()(const moves::JoinPartitions& move) const {
    return {{Dial::Kind::Setting, spark::kPreserveDataGrouping.name()}, Reach::Session, move.settings};
  }

  Effect operator()(const moves::BoundMerge& move) const { return {{Dial::Kind::Phrase, move.table}, Reach::Input}; }

  Effect operator()(const moves::ClusterTable& move) const {
    const std::string statement =
        move.format == "delta"
            ? fmt::format("OPTIMIZE {} ZORDER BY ({})", quote_name(move.table), quote_name(move.column))
            : fmt::format(
                  "CALL system.rewrite_data_files(table => {}, strategy => 'sort', sort_order => {}, "
                  "options => map('rewrite-all', 'true'))",
                  quote_string(move.table), quote_string(quote_name(move.column)));
    return {.dial = {Dial::Kind::Table, move.table}, .reach = Reach::Table, .statements = {statement}};
  }

  Effect operator()(const moves::MergeOnRead& move) const {
    const char* properties = move.format == "delta"
                                 ? "'delta.enableDeletionVectors' = 'true'"
                                 : "'write.merge.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', "
                                   "'write.delete.mode' = 'merge-on-read'";
    return {.dial = {Dial::Kind::Table, move.table},
            .reach = Reach::Table,
            .statements = {fmt::format("ALTER TABLE {} SET TBLPROPERTIES ({})", quote_name(move.table), properties)}};
  }

  Effect operator()(const moves::DivideSource& move) const { return {{Dial::Kind::Table, move.table}, Reach::Input}; }
};

}  // namespace

Effect effect_of(const Move& move) { return std::visit(EffectOf(), move); }

}  // namespace joinsim::advise
