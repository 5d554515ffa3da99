#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "exec/grouping.h"
#include "exec/join.h"
#include "exec/operators.h"
#include "exec/totals.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kMostAggregateStripes = 32;

/// Marks the rows that an aggregate skips: those with a NULL argument and, for DISTINCT, repeats within a group.
data::Buffer skipped_rows(const Expr& call, std::vector<Column> args, const Groups& groups) {
  data::Buffer nulls = rows_with_nulls(call, args);
  if (!call.as<Call>()->distinct) return nulls;
  const Array<Flag> skipped(args[0].size);
  if (!groups.of_row.empty()) args.push_back({kInt, skipped.size(), groups.of_row.buffer()});
  args = without_nulls(args);
  const Array<Row> same = equal_rows(args, args);
  for (std::size_t row = 0; row < skipped.size(); ++row)
    skipped[row] = same[row] != row || (nulls && nulls.get()[row] != std::byte{0});
  return skipped.buffer();
}

/// The rows that one aggregate takes in.
struct Folding {
  const Groups& groups;
  std::size_t rows;
  const Flag* skipped;
  const Members* members = nullptr;  // with no row skipped

  /// Each group's state after `add(state, row)` for its rows.
  template <typename State, typename Add, typename Merge>
  Array<State> fold(State start, Add add, Merge merge) const {
    const auto add_counted = [add, marks = skipped](State& state, std::size_t row) {
      if (marks == nullptr || marks[row] == 0) add(state, row);
    };
    if (members != nullptr) return fold_members(start, add_counted);
    return groups.are_runs ? fold_runs(start, add_counted) : fold_stripes(start, add_counted, merge);
  }

  /// The state stays in registers.
  template <typename State, typename Add>
  Array<State> fold_members(State start, Add add) const {
    Array<State> states(groups.count);
    for (std::size_t group = 0; group < groups.count; ++group) {
      State state = start;
      for (const Row row : members->of(group)) add(state, row);
      states[group] = state;
    }
    return states;
  }

  template <typename State, typename Add>
  Array<State> fold_runs(State start, Add add) const {
    Array<State> states(groups.count);
    data::for_each_morsel(groups.count, [&](std::size_t first, std::size_t last) {
      State* const own = states.data();
      const Row* const of_row = groups.of_row.data();
      std::fill(own + first, own + last, start);
      const std::size_t end = last == groups.count ? rows : groups.first_rows[last];
      for (std::size_t row = groups.first_rows[first]; row < end; ++row) add(own[of_row[row]], row);
    });
    return states;
  }

  /// Stripes of rows run in parallel when groups are few.
  template <typename State, typename Add, typename Merge>
  Array<State> fold_stripes(State start, Add add, Merge merge) const {
    constexpr std::size_t kCachedBytes = 1 << 19, kRowsAhead = 24;
    const std::size_t stripes =
        std::clamp<std::size_t>(rows / (8 * groups.count + kMorselRows), 1, kMostAggregateStripes);
    std::vector<Array<State>> states(stripes);
    data::parallel_for(stripes, [&](std::size_t stripe) {
      states[stripe] = Array<State>(groups.count + 8);  // The spare ones keep threads apart.
      std::ranges::fill(states[stripe], start);
      State* const own = states[stripe].data();
      const Row* const of_row = groups.of_row.empty() ? nullptr : groups.of_row.data();
      const std::size_t end = rows * (stripe + 1) / stripes;
      const std::size_t fetched_end = groups.count * sizeof(State) > kCachedBytes ? end : 0;
      for (std::size_t row = rows * stripe / stripes; row < end; ++row) {
        if (row + kRowsAhead < fetched_end) __builtin_prefetch(&own[of_row[row + kRowsAhead]], 1);
        add(own[of_row == nullptr ? 0 : of_row[row]], row);
      }
    });
    for (std::size_t stripe = 1; stripe < stripes; ++stripe) {
      for (std::size_t group = 0; group < groups.count; ++group) merge(states[0][group], states[stripe][group]);
    }
    states[0].shrink(groups.count);
    return states[0];
  }
};

