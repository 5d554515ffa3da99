#pragma once

#include <string>

namespace joinsim::rephrase {

/// rules.h shows what each one does to a query.
enum class Way {
  SplitOr,
  ExplodeArray,
  MapLookups,
  FilterByKeys,
  AggregateFirst,
  SemiJoin,
  AntiJoin,
  MendKeyCast,
  RepartitionInput,
  RebalanceWrite,
  AddCache,
  DropCache,
  JoinWindowTotals,
  DistinctFirst
};

/// One way to say a query differently. It goes by names, so that it can be found again after other edits.
struct Recipe {
  Way way = Way::SplitOr;
  std::string of, by;  // the tables or columns that it changes, and those that it uses
  int occurrence = 0;  // among those that are alike in the above
  int partitions = 0;  // of RepartitionInput

  bool operator==(const Recipe&) const = default;
};

}  // namespace joinsim::rephrase
