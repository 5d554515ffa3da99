#include "cli/help.h"

#include <fmt/format.h>

#include "core/text.h"

namespace joinsim::cli {

std::string version_text() { return "joinsim " JOINSIM_VERSION; }

std::string option_usage(const Option& option) {
  return fmt::format("{}--{}{}", option.letter == 0 ? "" : fmt::format("-{}, ", option.letter), option.name,
                     option.value.empty() ? "" : ' ' + option.value);
}

std::string option_help(const Option& option) {
  return option.choices.empty() ? option.help : fmt::format("{}: {}", option.help, joined(option.choices, ", "));
}

report::Page program_help() {
  report::Page page;
  page.add(report::Verdict{fmt::format("joinsim: {}", kPurpose)});
  page.add_section(
      "Usage", report::Code{"joinsim COMMAND [ARGUMENT...] [OPTION...]\njoinsim COMMAND --help\njoinsim --version"});
  report::Table table{{{""}, {""}}};
  for (const auto& command : all_commands()) {
    table.rows.push_back({command.name + ' ' + command.operands.usage, command.question});
  }
  page.add_section("Commands", std::move(table));
  page.add(report::Paragraph{fmt::format("{} {}", kInputHelp, kExitHelp)});
  page.add_section("A scenario", report::Code{R"json({
  "conf": { "spark.executor.instances": 100, "spark.executor.cores": 4,
            "spark.executor.memory": "8g", "spark.driver.memory": "4g" },
  "tables": { "orders": { "size": "1TB" }, "products": { "size": "500MB" } },
  "query": "SELECT * FROM orders JOIN products USING (product_id)"
})json"});
  page.add_section("Examples", report::Code{joined(all_commands(), "\n",
                                                   [](const Command& command) { return command.examples.front(); })});
  return page;
}

report::Page command_help(const Command& command) {
  report::Page page;
  page.add(report::Verdict{fmt::format("joinsim {} {} [OPTION...]", command.name, command.operands.usage)});
  page.add(report::Paragraph{command.question + ' ' + command.description});
  if (command.operands.usage.starts_with("INPUT")) page.add(report::Paragraph{std::string(kInputHelp)});
  report::Table table{{{""}, {""}}};
  for (const auto& option : command.options) table.rows.push_back({option_usage(option), option_help(option)});
  page.add_section("Options", std::move(table));
  page.add_section("Examples", report::Code{joined(command.examples, "\n")});
  return page;
}

}  // namespace joinsim::cli
