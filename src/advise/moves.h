#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/evaluator.h"

// The changes that advice can make, and which of them are worth trying on a given run.
namespace joinsim::advise {

struct Move {
  std::string dial;  // moves on the same dial replace each other
  std::string title, reason;
  std::vector<Edit> edits;  // settings, and keys under `rewrites`
  int join = 0;
  std::optional<std::pair<Strategy, Side>> hint;
  std::string hint_target;  // the table or alias that the hint names
  std::string query;        // the query with its joins in another order
  std::string cure_for;     // a phrase in the explanation of the symptom that it cures

  [[nodiscard]] Change as_change() const;
  /// In one line, for a finding.
  [[nodiscard]] std::string how() const;
};
using Moves = std::vector<Move>;

/// `base` is the trial of `document` as it is.
scenario::Document applied(const scenario::Document& document, const Trial& base, const Moves& moves);

/// The scenario with every described table this many times larger.
scenario::Document with_tables_scaled(const scenario::Document& document, double factor);

Move setting_move(const std::string& key, const std::string& value, const std::string& reason);
Move partitions_move(double partitions);
Move hint_move(const Trial& trial, const NodePtr& join, Strategy strategy, Side side);

Moves partition_moves(const Trial& trial);
Moves join_hint_moves(const Trial& trial, const NodePtr& join);
Moves skew_setting_moves(const Trial& trial);
Moves skew_rewrite_moves(const NodePtr& join, double slots);
Move salt_move(const NodePtr& join, int salts, bool hot_keys_only);
Moves bin_moves(const NodePtr& join);
Moves order_moves(const Trial& base, const std::string& query);
/// One list for each other setting that could matter to this run.
std::vector<Moves> setting_dials(const Trial& trial);
std::vector<Moves> resize_dials(const Trial& base);

/// Raises the limit that the run broke or came close to; nothing if no setting helps.
std::optional<Move> limit_move(const Trial& trial);

/// The largest partition of a join's inputs over the mean of the others, before AQE splits any.
double skew_of(const sim::Prediction& prediction, const NodePtr& join, Side side);

double slots_of(const Trial& trial);

}  // namespace joinsim::advise
