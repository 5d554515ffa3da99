#include "exec/join.h"

#include <algorithm>
#include <optional>

#include "core/random.h"
#include "exec/algorithms.h"
#include "exec/join_output.h"
#include "exec/kernels.h"
#include "plan/evaluate.h"

namespace joinsim::exec {
namespace {

struct JoinSide {
  const Relation& relation;
  std::vector<Column> keys;
};

/// Keeps the pairs whose flag is 1.
std::size_t keep_pairs(const Flag* passing, Row* probe, Row* build, std::size_t count) {
  if (std::memchr(passing, 0, count) == nullptr) return count;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    probe[kept] = probe[i];
    build[kept] = build[i];
    kept += passing[i];
  }
  return kept;
}

/// Tests candidate pairs: for equal keys, where the algorithm has not proved them so, and then for each condition.
class PairCheck {
 public:
  PairCheck(const JoinSide& probe, const JoinSide& build, bool compares_keys, const Exprs& conditions,
            const Evaluator* evaluator)
      : probe_(probe), build_(build), keys_(compares_keys ? probe.keys.size() : 0), evaluator_(evaluator) {
    for (const ExprPtr& condition : conditions) conditions_.push_back({condition, referenced(condition)});
  }

  std::size_t operator()(Row* probe, Row* build, std::size_t count) const {
    for (std::size_t k = 0; k < keys_ && count > 0; ++k) {
      const Column equal = *apply_kernel(Op::Equal, kBoolean,
                                         {take(probe_.keys[k], {probe, count}), take(build_.keys[k], {build, count})});
      for (std::size_t i = 0; equal.nulls && i < count; ++i) equal.as<Flag>()[i] &= equal.null_flags()[i] ^ 1;
      count = keep_pairs(equal.as<Flag>(), probe, build, count);
    }
    std::vector<Flag> passing;
    for (const Condition& condition : conditions_) {
      if (count == 0) break;
      Relation pairs{count, {}};
      for (const Attribute& read : condition.reads) {
        const bool is_probe = probe_.relation.columns.contains(read.id);
        pairs.columns[read.id] =
            take((is_probe ? probe_ : build_).relation.columns.at(read.id), {is_probe ? probe : build, count});
      }
      passing.assign(count, 1);
      evaluator_->test(*condition.expr, {pairs, 0, count, random_bits(probe[0], build[0])}, passing.data());
      count = keep_pairs(passing.data(), probe, build, count);
    }
    return count;
  }

  [[nodiscard]] Matches::Check if_needed() const { return keys_ + conditions_.size() > 0 ? *this : Matches::Check(); }

 private:
  struct Condition {
    ExprPtr expr;
    Attributes reads;
  };

  const JoinSide& probe_;
  const JoinSide& build_;
  std::size_t keys_;
  std::vector<Condition> conditions_;
  const Evaluator* evaluator_;
};

/// The two inequalities of an overlap, as columns: build_start <= probe_end and probe_start <= build_end.
struct Overlap {
  std::optional<Column> probe_start, probe_end, build_start, build_end;

