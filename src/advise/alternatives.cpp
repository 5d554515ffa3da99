#include "advise/alternatives.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conf/grammar.h"
#include "scenario/columns.h"
#include "scenario/merge_sources.h"

namespace joinsim::advise {
namespace {

namespace guess = scenario::guess;
using Alternatives = std::vector<Alternative>;

constexpr std::array kHalfAndDouble{0.5, 2.0};
constexpr double kFewValues = 10;

class AlternativesTo {
  using Unit = OtherFigure::Unit;

 public:
  AlternativesTo(const std::string& key, const Trial& trial)
      : key_(key), scenario_(trial.prepared.scenario), prediction_(trial.prediction) {}

  Alternatives operator()(const guess::Heap& heap) const { return capacities(heap.size, 0.3); }
  Alternatives operator()(const guess::DiskSpace& disk) const { return capacities(disk.size, 0.5); }
  Alternatives operator()(const OneOf<guess::ObjectStore, guess::DirectCommit> auto&) const { return {}; }
  Alternatives operator()(const guess::ExecutorCores& each) const { return counts({2 * each.cores}); }
  Alternatives operator()(const guess::Executors& all) const { return counts({all.count / 2, 2 * all.count}); }

  Alternatives operator()(const guess::Rows& guessed) const { return amounts(guessed.table, guessed.rows, Unit::Rows); }

  /// With the rows known, the size on disk flips a plan only near the broadcast threshold, allowing for pruned columns.
  Alternatives operator()(const guess::Size& guessed) const {
    constexpr double kMostPruning = 100;
    const Bytes threshold = scenario_.conf.get(spark::kBroadcastThreshold);
    if (guessed.size * 2 <= threshold || guessed.size / 2 >= threshold * kMostPruning) return {};
    return amounts(guessed.table, guessed.size.value, Unit::Bytes);
  }

  Alternatives operator()(const guess::MoreColumns& guessed) const {
    const scenario::Table& table = *scenario_.find(guessed.table);
    Alternatives others;
    if (table.rows_given && table.size_given) return others;
    for (const double factor : kHalfAndDouble) {
      others.push_back({{guessed.count * factor, Unit::Columns},
                        fmt::format(R"({{"count": {}, "width": {}}})", guessed.count * factor, guessed.width)});
    }
    return others;
  }

  /// Nothing but its name says whether a column holds a few categories or a value for each row. Constants in the query
  /// and the calendar narrow that down.
  Alternatives operator()(const guess::Range& range) const {
    const double now = column(range.column).distinct;
    if (range.fits_constants) return distinct_values(range.column, {now * 10});
    if (range.type.kind == Kind::Date) return distinct_values(range.column, {kFewValues, now * 10});
    return few_or_unique(range.column);
  }
  Alternatives operator()(const guess::Texts& texts) const { return few_or_unique(texts.column); }

  Alternatives operator()(const guess::Identifier& id) const {
    return distinct_values(id.column, {scenario_.find(id.column.table)->rows / kFewValues, kFewValues});
  }

  Alternatives operator()(const guess::TestedTexts& tested) const {
    const auto count = static_cast<double>(tested.texts.size());
    Alternatives others;
    for (const double share : {tested.share / 10, tested.share * std::min(5.0, 0.9 / (tested.share * count))}) {
      const double room = tested.share * count + column(tested.column).pattern_share();
      const auto change = [name = tested.column, share = std::min(share, room / count)](scenario::Scenario& scenario) {
        for (auto& value : scenario.find(name.table)->find_part(name.column)->values) value.second = share;
      };
      others.push_back({{share, Unit::ShareOfRows}, change});
    }
    return others;
  }

  Alternatives operator()(const guess::FilterShare& filter) const {
    Alternatives others;
    for (const double share : {0.01, 1.0}) {
      others.push_back({{share, Unit::ShareOfRows},
                        [filter, share](scenario::Scenario& scenario) { scenario.filters[filter.condition] = share; }});
    }
    return others;
  }

  Alternatives operator()(const guess::GrowingColumn& /*column*/) const { return {}; }
  Alternatives operator()(const guess::ListLength& list) const {
    Alternatives others;
    for (const double length : {1.0, list.length * 10})
      others.push_back({{length, Unit::Count}, fmt::format("{}", length)});
    return others;
  }

