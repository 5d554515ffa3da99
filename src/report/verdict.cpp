#include "report/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

/// The fatal limit that a query comes closest to, if that is close.
const sim::Margin* close_call(const sim::Prediction& prediction) {
  const sim::Margin* closest = nullptr;
  for (const auto& margin : prediction.margins) {
    if (margin.is_fatal() && share_used(margin) > (closest ? share_used(*closest) : kCloseToLimit)) closest = &margin;
  }
  return closest;
}

/// The stage, if one of its tasks outlasts the usual one by most of the job.
const sim::StageResult* straggling_stage(const sim::Prediction& prediction) {
  constexpr Seconds kNoticeable(10);
  const auto found = std::ranges::find_if(prediction.stages, [&](const sim::StageResult& stage) {
    return waits_for_one_task(stage) &&
           stage.longest_task - stage.median_task > std::max(prediction.seconds / 2, kNoticeable);
  });
  return found == prediction.stages.end() ? nullptr : &*found;
}

}  // namespace

bool waits_for_one_task(const sim::StageResult& stage) {
  constexpr double kSkewed = 3, kOfStage = 0.5;
  return stage.longest_task > stage.median_task * kSkewed && stage.longest_task > (stage.end - stage.start) * kOfStage;
}

double share_used(const sim::Margin& margin) { return margin.limit > 0 ? margin.used / margin.limit : 0; }

void add_verdict(Page& page, Verdict verdict, const std::vector<const advise::Answer*>& answers) {
  std::vector<std::string> assumed;
  std::vector<Paragraph> provisos;
  for (const advise::Answer* answer : answers) {
    for (const advise::Hinge& hinge : answer->hinges) {
      const scenario::Assumption& assumption = answer->assumptions[hinge.assumption];
      const std::string text = words(assumption);
      if (std::ranges::find(assumed, text) != assumed.end()) continue;
      assumed.push_back(text);
      provisos.push_back(
          {fmt::format("Assumed: {}; {}. To correct it, set {}.", text, words(hinge), assumption.key), Tone::Caution});
    }
  }
  if (!provisos.empty()) {
    verdict.text +=
        provisos.size() == 1 ? ", if an assumption holds" : fmt::format(", if {} assumptions hold", provisos.size());
    if (verdict.tone != Tone::Bad) verdict.tone = Tone::Caution;
  }
  verdict.text += '.';
  page.add(std::move(verdict));
  for (Paragraph& proviso : provisos) page.add(std::move(proviso));
}

void add_verdict(Page& page, const advise::Answer& answer) {
  const sim::Prediction& prediction = answer.prediction;
  const std::string time = format_duration(prediction.seconds);
  for (const sim::Unmodelled& gap : prediction.not_modelled) {
    const auto* join = std::get_if<sim::unmodelled::JoinOfExtension>(&gap);
    if (join == nullptr) continue;
    add_verdict(page, {fmt::format("Unknown: an extension may plan join {} its own way", join->join), Tone::Caution},
                {});
    const std::string plain = prediction.outcome == sim::Outcome::Ok ? "takes" : "fails after";
    return page.add(Paragraph{fmt::format("Plain Spark tests {}() on every pair of rows, and {} about {}. A spatial "
                                          "index is often tens of times faster.",
                                          join->function, plain, time),
                              Tone::Caution});
  }
  if (prediction.outcome != sim::Outcome::Ok) {
    return add_verdict(page, {fmt::format("Fails after about {}: {}", time, words(prediction.outcome)), Tone::Bad},
                       {&answer});
  }
  const sim::Margin* close = close_call(prediction);
  const sim::StageResult* straggling = straggling_stage(prediction);
  const bool is_doubtfully_empty = prediction.output_rows == 0 && !answer.hinges.empty();
  add_verdict(
      page,
      {fmt::format("{} in about {} (likely {} to {}){}{}", close ? "Only just succeeds" : "Succeeds", time,
                   format_duration(answer.low), format_duration(answer.high),
                   is_doubtfully_empty ? " with no rows" : "",
                   straggling ? fmt::format(", mostly waiting for a straggler in stage {}", straggling->id) : ""),
       close || straggling ? Tone::Caution : Tone::Good},
      {&answer});
  if (close == nullptr) return;
  page.add(Paragraph{fmt::format("The {} reaches {} of its limit, {}.", words(close->what),
                                 format_share(share_used(*close)), amount_text(*close, close->limit)),
                     Tone::Caution});
}

std::string verdict_text(const advise::Answer& answer) {
  Page page;
  add_verdict(page, answer);
  std::string text;
  for (const Block& block : page.blocks) {
    if (const auto* verdict = std::get_if<Verdict>(&block)) text += verdict->text;
    if (const auto* paragraph = std::get_if<Paragraph>(&block)) text += ' ' + paragraph->text;
  }
  return text;
}

std::vector<std::string> deciding_keys(const advise::Answer& answer) {
  std::vector<std::string> keys;
  for (const advise::Hinge& hinge : answer.hinges) {
    const std::string& key = answer.assumptions[hinge.assumption].key;
    if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
  }
  return keys;
}

}  // namespace joinsim::report
