#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "plan/labels.h"
#include "plan/print.h"

// Spark's canonical form of a plan, by which it finds work that it has already done.
namespace joinsim {
namespace {

/// What sets an operator apart, besides its name, its output and its expressions.
std::string settings_text(const Operator& op) {
  const auto directions = [](const std::vector<SortKey>& keys) {
    return joined(keys, ",",
                  [](const SortKey& key) { return fmt::format("{:d}{:d}", key.ascending, key.nulls_first); });
  };
  return match<std::string>(
      op, [](const Join& join) { return to_string(join.type, join.is_single); },
      [](const Exchange& exchange) {
        return fmt::format("{} {}", fmt::underlying(exchange.partitioning.scheme), exchange.partitioning.count);
      },
      [&](const Limit& limit) { return fmt::format("{} {} {}", limit.rows, limit.offset, directions(limit.order)); },
      [](const Sequence& range) {
        return fmt::format("{} {} {} {}", range.start, range.end, range.step, range.partitions);
      },
      [](const Values& values) {
        std::string cells = std::to_string(values.rows->size());
        for (const std::vector<Value>& row : *values.rows) {
          for (std::size_t i = 0; i < row.size(); ++i) cells += "," + to_sql(literal(row[i], values.output[i].type));
        }
        return cells;
      },
      [&](const GroupLimit& limit) { return fmt::format("{} {}", limit.rows, directions(limit.order_by)); },
      [&](const Sort& sort) { return directions(sort.keys); },
      [&](const Window& window) { return directions(window.order_by); },
      [](const Aggregate& aggregate) { return std::to_string(fmt::underlying(aggregate.mode)); },
      [](const Generate& generate) { return generate.outer ? "outer" : ""; },
      [](const Coalesce& coalesce) { return std::to_string(coalesce.partitions); },
      [](const OneOf<Scan, Filter, Project, Expand, Union, PythonEval, Write, Opaque, Empty, Hint, Broadcast,
                     QueryStage, ShuffleRead, Planned> auto&) { return ""; });
}

class CanonicalForm {
 public:
  /// Equal stages have one id, which stands for all that is in them unless it is to be `spelt_out`.
  explicit CanonicalForm(bool spelt_out) : spelt_out_(spelt_out) {}

  void append(const Node& node, std::string& text) {
    if (spelt_out_ && node.is<QueryStage, ShuffleRead, Broadcast>()) return append(*node.child(), text);
    if (const auto* stage = node.as<QueryStage>()) {
      text += fmt::format("stage {}", stage->id);
    } else {
      for (const auto& child : node.children) append(*child, text);
      text += fmt::format("{}/{}", node_name(node), node.children.size());
      if (node.is<Scan>() && node.as<Scan>()->found) text += " touched";
    }
    for (const auto& attribute : node.output) {
      if (node.is<Scan>()) text += attribute.name;
      text += name_of(attribute);
    }
    for (const auto& expr : expressions_of(node)) text.append(";").append(text_of(expr));
    const auto* aggregate = node.as<Aggregate>();
    const bool is_logged_result =
        aggregate != nullptr && aggregate->is_logged && aggregate->mode == Aggregate::Mode::Final;
    // A log shows which parts Spark found to be the same, and gives those one number.
    if (node.is<Scan, Filter, Opaque>() || is_logged_result) text += label_of(node);
    text.append(settings_text(node.op)).append("\n");
  }

 private:
  std::string name_of(const Attribute& column) {
    return "#" + std::to_string(numbers_.try_emplace(column.id, numbers_.size()).first->second);
  }

  std::string list_of(const Exprs& exprs, std::size_t ordered) {
    std::vector<std::string> parts;
    parts.reserve(exprs.size());
    for (const ExprPtr& expr : exprs) parts.push_back(text_of(expr));
    std::sort(parts.begin() + static_cast<std::ptrdiff_t>(std::min(ordered, parts.size())), parts.end());
    return fmt::format("({})", joined(parts, ","));
  }

  std::string text_of_call(const ExprPtr& expr) {
    const Call& call = *expr->as<Call>();
    const Exprs& args = expr->args;
    if (expr->calls(Op::And)) return "and" + list_of(conjuncts(expr), 0);
    if (expr->calls(Op::Or)) return "or" + list_of(disjuncts(expr), 0);
    if (expr->calls(Op::Greater, Op::GreaterOrEqual))
      return text_of(predicate(mirrored(expr->op()), {args[1], args[0]}));
    if (expr->calls(Op::InSet)) return "inset" + list_of({args[0], args[2]}, 2);
    const bool is_unordered = expr->calls(Op::Equal, Op::NullSafeEqual, Op::Add, Op::Multiply);
    std::string text(call.function->name());
    if (!call.function->is_infix) text += to_string(expr->type);
    if (call.distinct) text += " distinct";
    if (const auto& frame = call.frame) {
      text += fmt::format(" {} {} {}", frame->is_range, end_text(frame->lower, frame->offset_type),
                          end_text(frame->upper, frame->offset_type));
    }
    return text + list_of(args, is_unordered ? 0 : expr->calls(Op::In) ? 1 : args.size());
  }

  static std::string end_text(const Value& offset, const DataType& type) {
    if (is_null(offset)) return "unbounded";
    return same_value(offset, std::int64_t{0}) ? "0" : format_value(offset, type);
  }

  std::string text_of(const ExprPtr& expr) {
    const auto arguments = [&] { return list_of(expr->args, expr->args.size()); };
    return match<std::string>(
        // As SQL, since a plan does not show where one string ends and the next begins.
        expr->form, [&](const Literal&) { return to_sql(expr) + to_string(expr->type); },
        [&](const Attribute& column) { return name_of(column); }, [&](const Call&) { return text_of_call(expr); },
        [&](const UserCall& call) { return call.name + arguments(); },
        [&](const Lambda& lambda) {
          const std::string parameters = list_of(columns(lambda.parameters), lambda.parameters.size());
          return parameters + "->" + arguments();
        },
        [&](const LambdaVariable& own) { return name_of(own.variable); },
        [&](const OuterReference& own) { return "outer" + name_of(own.column); },
        [&](const Subquery& subquery) {
          std::string text = fmt::format("subquery {} {} ", fmt::underlying(subquery.kind), subquery.column);
          CanonicalForm(true).append(*subquery.plan, text);
          return text + arguments();
        },
        [&](const RuntimeFilter& filter) {
          // Its plan is the same whether or not the join that shares it has started.
          CanonicalForm own(true);
          std::string text = fmt::format("filter {} {} ", fmt::underlying(filter.method), text_of(expr->args[0]));
          own.append(*filter.source, text);
          return text + own.text_of(expr->args[1]);
        });
  }

  bool spelt_out_;
  std::unordered_map<int, std::size_t> numbers_;
};

}  // namespace

std::string canonical_string(const NodePtr& plan) {
  std::string text;
  CanonicalForm(false).append(*plan, text);
  return text;
}

}  // namespace joinsim
