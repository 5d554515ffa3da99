#include "planner/prune_schemas.h"

#include <algorithm>
#include <map>

#include "plan/nested.h"

namespace joinsim::planner {
namespace {

/// The parts of a value that are read. One that has none is read whole.
struct PartsRead {
  bool is_whole = false;
  std::map<std::size_t, PartsRead> parts;

  [[nodiscard]] DataType of(const DataType& type) const {
    if (is_whole || parts.empty()) return type;
    if (type.kind == Kind::Array) return array_of(parts.at(0).of(type.part(0)));
    if (type.kind == Kind::Map) return map_of(type.part(0), parts.at(1).of(type.part(1)));
    std::vector<StructField> fields;
    fields.reserve(parts.size());
    for (const auto& [position, part] : parts)
      fields.push_back({type.fields()[position].name, part.of(type.part(position))});
    return struct_of(std::move(fields));
  }
};

/// Any of a value's parts shows whether it is NULL.
void add_parts_read(const ExprPtr& expr, std::map<int, PartsRead>& columns, bool only_if_null = false) {
  if (const auto part = part_read_by(expr)) {
    PartsRead* read = &columns[part->column.id];
    for (const std::size_t position : part->path) read = &read->parts[position];
    read->is_whole |= !only_if_null;
    return;
  }
  for (const ExprPtr& arg : expr->args) add_parts_read(arg, columns, expr->calls(Op::IsNull, Op::IsNotNull));
}

/// What a Project reads from, past a Filter.
const NodePtr& source_of(const Node& project) {
  return project.child()->is<Filter>() ? project.child()->child() : project.child();
}

NodePtr with_source(const NodePtr& project, Operator op) {
  const NodePtr source = with_operator(source_of(*project), std::move(op));
  const NodePtr child = project->child()->is<Filter>() ? with_children(project->child(), {source}) : source;
  return child->output == project->output ? child : with_children(project, {child});
}

Exprs expressions_above_source(const Node& project) {
  Exprs exprs = expressions_of(project);
  if (const auto* filter = project.child()->as<Filter>()) exprs.push_back(filter->condition);
  return exprs;
}

NodePtr with_pruned_scan(const NodePtr& project) {
  const auto* scan = source_of(*project)->as<Scan>();
  if (scan == nullptr || scan->table->is_values) return project;
  const std::string& format = scan->table->format;
  if (format != "parquet" && format != "orc" && !is_lake_format(format)) return project;
  std::map<int, PartsRead> columns;
  for (const ExprPtr& expr : expressions_above_source(*project)) add_parts_read(expr, columns);
  Scan lean = *scan;
  lean.pruned_columns.clear();
  for (const Attribute& own : scan->all_columns) {
    if (DataType type = columns[own.id].of(own.type); type != own.type)
      lean.pruned_columns.push_back({own.id, own.name, std::move(type)});
  }
  return lean.pruned_columns.empty() ? project : with_source(project, std::move(lean));
}

NodePtr without_exploded_columns(const NodePtr& project) {
  const Generate& before = *source_of(*project)->as<Generate>();
  Generate lean = before;
  add_references(lean.generator, lean.unrequired);
  for (const Attribute& read : referenced(expressions_above_source(*project))) lean.unrequired.erase(read.id);
  return lean.unrequired == before.unrequired ? project : with_source(project, std::move(lean));
}

}  // namespace

NodePtr prune_schemas(const NodePtr& plan, RuleContext& context) {
  const bool prunes_fields = context.conf.get(spark::kNestedSchemaPruningEnabled);
  return transform_up(plan, [&](const NodePtr& node) {
    if (!node->is<Project>()) return node;
    if (source_of(*node)->is<Generate>()) return without_exploded_columns(node);
    return prunes_fields ? with_pruned_scan(node) : node;
  });
}

}  // namespace joinsim::planner
