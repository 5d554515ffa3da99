#pragma once

#include <map>
#include <set>

#include "plan_text/read_plan.h"
#include "prepare/prepare.h"
#include "scenario/document.h"

// Preparing a scenario that holds a plan which Spark printed, in place of a query.
namespace joinsim::prepare {

/// Adds the tables and columns that the plan reads and the scenario lacks, and gives what it shows about them.
sql::Analysis outline_plan(scenario::Scenario& scenario);

/// For a complete scenario. The plan is optimised already, so it only gains the scenario's hints and beliefs.
Prepared prepare_plan(scenario::Scenario scenario);

/// Adds to the scenario the hints and beliefs that the text states, and then whatever else it takes for Spark's rules,
/// under its settings, to choose these joins: another belief about a side's size where that is enough, and otherwise a
/// hint. With no joins given, they are those that the plan prints.
scenario::Document reconciled(const scenario::Document& document, measure::TableCache& tables,
                              std::map<int, plan_text::PrintedJoin> joins = {});

/// A table that a plan reads, for a front that can ask Spark more about it.
struct PlanSource {
  std::string name, format;  // as a scenario has them
  plan_text::SourceAddress address;
  std::optional<Bytes> stated_size;
  std::set<std::string> keys;  // its columns that joins compare
};
std::vector<PlanSource> sources_of_plan(const std::string& text);

/// The key and the value that put a hint on that side of a join, and none on the other.
std::pair<std::string, std::string> hint_edit(int join, Strategy strategy, Side side);

/// The hint that gives a join this algorithm.
Strategy hint_for(JoinAlgorithm algorithm);

}  // namespace joinsim::prepare
