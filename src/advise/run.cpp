#include "advise/evaluator.h"
#include "advise/findings.h"
#include "advise/hinges.h"

namespace joinsim::advise {

Answer run(const scenario::Document& document, const Context& context) {
  if (context.is_quick) return predict(document, context);
  Evaluator evaluator(context);
  Trial trial = evaluator.simulate(document, context.timeline);
  auto findings = find_findings(document, trial, evaluator);
  Answer answer = tested_answer(document, std::move(trial), evaluator);
  answer.findings = std::move(findings.list);
  answer.is_cut_short |= !findings.is_complete;
  return answer;
}

}  // namespace joinsim::advise
