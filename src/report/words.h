#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "advise/answers.h"

// The sentences for what the other folders found. None ends in a full stop, so that it can stand inside another.
namespace joinsim::report {

// planner_words.cpp
std::string words(const Reason& reason);
std::string words(const IgnoredHint& hint);
std::string words(const planner::AqeNote& note);
/// The same, without the join's number in front.
std::string words(const planner::aqe::SkewLeftWhole& note);
std::string words(const planner::aqe::SplitNeedsShuffle& note);

// optimizer_words.cpp
std::string words(const planner::OptimizerNote& note);

// failure_words.cpp
std::string words(sim::Outcome outcome);    // "driver out of memory"
std::string words(sim::Resource resource);  // "driver heap"
std::string words(const sim::Failure::Place& place);
std::string words(const sim::Failure::Cause& cause);
std::string words(const sim::Margin& margin);
/// `amount` in the margin's unit.
std::string amount_text(const sim::Margin& margin, double amount);

// move_words.cpp
struct MoveWords {
  std::string title, reason;
};
MoveWords words(const advise::Move& move);
MoveWords words(const advise::Change& change);
/// What to paste or do, in one line.
std::string instructions(const advise::Fix& fix);
/// "2 m7g.4xlarge hosts, with 8 executors of 4 cores and 12 GiB".
std::string cluster_text(const advise::moves::Resize& size);
/// The SQL to run first; empty if there is none.
std::string statements_of(const advise::Move& move);
struct DifferenceWords {
  std::string kind, before, after;
};
DifferenceWords words(const advise::Difference& difference);

/// A move on a printed plan, as SQL and as DataFrame code. Empty for any other.
std::string code_of(const advise::Move& move);

// finding_words.cpp
struct FindingWords {
  std::string kind, text, fix;
};
FindingWords words(const advise::Finding& finding);
std::string words(const advise::Doubt& doubt);

// assumption_words.cpp
std::string words(const scenario::Assumption& assumption);
std::string words(const advise::Hinge& hinge);

// warning_words.cpp
std::string words(const scenario::Warning& warning);
std::string words(const sql::Warning& warning);
std::string words(const sim::Unmodelled& gap);
std::vector<std::string> words(const prepare::Warnings& warnings);
std::vector<std::string> warnings_of(const advise::Answer& answer);
/// What the scenario touches and the prediction leaves out.
std::vector<std::string> not_modelled_in(const advise::Answer& answer);

/// The words of each, once.
template <typename Item>
std::vector<std::string> words(const std::vector<Item>& items) {
  std::vector<std::string> lines;
  for (const Item& item : items) {
    std::string line = words(item);
    if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace joinsim::report
