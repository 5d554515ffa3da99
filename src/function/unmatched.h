#pragma once

#include <string>

#include "core/error.h"

namespace joinsim {

/// Arguments on which an evaluator cannot promise Spark's result. Spark may well give one, so this is never a NULL.
class Unmatched : public InputError {
 public:
  /// `what` names the argument: "the letter 'z' in a time pattern".
  explicit Unmatched(const std::string& what)
      : InputError("query", "joinsim cannot evaluate " + what + " as Spark does", "Write the expression another way") {}
};

}  // namespace joinsim
