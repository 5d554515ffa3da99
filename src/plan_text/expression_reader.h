#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "plan_text/scope.h"
#include "sql/typing.h"

namespace joinsim::plan_text {

/// Turns Spark's printed expressions into ours. What it cannot make out becomes a call of a function that nobody can
/// see into, on the same columns, so it never fails.
class ExpressionReader {
 public:
  /// What lies outside one operator's expressions.
  struct Surroundings {
    sql::Semantics semantics;
    std::function<ExprPtr(std::string_view mention)> subquery;  // null if the text names none
    /// A column met a constant that shows what type it has.
    std::function<void(const Attribute& column, const DataType& type)> type_shown;
    std::function<std::optional<DataType>(const std::string& function)> result_of;
  };

  ExpressionReader(Scope& scope, const Surroundings& surroundings, Use use = Use::Value)
      : scope_(scope), surroundings_(surroundings), use_(use) {}

  /// A constant in `text` is read as the type `like`, if it can be.
  ExprPtr read(std::string_view text, const std::optional<DataType>& like = std::nullopt);
  ExprPtr condition(std::string_view text);
  /// "amount#3 DESC NULLS LAST".
  SortKey sort_key(std::string_view text);
  /// A call of a function of that kind, or null.
  ExprPtr call_of_kind(std::string_view text, FunctionKind kind);
  /// A function that nobody can see into, of the columns and subqueries in `text`.
  ExprPtr unknown(std::string_view text, const std::string& name = "expression");

 private:
  ExprPtr read_or_throw(std::string_view text, const std::optional<DataType>& like);
  ExprPtr operation(std::string_view text);
  ExprPtr with_keyword(std::string_view text);
  ExprPtr membership(std::string_view value, const Texts& items);
  ExprPtr choice(const Texts& parts);
  ExprPtr conversion(std::string_view argument);
  ExprPtr function(std::string_view name, std::string_view arguments);
  ExprPtr extraction(std::string_view text);
  ExprPtr typed(std::string_view name, Exprs args) const;

  Scope& scope_;
  const Surroundings& surroundings_;
  Use use_;
  int depth_ = 0;
};

/// `expr` as that type: by a cast if there is one, and otherwise by a function that nobody can see into.
ExprPtr forced_to(const ExprPtr& expr, const DataType& type);

}  // namespace joinsim::plan_text
