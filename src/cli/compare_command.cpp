#include "cli/files.h"
#include "cli/output.h"
#include "report/answers.h"

namespace joinsim::cli {
namespace {

/// Every variant of every operand. With several operands, the file is part of a row's name.
std::vector<Input> rows_to_compare(const Arguments& arguments, Console& console) {
  std::vector<Input> rows;
  for (const auto& path : arguments.operands()) {
    for (auto& input : read_inputs(path, arguments, console, Variants::AllUnlessAsked)) {
      if (arguments.operands().size() > 1) input.name = input.place;
      rows.push_back(std::move(input));
    }
  }
  return rows;
}

advise::Comparison comparison_of(const std::vector<Input>& inputs, int join, const advise::Context& context) {
  const std::string& place = inputs.front().place;
  if (inputs.size() == 1) {
    return within(place, [&] { return advise::compare_strategies(inputs.front().document, join, context); });
  }
  std::vector<std::pair<std::string, scenario::Document>> rows;
  for (const auto& input : inputs) {
    within(input.place, [&] { return input.document.load(); });
    rows.emplace_back(input.name, input.document);
  }
  return advise::compare(rows, context);
}

ExitStatus answer_compare(const Arguments& arguments, Console& console) {
  advise::Context context = context_of(arguments);
  Check check(arguments);
  const std::vector<Input> inputs = rows_to_compare(arguments, console);
  context.progress = console.progress("Comparing");
  const advise::Comparison comparison = comparison_of(inputs, join_number(arguments), context);
  for (const auto& row : comparison.rows) {
    console.warn(row.warnings);
    check.see(row.prediction);
  }
  report::Report report = report::compare_report(comparison);
  if (inputs.size() == 1 && inputs.front().origin) add_origin(report, *inputs.front().origin);
  print_report(report, arguments, console);
  return check.conclude(console);
}

}  // namespace

Command compare_command() {
  return {"compare",
          {"INPUT...", 1, Operands::kMany},
          "Which is best?",
          "Gives a row to each input and each of its variants. For one input with no variants, or with one chosen by "
          "--variant, the rows are Spark's own choice and then every strategy, on all joins or on --join N.",
          input_options() + simulation_options() + format_option() + check_options(),
          {"joinsim compare job.json", "joinsim compare job.json --join 2",
           "joinsim compare today.json next-year.json --format markdown"},
          answer_compare};
}

}  // namespace joinsim::cli
