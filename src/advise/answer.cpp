#include <algorithm>
#include <cmath>
#include <set>

#include "advise/evaluator.h"
#include "plan/print.h"

namespace joinsim::advise {
namespace {

// Shares of the prediction. docs/model.md says which are measured and which are judgements.
constexpr double kErrorsCovered = 2;  // mean errors, which hold about nine in ten normal misses
constexpr double kAssumedData = 0.5, kEachTenfoldBeyond = 0.1;

void set_range(const scenario::Scenario& scenario, const model::CostModel& model, Answer& answer) {
  const bool is_built_in = model_for(scenario, model).is_built_in, is_named = scenario.cluster.processor.has_value();
  const double own = !is_built_in ? 1 + kErrorsCovered * model.error
                     : is_named   ? model.scaling.named_range
                                  : model.scaling.unnamed_range;
  if (is_built_in) answer.doubts.emplace_back(doubt::ModelOfOtherMachine{is_named});
  double variance = std::pow(std::log(own), 2);
  // The range on named hosts is the measured one. A guess that matters is in the verdict.
  const auto widen = [&](double share, Doubt why) {
    if (is_built_in && is_named) return;
    variance += std::pow(std::log1p(share), 2);
    answer.doubts.push_back(why);
  };
  const auto is_of_data = [](const scenario::Assumption& assumption) {
    return std::holds_alternative<scenario::guess::MoreColumns>(assumption.guess) ||
           std::holds_alternative<scenario::guess::Rows>(assumption.guess);
  };
  if (std::ranges::any_of(answer.assumptions, is_of_data)) widen(kAssumedData, doubt::RowsAssumed{});
  double rows = 0;
  for (const auto& table : scenario.tables) rows += table.rows;
  if (scenario.observed_costs.empty() && model.largest_rows > 0 && rows > 10 * model.largest_rows) {
    widen(kEachTenfoldBeyond * std::log10(rows / model.largest_rows),
          doubt::BeyondMeasurements{rows / model.largest_rows});
  }
  const double factor = std::exp(std::sqrt(variance));
  answer.low = answer.prediction.seconds / factor;
  answer.high = answer.prediction.seconds * factor;
}

}  // namespace

Subject Trial::subject() const {
  std::set<std::string> read;
  for (const sim::StageResult& stage : prediction.stages) read.insert(stage.tables.begin(), stage.tables.end());
  if (prediction.initial_plan) std::ranges::move(table_names(prediction.initial_plan), std::inserter(read, read.end()));
  auto subject = std::make_shared<scenario::Scenario>(prepared.scenario);
  subject->query = prepared.written_query;
  std::erase_if(subject->tables,
                [&](const scenario::Table& table) { return table.is_made || !read.contains(table.name); });
  return subject;
}

Answer answer_of(Trial trial, const model::CostModel& model) {
  const scenario::Scenario& scenario = trial.prepared.scenario;
  Answer answer{.name = scenario.name,
                .subject = trial.subject(),
                .cost = trial.cost(),
                .assumptions = trial.assumptions(),
                .warnings = trial.prepared.warnings(),
                .unmodelled_settings = scenario.unmodelled_settings};
  answer.prediction = std::move(trial.prediction);
  set_range(scenario, model, answer);
  return answer;
}

Answer predict(const scenario::Document& document, const Context& context) {
  return answer_of(Evaluator(context).simulate(document, context.timeline), context.model);
}

bool is_within(double headroom, const sim::Margin& margin) {
  return margin.is_fatal() && margin.used > margin.limit * (1 - headroom);
}

bool is_at_risk(const sim::Prediction& prediction, double headroom) {
  return prediction.outcome != sim::Outcome::Ok ||
         std::ranges::any_of(prediction.margins,
                             [&](const sim::Margin& margin) { return is_within(headroom, margin); });
}

}  // namespace joinsim::advise
