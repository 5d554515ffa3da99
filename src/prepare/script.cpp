#include "prepare/script.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "plan/subqueries.h"
#include "planner/estimate.h"
#include "planner/properties.h"
#include "planner/staged_plan.h"
#include "prepare/catalog.h"
#include "profile/profiler.h"
#include "profile/stored_rows.h"
#include "scenario/columns.h"
#include "scenario/guess.h"
#include "scenario/settings.h"
#include "sql/parser.h"

namespace joinsim::prepare {
namespace {

void check_setting(const sql::ast::Setting& written, bool is_first, const std::string& query) {
  const Setting* setting = find_setting(written.key);
  const auto fail = [&](const std::string& problem, const std::string& fix) {
    throw InputError::at("query", query, written.span.begin, problem, fix);
  };
  if (setting != nullptr && setting->is_startup_only())
    fail("Spark reads " + written.key + " at start-up, and refuses to SET it", "Give it with --conf, or under `conf`");
  if (!is_first && (setting == &spark::kSessionTimeZone || setting == &spark::kAnsiEnabled))
    fail("joinsim takes one value of " + written.key + " for a whole script", "Set it before the first query");
}

/// Rewrites the subqueries' plans too.
NodePtr transform_all(const NodePtr& plan, const Rule& rule) {
  const ExprRule within = [&](const ExprPtr& part) {
    const NodePtr subquery = subquery_of(*part);
    return subquery ? with_subquery(*part, transform_all(subquery, rule)) : part;
  };
  return transform_up(plan, [&](const NodePtr& node) {
    return rule(map_expressions(node, [&](const ExprPtr& expr) { return transform(expr, within); }));
  });
}

class StepPreparer {
 public:
  StepPreparer(scenario::Scenario& scenario, const Optimizer& optimize) : scenario_(scenario), optimize_(optimize) {}

  ScriptStep prepare(const sql::Step& step) {
    conf_ = scenario_.conf;
    for (const sql::ast::Setting& setting : step.settings) {
      if (!same_name(setting.value, "auto")) conf_.set(setting.key, setting.value);
    }
    planner::Optimized optimized = optimize_(with_earlier_results(step.plan), conf_);
    if (step.makes) add_table(*step.makes, optimized.plan);
    return {step.name, std::move(optimized.plan), std::move(optimized.notes), conf_, step.uncached, step.gives_result};
  }

 private:
  struct Made {
    std::shared_ptr<const CatalogTable> believed;
    NodePtr rows;
  };

  NodePtr with_earlier_results(const NodePtr& plan) {
    return transform_all(plan, [&](const NodePtr& node) {
      if (const auto* write = node->as<Write>(); write != nullptr && write->change) {
        Write own = *write;
        own.change = planned(write->change);
        return with_operator(node, std::move(own));
      }
      const auto* scan = node->as<Scan>();
      if (scan == nullptr || (!scan->found && !made_.contains(scan->table->name))) return node;
      Scan own = *scan;
      if (own.found) {
        own.found = planned(own.found);
        if (own.table->format == "delta") own.table = touched_part(*own.table, own.found);
      } else {
        own.made_by = made_.at(own.table->name).rows;
        own.table = made_.at(own.table->name).believed;
      }
      return with_operator(node, std::move(own));
    });
  }

  /// A plan that only the profile reads.
  NodePtr planned(const NodePtr& analyzed) {
    if (!analyzed) return nullptr;
    if (!planned_.contains(analyzed)) {
      const NodePtr optimized = optimize_(with_earlier_results(analyzed), conf_).plan;
      planned_[analyzed] = planner::StagedPlan(optimized, conf_).initial_plan();
    }
    return planned_.at(analyzed);
  }

  std::shared_ptr<const RowChange> planned(const std::shared_ptr<const RowChange>& change) {
    std::shared_ptr<const RowChange>& known = changes_[change];
    if (!known) {
      known = std::make_shared<const RowChange>(RowChange{change->table, change->method, planned(change->changed),
                                                          planned(change->inserted), planned(change->found)});
    }
    return known;
  }

