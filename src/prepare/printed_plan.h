#pragma once

#include <map>

#include "plan_text/read_plan.h"
#include "prepare/prepare.h"
#include "scenario/document.h"

// Preparing a scenario that holds a plan which Spark printed, in place of a query.
namespace joinsim::prepare {

/// Adds the tables and columns that the plan reads and the scenario lacks, and gives what it shows about them.
sql::Analysis outline_plan(scenario::Scenario& scenario);

/// For a complete scenario. The plan is optimised already, so it only gains the scenario's hints and beliefs.
Prepared prepare_plan(scenario::Scenario scenario);

/// A plan shows no hints and few statistics. This adds to the scenario what it takes for Spark's rules, under its
/// settings, to choose these joins: another belief about a side's size where that is enough, and otherwise a hint.
/// With no joins given, they are those that the plan prints.
scenario::Document reconciled(const scenario::Document& document, measure::TableCache& tables,
                              std::map<int, plan_text::PrintedJoin> joins = {});

/// The key and the value that put a hint on that side of a join, and none on the other.
std::pair<std::string, std::string> hint_edit(int join, Strategy strategy, Side side);

/// The hint that gives a join this algorithm.
Strategy hint_for(JoinAlgorithm algorithm);

}  // namespace joinsim::prepare
