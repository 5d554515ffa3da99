#include "profile/collection.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "profile/draw.h"
#include "profile/fit.h"

namespace joinsim::profile {

Distribution collections_of(const DataType& type, Contents contents, double count) {
  // A made-up value is cut short. Sizes come from the true length.
  static constexpr double kLongestDrawn = 200;
  Distribution values{type};
  values.contents = std::make_shared<const Contents>(std::move(contents));
  values.spelling = std::make_shared<const Spelling>([inside = values.contents](double number) -> Value {
    const auto seed = static_cast<std::uint64_t>(number);
    const auto entries = static_cast<std::size_t>(std::min(inside->length + random_unit(seed, 0), kLongestDrawn));
    std::vector<Value> items(entries * inside->parts.size());
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i] = inside->parts[i % inside->parts.size()]->quantile(random_unit(seed, i + 1));
    return Nested(std::move(items));
  });
  values.ranges.push_back({0, 1, std::clamp(std::ceil(count), kListedRange + 1, kContinuum), 1});
  values.tidy();
  return values;
}

Distribution unknown_values(const DataType& type, double count) {
  if (!type.is_nested()) return uniform(type, 1, 1, count);
  Contents contents{1};
  for (const StructField& field : type.fields()) contents.parts.push_back(share(unknown_values(field.type, count)));
  return collections_of(type, std::move(contents), count);
}

Contents contents_of(const Distribution& values) {
  if (values.contents) return *values.contents;
  const std::size_t width = values.type.fields().size();
  std::vector<std::vector<Value>> items(width);
  double present = 0;
  for (std::size_t i = 0; i < kFewDraws; ++i) {
    const Value value = values.quantile(even_unit(0, i));
    if (is_null(value)) continue;
    ++present;
    for (std::size_t k = 0; k < items_of(value).size(); ++k) items[k % width].push_back(items_of(value)[k]);
  }
  Contents contents{present > 0 ? static_cast<double>(items[0].size()) / present : 0};
  for (std::size_t part = 0; part < width; ++part)
    contents.parts.push_back(share(fitted(Tally(std::move(items[part])), values.type.part(part), kContinuum)));
  return contents;
}

}  // namespace joinsim::profile
