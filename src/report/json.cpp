#include "report/json.h"

#include "core/text.h"
#include "model/work.h"
#include "plan/print.h"
#include "plan/shape.h"
#include "report/json_parts.h"
#include "report/phrases.h"
#include "report/script_parts.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

Json side_json(const std::optional<Side>& side) {
  return or_null(side, [](Side built) { return built == Side::Left ? "left" : "right"; });
}

Json shape_json(const NodePtr& plan, bool awaits_aqe = false) {
  if (!plan) return {};
  const Shape shape = awaits_aqe ? shape_before_aqe(plan) : shape_of(plan);
  const auto join_json = [](const JoinShape& join) -> Json {
    return {{"operator", to_string(join.algorithm)},
            {"type", to_string(join.type, join.is_single)},
            {"build", side_json(join.build)},
            {"skew", join.skew}};
  };
  return {{"joins", array_of(shape.joins, join_json)},
          {"exchanges", shape.exchanges},
          {"broadcasts", shape.broadcasts},
          {"sorts", shape.sorts}};
}

Json time_json(const sim::TimeByActivity& time) {
  Json json = Json::object();
  for (const sim::Activity activity : sim::kActivities) {
    if (time[activity].value > 0) json[std::string(name_of(activity))] = time[activity].value;
  }
  return json;
}

/// Added up, by the names of the model's costs.
Json work_json(const std::vector<std::vector<double>>& steps) {
  Json json = Json::object();
  for (std::size_t i = 0; i < model::kCosts; ++i) {
    double amount = 0;
    for (const std::vector<double>& step : steps) amount += i < step.size() ? step[i] : 0;
    if (amount > 0) json[std::string(model::describe(model::kAllCosts[i]).name)] = amount;
  }
  return json;
}

Json stage_json(const sim::StageResult& stage) {
  return {{"id", stage.id},
          {"name", stage.name},
          {"tables", stage.tables},
          {"parents", stage.parents},
          {"start", stage.start.value},
          {"end", stage.end.value},
          {"tasks", whole(stage.tasks)},
          {"median_task_seconds", stage.median_task.value},
          {"longest_task_seconds", stage.longest_task.value},
          {"input_rows", whole(stage.input_rows)},
          {"output_rows", whole(stage.output_rows)},
          {"input_bytes", whole(stage.input_bytes)},
          {"shuffle_read_bytes", whole(stage.shuffle_read)},
          {"shuffle_write_bytes", whole(stage.shuffle_write)},
          {"spill_bytes", whole(stage.spill_disk)},
          {"spill_memory_bytes", whole(stage.spill_memory)},
          {"peak_task_memory", whole(stage.peak_task_memory)},
          {"time", time_json(stage.time)},
          {"work", work_json({stage.work})},
          {"driver_work", work_json(stage.driver_work)}};
}

Json subquery_json(const sim::SubqueryResult& subquery) {
  return {{"number", subquery.number},
          {"start", subquery.start.value},
          {"end", subquery.end.value},
          {"plan", {{"initial", shape_json(subquery.initial_plan)}, {"final", shape_json(subquery.final_plan)}}},
          {"stages", subquery.stages}};
}

Json query_json(const sim::QuerySummary& query) {
  return {{"name", query.name},
          {"outcome", to_string(query.outcome)},
          {"start", query.start.value},
          {"seconds", query.seconds.value},
          {"on_critical_path", query.is_critical},
          {"plan", shape_json(query.final_plan)}};
}

Json failure_json(const sim::Failure& failure) {
  return {{"where", words(failure.where)},
          {"cause", words(failure.cause)},
          {"at", failure.at.value},
          {"needed_bytes", whole(failure.needed)},
          {"available_bytes", whole(failure.available)},
          {"log_text", failure.log_text},
          {"setting", failure.setting}};
}

Json margin_json(const sim::Margin& margin) {
  return {{"what", words(margin.what)},
          {"unit", margin.is_time() ? "seconds" : "bytes"},
          {"used", margin.used},
          {"limit", margin.limit},
          {"beyond", margin.is_fatal() ? to_string(margin.beyond()) : "spill"},
          {"setting", margin.setting},
          {"safe_value", margin.safe_value}};
}

Json assumptions_json(const std::vector<scenario::Assumption>& assumptions, const std::vector<advise::Hinge>& hinges) {
  Json json = array_of(assumptions, [](const scenario::Assumption& assumption) -> Json {
    return {{"key", assumption.key}, {"text", words(assumption)}, {"verdict_depends_on_it", false}, {"flips", ""}};
  });
  for (const advise::Hinge& hinge : hinges) {
    json[hinge.assumption]["verdict_depends_on_it"] = true;
    json[hinge.assumption]["flips"] = words(hinge);
  }
  return json;
}