Column count_of(const Folding& folding) {
  if (folding.groups.of_row.empty() && folding.skipped == nullptr) {
    return Column::repeated(kLong, static_cast<std::int64_t>(folding.rows), folding.groups.count);
  }
  const auto counts = folding.fold<std::int64_t>(
      0, [](std::int64_t& count, std::size_t) { ++count; },
      [](std::int64_t& count, std::int64_t more) { count += more; });
  return {kLong, folding.groups.count, counts.buffer()};
}

/// The least or the greatest so far. It holds the value and not its row, so that a comparison waits for memory once.
template <typename Stored>
struct Extreme {
  Stored value{};
  bool is_seen = false;

  void offer(const Extreme& other, bool is_max) {
    const Stored &low = is_max ? value : other.value, &high = is_max ? other.value : value;
    if constexpr (std::is_same_v<Stored, double>) {
      if (!is_seen || data::word_of(low) < data::word_of(high)) *this = other;
    } else {
      if (!is_seen || low < high) *this = other;
    }
  }
};

Column extreme_of(const Column& values, bool is_max, const Folding& folding) {
  return data::with_storage(values.type, [&]<typename Stored>(Stored) {
    using Kept = Extreme<Stored>;
    const Array<Kept> best = folding.fold(
        Kept(),
        [is_max, stored = values.as<Stored>()](Kept& kept, std::size_t row) {
          kept.offer({stored[row], true}, is_max);
        },
        [is_max](Kept& kept, const Kept& other) {
          if (other.is_seen) kept.offer(other, is_max);
        });
    Column result = Column::make(values.type, best.size(), true);
    result.texts = values.texts;
    for (std::size_t group = 0; group < best.size(); ++group) {
      result.as<Stored>()[group] = best[group].value;
      result.null_flags()[group] = best[group].is_seen ? 0 : 1;
    }
    result.drop_unused_nulls();
    if (values.type.has_fixed_width()) return result;
    // A copy of the few texts lets all the others go.
    return column_of_values(values.type, result.size, [&](std::size_t group) { return result.at(group); });
  });
}

constexpr auto kAddSums = [](auto& sum, const auto& more) { sum.add(more); };

Array<FloatingSum> floating_sums(const Column& values, const Folding& folding) {
  const auto add = [numbers = values.as<double>()](FloatingSum& sum, std::size_t row) {
    sum.add(numbers[row]), ++sum.count;
  };
  return folding.fold(FloatingSum{}, add, kAddSums);
}

Array<ExactSum> exact_sums(const Column& values, const Folding& folding) {
  return with_digits(values, [&]<typename Stored>(const Stored* digits) {
    const auto add = [digits](ExactSum& sum, std::size_t row) {
      if constexpr (std::is_same_v<Stored, Int128>) return sum.add({digits[row], 1});
      sum.digits += digits[row], ++sum.count;  // Too few rows fit to overflow it.
    };
    return folding.fold(ExactSum{}, add, kAddSums);
  });
}

Column evaluated_by_group(const Expr& call, const std::vector<Column>& args, const Folding& folding, bool ansi) {
  const Members members(folding.groups, folding.rows, folding.skipped);
  return column_of_values(call.type, folding.groups.count,
                          [&](std::size_t group) { return evaluated_on(members.of(group), call, args, ansi); });
}

/// What one aggregate has found for each group. A column is its result already.
using Tally = std::variant<Column, Array<FloatingSum>, Array<ExactSum>>;

struct Tallies {
  Relation keys;
  std::vector<Tally> of_aggregate;
};

Groups groups_of(const Relation& rows, const Aggregate& op) {
  std::vector<Column> keys;
  keys.reserve(op.keys.size());
  for (const Attribute& key : op.keys) keys.push_back(rows.columns.at(key.id));
  return group_by(keys);
}

Relation keys_of(const Groups& groups, const Relation& rows, const Aggregate& op) {
  return {groups.count, take(rows.only(ids_of(op.keys)), groups.first_rows.span()).columns};
}

