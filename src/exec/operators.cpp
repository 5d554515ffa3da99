#include "exec/operators.h"

#include <algorithm>

#include "exec/totals.h"

namespace joinsim::exec {
namespace {

/// The values of a column that only `expr` reads and nothing else holds, if its result can take their place.
data::Buffer spare_room(const ExprPtr& expr, const Relation& input, const std::map<int, int>& readers) {
  for (const Attribute& read : referenced(expr)) {
    const Column& column = input.columns.at(read.id);
    if (readers.at(read.id) == 1 && column.type == expr->type && column.values.use_count() == 1) return column.values;
  }
  return nullptr;
}

}  // namespace

Relation rows_of_values(const Values& values) {
  Relation rows{values.rows->size(), {}};
  for (std::size_t i = 0; i < values.output.size(); ++i) {
    rows.columns[values.output[i].id] =
        column_of_values(values.output[i].type, rows.rows, [&](std::size_t row) { return (*values.rows)[row][i]; });
  }
  return rows;
}

Relation rows_of_range(const Sequence& range) {
  check_result_size(range.rows(), sizeof range.start);
  const Column ids = Column::make(kLong, static_cast<std::size_t>(range.rows()));
  data::for_each_morsel(ids.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      ids.as<std::int64_t>()[i] = static_cast<std::int64_t>(range.start + static_cast<Int128>(i) * range.step);
  });
  return {ids.size, {{range.id.id, ids}}};
}

Relation project(const Relation& input, const std::vector<NamedExpr>& items, const Evaluator& evaluator) {
  std::map<int, int> readers;
  for (const NamedExpr& item : items) {
    for (const int id : ids_of(referenced(item.expr))) ++readers[id];
  }
  Relation output{input.rows, {}};
  for (const NamedExpr& item : items)
    output.columns[item.as.id] = evaluator.compute(item.expr, input, spare_room(item.expr, input, readers));
  return output;
}

Relation expand(const Relation& input, const Expand& op, const IdSet& needed, const Evaluator& evaluator) {
  check_result_size(static_cast<double>(input.rows * op.projections.size()), input.row_bytes());
  std::vector<Relation> parts(op.projections.size(), Relation{input.rows, {}});
  for (std::size_t p = 0; p < parts.size(); ++p) {
    for (const NamedExpr& item : op.items(p)) {
      if (needed.contains(item.as.id)) parts[p].columns[item.as.id] = evaluator.compute(item.expr, input);
    }
  }
  return concatenate(parts);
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
