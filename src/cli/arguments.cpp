#include "cli/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/read_number.h"
#include "core/text.h"

namespace joinsim::cli {
namespace {

namespace po = boost::program_options;

std::string see_help(const Command& command) { return fmt::format("See 'joinsim {} --help'.", command.name); }

std::vector<po::option> parse_words(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  std::vector<std::string> spellings;
  for (const auto& option : command.options) {
    const std::string names = option.letter == 0 ? option.name : fmt::format("{},{}", option.name, option.letter);
    known.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
    spellings.push_back("--" + option.name);
  }
  try {
    constexpr int kStyle = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(name, command.name + " has no such option", suggestion(name, spellings, see_help(command)));
  } catch (const po::error& error) {
    throw InputError("", error.what(), see_help(command));
  }
}

}  // namespace

Arguments::Arguments(const Command& command, const std::vector<std::string>& words) : command_(command) {
  for (const auto& word : parse_words(command, words)) {
    auto& values = word.string_key.empty() ? operands_ : values_[word.string_key];
    values.insert(values.end(), word.value.begin(), word.value.end());
  }
  check();
}

void Arguments::check() const {
  const std::string usage = fmt::format("Usage: joinsim {} {} [OPTION...]", command_.name, command_.operands.usage);
  if (operands_.size() < command_.operands.least) {
    throw InputError(command_.name, command_.operands.usage + " is missing", usage);
  }
  if (operands_.size() > command_.operands.most) {
    throw InputError(command_.name, fmt::format("'{}' is one argument too many", operands_.back()), usage);
  }
  for (const auto& option : command_.options) {
    if (option.choices.empty() || std::ranges::count(option.choices, text(option.name)) > 0) continue;
    throw InputError("--" + option.name,
                     fmt::format("'{}' is not one of {}", text(option.name), joined(option.choices, ", ")),
                     suggestion(text(option.name), option.choices));
  }
}

std::vector<std::string> Arguments::all(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>();
}

std::vector<std::string> Arguments::choices_of(const std::string& option) const {
  const auto found = std::ranges::find(command_.options, option, &Option::name);
  return found == command_.options.end() ? std::vector<std::string>() : found->choices;
}

std::string Arguments::text(const std::string& option) const {
  const std::vector<std::string> given = all(option), choices = choices_of(option);
  if (choices.empty()) return given.empty() ? "" : given.back();
  return given.empty() ? choices.front() : lower(given.back());
}

std::optional<std::int64_t> Arguments::integer(const std::string& option, std::int64_t least, std::int64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::string given = text(option);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
  if (error != std::errc() || *end != '\0' || value < least || value > most) {
    throw InputError("--" + option, fmt::format("'{}' is not a whole number from {} to {}", given, least, most));
  }
  return value;
}

std::optional<double> Arguments::number(const std::string& option) const {
  if (!has(option)) return std::nullopt;
  const std::string given = text(option);
  double value = 0;
  const auto [end, error] = read_number(given, value);
  const std::string_view rest(end);
  if (error != std::errc() || !std::isfinite(value) || value < 0 || !(rest.empty() || rest == "%")) {
    throw InputError("--" + option, fmt::format("'{}' is not a number", given), "Write it like 0.1 or 10%.");
  }
  return rest.empty() ? value : value / 100;
}

}  // namespace joinsim::cli
