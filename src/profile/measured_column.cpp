#include "profile/measured_column.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace joinsim::profile {
namespace {

/// Letters that compress as badly as the real text does, and then the number, padded with zeros to its width.
std::shared_ptr<const Spelling> noisy_spelling(int width, double noise) {
  constexpr int kDigits = 10, kFewestLetters = 4;
  const int letters = std::min(static_cast<int>(noise * width) - kDigits / 2, width - kDigits);
  if (letters < kFewestLetters) return nullptr;
  return std::make_shared<const Spelling>([=](double number) {
    std::string text(static_cast<std::size_t>(letters), ' ');
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < text.size(); ++i, bits >>= 4) {
      if (i % 16 == 0) bits = random_bits(static_cast<std::uint64_t>(std::abs(number)), i);
      text[i] = static_cast<char>('a' + (bits & 15));
    }
    return Value(text + std::get<std::string>(from_number(number, kString, width - letters)));
  });
}

}  // namespace

Distribution measured_distribution(const scenario::Column& column, double rows) {
  const scenario::Measurement& measurement = *column.measurement;
  const scenario::Histogram& histogram = measurement.histogram;
  Distribution values{.type = column.type, .width = column.width, .spacing = measurement.spacing};
  if (column.type.is_bytes()) values.spelling = noisy_spelling(column.width, measurement.noise);
  for (const scenario::Bucket& bucket : histogram.buckets) {
    values.ranges.push_back({bucket.first, histogram.step, bucket.count, bucket.share / bucket.count,
                             Occupancy{histogram.coverage, histogram.most_rows, measurement.clump}});
  }
  // The listed values first leave holes, so that the histogram's share goes to the others alone.
  for (std::size_t i = 0; i < column.values.size() && !values.ranges.empty(); ++i)
    values.points.push_back({column.values[i].first});
  values.tidy();
  const double rest = std::max(0.0, column.pattern_share());
  for (Point& point : values.points) point.share *= rest;
  for (Range& range : values.ranges) range.each *= rest;
  for (const auto& [value, part] : column.values)
    values.points.push_back({value, part, {1, std::max(1.0, std::round(part * rows)), measurement.clump}});
  values.nulls = column.nulls;
  if (!(values.tidy() > 0)) values.nulls = 1;
  return values;
}

}  // namespace joinsim::profile
