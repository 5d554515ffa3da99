#include "sim/call_work.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace joinsim::sim {
namespace {

using model::Cost;

bool is_decimal(const ExprPtr& expr) { return expr->type.kind == Kind::Decimal; }

/// Spark's Decimal stays a long only while it adds numbers of one scale and at most 18 digits.
std::optional<Cost> cost_of_decimals(const Expr& call) {
  constexpr int kMostDigitsAveragedAsDoubles = 11;  // DecimalAggregates
  const DataType& first = call.args[0]->type;
  if (call.calls(Op::Sum)) return call.type.is_wide_decimal() ? std::optional(Cost::DecimalSum) : std::nullopt;
  if (call.calls(Op::Avg))
    return first.precision > kMostDigitsAveragedAsDoubles ? std::optional(Cost::DecimalSum) : std::nullopt;
  if (call.calls(Op::Divide, Op::Remainder, Op::Pmod)) return Cost::DecimalDivision;
  const bool are_alike = std::ranges::all_of(
      call.args, [&](const ExprPtr& arg) { return !arg->type.is_wide_decimal() && arg->type.scale == first.scale; });
  if (call.calls(Op::Multiply)) return Cost::DecimalCall;
  if (call.calls(Op::Cast))
    return call.type.kind != Kind::Decimal || !are_alike ? std::optional(Cost::DecimalCall) : std::nullopt;
  const bool computes = call.calls(Op::Add, Op::Subtract) || is_comparison(call.op());
  return computes && !are_alike ? std::optional(Cost::DecimalCall) : std::nullopt;
}

/// LikeSimplification spares a pattern with one piece of text, or with one gap, the regular expression.
Cost cost_of_like(const Expr& like) {
  const auto* pattern = as_constant<std::string>(like.args[1]);
  if (pattern == nullptr || pattern->find('_') != std::string::npos) return Cost::PatternCall;
  const auto gaps = std::ranges::count(*pattern, '%');
  if (gaps <= 1) return Cost::TextTest;
  return gaps == 2 && pattern->starts_with('%') && pattern->ends_with('%') ? Cost::TextCall : Cost::PatternCall;
}

using EntriesIn = std::function<double(const ExprPtr& list)>;
using Visit = std::function<void(const Expr&, double share)>;

/// Each test that is not a check for NULL is taken to let the same share through: a half, unless `kept` says more.
void visit_reached(const ExprPtr& expr, double share, std::optional<double> kept, const EntriesIn& entries_in,
                   const Visit& visit) {
  visit(*expr, share);
  if (expr->calls(Op::And)) {
    const Exprs parts = conjuncts(expr);
    const auto narrows = [](const ExprPtr& part) { return !part->calls(Op::IsNotNull); };
    const double rate = kept ? std::pow(*kept, 1 / std::max<double>(1, std::ranges::count_if(parts, narrows))) : 0.5;
    for (const ExprPtr& part : parts) {
      visit_reached(part, share, std::nullopt, entries_in, visit);
      share *= narrows(part) ? rate : 1;
    }
    return;
  }
  if (expr->takes_lambda()) {
    double times = entries_in(expr->args[0]);
    if (expr->calls_named("array_sort")) times *= std::log2(std::max(times, 1.0));
    // A second lambda finishes aggregate(), and runs once.
    for (const ExprPtr& arg : expr->args)
      visit_reached(arg, share * (arg->is<Lambda>() ? std::exchange(times, 1) : 1), std::nullopt, entries_in, visit);
    return;
  }
  const auto branches = static_cast<double>(expr->args.size() + 1) / 2;
  for (std::size_t i = 0; i < expr->args.size(); ++i) {
    const bool is_result = i % 2 == 1 || i + 1 == expr->args.size();
    const double of_case = is_result ? 1 / branches : 1 - static_cast<double>(i) / 2 / branches;
    visit_reached(expr->args[i], share * (expr->calls(Op::Case) ? of_case : 1), std::nullopt, entries_in, visit);
  }
}

}  // namespace

void for_each_reached(const ExprPtr& expr, std::optional<double> kept, const EntriesIn& entries_in,
                      const Visit& visit) {
  visit_reached(expr, 1, kept, entries_in, visit);
}

std::optional<model::Cost> cost_of_call(const Expr& call) {
  switch (call.function()->effort) {
    case Effort::Plain: break;
    case Effort::Text: return Cost::TextCall;
    case Effort::Calendar: return Cost::CalendarCall;
    case Effort::Pattern: return Cost::PatternCall;
    case Effort::Parse: return Cost::ParseCall;
    case Effort::Digest: return Cost::DigestCall;
  }
  if (call.calls(Op::Like)) return cost_of_like(call);
  if (std::ranges::any_of(call.args, is_decimal)) return cost_of_decimals(call);
  const bool compares = is_comparison(call.op()) || call.calls(Op::In, Op::InSet);
  return compares && call.args[0]->type.is_string() ? std::optional(Cost::TextTest) : std::nullopt;
}

}  // namespace joinsim::sim
