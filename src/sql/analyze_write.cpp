#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// The table that a statement writes.
namespace joinsim::sql {
namespace {

std::size_t position_in(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find_if(names, [&](const std::string& other) { return same_name(other, name); });
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

NodePtr Analyzer::written(const ast::Target& target, const NodePtr& input) {
  const auto existing = target.creates ? nullptr : find_table(target.path);
  const Scope scope = scope_of(input);
  std::vector<std::string> partitions =
      existing && target.partitioned_by.empty() ? existing->partition_columns : target.partitioned_by;
  std::erase_if(partitions, [&](const std::string& name) {
    return position_in(target.fixed_partitions, name) < target.fixed_partitions.size();
  });
  std::vector<std::string> order = target.columns;
  for (std::size_t i = 0; existing && target.columns.empty() && i < existing->columns.size(); ++i)
    order.push_back(existing->columns[i].name);
  // An INSERT matches columns by position. With no list of them, the partition columns come last.
  const auto pick = [&](const std::vector<std::string>& names, bool are_last) {
    Attributes picked;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool counts_back = are_last && target.columns.empty();
      const std::size_t position = counts_back ? input->output.size() - names.size() + i : position_in(order, names[i]);
      if (!target.columns.empty() && position == order.size()) continue;
      const bool by_position = !target.creates && !target.by_name && position < input->output.size() &&
                               (counts_back || position < order.size());
      picked.push_back(by_position ? input->output[position] : find_column(scope, "", names[i], target.span));
    }
    return picked;
  };
  Write write{joined(target.path, "."),
              existing ? existing->format : target.format,
              pick(partitions, true),
              existing ? existing->buckets : target.buckets,
              pick(existing ? existing->bucket_columns : target.clustered_by, false),
              pick(target.sorted_by, false)};
  std::vector<NamedExpr> transforms;
  for (const ast::Expression& transform : target.partition_transforms)
    write.partition_columns.push_back(transforms.emplace_back(named(partition_value(transform, scope), "")).as);
  NodePtr rows = extended(input, transforms);
  if (write.format == "iceberg" && !(write.partition_columns.empty() && write.buckets == 0)) {
    if (write.buckets > 0) {
      const ExprPtr hash = typed(Op::Hash, columns(write.bucket_columns), target.span);
      const NamedExpr bucket =
          named(typed(Op::Pmod, {hash, literal(std::int64_t{write.buckets}, kInt)}, target.span), "");
      rows = extended(rows, {bucket});
      write.partition_columns.push_back(bucket.as);
      write.buckets = 0;
    }
    rows = rebalanced_for_iceberg(rows, write.partition_columns);
  }
  return make_node(std::move(write), {rows});
}

NodePtr rebalanced_for_iceberg(const NodePtr& rows, const Attributes& keys, bool are_deletes) {
  // SparkWriteConf: the size of file that it aims for, times what it expects Parquet to save over a shuffle.
  constexpr Bytes kOfData = MiB * 384, kOfDeletes = MiB * 96;
  return make_node(Exchange{.partitioning = {Partitioning::Scheme::Hash, columns(keys)},
                            .origin = Exchange::Origin::Rebalance,
                            .advisory_size = are_deletes ? kOfDeletes : kOfData},
                   {rows});
}

/// A value that is alike for the rows of one partition, under days(placed), bucket(16, id) or truncate(4, code).
ExprPtr Analyzer::partition_value(const ast::Expression& transform, const Scope& scope) {
  Block block;
  Exprs args = resolve_all(transform.args, {"PARTITIONED BY", scope, block});
  std::stable_partition(args.begin(), args.end(), [](const ExprPtr& arg) { return !arg->is<Literal>(); });
  std::string name = lower(transform.path.empty() ? "" : transform.path.back());
  const ast::Span span = transform.span;
  if (args.size() == 2 && name == "bucket") return typed(Op::Pmod, {typed(Op::Hash, {args[0]}, span), args[1]}, span);
  if (args.size() == 2 && name == "truncate") return typed(args[0]->type.is_bytes() ? "left" : "div", args, span);
  if (name.ends_with('s')) name.pop_back();
  if (args.size() != 1 || (name != "year" && name != "month" && name != "day" && name != "hour"))
    fail(span, "a partition's transform is years, months, days, hours, bucket or truncate");
  return typed("date_trunc", {literal(name, kString), args[0]}, span);
}

}  // namespace joinsim::sql
