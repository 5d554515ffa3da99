#include "planner/estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plan/join_keys.h"
#include "planner/restate.h"
#include "planner/row_bounds.h"
#include "planner/runtime_filters.h"

namespace joinsim::planner {
namespace {

Magnitude believed_width(const Attributes& output, const std::map<int, ColumnStatistics>& columns = {}) {
  constexpr int kRowOverhead = 8, kStringOverhead = 12;  // EstimationUtils.getSizePerRow
  Magnitude width = kRowOverhead;
  for (const auto& attribute : output) {
    const auto known = attribute.type.is_string() ? columns.find(attribute.id) : columns.end();
    width += known == columns.end() ? default_size(attribute.type)
                                    : std::ceil(known->second.average_length) + kStringOverhead;
  }
  return width;
}

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::any_of(names, [&](const std::string& other) { return same_name(other, name); });
}

const Node* first_stage(const Node& physical) {
  if (physical.is<QueryStage>()) return &physical;
  return physical.children.empty() ? nullptr : first_stage(*physical.child());
}

}  // namespace

std::string format_estimate(Magnitude size) {
  constexpr Magnitude kLargestPlain = 1e300L;
  return size < kLargestPlain ? format_size(Bytes(static_cast<double>(size))) : fmt::format("{:.2e} B", size);
}

Magnitude size_of_rows(Magnitude rows, const Attributes& output, const std::map<int, ColumnStatistics>& columns) {
  return rows > 0 ? rows * believed_width(output, columns) : 1;
}

bool needs_rows(const ExprPtr& expr) {
  const auto is_bloom = [](const Expr& part) { return is_runtime_filter(part, RuntimeFilter::Method::Bloom); };
  return expr->summary.calls_python || (has_subquery(expr) && contains(expr, is_bloom));
}

Exprs partition_conditions(const Scan& scan, const ExprPtr& condition) {
  Exprs found;
  if (scan.table->partition_columns.empty()) return found;
  IdSet ids;
  for (const Attribute& own : scan.all_columns) {
    if (is_among(scan.table->partition_columns, own.name)) ids.insert(own.id);
  }
  for (const auto& part : conjuncts(condition)) {
    ExprPtr implied = implied_on(part, ids);
    if (implied && !referenced(implied).empty() && !needs_rows(implied)) found.push_back(std::move(implied));
  }
  return found;
}

Estimator::Estimator(const Conf& conf, const FinishedStages* stages)
    : conf_(conf), stages_(stages), is_cost_based_(conf.get(spark::kCboEnabled)) {}

const Estimate& Estimator::of(const NodePtr& logical) {
  if (const auto found = known_.find(logical); found != known_.end()) return found->second;
  if (const auto found = for_now_.find(logical); found != for_now_.end()) {
    ++unfinished_met_;
    return found->second;
  }
  const int before = unfinished_met_;
  auto estimate = is_cost_based_ ? estimate_from_rows(logical, *this) : std::nullopt;
  if (!estimate) estimate = from_sizes(logical);
  return (unfinished_met_ == before ? known_ : for_now_)[logical] = std::move(*estimate);
}

void Estimator::forget_unfinished() { for_now_.clear(); }

Bytes Estimator::broadcast_threshold(const NodePtr& logical) {
  return conf_.get(of(logical).is_runtime ? spark::kAdaptiveBroadcastThreshold : spark::kBroadcastThreshold);
}

bool Estimator::can_broadcast_by_size(const NodePtr& logical) {
  return of(logical).size <= broadcast_threshold(logical).value;
}

/// SizeInBytesOnlyStatsPlanVisitor.
Estimate Estimator::from_sizes(const NodePtr& node) {
  const auto input = [&]() -> const Estimate& { return of(node->child()); };
  const auto by_width = [&] {
    const Magnitude read = believed_width(output_as_read(*node->child()));
    return Estimate{std::max<Magnitude>(1, std::floor(input().size * believed_width(node->output) / read))};
  };
  return match<Estimate>(
      node->op, [&](const Scan&) { return of_scan(*node, nullptr); }, [&](const Join&) { return of_join(*node); },
      [](const Empty&) {
        return Estimate{0, 0};
      },
      [&](const Values& values) {
        const auto rows = static_cast<double>(values.rows->size());
        return node->output.empty() ? Estimate{1} : Estimate{rows * believed_width(node->output), rows};
      },
      [](const Sequence& range) {
        return Estimate{range.rows() * 8, range.rows()};
      },
      [&](const Expand& expand) { return Estimate{by_width().size * static_cast<double>(expand.projections.size())}; },
      [&](const Planned& planned) { return of_planned(planned); },
      [&](const Union&) {
        Estimate total;
        for (const auto& child : node->children) total.size += of(child).size;
        return total;
      },
      [&](const OneOf<Sort, Exchange, Coalesce> auto&) { return input(); },
      [&](const Generate&) { return Estimate{input().size}; },
      [&](const Limit& limit) {
        if (limit.scope == Limit::Scope::Local) return Estimate{input().size, input().rows, input().is_runtime};
        // Spark takes an OFFSET of an unknown number of rows to leave none.
        const Magnitude left = limit.offset > 0 ? std::max<Magnitude>(0, input().rows.value_or(0) - limit.offset)
                                                : input().rows.value_or(limit.rows);
        const Magnitude rows = std::min<Magnitude>(limit.rows, left);
        return Estimate{size_of_rows(rows, node->output, input().columns), rows};
      },
      [&](const Aggregate& aggregate) {
        return aggregate.keys.empty() ? Estimate{size_of_rows(1, node->output), 1} : by_width();
      },
      [&](const Filter& filter) {
        const auto* scan = node->child()->as<Scan>();
        if (scan == nullptr) return by_width();
        const bool has_statistics = is_lake_format(scan->table->format);
        Exprs on_partitions =
            has_statistics ? conjuncts(filter.condition) : partition_conditions(*scan, filter.condition);
        std::erase_if(on_partitions, has_subquery);
        return Estimate{std::max<Magnitude>(1, of_scan(*node->child(), conjunction(on_partitions)).size)};
      },
      [&](const Project&) {
        if (const auto narrowed = of_narrowed_scan(*node)) return *narrowed;
        if (lists_results(*node) && node->child()->as<Aggregate>()->keys.empty())
          return Estimate{size_of_rows(1, node->output), 1};
        // In Spark an aggregate includes the projection above it, so a stage's measurements pass through.
        const auto* planned = node->child()->as<Planned>();
        return planned != nullptr && planned->physical->is<Aggregate>() && input().is_runtime ? input() : by_width();
      },
      [&](const OneOf<Window, GroupLimit, PythonEval, Write, Opaque, Hint, Broadcast, QueryStage, ShuffleRead> auto&) {
        return by_width();
      });
}

