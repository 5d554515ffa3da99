#include "exec/join.h"

#include <algorithm>
#include <optional>

#include "core/random.h"
#include "exec/algorithms.h"
#include "exec/join_output.h"
#include "exec/kernels.h"
#include "exec/subqueries.h"
#include "plan/evaluate.h"

namespace joinsim::exec {

struct JoinSide {
  Relation relation;
  std::vector<Column> keys;
};

/// An end of each row's interval, or null for none.
struct Bounds {
  ExprPtr start, end;
};

namespace {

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
      const std::vector keys{take(probe_.keys[k], {probe, count}), take(build_.keys[k], {build, count})};
      for (const Column& key : keys) fetch_texts(key, 0, count);
      const Column equal = *apply_kernel(Op::Equal, kBoolean, keys);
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

/// The two inequalities of an overlap: build.start <= probe.end and probe.start <= build.end.
struct Overlap {
  Bounds probe, build;

  [[nodiscard]] bool exists() const { return build.start || build.end; }
};

class ComputedBounds {
 public:
  ComputedBounds(const Bounds& bounds, const Relation& rows, const Evaluator& evaluator) {
    if (bounds.start) start_ = evaluator.compute(bounds.start, rows);
    if (bounds.end) end_ = evaluator.compute(bounds.end, rows);
  }

  [[nodiscard]] Intervals intervals() const { return {start_ ? &*start_ : nullptr, end_ ? &*end_ : nullptr}; }

