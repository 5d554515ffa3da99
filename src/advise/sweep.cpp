#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advise/evaluator.h"
#include "advise/jumps.h"
#include "advise/sweep_axis.h"
#include "core/error.h"
#include "core/text.h"
#include "plan/shape.h"

namespace joinsim::advise {
namespace {

using Values = std::vector<std::string>;

/// Two neighbouring values of one axis, between which some property of the result differs.
struct Gap {
  std::size_t axis = 0;
  std::optional<std::size_t> rivals;  // the axis whose fastest value is the property
  Values from;
  std::string to;
  Flip::State before, after;
};

class Sweeper {
 public:
  Sweeper(const scenario::Document& document, const Values& vary, const Context& context)
      : document_(document), evaluator_(context) {
    for (const auto& option : vary) {
      axes_.push_back(parse_axis(option, document));
      sweep_.axes.push_back(axes_.back().points);
      for (auto& stride : strides_) stride *= axes_.back().points.values.size();
      strides_.push_back(1);
      if (strides_[0] * axes_[0].points.values.size() > kMaxSweepPoints)
        throw InputError("--vary", fmt::format("the grid has more than the limit of {} points", kMaxSweepPoints));
    }
    if (axes_.empty()) throw InputError("sweep", "there is nothing to vary", "Add --vary KEY=VALUES");
  }

  Sweep run() {
    constexpr std::size_t kMostGaps = 60;
    sweep_.points.resize(strides_[0] * axes_[0].points.values.size());
    evaluator_.in_parallel(
        sweep_.points.size(), [&](std::size_t index) { sweep_.points[index] = simulate(values_at(index), index == 0); },
        true);
    std::vector<Gap> gaps;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      for (std::size_t index = 0; index < sweep_.points.size() && (axes_[axis].spell || axes_.size() == 1); ++index) {
        if (position(index, axis) + 1 < axes_[axis].points.values.size()) add_gaps(index, axis, gaps);
      }
    }
    std::vector<std::vector<Flip>> flips(gaps.size());
    evaluator_.in_parallel(gaps.size(), [&](std::size_t i) { flips[i] = narrowed(gaps[i], i < kMostGaps); });
    for (const auto& found : flips) sweep_.flips.insert(sweep_.flips.end(), found.begin(), found.end());
    return std::move(sweep_);
  }

 private:
  [[nodiscard]] std::size_t position(std::size_t index, std::size_t axis) const {
    return index / strides_[axis] % axes_[axis].points.values.size();
  }

  [[nodiscard]] Values values_at(std::size_t index) const {
    Values values;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      values.push_back(axes_[axis].points.values[position(index, axis)]);
    return values;
  }

  SweepPoint simulate(const Values& values, bool keeps_remarks = false) {
    scenario::Document document = document_;
    std::vector<std::string> settings;
    try {
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        settings.push_back(axes_[axis].points.key + "=" + values[axis]);
        document = document.with(axes_[axis].points.key, values[axis]);
      }
      const Trial trial = evaluator_.simulate(document);
      if (keeps_remarks) {
        sweep_.subject = trial.subject();
        sweep_.assumptions = trial.assumptions();
        sweep_.warnings = trial.prepared.warnings();
      }
      const sim::Prediction& result = trial.prediction;
      return {values,
              result.outcome,
              result.seconds,
              trial.cost(),
              result.shuffle_bytes,
              result.spill_bytes,
              to_string(shape_of(result.final_plan)),
              loads_of(trial)};
    } catch (const InputError& error) {
      throw error.inside("with " + joined(settings, ", "));
    }
  }

  static Flip::Fastest fastest_of(const std::vector<SweepPoint>& points, std::size_t rivals) {
    const auto best = std::ranges::min_element(points, {}, [](const SweepPoint& point) {
      return std::pair(point.outcome != sim::Outcome::Ok, point.seconds.value);
    });
    return best->outcome == sim::Outcome::Ok ? Flip::Fastest{best->values[rivals]} : Flip::Fastest{};
  }

