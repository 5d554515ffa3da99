#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.h"

// Conditions that confine a MERGE to some of its table's files. They hold for the source's present rows alone.
namespace joinsim::rephrase {

struct MergeBound {
  std::string column;
  std::string query;        // the script, with the source's values of that column added to ON
  bool is_implied = false;  // by an equality in ON; or else it keeps the rows only if none changes that column
};

/// A MERGE whose ON lets Spark skip no file, although the table's files differ in some column.
struct OpenMerge {
  std::string table, column;
  std::vector<MergeBound> bounds;  // for each such column that the source has too
};

std::vector<OpenMerge> open_merges(const std::string& query, const scenario::Scenario& scenario);

}  // namespace joinsim::rephrase
