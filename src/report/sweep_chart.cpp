#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "report/characters.h"
#include "report/charts.h"
#include "report/phrases.h"
#include "report/plot.h"

namespace joinsim::report {
namespace {

constexpr double kFailureStrip = 0.045;  // of the plot's height

struct Curve {
  std::string name;
  std::vector<const advise::SweepPoint*> points;
};

std::vector<Curve> curves_along(const advise::Sweep& sweep, std::size_t along) {
  std::vector<Curve> curves;
  for (const auto& point : sweep.points) {
    std::vector<std::string> others;
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
      if (axis != along) others.push_back(sweep.axes[axis].key + '=' + axis_text(sweep.axes[axis], point.values[axis]));
    }
    const std::string name = joined(others, ", ");
    const auto curve = std::ranges::find(curves, name, &Curve::name);
    if (curve != curves.end()) {
      curve->points.push_back(&point);
    } else if (curves.size() < kSeriesInks.size()) {
      curves.push_back({name, {&point}});
    }
  }
  return curves;
}

/// The vertical axis: linear from zero, or logarithmic when the times lie far apart.
class TimeScale {
 public:
  explicit TimeScale(const std::vector<Curve>& curves) {
    constexpr double kShortest = 1e-3, kFarApart = 30;
    double least = INFINITY, most = kShortest;
    for (const auto& curve : curves) {
      for (const auto* point : curve.points) {
        if (point->outcome != sim::Outcome::Ok) continue;
        least = std::min(least, std::max(point->seconds.value, kShortest));
        most = std::max(most, point->seconds.value);
      }
    }
    bottom_ = most > least * kFarApart ? least / 2 : 0;
    const auto fails = [](const Curve& curve) {
      return std::ranges::any_of(curve.points, [](const auto* point) { return point->outcome != sim::Outcome::Ok; });
    };
    // The curves stay beneath the strips of failures.
    const double room =
        1 - (curves.size() > 1 ? kFailureStrip * static_cast<double>(std::ranges::count_if(curves, fails)) : 0);
    top_ = bottom_ > 0 ? bottom_ * std::pow(most * 1.3 / bottom_, 1 / room) : most * 1.08 / room;
  }

  [[nodiscard]] bool is_logarithmic() const { return bottom_ > 0; }

  [[nodiscard]] double up(double seconds) const {
    return is_logarithmic() ? std::log(std::max(seconds, bottom_) / bottom_) / std::log(top_ / bottom_)
                            : seconds / top_;
  }

  void mark(Plot& plot) const {
    constexpr int kMarks = 5;
    for (int i = 0; i <= kMarks; ++i) {
      const double seconds = is_logarithmic() ? time_step(bottom_ * std::pow(top_ / bottom_, 1.0 * i / kMarks), 1)
                                              : i * time_step(top_, kMarks);
      if (seconds <= top_) plot.mark_up(up(seconds), time_mark(seconds));
    }
  }

 private:
  double bottom_ = 0, top_ = 1;
};

void draw_curve(Plot& plot, const Curve& curve, Ink ink, const TimeScale& scale, double step) {
  constexpr std::size_t kMostDots = 60;
  Line line{{}, ink};
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    const advise::SweepPoint& point = *curve.points[i];
    if (point.outcome != sim::Outcome::Ok) {
      if (!line.points.empty()) plot.add(std::exchange(line, Line{{}, ink}));
      continue;
    }
    line.points.push_back(plot.at((static_cast<double>(i) + 0.5) * step, scale.up(point.seconds.value)));
    if (curve.points.size() > kMostDots) continue;
    plot.add(Dot{line.points.back(), ink,
                 fmt::format("{}: {}, {}", joined(point.values, ", "), format_duration(point.seconds), point.plan)});
  }
  plot.add(std::move(line));
}

/// Each curve that fails somewhere has a strip of its own under the plot's top, hatched at those values.
bool mark_failures(Plot& plot, const std::vector<Curve>& curves, std::size_t values) {
  const auto across = [&](std::size_t i) { return static_cast<double>(i) / static_cast<double>(values); };
  double top = 1;
  for (std::size_t number = 0; number < curves.size(); ++number) {
    const auto& points = curves[number].points;
    const auto fails = [&](std::size_t i) { return i < points.size() && points[i]->outcome != sim::Outcome::Ok; };
    const double height = curves.size() == 1 ? 1 : kFailureStrip;
    bool has_failure = false;
    for (std::size_t end = 0; end < values; ++end) {
      const std::size_t first = end;
      while (fails(end)) ++end;
      if (end == first) continue;
      has_failure = true;
      plot.fill(across(first), across(end), top - height * (curves.size() == 1 ? 1 : 0.8), top, Ink::Failure,
                curves[number].name);
      const double middle = top - height * 0.4;
      if (curves.size() > 1)
        plot.add(Line{{plot.at(across(first), middle), plot.at(across(end), middle)}, kSeriesInks[number]});
    }
    if (has_failure) top -= height;
  }
  return top < 1;
}

}  // namespace

Figure sweep_figure(const advise::Sweep& sweep) {
  constexpr std::size_t kMostMarks = 9;
  if (sweep.points.size() < 2) return {};
  const auto axis = std::ranges::max_element(
      sweep.axes, {}, [](const advise::SweepAxis& one) { return std::pair(!one.numbers.empty(), one.values.size()); });
  const std::vector<Curve> curves = curves_along(sweep, axis - sweep.axes.begin());
  const std::size_t values = axis->values.size();
  const double step = 1 / static_cast<double>(values);
  const TimeScale scale(curves);

  Plot plot(280);
  scale.mark(plot);
  const bool shaded = mark_failures(plot, curves, values);
  for (std::size_t i = 0; i < values; i += (values + kMostMarks - 1) / kMostMarks) {
    plot.mark_across((static_cast<double>(i) + 0.5) * step, shortened(axis_text(*axis, axis->values[i]), 12));
  }
  for (std::size_t i = 0; i < curves.size(); ++i) {
    draw_curve(plot, curves[i], kSeriesInks[i], scale, step);
    if (!curves[i].name.empty()) plot.explain(kSeriesInks[i], curves[i].name, true);
  }
  if (shaded) plot.explain(Ink::Failure, curves.size() > 1 ? "the curve drawn in it fails here" : "fails", false);
  return {fmt::format(
              "Time{} against {}{}", scale.is_logarithmic() ? ", on a logarithmic scale," : "", axis->key,
              curves.size() * values < sweep.points.size() ? fmt::format(": the first {} curves", curves.size()) : ""),
          plot.take()};
}

}  // namespace joinsim::report