Tally tally_of(const Expr& call, const std::vector<Column>& args, Folding folding, bool ansi) {
  const data::Buffer skipped = skipped_rows(call, args, folding.groups);
  folding.skipped = reinterpret_cast<const Flag*>(skipped.get());
  if (!is_folded_by_column(call)) return evaluated_by_group(call, args, folding, ansi);
  if (call.calls(Op::Count)) return count_of(folding);
  if (call.calls(Op::Min, Op::Max)) return extreme_of(args[0], call.calls(Op::Max), folding);
  return args[0].type.is_floating() ? Tally(floating_sums(args[0], folding)) : exact_sums(args[0], folding);
}

/// Computes an argument once, however many aggregates and other arguments have it, and a sum once for sum and avg.
class Tallier {
 public:
  Tallier(const Aggregate& op, const Evaluator& evaluator) : op_(op), evaluator_(evaluator) {
    for (const NamedExpr& item : op.aggregates) {
      const bool counts = item.expr->calls(Op::Count) && !item.expr->as<Call>()->distinct;
      std::vector<int>& ids = argument_ids_.emplace_back();
      for (const ExprPtr& arg : item.expr->args) {
        if (!counts || !arg->is<Literal>() || is_null(arg->value())) ids.push_back(column_for(arg));
      }
    }
  }

  [[nodiscard]] Tallies operator()(Relation input) const {
    const Groups groups = groups_of(input, op_);
    Tallies tallies{keys_of(groups, input, op_)};
    for (const NamedExpr& item : computed_) input.columns[item.as.id] = evaluator_.compute(item.expr, input);
    std::optional<Members> members;
    if (input.rows <= 4 * kMorselRows && 64 * groups.count < input.rows &&
        (op_.keys.empty() || op_.aggregates.size() > 2))
      members.emplace(groups, input.rows, nullptr);
    for (std::size_t i = 0; i < op_.aggregates.size(); ++i) {
      std::vector<Column> args;
      args.reserve(argument_ids_[i].size());
      for (const int id : argument_ids_[i]) args.push_back(input.columns.at(id));
      std::size_t same = 0;
      while (same < i && !have_one_sum(same, i)) ++same;
      const Folding folding{groups, input.rows, nullptr, members ? &*members : nullptr};
      tallies.of_aggregate.push_back(same < i ? tallies.of_aggregate[same]
                                              : tally_of(*op_.aggregates[i].expr, args, folding, evaluator_.ansi()));
    }
    return tallies;
  }

 private:
  /// Its id is one that no query has.
  int column_for(const ExprPtr& arg) {
    const auto reuse = [&](const ExprPtr& part) {
      const auto known =
          std::ranges::find_if(computed_, [&](const NamedExpr& item) { return same_expr(item.expr, part); });
      return known == computed_.end() || part->is<Literal>() ? part : column(known->as);
    };
    const ExprPtr lean = is_deterministic(arg) ? transform(arg, reuse) : arg;
    if (lean->is<Attribute>()) return lean->column().id;
    return computed_.emplace_back(NamedExpr{lean, {-1 - static_cast<int>(computed_.size()), "", arg->type}}).as.id;
  }

  [[nodiscard]] bool have_one_sum(std::size_t a, std::size_t b) const {
    const auto sums = [&](std::size_t i) {
      return op_.aggregates[i].expr->calls(Op::Sum, Op::Avg) && !op_.aggregates[i].expr->as<Call>()->distinct;
    };
    return sums(a) && sums(b) && argument_ids_[a] == argument_ids_[b];
  }

  const Aggregate& op_;
  const Evaluator& evaluator_;
  std::vector<NamedExpr> computed_;
  std::vector<std::vector<int>> argument_ids_;
};

bool can_merge(const Aggregate& op) {
  return std::ranges::all_of(op.aggregates, [](const NamedExpr& item) {
    return is_folded_by_column(*item.expr) && !item.expr->as<Call>()->distinct;
  });
}

/// The share of its first rows that start a group.
double share_of_groups(Relation rows, const Aggregate& op) {
  rows.rows = std::min(rows.rows, kMorselRows);
  for (auto& [id, column] : rows.columns) column.size = rows.rows;
  return static_cast<double>(groups_of(rows, op).count) / static_cast<double>(rows.rows + 1);
}

