#include "function/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/overloaded.h"
#include "core/text.h"

namespace joinsim {
namespace {

/// The parts of a text between separators that stand outside brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == separator && depth == 0)) {
      if (const auto part = trim(text.substr(start, i - start)); !part.empty()) parts.push_back(part);
      start = i + 1;
    } else if (text[i] == '<' || text[i] == '(') {
      ++depth;
    } else if (text[i] == ')' || (text[i] == '>' && depth > 0)) {
      --depth;
    }
  }
  return parts;
}

/// One argument or result of a signature.
struct TypePattern {
  struct Any {};
  struct Number {};
  struct Variable {
    char letter;
  };
  struct SameAs {
    std::size_t position;
  };
  struct Collection {
    Kind kind;
    std::vector<TypePattern> parts;  // none for any struct
  };

  std::variant<DataType, Any, Number, Variable, SameAs, Collection> form;
  std::string_view text, field_name;
  std::string_view variables;  // of a lambda, for which `form` is the result
};

TypePattern parse_pattern(std::string_view text) {
  if (text.starts_with('(')) {
    const std::size_t close = text.find(") => ");
    TypePattern lambda = parse_pattern(text.substr(text.rfind(' ') + 1));
    lambda.variables = text.substr(1, close - 1);
    return lambda;
  }
  if (text == "any") return {TypePattern::Any{}, text};
  if (text == "number") return {TypePattern::Number{}, text};
  if (text.size() == 1) return {TypePattern::Variable{text[0]}, text};
  if (text.starts_with('#')) return {TypePattern::SameAs{static_cast<std::size_t>(text[1] - '1')}, text};
  const std::size_t open = std::min(text.find('<'), text.size());
  if (open == text.size() && text != "struct") {
    const auto type = parse_type(text);
    if (!type) throw std::logic_error(fmt::format("a signature names the unknown type '{}'", text));
    return {*type, text};
  }
  TypePattern::Collection collection{text.starts_with("array") ? Kind::Array
                                     : text.starts_with("map") ? Kind::Map
                                                               : Kind::Struct};
  for (const auto part :
       split_outside_brackets(open < text.size() ? text.substr(open + 1, text.size() - open - 2) : "", ',')) {
    const std::size_t name_size = collection.kind == Kind::Struct ? part.find(':') : 0;
    collection.parts.push_back(parse_pattern(part.substr(name_size == 0 ? 0 : name_size + 1)));
    collection.parts.back().field_name = part.substr(0, name_size);
  }
  return {std::move(collection), text};
}

struct Overload {
  std::vector<TypePattern> parameters;
  std::size_t required = 0;
  bool repeats_last = false;
  std::optional<TypePattern> result;

  explicit Overload(std::string_view text) {
    const std::size_t arrow = text.find("->");
    if (arrow != std::string_view::npos) result = parse_pattern(trim(text.substr(arrow + 2)));
    for (auto parameter : split_outside_brackets(text.substr(0, arrow), ',')) {
      repeats_last = parameter.ends_with("...");
      const std::size_t suffix = repeats_last ? 3 : parameter.ends_with('?') ? 1 : 0;
      parameters.push_back(parse_pattern(parameter.substr(0, parameter.size() - suffix)));
      required += suffix == 0 ? 1 : 0;
    }
  }

  [[nodiscard]] bool takes(std::size_t count) const {
    return count >= required && (repeats_last || count <= parameters.size());
  }
  [[nodiscard]] const TypePattern& at(std::size_t position) const {
    return parameters[std::min(position, parameters.size() - 1)];
  }
};

std::vector<Overload> overloads_taking(const Function& function, std::optional<std::size_t> count) {
  std::vector<Overload> overloads;
  for (const auto text : split_outside_brackets(function.signature, '|')) {
    if (Overload overload(text); !count || overload.takes(*count)) overloads.push_back(std::move(overload));
  }
  return overloads;
}

/// Fits operands to one overload.
class Binding {
 public:
  Binding(bool allows_casts, bool ansi) : allows_casts_(allows_casts), ansi_(ansi) {}

