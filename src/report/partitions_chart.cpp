#include <fmt/format.h>

#include <algorithm>

#include "report/charts.h"
#include "report/plot.h"

namespace joinsim::report {
namespace {

constexpr std::size_t kMostBars = 100;

}  // namespace

Bytes median_of(std::vector<Bytes> sizes) {
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

Drawing sizes_drawing(const std::vector<Bytes>& sizes, Bytes top, double height) {
  constexpr double kStandsOut = 5;
  const Bytes median = median_of(sizes);
  Plot plot(height);
  for (const double share : {0.0, 0.5, 1.0}) plot.mark_up(share, format_size(top * share));
  const std::size_t bars = std::min(sizes.size(), kMostBars);
  const double width = 1 / static_cast<double>(bars);
  for (std::size_t bar = 0; bar < bars; ++bar) {
    const Bytes size =
        *std::max_element(sizes.begin() + bar * sizes.size() / bars, sizes.begin() + (bar + 1) * sizes.size() / bars);
    const double left = static_cast<double>(bar) * width;
    const bool is_hot = median.value > 0 && size > median * kStandsOut;
    if (size.value > 0)
      plot.fill(left, left + width * 0.8, 0, std::max(size / top, 1.5 / height), is_hot ? Ink::Failure : Ink::Series1);
  }
  plot.mark_across(width * 0.4, "0");
  plot.mark_across(1 - width * 0.6, std::to_string(sizes.size() - 1));
  return plot.take();
}

Figure partitions_figure(const std::string& whose, const std::vector<Bytes>& sizes) {
  if (sizes.empty()) return {};
  const Bytes largest = std::ranges::max(sizes);
  if (largest.value <= 0) return {};
  return {
      fmt::format("The {} partitions {}, compressed: median {}, largest {}{}",
                  format_count(static_cast<double>(sizes.size())), whose, format_size(median_of(sizes)),
                  format_size(largest), kMostBars < sizes.size() ? ". Each bar is the largest of its neighbours" : ""),
      sizes_drawing(sizes, largest, 80)};
}

}  // namespace joinsim::report
