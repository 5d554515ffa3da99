#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/column.h"
#include "scenario/scenario.h"

// What a description may say of each column, so that it is safe to commit. When in doubt, a column is hidden.
namespace joinsim::describe {

enum class Keep {
  Figures,       // not text, and not personal: its values may be written
  SharedValues,  // text: the values that many rows share, and none of the others
  AllLabels,     // text: every value
  Coarse,        // not text, but personal: a count and a rounded range, and no value
  Nothing,       // text, bytes or a nested column, with all of its parts: a width and a count
};

enum class Reason {
  NotText,
  Category,        // many rows share each of its values
  Lookup,          // the labels of a small table that is not about people
  PersonalName,    // the column's name says that it is personal or secret
  PersonalValues,  // its values look like e-mail addresses, people's names, phones, addresses or tokens
  FreeText,
  Identifier,  // few rows share a value
  Doubt,       // nothing shows that it is harmless
  Opaque,      // bytes, or a nested column that holds text or something personal
  Key,         // it follows the column at the other end of a reference
  Asked,
};

struct Verdict {
  Keep keep = Keep::Nothing;
  Reason reason = Reason::Identifier;

  [[nodiscard]] bool hides() const { return keep == Keep::Coarse || keep == Keep::Nothing; }
  bool operator==(const Verdict&) const = default;
};

struct Disclosure {
  bool is_about_people = false;  // so no row of it may be kept whole
  std::vector<Verdict> columns;  // pairwise with the table's
};

/// The user's word on one column, which also holds for the keys that it is tied to.
struct Choice {
  std::string table, column;
  bool keep = false;
};

/// One disclosure for each table. They have their rows, their columns' types and their references. `samples` holds some
/// rows of each, with its columns by name; a few thousand are enough, and a column that a sample lacks is hidden if it
/// is text. Both ends of a reference get the same `keep`.
std::vector<Disclosure> decide_disclosure(std::span<const scenario::Table> tables, std::span<const data::Table> samples,
                                          std::span<const Choice> choices = {});

}  // namespace joinsim::describe
