#pragma once

#include <array>
#include <span>
#include <utility>

#include "function/coercion.h"
#include "function/function.h"
#include "function/unmatched.h"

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

namespace detail {

template <typename Parameter>
decltype(auto) argument(const Invocation& call, std::size_t i) {
  if constexpr (std::is_same_v<Parameter, std::string_view>) {
    return call.text(i);
  } else if constexpr (std::is_arithmetic_v<Parameter>) {
    return std::get<Parameter>(call[i]);
  } else {
    return call.items(i);
  }
}

template <typename Result, typename... Parameters>
Value apply(Result (*function)(Parameters...), const Invocation& call) {
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return Value(function(argument<Parameters>(call, kIndex)...));
  }
  (std::index_sequence_for<Parameters...>());
}

}  // namespace detail

/// The evaluator that calls a plain function of std::int64_t, double, std::string_view or a list of values.
template <auto kFunction>
Value plain(const Invocation& call) {
  return detail::apply(kFunction, call);
}

inline Invocation with_ansi(Invocation call, bool ansi) {
  call.ansi = ansi;
  return call;
}

/// The evaluator of `try_NAME`: NULL where NAME fails under ANSI rules.
template <Evaluate kEvaluate>
Value or_null(const Invocation& call) {
  try {
    return kEvaluate(with_ansi(call, true));
  } catch (const Unmatched&) {
    throw;
  } catch (const InputError&) {
    return {};
  }
}

/// As a value of an integer type.
template <typename Items>
std::int64_t count_of(const Items& items) {
  return static_cast<std::int64_t>(items.size());
}

inline Value first_argument(const Invocation& call) { return call[0]; }
inline Value all_arguments(const Invocation& call) { return Nested({call.values.begin(), call.values.end()}); }

/// The greatest value if `sign` is 1, and the least if it is -1. NULLs do not count.
inline Value extreme_of(std::span<const Value> values, int sign) {
  const Value* best = nullptr;
  for (const Value& value : values) {
    if (!is_null(value) && (best == nullptr || compare(value, *best) == sign)) best = &value;
  }
  return best == nullptr ? Value() : *best;
}

/// Arguments that may be left out.
inline std::int64_t whole_or(const Invocation& call, std::size_t i, std::int64_t otherwise) {
  return i < call.size() ? call.whole(i) : otherwise;
}
inline std::string_view text_or(const Invocation& call, std::size_t i, std::string_view otherwise) {
  return i < call.size() ? call.text(i) : otherwise;
}

/// For a type rule: the text of an argument that decides the result's type.
inline const std::string& constant_text(std::span<const Operand> operands, std::size_t i) {
  const auto* text = std::get_if<std::string>(operands[i].constant);
  return text != nullptr ? *text : throw TypeMismatch(i, "a constant string");
}

std::span<const Function> logic();
std::span<const Function> arithmetic();
std::span<const Function> casts();
std::span<const Function> numbers();
std::span<const Function> roundings();
std::span<const Function> bits();
std::span<const Function> hashes();
std::span<const Function> strings();
std::span<const Function> searches();
std::span<const Function> patterns();
std::span<const Function> encodings();
std::span<const Function> urls();
std::span<const Function> formats();
std::span<const Function> dates();
std::span<const Function> times();
std::span<const Function> time_texts();
std::span<const Function> collections();
std::span<const Function> arrays();
std::span<const Function> maps();
std::span<const Function> documents();
std::span<const Function> variants();
std::span<const Function> delimited();
std::span<const Function> higher_order();
std::span<const Function> environment();
std::span<const Function> aggregates();
std::span<const Function> statistics();
std::span<const Function> sketches();
std::span<const Function> windows();
std::span<const Function> generators();

}  // namespace joinsim::entries
