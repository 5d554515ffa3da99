#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "plan/node.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {

/// How an operator uses a column.
enum class Use { Value, Key };

/// A node of our plan, and which of its columns each of Spark's ids stands for.
struct Scope {
  /// A column whose id Spark did not print: a result of an aggregate, or one past the end of a list that was cut short.
  struct Loose {
    Attribute column;
    bool is_result = false;  // of an aggregate function
    bool is_claimed = false;
  };
  struct Bound {
    std::string name;
    Attribute column;
  };

  NodePtr node;
  std::map<std::int64_t, Bound> bound;
  std::vector<Loose> loose;

  void bind(const Mention& mention, const Attribute& column) { bound[mention.id] = {mention.name, column}; }

  /// The column that has that id and name.
  [[nodiscard]] std::optional<Attribute> find(const Mention& mention) const;

  /// The same, or else the loose column that it most likely means, which then keeps that id.
  std::optional<Attribute> claim(const Mention& mention, Use use);

  /// An aggregate that puts out more new names than it has results must have renamed keys. Each key takes the
  /// likeliest.
  void claim_renamed_keys(std::vector<Mention> new_names);

  /// Moves up to a node over this one, and forgets the columns that it drops.
  void move_to(NodePtr above);

  /// Takes in the columns of a join's other side.
  void add(const Scope& other);

  /// Each column in `from` is from now on the one at its place in `to`.
  void rename(const Attributes& from, const Attributes& to);
};

}  // namespace joinsim::plan_text
