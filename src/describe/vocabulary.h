#pragma once

#include <string_view>

// English words that say what a table or a column holds. Each is in lower case and singular, as words_of gives it.
namespace joinsim::describe {

enum class Sense {
  KeySuffix,     // id, key
  Numbering,     // number, code: it may mark a key, or not
  Filler,        // col, field: it says nothing
  TableKind,     // dim, stg: it says nothing of what a table holds
  Amount,        // quantity, price
  Position,      // line, month: a small count that is a key only beside another
  Person,        // customer, manager
  Superior,      // parent, manager: a row of the same table
  Private,       // email, street: it singles someone out, or is secret
  PersonFact,    // salary, birth
  PersonAmount,  // age, balance: personal in a table of people
  Document,      // passport, tax: its number is a person's own
  NamePart,      // first, maiden
  Place,         // country, city
  Occurrence,    // event, result: a category as a column, but a table of them is no lookup
  Prose,         // comment
  Category,      // status, country
  Thing,         // store, product: its name is no person's
  Label,         // name, title
  Time,          // date, created
  GivenName,     // among values
  CategoryValue,
};

bool has_sense(std::string_view word, Sense sense);

/// The same, or a word of four letters or more with that sense ends it, as in "mktsegment".
bool ends_in_sense(std::string_view word, Sense sense);

}  // namespace joinsim::describe
