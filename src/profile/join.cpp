#include "profile/join.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "plan/evaluate.h"
#include "plan/join_keys.h"
#include "profile/dependence.h"
#include "profile/derive.h"
#include "profile/filter.h"
#include "profile/image.h"
#include "profile/inequality.h"
#include "profile/key_columns.h"
#include "profile/measured_keys.h"
#include "profile/measured_text.h"
#include "profile/overlap.h"

namespace joinsim::profile {
namespace {

/// A value is hot if it has this share of a slice, and at least this many rows.
constexpr double kHotShare = 0.05, kHotRows = 20;

bool is_hot(const Point& point, double rows) { return point.share >= kHotShare && point.share * rows >= kHotRows; }

/// Among several keys of about one size, none stands out, and their partners together are like the whole other side.
double least_hot_share(const Distribution& key, double rows) {
  constexpr double kFewestAlike = 3, kStandsOut = 1.5;
  const double values = key.distinct(rows);
  return values < kFewestAlike ? 0 : kStandsOut / values;
}

/// NOT IN's `a = b OR isnull(a = b)` is an equality, once NULLs are dealt with.
ExprPtr without_null_awareness(const ExprPtr& part) {
  const bool is_null_aware =
      part->calls(Op::Or) && part->args[1]->calls(Op::IsNull) && same_expr(part->args[1]->args[0], part->args[0]);
  return is_null_aware ? part->args[0] : part;
}

/// Every column holds its likeliest value, as in the one row that a hot key meets.
void collapse_to_one_row(Slice& slice, const Slice& side, int key_variable, double clump) {
  for (const auto& entry : side.columns) {
    Column& column = slice.columns.at(entry.first);
    if (column.variable == key_variable) continue;
    if (entry.second.follows_sample) column.values = entry.second.values;
    const auto& points = column.values->points;
    const auto likeliest = std::ranges::max_element(points, {}, &Point::share);
    const bool is_category =
        likeliest != points.end() && column.values->ranges.empty() && likeliest->share > column.values->nulls;
    Distribution single = constant(is_category ? likeliest->value : column.values->quantile(0.5), column.values->type);
    single.spell_like(*column.values);
    for (Point& point : single.points) point.occupancy.clump = clump;
    column.values = share(std::move(single));
    column.source_rows = 1;
    column.offset.reset();
    column.follows_sample = false;
  }
}

class JoinProfiler {
 public:
  JoinProfiler(Relation left, Relation right, const Node& node, Context& context)
      : sides_{std::move(left), std::move(right)}, node_(node), join_(*node.as<Join>()), context_(context) {}

  JoinProfile run(const UnmatchedRule& rule) {
    if (!read_condition()) return {};
    if (!keys_.empty()) {
      apply_measured_match();
      settle_hot_keys(0);
      settle_hot_keys(1);
    }
    Relation inner = matches();
    if (join_.type == JoinType::LeftSemi) return {with_partner(0, true), key_matches_};
    if (is_left_existence(join_.type)) inner = {};
    if (join_.type == JoinType::Existence) inner = flagged(with_partner(0, true), true);
    for (const int side : {0, 1}) {
      if (!preserves(join_.type, static_cast<Side>(side))) continue;
      unmatched_[side].add(with_partner(side, false));
      if (rule) rule(static_cast<Side>(side), unmatched_[side]);
      inner.add(join_.type == JoinType::Existence ? flagged(std::move(unmatched_[side]), false)
                                                  : padded(std::move(unmatched_[side]), 1 - side));
    }
    inner.limit_slices();
    return {std::move(inner), key_matches_};
  }

