#include "measure/chosen_rows.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace joinsim::measure {

std::vector<data::Row> spread_rows(std::size_t rows, std::size_t count) {
  std::vector<data::Row> chosen(std::min(rows, count));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::size_t start = i * rows / chosen.size(), end = (i + 1) * rows / chosen.size();
    chosen[i] = static_cast<data::Row>(start + scramble(i) % (end - start));
  }
  return chosen;
}

std::vector<double> numbers_at(const data::Column& column, std::span<const data::Row> rows) {
  std::vector<double> numbers(rows.size());
  std::ranges::transform(rows, numbers.begin(), [&](data::Row row) {
    return column.is_null(row) ? std::nan("") : to_number(column.at(row), column.type);
  });
  return numbers;
}

}  // namespace joinsim::measure