  Typing bind(const Overload& overload, std::span<const Operand> operands) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is_lambda == overload.at(i).variables.empty())
        throw TypeMismatch(i, operands[i].is_lambda ? "no lambda" : "a lambda, such as x -> x + 1,");
      if (!fits(overload.at(i), operands[i].is_untyped ? kVoid : operands[i].type))
        throw TypeMismatch(i, wanted(overload.at(i)));
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto* variable = std::get_if<TypePattern::Variable>(&overload.at(i).form);
      if (variable != nullptr && bound(*variable).kind == Kind::Null) bound(*variable) = operands[i].type;
    }
    for (std::size_t i = 0; i < operands.size(); ++i)
      typing_.operands.push_back(type_of(overload.at(i), operands[i].type));
    if (overload.result) typing_.result = type_of(*overload.result, kVoid);
    return typing_;
  }

  /// Once it is bound.
  DataType type_of(const TypePattern& pattern) { return type_of(pattern, kVoid); }

 private:
  static std::string wanted(const TypePattern& pattern) {
    if (pattern.text == "boolean") return "a condition";
    const std::string_view name = pattern.text.substr(0, pattern.text.find('<'));
    return fmt::format("{} {}", name.find_first_of("aeiou") == 0 ? "an" : "a", name);
  }

  DataType& bound(TypePattern::Variable variable) {
    return variables_.try_emplace(variable.letter, kVoid).first->second;
  }

  bool fits(const TypePattern& pattern, const DataType& type) {
    if (type.kind == Kind::Null) return true;
    return match<bool>(
        pattern.form,
        [&](const DataType& wanted) {
          const bool is_alike = (type.kind == wanted.kind && type.is_variant == wanted.is_variant) ||
                                (type.is_integer() && wanted.is_integer());
          return is_alike || (allows_casts_ && casts_implicitly(type, wanted));
        },
        [&](TypePattern::Number) { return type.is_numeric() || (allows_casts_ && type.is_string()); },
        [&](TypePattern::Variable variable) {
          bound(variable) = wider_type(bound(variable), type, ansi_);
          return true;
        },
        [&](const TypePattern::Collection& collection) {
          bool all_fit = type.kind == collection.kind;
          for (std::size_t i = 0; all_fit && i < collection.parts.size(); ++i)
            all_fit = fits(collection.parts[i], type.part(i));
          return all_fit;
        },
        [](const OneOf<TypePattern::Any, TypePattern::SameAs> auto&) { return true; });
  }

  DataType type_of(const TypePattern& pattern, const DataType& given) {
    return match<DataType>(
        pattern.form,
        [&](const DataType& wanted) {
          const bool keeps_own = given.kind == wanted.kind && (given.kind == Kind::Timestamp || given.is_interval());
          return keeps_own ? given : wanted;
        },
        [&](TypePattern::Any) { return given; },
        [&](TypePattern::Number) { return given.is_numeric() ? given : kDouble; },
        [&](TypePattern::Variable variable) { return bound(variable); },
        [&](TypePattern::SameAs same) { return typing_.operands.at(same.position); },
        [&](const TypePattern::Collection& collection) {
          if (collection.parts.empty()) return given;
          std::vector<StructField> fields;
          for (const TypePattern& part : collection.parts)
            fields.push_back({std::string(part.field_name),
                              type_of(part, given.kind == collection.kind ? given.part(fields.size()) : kVoid)});
          if (collection.kind == Kind::Struct) return struct_of(std::move(fields));
          return collection.kind == Kind::Array ? array_of(fields[0].type) : map_of(fields[0].type, fields[1].type);
        });
  }

  bool allows_casts_, ansi_;
  std::map<char, DataType> variables_;
  Typing typing_;
};

Typing typing_by_signature(const Function& function, std::span<const Operand> operands, bool ansi) {
  const std::vector<Overload> overloads = overloads_taking(function, operands.size());
  if (overloads.empty())
    throw TypeMismatch(fmt::format("{} cannot take {} arguments", function.name(), operands.size()));
  for (const bool allows_casts : {false, true}) {
    for (std::size_t i = 0; overloads.size() > 1 && i < overloads.size(); ++i) {
      try {
        return Binding(allows_casts, ansi).bind(overloads[i], operands);
      } catch (const TypeMismatch&) {
        continue;
      }
    }
  }
  return Binding(true, ansi).bind(overloads[0], operands);
}

std::optional<DataType> named_type(const TypePattern& pattern) { return parse_type(pattern.text); }

}  // namespace

Typing typing_of(const Function& function, std::span<const Operand> operands, bool ansi) {
  Typing typing = typing_by_signature(function, operands, ansi);
  if (function.type_rule != nullptr) function.type_rule(operands, typing, ansi);
  return typing;
}

std::vector<DataType> variable_types(const Function& function, std::span<const Operand> operands, std::size_t position,
                                     std::size_t count, bool ansi) {
  const std::vector<Overload> overloads = overloads_taking(function, operands.size());
  if (overloads.empty() || overloads[0].at(position).variables.empty())
    throw TypeMismatch(fmt::format("{} takes no lambda here", function.name()));
  const Overload variables(overloads[0].at(position).variables);
  if (!variables.takes(count))
    throw TypeMismatch(fmt::format("this lambda of {} cannot have {} variables", function.name(), count));
  Binding binding(true, ansi);
  binding.bind(overloads[0], operands);
  std::vector<DataType> types;
  types.reserve(count);
  for (std::size_t i = 0; i < count; ++i) types.push_back(binding.type_of(variables.at(i)));
  return types;
}

bool takes_count(const Function& function, std::size_t count) { return !overloads_taking(function, count).empty(); }

std::optional<DataType> expected_type(const Function& function, std::size_t position, std::size_t count) {
  const std::vector<Overload> overloads = overloads_taking(function, count);
  if (overloads.empty()) return std::nullopt;
  // Text can be cast to whatever the elements turn out to meet.
  const TypePattern& pattern = overloads[0].at(position);
  if (auto named = named_type(pattern)) return named;
  if (pattern.text.starts_with("map<")) return map_of(kString, kString);
  return pattern.text.starts_with("array<") ? std::optional(array_of(kString)) : std::nullopt;
}

std::optional<DataType> fixed_result(const Function& function) {
  const auto result = overloads_taking(function, std::nullopt).at(0).result;
  return result ? named_type(*result) : std::nullopt;
}

}  // namespace joinsim
