#include "profile/profiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "plan/evaluate.h"
#include "plan/labels.h"
#include "profile/aggregate_values.h"
#include "profile/derive.h"
#include "profile/expand.h"
#include "profile/explode.h"
#include "profile/file_layout.h"
#include "profile/filter.h"
#include "profile/group.h"
#include "profile/join.h"
#include "profile/logged_rows.h"
#include "profile/signature.h"
#include "profile/stored_rows.h"
#include "profile/subquery_value.h"
#include "profile/table.h"
#include "profile/written_rows.h"

namespace joinsim::profile {
namespace {

Relation at_most(Relation relation, double rows) {
  if (relation.rows() > rows) relation.scale(rows / relation.rows());
  return relation;
}

Relation sorted_by(Relation relation, const ExprPtr& key) {
  const Attributes read = referenced(key);
  for (auto& slice : relation.slices) {
    if (read.empty() || slice.of(read[0]).is_ordered) continue;
    const int variable = slice.of(read[0]).variable;
    for (auto& entry : slice.columns) entry.second.is_ordered = entry.second.variable == variable;
  }
  return relation;
}

/// The chance that a bloom filter lets an absent key through.
double false_positive_rate(double keys, const Conf& conf) {
  const double bits = conf.get(spark::kBloomFilterNumBits);
  const double hashes = std::max(1.0, std::round(bits / conf.get(spark::kBloomFilterExpectedNumItems) * std::log(2.0)));
  return std::pow(-std::expm1(-hashes * keys / bits), hashes);
}

bool holds_runtime_filter(const Node& node, int join_number) {
  const ExprPtr condition = node.is<Filter>() ? node.as<Filter>()->condition
                                              : (node.is<Scan>() ? node.as<Scan>()->partition_filter : nullptr);
  return contains(condition, [&](const Expr& part) {
    return part.is<RuntimeFilter>() && part.as<RuntimeFilter>()->join_number == join_number;
  });
}

/// The scan beneath one side of a join, if it reads only the files in which a join found rows.
NodePtr scan_of_touched_files(NodePtr side) {
  while (side->children.size() == 1) side = side->child();
  const auto* scan = side->as<Scan>();
  return scan != nullptr && scan->found && !scan->found_by ? side : nullptr;
}

bool passes_rows_on(const Node& node) {
  return node.is<Exchange, Broadcast, QueryStage, ShuffleRead, Coalesce, Write>();
}

/// The rows that a final aggregate's partial steps began with.
NodePtr rows_beneath(const NodePtr& aggregate) {
  NodePtr beneath = aggregate->child();
  for (NodePtr node = beneath; node->is<Aggregate, Exchange, QueryStage, ShuffleRead, Sort>(); node = node->child()) {
    const auto* step = node->as<Aggregate>();
    if (step != nullptr && (step->number != aggregate->as<Aggregate>()->number || step->mode == Aggregate::Mode::Final))
      break;
    if (step != nullptr) beneath = node->child();
  }
  return beneath;
}

}  // namespace

Profiler::Profiler(const scenario::Scenario& scenario, const std::shared_ptr<ProfileCache>& shared)
    : Profiler(scenario, shared, shared && shared->suits(scenario)) {}

Profiler::Profiler(const scenario::Scenario& scenario, const std::shared_ptr<ProfileCache>& shared, bool shares)
    : Profiler(shares ? shared : std::make_shared<ProfileCache>(), shares ? shared->scenario() : scenario) {}

const SignaturePtr& Profiler::signature(const NodePtr& node) {
  if (const auto found = signatures_.find(node); found != signatures_.end()) return found->second;
  if (passes_rows_on(*node)) return signatures_[node] = signature(node->child());
  if (const auto* python = node->as<PythonEval>())
    python_calls_.insert(python_calls_.end(), python->calls.begin(), python->calls.end());
  return signatures_[node] = cache_->intern(signature_of(*with_subquery_values(node), parts_of(node), ignored_filters_,
                                                         [&](const NodePtr& input) { return signature(input); }));
}

const NodeProfile& Profiler::entry(const NodePtr& node) {
  if (passes_rows_on(*node)) return entry(node->child());
  const SignaturePtr& key = signature(node);
  std::shared_ptr<const NodeProfile>& profile = known_[key];
  if (!profile) profile = cache_->find(key);
  if (!profile) {
    // A profile must not depend on what this profiler happened to work out before it.
    constexpr int kTemporaries = 1000, kBlocks = 1'000'000;
    auto assumed = std::exchange(context_.assumed, {});
    const int last = std::exchange(context_.last_temporary,
                                   -kTemporaries * (2 * kTemporaries + static_cast<int>(key->hash % kBlocks)));
    NodeProfile made = profile_of(with_subquery_values(node));
    made.assumed = std::exchange(context_.assumed, std::move(assumed));
    context_.last_temporary = last;
    profile = std::make_shared<const NodeProfile>(std::move(made));
    cache_->add(key, profile);
  }
  for (const scenario::Assumption& assumption : profile->assumed) context_.note(assumption);
  return *profile;
}

/// The node with a typical value in place of each subquery.
NodePtr Profiler::with_subquery_values(const NodePtr& node) {
  if (context_.scenario.is_logged()) return node;
  const auto value_of = [&](const Subquery& subquery) { return typical_value(subquery, of(subquery.plan)); };
  const ExprRule settle = [&](const ExprPtr& expr) {
    if (!expr->summary.has_constant_subquery) return expr;
    if (const auto* subquery = expr->as<Subquery>()) return literal(value_of(*subquery), expr->type);
    if (const Subquery* extreme = node->is<Filter>() ? extreme_looked_for(*expr) : nullptr) {
      if (ExprPtr test = test_for_one_row(*expr, value_of(*extreme), of(node->child()))) return test;
    }
    ExprPtr result = map_args(expr, settle);
    auto value = constant_value(result, false);
    return value ? literal(std::move(*value), expr->type) : result;
  };
  NodePtr settled = map_expressions(node, settle);
  if (settled != node && parts_.contains(node)) parts_[settled] = parts_.at(node);
  return settled;
}

NodeProfile Profiler::profile_of(const NodePtr& node) {
  if (context_.scenario.is_logged())
    return logged_profile(
        node, [&](const NodePtr& input) -> const Relation& { return of(input); }, parts_of(node), context_.scenario);
  const auto* join = node->as<Join>();
  if (join == nullptr) return {std::make_shared<Relation>(derive(node))};
  // A runtime filter drops only rows that its own join would drop, so the join is reckoned as if it had not run.
  const bool has_filter = any_node(node, [&](const Node& below) { return holds_runtime_filter(below, join->number); });
  Profiler& inputs = has_filter ? ignoring_filters_of(join->number) : *this;
  const auto of_inputs = [&] {
    for (const Side side : {Side::Left, Side::Right}) {
      if (const NodePtr scan = scan_of_touched_files(node->child(side));
          scan && !ignored_filters_.contains(kTouchedFiles))
        return inputs.joined_to_touched_files(node, side, scan);
    }
    return join_relations(inputs.of(node->children[0]), inputs.of(node->children[1]), *node, context_);
  };
  JoinProfile profile = of_inputs();
  if (join->is_single) profile.output = at_most(std::move(profile.output), inputs.rows(node->child()));
  apply_observation(*node, fmt::format("join {}", join->number), profile.output);
  return {std::make_shared<Relation>(std::move(profile.output)), profile.key_matches};
}

Relation Profiler::derive(const NodePtr& node) {
  const auto input = [&] { return Relation{of(node->child()).slices}; };
  const auto with_columns = [&](const std::vector<NamedExpr>& items) {
    Relation result = input();
    for (const auto& item : items) add_column(result, item, context_);
    return result;
  };
  return match<Relation>(
      node->op, [&](const Scan&) { return scanned(node); },
      [&](const Filter& filter) { return filtered(input(), filter.condition); },
      [&](const Project& project) {
        Relation result = with_columns(project.items);
        for (Slice& slice : result.slices) slice.retire_all_but(node->output);
        return result;
      },
      [&](const PythonEval& python) { return with_columns(python.calls); },
      [&](const Aggregate&) { return aggregated(node); }, [&](const Opaque&) { return input(); },
      [&](const Sort& sort) { return sorted_by(of(node->child()), sort.keys[0].expr); },
      [&](const Limit& limit) {
        return at_most(input(), std::clamp(rows(node->child()) - limit.offset, 0.0, limit.rows * parts_of(node)));
      },
      [](const Values& values) { return written_relation(values); },
      [](const Sequence& range) { return sequence_relation(range); },
      [&](const Expand& expand) { return expanded(input(), expand, context_); },
      [&](const Union&) { return united(*node); },
      [&](const Generate& generate) { return exploded(input(), generate, context_); },
      [&](const Window& window) {
        Relation result = input();
        add_window_functions(result, window, context_);
        return result;
      },
      [&](const GroupLimit&) { return top_of_groups(node); }, [](const Empty&) { return Relation(); },
      [](const OneOf<Join, Exchange, Broadcast, QueryStage, ShuffleRead, Coalesce, Write, Hint, Planned> auto&)
          -> Relation { throw std::logic_error("entry() deals with this operator, or no physical plan holds it"); });
}

double Profiler::share_touched(const std::string& table, const NodePtr& found) {
  return FileLayout(context_.scenario, *context_.scenario.find(table)).share_holding(of(found), found->output);
}

Relation Profiler::scanned(const NodePtr& node) {
  const Scan& scan = *node->as<Scan>();
  Relation all = filtered(
      scan.made_by ? read_back(of(scan.made_by), scan.made_by->output, scan) : table_relation(context_.scenario, *node),
      scan.partition_filter);
  if (!scan.found || ignored_filters_.contains(kTouchedFiles)) return all;
  auto [found, bystanders] = scan.found_by ? partition(all, scan.found_by, context_) : std::pair(Relation(), all);
  keep_in_touched_files(bystanders, scan, found.rows(), all.rows());
  found.add(std::move(bystanders));
  const double share = std::min(1.0, found.rows() / std::max(context_.scenario.find(scan.table->name)->rows, 1.0));
  found.files_read = {share, share};
  return std::move(found);
}

/// Leaves those of the rows that share a file with a row that was found, and so share its partition and cluster.
void Profiler::keep_in_touched_files(Relation& bystanders, const Scan& scan, double found_rows, double all_rows) {
  const scenario::Table& table = *context_.scenario.find(scan.table->name);
  const double touched = share_touched(table.name, scan.found) * table.rows;
  if (touched >= all_rows * (1 - 1e-9) || !(all_rows > found_rows)) return;
  bystanders.scale(std::max(0.0, touched - found_rows) / (all_rows - found_rows));
  for (const std::string& name : touched > 0 ? table.partitioned_by : std::vector<std::string>()) {
    const auto place = static_cast<std::size_t>(table.find(name) - table.columns.data());
    const Distribution values =
        repeated(of(scan.found).values_of(scan.found->output[place]), rows(scan.found), touched / rows(scan.found));
    for (Slice& slice : bystanders.slices) {
      if (slice.columns.contains(scan.all_columns[place].id))
        slice.set_values(slice.of(scan.all_columns[place]).variable, values);
    }
  }
}

/// The files were picked for their matches, so the join finds all that the whole table has, and fewer rows with none.
JoinProfile Profiler::joined_to_touched_files(const NodePtr& join, Side side, const NodePtr& scan) {
  Profiler& whole = ignoring_filters_of(kTouchedFiles);
  const double found = rows(scan->as<Scan>()->found), all = context_.scenario.find(scan->as<Scan>()->table->name)->rows;
  return join_relations(whole.of(join->children[0]), whole.of(join->children[1]), *join, context_,
                        [&](Side of, Relation& unmatched) {
                          if (of == side) keep_in_touched_files(unmatched, *scan->as<Scan>(), found, all);
                        });
}

Relation Profiler::filtered(Relation input, const ExprPtr& condition) {
  Exprs plain = conjuncts(condition);
  std::erase_if(plain, has_subquery);
  // A Python function's result stands in a column of its own by now, but the scenario names the function.
  for (auto& part : plain) part = substitute(part, python_calls_);
  input = keep(input, conjunction(plain), context_);
  for (const auto& part : conjuncts(condition)) {
    if (part->is<RuntimeFilter>() && !ignored_filters_.contains(part->as<RuntimeFilter>()->join_number))
      input = runtime_filtered(input, *part);
  }
  return input;
}

Relation Profiler::runtime_filtered(const Relation& input, const Expr& filter) {
  const RuntimeFilter& own_filter = *filter.as<RuntimeFilter>();
  const Relation& source = of(own_filter.source);
  Attributes own;
  if (!input.slices.empty()) own = referenced(filter.args[0]);
  const std::vector inputs{make_node(Empty{own}), own_filter.source};
  const auto side = [&](JoinType type) {
    return join_relations(input, source,
                          *make_node(Join{.type = type,
                                          .number = own_filter.join_number,
                                          .left_keys = {filter.args[0]},
                                          .right_keys = {filter.args[1]}},
                                     inputs),
                          context_)
        .output;
  };
  Relation passing = side(JoinType::LeftSemi);
  if (own_filter.method == RuntimeFilter::Method::PartitionPruning) return passing;
  Relation mistaken = side(JoinType::LeftAnti);
  mistaken.scale(false_positive_rate(count_groups(source, referenced(filter.args[1])), context_.scenario.conf));
  passing.add(std::move(mistaken));
  return passing;
}

Relation Profiler::aggregated(const NodePtr& node) {
  const Aggregate& aggregate = *node->as<Aggregate>();
  const NodePtr beneath = rows_beneath(node);
  const Relation& input = of(beneath);
  const double parts = aggregate.mode == Aggregate::Mode::Partial ? parts_of(node) : 1;
  Relation groups;
  // Every set of groups has about the same values to add up, and so has every step of the aggregate.
  const ValuesOf values_of = [&](const ExprPtr& argument) {
    const auto [values, assumed] = answers(beneath).to({Question::About::Values, {argument}}, [&] {
      Context own{.scenario = context_.scenario};
      Distribution found = argument_values(input, argument, own);
      return std::pair(share(std::move(found)), std::move(own.assumed));
    });
    for (const scenario::Assumption& assumption : assumed) context_.note(assumption);
    return values;
  };
  for (const Grouping& set : groupings(beneath, aggregate.keys)) {
    Relation own = set.rows(parts);
    add_aggregates(own, set, aggregate, node->output, parts, values_of);
    groups.add(std::move(own));
  }
  if (aggregate.mode == Aggregate::Mode::Final)
    apply_observation(*node, fmt::format("aggregate {}", aggregate.number), groups);
  if (aggregate.mode == Aggregate::Mode::Final || aggregate.keys.empty()) return groups;
  const auto observed = context_.scenario.observed.find(fmt::format("aggregate {} input", aggregate.number));
  if (observed != context_.scenario.observed.end() && observed->second.input_rows)
    apply_observation(*node, observed->first, groups);
  return groups;
}

Profiler& Profiler::ignoring_filters_of(int join_number) {
  auto& other = without_filter_[join_number];
  if (!other) other.reset(new Profiler(cache_, context_.scenario));
  other->ignored_filters_ = ignored_filters_;
  other->ignored_filters_.insert(join_number);
  other->parts_ = parts_;
  return *other;
}

/// Keeping n rows of each group is like grouping each of n parts.
Relation Profiler::top_of_groups(const NodePtr& node) {
  const GroupLimit& limit = *node->as<GroupLimit>();
  NodePtr beneath = node->child();
  while (beneath->is<Sort, Exchange, QueryStage, ShuffleRead, GroupLimit>()) beneath = beneath->child();
  const Attributes keys = referenced(limit.partition_by);
  const Relation groups = Grouping(of(beneath), keys).rows(parts_of(node) * limit.rows);
  Relation result = at_most({of(node->child()).slices}, groups.rows());
  for (auto& slice : result.slices) {
    for (const auto& key : keys) slice.set_values(slice.of(key).variable, groups.values_of(key));
  }
  return result;
}

Relation Profiler::united(const Node& node) {
  Relation result;
  for (const auto& input : node.children) {
    for (const auto& slice : of(input).slices) {
      Slice renamed{slice.rows};
      for (std::size_t i = 0; i < node.output.size(); ++i)
        renamed.columns[node.output[i].id] = slice.of(input->output[i]);
      result.add(std::move(renamed));
    }
  }
  result.limit_slices();
  return result;
}

void Profiler::apply_observation(const Node& node, const std::string& label, Relation& relation) {
  const auto found = context_.scenario.observed.find(label);
  if (found == context_.scenario.observed.end()) return;
  const scenario::Observation& observed = found->second;
  const double measured = observed.rows.value_or(relation.rows());
  if (observed.bytes && measured > 0) relation.observed_row_size = *observed.bytes / measured;
  double largest_input = 0;
  for (const auto& child : node.children)
    largest_input =
        std::max(largest_input, rows(node.is<Aggregate>() ? rows_beneath(std::make_shared<Node>(node)) : child));
  const double growth = observed.input_rows.value_or(0) > 0 ? largest_input / *observed.input_rows : 1;
  if (observed.rows && relation.rows() > 0) relation.scale(measured * growth / relation.rows());
}

Bytes Profiler::row_size(const NodePtr& node) {
  if (context_.scenario.is_logged() && node->is<Exchange, Broadcast, QueryStage, ShuffleRead, Sort>()) {
    const scenario::LoggedRun& run = context_.scenario.logged;
    const auto* shuffled =
        node->is<Exchange, Broadcast>() ? run.find(stage_label(StageEnd::Shuffle, node->child())) : nullptr;
    return shuffled != nullptr && shuffled->bytes && shuffled->rows > 0 ? *shuffled->bytes / shuffled->rows
                                                                        : row_size(node->child());
  }
  if (const auto observed = of(node).observed_row_size) return *observed;
  return answers(node).to({Question::About::RowSize, {}, {static_cast<double>(node->output.size())}},
                          [&] { return of(node).row_size(node->output); });
}

std::vector<Grouping> Profiler::groupings(const NodePtr& node, const Attributes& keys) {
  return answers(node).to({Question::About::Groups, columns(keys)},
                          [&] { return Grouping::of_each_set(of(node), keys); });
}

double Profiler::groups(const NodePtr& node, const Attributes& keys) {
  double count = 0;
  for (const Grouping& set : groupings(node, keys)) count += set.count();
  return count;
}

PartitionRows Profiler::hashed_rows(const NodePtr& node, const std::vector<Exprs>& key_options, int partitions) {
  constexpr int kMostKept = 2000;
  const auto make = [&] { return hash_partition_rows(of(node), key_options, partitions, context_); };
  Question question{Question::About::Partitions, {}, {static_cast<double>(partitions)}};
  for (const Exprs& keys : key_options) {
    question.expressions.insert(question.expressions.end(), keys.begin(), keys.end());
    question.figures.push_back(static_cast<double>(keys.size()));
  }
  return partitions > kMostKept ? make() : answers(node).to(std::move(question), make);
}

PartitionRows Profiler::partition_rows(const NodePtr& exchange) {
  const Exchange& op = *exchange->as<Exchange>();
  PartitionRows result = op.partitioning.scheme == Partitioning::Scheme::Hash
                             ? hashed_rows(exchange, {op.partitioning.keys}, op.partitioning.count)
                             : unhashed_partition_rows(of(exchange), op.partitioning);
  const auto observed = context_.scenario.observed.find(op.label);
  if (observed == context_.scenario.observed.end() || observed->second.partitions.size() != result.rows.size())
    return result;
  const std::vector<double>& shares = observed->second.partitions;
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (std::size_t p = 0; p < shares.size() && total > 0; ++p) result.rows[p] = rows(exchange) * shares[p] / total;
  for (auto& heavy : result.heavy_keys) heavy.rows = std::min(heavy.rows, result.rows[heavy.partition]);
  return result;
}

}  // namespace joinsim::profile
