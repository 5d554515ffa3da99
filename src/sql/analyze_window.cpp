#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/evaluate.h"
#include "plan/print.h"
#include "sql/analyzer.h"

// Calls with OVER, and the operators that compute them (ExtractWindowExpressions).
namespace joinsim::sql {
namespace {

bool same_sort_key(const SortKey& a, const SortKey& b) {
  return same_expr(a.expr, b.expr) && a.ascending == b.ascending && a.nulls_first == b.nulls_first;
}

template <typename First, typename Second>
bool same_keys(const First& a, const Second& b) {
  return std::ranges::equal(a.partition_by, b.partition_by, same_expr) &&
         std::ranges::equal(a.order_by, b.order_by, same_sort_key);
}

bool is_same_for_all_rows(const ExprPtr& expr) { return !expr->summary.reads_columns && is_evaluable(expr); }

}  // namespace

Exprs Analyzer::WindowCall::inputs() const {
  Exprs all = args;
  all.insert(all.end(), partition_by.begin(), partition_by.end());
  std::ranges::transform(order_by, std::back_inserter(all), &SortKey::expr);
  return all;
}

ExprPtr Analyzer::window(const ast::WindowSpec& written, const ExprPtr& function, const Clause& clause) {
  const ast::WindowSpec spec = spelt_out(written, *clause.block.syntax);
  const bool needs_order = function->calls_kind(FunctionKind::Window);
  if (!needs_order && !function->calls_kind(FunctionKind::Aggregate) && !function->is<UserCall>())
    fail(spec.span, "OVER belongs after an aggregate or a window function");
  if (needs_order && spec.order_by.empty())
    fail(spec.span, fmt::format("Spark needs an ORDER BY in the window of {}()", function_name(*function)));
  if (function->is<Call>() && function->as<Call>()->distinct)
    fail(spec.span, "Spark does not allow DISTINCT over a window", "Use size(collect_set(...) OVER (...))");
  WindowCall wanted{function, function->args, resolve_all(spec.partition_by, clause)};
  std::erase_if(wanted.partition_by, is_same_for_all_rows);
  for (const auto& key : spec.order_by)
    wanted.order_by.push_back({resolve(key.expression, clause), key.ascending, key.nulls_first});
  if (function->is<Call>() && (!needs_order || function->calls_named("nth_value"))) {
    Call framed = *function->as<Call>();
    framed.frame = frame_of(spec, wanted.order_by, clause);
    wanted.call = make_expr(std::move(framed), function->type, function->args);
  }
  for (const WindowCall& other : clause.block.windows) {
    if (same_expr(other.call, wanted.call) && same_keys(other, wanted) && is_deterministic(wanted.call))
      return column(other.as);
  }
  wanted.as = named(function, "").as;
  if (function->calls(Op::RowNumber, Op::Rank, Op::DenseRank)) ranked_within_[wanted.as.id] = wanted.partition_by;
  return column(clause.block.windows.emplace_back(std::move(wanted)).as);
}

/// With the parts that it takes from named windows.
ast::WindowSpec Analyzer::spelt_out(const ast::WindowSpec& written, const ast::Select& select) const {
  ast::WindowSpec spec = written;
  for (std::size_t steps = 0; !spec.base.empty(); ++steps) {
    const auto base = std::ranges::find_if(select.windows,
                                           [&](const ast::NamedWindow& own) { return same_name(own.name, spec.base); });
    if (base == select.windows.end())
      fail(spec.span, fmt::format("there is no window '{}'", spec.base), "Define it in a WINDOW clause");
    if (steps == select.windows.size()) fail(spec.span, fmt::format("the window '{}' builds on itself", spec.base));
    if (spec.partition_by.empty()) spec.partition_by = base->spec.partition_by;
    if (spec.order_by.empty()) spec.order_by = base->spec.order_by;
    if (!spec.frame) spec.frame = base->spec.frame;
    spec.base = base->spec.base;
  }
  return spec;
}

std::optional<Frame> Analyzer::frame_of(const ast::WindowSpec& spec, const std::vector<SortKey>& order,
                                        const Clause& clause) {
  if (!spec.frame) return std::nullopt;
  Frame frame{spec.frame->is_range};
  const auto offset_of = [&](const std::optional<ast::Expression>& end) {
    return end ? resolve(*end, {"a window's frame", clause.scope, clause.block}) : nullptr;
  };
  const ExprPtr lower = offset_of(spec.frame->lower), upper = offset_of(spec.frame->upper);
  Exprs offsets;
  for (const auto& [offset, end] : {std::pair(lower, &frame.lower), std::pair(upper, &frame.upper)}) {
    const auto value = offset ? constant_value(offset, true) : std::nullopt;
    if (offset && (!value || is_null(*value) || !(offset->type.is_numeric() || offset->type.is_interval())))
      fail(spec.span, "each end of a window's frame must be a constant number or interval");
    if (offset) *end = std::int64_t{0};
    if (offset && to_number(*value, offset->type) != 0) offsets.push_back(offset);
  }
  if (frame.is_range && order.empty() && (lower || upper)) fail(spec.span, "a RANGE frame needs an ORDER BY");
  if (offsets.empty()) return frame;

  frame.offset_type = typed(Op::Coalesce, offsets, spec.span)->type;
  if (!frame.is_range && !frame.offset_type.is_integer()) fail(spec.span, "a ROWS frame counts whole rows");
  if (frame.is_range) {
    if (order.size() > 1) fail(spec.span, "a RANGE frame with an offset needs one value to order by, and no more");
    if (frame.offset_type.is_interval()) learn_type(order[0].expr, kTimestamp);
    const DataType& key = order[0].expr->type;
    const bool suits = frame.offset_type.is_interval()
                           ? key.is_temporal() || key.kind == frame.offset_type.kind
                           : key.is_numeric() || (key == kDate && frame.offset_type.is_integer());
    if (!suits) {
      fail(spec.span, fmt::format("a RANGE over a {} cannot have an offset of type {}", to_string(key),
                                  to_string(frame.offset_type)));
    }
  }
  if (frame.offset_type.is_integer()) frame.offset_type = kLong;
  const auto place = [&](const ExprPtr& offset, Value& end) {
    if (!contains_expr(offsets, offset)) return 0.0;
    end = cast_leniently(*constant_value(offset, true), offset->type, frame.offset_type);
    return to_number(*constant_value(offset, true), offset->type);
  };
  const double from = place(lower, frame.lower), to = place(upper, frame.upper);
  if (lower && upper && from > to) fail(spec.span, "the window's frame ends before it starts");
  return frame;
}

/// Whatever a window reads is first made a column. Calls with the same partitions and order share one operator.
NodePtr Analyzer::windowed(NodePtr plan, std::vector<WindowCall> calls) {
  std::vector<NamedExpr> inputs;
  const auto extract = [&](ExprPtr& expr) {
    if (expr->is<Attribute>() || is_same_for_all_rows(expr)) return;
    if (find_item(inputs, expr) == nullptr) inputs.push_back(named(expr, fmt::format("_w{}", inputs.size())));
    expr = column(find_item(inputs, expr)->as);
  };
  std::vector<Window> windows;
  for (WindowCall& call : calls) {
    std::ranges::for_each(call.args, extract);
    std::ranges::for_each(call.partition_by, extract);
    std::ranges::for_each(call.order_by, extract, &SortKey::expr);
    auto found = std::ranges::find_if(windows, [&](const Window& other) { return same_keys(other, call); });
    if (found == windows.end()) found = windows.insert(found, {call.partition_by, call.order_by});
    found->functions.push_back({with_args(call.call, call.args), call.as});
    if (std::ssize(windows) > ast::kMaxNesting)
      fail({}, fmt::format("a SELECT has more than the limit of {} different windows", ast::kMaxNesting));
  }
  plan = extended(plan, inputs);
  for (Window& window : windows) plan = make_node(std::move(window), {plan});
  return plan;
}

}  // namespace joinsim::sql
