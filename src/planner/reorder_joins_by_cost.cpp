#include "planner/reorder_joins_by_cost.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>

#include "planner/estimate.h"
#include "planner/inner_run.h"

namespace joinsim::planner {
namespace {

/// CostBasedJoinReorder looks down both sides, and through projections of plain columns.
void flatten_both(const NodePtr& node, InnerRun& run, std::vector<int>& numbers) {
  const auto* project = node->as<Project>();
  const bool is_plain = project != nullptr && std::ranges::all_of(project->items, &NamedExpr::is_pass_through);
  const NodePtr& inner = is_plain ? node->child() : node;
  const auto* join = as_reorderable(inner);
  if (join == nullptr || !join->condition) return run.inputs.push_back({node});
  flatten_both(inner->children[0], run, numbers);
  numbers.push_back(join->number);
  flatten_both(inner->children[1], run, numbers);
  add_conditions(join->condition, run);
}

/// Dynamic programming over sets of inputs (JoinReorderDP).
class CheapestOrder {
 public:
  CheapestOrder(const InnerRun& run, const Attributes& wanted, const Conf& conf)
      : run_(run), wanted_(ids_of(wanted)), estimator_(conf), weight_(conf.get(spark::kCboJoinReorderCardWeight)) {}

  NodePtr search(const std::vector<int>& numbers) {
    std::vector<std::vector<Candidate>> levels(1);
    for (std::size_t i = 0; i < run_.inputs.size(); ++i) {
      if (!estimator_.of(run_.inputs[i].plan).rows) return nullptr;
      levels[0].push_back({std::uint64_t{1} << i, run_.inputs[i].plan, run_.conditions});
    }
    while (levels.size() < run_.inputs.size()) levels.push_back(next_level(levels));
    if (levels.back().empty() || !levels.back()[0].unused.empty()) return nullptr;
    // The new joins take the old numbers, in order.
    auto number = numbers.begin();
    return transform_up(levels.back()[0].plan, [&](const NodePtr& node) {
      const auto* join = node->as<Join>();
      return join == nullptr || join->number != 0
                 ? node
                 : with_operator(node, Join{.condition = join->condition, .number = *number++});
    });
  }

 private:
  struct Candidate {
    std::uint64_t members = 0;
    NodePtr plan;
    Exprs unused;                  // conditions
    Magnitude rows = 0, size = 0;  // of every intermediate result beneath it
  };

  std::vector<Candidate> next_level(const std::vector<std::vector<Candidate>>& levels) {
    std::vector<Candidate> best;
    std::map<std::uint64_t, std::size_t> positions;
    const std::size_t last = levels.size() - 1;
    for (std::size_t k = 0; k <= last - k && k <= last; ++k) {
      for (std::size_t i = 0; i < levels[k].size(); ++i) {
        for (std::size_t j = k == last - k ? i : 0; j < levels[last - k].size(); ++j) {
          const Candidate& one = levels[k][i];
          const Candidate& other = levels[last - k][j];
          if ((one.members & other.members) != 0) continue;
          Candidate candidate{one.members | other.members};
          add_cost(one, candidate);
          add_cost(other, candidate);
          const auto known = positions.find(candidate.members);
          if (known != positions.end() && !is_cheaper(candidate, best[known->second])) continue;
          if (!(k == last - k ? build(one, other, candidate) : build(other, one, candidate))) continue;
          const std::size_t position = positions.try_emplace(candidate.members, best.size()).first->second;
          best.resize(std::max(best.size(), position + 1));
          best[position] = std::move(candidate);
        }
      }
    }
    return best;
  }

  void add_cost(const Candidate& input, Candidate& total) {
    const Estimate& own = estimator_.of(input.plan);
    const bool is_join = std::popcount(input.members) > 1;
    total.rows += input.rows + (is_join ? own.rows.value_or(0) : 0);
    total.size += input.size + (is_join ? own.size : 0);
  }

  [[nodiscard]] bool is_cheaper(const Candidate& a, const Candidate& b) const {
    return b.rows > 0 && b.size > 0 && std::pow(a.rows / b.rows, weight_) * std::pow(a.size / b.size, 1 - weight_) < 1;
  }

  bool build(const Candidate& left, const Candidate& right, Candidate& result) const {
    result.unused = left.unused;
    std::erase_if(result.unused,
                  [&](const ExprPtr& part) { return std::ranges::find(right.unused, part) == right.unused.end(); });
    const NodePtr join = joined_on(left.plan, {right.plan}, result.unused);
    if (!join->as<Join>()->condition) return false;
    IdSet needed = wanted_;
    for (const auto& part : result.unused) add_references(part, needed);
    Attributes output = join->output;
    std::erase_if(output, [&](const Attribute& attribute) { return !needed.contains(attribute.id); });
    result.plan = projected(output, join);
    return true;
  }

  const InnerRun& run_;
  IdSet wanted_;
  Estimator estimator_;
  Magnitude weight_;
};

NodePtr cheapest_order(const NodePtr& node, RuleContext& context) {
  constexpr std::size_t kMostInputs = 16;  // Past this the search takes too long, in Spark as here.
  InnerRun run;
  std::vector<int> numbers;
  flatten_both(node, run, numbers);
  const auto recurse = [&](const NodePtr& child) { return cheapest_order(child, context); };
  const auto most = std::min<std::size_t>(kMostInputs, context.conf.get(spark::kCboJoinReorderThreshold));
  if (run.inputs.size() < 3 || run.inputs.size() > most) return map_children(node, recurse);
  for (auto& input : run.inputs) input.plan = map_children(input.plan, recurse);
  const NodePtr best = CheapestOrder(run, node->output, context.conf).search(numbers);
  context.notes.push_back(best ? OptimizerNote(note::OrderedByCost{run.inputs.size()}) : note::NotOrderedByCost{});
  return best ? projected(node->output, best) : map_children(node, recurse);
}

}  // namespace

NodePtr reorder_joins_by_cost(const NodePtr& plan, RuleContext& context) {
  const bool is_on = context.conf.get(spark::kCboEnabled) && context.conf.get(spark::kCboJoinReorderEnabled);
  return is_on ? cheapest_order(plan, context) : plan;
}

}  // namespace joinsim::planner