  /// Delta plans the rewrite once it has the list of files, and so knows their size.
  std::shared_ptr<const CatalogTable> touched_part(CatalogTable table, const NodePtr& found) {
    table.file_bytes = table.file_bytes * profile::Profiler(scenario_).share_touched(table.name, found);
    table.stored_bytes.reset();
    table.stored_rows.reset();
    return std::make_shared<const CatalogTable>(std::move(table));
  }

  void add_table(CatalogTable believed, const NodePtr& optimized) {
    const planner::StagedPlan plan(optimized, conf_);
    const Write& write = *optimized->as<Write>();
    const NodePtr rows = plan.initial_plan()->child();
    scenario::Table table = profile::table_of(profile::Profiler(scenario_).of(rows), rows->output, write, 1);
    table.partitioned_by = believed.partition_columns;
    believed.file_bytes = table.size;
    if (write.hides_size) {
      believed.stored_bytes =
          Bytes(static_cast<double>(std::min<Magnitude>(planner::Estimator(conf_).of(optimized->child()).size, 1e300)));
    } else if (is_cache_format(write.format)) {
      believed.stored_bytes = table.size;
      believed.stored_rows = std::round(table.rows);
      keep_partitioning(rows, believed);
    } else if (write.format == "iceberg") {
      believed.listed_rows = table.rows;
    }
    scenario_.tables.push_back(std::move(table));
    believed.share_in_partitions = file_lister(scenario_, scenario_.tables.back(), rows);
    made_[write.table] = {std::make_shared<const CatalogTable>(std::move(believed)), rows};
  }

  /// A cache keeps its query's hash partitions and their order, so it joins as a bucketed table does.
  void keep_partitioning(const NodePtr& rows, CatalogTable& believed) const {
    planner::PropertyCache cache(conf_);
    const planner::Properties& properties = cache.of(rows);
    for (const Partitioning& known : properties.partitionings) {
      if (known.scheme != Partitioning::Scheme::Hash || !std::ranges::all_of(known.keys, as_column)) continue;
      std::vector<SortKey> order;
      for (const ExprPtr& key : known.keys) {
        believed.bucket_columns.push_back(key->column().name);
        order.push_back({key});
      }
      believed.buckets = known.count;
      believed.has_one_sorted_file_per_bucket = properties.is_sorted_by(order);
      return;
    }
  }

  scenario::Scenario& scenario_;
  const Optimizer& optimize_;
  Conf conf_;
  std::map<std::string, Made> made_;
  std::map<NodePtr, NodePtr> planned_;
  std::map<std::shared_ptr<const RowChange>, std::shared_ptr<const RowChange>> changes_;
};

}  // namespace

void take_first_settings(scenario::Scenario& scenario) {
  if (scenario.is_plan || scenario.has_script_settings || !scenario::mentions(lower(scenario.query), "set")) return;
  const sql::ast::Statement last = sql::parse(scenario.query, scenario.zone);
  const std::size_t first = (last.earlier.empty() ? last : last.earlier.front()).settings.size();
  Conf later = scenario.conf;
  for (std::size_t i = 0; i < last.settings.size(); ++i) {
    const sql::ast::Setting& setting = last.settings[i];
    check_setting(setting, i < first, scenario.query);
    scenario::take_setting(setting.key, setting.value, i < first ? scenario.conf : later, scenario);
  }
  scenario.zone = scenario::session_zone(scenario.conf);
  scenario.has_script_settings = true;
}

std::vector<ScriptStep> prepare_steps(scenario::Scenario& scenario, const sql::Analysis& analysis,
                                      const Optimizer& optimize) {
  StepPreparer preparer(scenario, optimize);
  std::vector<ScriptStep> steps;
  steps.reserve(analysis.steps.size());
  for (const sql::Step& step : analysis.steps) steps.push_back(preparer.prepare(step));
  return steps;
}

profile::Distribution values_in(const NodePtr& analyzed, const Attribute& column, const sql::Analysis& analysis,
                                const scenario::Scenario& scenario) {
  const NodePtr narrowed = make_node(Project{pass_through({column})}, {analyzed});
  const NodePtr optimized = planner::optimize(narrowed, analysis.next_id, scenario.conf, std::nullopt).plan;
  const NodePtr plan = planner::StagedPlan(optimized, scenario.conf).initial_plan();
  return profile::Profiler(scenario).of(plan).values_of(plan->output[0]);
}

}  // namespace joinsim::prepare
