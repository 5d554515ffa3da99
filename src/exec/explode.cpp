#include <algorithm>
#include <atomic>

#include "exec/operators.h"

namespace joinsim::exec {
namespace {

/// explode(array(a, b, ...)), the usual way to salt a key, needs no array: each item is computed as a column.
Relation explode_items(const Relation& input, const Relation& kept, const Exprs& items, int element,
                       const Evaluator& evaluator) {
  std::vector<Relation> parts;
  for (const Column& item : evaluator.compute(items, input)) parts.push_back({input.rows, {{element, item}}});
  const Relation all = concatenate(parts);
  const Array<Row> sources(all.rows), places(all.rows);
  data::for_each_morsel(input.rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t i = 0; i < items.size(); ++i) {
        sources[row * items.size() + i] = row;
        places[row * items.size() + i] = i * input.rows + row;
      }
    }
  });
  Relation output = take(kept, sources.span());
  output.columns.merge(take(all, places.span()).columns);
  return output;
}

}  // namespace

Relation explode(const Relation& input, const Generate& generate, const IdSet& needed, const Evaluator& evaluator) {
  const std::size_t width = generate.elements.size();
  const Relation kept = input.only(needed);
  double row_bytes = kept.row_bytes() + sizeof(Row);
  for (const Attribute& element : generate.elements) row_bytes += static_cast<double>(data::width_of(element.type));
  const Expr& list = *generate.generator->args[0];
  if (list.calls(Op::Array) && generate.yields_items_of(list)) {
    check_result_size(static_cast<double>(input.rows * list.args.size()), row_bytes);
    return explode_items(input, kept, list.args, generate.elements[0].id, evaluator);
  }
  const Value padding = Nested(std::vector<Value>(generate.outer ? width : 0));
  const auto cells_of = [&](std::size_t row) {
    Value cells = evaluator.of_row(*generate.generator, input, row);
    return is_null(cells) || items_of(cells).empty() ? padding : cells;
  };
  const Value same_cells =
      generate.generator->summary.reads_columns || !is_deterministic(generate.generator) || input.rows == 0
          ? Value()
          : cells_of(0);

  // Rows are counted first, so that a result that is too large is refused before any of it is built.
  std::atomic<std::size_t> total = 0;
  const auto offsets = offsets_of(data::pieces_in(input.rows), [&](std::size_t morsel) {
    std::size_t rows = 0;
    for (std::size_t row = morsel * kMorselRows; row < std::min(input.rows, (morsel + 1) * kMorselRows); ++row) {
      const std::size_t own = items_of(is_null(same_cells) ? cells_of(row) : same_cells).size() / width;
      rows += own;
      if (own > kMorselRows) check_result_size(static_cast<double>(total += own), row_bytes);
    }
    return rows;
  });
  check_result_size(static_cast<double>(offsets.back()), row_bytes);
  const Array<Row> sources(offsets.back());
  std::vector<Column> elements;
  for (const Attribute& element : generate.elements)
    elements.push_back(Column::make(element.type, sources.size(), true));
  const auto heaps = std::make_shared<std::vector<data::TextHeap>>(offsets.size());
  data::for_each_morsel(input.rows, [&](std::size_t begin, std::size_t end) {
    std::size_t at = offsets[begin / kMorselRows];
    for (std::size_t row = begin; row < end; ++row) {
      const Value own = is_null(same_cells) ? cells_of(row) : Value();
      const std::vector<Value>& cells = items_of(is_null(own) ? same_cells : own);
      for (std::size_t first = 0; first < cells.size(); first += width, ++at) {
        sources[at] = row;
        for (std::size_t i = 0; i < width; ++i) elements[i].set(at, cells[first + i], (*heaps)[begin / kMorselRows]);
      }
    }
  });
  Relation output = take(kept, sources.span());
  for (std::size_t i = 0; i < width; ++i) {
    elements[i].texts = heaps;
    elements[i].drop_unused_nulls();
    output.columns[generate.elements[i].id] = elements[i];
  }
  return output;
}

}  // namespace joinsim::exec
