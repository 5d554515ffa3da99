#include "plan_text/expression_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "function/signature.h"
#include "plan_text/constants.h"

namespace joinsim::plan_text {
namespace {

constexpr auto kOperators = std::to_array<std::string_view>(
    {"OR", "AND", "||", "&&", "<=>", "=", ">=", "<=", ">", "<", "+", "-", "*", "/", "%", "div", "&", "|", "^"});

/// These only change how Spark holds the value of their first argument.
constexpr auto kWrappers = std::to_array<std::string_view>(
    {"unscaledvalue", "makedecimal", "knownfloatingpointnormalized", "normalizenanandzero", "promote_precision",
     "checkoverflow", "checkoverflowinsum", "knownnotnull", "knownnullable", "knownnotcontainsnull", "assertnotnull",
     "empty2null", "toprettystring"});

bool has_column(std::string_view text) { return text.find('#') != kNowhere; }

/// Spark brackets each operator with its two operands, so the first one outside all brackets is the one.
std::optional<std::array<std::string_view, 3>> split_at_operator(std::string_view text) {
  const Texts words = split_outside(text, " ");
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (std::ranges::count(kOperators, words[i]) == 0) continue;
    const auto at = static_cast<std::size_t>(words[i].data() - text.data());
    const std::string_view right = text.substr(at + words[i].size() + 1);
    if ((words[i] == "AND" || words[i] == "OR") && !has_column(right) && right != "true" && right != "false") continue;
    return std::array{text.substr(0, at - 1), words[i], right};
  }
  return std::nullopt;
}

std::string_view inside(std::string_view bracketed) { return bracketed.substr(1, bracketed.size() - 2); }

std::string_view after(std::string_view text, std::string_view part) { return text.substr(part.data() - text.data()); }

}  // namespace

ExprPtr forced_to(const ExprPtr& expr, const DataType& type) {
  try {
    return sql::checked_cast(expr->is<UserCall>() ? sql::cast_to(expr, type) : expr, type, false);
  } catch (const TypeMismatch&) {
    return make_expr(UserCall{"expression", false, true}, type, {expr});
  }
}

ExprPtr ExpressionReader::read(std::string_view text, const std::optional<DataType>& like) {
  constexpr int kDeepest = 150;
  text = trim(text);
  ExprPtr result;
  if (++depth_ < kDeepest) {
    try {
      result = read_or_throw(text, like);
    } catch (const TypeMismatch&) {
      result = nullptr;
    } catch (const InputError&) {
      result = nullptr;
    }
  }
  --depth_;
  return result ? result : unknown(text);
}

ExprPtr ExpressionReader::condition(std::string_view text) {
  const ExprPtr test = read(text, kBoolean);
  return test->type == kBoolean ? test : sql::cast_to(unknown(text), kBoolean);
}

SortKey ExpressionReader::sort_key(std::string_view text) {
  const std::size_t nulls = text.rfind(" NULLS ");
  const std::string_view ordered = text.substr(0, nulls);
  const bool is_descending = ordered.ends_with(" DESC");
  const std::size_t end = is_descending || ordered.ends_with(" ASC") ? ordered.rfind(' ') : kNowhere;
  return {read(ordered.substr(0, end)), !is_descending, nulls == kNowhere ? !is_descending : text.ends_with("FIRST")};
}

ExprPtr ExpressionReader::call_of_kind(std::string_view text, FunctionKind kind) {
  ExprPtr found;
  contains(read(text), [&](const Expr& part) {
    if (!part.calls_kind(kind)) return false;
    found = std::make_shared<const Expr>(part);
    return true;
  });
  return found;
}

ExprPtr ExpressionReader::unknown(std::string_view text, const std::string& name) {
  Exprs args;
  const auto add = [&](const ExprPtr& arg) {
    if (arg && !contains_expr(args, arg)) args.push_back(arg);
  };
  for (const Mention& mention : mentions_in(text)) {
    if (const auto known = scope_.find(mention)) add(column(*known));
  }
  for (std::size_t at = text.find("ubquery"); at != kNowhere; at = text.find("ubquery", at + 1))
    add(surroundings_.subquery(text.substr(at)));
  const auto stated = surroundings_.result_of(name);
  DataType type = stated.value_or(args.empty() || !args[0]->is<Attribute>() ? kDouble : args[0]->type);
  return make_expr(UserCall{name, false, stated.has_value()}, std::move(type), std::move(args));
}