/// `groups` are those of the parts' groups, one part after another.
template <typename Own>
Tally merged(const Expr& call, const std::vector<Own>& parts, const Groups& groups) {
  if constexpr (std::is_same_v<Own, Column>) {
    const Column all = data::concatenated(parts);
    const Folding folding{groups, all.size, all.null_flags()};
    if (!call.calls(Op::Count)) return extreme_of(all, call.calls(Op::Max), folding);
    const auto add = [](std::int64_t& count, std::int64_t more) { count += more; };
    const auto add_row = [&](std::int64_t& count, std::size_t row) { count += all.as<std::int64_t>()[row]; };
    return Column{kLong, groups.count, folding.fold<std::int64_t>(0, add_row, add).buffer()};
  } else {
    Own sums(groups.count);
    std::ranges::fill(sums, std::ranges::range_value_t<Own>());
    std::size_t row = 0;
    for (const Own& part : parts) {
      for (const auto& sum : part) sums[groups[row++]].add(sum);
    }
    return sums;
  }
}

Tallies merged(const std::vector<Tallies>& parts, const Aggregate& op) {
  std::vector<Relation> keys(parts.size());
  std::ranges::transform(parts, keys.begin(), &Tallies::keys);
  const Relation all_keys = concatenate(keys);
  const Groups groups = groups_of(all_keys, op);
  Tallies all{keys_of(groups, all_keys, op), parts[0].of_aggregate};
  for (std::size_t i = 0; i < op.aggregates.size(); ++i) {
    const auto merge = [&]<typename Own>(const Own&) {
      std::vector<Own> own(parts.size());
      std::ranges::transform(parts, own.begin(),
                             [&](const Tallies& part) { return std::get<Own>(part.of_aggregate[i]); });
      return merged(*op.aggregates[i].expr, own, groups);
    };
    all.of_aggregate[i] = std::visit(merge, parts[0].of_aggregate[i]);
  }
  return all;
}

Relation finished(Tallies tallies, const Aggregate& op, bool ansi) {
  Relation output = std::move(tallies.keys);
  for (auto& [id, key] : output.columns) {
    if (!key.type.is_floating()) continue;
    for (double& number : std::span(key.as<double>(), key.size)) number += 0.0;  // Spark groups -0.0 as 0.0.
  }
  for (std::size_t i = 0; i < op.aggregates.size(); ++i) {
    const Expr& call = *op.aggregates[i].expr;
    output.columns[op.aggregates[i].as.id] = match<Column>(
        tallies.of_aggregate[i], [](const Column& result) { return result; },
        [&](const Array<FloatingSum>& sums) { return totals_of(call, sums.span()); },
        [&](const Array<ExactSum>& sums) { return totals_of(call, sums.span(), ansi); });
  }
  return output;
}

}  // namespace

bool is_folded_by_column(const Expr& call) { return call.calls(Op::Count, Op::Sum, Op::Avg, Op::Min, Op::Max); }

bool gains_by_slices(const Aggregate& op, const Relation& slice) {
  constexpr double kMostShare = 1.0 / 16;
  return can_merge(op) && share_of_groups(slice, op) < kMostShare;
}

Relation aggregate(const Relation& input, const Aggregate& op, const Evaluator& evaluator) {
  return finished(Tallier(op, evaluator)(input), op, evaluator.ansi());
}

Relation aggregate(const SlicedRows& input, const Aggregate& op, const Evaluator& evaluator) {
  constexpr double kMostShare = 0.75;
  const Tallier tallies_of(op, evaluator);
  std::vector<Tallies> parts;
  std::vector<Relation> ungrouped;
  input([&](const Relation& rows) -> data::Delivery {
    if (can_merge(op) && (rows.rows < 2 * kMorselRows || share_of_groups(rows, op) < kMostShare))
      return [&, part = tallies_of(rows)] { parts.push_back(part); };
    return [&, rows] { ungrouped.push_back(rows); };
  });
  if (!ungrouped.empty()) parts.push_back(tallies_of(concatenate(std::exchange(ungrouped, {}))));
  return finished(parts.size() == 1 ? std::move(parts[0]) : merged(parts, op), op, evaluator.ansi());
}

}  // namespace joinsim::exec
