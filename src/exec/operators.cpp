#include "exec/operators.h"

#include <algorithm>

namespace joinsim::exec {

Relation filter(Relation input, const ExprPtr& condition, const IdSet& needed, const Evaluator& evaluator) {
  Exprs tests = conjuncts(condition);
  std::erase_if(tests, [&](const ExprPtr& test) {
    if (test->is<RuntimeFilter>()) return true;
    return test->calls(Op::IsNotNull) && test->args[0]->is<Attribute>() &&
           !input.columns.at(test->args[0]->column().id).nulls;
  });
  if (tests.empty()) return input;
  const Array<Flag> passing(input.rows);
  data::for_each_morsel(input.rows, [&](std::size_t begin, std::size_t end) {
    std::fill_n(&passing[begin], end - begin, 1);
    for (const ExprPtr& test : tests) evaluator.test(*test, {input, begin, end - begin}, &passing[begin]);
  });
  input = input.only(needed);
  Relation output = keep_flagged(std::move(input), passing.data());
  for (auto& [id, column] : output.columns) column.drop_unused_nulls();
  return output;
}

Relation concatenate(const std::vector<Relation>& parts) {
  Relation whole;
  for (const Relation& part : parts) whole.rows += part.rows;
  check_result_size(static_cast<double>(whole.rows), parts[0].row_bytes());
  for (const auto& [id, first] : parts[0].columns) {
    std::vector<Column> pieces;
    pieces.reserve(parts.size());
    for (const Relation& part : parts) pieces.push_back(part.columns.at(id));
    whole.columns[id] = data::concatenated(pieces);
  }
  return whole;
}

}  // namespace joinsim::exec