Json finding_json(const advise::Finding& finding) {
  const FindingWords worded = words(finding);
  return {{"kind", worded.kind},
          {"text", worded.text},
          {"fix", worded.fix},
          {"seconds_after", or_null(finding.fix.seconds_after, [](Seconds time) { return time.value; })}};
}

Json answer_json(const advise::Answer& answer) {
  const sim::Prediction& prediction = answer.prediction;
  return {{"name", answer.name},
          {"verdict", verdict_text(answer)},
          {"verdict_depends_on", deciding_keys(answer)},
          {"outcome", to_string(prediction.outcome)},
          {"seconds", prediction.seconds.value},
          {"planning_seconds", prediction.planning.value},
          {"seconds_range", {answer.low.value, answer.high.value}},
          {"range_notes", words(answer.doubts)},
          {"failure", or_null(prediction.failure, failure_json)},
          {"cost", or_null(answer.cost)},
          {"core_seconds", prediction.core_time.value},
          {"host_seconds", prediction.host_time.value},
          {"peak_executors", prediction.peak_executors},
          {"output_rows", whole(prediction.output_rows)},
          {"tasks", whole(prediction.tasks)},
          {"failed_tasks", whole(prediction.failed_tasks)},
          {"shuffle_bytes", whole(prediction.shuffle_bytes)},
          {"written_bytes", whole(prediction.written_bytes)},
          {"written_files", whole(prediction.written_files)},
          {"spill_bytes", whole(prediction.spill_bytes)},
          {"spill_memory_bytes", whole(prediction.spill_memory_bytes)},
          {"max_task_shuffle_rows", whole(prediction.max_task_shuffle_rows)},
          {"plan",
           {{"initial", shape_json(prediction.initial_plan, prediction.adaptive)},
            {"final", shape_json(prediction.final_plan)}}},
          {"aqe_notes", words(prediction.aqe_notes)},
          {"stages", array_of(prediction.stages, stage_json)},
          {"subqueries", array_of(prediction.subqueries, subquery_json)},
          {"queries", array_of(prediction.queries, query_json)},
          {"changes", array_of(prediction.changes, change_json)},
          {"caches", array_of(prediction.caches, cache_json)},
          {"time", time_json(prediction.time)},
          {"margins", array_of(prediction.margins, margin_json)},
          {"findings", array_of(answer.findings, finding_json)},
          {"assumptions", assumptions_json(answer.assumptions, answer.hinges)},
          {"warnings", warnings_of(answer)},
          {"not_modelled", not_modelled_in(answer)}};
}

Json choice_json(const Join& join) {
  const auto reason_json = [](const Reason& reason) -> Json {
    return {{"operator", to_string(reason.algorithm)}, {"chosen", reason.chosen}, {"text", words(reason)}};
  };
  return {{"operator", or_null(join.algorithm, [](JoinAlgorithm algorithm) { return to_string(algorithm); })},
          {"type", to_string(join.type, join.is_single)},
          {"build", side_json(join.build)},
          {"skew", join.skew},
          {"reasons", array_of(join.reasons, reason_json)},
          {"ignored_hints", words(join.ignored_hints)}};
}

Json edits_json(const std::vector<advise::Edit>& edits) {
  Json json = Json::object();
  for (const auto& [key, value] : edits) json[key] = value;
  return json;
}

const char* reach_name(advise::Effect::Reach reach) {
  switch (reach) {
    case advise::Effect::Reach::Session: return "session";
    case advise::Effect::Reach::Restart: return "restart";
    case advise::Effect::Reach::Query: return "query";
    case advise::Effect::Reach::Table: return "table";
    case advise::Effect::Reach::Input: return "input";
  }
  return "";
}

Json move_json(const advise::Move& move, const MoveWords& worded, const std::optional<double>& runs_to_pay_off) {
  const advise::Effect effect = advise::effect_of(move);
  return {{"kind", reach_name(effect.reach)},
          {"title", worded.title},
          {"reason", worded.reason},
          {"conf", edits_json(effect.settings)},
          {"set", edits_json(effect.scenario_keys)},
          {"statement", statements_of(move)},
          {"code", code_of(move)},
          {"runs_to_pay_off", or_null(runs_to_pay_off)}};
}

Json size_option_json(const advise::SizeOption& option) {
  const auto cluster_json = [](const advise::moves::Resize& size) -> Json {
    return {{"instance", size.instance.empty() ? Json() : Json(size.instance)},
            {"hosts", size.hosts > 0 ? Json(size.hosts) : Json()},
            {"executors", size.executors},
            {"cores", size.cores},
            {"memory_bytes", whole(size.heap)}};
  };
  return {{"cluster", or_null(option.size, cluster_json)},
          {"seconds", option.seconds.value},
          {"cost", option.price},
          {"chosen", option.is_chosen}};
}

}  // namespace

