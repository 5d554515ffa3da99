#include "sql/tokens.h"

#include <fmt/format.h>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::sql {
namespace {

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  Token next() {
    skip_space();
    const std::size_t begin = at_;
    Token token = read();
    token.span = {begin, at_};
    return token;
  }

 private:
  [[nodiscard]] char ahead(std::size_t count = 0) const {
    return at_ + count < text_.size() ? text_[at_ + count] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }

  void skip_space() {
    while (at_ < text_.size()) {
      if (std::isspace(static_cast<unsigned char>(ahead())) != 0) {
        ++at_;
      } else if (sees("\xC2\xA0")) {  // The no-break space of text copied from a web page.
        at_ += 2;
      } else if (sees("--")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (sees("/*") && !sees("/*+")) {
        const auto end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos)
          throw InputError::at("query", text_, at_, "this comment never ends", "Add */");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  Token read() {
    if (at_ == text_.size()) return {};
    const char first = ahead();
    if (first == '\'' || first == '"') return {Token::Type::String, read_quoted(first)};
    if ((first == 'r' || first == 'R') && (ahead(1) == '\'' || ahead(1) == '"'))
      return {Token::Type::String, read_quoted(text_[++at_], true)};
    if (first == '`') return {Token::Type::QuotedName, read_quoted(first)};
    if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) return {Token::Type::Number, read_number()};
    if (is_word_character(first)) return {Token::Type::Word, read_while(is_word_character)};
    for (const std::string_view symbol :
         {"/*+", "<=>", ">>>", "<<", ">>", "*/", "<=", ">=", "<>", "!=", "==", "||", "::", "->", "=>"}) {
      if (!sees(symbol)) continue;
      at_ += symbol.size();
      return {Token::Type::Symbol, std::string(symbol)};
    }
    if (std::isgraph(static_cast<unsigned char>(first)) == 0) {
      throw InputError::at("query", text_, at_, "SQL does not allow this character here",
                           "Put `back quotes` round a name, and 'straight quotes' round text");
    }
    return {Token::Type::Symbol, std::string(1, text_[at_++])};
  }

  std::string read_while(bool (*test)(char)) {
    const std::size_t begin = at_;
    while (test(ahead())) ++at_;
    return std::string(text_.substr(begin, at_ - begin));
  }

  std::string read_number() {
    std::string number = read_while([](char c) { return is_digit(c) || c == '.'; });
    if ((ahead() == 'e' || ahead() == 'E') && (ahead(1) == '-' || ahead(1) == '+')) {
      number += text_.substr(at_, 2);
      at_ += 2;
    }
    return number + read_while(is_word_character);
  }

  std::string read_quoted(char quote, bool is_raw = false) {
    const std::size_t begin = at_++;
    std::string content;
    while (at_ < text_.size()) {
      const char c = text_[at_++];
      if (c == quote && ahead() != quote) return content;
      if (c == quote) ++at_;
      content += c == '\\' && quote != '`' && !is_raw && at_ < text_.size() ? read_escape() : std::string(1, c);
    }
    throw InputError::at("query", text_, begin, "this quotation never ends", fmt::format("Add a closing {}", quote));
  }

  /// The number in the next `count` digits, which it then skips.
  std::optional<std::uint32_t> take_code(std::size_t count, int base) {
    std::uint32_t code = 0;
    const std::string_view digits = text_.substr(at_, count);
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
    if (static_cast<std::size_t>(parsed.ptr - digits.data()) != count) return std::nullopt;
    at_ += count;
    return code;
  }

  std::string read_escape() {
    if (const auto octal = ahead() == '0' || ahead() == '1' ? take_code(3, 8) : std::nullopt)
      return {static_cast<char>(*octal)};
    const char c = text_[at_++];
    if (const auto code = c == 'u' || c == 'U' ? take_code(c == 'u' ? 4 : 8, 16) : std::nullopt) {
      std::u16string units{static_cast<char16_t>(*code)};
      if (c == 'U') return boost::locale::conv::utf_to_utf<char>(std::u32string{*code});
      // A character past U+FFFF is written as two escapes.
      if (sees("\\u")) {
        at_ += 2;
        const auto second = take_code(4, 16);
        if (second && *code >> 10 == 0xD800 >> 10) {
          units += static_cast<char16_t>(*second);
        } else {
          at_ -= second ? 6 : 2;
        }
      }
      return boost::locale::conv::utf_to_utf<char>(units);
    }
    if (c == '%' || c == '_') return {'\\', c};  // LIKE needs to see these escapes.
    const auto known = std::string_view("ntrb0Z").find(c);
    return {known == std::string_view::npos ? c : std::string_view("\n\t\r\b\0\x1A", 6)[known]};
  }

  std::string_view text_;
  std::size_t at_;
};

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  if (text.size() > ast::kMaxQueryBytes) throw InputError("query", "it is longer than the limit of 1 MiB");
  Lexer lexer(text);
  do {
    tokens_.push_back(lexer.next());
  } while (tokens_.back().type != Token::Type::End);
}

const Token& Tokens::peek(std::size_t ahead) const { return tokens_[std::min(position_ + ahead, tokens_.size() - 1)]; }

const Token& Tokens::next() {
  const Token& token = peek();
  position_ = std::min(position_ + 1, tokens_.size());
  return token;
}

bool Tokens::at(std::string_view word, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.type == Token::Type::Word || token.type == Token::Type::Symbol) && same_name(token.text, word);
}

bool Tokens::at_any(std::initializer_list<std::string_view> words) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return at(word); });
}

bool Tokens::take(std::string_view word) {
  if (!at(word)) return false;
  next();
  return true;
}

void Tokens::expect(std::string_view word) {
  if (!take(word)) fail_expecting(std::string(word));
}

void Tokens::fail(const std::string& problem, const std::string& fix) const {
  throw InputError::at("query", text_, peek().span.begin, problem, fix);
}

void Tokens::fail_expecting(const std::string& wanted) const {
  const Token& token = peek();
  if (token.type == Token::Type::End) fail("expected " + wanted + ", but the query ends");
  for (const char* unknown : {"INTERSECT",  "EXCEPT", "MINUS",     "PIVOT", "UNPIVOT",  "TABLESAMPLE", "QUALIFY",
                              "OFFSET",     "VALUES", "ROLLUP",    "CUBE",  "GROUPING", "WINDOW",      "CLUSTER",
                              "DISTRIBUTE", "SORT",   "RECURSIVE", "MERGE", "UPDATE",   "DELETE",      "FILTER"}) {
    if (at(unknown))
      fail(fmt::format("joinsim does not support {}", unknown), "Leave it out, or describe its result as a table");
  }
  // A misspelt keyword is often read as an alias, so the word before is a suspect too.
  const std::vector<std::string> keywords{"SELECT", "FROM",   "WHERE", "JOIN",  "USING",  "GROUP",
                                          "ORDER",  "HAVING", "LIMIT", "UNION", "LEFT",   "RIGHT",
                                          "INNER",  "OUTER",  "FULL",  "CROSS", "BETWEEN"};
  std::string fix;
  for (const Token* suspect : {&token, position_ > 0 ? &tokens_[position_ - 1] : &token}) {
    const auto nearest = nearest_name(suspect->text, keywords);
    if (fix.empty() && nearest && !same_name(*nearest, suspect->text))
      fix = fmt::format("Is '{}' meant to be {}?", suspect->text, *nearest);
  }
  fail(fmt::format("expected {}, but found '{}'", wanted, token.text), fix);
}

}  // namespace joinsim::sql
