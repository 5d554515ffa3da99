#include <algorithm>
#include <array>

#include "core/text.h"
#include "sql/parser.h"

// Names, stars and calls, with the words that some functions take in and after their parentheses.
namespace joinsim::sql {
namespace {

using ast::Expression;
using Form = Expression::Form;

/// With three arguments these take a bare unit first, as in dateadd(DAY, 1, d), and are all one of two functions.
void read_bare_unit(Expression& call) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, const char*>>({{"timestampadd", "timestampadd"},
                                                                                   {"dateadd", "timestampadd"},
                                                                                   {"date_add", "timestampadd"},
                                                                                   {"timestampdiff", "timestampdiff"},
                                                                                   {"datediff", "timestampdiff"},
                                                                                   {"date_diff", "timestampdiff"},
                                                                                   {"timediff", "timestampdiff"}});
  if (call.args.size() != 3 || call.args[0].form != Form::Name) return;
  for (const auto& [written, meant] : kNames) {
    if (!same_name(written, call.path.back())) continue;
    call.args[0] = {.span = call.args[0].span, .value = call.args[0].path.back(), .type = kString};
    call.path = {meant};
    return;
  }
}

}  // namespace

Expression Parser::name_or_call() {
  const std::size_t begin = tokens_.here();
  Expression result{.form = Form::Name};
  if (!tokens_.at("*")) result.path = dotted_name();
  if (result.path.empty() || tokens_.take(".")) {
    tokens_.expect("*");
    result.form = Form::Star;
    if (tokens_.at("EXCEPT") && tokens_.at("(", 1) && !at_query(2)) {
      tokens_.next();
      tokens_.next();
      result.args = excluded_names();
      tokens_.expect(")");
    }
  } else if (tokens_.take("(")) {
    result.form = Form::Call;
    result.distinct = tokens_.take("DISTINCT");
    if (!result.distinct && !at_end_of_item(1)) tokens_.take("ALL");
    if (!tokens_.at(")")) result.args = arguments_of(lower(result.path.back()));
    const bool ignores_nulls = null_treatment();
    tokens_.expect(")");
    read_bare_unit(result);
    for (const auto& arg : result.args) result.depth = std::max(result.depth, arg.depth + 1);
    check_nesting(result.depth);
    call_clauses(result, ignores_nulls);
  }
  result.span = tokens_.span_from(begin);
  return result;
}

std::vector<Expression> Parser::excluded_names() {
  std::vector<Expression> names;
  do {
    const std::size_t begin = tokens_.here();
    names.push_back({.form = Form::Name, .path = dotted_name()});
    names.back().span = tokens_.span_from(begin);
  } while (tokens_.take(","));
  return names;
}

/// A few functions take words between their arguments, as in substring(s FROM 2 FOR 3) and position('a' IN s).
std::vector<Expression> Parser::arguments_of(const std::string& function) {
  const Level level(*this);
  const bool is_position = function == "position";
  const bool takes_range = function == "substring" || function == "substr" || function == "overlay";
  std::vector<Expression> args;
  do {
    args.push_back(is_position ? calculation() : argument(function));
  } while (tokens_.take(",") || (is_position && tokens_.take("IN")) ||
           (takes_range && (tokens_.take("PLACING") || tokens_.take("FROM") || tokens_.take("FOR"))));
  return args;
}

/// EXTRACT(YEAR FROM day).
Expression Parser::extraction() {
  const std::size_t begin = tokens_.next().span.begin;
  tokens_.expect("(");
  std::vector<Expression> args{constant(begin, tokens_.next().text, kString)};
  tokens_.expect("FROM");
  args.push_back(expression());
  tokens_.expect(")");
  return call_named("extract", begin, std::move(args));
}

/// TRIM([BOTH | LEADING | TRAILING] [characters] FROM text), or TRIM as an ordinary call.
Expression Parser::trimming() {
  const std::size_t begin = tokens_.next().span.begin;
  tokens_.expect("(");
  const bool names_side = tokens_.at_any({"BOTH", "LEADING", "TRAILING"}) && !tokens_.at(")", 1);
  const std::string side = names_side ? upper(tokens_.next().text) : "BOTH";
  std::vector<Expression> args = tokens_.at("FROM") ? std::vector<Expression>() : expressions();
  if (tokens_.take("FROM")) args.push_back(expression());
  tokens_.expect(")");
  return call_named(side == "BOTH" ? "trim" : side == "LEADING" ? "ltrim" : "rtrim", begin, std::move(args));
}

/// Whether it says IGNORE NULLS.
bool Parser::null_treatment() {
  return !tokens_.take_all({"RESPECT", "NULLS"}) && tokens_.take_all({"IGNORE", "NULLS"});
}

void Parser::call_clauses(Expression& call, bool ignores_nulls) {
  ast::CallClauses clauses;
  if (tokens_.take_all({"WITHIN", "GROUP"})) {
    for (const char* word : {"(", "ORDER", "BY"}) tokens_.expect(word);
    clauses.within_group = sort_items();
    tokens_.expect(")");
  }
  if (tokens_.take_all({"FILTER", "("})) {
    tokens_.expect("WHERE");
    clauses.filter = expression();
    tokens_.expect(")");
  }
  clauses.ignores_nulls = null_treatment() || ignores_nulls;
  if (!at_end_of_item(1) && tokens_.take("OVER")) clauses.window = window_spec();
  if (!clauses.within_group.empty() || clauses.filter || clauses.ignores_nulls || clauses.window)
    call.clauses = std::make_shared<const ast::CallClauses>(std::move(clauses));
}

}  // namespace joinsim::sql
