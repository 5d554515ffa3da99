#include <fmt/format.h>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "planner/estimate.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

namespace aqe = planner::aqe;

constexpr const char* kNoEquality = "the condition has no equality between the two sides";
constexpr const char* kSingleJoin = "a merge cannot check that a subquery gives one row at most; have it aggregate";

std::string side_words(const std::optional<Side>& side) {
  return side ? "its " + to_string(*side) + " side" : "either side";
}

struct ReasonWords {
  std::string operator()(reason::SingleJoin) const { return kSingleJoin; }
  std::string operator()(reason::DefaultWithKeys) const { return "the default for a join with equal keys"; }
  std::string operator()(reason::NoEquality) const { return kNoEquality; }
  std::string operator()(reason::NoSideIsSmall) const { return "neither side is small enough to broadcast"; }
  std::string operator()(reason::OnlyInnerJoins) const { return "it handles only inner joins"; }
  std::string operator()(reason::LastResort) const {
    return "nothing else can run this join, so Spark broadcasts a side of any size";
  }
  std::string operator()(reason::BroadcastStarted) const {
    return "its broadcast has started, and AQE never undoes one";
  }
  std::string operator()(reason::NotInOneColumn) const {
    return "NOT IN on one column broadcasts its subquery, whatever the size";
  }
  std::string operator()(reason::PrefersMerge) const { return spark::kPreferSortMergeJoin.name() + " is true"; }
  std::string operator()(const reason::Hinted& why) const {
    const std::string hint = fmt::format("the {} hint", hint_name(why.hint));
    return why.side ? fmt::format("{} on the {} side, which skips every size test", hint, to_string(*why.side)) : hint;
  }
  std::string operator()(const reason::CannotBuild& why) const {
    return fmt::format("the {} join cannot broadcast {}", to_string(why.type), side_words(why.side));
  }
  std::string operator()(const reason::AgainstThreshold& why) const {
    if (why.threshold.value < 0) return fmt::format("the threshold for the {} side is -1", to_string(why.side));
    return fmt::format("the {} side is {} at {}, {} the threshold of {}", to_string(why.side),
                       why.is_measured ? "measured" : "estimated", planner::format_estimate(why.size),
                       why.is_within ? "within" : "over", format_size(why.threshold));
  }
  std::string operator()(const reason::MostlyEmpty& why) const {
    return fmt::format("most shuffle partitions are empty, so AQE will not broadcast the {} side", to_string(why.side));
  }
  std::string operator()(reason::MergeTarget) const {
    return "Spark never broadcasts the table that this MERGE changes";
  }
  std::string operator()(const reason::NoSideToBroadcast& why) const {
    return joined(why.obstacles, "; ", [this](const auto& obstacle) { return std::visit(*this, obstacle); });
  }
  std::string operator()(const reason::SmallPartitions& why) const {
    return fmt::format("AQE found every {} partition under {}", to_string(why.side),
                       spark::kMaxLocalHashMapSize.last_word());
  }
  std::string operator()(const reason::AgainstHashLimits& why) const {
    return fmt::format("{} is under the broadcast threshold x partitions ({}) and {} times smaller than the other",
                       why.passing ? "the " + to_string(*why.passing) + " side" : "no side that it may build",
                       planner::format_estimate(why.limit), why.times_smaller);
  }
};

struct IgnoredHintWords {
  std::string operator()(reason::SingleJoin) const { return kSingleJoin; }
  std::string operator()(reason::Outranked) const { return "a hint of higher rank decides"; }
  std::string operator()(reason::NotInOneColumn) const { return "NOT IN on one column always broadcasts its subquery"; }
  std::string operator()(reason::OnlyInnerJoins) const { return "a cartesian product handles only inner joins"; }
  std::string operator()(reason::NoEquality) const { return kNoEquality; }
  std::string operator()(const reason::CannotBuild& why) const {
    return fmt::format("the {} join cannot build {}", to_string(why.type), side_words(why.side));
  }
};

struct AqeWords {
  static std::string of_join(int join, const std::string& text) { return fmt::format("Join {}: {}", join, text); }

  std::string operator()(const aqe::PartitionsMerged& note) const {
    return fmt::format("{} shuffle partitions are merged into {}, aiming at {} each", note.before, note.after,
                       format_size(note.target));
  }
  std::string operator()(const aqe::SkewSplit& note) const {
    return of_join(note.join, fmt::format("{} skewed partition{} split into {} tasks", note.partitions,
                                          note.partitions == 1 ? " is" : "s are", note.tasks));
  }
  std::string operator()(const aqe::SkewLeftWhole& note) const { return of_join(note.join, words(note)); }
  std::string operator()(const aqe::SplitNeedsShuffle& note) const { return of_join(note.join, words(note)); }
  std::string operator()(const aqe::SplitTooFine& note) const {
    return of_join(note.join, fmt::format("AQE would split it into over {} tasks, which joinsim does not simulate; it "
                                          "is priced unsplit",
                                          format_count(note.most_tasks)));
  }
  std::string operator()(const aqe::JoinRemoved& note) const {
    return of_join(note.join, "it is removed, as a finished input already decides its result");
  }
  std::string operator()(const aqe::JoinChanged& note) const {
    return of_join(note.join, fmt::format("{} becomes {}, as {}", to_string(note.before), to_string(note.now.algorithm),
                                          words(note.now)));
  }
};

}  // namespace

std::string words(const Reason& reason) { return std::visit(ReasonWords(), reason.why); }

std::string words(const IgnoredHint& hint) {
  return fmt::format("Spark ignores the {} hint on join {}: {}", hint_name(hint.hint), hint.join,
                     std::visit(IgnoredHintWords(), hint.why));
}

std::string words(const planner::AqeNote& note) { return std::visit(AqeWords(), note); }

std::string words(const aqe::SkewLeftWhole& note) {
  using Note = aqe::SkewLeftWhole;
  const Overloaded obstacle{
      [](Note::WrongSide why) { return fmt::format("AQE cannot split that side of a {} join", to_string(why.type)); },
      [](Note::UnderThreshold why) {
        return fmt::format("is under {} ({})", spark::kSkewedPartitionThreshold.last_word(),
                           format_size(why.threshold));
      },
      [](Note::OnePiece) { return std::string("AQE cuts only between mappers, and its blocks make a single piece"); }};
  return fmt::format("its largest {} partition is {} against a median of {}, but {}", to_string(note.side),
                     format_size(note.largest), format_size(note.median), std::visit(obstacle, note.why));
}

std::string words(const aqe::SplitNeedsShuffle&) {
  return fmt::format(
      "it is skewed, but a later operator needs its partitioning, so AQE will not split it unless {} is set",
      spark::kForceOptimizeSkewedJoin.last_word());
}

}  // namespace joinsim::report