Estimate Estimator::of_scan(const Node& node, const ExprPtr& partition_filter) {
  const CatalogTable& table = *node.as<Scan>()->table;
  if (table.is_values) return {*table.stored_rows * believed_width(node.output), *table.stored_rows};
  const Magnitude unknown = conf_.get(spark::kDefaultSizeInBytes).value;
  if (!table.size_is_known) return {unknown};
  if (is_cache_format(table.format)) return {std::floor(table.stored_bytes->value), table.stored_rows};
  if (is_lake_format(table.format) && !table.stored_bytes) {
    const double share = partition_filter ? table.share_in_partitions(node, partition_filter) : 1;
    if (!table.listed_rows)
      return {std::floor(table.file_bytes.value * share * conf_.get(spark::kFileCompressionFactor))};
    const Magnitude rows = std::round(*table.listed_rows * share);
    return {rows * (believed_width(node.output) - believed_width({})), rows};
  }
  const bool is_partitioned = table.in_catalog && !table.partition_columns.empty();
  if (is_partitioned && partition_filter) {
    return {std::floor(table.file_bytes.value * table.share_in_partitions(node, partition_filter))};
  }
  if (table.stored_rows && (is_cost_based_ || conf_.get(spark::kCboPlanStatsEnabled))) {
    Estimate estimate{0, *table.stored_rows};
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (const auto& statistics = table.columns[i].statistics) estimate.columns[node.output[i].id] = *statistics;
    }
    estimate.size = size_of_rows(*table.stored_rows, node.output, estimate.columns);
    return estimate;
  }
  if (table.stored_bytes) return {std::floor(table.stored_bytes->value)};
  return {is_partitioned ? unknown : std::floor(table.file_bytes.value * conf_.get(spark::kFileCompressionFactor))};
}

/// Iceberg sizes a scan by its rows and by the columns that it reads alone (SparkScan).
std::optional<Estimate> Estimator::of_narrowed_scan(const Node& project) {
  const NodePtr& input = project.child();
  const NodePtr& scan = input->is<Filter>() ? input->child() : input;
  if (!scan->is<Scan>() || scan->as<Scan>()->table->format != "iceberg" || scan->as<Scan>()->table->stored_bytes)
    return std::nullopt;
  Exprs read = expressions_of(project);
  if (input != scan) read.push_back(input->as<Filter>()->condition);
  const Magnitude overhead = believed_width({}), width = believed_width(referenced(read));
  const Magnitude rows = of(input).size / (believed_width(scan->output) - overhead);
  return Estimate{
      std::max<Magnitude>(1, std::floor(rows * (width - overhead) * believed_width(project.output) / width))};
}

Estimate Estimator::of_join(const Node& node) {
  const Join& join = *node.as<Join>();
  const Estimate& left = of(node.children[0]);
  if (join.type == JoinType::LeftSemi || join.type == JoinType::LeftAnti) return left;
  const Estimate& right = of(node.children[1]);
  return {join.type != JoinType::Existence && has_unique_side(node)
              ? left.size + right.size
              : std::max<Magnitude>(left.size, 1) * std::max<Magnitude>(right.size, 1)};
}

/// Only an aggregate or a limit makes keys unique. Asking that first spares each join a walk of all that lies beneath
/// it.
bool Estimator::has_unique_side(const Node& join) {
  const bool left = has_groups(join.child(Side::Left)), right = has_groups(join.child(Side::Right));
  if (!left && !right) return false;
  const JoinKeys keys = split_join_keys(join);
  return !keys.left.empty() && ((left && is_unique_on(join.child(Side::Left), keys.left)) ||
                                (right && is_unique_on(join.child(Side::Right), keys.right)));
}

bool Estimator::has_groups(const NodePtr& node) {
  if (node->is<Aggregate, Limit>()) return true;
  if (node->children.size() == 1) return has_groups(node->child());
  if (const auto found = has_groups_.find(node); found != has_groups_.end()) return found->second;
  return has_groups_[node] =
             std::ranges::any_of(node->children, [&](const NodePtr& child) { return has_groups(child); });
}

Estimate Estimator::of_planned(const Planned& planned) {
  const Node* stage = first_stage(*planned.physical);
  const StageStatistics* measured = stage != nullptr && stages_ != nullptr ? stages_->of(*stage) : nullptr;
  if (measured == nullptr) {
    ++unfinished_met_;
    return of(planned.logical);
  }
  const auto* aggregate = planned.physical->as<Aggregate>();
  const bool has_one_row = aggregate != nullptr && aggregate->keys.empty();
  return {std::round(measured->data_size.value), has_one_row ? std::max(measured->rows, 1.0) : measured->rows, true};
}

}  // namespace joinsim::planner