 private:
  /// Sorts the condition into keys, one-sided filters and the rest. False if NOT IN meets a NULL, and so keeps nothing.
  bool read_condition() {
    Exprs parts = conjuncts(join_.condition);
    bool is_null_aware = join_.null_aware;
    for (auto& part : parts) is_null_aware |= std::exchange(part, without_null_awareness(part)) != part;
    JoinKeys split = split_join_keys(*make_node(Join{.condition = conjunction(parts)}, node_.children));
    split.left.insert(split.left.begin(), join_.left_keys.begin(), join_.left_keys.end());
    split.right.insert(split.right.begin(), join_.right_keys.begin(), join_.right_keys.end());
    KeyColumns keys(sides_, join_.number, context_);
    for (std::size_t i = 0; i < split.left.size(); ++i) {
      const bool is_null_safe =
          i + 1 < split.left.size() && split.left[i + 1]->calls(Op::IsNull) && split.left[i]->calls(Op::Coalesce);
      if (is_null_safe) ++i;
      keys.add(is_null_safe ? split.left[i]->args[0] : split.left[i],
               is_null_safe ? split.right[i]->args[0] : split.right[i], is_null_safe);
    }
    keys_ = std::move(keys.pairs);
    other_equalities_ = keys.pass_rate;
    for (const auto& part : conjuncts(split.residual)) {
      const int side = reads_only(part, ids_of(node_.children[0]->output)) ? 0 : 1;
      if (!reads_only(part, ids_of(node_.children[side]->output))) {
        residual_.push_back(part);
        continue;
      }
      auto [kept, dropped] = partition(sides_[side], part, context_);
      sides_[side] = std::move(kept);
      unmatched_[side].add(std::move(dropped));
    }
    const auto spread = [&](const KeyPair& key) {
      return sides_[1].values_of(key.columns[1]).distinct(sides_[1].rows());
    };
    if (keys_.size() > 1) std::iter_swap(keys_.begin(), std::ranges::max_element(keys_, {}, spread));
    if (!is_null_aware || keys_.size() != 1 || sides_[1].rows() < 0.5) return true;
    sides_[0] = keep(sides_[0], predicate(Op::IsNotNull, {column(keys_[0].columns[0])}), context_);
    return sides_[1].values_of(keys_[0].columns[1]).nulls * sides_[1].rows() < 0.5;
  }

  [[nodiscard]] Distribution key_values(const Slice& slice, int side) const {
    return converted(*slice.of(keys_[0].columns[side]).values, keys_[0].type);
  }

  /// Without a measured match, text that nobody has seen is taken to meet as far as it can.
  void apply_measured_match() {
    if (sides_[0].slices.empty() || sides_[1].slices.empty()) return;
    const Slice &left = sides_[0].slices[0], &right = sides_[1].slices[0];
    const auto boost = measured_boost(left, right, keys_);
    other_equalities_ *= boost ? *boost : same_columns_boost(left, right, keys_);
    const auto is_unseen = [&](const KeyPair& key) {
      const Column &a = left.of(key.columns[0]), &b = right.of(key.columns[1]);
      return a.described != b.described && (has_unlisted_text(a) || has_unlisted_text(b));
    };
    if (!boost && std::ranges::any_of(keys_, is_unseen))
      context_.assume(scenario::guess::KeysMeet{join_.number}, fmt::format("observed.join {}.rows", join_.number));
  }

  /// A hot value meets its partner or it does not. Averaging the two would describe a run that never happens.
  void settle_hot_keys(int hot_side) {
    Relation& other = sides_[1 - hot_side];
    const Attribute& key = keys_[0].columns[1 - hot_side];
    const double other_rows = other.rows();
    for (const auto& point : converted(sides_[hot_side].values_of(keys_[0].columns[hot_side]), key.type).points) {
      if (!is_hot(point, sides_[hot_side].rows()) || other.slices.empty()) continue;
      const Point partner = other.values_of(key).point_for(point.value);
      const double chance = partner.occupancy.presence(partner.share * other_rows);
      if (chance <= 0 || chance > 0.999) continue;
      const double rows = chance >= 0.5 ? std::round(partner.share * other_rows / chance) : 0;
      context_.assume(scenario::guess::HotKeyPartner{format_value(point.value, key.type), join_.number, rows > 0,
                                                     rows > 0 ? chance : 1 - chance});
      const auto likeliest = std::ranges::max_element(other.slices, {}, [&](const Slice& slice) {
        return slice.of(key).values->point_for(point.value).share * slice.rows;
      });
      for (auto& slice : other.slices) {
        Distribution values = *slice.of(key).values;
        std::erase_if(values.points, [&](const Point& listed) { return compare(listed.value, point.value) == 0; });
        values.points.push_back({point.value, &slice == &*likeliest ? rows / slice.rows : 0, {1, std::max(rows, 1.0)}});
        slice.rows *= values.tidy();
        slice.set_values(slice.of(key).variable, values);
      }
      other.scale(1);
    }
  }

  static Slice side_by_side(Slice left, const Slice& right) {
    left.columns.insert(right.columns.begin(), right.columns.end());
    return left;
  }

  /// Applies every key but the first to `pair`, and returns the share of pairs that they let through.
  double apply_other_keys(Slice& pair, const Slice& left, const Slice& right) const {
    double chance = other_equalities_;
    if (keys_.size() > 1) chance *= reference_boost(left, right, keys_, 0) * reference_boost(right, left, keys_, 1);
    for (std::size_t i = 1; i < keys_.size(); ++i) {
      const KeyPair& key = keys_[i];
      if (pair.of(key.columns[0]).variable != pair.of(key.columns[1]).variable)
        chance *= equate(pair, key.columns[0], key.columns[1], key.type, key.nulls_match);
    }
    return chance;
  }

