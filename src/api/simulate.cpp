// The requests that are answered by simulating: run, explain, compare, sweep and tune.

#include <ostream>

#include "api/check.h"
#include "api/inputs.h"
#include "report/words.h"

namespace joinsim::api {
namespace {

/// `answer` is an Answers or a Compared.
void conclude(const Check& check, const Checker& checker, auto& answer) {
  answer.check = checker.result();
  answer.check_failed = check.is_wanted && answer.check && answer.check->has_failed();
}

bool asks_for_several(const Overrides& overrides) { return overrides.all_variants || overrides.variants.size() > 1; }

void hold_to_log(const Input& input, advise::Answer& answer) { hold_to(input.origin->check, answer); }
void hold_to_log(const Input& input, advise::Explanation& explained) { hold_to_log(input, explained.answer); }
void hold_to_log(const Input& input, advise::Tuning& tuning) { hold_to(input.origin->check, tuning, input.document); }
void hold_to_log(const Input&, advise::Sweep&) {}  // It has no range and no advice.

/// With several sources, an input's name has its source.
std::vector<Input> inputs_of(const std::vector<Source>& sources, const Overrides& overrides,
                             const advise::Context& context, Workspace& workspace) {
  std::vector<Input> all;
  for (const Source& source : sources) {
    for (Input& input : read_inputs(source, overrides, context, workspace)) {
      if (sources.size() > 1) input.name = input.place;
      all.push_back(std::move(input));
    }
  }
  return all;
}

/// `answer` takes a document and a context.
template <typename Answer, typename Request, typename Answerer>
Answers<Answer> answer_each(const Request& request, Step step, Workspace& workspace, Answerer answer) {
  advise::Context context = workspace.context_for(request.simulation);
  std::vector<Source> sources{request.source};
  if constexpr (requires { request.more_sources; })
    std::ranges::copy(request.more_sources, std::back_inserter(sources));
  Answers<Answer> answers{.is_list = asks_for_several(request.overrides) || sources.size() > 1,
                          .has_several_sources = sources.size() > 1};
  for (const Input& input : inputs_of(sources, request.overrides, context, workspace)) {
    try {
      load_tables(input.document, workspace);
    } catch (const InputError&) {
      // A sweep may supply what is missing. If not, the first trial says the same.
    }
    context.progress = workspace.begin(step);
    answers.each.push_back({input.name, within(input.place, [&] { return answer(input.document, context); }),
                            input.origin, input.overrides});
    if (input.origin) hold_to_log(input, answers.each.back().answer);
  }
  return answers;
}

/// Every variant of every source, unless some are asked for.
std::vector<Input> rows_to_compare(const CompareRequest& request, const advise::Context& context,
                                   Workspace& workspace) {
  Overrides overrides = with_join_alone(request.overrides);
  overrides.all_variants = overrides.all_variants || overrides.variants.empty();
  std::vector<Input> rows = inputs_of(request.sources, overrides, context, workspace);
  for (const Input& input : rows) within(input.place, [&] { load_tables(input.document, workspace); });
  if (rows.empty()) throw InputError("compare", "there is nothing to compare");
  return rows;
}

Compared compared(const std::vector<Input>& inputs, int join, const advise::Context& context) {
  if (const Input& only = inputs.front(); inputs.size() == 1) {
    Compared answer{within(only.place, [&] { return advise::compare_strategies(only.document, join, context); }),
                    only.origin};
    answer.questions = {{only.name, answer.comparison.rows.front().subject, only.overrides}};
    return answer;
  }
  std::vector<std::pair<std::string, scenario::Document>> rows;
  rows.reserve(inputs.size());
  for (const Input& input : inputs) rows.emplace_back(input.name, input.document);
  advise::Comparison comparison = advise::compare(rows, context);
  std::vector<report::Question> questions;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    questions.push_back({inputs[i].name, comparison.rows[i].subject, inputs[i].overrides});
    if (inputs[i].origin) hold_to(inputs[i].origin->check, comparison.rows[i]);
  }
  if (inputs.size() == 2 && inputs[0].origin && inputs[1].origin) {
    comparison.differences = advise::differences({inputs[0].document, comparison.rows[0].prediction},
                                                 {inputs[1].document, comparison.rows[1].prediction});
  }
  return {.comparison = std::move(comparison), .questions = std::move(questions)};
}

Compared compared_with_warnings(const std::vector<Input>& inputs, int join, advise::Context context,
                                Workspace& workspace) {
  context.progress = workspace.begin(Step::Comparing);
  Compared answer = compared(inputs, join, context);
  for (advise::Answer& row : answer.comparison.rows) {
    if (answer.origin) hold_to(answer.origin->check, row);
    workspace.warn(report::warnings_of(row));
  }
  return answer;
}

}  // namespace

