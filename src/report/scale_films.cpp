#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/text.h"
#include "report/charts.h"
#include "report/film.h"
#include "report/phrases.h"
#include "report/plot.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

constexpr double kBarsHeight = 200;

const ShuffleRead* read_of(const sim::StageResult& stage, const NodePtr& plan) {
  const ShuffleRead* found = nullptr;
  for_each_node(plan, [&](const NodePtr& node) {
    if (node->is<ShuffleRead>() && node->child()->is<QueryStage>() && node->child()->child() == stage.root)
      found = node->as<ShuffleRead>();
  });
  return found;
}

/// What each task reads. A slice that meets several slices of the other side counts once.
std::vector<Bytes> task_sizes(const ShuffleRead& read, const std::vector<Bytes>& partitions,
                              std::map<int, std::set<int>>& slices) {
  for (const ReadSpec& spec : *read.specs) {
    if (spec.end_mapper >= 0) slices[spec.first_reducer].insert(spec.first_mapper);
  }
  std::vector<Bytes> sizes;
  for (const ReadSpec& spec : *read.specs) {
    const Bytes whole =
        std::accumulate(partitions.begin() + spec.first_reducer, partitions.begin() + spec.end_reducer, Bytes());
    sizes.push_back(spec.end_mapper < 0 ? whole : whole / static_cast<double>(slices[spec.first_reducer].size()));
  }
  return sizes;
}

Drawing slices_drawing(Bytes whole, std::size_t slices) {
  constexpr std::size_t kMostDrawn = 60;
  const auto drawn = static_cast<double>(std::min(slices, kMostDrawn));
  Plot plot(kBarsHeight);
  for (const double share : {0.0, 0.5, 1.0}) plot.mark_up(share, format_size(whole * share));
  plot.fill(0.05, 0.25, 0, 1, Ink::Failure);
  for (int i = 0; i < drawn; ++i) plot.fill(0.4, 0.6, i / drawn, (i + 0.7) / drawn, Ink::Series1);
  plot.fill(0.75, 0.95, 0, std::max(1 / static_cast<double>(slices), 1.5 / kBarsHeight), Ink::Series1);
  plot.mark_across(0.15, "one task, before");
  plot.mark_across(0.5, counted(static_cast<double>(slices), "slice"));
  plot.mark_across(0.85, "one task, after");
  return plot.take();
}

std::string why_whole(const sim::Prediction& prediction) {
  if (!prediction.adaptive) return "AQE is off, so each partition is one task, however large.";
  for (const planner::AqeNote& note : prediction.aqe_notes) {
    if (std::holds_alternative<planner::aqe::SkewLeftWhole>(note) ||
        std::holds_alternative<planner::aqe::SplitNeedsShuffle>(note))
      return sentence(words(note));
  }
  return "AQE cuts no partition here.";
}

Film shuffle_film(const sim::Prediction& prediction) {
  const auto largest_of = [](const sim::StageResult& stage) {
    return stage.partition_sizes.size() > 1 ? std::ranges::max(stage.partition_sizes) : Bytes();
  };
  const auto stage = std::ranges::max_element(prediction.stages, {}, largest_of);
  if (stage == prediction.stages.end() || largest_of(*stage).value <= 0) return {};
  const std::vector<Bytes>& sizes = stage->partition_sizes;
  const Bytes largest = largest_of(*stage);
  const ShuffleRead* read = read_of(*stage, prediction.final_plan);
  const bool is_regrouped = read != nullptr && !read->local && !read->specs->empty();
  std::map<int, std::set<int>> slices;
  const std::vector<Bytes> tasks = is_regrouped ? task_sizes(*read, sizes, slices) : sizes;
  const Bytes top = std::max(largest, std::ranges::max(tasks));

  Film film{"Partitions"};
  film.frames.push_back({fmt::format("Stage {} ({}) hashes {} into {}. The usual one holds {}, and the largest {}.",
                                     stage->id, stage->name, format_size(stage->shuffle_write),
                                     counted(static_cast<double>(sizes.size()), "partition"),
                                     format_size(median_of(sizes)), format_size(largest)),
                         {"The partitions, compressed", sizes_drawing(sizes, top, kBarsHeight)}});
  const std::size_t cuts = slices[static_cast<int>(std::ranges::max_element(sizes) - sizes.begin())].size();
  if (cuts > 1) {
    film.frames.push_back(
        {fmt::format(
             "AQE cuts the largest into {} slices of about {}. Each is joined to a copy of the other side's partition.",
             format_count(static_cast<double>(cuts)), format_size(largest / static_cast<double>(cuts))),
         {"The largest partition and its slices", slices_drawing(largest, cuts)}});
  }
  std::string text = cuts > 1 ? "" : why_whole(prediction) + ' ';
  if (read != nullptr && read->coalesced) text += "It merges small neighbours into one task. ";
  if (read != nullptr && read->local) {
    film.frames.front().text += " AQE then turns the join into a broadcast, so each executor reads its own files back.";
    return film;
  }
  film.frames.push_back(
      {text + fmt::format("The next stage has {}, and the largest reads {} of this shuffle.",
                          counted(static_cast<double>(tasks.size()), "task"), format_size(std::ranges::max(tasks))),
       {"What each task reads, on the same scale", sizes_drawing(tasks, top, kBarsHeight)}});
  return film;
}

