#include "cli/output.h"
#include "core/error.h"
#include "core/text.h"
#include "report/json.h"

namespace joinsim::cli {
namespace {

struct Example {
  std::string name;
  std::string_view text;
};

std::vector<Example> built_in_examples() {
  return {
#include "examples.inc"
  };
}

report::Report examples_report() {
  report::Page page{.title = "joinsim example", .sheet = {{"name", "description"}}};
  report::Table table{{{"Name"}, {"Shows"}}};
  for (const auto& example : built_in_examples()) {
    const std::string description = scenario::Document::parse(example.text).load().description;
    table.rows.push_back({example.name, description});
    page.sheet.rows.push_back({example.name, description});
  }
  page.add(report::Verdict{"Try one with: joinsim example NAME | joinsim compare -"});
  page.add(std::move(table));
  return {page, report::json_of(page.sheet)};
}

std::string_view example_text(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& example : built_in_examples()) {
    if (same_name(example.name, name) || same_name(example.name + ".json", name)) return example.text;
    names.push_back(example.name);
  }
  throw InputError("example", "there is none called '" + name + "'",
                   suggestion(name, names, "'joinsim example' lists them."));
}

ExitStatus answer_example(const Arguments& arguments, Console& console) {
  if (arguments.operands().empty()) {
    print_report(examples_report(), arguments, console);
  } else {
    console.print(example_text(arguments.operands().front()));
  }
  return kAnswered;
}

}  // namespace

Command example_command() {
  return {"example",
          {"[NAME]", 0, 1},
          "What can I start from?",
          "Lists the built-in scenarios, or prints one to edit or to pipe into another command.",
          format_option(),
          {"joinsim example", "joinsim example NAME > job.json", "joinsim example NAME | joinsim compare -"},
          answer_example};
}

}  // namespace joinsim::cli
