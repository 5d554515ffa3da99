#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "report/characters.h"
#include "report/charts.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "report/verdict.h"

namespace joinsim::report {
namespace {

using Spans = std::vector<const sim::TaskSpan*>;
using Lanes = std::map<int, std::map<int, Spans>>;  // by executor, then by slot

constexpr std::size_t kMostLanes = 12;
constexpr auto kInkMeanings =
    std::to_array<std::pair<Ink, const char*>>({{Ink::Series1, "computing"},
                                                {Ink::Series2, "reading or writing tables"},
                                                {Ink::Series3, "shuffling"},
                                                {Ink::Series4, "waiting for the network"},
                                                {Ink::Series5, "spilling, or waiting for the disk"},
                                                {Ink::Series6, "being scheduled"},
                                                {Ink::Failure, "failed"}});

Ink ink_of(sim::Activity activity) {
  using enum sim::Activity;
  switch (activity) {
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

Ink ink_of(const sim::TaskSpan& span) { return span.failed ? Ink::Failure : ink_of(span.mostly); }

void explain_inks(Plot& plot, const std::set<Ink>& inks) {
  for (const auto& [ink, meaning] : kInkMeanings) {
    if (inks.contains(ink)) plot.explain(ink, ink == Ink::Failure ? meaning : fmt::format("mostly {}", meaning), false);
  }
}

/// For each stage, how many slots work on it in each of `kInstants` even parts of the run. The driver counts as one.
constexpr int kInstants = 200;
std::map<int, std::array<double, kInstants>> busy_slots(const sim::Prediction& prediction) {
  std::map<int, std::array<double, kInstants>> busy;
  for (const sim::TaskSpan& span : prediction.timeline) {
    const double from = (span.start - prediction.start) / prediction.seconds * kInstants;
    const double to = (span.end - prediction.start) / prediction.seconds * kInstants;
    auto& slots = busy[span.stage];
    for (int i = static_cast<int>(std::max(from, 0.0)); i < kInstants && i < to; ++i)
      slots[i] += std::min(to, i + 1.0) - std::max(from, 1.0 * i);
  }
  return busy;
}

Area busy_area(const Plot& plot, const std::array<double, kInstants>& slots, double bottom, double height_of_one,
               double least) {
  Area area;
  const auto height_at = [&](int i) {
    return i < 0 || i == kInstants || slots[i] <= 0 ? 0 : std::max(least, slots[i] * height_of_one);
  };
  for (int i = 0; i <= kInstants; ++i) {
    if (height_at(i) == height_at(i - 1)) continue;
    for (const int side : {i - 1, i}) area.outline.push_back(plot.at(1.0 * i / kInstants, bottom + height_at(side)));
  }
  return area;
}

std::string stage_title(const sim::StageResult& stage, bool straggles) {
  std::string text = shortened(stage.name, 40) + ": ";
  if (stage.tasks == 0) return text + "no task ends";
  text += fmt::format("{} in {}", counted(stage.tasks, "task"),
                      format_duration(std::max(stage.end - stage.start, Seconds())));
  return straggles ? text + ", though most take " + format_duration(stage.median_task) : text;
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

Figure stages_figure(const sim::Prediction& prediction) {
  constexpr std::size_t kMostStages = 16;
  constexpr double kRow = 48, kTallest = 26, kThinnest = 3;  // pixels
  if (prediction.timeline.empty() || prediction.seconds.value <= 0) return {};
  auto busy = busy_slots(prediction);
  std::vector<const sim::StageResult*> stages;
  double most = 1;
  for (const sim::StageResult& stage : prediction.stages) {
    stages.push_back(&stage);
    most = std::max(most, std::ranges::max(busy[stage.id]));
  }
  std::ranges::stable_sort(stages, std::greater(),
                           [](const auto* stage) { return stage->end - stage->start + stage->driver_time; });
  stages.resize(std::min(stages.size(), kMostStages));
  std::ranges::sort(stages);

  const double height = kRow * static_cast<double>(stages.size()) + 6;
  Plot plot(height);
  std::set<Ink> inks;
  double bottom = 1;
  for (const sim::StageResult* stage : stages) {
    bottom -= kRow / height;
    plot.fill(0, 1, bottom, bottom + kTallest / height, Ink::Rule);
    Area area = busy_area(plot, busy[stage->id], bottom, kTallest / height / most, kThinnest / height);
    area.ink = *inks.insert(ink_of(stage->time.longest())).first;
    plot.add(std::move(area));
    const Point foot = plot.at(0, bottom);
    const bool straggles =
        !prediction.failure && waits_for_one_task(*stage) && stage->longest_task > prediction.seconds / 4;
    plot.add(Label{{foot.x, foot.y - kTallest - 5}, stage_title(*stage, straggles), Label::Anchor::Start, straggles});
    plot.add(Label{{foot.x - 8, foot.y - 8}, fmt::format("stage {}", stage->id), Label::Anchor::End});
  }
  if (prediction.failure) {
    plot.add(Line{{plot.at(1, 0), plot.at(1, 1)}, Ink::Failure});
    plot.add(Label{{plot.at(1, 1).x - 4, plot.at(1, 1).y + 4}, "fails", Label::Anchor::End, true});
  }
  plot.mark_times(prediction.seconds.value);
  explain_inks(plot, inks);
  return {fmt::format("{} through time. A band is as tall as the number of slots at work",
                      stages.size() < prediction.stages.size() ? fmt::format("The {} longest stages", stages.size())
                                                               : "The stages"),
          plot.take()};
}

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

  Plot plot(std::min(rows * 13, 420.0));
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
  plot.mark_times(total.value);
  explain_inks(plot, inks);
  const std::size_t drawn = shown.size() - shown.count(-1);
  return {drawn >= executors
              ? "Tasks on each executor's slots"
              : fmt::format("Tasks on {} of {} executors, among them the one with the longest task", drawn, executors),
          plot.take()};
}

}  // namespace joinsim::report