  Alternatives operator()(const guess::OneConnection&) const { return counts({32}); }
  Alternatives operator()(const guess::MergeKey& key) const {
    const auto change = [key](scenario::Scenario& scenario) {
      scenario::match_newest_rows(*scenario.find(key.table), *scenario.find(key.target));
    };
    const double rows = scenario_.find(key.table)->rows;
    if (!(rows < scenario_.find(key.target)->rows)) return {};
    return {{{rows, Unit::NewestRows}, change}};
  }

  // Speeds and counts of files move the time smoothly, which the range covers.
  Alternatives operator()(const guess::NearestRelease&) const { return {}; }
  Alternatives operator()(const guess::LocalCores&) const { return {}; }
  Alternatives operator()(const guess::Speed&) const { return {}; }
  Alternatives operator()(const guess::ExecutorStartup&) const { return {}; }
  Alternatives operator()(const guess::Files&) const { return {}; }
  Alternatives operator()(const guess::OrdinaryColumns&) const { return {}; }
  Alternatives operator()(const OneOf<guess::Format, guess::ColumnsOfTarget> auto&) const { return {}; }
  // These are no figures. They count where they leave no rows.
  Alternatives operator()(const guess::UniqueKey&) const { return {}; }
  Alternatives operator()(const guess::ForeignKey&) const { return {}; }
  Alternatives operator()(const guess::CompositeKey&) const { return {}; }
  Alternatives operator()(const guess::EvenFlag&) const { return {}; }
  Alternatives operator()(const guess::HotKeyPartner&) const { return {}; }
  Alternatives operator()(const guess::KeysMeet&) const { return {}; }
  Alternatives operator()(const guess::Today&) const { return {}; }
  Alternatives operator()(const guess::KeepsValuesApart&) const { return {}; }

 private:
  [[nodiscard]] const scenario::Column& column(const scenario::ColumnName& name) const {
    return *scenario_.find(name.table)->find_part(name.column);
  }

  /// Capacity never changes a plan, and changes the outcome only once this share of it is used.
  [[nodiscard]] Alternatives capacities(Bytes size, double near) const {
    const bool is_near = std::ranges::any_of(prediction_.margins, [&](const sim::Margin& margin) {
      return margin.setting == key_ && margin.is_fatal() && margin.used > near * margin.limit;
    });
    Alternatives others;
    if (!is_near) return others;
    for (const double factor : kHalfAndDouble)
      others.push_back({{size.value * factor, Unit::Bytes}, spark_size(size * factor)});
    return others;
  }

  static Alternatives counts(std::initializer_list<int> values) {
    Alternatives others;
    for (const int value : values) others.push_back({{static_cast<double>(value), Unit::Count}, std::to_string(value)});
    return others;
  }

  /// Where the unnamed columns are assumed, their alternatives already halve and double a table's rows or size.
  [[nodiscard]] Alternatives amounts(const std::string& name, double amount, Unit unit) const {
    const scenario::Table& table = *scenario_.find(name);
    Alternatives others;
    if (!table.more_columns_given) return others;
    for (const double factor : kHalfAndDouble)
      others.push_back({{amount * factor, unit}, fmt::format("{:.0f}", amount / table.scale * factor)});
    return others;
  }

  [[nodiscard]] Alternatives few_or_unique(const scenario::ColumnName& name) const {
    return distinct_values(name, {scenario_.find(name.table)->rows, kFewValues});
  }

  [[nodiscard]] Alternatives distinct_values(const scenario::ColumnName& name,
                                             std::initializer_list<double> counts) const {
    const scenario::Column& guessed = column(name);
    Alternatives others;
    if (guessed.pattern != scenario::Pattern::Drawn && guessed.pattern != scenario::Pattern::Sequence) return others;
    const double room = std::floor((scenario::type_limit(guessed.type) - guessed.min) / guessed.step);
    for (const double wanted : counts) {
      const double distinct = std::max(1.0, std::min(wanted, room));
      if (distinct == guessed.distinct) continue;
      others.push_back({{distinct, Unit::DistinctValues}, [name, distinct](scenario::Scenario& scenario) {
                          scenario::Table& table = *scenario.find(name.table);
                          table.find_part(name.column)->pattern = scenario::Pattern::Drawn;
                          table.find_part(name.column)->distinct = distinct;
                          scenario::measure_range(*table.find_part(name.column), table.rows);
                        }});
    }
    return others;
  }

  const std::string& key_;
  const scenario::Scenario& scenario_;
  const sim::Prediction& prediction_;
};

}  // namespace

std::vector<Alternative> alternatives_to(const scenario::Assumption& assumption, const Trial& trial) {
  return std::visit(AlternativesTo(assumption.key, trial), assumption.guess);
}

}  // namespace joinsim::advise
