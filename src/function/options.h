#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>

#include "function/function.h"

namespace joinsim::entries {

/// The map of options that a function of JSON or CSV may take last.
class Options {
 public:
  /// Throws Unmatched for an option that is neither `known` nor a format of dates or timestamps.
  Options(const Invocation& call, std::size_t position, std::initializer_list<std::string_view> known);

  /// By its name in lower case.
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise) const;
  [[nodiscard]] bool flag(const std::string& name, bool otherwise) const;
  /// Whether what does not suit its schema fails the query, and is not NULL.
  [[nodiscard]] bool fails_fast() const;

  /// Of a date or a timestamp. Nothing if the text does not fit.
  [[nodiscard]] std::optional<Value> read_temporal(const std::string& written, const DataType& type) const;
  [[nodiscard]] std::string write_temporal(const Value& value, const DataType& type) const;

 private:
  std::map<std::string, std::string> given_;
};

/// The type that a constant argument spells, or the struct whose fields it lists.
DataType type_in_schema(std::span<const Operand> operands, std::size_t position);

}  // namespace joinsim::entries
