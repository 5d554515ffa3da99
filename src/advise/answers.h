#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "advise/difference.h"
#include "advise/hinge.h"
#include "advise/move.h"
#include "advise/symptom.h"
#include "prepare/prepare.h"
#include "scenario/document.h"
#include "sim/prediction.h"

// What each command answers. Plain data, for reports.
namespace joinsim::advise {

/// Moves that are made together, and what they are predicted to give.
struct Fix {
  Moves moves;
  std::optional<Seconds> seconds_after;   // none if it was not simulated
  std::optional<double> runs_to_pay_off;  // of a one-off write
  std::string query;                      // the new SQL, if a move rephrases it
};

/// Something worth changing or knowing.
struct Finding {
  Symptom symptom;
  Fix fix;  // with no moves if none helps
};

/// Why a prediction's range is wider than the model's measured error.
namespace doubt {

struct ModelOfOtherMachine {
  bool hosts_are_named = false;
};
struct RowsAssumed {};
struct FarFromLog {
  double times_the_work = 0;  // more or less
};
struct BeyondMeasurements {
  double times_the_rows = 0;
};

}  // namespace doubt

using Doubt =
    std::variant<doubt::ModelOfOtherMachine, doubt::RowsAssumed, doubt::FarFromLog, doubt::BeyondMeasurements>;

/// A complete scenario, with its query as it was written and only the tables that it reads.
using Subject = std::shared_ptr<const scenario::Scenario>;

struct Answer {
  std::string name;  // of the scenario, variant or strategy
  Subject subject;
  sim::Prediction prediction;
  Seconds low, high;  // the likely range of prediction.seconds
  std::vector<Doubt> doubts;
  std::optional<double> cost;  // if the cluster has a price
  std::vector<scenario::Assumption> assumptions;
  std::vector<Hinge> hinges;  // at most one for each of those, in their order
  bool is_cut_short = false;  // the job was too large to try every assumption and fix
  prepare::Warnings warnings;
  std::vector<std::string> unmodelled_settings;
  std::vector<Finding> findings;  // largest gain first
};

struct JoinExplanation {
  int number = 0;
  std::vector<std::string> left_tables, right_tables;
  Join initial;                // with the reasons of join selection
  std::optional<Join> final;   // none if AQE removed it
  std::optional<double> rows;  // that it puts out; none if the job fails before it
};

/// What Spark estimates of a node's output.
struct Belief {
  Magnitude size = 0;
  std::optional<Magnitude> rows;
};

struct Explanation {
  Answer answer;
  NodePtr analyzed, optimized;
  std::map<const Node*, Belief> beliefs;  // for the nodes of `optimized`
  std::vector<planner::OptimizerNote> optimizer_notes;
  std::vector<JoinExplanation> joins;
};

/// Rows whose tables have the same sizes. Only those can be ranked together.
struct League {
  std::vector<std::size_t> rows;
  std::optional<std::size_t> best;  // the fastest that succeeds
};

struct Comparison {
  std::vector<Answer> rows;
  std::vector<std::vector<IgnoredHint>> ignored_hints;  // of each row
  std::vector<League> leagues;                          // the verdict's first: the largest in which some row succeeds
  std::optional<std::size_t> best;                      // of that one
  std::vector<Difference> differences;                  // only between two logs
};

/// What can make one stage's time jump.
struct StageLoad {
  enum class Trait { Spill, Waves, Tasks };

  std::string name;
  Seconds takes;
  std::array<double, 3> traits{};  // by Trait; spill is 0 for none, 1 for some, and 2 for most of its data
};

struct SweepPoint {
  std::vector<std::string> values;  // one for each axis
  sim::Outcome outcome = sim::Outcome::Ok;
  Seconds seconds;
  std::optional<double> cost;
  Bytes shuffle_bytes, spill_bytes;
  std::string plan;
  std::vector<StageLoad> stages;
};

/// Between two values of one axis, something changes.
struct Flip {
  struct Plan {
    std::string joins;
    bool operator==(const Plan&) const = default;
  };
  struct Fastest {
    std::optional<std::string> value;  // of another axis; none if every one fails
    bool operator==(const Fastest&) const = default;
  };
  struct Load {
    std::string stage;
    std::size_t position = 0;
    StageLoad::Trait trait = StageLoad::Trait::Spill;
    double amount = 0;
    bool operator==(const Load&) const = default;
  };
  using State = std::variant<Plan, sim::Outcome, Fastest, Load>;

  std::string key;
  std::string last_before, first_after;  // narrowed by bisection where the axis is numeric
  State before, after;
  std::vector<Edit> where;  // the values of the other axes
};

struct SweepAxis {
  std::string key;
  std::vector<std::string> values;
  std::vector<double> numbers;  // the values as numbers; empty if they are not
  bool is_size = false;
};

struct Sweep {
  std::vector<SweepAxis> axes;
  std::vector<SweepPoint> points;  // the last axis varies fastest
  std::vector<Flip> flips;
  Subject subject;  // at the first point
  std::vector<scenario::Assumption> assumptions;
  prepare::Warnings warnings;
};

struct Change {
  Move move;
  // The result with every other change but not this one.
  sim::Outcome outcome_without = sim::Outcome::Ok;
  Seconds seconds_without;
  bool is_needed_to_grow = false;  // without it the job succeeds, but not with larger tables
};

/// Advice must survive tables this many times larger.
inline constexpr double kGrowth = 1.25;

/// A cluster that no other one tried beats on both time and cost.
struct SizeOption {
  std::optional<moves::Resize> size;  // none for the cluster as it is
  Seconds seconds;
  double price = 0;  // at the usual prices, if the cluster has none
  bool is_chosen = false;
};

struct Tuning {
  Answer before, after;
  std::vector<Change> changes;    // largest gain first; none if nothing helps
  std::vector<Fix> suggestions;   // not in `after`: one-off work on tables, and SQL that gives other rows
  std::vector<SizeOption> curve;  // fastest first; only if the cluster may change
  std::optional<Seconds> deadline;
  std::string query;            // the hinted or rewritten SQL; empty if it is unchanged
  scenario::Document scenario;  // the input with the changes applied
  bool safe = true;             // it still succeeds with every table grown
  bool is_withheld = false;     // any gain might rest on a faulty replay
  int simulations = 0;

  [[nodiscard]] bool is_late() const { return deadline && after.prediction.seconds > *deadline; }
  /// The places of an application's queries that take over a twentieth longer afterwards.
  [[nodiscard]] std::vector<std::size_t> slowed_queries() const;
};

}  // namespace joinsim::advise
