#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/units.h"

// What EXPLAIN or df.explain() printed, in any mode, and however it was pasted.
namespace joinsim::plan_text {

/// Whether the text is a printed plan, rather than a scenario.
bool looks_like_plan(std::string_view text);

/// Its physical plan before AQE changed it, as the simple mode prints one. Throws an InputError if it holds none.
std::string physical_tree(std::string_view text);

struct StatedSize {
  std::optional<Bytes> size;
  std::optional<double> rows;
};

/// What the cost mode says of the table of that name, or else of the one that has a column with that id.
StatedSize stated_size(std::string_view text, const std::string& table, std::int64_t column);

}  // namespace joinsim::plan_text
