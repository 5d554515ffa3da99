#pragma once

#include <vector>

#include "model/counts.h"
#include "plan/node.h"
#include "scenario/scenario.h"
#include "sim/file_splits.h"

// The requests that Spark makes, one after another, of the place where tables live. The counts are those of S3A in
// tests/recordings/object_store.jsonl.
namespace joinsim::sim {

/// Meters a wait for requests and for the bytes of one stream. Local files cost neither.
void count_store_wait(scenario::Store store, double requests, Bytes streamed, model::Meter& meter);

/// What a scan asks for.
class ReadRequests {
 public:
  /// With `has_test`, the reader is given a filter, and so fetches each row group's index of pages.
  ReadRequests(const scenario::Table& table, const Attributes& read, bool has_test, SparkVersion version);

  /// Of one task, whose pieces have this size with all their columns.
  [[nodiscard]] double of(const SplitRun& run, Bytes size) const;

 private:
  bool is_columnar_, has_test_, is_old_client_;
  std::vector<double> gaps_;  // between the columns that are read, as shares of a row group
};

/// What a job asks for to write its files and commit them.
class WriteRequests {
 public:
  WriteRequests(scenario::Store store, const std::string& format, const Conf& conf);

  [[nodiscard]] double in_task(double files) const;
  [[nodiscard]] double on_driver(double tasks, double files) const;

 private:
  bool copies_, renames_;
};

/// To list a table, where `in_turn` of its folders fall to one thread.
double listing_requests(scenario::Store store, SparkVersion version, bool has_catalog, double files, double folders,
                        double in_turn);

/// Whether one request lists a whole tree of folders, so that no job is needed.
bool lists_trees(scenario::Store store, SparkVersion version);

}  // namespace joinsim::sim
