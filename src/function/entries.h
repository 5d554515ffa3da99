#pragma once

#include <array>
#include <span>

#include "function/function.h"

// For the files that list the registry's entries, one family each.
namespace joinsim::entries {

constexpr Function scalar(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return {FunctionKind::Scalar, names, signature, evaluate};
}
constexpr Function aggregate(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return {FunctionKind::Aggregate, names, signature, evaluate};
}
constexpr Function window(std::string_view names, std::string_view signature) {
  return Function{FunctionKind::Window, names, signature}.sees_nulls();
}
constexpr Function generator(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return {FunctionKind::Generator, names, signature, evaluate};
}

std::span<const Function> logic();
std::span<const Function> arithmetic();
std::span<const Function> casts();
std::span<const Function> numbers();
std::span<const Function> strings();
std::span<const Function> dates();
std::span<const Function> collections();
std::span<const Function> aggregates();
std::span<const Function> windows();
std::span<const Function> generators();

}  // namespace joinsim::entries
