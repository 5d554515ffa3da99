#include "measure/measured_table.h"

namespace joinsim::measure {

std::vector<double> MeasuredTable::remembered(const std::string& question,
                                              const std::function<std::vector<double>()>& measure,
                                              const std::shared_ptr<const MeasuredTable>& other) const {
  const std::lock_guard lock(mutex_);
  Answers& answers = answers_[other];
  if (!answers.contains(question)) answers.emplace(question, measure());
  return answers.at(question);
}

}  // namespace joinsim::measure
