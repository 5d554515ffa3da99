#pragma once

#include <utility>
#include <vector>

#include "scenario/complete.h"

// Join keys and references: which table's rows each one is drawn from.
namespace joinsim::scenario {

struct Key {
  Table* table = nullptr;
  Column* column = nullptr;
  bool operator==(const Key&) const = default;
};
using KeyPair = std::pair<Key, Key>;

/// The query's join keys that are columns of tables. Adding a column to a table invalidates them.
std::vector<KeyPair> join_key_pairs(Scenario& scenario, const QueryUsage& usage);

/// Names each reference's columns in the other table, and assumes them there if need be.
void resolve_references(Scenario& scenario, const QueryUsage& usage);

/// Gives a pattern to each join key that lacks one, by the foreign-key rule. Tables need a rough size first. Returns
/// each key that takes its range from another, with that other.
std::vector<KeyPair> assume_join_keys(Scenario& scenario, const QueryUsage& usage);

/// Brings every column's range up to date with the tables' rows.
void fit_ranges(Scenario& scenario, const std::vector<KeyPair>& followers);

}  // namespace joinsim::scenario