ExprPtr ExpressionReader::read_or_throw(std::string_view text, const std::optional<DataType>& like) {
  const auto named = column_named(text);
  const bool is_one_piece = named && (text.starts_with("CASE ") || split_outside(text, " ").size() == 1);
  if (named && (is_one_piece || text.find('#') == text.rfind('#')) && !text.starts_with("NOT ") &&
      !text.starts_with('-')) {
    if (const auto own = is_one_piece ? scope_.claim(*named, use_) : scope_.find(*named)) return column(*own);
  }
  if (text.starts_with('(') && is_bracketed(text)) {
    const ExprPtr result = operation(inside(text));
    return result ? result : read(inside(text), like);
  }
  if (ExprPtr result = with_keyword(text)) return result;
  const std::size_t open = text.find('(');
  if (open != kNowhere && open > 0 && std::ranges::all_of(text.substr(0, open), is_word_character) &&
      is_bracketed(text.substr(open))) {
    if (ExprPtr result = function(text.substr(0, open), inside(text.substr(open)))) return result;
  }
  const auto mentions = mentions_in(text);
  if (std::ranges::any_of(mentions, [&](const Mention& mention) { return scope_.find(mention).has_value(); }))
    return extraction(text);
  return constant_of(text, like, surroundings_.semantics.clock.zone);
}

ExprPtr ExpressionReader::operation(std::string_view text) {
  const auto parts = split_at_operator(text);
  if (!parts) return nullptr;
  const auto [left, symbol, right] = *parts;
  if (symbol == "AND" || symbol == "&&") return predicate(Op::And, {condition(left), condition(right)});
  if (symbol == "OR" || symbol == "||") return predicate(Op::Or, {condition(left), condition(right)});
  // Spark averages a narrow decimal's digits, and then moves the point. We average the decimal.
  if (symbol == "/" && left.starts_with("avg(UnscaledValue(")) return read(left);
  const bool leads = has_column(left) || !has_column(right);
  const ExprPtr first = read(leads ? left : right), second = read(leads ? right : left, first->type);
  if (first->is<Attribute>() && second->is<Literal>()) surroundings_.type_shown(first->column(), second->type);
  return typed(symbol, leads ? Exprs{first, second} : Exprs{second, first});
}

ExprPtr ExpressionReader::with_keyword(std::string_view text) {
  if (text.starts_with("Subquery ") || text.starts_with("ReusedSubquery ")) {
    // Merged subqueries give one struct, of which each place takes a field.
    return text.ends_with(']') ? surroundings_.subquery(text) : unknown(text);
  }
  if (!has_column(text) && text.find(kHiddenConstant) == kNowhere) return nullptr;
  if (text.starts_with("NOT ")) return predicate(Op::Not, {condition(text.substr(4))});
  if (text.starts_with("CASE WHEN ") && text.ends_with(" END")) {
    Texts parts;
    for (const std::string_view branch : split_outside(text.substr(10, text.size() - 14), " WHEN ")) {
      for (const std::string_view half : split_outside(branch, " THEN "))
        std::ranges::copy(split_outside(half, " ELSE "), std::back_inserter(parts));
    }
    return choice(parts);
  }
  if (text.starts_with("if (")) {
    const std::string_view test = enclosed(text, "if (");
    const Texts results =
        split_outside(after(text, test).substr(std::min(test.size() + 1, after(text, test).size())), " else ");
    return results.size() < 2 ? nullptr : choice({test, results[0], after(text, results[1])});
  }
  if (const Texts parts = split_outside(text, " INSET "); parts.size() > 1 && has_column(parts[0]))
    return membership(parts[0], split_outside(after(text, parts[1]), ", "));
  if (const Texts parts = split_outside(text, " IN "); parts.size() == 2 && is_bracketed(parts[1]))
    return membership(parts[0], split_outside(inside(parts[1])));
  for (const auto& [word, name] : {std::pair(" LIKE ", "like"), std::pair(" RLIKE ", "rlike")}) {
    if (const Texts parts = split_outside(text, word); parts.size() > 1 && has_column(parts[0]))
      return typed(name, {read(parts[0]), read(after(text, parts[1]), kString)});
  }
  return text.starts_with('-') ? typed("negative", {read(text.substr(1))}) : nullptr;
}

ExprPtr ExpressionReader::membership(std::string_view value, const Texts& items) {
  Exprs args{read(value)};
  for (const std::string_view item : items) {
    if (items_left_out(item) == 0) args.push_back(read(item, args[0]->type));
  }
  if (args[0]->is<Attribute>() && args.back()->is<Literal>())
    surroundings_.type_shown(args[0]->column(), args.back()->type);
  return sql::typed_call(Call{&function_of(Op::In)}, std::move(args), surroundings_.semantics);
}