 private:
  std::optional<Column> start_, end_;
};

Overlap find_overlap(const Exprs& conditions, const Relation& probe, const Relation& build) {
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
    if (!overlap.build.start && is_of(build, low) && is_of(probe, high)) {
      overlap.build.start = low, overlap.probe.end = high;
    } else if (!overlap.build.end && is_of(probe, low) && is_of(build, high)) {
      overlap.probe.start = low, overlap.build.end = high;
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

Prober prober_for(Algorithm algorithm, const KeyedRows& build, bool needs_one_candidate) {
  if (algorithm == Algorithm::SortMerge) return sort_merge_join(build, needs_one_candidate);
  return (algorithm == Algorithm::ShuffledHash ? shuffled_hash_join : broadcast_hash_join)(build, needs_one_candidate);
}

/// A semi join on keys alone.
void find_first_partners(Algorithm algorithm, const JoinSide& probe, const JoinSide& build,
                         const std::function<void(Matches&)>& use) {
  const KeyCoder coder(build.keys);
  Matches matches(probe.keys[0].size, {true, PairCheck(probe, build, !coder.is_exact(), {}, nullptr).if_needed()});
  prober_for(algorithm, {coder, build.keys}, coder.is_exact())({coder, probe.keys}, matches);
  use(matches);
}

/// The distinct keys of `few` that `many` holds too, found by indexing `few`.
std::vector<Column> keys_in_common(Algorithm algorithm, const JoinSide& few, const JoinSide& many) {
  Array<Flag> found;
  find_first_partners(algorithm, many, few,
                      [&](Matches& matches) { found = matched_build_rows(matches, few.relation.rows); });
  std::vector<Column> keys;
  keys.reserve(few.keys.size());
  for (const Column& key : few.keys) keys.push_back(keep_flagged({key.size, {{0, key}}}, found.data()).columns.at(0));
  return keys;
}

/// Whether each left row passes a semi, anti or existence join. The left side is the probe side.
Column tested_rows(const Join& join, const JoinSide& left, std::size_t right_rows, bool right_has_null,
                   Matches& matches) {
  Column flags = Column::make(kBoolean, left.relation.rows);
  const Row* const partners = matches.partners().data();
  // x NOT IN (...) is NULL, and so not true, if x is NULL or any item is, unless there are no items.
  const bool minds_nulls = join.null_aware && right_rows > 0;
  const bool keeps_none = minds_nulls && right_has_null;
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

struct JoinIndex {
  NodePtr node;
  Side built;
  JoinSide build;
  bool has_null_key = false;
  Algorithm algorithm = Algorithm::NestedLoop;
  std::optional<KeyCoder> coder;
  Prober by_keys;
  Bounds probe_bounds;
  IntervalProber by_intervals;
};

std::shared_ptr<const JoinIndex> index_join(const NodePtr& node, Side built, Relation build, const Relation& probe,
                                            bool is_whole_probe, const Evaluator& evaluator, const Options& options) {
  const Join& join = *node->as<Join>();
  const auto index = std::make_shared<JoinIndex>(JoinIndex{node, built, {std::move(build)}});
  JoinSide& own = index->build;
  own.keys = evaluator.compute(built == Side::Left ? join.left_keys : join.right_keys, own.relation);
  index->has_null_key = join.null_aware && own.keys[0].count_nulls() > 0;
  index->algorithm = algorithm_for(join, options.strategy);
  const bool needs_one_pair = is_left_existence(join.type) && !join.condition;
  if (index->algorithm != Algorithm::NestedLoop) {
    if (needs_one_pair && is_whole_probe &&
        own.relation.rows > 2 * probe.rows) {  // This spares an index of the larger side.
      own.keys = keys_in_common(index->algorithm, {probe, evaluator.compute(join.left_keys, probe)}, own);
    }
    const KeyCoder& coder = index->coder.emplace(own.keys);
    index->by_keys = prober_for(index->algorithm, {coder, own.keys}, needs_one_pair && coder.is_exact());
    return index;
  }
  const Overlap overlap = find_overlap(conjuncts(join.condition), probe, own.relation);
  if (options.strategy || !overlap.exists()) return index;
  std::optional<ComputedBounds> bounds;
  try {
    bounds.emplace(overlap.probe, probe, evaluator);
    bounds.emplace(overlap.build, own.relation, evaluator);
  } catch (const InputError&) {
    return index;  // An earlier condition may guard these, so leave it to the nested loop to fail or not.
  }
  index->algorithm = Algorithm::IntervalIndex;
  index->probe_bounds = overlap.probe;
  index->by_intervals = interval_join(bounds->intervals());
  return index;
}

Relation probe_join(std::shared_ptr<const JoinIndex> index, Relation rows, const IdSet& needed,
                    const Evaluator& evaluator, const Options& options, std::vector<JoinRun>& runs) {
  const Join& join = *index->node->as<Join>();
  const bool is_test = is_left_existence(join.type), probes_left = index->built == Side::Right;
  const JoinSide& build = index->build;
  JoinSide probe{std::move(rows)};
  probe.keys = evaluator.compute(probes_left ? join.left_keys : join.right_keys, probe.relation);
  JoinRun run{index->node, index->algorithm, probe.relation.rows, build.relation.rows};
  if (!probes_left) std::swap(run.left_rows, run.right_rows);
  OutputSide probe_output{probe.relation.only(needed), preserves(join.type, opposite(index->built))};
  OutputSide build_output{build.relation.only(needed), preserves(join.type, index->built)};

  const PairCheck check(probe, build, !index->coder || !index->coder->is_exact(), conjuncts(join.condition),
                        &evaluator);
  const std::size_t row_bytes = probe_output.relation.row_bytes() + build_output.relation.row_bytes();
  Matches matches(probe.relation.rows, {is_test, check.if_needed(), row_bytes,
                                        row_bytes == 0 && !build_output.is_preserved, options.on_runaway});
  if (index->by_keys) {
    index->by_keys({*index->coder, probe.keys}, matches);
  } else if (index->by_intervals) {
    index->by_intervals(ComputedBounds(index->probe_bounds, probe.relation, evaluator).intervals(), matches);
  } else {
    nested_loop_join(build.relation.rows, matches);
  }

  const Column flags = is_test ? tested_rows(join, probe, build.relation.rows, index->has_null_key, matches) : Column();
  // From here on only the output sides need hold columns, so each can be freed as soon as it is copied.
  probe = {}, index = nullptr;
  Relation output;
  if (join.type == JoinType::Existence) {
    output = std::move(probe_output.relation);
    output.columns[join.exists.id] = flags;
  } else {
    output = is_test ? keep_flagged(std::move(probe_output.relation), flags.as<Flag>())
                     : joined_rows(std::move(probe_output), std::move(build_output), matches);
  }
  run.output_rows = output.rows;
  check_single_matches(join, run.left_rows, run.output_rows);
  runs.push_back(run);
  return output;
}

Relation join(const NodePtr& node, Relation left, Relation right, const IdSet& needed, const Evaluator& evaluator,
              const Options& options, std::vector<JoinRun>& runs) {
  const Join& join = *node->as<Join>();
  if (options.on_join_keys)
    options.on_join_keys(node, evaluator.compute(join.left_keys, left), evaluator.compute(join.right_keys, right));
  // Spark builds the side that it believes is smaller. Here the rows are at hand to be counted.
  const Side built = is_left_existence(join.type) || right.rows <= left.rows ? Side::Right : Side::Left;
  Relation& probe = built == Side::Right ? left : right;
  auto index = index_join(node, built, std::move(built == Side::Right ? right : left), probe, true, evaluator, options);
  return probe_join(std::move(index), std::move(probe), needed, evaluator, options, runs);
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

Array<Row> equal_rows(const std::vector<Column>& keys, const std::vector<Column>& among) {
  Array<Row> partners;
  const JoinSide sought{Relation(), keys}, searched{Relation(), among};
  find_first_partners(Algorithm::BroadcastHash, sought, searched,
                      [&](Matches& matches) { partners = matches.partners(); });
  return partners;
}

}  // namespace joinsim::exec
