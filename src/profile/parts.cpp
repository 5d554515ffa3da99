#include "profile/parts.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "plan/evaluate.h"
#include "plan/nested.h"
#include "plan/print.h"
#include "profile/collection.h"
#include "profile/draw.h"
#include "profile/overlap.h"
#include "scenario/columns.h"

namespace joinsim::profile {
namespace {

bool takes_part(const Expr& expr) {
  return expr.calls(Op::Field, Op::Size) || expr.calls_named("map_keys") || expr.calls_named("map_values") ||
         (takes_one_entry(expr) && expr.args[1]->is<Literal>() && !is_null(expr.args[1]->value()));
}

/// Lengths are the two whole numbers round the mean.
Distribution lengths_round(double mean, const DataType& type) {
  const double shorter = std::floor(mean);
  const Distribution low = uniform(type, shorter, 1, 1), high = uniform(type, shorter + 1, 1, 1);
  return mixture({{&low, 1 - (mean - shorter)}, {&high, mean - shorter}});
}

/// The share of arrays or maps that have the entry which `expr` asks for. A key that is made up is taken to be there.
double share_with_entry(const Expr& expr, const Contents& contents) {
  const Value& key = expr.args[1]->value();
  if (expr.args[0]->type.kind == Kind::Map) {
    const Distribution& keys = *contents.parts[0];
    const double share = keys.point_for(key).share;
    return std::min(1.0, share > 0 || keys.ranges.empty() ? contents.length * share : contents.length);
  }
  const double number = to_number(key, expr.args[1]->type);
  return std::clamp(contents.length - (expr.calls(Op::Subscript) ? number : std::abs(number) - 1), 0.0, 1.0);
}

Distribution values_of_part(const Expr& expr, const Distribution& whole, double rows) {
  Distribution missing = constant({}, expr.type);
  if (whole.nulls >= 1) return missing;
  const Contents contents = contents_of(whole);
  const auto listed = [&](const DistributionPtr& part) {
    return collections_of(expr.type, {contents.length, {part}}, whole.distinct(rows));
  };
  const auto field_of = [&](const Distribution& structs) {
    return contents_of(structs).parts[*structs.type.position_of(*as_constant<std::string>(expr.args[1]))];
  };
  const Distribution present = expr.calls(Op::Size)     ? lengths_round(contents.length, expr.type)
                               : takes_one_entry(expr)  ? *contents.parts.back()
                               : !expr.calls(Op::Field) ? listed(contents.parts[expr.calls_named("map_keys") ? 0 : 1])
                               : whole.type.kind == Kind::Struct ? *field_of(whole)
                                                                 : listed(field_of(*contents.parts[0]));
  const double share = (1 - whole.nulls) * (takes_one_entry(expr) ? share_with_entry(expr, contents) : 1);
  return share >= 1 ? present : share > 0 ? mixture({{&present, share}, {&missing, 1 - share}}) : missing;
}

void set_apart_missing(Relation& relation, const Attribute& whole) {
  Relation result;
  for (Slice& slice : relation.slices) {
    const Column column = slice.of(whole);
    const Distribution& values = *column.values;
    const double filled = whole.type.kind == Kind::Struct ? 1 : std::min(1.0, values.contents->length);
    if (values.nulls >= 1 || (values.nulls == 0 && (filled == 0 || filled == 1))) {
      result.add(std::move(slice));
      continue;
    }
    const auto add = [&](double part, const Distribution& own) {
      Slice apart{slice.rows * part, slice.columns};
      apart.set_values(column.variable, own);
      result.add(std::move(apart));
    };
    const auto of_length = [&](double length) {
      return collections_of(whole.type, {length, values.contents->parts}, values.distinct(slice.rows));
    };
    add((1 - values.nulls) * filled, of_length(std::max(1.0, values.contents->length)));
    add((1 - values.nulls) * (1 - filled), of_length(0));
    add(values.nulls, constant({}, whole.type));
  }
  result.limit_slices();
  relation = std::move(result);
}

/// Between the ids of the plan's columns and those of temporary ones.
int id_of_part(const Expr& expr) {
  constexpr std::uint64_t kFirst = 100'000, kCount = 900'000;
  return -static_cast<int>(kFirst + scramble(expr.summary.hash) % kCount);
}

}  // namespace

bool reads_parts(const ExprPtr& expr) {
  return contains(expr, [](const Expr& part) { return takes_part(part) && part.args[0]->is<Attribute>(); });
}

ExprPtr with_parts_as_columns(const ExprPtr& expr, Relation& relation, bool is_test) {
  return transform(expr, [&](const ExprPtr& part) {
    if (!takes_part(*part) || !part->args[0]->is<Attribute>()) return part;
    const Attribute& whole = part->args[0]->column();
    // Values that are all listed say more than their parts do.
    const auto has_contents = [&](const Slice& slice) {
      return slice.of(whole).values->contents || slice.of(whole).values->nulls >= 1;
    };
    if (!std::ranges::all_of(relation.slices, has_contents)) return part;
    const Attribute own{id_of_part(*part), to_plain_string(part), part->type};
    const auto has_it = [&](const Slice& slice) { return slice.columns.contains(own.id); };
    if (is_test && std::ranges::none_of(relation.slices, has_it)) set_apart_missing(relation, whole);
    for (Slice& slice : relation.slices) {
      if (has_it(slice)) continue;
      const Column& from = slice.of(whole);
      slice.columns[own.id] = {.values = share(values_of_part(*part, *from.values, slice.rows)),
                               .variable = own.id,
                               .source = from.source,
                               .source_rows = from.source_rows};
    }
    return column(own);
  });
}

std::optional<double> chance_of_containing(const Slice& slice, const Expr& test) {
  if (!test.calls_named("array_contains") || !without_cast(test.args[0])->is<Attribute>() ||
      !without_cast(test.args[1])->is<Attribute>())
    return std::nullopt;
  const Attribute &list = without_cast(test.args[0])->column(), &sought = without_cast(test.args[1])->column();
  const Distribution& lists = *slice.of(list).values;
  if (!lists.contents) return std::nullopt;
  const Attribute element{list.id, "", list.type.part(0)};
  Slice pairs{slice.rows, {{element.id, {lists.contents->parts[0], element.id}}, {sought.id, slice.of(sought)}}};
  const double each = equate(pairs, element, sought, test.args[1]->type), length = lists.contents->length;
  return (1 - lists.nulls) * (length < 1 ? length * each : 1 - std::pow(1 - std::min(each, 1.0), length));
}

double mean_entries(const ExprPtr& list, const Relation& input) {
  const Attributes read = referenced(list);
  const auto has_columns = [&](const Slice& slice) {
    return std::ranges::all_of(read, [&](const Attribute& own) { return slice.columns.contains(own.id); });
  };
  if (!is_evaluable(list) || !list->type.is_nested() || !std::ranges::all_of(input.slices, has_columns))
    return scenario::kUsualLength;
  Relation relation = only_columns(input, read);
  const ExprPtr plain = with_parts_as_columns(list, relation, false);
  double mean = 0;
  for (const Slice& slice : relation.slices) {
    const double weight = slice.rows / relation.rows();
    if (plain->is<Attribute>()) {
      const Distribution& values = *slice.of(plain->column()).values;
      mean += weight * (1 - values.nulls) * contents_of(values).length;
      continue;
    }
    constexpr std::size_t kRows = 32;
    RowDraw draw(slice);
    for (std::size_t i = 0; i < kRows; ++i) {
      const Value value = draw.evaluate(*plain, i);
      if (!is_null(value))
        mean += weight * static_cast<double>(items_of(value).size()) /
                static_cast<double>(kRows * list->type.fields().size());
    }
  }
  return mean;
}

}  // namespace joinsim::profile
