#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.h"
#include "eventlog/logged_plan.h"
#include "plan/node.h"

// Reads Spark's printed plans. They have no grammar, since names and strings stand in them unquoted, so nothing here
// fails: it finds what it can.
namespace joinsim::eventlog {

using Texts = std::vector<std::string_view>;

/// "amount#12", or "id#3L" for a bigint.
struct Mention {
  std::string name;  // the plain word before the id; may be empty
  std::int64_t id = 0;
  bool is_long = false;
  std::size_t begin = 0, end = 0;  // in the text
};

/// Every column that `text` names, in order.
std::vector<Mention> mentions_in(std::string_view text);

/// The parts between the separators that stand outside all brackets, trimmed.
Texts split_outside(std::string_view text, std::string_view separator = ",");

/// What stands between the bracket that ends `opening`, at its first place in `text`, and that bracket's partner.
std::string_view enclosed(std::string_view text, std::string_view opening);

/// An operator's line without its name, split at its commas.
Texts arguments_of(std::string_view line);

/// The operands of the ANDs at the top of a condition.
Texts conjuncts_of(std::string_view condition);

/// The number that `text` starts with.
std::optional<double> leading_number(std::string_view text);

/// An item of a projection: "expression AS name#4", or just "name#4".
struct Definition {
  std::string_view expression;
  Mention as;
};
std::optional<Definition> definition_of(std::string_view item);

/// A nested or binary type counts as a string: both are bytes of varying length.
std::optional<DataType> logged_type(std::string_view text);

struct JoinText {
  JoinAlgorithm algorithm = JoinAlgorithm::SortMerge;
  JoinType type = JoinType::Inner;
  std::optional<Side> build;
  Texts left_keys, right_keys;
  std::string_view condition;
  bool is_skew_split = false, is_null_aware = false;
};
JoinText join_text(const LoggedNode& join);

/// The join of `plan` that `join`, of another plan of the same query, stands for; or `join` itself.
const LoggedNode& counterpart(const LoggedNode& join, const LoggedNode& plan);

/// The partitions of a shuffle.
int partitions_of(const LoggedNode& exchange);

/// A short name for what a leaf reads. It never holds more of a path than its last part.
std::string source_name(const LoggedNode& leaf);

}  // namespace joinsim::eventlog
