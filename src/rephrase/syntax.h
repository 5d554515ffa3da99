#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "sql/ast.h"

// Questions about an expression as it is written.
namespace joinsim::rephrase {

namespace ast = sql::ast;
using Written = std::vector<const ast::Expression*>;

/// The expression and all within it, outermost first. It does not enter subqueries.
void for_each_written(const ast::Expression& expression, const std::function<void(const ast::Expression&)>& visit);
bool any_written(const ast::Expression& expression, const std::function<bool(const ast::Expression&)>& test);

/// The parts between its ANDs, or its ORs.
Written parts_between(Op op, const ast::Expression& expression);

/// The name of the function that it calls, in lower case; empty if it is no call.
std::string called(const ast::Expression& expression);
bool is_operation(const ast::Expression& expression, Op op);
bool is_window_call(const ast::Expression& expression);
/// Of an aggregate function, and not over a window.
bool is_aggregate_call(const ast::Expression& expression);
/// A sum, count, mean, least or greatest of one value, with no DISTINCT or FILTER.
bool is_simple_total(const ast::Expression& call);
/// Whether an aggregate gives the same however often each row comes.
bool ignores_repeats(const ast::Expression& call);

}  // namespace joinsim::rephrase
