#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "plan/evaluate.h"
#include "sql/analyzer.h"

// Rows that the query itself makes: VALUES, range() and generators in FROM.
namespace joinsim::sql {
namespace {

std::span<const ast::Expression> cells_of(const ast::Expression& row) {
  const bool is_struct = row.form == ast::Expression::Form::Call && same_name(row.path.back(), "struct");
  return is_struct || row.form == ast::Expression::Form::Tuple ? std::span(row.args) : std::span(&row, 1);
}

}  // namespace

NodePtr one_row() { return make_node(Values{{}, std::make_shared<std::vector<std::vector<Value>>>(1)}); }

NodePtr Analyzer::inline_table(const ast::Relation& syntax, Block& block) {
  const Scope nothing = scope_of(one_row());
  Block own{block.syntax, block.common_tables};
  const Clause clause{"VALUES", nothing, own};
  std::vector<Exprs> rows;
  for (const ast::Expression& row : syntax.rows) {
    Exprs& cells = rows.emplace_back();
    for (const ast::Expression& cell : cells_of(row)) {
      const bool is_default = cell.form == ast::Expression::Form::Name && same_name(cell.path[0], "DEFAULT");
      cells.push_back(is_default ? literal(Value(), kVoid) : resolve(cell, clause));
    }
    if (cells.size() != rows[0].size())
      fail(row.span, fmt::format("the first row has a length of {}, and this one of {}", rows[0].size(), cells.size()));
  }
  Attributes output;
  for (std::size_t i = 0; i < rows[0].size(); ++i) {
    Exprs kinds;
    for (const Exprs& row : rows) {
      if (std::ranges::none_of(kinds, [&](const ExprPtr& seen) { return seen->type == row[i]->type; }))
        kinds.push_back(row[i]);
    }
    output.push_back(new_attribute(fmt::format("col{}", i + 1), typed(Op::Coalesce, kinds, syntax.span)->type));
  }
  auto values = std::make_shared<std::vector<std::vector<Value>>>();
  std::vector<NodePtr> parts;
  // A row that cannot be evaluated here is computed when the query runs.
  for (const Exprs& row : rows) {
    std::vector<Value> known;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (auto value = constant_value(cast_to(row[i], output[i].type), semantics_.ansi))
        known.push_back(std::move(*value));
    }
    if (known.size() == row.size()) {
      values->push_back(std::move(known));
      continue;
    }
    if (++selects_ > ast::kMaxSelects)
      fail(syntax.span,
           fmt::format("VALUES has more than the limit of {} rows that are not constant", ast::kMaxSelects));
    Project project;
    for (std::size_t i = 0; i < row.size(); ++i) project.items.push_back(named(row[i], output[i].name));
    parts.push_back(make_node(std::move(project), {one_row()}));
  }
  if (!values->empty()) parts.insert(parts.begin(), make_node(Values{std::move(output), std::move(values)}));
  return union_of(std::move(parts), syntax.span);
}

NodePtr Analyzer::table_function(const ast::Relation& syntax, Block& block) {
  const ast::Expression& call = *syntax.condition;
  if (generator_named(call) != nullptr) {
    const Scope nothing = scope_of(one_row());
    Block own{block.syntax, block.common_tables};
    return make_node(generated(call, {}, false, {"FROM", nothing, own}), {nothing.plan});
  }
  std::vector<std::int64_t> numbers;
  numbers.reserve(call.args.size());
  for (const ast::Expression& arg : call.args)
    numbers.push_back(std::get<std::int64_t>(constant(arg, kLong, "range()")));
  if (numbers.empty() || numbers.size() > 4)
    fail(call.span, "range() takes an end, or a start and an end, and then a step and a number of partitions");
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  if (numbers.size() > 2 && numbers[2] == 0) fail(call.args[2].span, "the step of range() cannot be 0");
  if (numbers.size() > 3 && (numbers[3] < 1 || numbers[3] > kMaxPartitions))
    fail(call.args[3].span, "the number of partitions must be from 1 to 1,000,000");
  return make_node(Sequence{new_attribute("id", kLong), numbers[0], numbers[1], numbers.size() > 2 ? numbers[2] : 1,
                            numbers.size() > 3 ? static_cast<int>(numbers[3]) : 0});
}

}  // namespace joinsim::sql
