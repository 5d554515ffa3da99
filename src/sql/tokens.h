#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"

namespace joinsim::sql {

struct Token {
  enum class Type { Word, QuotedName, Number, String, Symbol, End };
  Type type = Type::End;
  std::string text;  // without quotes and escapes
  ast::Span span;
};

/// The tokens of a query, read in order. A hint comment is the symbol "/*+", its tokens, and "*/".
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  /// Whether a token is this keyword or symbol.
  [[nodiscard]] bool at(std::string_view word, std::size_t ahead = 0) const;
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> words) const;
  bool take(std::string_view word);
  void expect(std::string_view word);

  /// From `begin` to the end of the last token read.
  [[nodiscard]] ast::Span span_from(std::size_t begin) const { return {begin, tokens_[position_ - 1].span.end}; }

  [[noreturn]] void fail(const std::string& problem, const std::string& fix = "") const;
  [[noreturn]] void fail_expecting(const std::string& wanted) const;

 private:
  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace joinsim::sql
