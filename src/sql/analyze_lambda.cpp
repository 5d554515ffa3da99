#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// The arguments of a call: lambdas, named arguments, and stars.
namespace joinsim::sql {
namespace {

bool is_lambda(const ast::Expression& syntax) { return syntax.form == ast::Expression::Form::Lambda; }

struct Parameter {
  std::string name;
  Value otherwise;
};

std::vector<Parameter> parameters_of(const Function& function) {
  std::vector<Parameter> parameters;
  for (std::string_view rest = function.parameters; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    const std::size_t equals = word.find('=');
    parameters.push_back({std::string(word.substr(0, equals)),
                          equals == std::string_view::npos ? Value() : std::string(word.substr(equals + 1))});
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return parameters;
}

/// count(*) and count(1) need no argument.
bool counts_rows(const Function* function, const ast::Expression& call, const ast::Expression& arg) {
  return function != nullptr && function->op == Op::Count && !call.distinct &&
         ((arg.form == ast::Expression::Form::Star && arg.path.empty()) ||
          (arg.form == ast::Expression::Form::Literal && !is_null(arg.value)));
}

}  // namespace

Exprs Analyzer::arguments(const Function* function, const ast::Expression& call, const Clause& clause) {
  if (std::ranges::any_of(call.args, is_lambda)) return arguments_with_lambdas(function, call, clause);
  const auto [args, labels] = labelled_arguments(function, call, clause);
  const bool is_positional = function == nullptr || std::ranges::all_of(labels, &std::string::empty);
  return is_positional ? args : in_order_of_parameters(*function, call, args, labels);
}

std::pair<Exprs, std::vector<std::string>> Analyzer::labelled_arguments(const Function* function,
                                                                        const ast::Expression& call,
                                                                        const Clause& clause) {
  Exprs args;
  std::vector<std::string> labels;
  for (const ast::Expression& arg : call.args) {
    if (counts_rows(function, call, arg)) continue;
    if (arg.form == ast::Expression::Form::Star) {
      result_.tied_to_columns.insert(clause.block.syntax);
      for (const NamedExpr& item : star_items(arg, clause)) args.push_back(item.expr);
      // Before the tables are complete, `*` may stand for no column yet.
      if (args.empty() && !clause.scope.open_tables.empty()) args.push_back(literal(Value(), kLong));
    } else {
      args.push_back(resolve(arg, clause));
    }
    labels.resize(args.size(), arg.label);
  }
  return {args, labels};
}

Exprs Analyzer::in_order_of_parameters(const Function& function, const ast::Expression& call, const Exprs& args,
                                       const std::vector<std::string>& labels) {
  const std::vector<Parameter> parameters = parameters_of(function);
  if (parameters.empty()) fail(call.span, fmt::format("{} takes no named arguments", function.name()));
  Exprs ordered;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const auto named =
        std::ranges::find_if(parameters, [&](const Parameter& own) { return same_name(own.name, labels[i]); });
    if (!labels[i].empty() && named == parameters.end()) {
      fail(call.span, fmt::format("{} has no parameter '{}'", function.name(), labels[i]),
           "It has " + joined(parameters, ", ", [](const Parameter& own) { return own.name; }));
    }
    const std::size_t position = labels[i].empty() ? i : named - parameters.begin();
    ordered.resize(std::max(ordered.size(), position + 1));
    if (ordered[position] || (labels[i].empty() && i > 0 && !labels[i - 1].empty()))
      fail(call.span, "named arguments come after the others, and each only once");
    ordered[position] = args[i];
  }
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    if (ordered[i]) continue;
    if (is_null(parameters[i].otherwise))
      fail(call.span, fmt::format("{} needs its argument '{}'", function.name(), parameters[i].name));
    ordered[i] = literal(parameters[i].otherwise, kString);
  }
  return ordered;
}

/// The other arguments come first, since they give the variables their types.
Exprs Analyzer::arguments_with_lambdas(const Function* function, const ast::Expression& call, const Clause& clause) {
  if (function == nullptr)
    fail(call.span, fmt::format("Spark has no function {} that takes a lambda", call.path.back()));
  Exprs args;
  for (const ast::Expression& arg : call.args) {
    args.push_back(is_lambda(arg) ? make_expr(Lambda{{{1}}}, kVoid, {literal({}, kVoid)}) : resolve(arg, clause));
  }
  learn_from(*function, args);
  const Exprs given = args;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (!is_lambda(call.args[i])) continue;
    try {
      args[i] = lambda(call.args[i], typed_variables(*function, given, i, call.args[i].path.size(), semantics_), given,
                       clause);
    } catch (const TypeMismatch& mismatch) {
      fail(call.span, mismatch.what(), "Check its arguments, or give the column its `type`");
    }
  }
  return args;
}

ExprPtr Analyzer::lambda(const ast::Expression& syntax, const std::vector<DataType>& types, const Exprs& args,
                         const Clause& clause) {
  Attributes in_reach(clause.variables.begin(), clause.variables.end());
  Lambda result;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const auto is_this = [&](const Attribute& other) { return same_name(other.name, syntax.path[i]); };
    if (std::ranges::any_of(result.parameters, is_this))
      fail(syntax.span, fmt::format("the lambda has two variables '{}'", syntax.path[i]));
    result.parameters.push_back({static_cast<int>(in_reach.size()) + 1, syntax.path[i], types[i]});
    in_reach.push_back(result.parameters.back());
  }
  note_variables(result.parameters, args);
  Clause inner = clause;
  inner.variables = in_reach;
  const std::size_t windows = clause.block.windows.size();
  ExprPtr body = resolve(syntax.args[0], inner);
  const auto reads_variable = [](const ExprPtr& expr) { return expr->summary.free_variable > 0; };
  const bool leaves_the_row = contains(body, [&](const Expr& part) {
    const bool is_python = part.is<UserCall>() && part.as<UserCall>()->python;
    return part.is<Subquery>() ||
           ((is_python || part.calls_kind(FunctionKind::Aggregate)) && std::ranges::any_of(part.args, reads_variable));
  });
  if (leaves_the_row || clause.block.windows.size() > windows) {
    fail(syntax.span, "a lambda cannot hold a subquery or a window, or pass a variable to an aggregate or to Python",
         "Explode the array");
  }
  DataType type = body->type;
  return make_expr(std::move(result), std::move(type), {std::move(body)});
}

}  // namespace joinsim::sql
