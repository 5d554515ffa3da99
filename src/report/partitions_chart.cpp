#include <fmt/format.h>

#include <algorithm>

#include "report/charts.h"
#include "report/plot.h"

namespace joinsim::report {

Figure partitions_figure(const std::string& whose, const std::vector<Bytes>& sizes) {
  constexpr std::size_t kMostBars = 200;
  if (sizes.empty()) return {};
  std::vector<Bytes> sorted = sizes;
  std::ranges::sort(sorted);
  const Bytes largest = sorted.back();
  if (largest.value <= 0) return {};

  Plot plot(80);
  for (const double share : {0.0, 0.5, 1.0}) plot.mark_up(share, format_size(largest * share));
  const std::size_t bars = std::min(sizes.size(), kMostBars);
  const double width = 1 / static_cast<double>(bars);
  for (std::size_t bar = 0; bar < bars; ++bar) {
    const Bytes size =
        *std::max_element(sizes.begin() + bar * sizes.size() / bars, sizes.begin() + (bar + 1) * sizes.size() / bars);
    const double left = static_cast<double>(bar) * width;
    plot.fill(left, left + width * 0.8, 0, size / largest, Ink::Series1);
  }
  plot.mark_across(width * 0.4, "0");
  plot.mark_across(1 - width * 0.6, std::to_string(sizes.size() - 1));
  return {fmt::format("The {} partitions {}: median {}, largest {}{}", format_count(static_cast<double>(sizes.size())),
                      whose, format_size(sorted[sorted.size() / 2]), format_size(largest),
                      bars < sizes.size() ? ". Each bar is the largest of its neighbours" : ""),
          plot.take()};
}

}  // namespace joinsim::report
