#pragma once

#include <cstddef>
#include <string>
#include <variant>

#include "core/units.h"
#include "plan/expression.h"
#include "plan/join_choice.h"

// What the optimiser's rules did, or declined to do.
namespace joinsim::planner {
namespace note {

struct SubqueryJoined {
  int join = 0;
  JoinType type;
};
struct ScalarSubqueryJoined {
  int join = 0;
  bool is_single = false;
};
struct LateralJoined {
  int join = 0;
};
struct DomainJoined {
  int join = 0, subquery = 0;
};
struct SubqueriesMerged {
  int subquery = 0, into = 0;
};
struct OuterJoinNarrowed {
  int join = 0;
  JoinType before, after;
};
struct OuterJoinRemoved {
  int join = 0;
};
struct FilterImplied {
  int join = 0;
  ExprPtr condition;
};
struct SemiJoinPushed {
  int join = 0, ahead_of = 0;
};
struct ProductAvoided {
  int join = 0, ahead_of = 0;
};
struct OrderedByCost {
  std::size_t inputs = 0;
};
struct NotOrderedByCost {};
struct WindowLimited {
  double rows = 0;
};
struct PartitionsPruned {
  int join = 0;
  std::string table;
  bool needs_broadcast = false;
};
struct NoFilterToPruneBy {
  int join = 0;
  std::string table;
};
struct BloomFilterAdded {
  int join = 0;
  ExprPtr key;
};
struct TooLargeForBloomFilter {
  int join = 0;
  Magnitude size = 0;
  Bytes limit;
};

}  // namespace note

using OptimizerNote =
    std::variant<note::SubqueryJoined, note::ScalarSubqueryJoined, note::LateralJoined, note::DomainJoined,
                 note::SubqueriesMerged, note::OuterJoinNarrowed, note::OuterJoinRemoved, note::FilterImplied,
                 note::SemiJoinPushed, note::ProductAvoided, note::OrderedByCost, note::NotOrderedByCost,
                 note::WindowLimited, note::PartitionsPruned, note::NoFilterToPruneBy, note::BloomFilterAdded,
                 note::TooLargeForBloomFilter>;

}  // namespace joinsim::planner
