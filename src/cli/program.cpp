#include "cli/program.h"

#include <algorithm>
#include <new>

#include "cli/arguments.h"
#include "cli/help.h"
#include "core/error.h"
#include "core/text.h"
#include "report/writers.h"

namespace joinsim::cli {
namespace {

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : all_commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const bool is_a_file = name.find_first_of("./") != std::string::npos;
  throw InputError(
      "", "'" + name + "' is not a command",
      is_a_file ? "Did you mean 'joinsim run " + name + "'?" : suggestion(name, names, "See 'joinsim --help'."));
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

ExitStatus dispatch(const std::vector<std::string>& words, Console& console) {
  const auto show = [&](const report::Page& page) {
    console.print(report::write_text(page, console.has_colour()));
    return kAnswered;
  };
  if (words.empty()) return show(program_help());
  if (words[0] == "help" || asks_for_help(words[0])) {
    return show(words.size() > 1 ? command_help(command_named(words[1])) : program_help());
  }
  if (words[0] == "--version") {
    console.print(version_text() + '\n');
    return kAnswered;
  }
  const Command& command = command_named(words[0]);
  if (std::ranges::any_of(words, asks_for_help)) return show(command_help(command));
  return command.run(Arguments(command, {words.begin() + 1, words.end()}), console);
}

}  // namespace

ExitStatus run_program(const std::vector<std::string>& words, Console& console) {
  try {
    return dispatch(words, console);
  } catch (const InputError& error) {
    console.tell(error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    console.tell("this machine ran out of memory");
  } catch (const std::exception& error) {
    console.tell(error.what());
  }
  return kBroken;
}

}  // namespace joinsim::cli
