#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "report/charts.h"
#include "report/plot.h"

namespace joinsim::report {
namespace {

using Spans = std::vector<const sim::TaskSpan*>;
using Lanes = std::map<int, std::map<int, Spans>>;  // by executor, then by slot

constexpr std::size_t kMostLanes = 32;
constexpr auto kInkMeanings =
    std::to_array<std::pair<Ink, const char*>>({{Ink::Series1, "computing"},
                                                {Ink::Series2, "reading or writing tables"},
                                                {Ink::Series3, "shuffling"},
                                                {Ink::Series4, "waiting for the network"},
                                                {Ink::Series5, "spilling, or waiting for the disk"},
                                                {Ink::Series6, "being scheduled"},
                                                {Ink::Failure, "failed"}});

Ink ink_of(const sim::TaskSpan& span) {
  using enum sim::Activity;
  if (span.failed) return Ink::Failure;
  switch (span.mostly) {
    case Scan:
    case Write:
    case Storage: return Ink::Series2;
    case ShuffleWrite:
    case ShuffleRead: return Ink::Series3;
    case Network: return Ink::Series4;
    case Spill:
    case Disk: return Ink::Series5;
    case Scheduling: return Ink::Series6;
    case Compute:
    case Join:
    case Sort:
    case Aggregate:
    case Broadcast: break;
  }
  return Ink::Series1;
}

/// Keeps the executors with the longest task and with a failure, and then the first ones that there is room for.
Lanes lanes_to_show(Lanes all, const std::vector<sim::TaskSpan>& timeline) {
  const auto notable = std::ranges::max_element(timeline, {}, [](const sim::TaskSpan& span) {
    return std::pair(span.failed, span.executor < 0 ? 0 : (span.end - span.start).value / span.tasks);
  });
  Lanes shown;
  std::size_t lanes = all[notable->executor].size();
  shown.insert(all.extract(notable->executor));
  for (auto& [executor, slots] : all) {
    lanes += slots.size();
    if (lanes > kMostLanes) break;
    shown[executor] = std::move(slots);
  }
  return shown;
}

/// Tasks too short to see are drawn as one with their neighbours.
void draw_lane(Plot& plot, Spans spans, Seconds total, double bottom, double top, std::set<Ink>& inks) {
  constexpr double kPixel = 1 / Plot::kWidth, kVisible = 5 * kPixel;
  std::ranges::sort(spans, {}, [](const auto* span) { return span->start.value; });
  for (std::size_t i = 0; i < spans.size();) {
    const sim::TaskSpan* longest = spans[i];
    const double left = spans[i]->start / total;
    double right = spans[i]->end / total;
    for (++i; i < spans.size() && spans[i]->end / total < std::max(right, left + kVisible) + kPixel; ++i) {
      if (spans[i]->start / total > right + kVisible ||
          (ink_of(*spans[i]) != ink_of(*longest) && right > left + kVisible))
        break;
      if (spans[i]->end - spans[i]->start > longest->end - longest->start) longest = spans[i];
      right = std::max(right, spans[i]->end / total);
    }
    inks.insert(ink_of(*longest));
    const bool stands_alone = right - left > kVisible;
    plot.fill(left, std::min(right, 1.0) - (stands_alone ? kPixel / 2 : 0), bottom, top, ink_of(*longest),
              right - left > 4 * kVisible
                  ? fmt::format("stage {}, {}", longest->stage, format_duration(total * (right - left)))
                  : "");
  }
}

}  // namespace

Figure timeline_figure(const sim::Prediction& prediction) {
  const Seconds total = prediction.seconds;
  if (prediction.timeline.empty() || total.value <= 0) return {};
  Lanes all;
  for (const auto& span : prediction.timeline) {
    if (span.start < total) all[span.executor][span.slot].push_back(&span);
  }
  const std::size_t executors = all.size() - all.count(-1);
  const Lanes shown = lanes_to_show(std::move(all), prediction.timeline);
  double rows = 0;  // each executor also takes half a row as a gap
  for (const auto& [executor, slots] : shown) rows += static_cast<double>(slots.size()) + 0.5;

  Plot plot(std::min(rows * 18, 600.0));
  std::set<Ink> inks;
  double row = 0;
  for (const auto& [executor, slots] : shown) {
    const Point middle = plot.at(0, 1 - (row + static_cast<double>(slots.size()) / 2) / rows);
    plot.add(Label{{middle.x - 8, middle.y + 4},
                   executor < 0 ? "driver" : fmt::format("executor {}", executor),
                   Label::Anchor::End});
    for (const auto& [slot, spans] : slots) {
      draw_lane(plot, spans, total, 1 - (row + 0.9) / rows, 1 - row / rows, inks);
      ++row;
    }
    row += 0.5;
  }
  plot.mark_up(0, "");
  const double step = time_step(total.value, 8);
  for (int i = 0; i * step <= total.value; ++i) plot.mark_across(i * step / total.value, time_mark(i * step));
  for (const auto& [ink, meaning] : kInkMeanings) {
    if (inks.contains(ink)) plot.explain(ink, meaning, false);
  }
  const std::size_t drawn = shown.size() - shown.count(-1);
  return {drawn >= executors
              ? "Tasks on each executor's slots"
              : fmt::format("Tasks on {} of {} executors, among them the one with the longest task", drawn, executors),
          plot.take()};
}

}  // namespace joinsim::report
