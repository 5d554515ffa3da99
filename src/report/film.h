#pragma once

#include <string>
#include <vector>

#include "advise/answers.h"
#include "exec/walk.h"
#include "report/report.h"

// Data on the move, a picture at a time.
namespace joinsim::report {

struct Film {
  struct Frame {
    std::string text;
    Figure figure;
    Table table;  // the same, where there are no pictures
  };
  std::string title;
  std::vector<Frame> frames;
};

struct Walks {
  exec::Specimen specimen;
  std::vector<exec::Walk> walks;
};

Film walk_film(const exec::Specimen& specimen, const exec::Walk& walk);
/// The rows that the films follow, and what the join makes of them.
Page specimen_page(const exec::Specimen& specimen);
Report walks_report(const Walks& walks);

/// Of the job at its real size: its most uneven shuffle, its spill, and its tightest memory.
std::vector<Film> scale_films(const sim::Prediction& prediction);

}  // namespace joinsim::report
