#include <algorithm>
#include <atomic>
#include <utility>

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

constexpr int kSourceRow = -1;

/// Generated rows on their way into columns, a morsel at a time. The column kSourceRow says which row made each.
class GeneratedRows {
 public:
  GeneratedRows(const Attributes& elements, std::vector<Relation>& parts)
      : elements_(elements), cells_(elements.size()), parts_(parts) {}

  void add(Row source, const std::vector<Value>& cells) {
    for (std::size_t first = 0; first < cells.size(); first += cells_.size()) {
      sources_.push_back(source);
      for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].push_back(cells[first + i]);
      if (sources_.size() == kMorselRows) flush();
    }
  }

  void flush() {
    Relation& part =
        parts_.emplace_back(Relation{sources_.size(), {{kSourceRow, Column::make(kInt, sources_.size())}}});
    std::ranges::copy(sources_, part.columns[kSourceRow].as<Row>());
    sources_.clear();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      part.columns[elements_[i].id] = Column::of(elements_[i].type, cells_[i]);
      cells_[i].clear();
    }
  }

 private:
  const Attributes& elements_;
  std::vector<Row> sources_;
  std::vector<std::vector<Value>> cells_;
  std::vector<Relation>& parts_;
};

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

  if (!is_null(same_cells)) {
    const std::size_t rows = input.rows * (items_of(same_cells).size() / width);
    check_result_size(static_cast<double>(rows), row_bytes);
  }

  std::vector<std::vector<Relation>> parts_of_morsel(data::pieces_in(input.rows));
  std::atomic<std::size_t> total = 0;
  data::for_each_morsel(input.rows, [&](std::size_t begin, std::size_t end) {
    GeneratedRows rows(generate.elements, parts_of_morsel[begin / kMorselRows]);
    for (std::size_t row = begin, unchecked = 0; row < end; ++row) {
      const Value cells = is_null(same_cells) ? cells_of(row) : same_cells;
      unchecked += items_of(cells).size() / width;
      if (unchecked > kMorselRows)
        check_result_size(static_cast<double>(total += std::exchange(unchecked, 0)), row_bytes);
      rows.add(row, items_of(cells));
    }
    rows.flush();
  });
  std::vector<Relation> parts;
  GeneratedRows(generate.elements, parts).flush();
  for (auto& own : parts_of_morsel) std::ranges::move(own, std::back_inserter(parts));
  Relation output = concatenate(std::exchange(parts, {}));
  const Column sources = output.columns.extract(kSourceRow).mapped();
  output.columns.merge(take(kept, {sources.as<Row>(), sources.size}).columns);
  return output;
}

}  // namespace joinsim::exec
