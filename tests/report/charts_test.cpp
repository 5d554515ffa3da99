#include "report/charts.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "report/plot.h"

namespace joinsim::report {
namespace {

std::vector<Box> boxes_in(const Figure& figure, Ink ink) {
  std::vector<Box> boxes;
  for (const auto& shape : figure.drawing.shapes) {
    if (const auto* box = std::get_if<Box>(&shape); box != nullptr && box->ink == ink) boxes.push_back(*box);
  }
  return boxes;
}

TEST_CASE("the timeline of a million tasks is small, and shows the one that holds the job up") {
  sim::Prediction prediction{.seconds = Seconds(2000)};
  for (int task = 0; task < 1'000'000; ++task) {
    const int slot = task % 1000, wave = task / 1000;
    prediction.timeline.push_back({.executor = slot / 4,
                                   .slot = slot % 4,
                                   .start = Seconds(wave),
                                   .end = Seconds(wave + 1),
                                   .mostly = wave % 2 == 0 ? sim::Activity::Scan : sim::Activity::Network});
  }
  prediction.timeline.push_back(
      {.executor = 222, .start = Seconds(1000), .end = Seconds(2000), .mostly = sim::Activity::Spill});
  const Figure figure = timeline_figure(prediction);
  CHECK(figure.drawing.shapes.size() < 6000);
  REQUIRE_FALSE(boxes_in(figure, Ink::Series5).empty());
  CHECK(boxes_in(figure, Ink::Series5).front().width > figure.drawing.width / 3);
}

TEST_CASE("one hot partition among 100,000 is the tallest bar") {
  std::vector<Bytes> sizes(100'000, MiB);
  sizes[77'777] = GiB;
  const Figure figure = partitions_figure("of a test", sizes);
  const auto usual = boxes_in(figure, Ink::Series1), hot = boxes_in(figure, Ink::Failure);
  REQUIRE(usual.size() == 99);
  REQUIRE(hot.size() == 1);
  CHECK(hot[0].corner.x == doctest::Approx(Plot::kLeft + 0.77 * Plot::kWidth));
  CHECK(hot[0].height > 20 * usual[0].height);
}

TEST_CASE("a sweep shades the values at which the job fails") {
  advise::Sweep sweep{.axes = {{"size", {"1", "2", "3", "4"}, {1, 2, 3, 4}}}};
  for (const auto& value : sweep.axes[0].values) {
    sweep.points.push_back({{value}, value < "3" ? sim::Outcome::Ok : sim::Outcome::DriverOom, Seconds(10)});
  }
  const Figure figure = sweep_figure(sweep);
  const Box shade = boxes_in(figure, Ink::Failure).front();
  for (const auto& shape : figure.drawing.shapes) {
    if (const auto* dot = std::get_if<Dot>(&shape)) CHECK(dot->centre.x < shade.corner.x);
  }
  CHECK(shade.width == doctest::Approx(Plot::kWidth / 2));
}

TEST_CASE("one curve's failure does not cover another curve") {
  advise::Sweep sweep{.axes = {{"size", {"1", "2", "3"}, {1, 2, 3}}, {"strategy", {"a", "b"}}}};
  for (const auto& size : sweep.axes[0].values) {
    sweep.points.push_back({{size, "a"}, size == "3" ? sim::Outcome::DriverOom : sim::Outcome::Ok, Seconds(5)});
    sweep.points.push_back({{size, "b"}, sim::Outcome::Ok, Seconds(10)});
  }
  const Figure figure = sweep_figure(sweep);
  const Box shade = boxes_in(figure, Ink::Failure).front();
  for (const auto& shape : figure.drawing.shapes) {
    if (const auto* dot = std::get_if<Dot>(&shape)) CHECK(dot->centre.y > shade.corner.y + shade.height);
  }
}

}  // namespace
}  // namespace joinsim::report