/// A bar that fills toward a limit, on an axis that also has room for all that is wanted.
void draw_gauge(Plot& plot, const sim::Margin& margin, double amount, double reach, double bottom, double top,
                Ink ink) {
  plot.fill(0, margin.limit / reach, bottom, top, Ink::Rule);
  if (amount > 0) plot.fill(0, std::min(amount, margin.limit) / reach, bottom, top, ink);
  const Point foot = plot.at(margin.limit / reach, bottom), head = plot.at(margin.limit / reach, top);
  plot.add(Line{{{foot.x, foot.y + 4}, {head.x, head.y - 4}}, Ink::Failure});
  plot.add(Label{{head.x, head.y - 8},
                 "limit: " + amount_text(margin, margin.limit),
                 margin.limit < reach / 2 ? Label::Anchor::Start : Label::Anchor::End,
                 true});
}

Film spill_film(const sim::Prediction& prediction) {
  const auto stage = std::ranges::max_element(prediction.stages, {}, &sim::StageResult::most_task_spill);
  if (stage == prediction.stages.end() || stage->most_task_spill.value < 1 || stage->peak_task_memory.value < 1)
    return {};
  const sim::Margin margin{sim::Resource::TaskMemory, stage->most_task_spill.value, stage->peak_task_memory.value};
  const double runs = std::max(1.0, std::round(share_used(margin)));
  Film film{"Spill"};
  const auto add = [&](double in_memory, double on_disk, std::string text) {
    constexpr double kMostDrawn = 80;
    Plot plot(130);
    draw_gauge(plot, margin, in_memory, margin.limit, 0.55, 0.85, Ink::Series1);
    const double places = std::clamp(runs, 8.0, kMostDrawn);
    plot.fill(0, 1, 0.05, 0.35, Ink::Rule);
    for (int i = 0; i < std::min(on_disk, kMostDrawn); ++i)
      plot.fill(i / places, (i + 0.85) / places, 0.05, 0.35, Ink::Series5);
    for (const auto& [up, name] : {std::pair(0.66, "memory"), std::pair(0.16, "disk")})
      plot.add(Label{{Plot::kLeft - 8, plot.at(0, up).y}, name, Label::Anchor::End});
    plot.add(Label{plot.at(0, -0.08), counted(on_disk, "sorted run")});
    film.frames.push_back({std::move(text), {"The task that spills most", plot.take()}});
  };
  add(margin.limit / 2, 0,
      fmt::format("A task of stage {} ({}) takes in its rows, uncompressed. It can get {} of the executor's memory.",
                  stage->id, stage->name, amount_text(margin, margin.limit)));
  add(margin.limit, 0, "Its memory is full, and more rows are coming.");
  add(0, 1, "It spills: it sorts what it holds, writes that run to disk, and starts again.");
  if (runs > 1) add(margin.limit, 1, "The memory fills again.");
  add(margin.limit / 2, runs,
      fmt::format("In the end it has spilled {} of rows, in about {}, which it reads back and merges. Compressed, all "
                  "the job's spills come to {}.",
                  amount_text(margin, margin.used), counted(runs, "run"), format_size(prediction.spill_bytes)));
  return film;
}

/// The limit that the job dies of, or else the fatal one that it comes nearest to.
std::optional<sim::Margin> tightest_margin(const sim::Prediction& prediction) {
  std::optional<sim::Margin> tightest;
  for (const sim::Margin& margin : prediction.margins) {
    const bool counts = prediction.failure ? margin.beyond() == prediction.outcome : margin.is_fatal();
    if (counts && margin.used > 0 && margin.limit > 0 && (!tightest || share_used(margin) > share_used(*tightest)))
      tightest = margin;
  }
  return tightest;
}

Film limit_film(const sim::Prediction& prediction) {
  const std::optional<sim::Margin> tightest = tightest_margin(prediction);
  if (!tightest) return {};
  const sim::Margin& margin = *tightest;
  const std::string what = words(margin.what);
  const double reach = std::max(margin.used, margin.limit), peak = std::min(margin.used, margin.limit);
  Film film{"The nearest limit"};
  const auto add = [&](double amount, bool is_last, std::string text) {
    const bool dies = is_last && prediction.failure;
    Plot plot(80);
    draw_gauge(plot, margin, amount, reach, 0.1, 0.7, Ink::Series1);
    if (dies && margin.used > margin.limit) plot.fill(margin.limit / reach, 1, 0.1, 0.7, Ink::Failure);
    for (const double share : {0.0, 0.5, 1.0}) plot.mark_across(share, amount_text(margin, reach * share));
    film.frames.push_back({std::move(text), {fmt::format("The {} against its limit", what), plot.take()}});
  };
  add(0, false,
      fmt::format("The {} may reach {}{}.", what, amount_text(margin, margin.limit),
                  margin.setting.empty() ? "" : ", which comes from " + margin.setting));
  for (const double share : {1 / 3.0, 2 / 3.0})
    add(peak * share, false, fmt::format("It grows as the job works, here to {}.", amount_text(margin, peak * share)));
  add(peak, true,
      prediction.failure ? fmt::format("It would reach {}, so the job fails while {}.",
                                       amount_text(margin, margin.used), words(prediction.failure->cause))
                         : fmt::format("It peaks at {}, which is {} of the limit.", amount_text(margin, margin.used),
                                       format_share(share_used(margin))));
  return film;
}

}  // namespace

std::vector<Film> scale_films(const sim::Prediction& prediction) {
  std::vector<Film> films{shuffle_film(prediction), spill_film(prediction), limit_film(prediction)};
  if (prediction.failure) std::rotate(films.begin(), films.end() - 1, films.end());
  std::erase_if(films, [](const Film& film) { return film.frames.empty(); });
  return films;
}

}  // namespace joinsim::report
