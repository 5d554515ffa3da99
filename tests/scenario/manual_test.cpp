#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "conf/settings.h"

namespace {

std::string text_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

TEST_CASE("the manual and the schema list every modelled setting") {
  const std::string manual = text_of(JOINSIM_ROOT "/docs/settings.md");
  const std::string schema = text_of(JOINSIM_ROOT "/docs/scenario.schema.json");
  for (const joinsim::Setting* setting : joinsim::modelled_settings()) {
    const bool is_spelt_out = setting->initial != "2147483647" && setting->initial != "9223372036854775807";
    const std::string row = fmt::format("| `{}` | {}", setting->key, is_spelt_out ? setting->initial : "2^");
    CHECK_MESSAGE(manual.find(row) != std::string::npos, row);
    CHECK_MESSAGE(schema.find(fmt::format("\"{}\"", setting->key)) != std::string::npos, row);
  }
}
