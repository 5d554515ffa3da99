#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "report/page.h"

namespace joinsim::report {

using Json = nlohmann::ordered_json;

/// One answer, for people and for programs.
struct Report {
  Page page;
  std::shared_ptr<const Json> json;
};

enum class Format { Text, Markdown, Csv, Json, Html };

struct Style {
  Format format = Format::Text;
  bool colour = false;
};

std::string render(const Report& report, Style style);

/// Reports of one kind as one: their pages in turn, each under its name, one sheet and a JSON array. The names
/// are those of variants, or else of inputs.
Report combined(const std::vector<std::pair<std::string, Report>>& named, bool are_inputs = false);

}  // namespace joinsim::report
