#pragma once

#include <string>
#include <vector>

#include "describe/disclosure.h"

namespace joinsim::describe {

/// What `describe` did. It holds names and figures, and no value of any column.
struct Summary {
  std::string file, measurements_file;
  std::vector<scenario::Table> tables;  // with their amounts, their columns' types and their references
  std::vector<Disclosure> disclosures;
  std::vector<std::string> queries, skipped_queries;
};

}  // namespace joinsim::describe
