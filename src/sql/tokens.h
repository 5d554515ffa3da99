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
  std::size_t reach = 0;  // of an opening parenthesis: how far ahead the one that closes it is, or else the end
};

/// The tokens of a query, read in order. A hint comment is the symbol "/*+", its tokens, and "*/". IDENTIFIER('a.b') is
/// the name that it spells.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  /// Whether a token is this keyword or symbol.
  [[nodiscard]] bool at(std::string_view word, std::size_t ahead = 0) const;
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> words, std::size_t ahead = 0) const;
  [[nodiscard]] bool at(Token::Type type, std::size_t ahead = 0) const { return peek(ahead).type == type; }
  [[nodiscard]] bool at_name(std::size_t ahead = 0) const {
    return at(Token::Type::Word, ahead) || at(Token::Type::QuotedName, ahead);
  }
  bool take(std::string_view word);
  /// Takes these words if they all come next, and otherwise none.
  bool take_all(std::initializer_list<std::string_view> words);
  /// Passes over one token, or over a parenthesis and all that it holds.
  void skip();
  /// Takes one of the brackets in a token such as the `>>` that ends array<array<int>>.
  void expect_closing_angle();
  void expect(std::string_view word);

  /// Where the next token begins.
  [[nodiscard]] std::size_t here() const { return peek().span.begin; }
  /// From `begin` to the end of the last token read.
  [[nodiscard]] ast::Span span_from(std::size_t begin) const { return {begin, tokens_[position_ - 1].span.end}; }

  [[nodiscard]] std::string_view text_of(ast::Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }

  [[noreturn]] void fail(const std::string& problem, const std::string& fix = "") const;
  [[noreturn]] void fail_expecting(const std::string& wanted) const;

 private:
  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace joinsim::sql
