#pragma once

#include <functional>
#include <string>

#include "plan/node.h"

namespace joinsim {

/// Spark's names: "LeftOuter", "SortMergeJoin". Strategies print as --strategy spells them.
std::string to_string(JoinType type, bool is_single = false);
std::string to_string(JoinAlgorithm algorithm);
std::string to_string(Side side);
std::string to_string(Strategy strategy);
std::optional<Strategy> parse_strategy(std::string_view text);

/// The hint's name in SQL: "SHUFFLE_HASH".
std::string hint_name(Strategy strategy);

/// As in Spark's plans, with ids: "(amount#3 > 5.0)".
std::string to_string(const ExprPtr& expr);
std::string to_string(const Attribute& attribute);

/// The name, in lower case, by which a scenario's `functions` describe the call; empty for other expressions.
std::string function_name(const Expr& expr);

/// As Spark SQL over unqualified columns.
std::string to_sql(const ExprPtr& expr);

/// The name that Spark gives a result column with no alias: "sum(amount)".
std::string default_name(const ExprPtr& expr);

/// Without ids, as the key of an entry in a scenario's `filters`: "amount > 5.0".
std::string to_plain_string(const ExprPtr& expr);

/// "SortMergeJoin", "Exchange", "Scan parquet orders".
std::string node_name(const Node& node);

/// The node's line in Spark's plan tree.
std::string node_line(const Node& node);

/// Spark's tree drawing, with the `*(N)` marks of code generation in a physical plan. `suffix` adds to a node's line.
std::string tree_string(const NodePtr& plan, const std::function<std::string(const NodePtr&)>& suffix = {});

/// EXPLAIN FORMATTED: a tree of numbered names, then each node's details.
std::string formatted_string(const NodePtr& plan);

/// The tables that a plan reads, sorted, each once.
std::vector<std::string> table_names(const NodePtr& plan);

/// Equal for plans that differ only in their column ids.
std::string canonical_string(const NodePtr& plan);

}  // namespace joinsim
