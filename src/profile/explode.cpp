#include "profile/explode.h"

#include <algorithm>
#include <cmath>

#include "plan/print.h"
#include "profile/collection.h"
#include "profile/derive.h"
#include "profile/draw.h"
#include "profile/fit.h"
#include "profile/parts.h"
#include "scenario/columns.h"

namespace joinsim::profile {
namespace {

/// What a generator makes of each row of one slice.
struct Generated {
  double copies = 0;
  std::vector<Column> columns;
};

Distribution mixture_of(const Slice& slice, const Attributes& parts) {
  std::vector<std::pair<const Distribution*, double>> all;
  for (const auto& part : parts) all.emplace_back(slice.of(part).values.get(), 1);
  return mixture(all);
}

/// array(a, b, c), or sequence(a, b) in steps of one: the elements take the values of these columns, or those between.
Generated from_ends(const Slice& slice, const ExprPtr& list, const Attributes& parts) {
  Column column{.values = share(mixture_of(slice, parts)),
                .is_exhaustive = true,
                .derived_from = slice.of(parts[0]).derived_from};
  if (!list->calls(Op::Sequence)) return {static_cast<double>(parts.size()), {std::move(column)}};
  constexpr std::size_t kRows = 1024;
  RowDraw draw(slice);
  double total = 0;
  for (std::size_t i = 0; i < kRows; ++i) {
    const Value from = draw.evaluate(*list->args[0], i), to = draw.evaluate(*list->args[1], i);
    if (!is_null(from) && !is_null(to))
      total += std::abs(to_number(to, parts[1].type) - to_number(from, parts[0].type)) + 1;
  }
  if (const auto bounds = column.values->bounds())
    column.values = share(uniform(parts[0].type, bounds->first, 1, bounds->second - bounds->first + 1));
  return {total / kRows, {std::move(column)}};
}

/// Runs the generator on drawn rows, and stops early if they make many.
Generated from_draws(const Slice& slice, const ExprPtr& generator) {
  const auto made = generator->type.fields();
  std::vector<std::vector<Value>> cells(made.size());
  RowDraw draw(slice);
  const bool is_constant = !generator->summary.reads_columns;
  double rows = 0;
  for (; rows < (is_constant ? 1 : kFewDraws) && cells[0].size() < kManyDraws; ++rows) {
    const Value row = draw.evaluate(*generator, static_cast<std::size_t>(rows));
    for (std::size_t i = 0; !is_null(row) && i < items_of(row).size(); ++i)
      cells[i % made.size()].push_back(items_of(row)[i]);
  }
  Generated result{static_cast<double>(cells[0].size()) / rows};
  for (std::size_t i = 0; i < made.size(); ++i) {
    Tally tally(std::move(cells[i]));
    tally.is_exhaustive = is_constant;
    const double most = is_constant ? static_cast<double>(tally.counts.size()) : kContinuum;
    result.columns.push_back({.values = share(fitted(tally, made[i].type, most)), .is_exhaustive = is_constant});
  }
  return result;
}

/// A stored collection says how long it is, which its drawn values may not.
Generated from_contents(const Slice& slice, const ExprPtr& generator, const Distribution& lists) {
  const Contents& contents = *lists.contents;
  Generated result = from_draws(slice, generator);
  result.copies = contents.length * (1 - lists.nulls);
  const std::vector<DistributionPtr> parts =
      generator->calls_named("inline") ? contents_of(*contents.parts[0]).parts : contents.parts;
  for (std::size_t i = 1; i <= std::min(parts.size(), result.columns.size()); ++i) {
    Column& column = result.columns[result.columns.size() - i];
    const DistributionPtr& part = parts[parts.size() - i];
    if (column.values->type == part->type) column.values = part;
  }
  return result;
}

/// The length of a list that a function cuts from made-up text, or that it makes in a way that joinsim cannot see.
std::optional<double> assumed_length(const ExprPtr& list, const Relation& input, Context& context) {
  using scenario::kUsualLength;
  const std::string name = function_name(*list);
  const auto described = context.scenario.functions.find(name);
  if (described != context.scenario.functions.end() && described->second.length) return described->second.length;
  const auto is_made_up_text = [&](const ExprPtr& arg) {
    return arg->type.is_bytes() && std::ranges::any_of(referenced(arg), [&](const Attribute& read) {
             return !input.slices[0].of(read).values->ranges.empty();
           });
  };
  if (list->op() != Op::Other || !(has_unknown_call(list, input) || std::ranges::any_of(list->args, is_made_up_text)))
    return std::nullopt;
  context.assume(scenario::guess::ListLength{name + "()", kUsualLength}, "functions." + name + ".length");
  return kUsualLength;
}

}  // namespace

Relation exploded(const Relation& input, const Generate& generate, Context& context) {
  if (input.slices.empty()) return {};
  Relation relation = input;
  const auto length = assumed_length(definition_of(generate.generator->args[0], input.slices), input, context);
  const ExprPtr generator = map_args(generate.generator, [&](const ExprPtr& arg) {
    return with_unknowns_as_columns(with_parts_as_columns(arg, relation, false), relation, context);
  });
  const ExprPtr& list = generator->args[0];
  const bool counts_by_one =
      list->calls(Op::Sequence) && list->args.size() == 2 && list->args[0]->type.kind != Kind::Timestamp;
  const bool has_ends = (counts_by_one || list->calls(Op::Array)) && generate.yields_items_of(*list);
  Attributes ends;
  for (std::size_t i = 0; has_ends && i < list->args.size(); ++i)
    add_column(relation, {list->args[i], ends.emplace_back(context.temporary(list->args[i]->type))}, context);
  for (auto& slice : relation.slices) {
    const Distribution* stored = list->is<Attribute>() ? slice.of(list->column()).values.get() : nullptr;
    Generated made = has_ends                                ? from_ends(slice, list, ends)
                     : stored != nullptr && stored->contents ? from_contents(slice, generator, *stored)
                                                             : from_draws(slice, generator);
    made.copies = length.value_or(made.copies);
    slice.repeat(std::max(made.copies, generate.outer ? 1.0 : 0.0));
    for (std::size_t i = 0; i < made.columns.size(); ++i) {
      made.columns[i].variable = generate.elements[i].id;
      made.columns[i].copies = made.copies;
      slice.columns[generate.elements[i].id] = std::move(made.columns[i]);
    }
  }
  relation.scale(1);
  return relation;
}

}  // namespace joinsim::profile
