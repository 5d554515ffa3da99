#pragma once

#include <vector>

#include "conf/conf.h"

namespace joinsim::sim {

/// Like tasks of a file scan.
struct SplitRun {
  double tasks = 0;
  double pieces = 0;      // files or parts of files, in one task
  double share = 0;       // of the rows, in one task
  double row_groups = 0;  // in one task
};

struct LikeFiles {
  double count = 0;
  Bytes size;
};

struct FileSet {
  std::vector<LikeFiles> files;
  bool is_splittable = true;
  bool has_row_groups = true;

  [[nodiscard]] double count() const;
};

/// Cuts files into pieces and packs those into tasks, largest first, in launch order (FilePartition).
std::vector<SplitRun> split_files(const FileSet& set, const Conf& conf, int default_parallelism);

/// The same tasks, when all the rows that are read lie in the first `kept` share of the table. Shares still sum to 1.
std::vector<SplitRun> keeping_first(const std::vector<SplitRun>& runs, double kept);

}  // namespace joinsim::sim
