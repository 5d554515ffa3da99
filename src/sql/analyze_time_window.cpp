#include <fmt/format.h>

#include <algorithm>

#include "core/interval.h"
#include "core/text.h"
#include "sql/analyzer.h"

// window(time, '1 hour') in GROUP BY or SELECT, which adds a column named `window` to the rows (TimeWindowing).
// session_window() gets its column in the same way, and its sessions are left to the guess about an opaque call.
namespace joinsim::sql {
namespace {

const ast::Expression* time_window_in(const ast::Expression& syntax) {
  if (syntax.form == ast::Expression::Form::Call &&
      (same_name(syntax.path.back(), "window") || same_name(syntax.path.back(), "session_window")))
    return &syntax;
  for (const ast::Expression& arg : syntax.args) {
    if (const ast::Expression* found = time_window_in(arg)) return found;
  }
  return nullptr;
}

/// 0 unless it is a constant length of time.
std::int64_t micros_in(const ExprPtr& duration) {
  if (const auto* amount = as_constant<std::int64_t>(duration))
    return duration->type.kind == Kind::Interval ? *amount : 0;
  const auto* text = as_constant<std::string>(duration);
  const auto interval = text != nullptr ? parse_interval_units(*text) : std::nullopt;
  return interval && interval->type.kind == Kind::Interval ? interval->amount : 0;
}

}  // namespace

/// Where windows overlap, a row is copied for each that holds it.
void Analyzer::add_time_window(Scope& from, Block& block) {
  const ast::Expression* syntax = nullptr;
  for (const ast::Expression& key : block.syntax->group_by) syntax = syntax != nullptr ? syntax : time_window_in(key);
  for (const auto& item : block.syntax->items) syntax = syntax != nullptr ? syntax : time_window_in(item.expression);
  if (syntax == nullptr) return;
  const ast::Span span = syntax->span;
  const ExprPtr call = resolve(*syntax, {"window()", from, block});
  if (!call->is<Call>()) return;
  const ExprPtr& time = call->args[0];
  const Attribute window = new_attribute(lower(syntax->path.back()), call->type);
  block.time_window = {call, window};
  from.columns.push_back({"", window});
  from.plan = filtered({predicate(Op::IsNotNull, {time})}, from.plan);
  const std::int64_t length = micros_in(call->args[1]),
                     slide = call->args.size() > 2 ? micros_in(call->args[2]) : length;
  if (slide == length) {
    from.plan = extended(from.plan, {block.time_window});
    return;
  }
  constexpr std::int64_t kMostOverlaps = 1440;
  if (slide <= 0 || slide > length)
    fail(span, "a window must slide by a constant time, and by no more than its length");
  if (length / slide > kMostOverlaps)
    fail(span, fmt::format("more than the limit of {} windows overlap", kMostOverlaps));

  Exprs args = call->args;
  args[1] = args[2];
  const auto part = [&](const ExprPtr& whole, const char* name) {
    return typed(Op::Field, {whole, literal(std::string(name), kString)}, span);
  };
  const NamedExpr latest = named(part(with_args(call, args), "start"), "");
  const auto shifted = [&](std::int64_t micros) {
    return typed(Op::Add, {column(latest.as), literal(micros, kDayToSecond)}, span);
  };
  Expand expand{.output = from.plan->output};
  for (std::int64_t copy = 0; copy <= (length - 1) / slide; ++copy) {
    expand.projections.push_back(columns(expand.output));
    expand.projections.back().push_back(typed("named_struct",
                                              {literal(std::string("start"), kString), shifted(-copy * slide),
                                               literal(std::string("end"), kString), shifted(length - copy * slide)},
                                              span));
  }
  expand.output.push_back(window);
  from.plan = make_node(std::move(expand), {extended(from.plan, {latest})});
  if (length % slide != 0)
    from.plan = filtered({typed(Op::Less, {time, part(column(window), "end")}, span)}, from.plan);
}

}  // namespace joinsim::sql
