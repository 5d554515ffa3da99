#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/units.h"
#include "report/json.h"

namespace joinsim::report {

/// A count, written without a fraction where a double can hold it exactly.
inline Json whole(double count) { return std::abs(count) < 9e15 ? Json(std::llround(count)) : Json(count); }
inline Json whole(Bytes bytes) { return whole(bytes.value); }

template <typename Item, typename Show>
Json or_null(const std::optional<Item>& item, Show show) {
  return item ? Json(show(*item)) : Json();
}
inline Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

template <typename Items, typename Show>
Json array_of(const Items& items, Show show) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(show(item));
  return array;
}

inline SharedJson shared(Json json) { return std::make_shared<const Json>(std::move(json)); }

}  // namespace joinsim::report
