#include "prepare/query_secrets.h"

#include <map>

#include "conf/secrets.h"
#include "core/text.h"
#include "sql/tokens.h"

namespace joinsim::prepare {
namespace {

class SecretFinder {
 public:
  explicit SecretFinder(const std::string& query) : query_(query), tokens_(query) {
    for (bool starts_statement = true; !tokens_.at(Type::End);) {
      if (starts_statement && tokens_.take("SET")) read_setting();
      if (tokens_.at_any({"OPTIONS", "TBLPROPERTIES", "PROPERTIES"}) && tokens_.at("(", 1)) hide_options();
      if (tokens_.at_any({"aes_encrypt", "aes_decrypt", "try_aes_decrypt"}) && tokens_.at("(", 1)) hide_cipher_key();
      if (tokens_.at(Type::String) || tokens_.at(Type::QuotedName)) hide_sign_in(tokens_.peek().span);
      starts_statement = tokens_.at(";");
      if (!tokens_.at(Type::End)) tokens_.next();
    }
  }

  [[nodiscard]] std::string shown() const {
    std::string text;
    std::size_t copied = 0;
    for (const auto& [begin, end] : hidden_) {
      if (begin >= copied) text.append(query_, copied, begin - copied).append(kHiddenValue);
      copied = std::max(copied, end);
    }
    return text + query_.substr(copied);
  }

 private:
  using Type = sql::Token::Type;

  void hide(std::size_t begin, std::size_t end) { hidden_[begin] = std::max(hidden_[begin], end); }

  void hide_string(const sql::Token& token) {
    if (token.type != Type::String) return;
    hide(query_.find_first_of("'\"", token.span.begin) + 1, token.span.end - 1);
  }

  void read_setting() {
    const std::size_t begin = tokens_.here();
    while (!tokens_.at(";") && !tokens_.at(Type::End)) tokens_.next();
    const std::string_view text = tokens_.text_of({begin, std::max(begin, tokens_.span_from(begin).end)});
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) return;
    const std::string_view key = trim(text.substr(0, equals));
    // A name with no dot is a variable, whose value the query needs.
    if (key.find('.') == std::string_view::npos ? speaks_of_secrets(key) : may_be_secret(key, text.substr(equals + 1)))
      hide(begin + equals + 1, begin + text.size());
  }

  void hide_options() {
    std::string key;
    for (std::size_t i = 2; i <= tokens_.peek(1).reach; ++i) {
      const sql::Token& token = tokens_.peek(i);
      if (speaks_of_secrets(key) ||
          (!key.empty() && token.text.find(':') != std::string::npos && !lower(key).starts_with("path")))
        hide_string(token);
      key += token.text;
      if (tokens_.at(",", i)) key.clear();
    }
  }

  void hide_cipher_key() {
    for (std::size_t i = 3; i <= tokens_.peek(1).reach; ++i) {
      if (tokens_.at(",", i - 1)) hide_string(tokens_.peek(i));
    }
  }

  /// The two parts of a URL that may hold a password or a signature.
  void hide_sign_in(sql::ast::Span span) {
    const std::string_view text = tokens_.text_of(span);
    const std::size_t scheme = text.find("://");
    if (scheme == std::string_view::npos) return;
    if (const std::size_t at = text.rfind('@'); at != std::string_view::npos && at > scheme)
      hide(span.begin + scheme + 3, span.begin + at);
    if (const std::size_t mark = text.find('?'); mark != std::string_view::npos)
      hide(span.begin + mark + 1, span.end - 1);
  }

  const std::string& query_;
  sql::Tokens tokens_;
  std::map<std::size_t, std::size_t> hidden_;  // from each start to its end
};

}  // namespace

std::string without_secrets(const std::string& query) { return SecretFinder(query).shown(); }

}  // namespace joinsim::prepare