/// Tests and their results in turn, and perhaps a last result.
ExprPtr ExpressionReader::choice(const Texts& parts) {
  if (parts.size() < 2) return nullptr;
  const auto is_test = [&](std::size_t i) { return i % 2 == 0 && i + 1 < parts.size(); };
  Exprs args(parts.size());
  std::optional<DataType> type;
  for (const bool has_columns : {true, false}) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (has_column(parts[i]) != has_columns) continue;
      args[i] = is_test(i) ? condition(parts[i]) : read(parts[i], type);
      if (!is_test(i) && !type && args[i]->type != kVoid) type = args[i]->type;
    }
  }
  if (args.size() % 2 == 0) args.push_back(literal(Value(), kVoid));
  return sql::typed_call(Call{&function_of(Op::Case)}, std::move(args), surroundings_.semantics);
}

/// "amount#3 as double".
ExprPtr ExpressionReader::conversion(std::string_view argument) {
  const Texts parts = split_outside(argument, " as ");
  const auto type = parts.size() == 2 ? parse_type(parts[1]) : std::nullopt;
  return type ? forced_to(read(parts[0], type), in_zone(*type, surroundings_.semantics.clock.zone)) : nullptr;
}

ExprPtr ExpressionReader::function(std::string_view spelling, std::string_view arguments) {
  const std::string name = lower(spelling);
  if (name == "cast" || name == "ansi_cast" || name == "try_cast") return conversion(arguments);
  if (arguments.starts_with("distinct ")) arguments.remove_prefix(std::strlen("distinct "));
  Texts parts = split_outside(arguments);
  if (std::ranges::count(kWrappers, name) > 0 && !parts.empty()) return read(parts[0]);
  if (arguments.find("readSidePadding") != kNowhere && name.starts_with("static")) {
    const ExprPtr padded = unknown(arguments);
    if (padded->args.size() == 1) return padded->args[0];
  }
  const Function* builtin = sql::find_generator(name) != nullptr ? sql::find_generator(name) : find_function(name);
  if (builtin == nullptr) return has_column(arguments) ? unknown(arguments, name) : nullptr;
  // Spark also prints a call's time zone, mode and seed, and the keys of a rank.
  std::erase_if(parts, [](std::string_view part) { return part.starts_with("Some(") || part == "None"; });
  if (builtin->op == Op::Count && !has_column(arguments)) parts.clear();
  if (builtin->kind == FunctionKind::Window && takes_count(*builtin, 0)) parts.clear();
  // Each argument with a column is read once, or nested calls would take exponential time.
  Exprs known(parts.size());
  std::optional<DataType> like;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (has_column(parts[i]) || parts[i].ends_with(')')) known[i] = read(parts[i]);
    if (known[i] && !like) like = known[i]->type;
  }
  for (std::size_t count = parts.size() + 1; count-- > 0 && (count == parts.size() || !known[count]);) {
    for (const auto& type : {like, std::optional<DataType>()}) {
      if (!takes_count(*builtin, count)) break;
      Exprs args(known.begin(), known.begin() + static_cast<std::ptrdiff_t>(count));
      for (std::size_t i = 0; i < count; ++i)
        args[i] = args[i] ? args[i] : constant_of(parts[i], type, surroundings_.semantics.clock.zone);
      try {
        return sql::typed_call(Call{builtin, builtin->name()}, std::move(args), surroundings_.semantics);
      } catch (const TypeMismatch&) {
        continue;
      }
    }
  }
  return unknown(arguments, name);
}

/// "address#3.city", "tags#4[0]".
ExprPtr ExpressionReader::extraction(std::string_view text) {
  const Texts fields = split_outside(text, ".");
  if (fields.size() > 1 && std::ranges::all_of(fields.back(), is_word_character)) {
    const ExprPtr whole = read(text.substr(0, text.size() - fields.back().size() - 1));
    return sql::typed_call(Call{&function_of(Op::Field)}, {whole, literal(std::string(fields.back()), kString)},
                           surroundings_.semantics);
  }
  const std::size_t open = text.rfind('[');
  if (open == kNowhere || open == 0 || !text.ends_with(']')) return nullptr;
  return sql::typed_call(Call{&function_of(Op::Subscript)},
                         {read(text.substr(0, open)), read(inside(text.substr(open)))}, surroundings_.semantics);
}

ExprPtr ExpressionReader::typed(std::string_view name, Exprs args) const {
  const Function* builtin = find_function(name);
  return builtin == nullptr ? nullptr
                            : sql::typed_call(Call{builtin, builtin->name()}, std::move(args), surroundings_.semantics);
}

}  // namespace joinsim::plan_text
