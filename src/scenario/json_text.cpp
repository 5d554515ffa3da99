#include "scenario/json_text.h"

#include <fmt/format.h>
#include <cmath>

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/error.h"
#include "core/text.h"
#include "scenario/limits.h"

namespace joinsim::scenario {
namespace {

/// The library's complaint without its prefix, and without the text that it quotes, which may be any bytes.
std::string syntax_problem(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  if (dash == std::string_view::npos) return "a number is too large";
  message.remove_prefix(dash + 3);
  return std::string(message.substr(0, message.find(';')));
}

std::string syntax_fix(std::string_view text, std::size_t offset, std::string_view problem) {
  const auto says = [&](std::string_view words) { return problem.find(words) != std::string_view::npos; };
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || says("UTF-8")) return "Save the file as UTF-8";
  if (says("end of input")) return "Close every bracket and quote";
  if (says("control character")) return "Close the quote; write a long query as an array of lines";
  if (says("backslash")) return "Double each backslash";
  if (says("unexpected '}'") || says("unexpected ']'")) return "Remove the comma before it, or match the brackets";
  if (says("unexpected string") || says("unexpected '{'")) return "A comma or colon is probably missing before it";
  if (text.substr(offset).starts_with('`')) return "Remove the Markdown fence around it";
  if (text.substr(offset).starts_with('#')) return "Start a comment with //";
  return "Put keys and text in straight double quotes, as in \"size\": \"1TB\"";
}

/// A first pass that finds what the library would pass over in silence.
class JsonChecker final : public nlohmann::json_sax<nlohmann::ordered_json> {
 public:
  explicit JsonChecker(std::string_view text) : text_(text) {}

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    level.key = name;
    if (!level.seen.insert(name).second) throw InputError(place(), "this key is repeated", "Keep one of them");
    if (level.seen.size() > kMaxObjectKeys) {
      throw InputError(place(), fmt::format("an object may hold at most {} keys", kMaxObjectKeys));
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const nlohmann::detail::exception& error) override {
    const std::size_t offset = std::min(position - std::min<std::size_t>(position, 1), text_.size());
    const std::string problem = syntax_problem(error.what());
    throw InputError::at("", text_, offset, "this is not JSON: " + problem, syntax_fix(text_, offset, problem));
  }

 private:
  struct Level {
    std::string key;
    std::unordered_set<std::string> seen;
  };

  bool open() {
    if (levels_.size() == kMaxJsonDepth) {
      throw InputError(levels_.front().key, fmt::format("JSON may nest at most {} deep", kMaxJsonDepth));
    }
    levels_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  [[nodiscard]] std::string place() const {
    std::vector<std::string> keys;
    for (const Level& level : levels_) {
      if (!level.key.empty()) keys.push_back(level.key);
    }
    return joined(keys, ".");
  }

  std::string_view text_;
  std::vector<Level> levels_;
};

}  // namespace

nlohmann::ordered_json parse_json(std::string_view text) {
  if (Bytes(static_cast<double>(text.size())) > kMaxScenarioText) {
    throw InputError("", "a scenario may be at most " + format_size(kMaxScenarioText),
                     "Move large tables from `data` to a CSV file named by `path`");
  }
  if (trim(text).empty()) throw InputError("", "the scenario is empty", "`joinsim example` lists some to start from");
  JsonChecker checker(text);
  const char* const end = text.data() + text.size();
  nlohmann::ordered_json::sax_parse(text.data(), end, &checker, nlohmann::json::input_format_t::json, true, true);
  return nlohmann::ordered_json::parse(text.data(), end, nullptr, true, true);
}

double figure(double number) {
  constexpr double kWhole = 10'000;
  return std::abs(number) >= kWhole ? std::round(number) : std::stod(fmt::format("{:.4g}", number));
}

}  // namespace joinsim::scenario
