#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>
#include <variant>

#include "exec/join.h"
#include "exec/operators.h"
#include "exec/totals.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kMostAggregateStripes = 32;

/// Groups are numbered in the order of their first rows.
struct Groups {
  Array<Row> of_row;  // empty when there are no keys, and so one group
  Array<Row> first_rows;
  std::size_t count = 1;

  [[nodiscard]] Row operator[](std::size_t row) const { return of_row.empty() ? 0 : of_row[row]; }
};

Groups group_all_at_once(const std::vector<Column>& keys) {
  Groups groups{equal_rows(keys, keys), Array<Row>(keys[0].size), 0};
  const Array<Row> numbers(keys[0].size);
  std::ranges::fill(numbers, kNoRow);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    Row& number = numbers[groups.of_row[row]];
    if (number == kNoRow) groups.first_rows[number = groups.count++] = row;
    groups.of_row[row] = number;
  }
  groups.first_rows.shrink(groups.count);
  return groups;
}

std::vector<Column> keys_at(const std::vector<Column>& keys, std::span<const Row> rows) {
  std::vector<Column> taken;
  taken.reserve(keys.size());
  for (const Column& key : keys) taken.push_back(take(Relation{key.size, {{0, key}}}, rows).columns.at(0));
  return taken;
}

/// Where groups are few, the first rows hold most of them, and the other rows need only look those up.
Groups group_by(const std::vector<Column>& nullable_keys) {
  constexpr std::size_t kFirstShare = 32;
  if (nullable_keys.empty()) return {};
  const std::vector<Column> keys = without_nulls(nullable_keys);
  const std::size_t rows = keys[0].size, first_rows = rows / kFirstShare;
  if (rows < kMorselRows) return group_all_at_once(keys);
  std::vector<Column> first_keys = keys;
  for (Column& key : first_keys) key.size = first_rows;
  const Groups first = group_by(first_keys);
  if (2 * first.count > first_rows) return group_all_at_once(keys);

  const Array<Row> of_row = equal_rows(keys, keys_at(keys, first.first_rows.span()));
  const auto morsel_of = [&](std::size_t i) {
    return of_row.span().subspan(i * kMorselRows, std::min(kMorselRows, rows - i * kMorselRows));
  };
  const auto offsets =
      offsets_of(data::pieces_in(rows), [&](std::size_t i) { return std::ranges::count(morsel_of(i), kNoRow); });
  const Array<Row> others(offsets.back());
  data::for_each_morsel(rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = offsets[begin / kMorselRows]; begin < end && at < offsets[(end - 1) / kMorselRows + 1];
         ++begin) {
      if (of_row[begin] == kNoRow) others[at++] = begin;
    }
  });
  if (others.empty()) return {of_row, first.first_rows, first.count};
  const Groups later = group_all_at_once(keys_at(keys, others.span()));
  Groups groups{of_row, Array<Row>(first.count + later.count), first.count + later.count};
  std::ranges::transform(later.first_rows, std::ranges::copy(first.first_rows, groups.first_rows.begin()).out,
                         [&](Row row) { return others[row]; });
  for (std::size_t i = 0; i < others.size(); ++i) of_row[others[i]] = first.count + later.of_row[i];
  return groups;
}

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

  /// Each group's state after `add(state, row)` for its rows. Stripes of rows run in parallel when groups are few.
  template <typename State, typename Add, typename Merge>
  Array<State> fold(State start, Add add, Merge merge) const {
    constexpr std::size_t kCachedBytes = 1 << 19, kRowsAhead = 24;
    const std::size_t stripes =
        std::clamp<std::size_t>(rows / (4 * groups.count + kMorselRows), 1, kMostAggregateStripes);
    std::vector<Array<State>> states(stripes);
    data::parallel_for(stripes, [&](std::size_t stripe) {
      const Array<State> own = states[stripe] = Array<State>(groups.count + 8);  // The spare ones keep threads apart.
      std::ranges::fill(own, start);
      const std::size_t end = rows * (stripe + 1) / stripes;
      const std::size_t fetched_end = groups.count * sizeof(State) > kCachedBytes ? end : 0;
      for (std::size_t row = rows * stripe / stripes; row < end; ++row) {
        if (row + kRowsAhead < fetched_end) __builtin_prefetch(&own[groups[row + kRowsAhead]], 1);
        if (skipped == nullptr || skipped[row] == 0) add(own[groups[row]], row);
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
  return with_digits(values, [&](const auto* digits) {
    return folding.fold(
        ExactSum{},
        [digits](ExactSum& sum, std::size_t row) {
          sum.add({digits[row], 1});
        },
        kAddSums);
  });
}

/// Lists each group's values, and hands the lists to the entry's evaluator.
Column evaluated_by_group(const Expr& call, const std::vector<Column>& args, const Folding& folding, bool ansi) {
  std::vector<std::vector<Row>> members(folding.groups.count);
  for (std::size_t row = 0; row < folding.rows; ++row) {
    if (folding.skipped == nullptr || folding.skipped[row] == 0) members[folding.groups[row]].push_back(row);
  }
  return column_of_values(call.type, folding.groups.count,
                          [&](std::size_t group) { return evaluated_on(members[group], call, args, ansi); });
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

/// Whether grouping a slice by itself is likely to leave far fewer rows, to judge by its start.
bool has_few_groups(Relation rows, const Aggregate& op) {
  rows.rows = std::min(rows.rows, kMorselRows);
  for (auto& [id, column] : rows.columns) column.size = rows.rows;
  return 4 * groups_of(rows, op).count < 3 * rows.rows;
}

Relation keys_of(const Groups& groups, const Relation& rows, const Aggregate& op) {
  return {groups.count, take(rows.only(ids_of(op.keys)), groups.first_rows.span()).columns};
}

Tally tally_of(const Expr& call, const Relation& input, const Groups& groups, const Evaluator& evaluator) {
  const std::vector<Column> args = evaluator.compute(call.args, input);
  const data::Buffer skipped = skipped_rows(call, args, groups);
  const Folding folding{groups, input.rows, reinterpret_cast<const Flag*>(skipped.get())};
  if (!is_folded_by_column(call)) return evaluated_by_group(call, args, folding, evaluator.ansi());
  if (call.calls(Op::Count)) return count_of(folding);
  if (call.calls(Op::Min, Op::Max)) return extreme_of(args[0], call.calls(Op::Max), folding);
  return args[0].type.is_floating() ? Tally(floating_sums(args[0], folding)) : exact_sums(args[0], folding);
}

Tallies tallies_of(const Relation& input, const Groups& groups, const Aggregate& op, const Evaluator& evaluator) {
  Tallies tallies{keys_of(groups, input, op)};
  tallies.of_aggregate.reserve(op.aggregates.size());
  for (const NamedExpr& item : op.aggregates)
    tallies.of_aggregate.push_back(tally_of(*item.expr, input, groups, evaluator));
  return tallies;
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

Relation aggregate(const Relation& input, const Aggregate& op, const Evaluator& evaluator) {
  return finished(tallies_of(input, groups_of(input, op), op, evaluator), op, evaluator.ansi());
}

Relation aggregate(const SlicedRows& input, const Aggregate& op, const Evaluator& evaluator) {
  const bool can_merge = std::ranges::all_of(op.aggregates, [](const NamedExpr& item) {
    return is_folded_by_column(*item.expr) && !item.expr->as<Call>()->distinct;
  });
  std::vector<Tallies> parts;
  std::vector<Relation> ungrouped;
  input([&](const Relation& rows) -> data::Delivery {
    if (can_merge && (rows.rows < kMorselRows || has_few_groups(rows, op))) {
      return [&, part = tallies_of(rows, groups_of(rows, op), op, evaluator)] { parts.push_back(part); };
    }
    return [&, rows] { ungrouped.push_back(rows); };
  });
  if (!ungrouped.empty()) {
    const Relation rows = concatenate(std::exchange(ungrouped, {}));
    parts.push_back(tallies_of(rows, groups_of(rows, op), op, evaluator));
  }
  return finished(parts.size() == 1 ? std::move(parts[0]) : merged(parts, op), op, evaluator.ansi());
}

}  // namespace joinsim::exec
