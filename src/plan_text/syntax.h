#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.h"
#include "plan/node.h"

// The pieces of one line of Spark's printed plans. They have no grammar, since names and strings stand in them
// unquoted, so nothing here fails: it finds what it can.
namespace joinsim::plan_text {

inline constexpr auto kNowhere = std::string_view::npos;

using Texts = std::vector<std::string_view>;

/// "amount#12", or "id#3L" for a bigint.
struct Mention {
  std::string name;  // the plain word before the id; may be empty
  std::int64_t id = 0;
  bool is_long = false;
  std::size_t begin = 0, end = 0;  // in the text
};

Texts lines_in(std::string_view text);

/// Every column that `text` names, in order.
std::vector<Mention> mentions_in(std::string_view text);

/// Their ids, each once and in rising order. A join keeps them through planning and AQE, which tells it from the
/// others.
std::vector<std::int64_t> ids_in(std::string_view text);

/// The parts between the separators that stand outside all brackets, trimmed.
Texts split_outside(std::string_view text, std::string_view separator = ",");

/// What stands between the bracket that ends `opening`, at its first place in `text`, and that bracket's partner.
std::string_view enclosed(std::string_view text, std::string_view opening);

/// An operator's line without its name, split at its commas.
Texts arguments_of(std::string_view line);

/// The operands of the ANDs at the top of a condition.
Texts conjuncts_of(std::string_view condition);

/// Whether the first character of `text` is a bracket that its last one closes.
bool is_bracketed(std::string_view text);

/// The number that `text` starts with.
std::optional<double> leading_number(std::string_view text);

/// The column that all of `text` names. Its name may hold any characters, as "sum(a#1)#7" does.
std::optional<Mention> column_named(std::string_view text);

/// An item of a projection: "expression AS name#4", or just "name#4".
struct Definition {
  std::string_view expression;
  Mention as;
};
std::optional<Definition> definition_of(std::string_view item);

/// How many items Spark left out where a list ends in "... 12 more fields". 0 for any other item.
int items_left_out(std::string_view item);

/// The columns in a scan's "ReadSchema: struct<id:bigint,tags:array<string>>", as far as they are printed.
std::vector<StructField> read_schema(std::string_view line);

/// "SortMergeJoin" for "SortMergeJoin(skew=true)" and for "GpuSortMergeJoin".
std::string operator_name(std::string_view line);

/// The engine that an operator of this name belongs to, if it is not Spark's own: "Photon".
std::string_view engine_of(std::string_view line);

bool is_join(std::string_view name);
/// It hands its one input on unchanged, and is not a choice of the query's author.
bool is_plumbing(std::string_view name);
inline bool is_subquery(std::string_view name) { return name.find("Subquery") != std::string_view::npos; }

struct JoinText {
  JoinAlgorithm algorithm = JoinAlgorithm::SortMerge;
  JoinType type = JoinType::Inner;
  std::optional<Side> build;
  Texts left_keys, right_keys;
  std::string_view condition;
  bool is_skew_split = false, is_null_aware = false, is_single = false;
};
JoinText join_text(std::string_view line);

/// The partitions of a shuffle.
int partitions_of(std::string_view exchange);

/// The number by which a ReusedExchange refers to this line. Empty if it has none.
std::string_view plan_id_of(std::string_view line);

}  // namespace joinsim::plan_text
