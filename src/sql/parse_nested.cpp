#include <fmt/format.h>

#include "sql/parser.h"

// Lambdas, named arguments, and paths into JSON.
namespace joinsim::sql {

/// `x ->` or `(x, y) ->`.
bool Parser::at_lambda() const {
  const auto is_name = [&](std::size_t ahead) {
    return tokens_.peek(ahead).type == Token::Type::Word || tokens_.peek(ahead).type == Token::Type::QuotedName;
  };
  if (!tokens_.at("(")) return is_name(0) && tokens_.at("->", 1);
  std::size_t last = 1;
  while (is_name(last) && tokens_.at(",", last + 1)) last += 2;
  return is_name(last) && tokens_.at(")", last + 1) && tokens_.at("->", last + 2);
}

/// exists(list, x -> ...), which unlike a subquery has an arrow just within its parentheses.
bool Parser::at_exists_function() const {
  if (!tokens_.at("EXISTS") || !tokens_.at("(", 1)) return false;
  for (std::size_t ahead = 2, depth = 1; depth > 0 && tokens_.peek(ahead).type != Token::Type::End; ++ahead) {
    if (depth == 1 && tokens_.at("->", ahead)) return true;
    if (tokens_.at("(", ahead)) ++depth;
    if (tokens_.at(")", ahead)) --depth;
  }
  return false;
}

ast::Expression Parser::argument(const std::string& function) {
  const std::size_t begin = tokens_.peek().span.begin;
  if (at_lambda()) {
    std::vector<std::string> variables;
    const bool is_list = tokens_.take("(");
    do {
      variables.push_back(tokens_.next().text);
    } while (is_list && tokens_.take(","));
    if (is_list) tokens_.expect(")");
    tokens_.expect("->");
    ast::Expression lambda = operation(Op::Other, begin, {expression()});
    lambda.form = ast::Expression::Form::Lambda;
    lambda.path = std::move(variables);
    return lambda;
  }
  std::string label = tokens_.at("=>", 1) ? tokens_.next().text : "";
  if (!label.empty()) tokens_.expect("=>");
  ast::Expression result = logical(Op::Or);
  if (function == "struct" && (tokens_.take("AS") || (!tokens_.at(",") && !tokens_.at(")")))) label = name();
  result.label = std::move(label);
  return result;
}

/// What follows the colon of `payload:items[0].price`, as a call with the path `$.items[0].price`.
ast::Expression Parser::json_path(ast::Expression document) {
  const std::size_t begin = document.span.begin;
  std::string path = "$";
  for (bool is_first = true;; is_first = false) {
    if (tokens_.take("[")) {
      const Token& step = tokens_.peek();
      if (step.type != Token::Type::String && step.type != Token::Type::Number && !tokens_.at("*"))
        tokens_.fail_expecting("an index, * or a name in quotes");
      path += step.type == Token::Type::String ? fmt::format("['{}']", step.text) : fmt::format("[{}]", step.text);
      tokens_.next();
      tokens_.expect("]");
    } else if (is_first || tokens_.take(".")) {
      const Token& step = tokens_.peek();
      if (step.type != Token::Type::Word && step.type != Token::Type::QuotedName)
        tokens_.fail_expecting("a field's name");
      path += step.text.find_first_of(".[ *") == std::string::npos ? "." + step.text : fmt::format("['{}']", step.text);
      tokens_.next();
    } else {
      break;
    }
  }
  return call_named(":", begin, {std::move(document), constant(begin, std::move(path), kString)});
}

}  // namespace joinsim::sql
