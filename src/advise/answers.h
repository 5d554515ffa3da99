#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scenario/document.h"
#include "sim/prediction.h"

// What each command answers. Plain data, for reports.
namespace joinsim::advise {

/// A --conf or --set key, and its value.
using Edit = std::pair<std::string, std::string>;

/// Something worth changing or knowing, with this scenario's numbers.
struct Finding {
  std::string kind;  // "broadcast", "skew", "spill", ...
  std::string text;
  std::string fix;                       // what to paste or do; may be empty
  std::optional<Seconds> seconds_after;  // predicted time with the fix; none if there is no fix to simulate
};

struct Answer {
  std::string name;  // of the scenario, variant or strategy
  sim::Prediction prediction;
  Seconds low, high;                     // the likely range of prediction.seconds
  std::vector<std::string> range_notes;  // why the range is wider than the measured error
  std::optional<double> cost;            // if the cluster has a price
  std::vector<scenario::Assumption> assumptions;
  std::vector<std::string> warnings, not_modelled;
  std::vector<Finding> findings;  // largest gain first
};

struct JoinExplanation {
  int number = 0;
  std::string title;            // "orders Inner join products"
  std::optional<Join> initial;  // with the reasons of join selection
  std::optional<Join> final;    // none if AQE removed it
};

struct Explanation {
  Answer answer;
  NodePtr analyzed, optimized;
  std::string optimized_with_estimates;  // the tree of EXPLAIN COST
  std::vector<std::string> optimizer_notes;
  std::vector<JoinExplanation> joins;
};

struct Comparison {
  std::vector<Answer> rows;
  std::vector<std::string> notes;   // one for each row, such as "hint ignored: ..."; often empty
  std::optional<std::size_t> best;  // the fastest row that succeeds
};

struct SweepPoint {
  std::vector<std::string> values;  // one for each axis
  sim::Outcome outcome = sim::Outcome::Ok;
  Seconds seconds;
  std::optional<double> cost;
  Bytes shuffle_bytes, spill_bytes;
  std::string plan;
};

/// Between two values of one axis, something changes.
struct Flip {
  std::string what;  // "plan", "outcome" or "fastest"
  std::string key;
  std::string last_before, first_after;  // narrowed by bisection where the axis is numeric
  std::string before, after;
  std::vector<Edit> where;  // the values of the other axes
};

struct SweepAxis {
  std::string key;
  std::vector<std::string> values;
  std::vector<double> numbers;  // the values as numbers; empty if they are not
};

struct Sweep {
  std::vector<SweepAxis> axes;
  std::vector<SweepPoint> points;  // the last axis varies fastest
  std::vector<Flip> flips;
  std::vector<scenario::Assumption> assumptions;
  std::vector<std::string> warnings;
};

struct Change {
  enum class Kind { Session, Restart, Query, Table };  // a runtime setting, a start-up one, new SQL, or work on a table
  Kind kind = Kind::Session;
  std::string title;
  std::string reason;
  std::vector<Edit> conf;  // Spark settings
  std::string statement;   // SQL to run first, for Kind::Table
  /// The result with every other change but not this one.
  sim::Outcome outcome_without = sim::Outcome::Ok;
  Seconds seconds_without;
  std::optional<double> runs_to_pay_off;  // of a one-off write
};

struct Tuning {
  Answer before, after;
  std::vector<Change> changes;      // largest gain first; none if nothing helps
  std::vector<Change> suggestions;  // one-off work on tables, not in `after`; `seconds_without` is the time after it
  std::string query;                // the hinted or rewritten SQL; empty if it is unchanged
  scenario::Document scenario;      // the input with the changes applied
  bool safe = true;                 // it still succeeds with every table 25% larger
  int simulations = 0;
};

}  // namespace joinsim::advise
