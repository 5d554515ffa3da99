#include "answers.h"

#include "advise/commands.h"
#include "exec/executor.h"
#include "report/json.h"

namespace joinsim::cases {

const prepare::Prepared& Answers::prepared() {
  if (!prepared_) prepared_ = prepare::prepare(scenario_.load());
  return *prepared_;
}

const data::Table& Answers::executed() {
  if (!executed_) executed_ = exec::execute(prepared().scenario, prepare::executable_plan(prepared())).table;
  return *executed_;
}

const Json& Answers::explained() {
  if (!explained_) explained_ = *report::json_of(advise::explain(scenario_, {}));
  return *explained_;
}

const Json& Answers::predicted() {
  if (!predicted_) predicted_ = *report::json_of(advise::run(scenario_, {}));
  return *predicted_;
}

}  // namespace joinsim::cases