  [[nodiscard]] bool exists() const { return build_start || build_end; }
};

Overlap find_overlap(const Exprs& conditions, const Relation& probe, const Relation& build,
                     const Evaluator& evaluator) {
  const auto is_of = [](const Relation& side, const ExprPtr& expr) {
    const Attributes reads = referenced(expr);
    return !reads.empty() && is_evaluable(expr) &&
           std::ranges::all_of(reads, [&](const Attribute& read) { return side.columns.contains(read.id); });
  };
  Overlap overlap;
  for (const ExprPtr& condition : conditions) {
    if (!is_ordering(condition->op())) continue;
    const bool is_less = condition->calls(Op::Less, Op::LessOrEqual);
    const ExprPtr& low = condition->args[is_less ? 0 : 1];
    const ExprPtr& high = condition->args[is_less ? 1 : 0];
    try {
      if (!overlap.build_start && is_of(build, low) && is_of(probe, high)) {
        overlap.probe_end = evaluator.compute(high, probe);
        overlap.build_start = evaluator.compute(low, build);
      } else if (!overlap.build_end && is_of(probe, low) && is_of(build, high)) {
        overlap.probe_start = evaluator.compute(low, probe);
        overlap.build_end = evaluator.compute(high, build);
      }
    } catch (const InputError&) {
      return {};  // An earlier condition may guard this one, so leave it to the nested loop to fail or not.
    }
  }
  return overlap;
}

Algorithm algorithm_for(const Join& join, std::optional<Strategy> forced) {
  if (join.left_keys.empty() || forced == Strategy::NestedLoop) return Algorithm::NestedLoop;
  if (forced ? forced == Strategy::Merge : join.algorithm == JoinAlgorithm::SortMerge) return Algorithm::SortMerge;
  const bool shuffles = forced ? forced == Strategy::ShuffleHash : join.algorithm == JoinAlgorithm::ShuffledHash;
  return shuffles ? Algorithm::ShuffledHash : Algorithm::BroadcastHash;
}

void find_matches(Algorithm algorithm, const JoinSide& probe, const JoinSide& build,
                  const std::optional<KeyCoder>& coder, const Overlap& overlap, Matches& matches) {
  const auto bound = [](const std::optional<Column>& column) { return column ? &*column : nullptr; };
  switch (algorithm) {
    case Algorithm::BroadcastHash: return broadcast_hash_join({*coder, probe.keys}, {*coder, build.keys}, matches);
    case Algorithm::ShuffledHash: return shuffled_hash_join({*coder, probe.keys}, {*coder, build.keys}, matches);
    case Algorithm::SortMerge: return sort_merge_join({*coder, probe.keys}, {*coder, build.keys}, matches);
    case Algorithm::NestedLoop: return nested_loop_join(build.relation.rows, matches);
    case Algorithm::IntervalIndex:
      return interval_join({bound(overlap.probe_start), bound(overlap.probe_end)},
                           {bound(overlap.build_start), bound(overlap.build_end)}, matches);
  }
}

/// The distinct keys of `few` that `many` holds too, found by indexing `few`.
std::vector<Column> keys_in_common(Algorithm algorithm, const JoinSide& few, const JoinSide& many) {
  const std::optional<KeyCoder> coder(few.keys);
  Matches matches(many.relation.rows, {true, PairCheck(many, few, !coder->is_exact(), {}, nullptr).if_needed()});
  find_matches(algorithm, many, few, coder, {}, matches);
  const Array<Flag> found = matched_build_rows(matches, few.relation.rows);
  std::vector<Column> keys;
  keys.reserve(few.keys.size());
  for (const Column& key : few.keys) keys.push_back(keep_flagged({key.size, {{0, key}}}, found.data()).columns.at(0));
  return keys;
}

/// Whether each left row passes a semi, anti or existence join. The left side is the probe side.
Column tested_rows(const Join& join, const JoinSide& left, const JoinSide& right, Matches& matches) {
  Column flags = Column::make(kBoolean, left.relation.rows);
  const Row* const partners = matches.partners().data();
  // x NOT IN (...) is NULL, and so not true, if x is NULL or any item is, unless there are no items.
  const bool minds_nulls = join.null_aware && right.relation.rows > 0;
  const bool keeps_none = minds_nulls && right.keys[0].count_nulls() > 0;
  const Flag* const left_nulls = minds_nulls ? left.keys[0].null_flags() : nullptr;
  data::for_each_morsel(flags.size, [&, is_anti = join.type == JoinType::LeftAnti](std::size_t begin, std::size_t end) {
    Flag* const out = flags.as<Flag>();
    std::transform(partners + begin, partners + end, out + begin, [=](Row row) { return (row == kNoRow) == is_anti; });
    if (left_nulls != nullptr) std::transform(out + begin, out + end, left_nulls + begin, out + begin, std::greater());
    if (keeps_none) std::fill(out + begin, out + end, 0);
  });
  return flags;
}

}  // namespace