Answers<advise::Answer> Session::run(const RunRequest& request) {
  if (request.trace && (asks_for_several(request.overrides) || !request.more_sources.empty())) {
    throw InputError("--trace", "a trace holds one run", "Name one input and one variant.");
  }
  Workspace workspace(*this);
  Checker checker(request.check, workspace);
  auto answers = answer_each<advise::Answer>(request, Step::Simulating, workspace,
                                             [&](const scenario::Document& document, advise::Context context) {
                                               context.timeline = context.timeline || request.trace;
                                               return advise::run(document, context);
                                             });
  for (const auto& one : answers.each) {
    workspace.warn(report::warnings_of(one.answer));
    checker.add(one.name, one.answer);
  }
  conclude(request.check, checker, answers);
  if (request.trace) {
    workspace.write(*request.trace,
                    [&](std::ostream& file) { file << report::trace_json(answers.each.front().answer.prediction); });
  }
  return answers;
}

Answers<advise::Explanation> Session::explain(const ExplainRequest& request) {
  Workspace workspace(*this);
  auto answers = answer_each<advise::Explanation>(request, Step::Simulating, workspace, advise::explain);
  for (const auto& one : answers.each) workspace.warn(report::warnings_of(one.answer.answer));
  return answers;
}

Compared Session::compare(const CompareRequest& request) {
  Workspace workspace(*this);
  Checker checker(request.check, workspace);
  const advise::Context context = workspace.context_for(request.simulation);
  Compared answer =
      compared_with_warnings(rows_to_compare(request, context, workspace), request.overrides.join, context, workspace);
  for (const advise::Answer& row : answer.comparison.rows) checker.add(row.name, row);
  conclude(request.check, checker, answer);
  return answer;
}

Compared Session::strategies(const ExplainRequest& request) {
  Workspace workspace(*this);
  const advise::Context context = workspace.context_for(request.simulation);
  const Input input = read_input(request.source, with_join_alone(request.overrides), context, workspace);
  within(input.place, [&] { load_tables(input.document, workspace); });
  return compared_with_warnings({input}, request.overrides.join, context, workspace);
}

Answers<advise::Sweep> Session::sweep(const SweepRequest& request) {
  if (request.vary.empty()) {
    throw InputError("sweep", "there is nothing to vary",
                     "Add one such as --vary spark.sql.shuffle.partitions=50..5000.");
  }
  Workspace workspace(*this);
  auto answers = answer_each<advise::Sweep>(request, Step::Sweeping, workspace,
                                            [&](const scenario::Document& document, advise::Context context) {
                                              context.timeline = false;
                                              return advise::sweep(document, request.vary, context);
                                            });
  for (const auto& one : answers.each) workspace.warn(report::words(one.answer.warnings));
  return answers;
}

Answers<advise::Tuning> Session::tune(const TuneRequest& request) {
  if (request.goal.deadline && !(request.goal.deadline->value > 0))
    throw InputError("--deadline", "it must be longer than no time", "Write it like 20min.");
  Workspace workspace(*this);
  Checker checker(request.check, workspace);
  auto answers = answer_each<advise::Tuning>(request, Step::Tuning, workspace,
                                             [&](const scenario::Document& document, const advise::Context& context) {
                                               return advise::tune(document, request.goal, context);
                                             });
  for (const auto& one : answers.each) {
    workspace.warn(report::warnings_of(one.answer.before));
    checker.add(one.name, one.answer.after, request.goal.deadline);
  }
  conclude(request.check, checker, answers);
  return answers;
}

}  // namespace joinsim::api
