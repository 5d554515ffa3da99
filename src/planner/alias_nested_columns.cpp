#include "planner/alias_nested_columns.h"

#include <algorithm>

#include "plan/nested.h"

namespace joinsim::planner {
namespace {

bool has_nested_column(const NodePtr& node) {
  return std::ranges::any_of(node->output, &DataType::is_nested, &Attribute::type);
}

/// The fields that some expressions take out of columns, and the columns that they read in any other way.
class FieldReads {
 public:
  explicit FieldReads(const Exprs& exprs) {
    for (const ExprPtr& expr : exprs) add(expr);
  }

  /// The fields to take out of a column; none if that would save nothing.
  [[nodiscard]] Exprs worth_taking(const Attribute& column) const {
    Exprs taken;
    if (whole_.contains(column.id)) return taken;
    int leaves = 0;
    for (const ExprPtr& field : fields_) {
      const auto is_read_too = [&](const Expr& outer) {
        return std::ranges::any_of(
            fields_, [&](const ExprPtr& other) { return !outer.args.empty() && same_expr(outer.args[0], other); });
      };
      if (part_read_by(field)->column != column || contains(field, is_read_too)) continue;
      taken.push_back(field);
      leaves += count_leaves(field->type);
    }
    return leaves < count_leaves(column.type) ? taken : Exprs();
  }

 private:
  void add(const ExprPtr& expr) {
    if (expr->calls(Op::Field) && part_read_by(expr)) {
      if (!contains_expr(fields_, expr)) fields_.push_back(expr);
    } else if (expr->is<Attribute>() || subquery_of(*expr)) {
      add_references(expr, whole_);
    } else {
      for (const ExprPtr& arg : expr->args) add(arg);
    }
  }

  Exprs fields_;
  IdSet whole_;
};

NodePtr with_fields_replaced(const NodePtr& node, const std::vector<NamedExpr>& aliases) {
  return map_expressions(node, [&](const ExprPtr& whole) {
    return transform(whole, [&](const ExprPtr& expr) {
      const auto alias = std::ranges::find_if(aliases, [&](const NamedExpr& own) { return same_expr(own.expr, expr); });
      return alias != aliases.end() ? column(alias->as) : expr;
    });
  });
}

/// `chain` is a node and those straight beneath it. The fields are taken out beneath the last of them.
NodePtr with_fields_taken_early(const std::vector<NodePtr>& chain, RuleContext& context) {
  if (std::ranges::none_of(chain.back()->children, has_nested_column)) return chain[0];
  Exprs exprs;
  for (const NodePtr& node : chain) std::ranges::copy(expressions_of(*node), std::back_inserter(exprs));
  const FieldReads reads(exprs);
  std::vector<NamedExpr> aliases;
  NodePtr result = map_children(chain.back(), [&](const NodePtr& input) {
    const std::size_t before = aliases.size();
    Project early;
    for (const Attribute& own : input->output) {
      const Exprs fields = own.type.is_nested() ? reads.worth_taking(own) : Exprs();
      if (fields.empty()) early.items.push_back({column(own), own});
      for (const ExprPtr& field : fields) {
        aliases.push_back(
            {field, {context.next_id++, "_extract_" + *as_constant<std::string>(field->args[1]), field->type}});
        early.items.push_back(aliases.back());
      }
    }
    return aliases.size() > before ? make_node(std::move(early), {input}) : input;
  });
  if (aliases.empty()) return chain[0];
  result = with_fields_replaced(result, aliases);
  for (auto node = std::next(chain.rbegin()); node != chain.rend(); ++node)
    result = with_fields_replaced(with_children(*node, {result}), aliases);
  return result;
}

/// The same field of each struct in `list`, as `field` takes out of one of them.
ExprPtr over_each(const ExprPtr& field, const ExprPtr& list) {
  if (field->is<Attribute>()) return list;
  return call(Op::Field, array_of(field->type), {over_each(field->args[0], list), field->args[1]});
}

/// The longest start of a chain of fields and subscripts that only goes from struct to struct.
ExprPtr through_structs(const ExprPtr& field) {
  if (field->is<Attribute>()) return field;
  const ExprPtr inner = through_structs(field->args[0]);
  return inner == field->args[0] && inner->type.kind == Kind::Struct ? field : inner;
}

NodePtr with_one_field_exploded(const NodePtr& project, RuleContext& context) {
  Generate generate = *project->child()->as<Generate>();
  const Expr& generator = *generate.generator;
  const bool explodes = generator.calls_named("explode") || generator.calls_named("posexplode");
  const Attribute element = generate.elements.back();
  if (!explodes || generator.args[0]->type.kind != Kind::Array || element.type.kind != Kind::Struct) return project;
  Exprs fields = FieldReads(expressions_of(*project)).worth_taking(element);
  std::ranges::transform(fields, fields.begin(), through_structs);
  fields = FieldReads(fields).worth_taking(element);
  if (fields.size() != 1) return project;

  generate.elements.back() = {context.next_id++, element.name, fields[0]->type};
  std::vector<DataType> types;
  types.reserve(generate.elements.size());
  for (const Attribute& own : generate.elements) types.push_back(own.type);
  generate.generator =
      make_expr(generator.form, with_parts(generator.type, types), {over_each(fields[0], generator.args[0])});
  const std::vector<NamedExpr> aliases{{fields[0], generate.elements.back()}};
  return with_fields_replaced(with_children(project, {with_operator(project->child(), std::move(generate))}), aliases);
}

bool lets_fields_pass(const Node& node) { return node.is<Join, Limit, Sort, Window, Exchange, Coalesce>(); }

NodePtr with_nested_aliases(const NodePtr& node, RuleContext& context) {
  if (node->is<Aggregate, Expand>()) return with_fields_taken_early({node}, context);
  if (!node->is<Project>()) return node;
  const NodePtr& child = node->child();
  if (child->is<Generate>()) {
    const NodePtr narrowed = with_one_field_exploded(node, context);
    return with_fields_taken_early({narrowed, narrowed->child()}, context);
  }
  if (child->is<Filter>() && lets_fields_pass(*child->child()))
    return with_fields_taken_early({node, child, child->child()}, context);
  return lets_fields_pass(*child) ? with_fields_taken_early({node, child}, context) : node;
}

}  // namespace

NodePtr alias_nested_columns(const NodePtr& plan, RuleContext& context) {
  if (!context.conf.get(spark::kNestedSchemaPruningEnabled)) return plan;
  return transform_down(plan, [&](const NodePtr& node) { return with_nested_aliases(node, context); });
}

}  // namespace joinsim::planner