  [[nodiscard]] Flip::Fastest fastest_at(std::size_t index, std::size_t rivals) const {
    std::vector<SweepPoint> points;
    for (std::size_t i = 0; i < axes_[rivals].points.values.size(); ++i)
      points.push_back(sweep_.points[index + i * strides_[rivals]]);
    return fastest_of(points, rivals);
  }

  void add_gaps(std::size_t index, std::size_t axis, std::vector<Gap>& gaps) const {
    const std::size_t next = index + strides_[axis];
    const auto add = [&](std::optional<std::size_t> rivals, const Flip::State& before, const Flip::State& after) {
      if (before != after)
        gaps.push_back({axis, rivals, sweep_.points[index].values, sweep_.points[next].values[axis], before, after});
    };
    add({}, Flip::Plan{sweep_.points[index].plan}, Flip::Plan{sweep_.points[next].plan});
    add({}, sweep_.points[index].outcome, sweep_.points[next].outcome);
    if (const Axis& own = axes_[axis]; own.spell) {
      const SweepPoint &from = sweep_.points[index], &to = sweep_.points[next];
      const double times = own.read(to.values[axis]) / own.read(from.values[axis]);
      if (const auto cause = times > 0 ? cause_of_jump(from, to, times) : std::nullopt)
        add({}, *cause, load_at(to, *cause));
    }
    for (std::size_t rivals = 0; rivals < axes_.size(); ++rivals) {
      if (rivals != axis && !axes_[rivals].spell && position(index, rivals) == 0)
        add(rivals, fastest_at(index, rivals), fastest_at(next, rivals));
    }
  }

  Flip::State property_at(const Gap& gap, const std::string& value) {
    Values values = gap.from;
    values[gap.axis] = value;
    if (std::holds_alternative<Flip::Plan>(gap.before)) return Flip::Plan{simulate(values).plan};
    if (const auto* load = std::get_if<Flip::Load>(&gap.before)) return load_at(simulate(values), *load);
    if (!gap.rivals) return simulate(values).outcome;
    std::vector<SweepPoint> points;
    for (const auto& rival : axes_[*gap.rivals].points.values) {
      values[*gap.rivals] = rival;
      points.push_back(simulate(values));
    }
    return fastest_of(points, *gap.rivals);
  }

  /// Bisects down to neighbouring values. One gap may hide several flips.
  std::vector<Flip> narrowed(const Gap& gap, bool bisects) {
    constexpr std::size_t kMostFlips = 4;
    const Axis& axis = axes_[gap.axis];
    std::vector<Flip> flips;
    Flip flip{axis.points.key, gap.from[gap.axis], gap.to, gap.before, gap.after};
    for (std::size_t other = 0; other < axes_.size(); ++other) {
      if (other != gap.axis && other != gap.rivals) flip.where.emplace_back(axes_[other].points.key, gap.from[other]);
    }
    // A count of tasks or waves passes every value between its ends.
    if (const auto* load = std::get_if<Flip::Load>(&gap.before);
        load != nullptr && std::abs(load->amount - std::get<Flip::Load>(gap.after).amount) > 2)
      return {flip};
    while (flip.before != gap.after && flips.size() < kMostFlips) {
      while (bisects && axis.spell && axis.read(flip.last_before) > 0 && axis.read(flip.first_after) > 0) {
        const double low = axis.read(flip.last_before), high = axis.read(flip.first_after);
        const std::string middle = axis.spell(std::sqrt(low * high));
        if (!((axis.read(middle) - low) * (high - axis.read(middle)) > 0)) break;
        const Flip::State found = property_at(gap, middle);
        (found == flip.before ? flip.last_before : flip.first_after) = middle;
        if (found != flip.before) flip.after = found;
      }
      flips.push_back(flip);
      std::tie(flip.last_before, flip.first_after, flip.before, flip.after) =
          std::tuple(flip.first_after, gap.to, flip.after, gap.after);
    }
    return flips;
  }

  const scenario::Document& document_;
  Evaluator evaluator_;
  std::vector<Axis> axes_;
  std::vector<std::size_t> strides_;
  Sweep sweep_;
};

}  // namespace

Sweep sweep(const scenario::Document& document, const std::vector<std::string>& vary, const Context& context) {
  return Sweeper(document, vary, context).run();
}

}  // namespace joinsim::advise
