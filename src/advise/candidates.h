#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/evaluator.h"

// Which moves are worth trying on a given run. Each list holds the values of one dial.
namespace joinsim::advise {

Move partitions_move(double partitions);
Move hint_move(const Trial& trial, const NodePtr& join, Strategy strategy, Side side);

Moves partition_moves(const Trial& trial);
Moves join_hint_moves(const Trial& trial, const NodePtr& join);
std::vector<moves::LetAqeSplit> skew_setting_moves(const Conf& conf);
Moves skew_rewrite_moves(int join, double slots);
Moves bin_moves(int join);
Moves order_moves(const Trial& base, const std::string& query);
/// One list for each other setting that could matter to this run.
std::vector<Moves> setting_dials(const Trial& trial);

/// Each other way to write the query that could matter to this run. Each is a dial of its own.
std::vector<moves::Rephrase> rephrase_moves(const Trial& trial);
bool mends(const moves::Rephrase& move, const symptom::LossyKeyCast& cast);
/// Whether the move gives the very rows that the query gave.
bool keeps_rows(const moves::Rephrase& move);

/// Raises the limit that the run broke or came close to; nothing if no setting helps.
std::optional<moves::RaiseLimit> limit_move(const Trial& trial);

/// Whether shuffles have so many partitions that Spark keeps only the mean size of the small blocks.
bool averages_block_sizes(const Conf& conf);

/// The largest partition of a join's inputs over the mean of the others, before AQE splits any.
double skew_of(const sim::Prediction& prediction, const NodePtr& join, Side side);

double slots_of(const Trial& trial);

}  // namespace joinsim::advise