  void add_with_residual(Slice pair, const Slice& left, const Slice& right, Relation& result) {
    const double before = pair.rows;
    key_matches_ += before;
    if (residual_.empty()) return result.add(std::move(pair));
    Relation passing = keep({{std::move(pair)}}, conjunction(residual_), context_);
    if (passing.rows() > 0)
      passing.scale(std::min(residual_boost(left, right, keys_, residual_), before / passing.rows()));
    result.add(std::move(passing));
  }

  /// Whether the rows of one clump may differ in a key, so that some find a partner and some do not.
  [[nodiscard]] bool splits_clumps(const Slice& own, int side) const {
    return keys_.empty() || std::ranges::any_of(keys_, [&](const KeyPair& key) {
             return own.of(key.columns[side]).values->clump() == 1;
           });
  }

  /// One side's part of `pairs` pairs: the rows that find a partner, each repeated.
  [[nodiscard]] Slice matched_part(Slice own, const Slice& other, int side, double pairs, double pass_rate) const {
    const double before = own.rows;
    double clump = 1;
    if (!keys_.empty()) {
      const Distribution own_keys = key_values(own, side), partners = key_values(other, 1 - side);
      own.rows *= having_partner(own_keys,
                                 {partners, other.rows, pass_rate,
                                  pairing_with(other, 1 - side, keys_, context_.scenario), keys_[0].nulls_match},
                                 true)
                      .tidy();
      clump = partners.clump();
    }
    own.rows = std::clamp(own.rows, pairs * 1e-30, pairs);
    if (splits_clumps(own, side)) own.thin_clumps(own.rows / before);
    own.repeat(pairs / own.rows, clump);
    for (auto& entry : own.columns) entry.second.is_ordered &= join_.build != static_cast<Side>(side);
    return own;
  }

  /// A key that matches in one stretch of its table leaves only that stretch of the table's other rising columns.
  void keep_to_stretch(Slice& slice, int side, const Distribution& matching) const {
    Column key = slice.of(keys_[0].columns[side]);
    if (key.described == nullptr || key.described->pattern != scenario::Pattern::Sequence ||
        key.values->type != matching.type || key.values->bounds() == matching.bounds())
      return;
    key.values = share(matching);
    narrow_sequences(slice, key);
  }

  void add_matches(const Slice& left, const Slice& right, Relation& result) {
    Distribution key =
        keys_.empty() ? Distribution()
                      : paired(key_values(left, 0), left.rows, key_values(right, 1), right.rows, keys_[0].nulls_match);
    const double partners = keys_.empty() ? right.rows : key.tidy();
    if (!(partners > 0)) return;
    // The first key narrows what the other keys of its table can be, as a day does its week.
    std::array followed{left, right};
    for (int side = 0; side < 2 && !keys_.empty(); ++side) {
      follow_column(followed[side], keys_[0].columns[side], key_values(followed[side], side), key);
      keep_to_stretch(followed[side], side, key);
    }
    Slice trial = keys_.size() > 1 ? side_by_side(followed[0], followed[1]) : Slice();
    const double pass_rate = apply_other_keys(trial, left, right);
    const double self_matches = keys_.empty() || !residual_.empty() ? 1 : self_match_boost(left, right, keys_);
    const double rows = left.rows * partners * self_matches * pass_rate;
    if (!(rows > 0)) return;
    Slice pair = side_by_side(matched_part(std::move(followed[0]), right, 0, rows, pass_rate),
                              matched_part(std::move(followed[1]), left, 1, rows, pass_rate));
    if (keys_.empty()) return add_with_residual(std::move(pair), left, right, result);
    apply_other_keys(pair, left, right);
    const int variable = pair.of(keys_[0].columns[0]).variable;
    merge_variables(pair, pair.of(keys_[0].columns[1]).variable, variable);
    const Distribution with_hot_keys = key;
    const double least_hot = least_hot_share(key, rows);
    // All rows of a hot key may meet one row, and then share all its columns.
    for (auto& point : key.points) {
      if (!is_hot(point, rows) || point.share < least_hot || keys_.size() > 1) continue;
      for (const int side : {0, 1}) {
        const Slice& input = side == 0 ? left : right;
        if (point.share == 0 || key_values(input, side).point_for(point.value).share * input.rows > 1.5) continue;
        Slice hot = pair;
        hot.rows = rows * std::exchange(point.share, 0);
        Distribution only = constant(point.value, key.type);
        only.points[0].occupancy.clump = key_values(side == 0 ? right : left, 1 - side).clump();
        hot.set_values(variable, only);
        Slice row = input;
        follow_column(row, keys_[0].columns[side], key_values(input, side), only);
        collapse_to_one_row(hot, row, variable, only.clump());
        add_with_residual(std::move(hot), left, right, result);
      }
    }
    pair.rows = rows * key.tidy();
    if (pair.rows > 0 && pair.rows < rows * (1 - kHotShare / 2))
      follow_column(pair, keys_[0].columns[0], with_hot_keys, key);
    pair.set_values(variable, key);
    if (pair.rows > 0) add_with_residual(std::move(pair), left, right, result);
  }

