#include <fmt/format.h>

#include <cmath>

#include "report/charts.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "report/words.h"

namespace joinsim::report {

Figure cost_figure(const std::vector<advise::SizeOption>& curve) {
  constexpr int kMarks = 5;
  constexpr double kMargin = 1.1;
  if (curve.size() < 2 || curve.front().seconds.value <= 0) return {};
  const double first = curve.front().seconds.value / kMargin, span = curve.back().seconds.value * kMargin / first;
  const double top = curve.front().price * kMargin;
  Plot plot(280);
  for (int i = 0; i <= kMarks; ++i) {
    const double share = 1.0 * i / kMarks;
    plot.mark_up(share, cost_or_blank(top * share));
    if (i < kMarks) plot.mark_across(share, format_duration(Seconds(first * std::pow(span, share))));
  }
  Line line{{}, Ink::Series1};
  for (const advise::SizeOption& option : curve)
    line.points.push_back(plot.at(std::log(option.seconds.value / first) / std::log(span), option.price / top));
  plot.add(line);
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const advise::SizeOption& option = curve[i];
    const Point at = line.points[i];
    plot.add(Dot{at, option.is_chosen ? Ink::Series2 : Ink::Series1,
                 fmt::format("{}: {}, {}", option.size ? cluster_text(*option.size) : "as it is",
                             format_duration(option.seconds), cost_or_blank(option.price))});
    if (option.is_chosen) plot.add(Label{{at.x, at.y + 20}, "chosen", Label::Anchor::Middle, true});
  }
  return {"Cost against time, which is on a logarithmic scale", plot.take()};
}

}  // namespace joinsim::report
