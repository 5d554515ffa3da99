#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// UNION, INTERSECT and EXCEPT.
namespace joinsim::sql {

Scope Analyzer::union_of(const ast::Query& syntax, const Surroundings& around) {
  std::vector<NodePtr> inputs;
  std::vector<OpenTable> open_tables;
  const auto combine = [&](ast::Span span) {
    if (inputs.size() == 1) return inputs[0];
    Union all;
    for (std::size_t i = 0; i < inputs[0]->output.size(); ++i) {
      Exprs values;
      for (const auto& input : inputs) values.push_back(column(input->output[i]));
      all.output.push_back(new_attribute(inputs[0]->output[i].name, typed(Op::Coalesce, values, span)->type));
      if (const auto origin = result_.origins.find(inputs[0]->output[i].id); origin != result_.origins.end()) {
        result_.origins[all.output.back().id] = origin->second;
      }
    }
    for (auto& input : inputs) {
      Project casts;
      for (std::size_t i = 0; i < all.output.size(); ++i)
        casts.items.push_back(named(cast_to(column(input->output[i]), all.output[i].type), ""));
      input = make_node(std::move(casts), {input});
    }
    return make_node(std::move(all), inputs);
  };
  for (const auto& term : syntax.terms) {
    const Scope scope = term.select ? select(*term.select, {}, around) : query(*term.query, around);
    open_tables.insert(open_tables.end(), scope.open_tables.begin(), scope.open_tables.end());
    inputs.push_back(scope.plan);
    if (scope.plan->output.size() != inputs[0]->output.size()) {
      fail(term.span,
           fmt::format("this side of the UNION has {} columns, and the first has {}", scope.plan->output.size(),
                       inputs[0]->output.size()),
           "List the same columns on each side");
    }
    if (term.drops_duplicates) inputs = {distinct(combine(term.span))};
  }
  Scope result = scope_of(combine(syntax.terms.back().span));
  if (syntax.terms.size() == 1) result.open_tables = std::move(open_tables);
  return result;
}

}  // namespace joinsim::sql
