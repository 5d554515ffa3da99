#include "conf/secrets.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "conf/keys.h"
#include "conf/settings.h"
#include "core/text.h"

namespace joinsim {
namespace {

bool holds_any(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string lowered = lower(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return lowered.find(word) != std::string::npos; });
}

/// "200", "0.5", "64m", "120s".
bool is_small_amount(std::string_view value) {
  const std::string_view unit = value.substr(std::min(value.size(), value.find_first_not_of("-0123456789.")));
  const std::string_view number = value.substr(0, value.size() - unit.size());
  constexpr std::size_t kLongestNumber = 10;
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"", "b", "k", "kb", "m", "mb", "g", "gb", "t", "tb", "ms", "s", "min", "h", "d"});
  return !number.empty() && number.size() <= kLongestNumber && std::ranges::count(number, '.') <= 1 &&
         std::ranges::find(kUnits, lower(unit)) != kUnits.end();
}

/// A codec, a list of classes or JVM flags. Paths, addresses and Java properties need other characters.
bool is_plain_words(std::string_view value) {
  return std::ranges::all_of(value, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(" .,:_+-$").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

}  // namespace

bool speaks_of_secrets(std::string_view text) {
  return holds_any(text, {"secret", "passw", "passphrase", "pwd", "token", "credential", "key", "auth", "user",
                          "account", "principal", "acls", "env."});
}

bool may_be_secret(std::string_view key, std::string_view value) {
  value = trim(value);
  // Predictions need these. Only a master's URL has room for a secret.
  if (const Setting* setting = find_setting(key))
    return setting->kind == SettingKind::Text && holds_any(value, {"@", "?"});
  if (value.empty() || same_name(value, "true") || same_name(value, "false")) return false;
  if (speaks_of_secrets(key) || holds_any(key.substr(key.rfind('.') + 1), {"pass", "pin"})) return true;
  if (is_small_amount(value)) return false;
  return !is_declared_key(key) || !is_plain_words(value) || speaks_of_secrets(value) ||
         holds_any(key, {"host", "address", "url", "uri", "server"});
}

}  // namespace joinsim