  Relation matches() {
    Relation result;
    for (const auto& left : sides_[0].slices) {
      for (const auto& right : sides_[1].slices) add_matches(left, right, result);
    }
    residual_rate_ = key_matches_ > 0 ? result.rows() / key_matches_ : 1;
    pairs_ = result.rows();
    return result;
  }

  /// Without keys: the chance that a row passes the condition with some row of the other side.
  [[nodiscard]] double chance_in_loop(const Slice& own, int side) const {
    const bool is_plain = std::ranges::all_of(
        residual_, [](const ExprPtr& part) { return is_evaluable(part) && !part->calls(Op::Or, Op::Not); });
    if (!is_plain || residual_.empty())
      return Occupancy{1, residual_.empty() ? 1 : kUnbounded}.presence(pairs_ / sides_[side].rows());
    double missed = 1;
    for (const auto& other : sides_[1 - side].slices) {
      missed *= 1 - chance_of_a_partner(side_by_side(own, other), residual_, ids_of(node_.children[side]->output),
                                        other.rows);
    }
    return std::min(1 - missed, pairs_ / own.rows);
  }

  /// The rows of one side that have a partner, or that have none.
  Relation with_partner(int side, bool wanted) {
    Relation result;
    for (Slice own : sides_[side].slices) {
      if (keys_.empty() || sides_[1 - side].slices.empty()) {
        const double chance = chance_in_loop(own, side);
        own.rows *= wanted ? chance : 1 - chance;
        result.add(std::move(own));
        continue;
      }
      // Other keys thin each slice of the partners by a rate of its own.
      Relation partners;
      double passing = 0;
      for (const auto& other : sides_[1 - side].slices) {
        const Distribution values = key_values(other, 1 - side);
        Distribution common = paired(key_values(own, side), own.rows, values, other.rows, keys_[0].nulls_match);
        if (!(common.tidy() > 0)) continue;
        Slice trial = keys_.size() > 1 ? side_by_side(own, other) : Slice();
        for (int each = 0; each < 2 && keys_.size() > 1; ++each) keep_to_stretch(trial, each, common);
        const double rate = side == 0 ? apply_other_keys(trial, own, other) : apply_other_keys(trial, other, own);
        if (!(rate > 0)) continue;
        passing += other.rows * rate;
        partners.add({other.rows, {{0, {share(values)}}}});
      }
      const Distribution values = partners.values_of({0, "", keys_[0].type});
      const double rate = partners.slices.empty() ? 0 : passing / partners.rows() * residual_rate_;
      Distribution kept = having_partner(
          key_values(own, side),
          {values, partners.rows(), rate, pairing_with(sides_[1 - side].slices[0], 1 - side, keys_, context_.scenario),
           keys_[0].nulls_match},
          wanted);
      const double kept_share = kept.tidy();
      own.rows *= kept_share;
      if (splits_clumps(own, side)) own.thin_clumps(kept_share);
      if (own.rows > 0) follow_column(own, keys_[0].columns[side], key_values(own, side), kept);
      if (own.rows > 0) keep_to_stretch(own, side, kept);
      own.set_values(own.of(keys_[0].columns[side]).variable, kept);
      result.add(std::move(own));
    }
    return result;
  }

  [[nodiscard]] Relation padded(Relation rows, int missing_side) const {
    if (is_left_existence(join_.type)) return rows;
    for (const auto& attribute : node_.children[missing_side]->output) {
      const Column padding{.values = share(constant({}, attribute.type)), .variable = attribute.id, .is_padding = true};
      for (auto& slice : rows.slices) slice.columns[attribute.id] = padding;
    }
    return rows;
  }

  [[nodiscard]] Relation flagged(Relation rows, bool exists) const {
    for (auto& slice : rows.slices)
      slice.columns[join_.exists.id] = {share(constant(truth(exists), kBoolean)), join_.exists.id};
    return rows;
  }

  std::array<Relation, 2> sides_, unmatched_;
  const Node& node_;
  const Join& join_;
  Context& context_;
  KeyPairs keys_;  // the one with most values first
  Exprs residual_;
  double other_equalities_ = 1, key_matches_ = 0, pairs_ = 0, residual_rate_ = 1;
};

}  // namespace

JoinProfile join_relations(Relation left, Relation right, const Node& join, Context& context,
                           const UnmatchedRule& rule) {
  return JoinProfiler(std::move(left), std::move(right), join, context).run(rule);
}

}  // namespace joinsim::profile
