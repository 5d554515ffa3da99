#include "sim/totals.h"

#include <algorithm>
#include <cmath>

namespace joinsim::sim {
namespace {

Seconds end_of(const Prediction& query) { return query.start + query.seconds; }

void add_margins(const Prediction& query, Prediction& all) {
  for (const Margin& margin : query.margins) {
    const auto known = std::ranges::find(all.margins, margin.what, &Margin::what);
    if (known == all.margins.end()) {
      all.margins.push_back(margin);
    } else if (margin.used * known->limit > known->used * margin.limit) {
      *known = margin;
    }
  }
}

/// Stages are numbered on from those of the earlier queries.
void add_stages(Prediction& query, Prediction& all) {
  const int first = static_cast<int>(all.stages.size());
  for (StageResult& stage : query.stages) {
    stage.id += first;
    stage.query = all.queries.size();
    for (int& parent : stage.parents) parent += first;
    all.stages.push_back(std::move(stage));
  }
  for (TaskSpan span : query.timeline) {
    span.stage += first;
    all.timeline.push_back(span);
  }
  if (!query.failure) return;
  if (auto* in_stage = std::get_if<place::InStage>(&query.failure->where)) in_stage->stage += first;
  if (auto* in_task = std::get_if<place::InTask>(&query.failure->where)) in_task->stage += first;
}

void add_amounts(const Prediction& query, Prediction& all) {
  for (const auto amount :
       {&Prediction::output_rows, &Prediction::tasks, &Prediction::failed_tasks, &Prediction::written_files})
    all.*amount += query.*amount;
  for (const auto bytes : {&Prediction::shuffle_bytes, &Prediction::spill_bytes, &Prediction::spill_memory_bytes,
                           &Prediction::written_bytes})
    all.*bytes += query.*bytes;
  all.seconds = std::max(all.seconds, end_of(query));
  all.max_task_shuffle_rows = std::max(all.max_task_shuffle_rows, query.max_task_shuffle_rows);
  all.peak_executors = std::max(all.peak_executors, query.peak_executors);
  all.time.add(query.time);
  for (const Unmodelled& gap : query.not_modelled) {
    if (std::ranges::count(all.not_modelled, gap) == 0) all.not_modelled.push_back(gap);
  }
}

/// Several steps may write for one change.
void add_changes(const Prediction& query, Prediction& all) {
  for (const ChangeResult& result : query.changes) {
    const auto known = std::ranges::find(all.changes, result.change, &ChangeResult::change);
    if (known == all.changes.end()) {
      all.changes.push_back(result);
    } else {
      known->written_bytes += result.written_bytes;
      known->written_files += result.written_files;
    }
  }
}

}  // namespace

Prediction totals_of(Played played, const std::vector<Submission>& submissions) {
  std::vector<Prediction>& queries = played.queries;
  Prediction all{.core_time = played.core_time, .host_time = played.host_time, .caches = std::move(played.caches)};
  for (Prediction& query : queries) {
    add_amounts(query, all);
    add_margins(query, all);
    add_changes(query, all);
    add_stages(query, all);
    all.queries.push_back({.outcome = query.outcome,
                           .start = query.start,
                           .seconds = query.seconds,
                           .final_plan = query.final_plan,
                           .initial_plan = query.initial_plan});
  }
  std::optional<std::size_t> awaited = std::ranges::max_element(queries, {}, end_of) - queries.begin();
  for (; awaited; awaited = submissions[*awaited].after) all.queries[*awaited].is_critical = true;

  const auto lead = std::ranges::min_element(queries, {}, [](const Prediction& query) {
    return std::pair(query.failure ? query.failure->at.value : INFINITY, -query.seconds.value);
  });
  all.queries[lead - queries.begin()].leads = true;
  all.outcome = lead->outcome;
  all.failure = std::move(lead->failure);
  all.adaptive = lead->adaptive;
  all.initial_plan = lead->initial_plan;
  all.final_plan = lead->final_plan;
  all.sizes = std::move(lead->sizes);
  all.aqe_notes = std::move(lead->aqe_notes);
  return all;
}

}  // namespace joinsim::sim