Relation join(const NodePtr& node, Relation left, Relation right, const IdSet& needed, const Evaluator& evaluator,
              const Options& options, std::vector<JoinRun>& runs) {
  const Join& join = *node->as<Join>();
  JoinSide left_side{left, evaluator.compute(join.left_keys, left)};
  JoinSide right_side{right, evaluator.compute(join.right_keys, right)};
  if (options.on_join_keys) options.on_join_keys(node, left_side.keys, right_side.keys);
  // Spark builds the side that it believes is smaller. Here the rows are at hand to be counted.
  const bool is_test = is_left_existence(join.type);
  const Side built = is_test || right.rows <= left.rows ? Side::Right : Side::Left;
  JoinSide build = built == Side::Right ? right_side : left_side;
  const JoinSide& probe = built == Side::Right ? left_side : right_side;
  OutputSide probe_output{probe.relation.only(needed), preserves(join.type, opposite(built))};
  OutputSide build_output{build.relation.only(needed), preserves(join.type, built)};

  Algorithm algorithm = algorithm_for(join, options.strategy);
  const Exprs conditions = conjuncts(join.condition);
  Overlap overlap;
  if (algorithm == Algorithm::NestedLoop && !options.strategy) {
    overlap = find_overlap(conditions, probe.relation, build.relation, evaluator);
    if (overlap.exists()) algorithm = Algorithm::IntervalIndex;
  }
  const bool is_keyed = algorithm < Algorithm::NestedLoop;
  if (is_keyed && is_test && conditions.empty() && right.rows > 2 * left.rows) {
    build.keys = keys_in_common(algorithm, left_side, right_side);  // which spares an index of the larger side
  }
  std::optional<KeyCoder> coder;
  if (is_keyed) coder.emplace(build.keys);
  const PairCheck check(probe, build, !coder || !coder->is_exact(), conditions, &evaluator);
  const std::size_t row_bytes = probe_output.relation.row_bytes() + build_output.relation.row_bytes();
  Matches matches(probe.relation.rows, {is_test, check.if_needed(), row_bytes,
                                        row_bytes == 0 && !build_output.is_preserved, options.on_runaway});
  find_matches(algorithm, probe, build, coder, overlap, matches);

  const Column flags = is_test ? tested_rows(join, left_side, right_side, matches) : Column();
  // From here on only the output sides hold columns, so each can be freed as soon as it is copied.
  for (Relation* input : {&left, &right}) input->columns.clear();
  for (JoinSide* side : {&left_side, &right_side, &build}) side->keys.clear();
  overlap = {};
  Relation output;
  if (join.type == JoinType::Existence) {
    output = std::move(probe_output.relation);
    output.columns[join.exists.id] = flags;
  } else {
    output = is_test ? keep_flagged(std::move(probe_output.relation), flags.as<Flag>())
                     : joined_rows(std::move(probe_output), std::move(build_output), matches);
  }
  runs.push_back({node, algorithm, left.rows, right.rows, output.rows});
  return output;
}

std::vector<Column> without_nulls(const std::vector<Column>& keys) {
  std::vector<Column> plain;
  for (const Column& key : keys) {
    if (!key.nulls) {
      plain.push_back(key);
      continue;
    }
    const std::size_t known = std::find(key.null_flags(), key.null_flags() + key.size, 0) - key.null_flags();
    plain.push_back({kBoolean, key.size, key.nulls});
    if (known == key.size) continue;
    const Value filler = key.at(known);
    plain.push_back(data::assemble(key.type, key.size, [&](std::size_t begin, std::size_t count) {
      return *apply_kernel(Op::Coalesce, key.type,
                           {key.slice(begin, count), Column::repeated(key.type, filler, count)});
    }));
  }
  return plain;
}

/// A semi join.
Array<Row> equal_rows(const std::vector<Column>& keys, const std::vector<Column>& among) {
  const Relation rows;
  const JoinSide probe{rows, keys}, build{rows, among};
  const KeyCoder coder(among);
  Matches matches(keys[0].size, {true, PairCheck(probe, build, !coder.is_exact(), {}, nullptr).if_needed()});
  broadcast_hash_join({coder, keys}, {coder, among}, matches);
  return matches.partners();
}

}  // namespace joinsim::exec
