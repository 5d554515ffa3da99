#include "measure/measure.h"

#include <algorithm>

#include "core/parallel.h"
#include "measure/describe.h"
#include "measure/relate.h"

namespace joinsim::measure {

Measured::Measured(const StoredTable& table) : columns(table.layout().columns.size()) {
  std::vector<std::string> names;
  for (const StoredColumn& column : table.layout().columns) names.push_back(column.name);
  rows = read_whole(table, names);
  parallel_for(columns.size(), [&](std::size_t i) { columns[i] = describe(rows.names[i], rows.columns[i]); });
  find_offsets(rows, columns);
}

std::vector<double> Measured::remembered(const std::string& question,
                                         const std::function<std::vector<double>()>& measure,
                                         const std::shared_ptr<const Measured>& other) const {
  const std::lock_guard lock(mutex_);
  Answers& answers = answers_[other];
  if (!answers.contains(question)) answers.emplace(question, measure());
  return answers.at(question);
}

}  // namespace joinsim::measure
