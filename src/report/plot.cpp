#include "report/plot.h"

#include <algorithm>
#include <cmath>

#include "core/units.h"
#include "report/characters.h"

namespace joinsim::report {
namespace {

constexpr double kPlotTop = 10, kPlotRight = 30, kTextLine = 20, kCharacterWidth = 6.6;

}  // namespace

Plot::Plot(double height)
    : height_(height), legend_x_(kLeft + kWidth), drawing_{kLeft + kWidth + kPlotRight, kPlotTop + height + 24} {}

Point Plot::at(double across, double up) const { return {kLeft + across * kWidth, kPlotTop + (1 - up) * height_}; }

void Plot::mark_across(double across, std::string text) {
  const Point foot = at(across, 0);
  add(Line{{foot, {foot.x, foot.y + 4}}});
  add(Label{{foot.x, foot.y + 18}, std::move(text), Label::Anchor::Middle});
}

void Plot::mark_up(double up, std::string text) {
  add(Line{{at(0, up), at(1, up)}});
  add(Label{{kLeft - 8, at(0, up).y + 4}, std::move(text), Label::Anchor::End});
}

void Plot::fill(double left, double right, double bottom, double top, Ink ink, std::string tip) {
  constexpr double kHair = 0.6;
  add(Box{at(left, top), std::max((right - left) * kWidth, kHair), (top - bottom) * height_, ink, std::move(tip)});
}

void Plot::mark_times(double total) {
  add(Line{{at(0, 0), at(1, 0)}});
  const double step = time_step(total, 7);
  for (int i = 0; i * step <= total; ++i) mark_across(i * step / total, time_mark(i * step));
}

void Plot::explain(Ink ink, const std::string& text, bool is_line) {
  constexpr double kSample = 26;
  const std::string shown = shortened(text, 90);
  const double width = kSample + 24 + kCharacterWidth * static_cast<double>(display_width(shown));
  if (legend_x_ + width > kLeft + kWidth + kPlotRight) {
    legend_x_ = kLeft;
    drawing_.height += kTextLine;
  }
  const double middle = drawing_.height - 8;
  if (is_line) {
    add(Line{{{legend_x_, middle}, {legend_x_ + kSample, middle}}, ink});
  } else {
    add(Box{{legend_x_, middle - 6}, kSample, 12, ink});
  }
  add(Label{{legend_x_ + kSample + 5, middle + 4}, shown});
  legend_x_ += width;
}

std::string time_mark(double seconds) { return seconds > 0 ? format_duration(Seconds(seconds)) : "0"; }

double time_step(double span, int most) {
  const double least = span / most;
  if (least > 1) {
    for (const double step : {2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 14400, 21600, 43200}) {
      if (step >= least) return step;
    }
  }
  const double unit = least > 1 ? 86400 : 1;
  const double decade = unit * std::pow(10, std::floor(std::log10(least / unit)));
  return decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

}  // namespace joinsim::report