std::string write_json(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'; }

SharedJson json_array(const std::vector<SharedJson>& items) {
  return shared(array_of(items, [](const SharedJson& item) { return *item; }));
}

SharedJson json_of(const Sheet& sheet) {
  return shared(array_of(sheet.rows, [&](const auto& row) {
    Json json = Json::object();
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::visit([&](const auto& field) { json[sheet.header[i]] = field; }, row[i]);
    }
    return json;
  }));
}

SharedJson json_of(const advise::Answer& answer) { return shared(answer_json(answer)); }

SharedJson json_of(const advise::Explanation& explanation) {
  const auto tree = [](const NodePtr& plan) { return plan ? Json(tree_string(plan)) : Json(); };
  Json json = answer_json(explanation.answer);
  json["trees"] = {{"analyzed", tree(explanation.analyzed)},
                   {"optimized", tree(explanation.optimized)},
                   {"initial", tree(explanation.answer.prediction.initial_plan)},
                   {"final", tree(explanation.answer.prediction.final_plan)}};
  json["optimizer_notes"] = words(explanation.optimizer_notes);
  json["joins"] = array_of(explanation.joins, [](const advise::JoinExplanation& join) -> Json {
    return {{"number", join.number},
            {"title", join_title(join)},
            {"rows", or_null(join.rows, [](double rows) { return rows; })},
            {"initial", choice_json(join.initial)},
            {"final", or_null(join.final, choice_json)}};
  });
  return shared(std::move(json));
}

SharedJson json_of(const advise::Comparison& comparison) {
  Json rows = array_of(comparison.rows, answer_json);
  for (std::size_t i = 0; i < comparison.rows.size(); ++i)
    rows[i]["note"] = joined(words(comparison.ignored_hints[i]), "; ");
  return shared({{"best", or_null(comparison.best, [&](std::size_t best) { return comparison.rows[best].name; })},
                 {"rows", std::move(rows)},
                 {"differences", array_of(comparison.differences, [](const advise::Difference& difference) -> Json {
                    const auto [kind, before, after] = words(difference);
                    return {{"kind", kind}, {"of", difference.of}, {"before", before}, {"after", after}};
                  })}});
}

SharedJson json_of(const advise::Sweep& sweep) {
  const auto axis_json = [](const advise::SweepAxis& axis) -> Json {
    return {{"key", axis.key}, {"values", axis.values}};
  };
  const auto point_json = [](const advise::SweepPoint& point) -> Json {
    return {{"values", point.values},
            {"outcome", to_string(point.outcome)},
            {"seconds", point.seconds.value},
            {"cost", or_null(point.cost)},
            {"shuffle_bytes", whole(point.shuffle_bytes)},
            {"spill_bytes", whole(point.spill_bytes)},
            {"plan", point.plan}};
  };
  const auto flip_json = [](const advise::Flip& flip) -> Json {
    const FlipState before = flip_state(flip.before);
    return {{"what", before.what},
            {"key", flip.key},
            {"last_before", flip.last_before},
            {"first_after", flip.first_after},
            {"before", before.name},
            {"after", flip_state(flip.after).name},
            {"where", edits_json(flip.where)}};
  };
  return shared({{"axes", array_of(sweep.axes, axis_json)},
                 {"points", array_of(sweep.points, point_json)},
                 {"flips", array_of(sweep.flips, flip_json)},
                 {"assumptions", assumptions_json(sweep.assumptions, {})},
                 {"warnings", words(sweep.warnings)}});
}

SharedJson json_of(const advise::Tuning& tuning) {
  const auto applied_json = [](const advise::Change& change) {
    Json json = move_json(change.move, words(change), std::nullopt);
    json["outcome_without"] = to_string(change.outcome_without);
    json["seconds_without"] = change.seconds_without.value;
    return json;
  };
  const auto suggestion_json = [](const advise::Fix& fix) {
    Json json = move_json(fix.moves.front(), words(fix.moves.front()), fix.runs_to_pay_off);
    json["seconds_after"] = fix.seconds_after->value;
    if (!fix.query.empty()) json["code"] = fix.query;
    return json;
  };
  return shared(
      {{"before", answer_json(tuning.before)},
       {"after", answer_json(tuning.after)},
       {"changes", array_of(tuning.changes, applied_json)},
       {"slowed_queries", array_of(tuning.slowed_queries(),
                                   [&](std::size_t i) -> Json { return tuning.before.prediction.queries[i].name; })},
       {"suggestions", array_of(tuning.suggestions, suggestion_json)},
       {"curve", array_of(tuning.curve, size_option_json)},
       {"meets_deadline",
        tuning.deadline ? Json(tuning.after.prediction.outcome == sim::Outcome::Ok && !tuning.is_late()) : Json()},
       {"query", tuning.query.empty() ? Json() : Json(tuning.query)},
       {"safe", tuning.safe},
       {"simulations", tuning.simulations},
       {"scenario", tuning.scenario.json()}});
}

}  // namespace joinsim::report
