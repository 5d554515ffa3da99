#pragma once

#include <string>

#include "core/error.h"

namespace joinsim {

/// The message of the InputError that it throws.
template <typename Work>
std::string refusal_of(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace joinsim
