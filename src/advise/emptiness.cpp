#include "advise/emptiness.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "profile/profiler.h"

namespace joinsim::advise {
namespace {

using scenario::ColumnName;

bool is_empty(double rows) { return rows < 0.5; }

/// The columns whose values the guess decides.
std::vector<ColumnName> columns_of(const scenario::Guess& guess) {
  if (const auto* key = std::get_if<scenario::guess::CompositeKey>(&guess)) {
    std::vector<ColumnName> names;
    for (const auto& column : key->columns) names.push_back({key->table, column});
    return names;
  }
  return std::visit(
      [](const auto& about) -> std::vector<ColumnName> {
        if constexpr (requires { about.column; }) return {about.column};
        return {};
      },
      guess);
}

/// The columns by which an operator chooses, matches or groups its rows.
Attributes deciding_columns(const Node& node) {
  if (const auto* aggregate = node.as<Aggregate>()) return aggregate->keys;
  return node.is<Project>() ? Attributes() : referenced(expressions_of(node));
}

class Blame {
 public:
  Blame(const NodePtr& plan, const std::vector<scenario::Assumption>& assumptions) {
    std::map<std::pair<std::string, std::string>, std::size_t> by_name;
    for (std::size_t i = 0; i < assumptions.size(); ++i) {
      for (const auto& [table, column] : columns_of(assumptions[i].guess)) by_name[{lower(table), lower(column)}] = i;
    }
    for_each_node(plan, [&](const NodePtr& node) {
      if (const auto* scan = node->as<Scan>()) {
        for (const Attribute& column : scan->all_columns) {
          stored_.insert(column.id);
          const auto found = by_name.find({lower(scan->table->name), lower(column.name)});
          if (found != by_name.end()) guesses_[column.id] = {found->second};
        }
      } else if (const auto* project = node->as<Project>()) {
        for (const NamedExpr& item : project->items) guesses_[item.as.id] = behind(referenced(item.expr));
      }
    });
  }

  /// An operator that tests a computed column, such as a count, may owe it to anything beneath.
  [[nodiscard]] std::set<std::size_t> for_operator(const NodePtr& node) const {
    const Attributes read = deciding_columns(*node);
    std::set<std::size_t> found = behind(read);
    if (std::ranges::all_of(read, [&](const Attribute& column) { return stored_.contains(column.id); })) return found;
    for_each_node(node, [&](const NodePtr& below) {
      if (below->is<Aggregate, Window>()) found.merge(behind(deciding_columns(*below)));
    });
    return found;
  }

 private:
  [[nodiscard]] std::set<std::size_t> behind(const Attributes& columns) const {
    std::set<std::size_t> found;
    for (const Attribute& column : columns) {
      if (const auto known = guesses_.find(column.id); known != guesses_.end())
        found.insert(known->second.begin(), known->second.end());
    }
    return found;
  }

  std::map<int, std::set<std::size_t>> guesses_;  // by attribute id
  std::set<int> stored_;
};

}  // namespace

std::vector<Hinge> guesses_behind_emptiness(const Trial& trial, const std::vector<scenario::Assumption>& assumptions) {
  const auto& sizes = trial.prediction.sizes;
  if (std::ranges::none_of(sizes, [](const auto& entry) { return is_empty(entry.second.rows); })) return {};
  // AQE drops what it finds to be empty, so the place is looked for in the plan as it was.
  const NodePtr& plan = trial.prediction.initial_plan;
  profile::Profiler profiler(trial.prepared.scenario, trial.profiles);
  const Blame blame(plan, assumptions);
  std::vector<Hinge> hinges;
  for_each_node(plan, [&](const NodePtr& node) {
    const auto has_no_rows = [&](const NodePtr& of) { return is_empty(profiler.rows(of)); };
    if (!has_no_rows(node) || std::ranges::any_of(node->children, has_no_rows)) return;
    const auto* join = node->as<Join>();
    for (const std::size_t assumption : blame.for_operator(node))
      hinges.push_back({assumption, Hinge::Empties{join != nullptr ? std::optional(join->number) : std::nullopt}});
  });
  return hinges;
}

}  // namespace joinsim::advise
