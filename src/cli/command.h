#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim::cli {

class Arguments;
class Console;

enum ExitStatus { kAnswered = 0, kCheckFailed = 1, kBadInput = 2, kBroken = 3 };

struct Option {
  std::string name;   // without its dashes
  std::string value;  // what to call its value in the help: "FILE"; empty for a flag
  std::string help;
  std::vector<std::string> choices;  // the only values that it takes, if any; the first is the default
  char letter = 0;                   // its short form, if it has one
};
using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// One of an option's choices, with what it stands for.
template <typename Meaning>
struct Choice {
  std::string_view name;
  Meaning meaning;
};

template <typename Meaning, std::size_t kCount>
std::vector<std::string> names_of(const std::array<Choice<Meaning>, kCount>& choices) {
  std::vector<std::string> names;
  names.reserve(kCount);
  for (const auto& choice : choices) names.emplace_back(choice.name);
  return names;
}

/// `name` is one of them, since Arguments has checked it.
template <typename Meaning, std::size_t kCount>
Meaning chosen(const std::array<Choice<Meaning>, kCount>& choices, std::string_view name) {
  return std::ranges::find(choices, name, &Choice<Meaning>::name)->meaning;
}

struct Operands {
  static constexpr std::size_t kMany = std::numeric_limits<std::size_t>::max();
  std::string usage;  // "INPUT..."
  std::size_t least = 1, most = 1;
};

/// All that the parser, the help, the man page and the shell's completion know about a command.
struct Command {
  std::string name;
  Operands operands;
  std::string question;  // the one that it answers
  std::string description;
  Options options;
  std::vector<std::string> examples;  // whole command lines
  ExitStatus (*run)(const Arguments& arguments, Console& console) = nullptr;
};

/// In the order of the help. To add a command, declare it below and list it in commands.cpp.
const std::vector<Command>& all_commands();

Command run_command();
Command explain_command();
Command compare_command();
Command strategies_command();
Command sweep_command();
Command tune_command();
Command describe_command();
Command exec_command();
Command inspect_command();
Command calibrate_command();
Command example_command();
Command export_command();
Command manual_command();

}  // namespace joinsim::cli
