#include "profile/key_columns.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "profile/derive.h"
#include "profile/image.h"

namespace joinsim::profile {
namespace {

/// The same shares, on the numbers from 1: the heaviest value first, and then as many as are expected among the rows.
Distribution ranked(const Distribution& values, double rows) {
  Distribution result{.type = kLong, .nulls = values.nulls, .points = values.points};
  std::ranges::stable_sort(result.points, std::greater(), &Point::share);
  std::erase_if(result.points, [](const Point& point) { return !(point.share > 0); });
  double next = 1;
  for (Point& point : result.points) point.value = static_cast<std::int64_t>(next++);
  for (const Range& range : values.ranges) {
    const double count = std::max(1.0, std::round(range.count * range.occupancy.presence(range.each * rows)));
    result.ranges.push_back({next, 1, count, range.share / count, {1, std::max(1.0, range.share * rows / count)}});
    next += count;
  }
  result.tidy();
  return result;
}

/// A filter may have taken the NULLs out of a computed key. They are then gone from the columns that it was built from.
void drop_nulls_beneath(const ExprPtr& key, const ExprPtr& definition, Relation& side) {
  for (Slice& slice : side.slices) {
    if (!key->is<Attribute>() || slice.of(key->column()).values->nulls > 0) continue;
    for (const Attribute& read : referenced(definition)) {
      Distribution present = *slice.of(read).values;
      if (std::exchange(present.nulls, 0) > 0 && present.tidy() > 0) slice.set_values(slice.of(read).variable, present);
    }
  }
}

}  // namespace

std::optional<double> chance_of_extreme(const Column& a, const Column& b) {
  const Column &extreme = a.extreme ? a : b, &column = a.extreme ? b : a;
  if (!extreme.extreme || extreme.extreme->of == nullptr || extreme.extreme->of != column.described)
    return std::nullopt;
  const double values = std::max(1.0, column.values->distinct(column.source_rows));
  return std::min(1.0, std::max(1 / extreme.extreme->group_rows, 1 / values));
}

void KeyColumns::add(const ExprPtr& left, const ExprPtr& right, bool nulls_match) {
  if (add_parts(left, right, nulls_match) || add_extreme({left, right})) return;
  KeyPair key{.type = left->type, .nulls_match = nulls_match};
  for (const int side : {0, 1}) {
    const ExprPtr& expr = side == 0 ? left : right;
    const Attribute* bare = as_column(without_cast(expr));
    key.columns[side] = bare != nullptr ? *bare : context_.temporary(expr->type);
    if (bare == nullptr) add_column(sides_[side], {expr, key.columns[side]}, context_);
  }
  if (cannot_be_compared(key)) match_by_rank(key);
  pairs.push_back(key);
}

/// Two calls of one function that keeps values apart are equal where their arguments are. So a salted key is a key of
/// two columns, whether it is built in the condition or beforehand.
bool KeyColumns::add_parts(const ExprPtr& left, const ExprPtr& right, bool nulls_match) {
  const ExprPtr a = definition_of(left, sides_[0].slices), b = definition_of(right, sides_[1].slices);
  if (!a->is<Call>() || a->function() != b->function() || !a->function()->is_one_to_one ||
      a->args.size() != b->args.size() || nulls_match)
    return false;
  const auto are_constants = [&](std::size_t i) { return a->args[i]->is<Literal>() && b->args[i]->is<Literal>(); };
  for (std::size_t i = 0; i < a->args.size(); ++i) {
    if (a->args[i]->type != b->args[i]->type || (are_constants(i) && !same_expr(a->args[i], b->args[i]))) return false;
  }
  if (a->function()->nulls != Nulls::Seen) {
    drop_nulls_beneath(left, a, sides_[0]);
    drop_nulls_beneath(right, b, sides_[1]);
  }
  for (std::size_t i = 0; i < a->args.size(); ++i) {
    if (!are_constants(i)) add(a->args[i], b->args[i], a->function()->nulls == Nulls::Seen);
  }
  return true;
}

bool KeyColumns::add_extreme(const std::array<ExprPtr, 2>& exprs) {
  const auto is_stored = [&](int side) { return exprs[side]->is<Attribute>() && !sides_[side].slices.empty(); };
  if (!is_stored(0) || !is_stored(1)) return false;
  const Column &left = sides_[0].slices[0].of(exprs[0]->column()), &right = sides_[1].slices[0].of(exprs[1]->column());
  const auto chance = chance_of_extreme(left, right);
  pass_rate *= chance.value_or(1);
  return chance.has_value();
}

/// A computed key finds no partner among values that joinsim made up, though it would among the real ones.
bool KeyColumns::cannot_be_compared(const KeyPair& key) const {
  if (sides_[0].slices.empty() || sides_[1].slices.empty()) return false;
  bool is_computed = false, is_made_up = false;
  for (const int side : {0, 1}) {
    for (const Slice& slice : sides_[side].slices) {
      const Column& column = slice.of(key.columns[side]);
      if (column.values->is_stand_in) return true;
      const bool is_guessed = column.described != nullptr && !column.described->pattern_given;
      is_computed |= column.definition != nullptr;
      is_made_up |= !column.values->ranges.empty() && (is_guessed || !column.values->type.has_fixed_width());
    }
  }
  const auto values = [&](int side) { return converted(sides_[side].values_of(key.columns[side]), key.type); };
  return is_computed && is_made_up &&
         !(paired(values(0), sides_[0].rows(), values(1), sides_[1].rows(), false).tidy() > 0);
}

/// The side with fewer values is taken to have them in common with the other.
void KeyColumns::match_by_rank(KeyPair& key) {
  context_.assume(scenario::guess::KeysMeet{join_number_}, "observed.join " + std::to_string(join_number_) + ".rows");
  key.type = kLong;
  for (const int side : {0, 1}) {
    const Attribute rank = context_.temporary(kLong);
    for (Slice& slice : sides_[side].slices)
      slice.columns[rank.id] = {share(ranked(*slice.of(key.columns[side]).values, slice.rows)), rank.id};
    key.columns[side] = rank;
  }
}

}  // namespace joinsim::profile
