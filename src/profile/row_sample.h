#pragma once

#include <string>
#include <vector>

#include "profile/partitions.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// Which rows to make up, and how each is framed.
struct SampleRequest {
  Attributes columns;
  Attributes keys;  // the rows are those of one partition of these
  double partitions = 1;
  bool sorted = false;                             // by the first key, with a sort prefix before each row
  const HeavyKey* only = nullptr;                  // every row has this key
  const std::vector<HeavyKey>* without = nullptr;  // or no row has any of these
  bool is_in_file_order = false;                   // no shuffle has mixed them since they were read
};

/// Rows as Spark serialises them, for measuring how well they compress.
struct RowSample {
  std::string bytes;
  std::vector<std::size_t> row_ends;
  double rows_per_row = 1;  // how many of these one true row is worth, where long lists were cut short
};

RowSample sample_rows(const Relation& relation, const SampleRequest& request, Bytes size);

}  // namespace joinsim::profile
