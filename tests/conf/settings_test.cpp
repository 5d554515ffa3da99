#include "conf/settings.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace joinsim;

namespace {

struct NamedSetting {
  std::string constant;
  const Setting* setting;
};

const std::vector<NamedSetting> kNamedSettings{
#define SPARK_SETTING(constant, ...) {"spark::" #constant, &spark::constant},
#include "conf/settings.def"
#undef SPARK_SETTING
};

std::string all_source_code() {
  std::ostringstream code;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(JOINSIM_ROOT "/src")) {
    if (entry.path().extension() == ".cpp") code << std::ifstream(entry.path()).rdbuf();
  }
  return code.str();
}

bool has_word(const std::string& text, const std::string& word) {
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (std::isalnum(static_cast<unsigned char>(text[at + word.size()])) == 0) return true;
  }
  return false;
}

template <typename Value>
constexpr bool kIsOptional = false;
template <typename Value>
constexpr bool kIsOptional<std::optional<Value>> = true;

}  // namespace

// A value is optional exactly where there is no default, so that reading one never fails.
#define SPARK_SETTING(constant, Value, ...) \
  static_assert(kIsOptional<Value> == (spark::constant.initial.empty() && spark::constant.fallback == nullptr));
#include "conf/settings.def"
#undef SPARK_SETTING

TEST_CASE("a setting counts as modelled only if the code reads it") {
  const std::string code = all_source_code();
  for (const auto& [constant, setting] : kNamedSettings) {
    const bool is_fallback = std::ranges::any_of(modelled_settings(), [wanted = setting](const Setting* other) {
      return other->fallback == wanted && !other->checked_only;
    });
    const bool is_read = has_word(code, constant);
    const std::string advice = std::string(constant) + " needs checked_only in settings.def";
    CHECK_MESSAGE((is_read || is_fallback || setting->checked_only), advice);
  }
}
