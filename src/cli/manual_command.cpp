#include <fmt/format.h>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/help.h"
#include "conf/settings.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH JOINSIM 1 \"\" \"{}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\njoinsim \\- {}\n.SH SYNOPSIS\n.B joinsim\n"
      "COMMAND [ARGUMENT...] [OPTION...]\n.SH DESCRIPTION\n{}\nResults go to standard output; warnings and progress go "
      "to standard error.\n.SH COMMANDS\n",
      version_text(), kPurpose, roff(kInputHelp));
  for (const auto& command : all_commands()) {
    page += fmt::format(".SS {}\n{}\n", roff(command.name + ' ' + command.operands.usage),
                        roff(command.question + ' ' + command.description));
    for (const auto& option : command.options) {
      page += fmt::format(".TP\n.B {}\n{}\n", roff(option_usage(option)), roff(option_help(option)));
    }
    page += ".PP\n.EX\n" + joined(command.examples, "\n", roff) + "\n.EE\n";
  }
  return page +
         fmt::format(".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n", roff(kExitHelp));
}

std::string completion_cases(const Command& command) {
  std::string cases;
  for (const auto& option : command.options) {
    if (option.choices.empty()) continue;
    cases += fmt::format("    '{} --{}') words='{}' ;;\n", command.name, option.name, joined(option.choices, " "));
  }
  return cases + fmt::format("    '{} '*) [[ $current == -* ]] && words='{} --help' ;;\n", command.name,
                             joined(command.options, " ", [](const Option& option) { return "--" + option.name; }));
}

std::string bash_completion() {
  return fmt::format(
      R"(# shellcheck shell=bash
_joinsim() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=''
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
    *" ${{COMP_WORDS[0]}}") words='{} --help --version' ;;
    *' --conf' | *' --vary')
      words='{}'
      compopt -o nospace 2>/dev/null ;;
    'example example') words=$("${{COMP_WORDS[0]}}" example --format csv | tail -n +2 | cut -d, -f1) ;;
    'manual manual') words='man bash' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _joinsim joinsim
)",
      joined(all_commands(), " ", [](const Command& command) { return command.name; }),
      joined(modelled_settings(), " ", [](const Setting* setting) { return setting->name() + "="; }),
      joined(all_commands(), "", completion_cases));
}

ExitStatus answer_manual(const Arguments& arguments, Console& console) {
  const std::string& kind = arguments.operands().front();
  if (kind != "man" && kind != "bash") throw InputError("manual", "'" + kind + "' is neither man nor bash");
  console.print(kind == "man" ? man_page() : bash_completion());
  return kAnswered;
}

}  // namespace

Command manual_command() {
  return {"manual",
          {"man|bash"},
          "Where are the man page and the shell completion?",
          "Prints the man page, or the completion script for bash. The package installs both.",
          {},
          {"joinsim manual man | man -l -", "source <(joinsim manual bash)"},
          answer_manual};
}

}  // namespace joinsim::cli
