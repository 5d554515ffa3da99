#include <fmt/format.h>

#include "plan/print.h"
#include "planner/estimate.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

namespace note = planner::note;

/// Each begins with the name of Spark's rule.
struct OptimizerWords {
  std::string operator()(const note::SubqueryJoined& it) const {
    return fmt::format("RewritePredicateSubquery: the subquery becomes join {}, {}", it.join, to_string(it.type));
  }
  std::string operator()(const note::ScalarSubqueryJoined& it) const {
    return fmt::format("RewriteCorrelatedScalarSubquery: the subquery becomes join {}, {}", it.join,
                       it.is_single ? "LeftSingle, since it could give several rows" : "LeftOuter");
  }
  std::string operator()(const note::LateralJoined& it) const {
    return fmt::format("RewriteLateralSubquery: join {} takes over its subquery's conditions on the left side",
                       it.join);
  }
  std::string operator()(const note::DomainJoined& it) const {
    return fmt::format(
        "DecorrelateInnerQuery: join {} is added, to give the subquery of join {} the outer query's distinct values",
        it.join, it.subquery);
  }
  std::string operator()(const note::SubqueriesMerged& it) const {
    return fmt::format("MergeScalarSubqueries: subquery {} runs as part of subquery {}", it.subquery, it.into);
  }
  std::string operator()(const note::OuterJoinNarrowed& it) const {
    return fmt::format(
        "EliminateOuterJoin: join {} turns from {} into {}, since a later condition rejects its padded rows", it.join,
        to_string(it.before), to_string(it.after));
  }
  std::string operator()(const note::OuterJoinRemoved& it) const {
    return fmt::format("EliminateOuterJoin: join {} is removed, since it cannot change the result", it.join);
  }
  std::string operator()(const note::FilterImplied& it) const {
    return fmt::format("PushExtraPredicateThroughJoin: join {} implies {}", it.join, to_plain_string(it.condition));
  }
  std::string operator()(const note::SemiJoinPushed& it) const {
    return fmt::format("PushLeftSemiLeftAntiThroughJoin: join {} runs before join {}", it.join, it.ahead_of);
  }
  std::string operator()(const note::ProductAvoided& it) const {
    return fmt::format("ReorderJoin: join {} runs before join {}, to avoid a cross product", it.join, it.ahead_of);
  }
  std::string operator()(const note::OrderedByCost& it) const {
    return fmt::format("CostBasedJoinReorder: chose the order of {} inputs; joins are numbered as they run", it.inputs);
  }
  std::string operator()(note::NotOrderedByCost) const {
    return "CostBasedJoinReorder: kept the written order, as an input has no row count or no condition";
  }
  std::string operator()(const note::WindowLimited& it) const {
    return fmt::format("InferWindowGroupLimit: each task keeps only the first {:.0f} rows of a window partition",
                       it.rows);
  }
  std::string operator()(const note::PartitionsPruned& it) const {
    return fmt::format("PartitionPruning: join {} prunes the partitions of {}{}", it.join, it.table,
                       it.needs_broadcast ? ", provided that it broadcasts its other side" : "");
  }
  std::string operator()(const note::NoFilterToPruneBy& it) const {
    return fmt::format("PartitionPruning: join {} cannot prune {}, as its other side has no selective filter", it.join,
                       it.table);
  }
  std::string operator()(const note::BloomFilterAdded& it) const {
    return fmt::format("InjectRuntimeFilter: join {} gets a bloom filter on {}", it.join, to_plain_string(it.key));
  }
  std::string operator()(const note::TooLargeForBloomFilter& it) const {
    return fmt::format(
        "InjectRuntimeFilter: join {} gets no bloom filter, as its filtered side is estimated at {}, over {}", it.join,
        planner::format_estimate(it.size), format_size(it.limit));
  }
};

}  // namespace

std::string words(const planner::OptimizerNote& note) { return std::visit(OptimizerWords(), note); }

}  // namespace joinsim::report
