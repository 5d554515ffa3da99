#include "playground/controls.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advise/plan_facts.h"
#include "conf/grammar.h"
#include "core/text.h"
#include "plan/print.h"

namespace joinsim::playground {
namespace {

struct Stop {
  std::string value, label;
};

Json control(const std::string& key, const std::string& label, const std::vector<Stop>& stops, std::ptrdiff_t at,
             bool is_list = false) {
  Json json{{"key", key}, {"label", label}, {"stops", Json::array()}, {"at", at}, {"isList", is_list}};
  for (const Stop& stop : stops) json["stops"].push_back({{"value", stop.value}, {"label", stop.label}});
  return json;
}

/// 1, 2, 5, 10 and so on to 500, times each power of `base`, from `least` to `most`.
std::vector<double> ladder(double least, double most, double base = 1000) {
  std::vector<double> amounts;
  for (int power = -1; std::pow(base, power) <= most; ++power) {
    for (const double digits : {1, 2, 5, 10, 20, 50, 100, 200, 500}) {
      const double amount = digits * std::pow(base, power);
      if (amount >= least && amount <= most) amounts.push_back(amount);
    }
  }
  return amounts;
}

std::vector<double> doublings(Bytes least, Bytes most) {
  std::vector<double> amounts{least.value};
  while (amounts.back() < most.value) amounts.push_back(amounts.back() * 2);
  return amounts;
}

/// The present amount is a stop too.
Json slider(const std::string& key, const std::string& label, std::vector<double> amounts, double now,
            Stop (*stop_of)(double)) {
  std::erase_if(amounts, [&](double amount) { return stop_of(amount).label == stop_of(now).label; });
  const auto present = amounts.insert(std::ranges::lower_bound(amounts, now), now);
  std::vector<Stop> stops(amounts.size());
  std::ranges::transform(amounts, stops.begin(), stop_of);
  return control(key, label, stops, present - amounts.begin());
}

Stop count_stop(double count) { return {fmt::format("{:.0f}", count), format_count(count)}; }
Stop size_stop(double bytes) {
  return bytes < 0 ? Stop{"-1", "off"} : Stop{upper(spark_size(Bytes(bytes))) + 'B', format_size(Bytes(bytes))};
}
Stop limit_stop(double bytes) { return std::isinf(bytes) ? Stop{"0", "no limit"} : size_stop(bytes); }
Stop factor_stop(double factor) { return {fmt::format("{:g}", factor), fmt::format("{:g}x", factor)}; }

Json size_slider(const scenario::Scenario& scenario, const scenario::Table& table) {
  const std::string key = "tables." + table.name;
  if (scenario.is_plan || !(table.size_given || table.rows_given))
    return slider(key + ".scale", "Size of " + table.name, ladder(0.01, 1000), table.scale, factor_stop);
  if (!table.size_given)
    return slider(key + ".rows", "Rows of " + table.name, ladder(100, 1e11), table.rows / table.scale, count_stop);
  return slider(key + ".size", "Size of " + table.name, ladder(100 * KiB.value, 10 * TiB.value, 1024),
                table.size.value / table.scale, size_stop);
}

/// A join key of the table that can be given one hot value, and has no other listed.
const scenario::Column* skewable_key(const scenario::Table& table, const NodePtr& plan) {
  for (const auto& [number, node] : advise::joins_of(plan)) {
    for (const Side side : {Side::Left, Side::Right}) {
      if (std::ranges::count(table_names(node->child(side)), table.name) == 0) continue;
      for (const ExprPtr& key : side == Side::Left ? node->as<Join>()->left_keys : node->as<Join>()->right_keys) {
        const Attribute* attribute = as_column(without_cast(key));
        const scenario::Column* column = attribute != nullptr ? table.find(attribute->name) : nullptr;
        if (column != nullptr && column->pattern != scenario::Pattern::Sequence && column->values.size() <= 1 &&
            (column->type == kLong || column->type == kInt || column->type.is_string()))
          return column;
      }
    }
  }
  return nullptr;
}

Json skew_slider(const scenario::Table& table, const scenario::Column& column) {
  std::vector<double> percents{0, 1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90};
  std::erase_if(percents, [&](double percent) { return percent / 100 + column.nulls > 1; });
  const bool has_one = !column.values.empty();
  Json json =
      slider(fmt::format("tables.{}.columns.{}.values", table.name, column.name),
             fmt::format("Share of {} on one {}", table.name, column.name), percents,
             has_one ? column.values[0].second * 100 : 0, [](double percent) {
               return Stop{fmt::format("{:g}%", percent), percent > 0 ? format_share(percent / 100) : "no skew"};
             });
  const std::string hot =
      format_value(has_one ? column.values[0].first : from_number(column.min, column.type, column.width), column.type);
  for (Json& stop : json["stops"]) stop["value"] = stop["value"] == "0%" ? "{}" : Json{{hot, stop["value"]}}.dump();
  return json;
}

void add_table_controls(Json& controls, const advise::Answer& answer) {
  constexpr std::size_t kMostTables = 4;
  const scenario::Scenario& scenario = *answer.subject;
  std::vector<const scenario::Table*> tables;
  for (const scenario::Table& table : scenario.tables) {
    if (!table.is_measured()) tables.push_back(&table);
  }
  std::ranges::stable_sort(tables, std::greater(), &scenario::Table::size);
  tables.resize(std::min(tables.size(), kMostTables));
  const scenario::Column* key =
      tables.empty() || scenario.is_plan ? nullptr : skewable_key(*tables.front(), answer.prediction.initial_plan);
  const Json skew = key != nullptr ? skew_slider(*tables.front(), *key) : Json();
  std::ranges::sort(tables);
  for (const scenario::Table* table : tables) controls.push_back(size_slider(scenario, *table));
  if (key != nullptr) controls.push_back(skew);
}

Json strategy_list(const std::string& now) {
  const std::vector<Stop> stops{{"null", "Spark's choice"},
                                {"broadcast", "broadcast"},
                                {"merge", "sort-merge"},
                                {"shuffle_hash", "shuffled hash"},
                                {"nested_loop", "nested loop"}};
  return control("strategy", "Strategy", stops,
                 now.empty() ? 0 : std::ranges::find(stops, now, &Stop::value) - stops.begin(), true);
}

}  // namespace

Json controls_for(const advise::Answer& answer) {
  const Conf& conf = answer.subject->conf;
  Json controls = Json::array();
  add_table_controls(controls, answer);
  const auto add_size = [&](const Key<Bytes>& key, const char* label, std::vector<double> amounts) {
    controls.push_back(slider(key.name(), label, std::move(amounts), conf.get(key).value, size_stop));
  };
  std::vector<double> thresholds = ladder(MiB.value, 5 * GiB.value, 1024), results = doublings(GiB / 4, GiB * 32);
  thresholds.insert(thresholds.begin(), -1);
  results.push_back(INFINITY);
  add_size(spark::kBroadcastThreshold, "Broadcast threshold", thresholds);
  controls.push_back(slider(spark::kShufflePartitions.name(), "Shuffle partitions", ladder(1, 20'000),
                            conf.get(spark::kShufflePartitions), count_stop));
  if (!conf.is_local()) {
    controls.push_back(
        slider(spark::kExecutorInstances.name(), "Executors", ladder(1, 1000), conf.executors(), count_stop));
    add_size(spark::kExecutorMemory, "Executor memory", doublings(GiB, GiB * 128));
  }
  add_size(spark::kDriverMemory, "Driver memory", doublings(GiB, GiB * 128));
  const double result = conf.get(spark::kMaxResultSize).value;
  controls.push_back(
      slider(spark::kMaxResultSize.name(), "Largest result", results, result > 0 ? result : INFINITY, limit_stop));
  controls.push_back(strategy_list(answer.subject->strategy));
  controls.push_back(control(spark::kAdaptiveEnabled.name(), "AQE", {{"true", "on"}, {"false", "off"}},
                             conf.get(spark::kAdaptiveEnabled) ? 0 : 1, true));
  return controls;
}

}  // namespace joinsim::playground
