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

/// Whether text that starts with a digit is a name, such as 2024_sales, and not a number, such as 1e3 or 10L.
bool is_name_with_digits(const std::string& text) {
  if (!std::ranges::all_of(text, is_word_character)) return false;
  std::string rest = lower(text.substr(std::min(text.find_first_not_of("0123456789"), text.size())));
  if (rest.size() > 1 && rest[0] == 'e' && is_digit(rest[1])) rest.erase(0, rest.find_first_not_of("0123456789", 1));
  return !rest.empty() && rest != "bd" && (rest.size() > 1 || rest.find_first_of("lsydf") != 0);
}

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
        skip_comment();
      } else {
        return;
      }
    }
  }

  /// A comment may hold another.
  void skip_comment() {
    const std::size_t begin = at_;
    int depth = 0;
    do {
      if (at_ >= text_.size()) throw InputError::at("query", text_, begin, "this comment never ends", "Add */");
      const int change = sees("*/") ? -1 : sees("/*") && !sees("/*+") ? 1 : 0;
      depth += change;
      at_ += change == 0 ? 1 : 2;
    } while (depth > 0);
  }

  void refuse_templates() const {
    if (sees("{{") || sees("{%") || sees("{#")) {
      throw InputError::at("query", text_, at_, "this is a Jinja template, and not yet SQL",
                           "Compile it first, as `dbt compile` does, and give joinsim the result");
    }
    if (sees("${") || (ahead() == '$' && is_word_character(ahead(1))))
      throw InputError::at("query", text_, at_, "this variable has no value", "Write its value in its place");
  }

  Token read() {
    if (at_ == text_.size()) return {};
    refuse_templates();
    const char first = ahead();
    if (first == '\'' || first == '"') return {Token::Type::String, read_quoted(first)};
    if ((first == 'r' || first == 'R') && (ahead(1) == '\'' || ahead(1) == '"'))
      return {Token::Type::String, read_quoted(text_[++at_], true)};
    if (first == '`') return {Token::Type::QuotedName, read_quoted(first)};
    const bool follows_name = at_ > 0 && (is_word_character(text_[at_ - 1]) || text_[at_ - 1] == '`');
    if (is_digit(first) || (first == '.' && is_digit(ahead(1)) && !follows_name)) {
      const std::size_t begin = at_;
      if (std::string word = read_while(is_word_character); is_name_with_digits(word) && !sees("-") && !sees("+"))
        return {Token::Type::Word, std::move(word)};
      at_ = begin;
      std::string number = read_number();
      return {is_name_with_digits(number) ? Token::Type::Word : Token::Type::Number, std::move(number)};
    }
    if (is_word_character(first)) return {Token::Type::Word, read_while(is_word_character)};
    for (const std::string_view symbol : {"/*+", "<=>", ">>>", "<<", ">>", "*/", "<=", ">=", "<>", "!=", "==", "!<",
                                          "!>", "||", "|>", "::", "->", "=>"}) {
      if (!sees(symbol) || (symbol == "*/" && !in_hint_)) continue;
      in_hint_ = symbol == "/*+" || (in_hint_ && symbol != "*/");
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
  bool in_hint_ = false;
};

bool is_symbol(const Token& token, std::string_view symbol) {
  return token.type == Token::Type::Symbol && token.text == symbol;
}

/// If the tokens end in IDENTIFIER('a' || '.b'), whose parenthesis is at `open`, puts that name in its place.
void spell_out_identifier(std::vector<Token>& tokens, std::size_t open, std::string_view text) {
  if (open == 0 || tokens[open - 1].type != Token::Type::Word || !same_name(tokens[open - 1].text, "IDENTIFIER"))
    return;
  std::string spelling;
  for (std::size_t i = open + 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i].type == Token::Type::String) {
      spelling += tokens[i].text;
    } else if (!is_symbol(tokens[i], "||")) {
      throw InputError::at("query", text, tokens[i].span.begin, "joinsim takes only text in quotes in IDENTIFIER()",
                           "Write the name itself");
    }
  }
  const ast::Span span{tokens[open - 1].span.begin, tokens.back().span.end};
  tokens.resize(open - 1);
  bool is_quoted = false;
  tokens.push_back({Token::Type::QuotedName, "", span});
  for (const char c : trim(spelling)) {
    if (c == '`') {
      is_quoted = !is_quoted;
    } else if (c == '.' && !is_quoted) {
      tokens.push_back({Token::Type::Symbol, ".", span});
      tokens.push_back({Token::Type::QuotedName, "", span});
    } else {
      tokens.back().text += c;
    }
  }
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  if (text.size() > ast::kMaxQueryBytes) throw InputError("query", "it is longer than the limit of 1 MiB");
  Lexer lexer(text);
  std::vector<std::size_t> open;
  do {
    tokens_.push_back(lexer.next());
    if (is_symbol(tokens_.back(), "(")) open.push_back(tokens_.size() - 1);
    if (!is_symbol(tokens_.back(), ")") || open.empty()) continue;
    tokens_[open.back()].reach = tokens_.size() - 1 - open.back();
    spell_out_identifier(tokens_, open.back(), text);
    open.pop_back();
  } while (tokens_.back().type != Token::Type::End);
  for (const std::size_t unclosed : open) tokens_[unclosed].reach = tokens_.size() - 1 - unclosed;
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

bool Tokens::at_any(std::initializer_list<std::string_view> words, std::size_t ahead) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return at(word, ahead); });
}

bool Tokens::take_all(std::initializer_list<std::string_view> words) {
  std::size_t ahead = 0;
  if (!std::ranges::all_of(words, [&](std::string_view word) { return at(word, ahead++); })) return false;
  position_ += words.size();
  return true;
}

void Tokens::skip() { position_ = std::min(position_ + peek().reach + 1, tokens_.size()); }

void Tokens::expect_closing_angle() {
  if (!at_any({">>", ">>>", ">="})) return expect(">");
  tokens_[position_].text.erase(0, 1);
  ++tokens_[position_].span.begin;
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
