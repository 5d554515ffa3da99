#include <algorithm>
#include <numeric>

#include "function/cast.h"
#include "function/coercion.h"
#include "function/entries.h"

// Three-valued logic, comparisons, and the functions that choose among their arguments.
namespace joinsim::entries {
namespace {

using Argument = std::function<Value(std::size_t)>;

template <bool kDecisive>
Value connect(std::size_t /*count*/, const Argument& argument) {
  Value left = argument(0);
  if (left == truth(kDecisive)) return left;
  const Value right = argument(1);
  return right == truth(kDecisive) || !is_null(left) ? right : left;
}

Value first_true_branch(std::size_t count, const Argument& argument) {
  for (std::size_t i = 0; i + 1 < count; i += 2) {
    if (is_true(argument(i))) return argument(i + 1);
  }
  return argument(count - 1);
}

Value first_present(std::size_t count, const Argument& argument) {
  for (std::size_t i = 0; i < count; ++i) {
    if (Value value = argument(i); !is_null(value)) return value;
  }
  return {};
}

template <typename Holds>
Value compared(const Invocation& call) {
  return truth(Holds()(compare(call[0], call[1]), 0));
}

Value is_between(const Invocation& call) {
  return connect<false>(2, [&](std::size_t i) {
    return is_null(call[0]) || is_null(call[i + 1]) ? Value()
                                                    : truth(compare(call[0], call[i + 1]) != (i == 0 ? -1 : 1));
  });
}

Value is_in_list(const Invocation& call) {
  if (is_null(call[0])) return {};
  const auto list = call.values.subspan(1);
  if (std::ranges::any_of(list, [&](const Value& item) { return same_value(call[0], item); })) return truth(true);
  return std::ranges::any_of(list, is_null) ? Value() : truth(false);
}

Value is_in_set(const Invocation& call) {
  const std::vector<Value>& sorted = call.items(2);
  if (std::ranges::binary_search(sorted, call[0], precedes)) return truth(true);
  return is_null(sorted.front()) ? Value() : truth(false);
}

void unify_all(std::span<const Operand> operands, Widen widen, Typing& typing, bool ansi) {
  std::vector<std::size_t> positions(operands.size());
  std::iota(positions.begin(), positions.end(), 0);
  unify(operands, positions, widen, typing, ansi);
}

void type_comparison(std::span<const Operand> operands, Typing& typing, bool ansi) {
  unify_all(operands, common_type, typing, ansi);
}

/// Without ANSI rules a boolean may equal a number (BooleanEquality).
void type_equality(std::span<const Operand> operands, Typing& typing, bool ansi) {
  for (const int i : {0, 1}) {
    if (!ansi && operands[i].type == kBoolean && operands[1 - i].type.is_numeric())
      typing.operands[i] = operands[1 - i].type;
  }
  type_comparison(operands, typing, ansi);
}

void type_list(std::span<const Operand> operands, Typing& typing, bool ansi) {
  unify_all(operands, operands[0].type.is_temporal() ? common_type : wider_type, typing, ansi);
}

void type_case(std::span<const Operand> operands, Typing& typing, bool ansi) {
  std::vector<std::size_t> results;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i % 2 == 1 || i + 1 == operands.size()) {
      results.push_back(i);
    } else if (operands[i].is_untyped || casts_implicitly(operands[i].type, kBoolean)) {
      typing.operands[i] = kBoolean;
    } else {
      throw TypeMismatch(i, "a condition");
    }
  }
  typing.result = unify(operands, results, wider_type, typing, ansi);
}

/// The two are compared in a common type, and the first keeps its own.
void type_nullif(std::span<const Operand> operands, Typing& typing, bool ansi) {
  type_comparison(operands, typing, ansi);
  if (!operands[0].is_untyped) typing.operands[0] = operands[0].type;
  typing.result = typing.operands[0];
}

Value null_if_equal(const Invocation& call) {
  return same_value(cast_value(call[0], call.types[0], call.types[1], call.ansi), call[1]) ? Value() : call[0];
}

constexpr Function comparison(std::string_view names, Op op, Evaluate evaluate, TypeRule rule = type_comparison) {
  return scalar(names, "any, any -> boolean", evaluate).typed_by(rule).known_as(op).infix();
}

constexpr std::array kLogicEntries{
    scalar("and", "boolean, boolean -> boolean").lazy(connect<false>).known_as(Op::And).infix(),
    scalar("or", "boolean, boolean -> boolean").lazy(connect<true>).known_as(Op::Or).infix(),
    scalar("not !", "boolean -> boolean", [](const Invocation& call) { return truth(!is_true(call[0])); })
        .known_as(Op::Not),
    comparison("= ==", Op::Equal, compared<std::equal_to<>>, type_equality),
    comparison("<=> equal_null", Op::NullSafeEqual, compared<std::equal_to<>>, type_equality).sees_nulls(),
    comparison("<", Op::Less, compared<std::less<>>),
    comparison("<=", Op::LessOrEqual, compared<std::less_equal<>>),
    comparison(">", Op::Greater, compared<std::greater<>>),
    comparison(">=", Op::GreaterOrEqual, compared<std::greater_equal<>>),
    scalar("isnull", "any -> boolean", [](const Invocation& call) { return truth(is_null(call[0])); })
        .sees_nulls()
        .known_as(Op::IsNull),
    scalar("isnotnull", "any -> boolean", [](const Invocation& call) { return truth(!is_null(call[0])); })
        .sees_nulls()
        .known_as(Op::IsNotNull),
    scalar("between", "any, any, any -> boolean", is_between).typed_by(type_comparison).sees_nulls(),
    scalar("in", "any, any, any... -> boolean", is_in_list).typed_by(type_list).sees_nulls().known_as(Op::In),
    scalar("<inset>", "T, array<T>, array<T> -> boolean", is_in_set).hides_null_rule().known_as(Op::InSet),
    scalar("case when", "any, any, any, any...").typed_by(type_case).lazy(first_true_branch).known_as(Op::Case),
    scalar("if", "boolean, T, T -> T").becomes(Op::Case),
    scalar("coalesce", "T, T... -> T").lazy(first_present).known_as(Op::Coalesce),
    scalar("nvl ifnull", "T, T -> T").becomes(Op::Coalesce),
    scalar("nvl2", "any, T, T -> T").lazy([](std::size_t, const Argument& argument) {
      return argument(is_null(argument(0)) ? 2 : 1);
    }),
    scalar("nullif", "any, any", null_if_equal).typed_by(type_nullif).sees_nulls(),
};

}  // namespace

std::span<const Function> logic() { return kLogicEntries; }

}  // namespace joinsim::entries
