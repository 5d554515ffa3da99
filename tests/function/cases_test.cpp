#include "cases.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "core/text.h"
#include "exec/executor.h"
#include "function/unmatched.h"
#include "prepare/prepare.h"
#include "scenario/document.h"

namespace joinsim {
namespace {

using CaseJson = nlohmann::ordered_json;

template <typename Columns>
std::string written_types(const Columns& columns) {
  std::string types = joined(columns, ", ", [](const auto& column) { return to_string(column.type); });
  std::erase(types, '`');
  return types;
}

/// As tools/spark/function_cases.py writes Spark's.
std::string written_answer(const data::Table& table) {
  CaseJson rows = CaseJson::array();
  for (std::size_t row = 0; row < table.rows; ++row) {
    rows.push_back(CaseJson::array());
    for (const data::Column& column : table.columns)
      rows.back().push_back(column.is_null(row) ? CaseJson() : CaseJson(format_value(column.at(row), column.type)));
  }
  const CaseJson& value = table.rows == 1 && table.columns.size() == 1 ? rows[0][0] : rows;

  return value.dump(-1, ' ', false, CaseJson::error_handler_t::replace) + " " + written_types(table.columns);
}

struct Outcome {
  enum class End : std::uint8_t { Answered, Rejected, Failed, Refused };
  End end;
  std::string text;  // the answer, or the error

  /// Spark rejects some constants at once that joinsim fails on only when it evaluates them.
  [[nodiscard]] bool agrees_with(const std::string& expected) const {
    const bool names_error =
        end == End::Failed && text.ends_with("fails with " + expected.substr(expected.find(' ') + 1));
    if (expected.starts_with("rejected ")) return end == End::Rejected || names_error;
    return expected.starts_with("fails ") ? names_error : end == End::Answered && text == expected;
  }
};

Outcome outcome_of(const FunctionCase& each, std::set<const Function*>& called) {
  const CaseJson conf{{"spark.sql.ansi.enabled", each.setting("ansi", "true")},
                      {"spark.sql.session.timeZone", each.setting("zone", "UTC")}};
  const scenario::Document document(
      CaseJson{{"conf", conf},
               {"tables", {{"one_row", {{"rows", 1}, {"columns", {{"unused", {{"type", "int"}}}}}}}}},
               {"query", each.query()}});
  auto end = Outcome::End::Rejected;
  try {
    const prepare::Prepared prepared = prepare::prepare(document.load());
    if (each.setting("check") == "type" && prepared.analysis.warnings.empty())
      return {Outcome::End::Answered, written_types(prepared.analysis.plan->output)};
    const NodePtr plan = prepare::initial_plan(prepared);
    exec::check_executable(plan);  // A call whose types do not suit is planned as an unknown function.
    end = Outcome::End::Failed;
    const data::Table table = exec::execute(prepared.scenario, plan).table;
    for_each_node(prepared.analysis.plan, [&](const NodePtr& node) {
      for (const ExprPtr& expr : expressions_of(*node))
        for_each_part(expr, [&](const Expr& part) { called.insert(part.function()); });
    });
    return {Outcome::End::Answered, written_answer(table)};
  } catch (const Unmatched& error) {
    return {Outcome::End::Refused, error.what()};
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::size_t named = message.rfind("fails with ");
    return {end, message.substr(
                     0, named == std::string::npos ? message.find('\n') : message.find_first_of(" .\n", named + 11))};
  } catch (const std::exception& fault) {
    FAIL_CHECK(each.place << ": " << each.columns << " throws " << std::string(fault.what()));
    return {Outcome::End::Refused, fault.what()};
  }
}

}  // namespace

TEST_CASE("each case gives what real Spark gave, and each evaluator has a case") {
  std::set<const Function*> called;
  for (const FunctionCase& each : function_cases()) {
    REQUIRE_MESSAGE(!each.expected.empty(), each.place << ": run tools/spark/function_cases.py");
    const Outcome outcome = outcome_of(each, called);
    const std::string known = each.setting("known");
    const bool is_as_listed = known == "refused"   ? outcome.end == Outcome::End::Refused
                              : known == "differs" ? !outcome.agrees_with(each.expected)
                                                   : outcome.agrees_with(each.expected);
    CHECK_MESSAGE(is_as_listed, each.place << ": " << each.columns << (known.empty() ? "" : " is listed as " + known)
                                           << "\n  Spark:   " << each.expected << "\n  joinsim: " << outcome.text);
  }
  for (const Function* function : all_functions()) {
    // No expression gives these two: the optimiser makes one, and a recursion's plan the other.
    const bool is_internal = function->op == Op::InSet || function->name() == "<refuse_rows>";
    const bool is_tested = called.contains(function) || !function->has_evaluator() || is_internal;
    CHECK_MESSAGE(is_tested, function->name() << " has no case");
  }
}

}  // namespace joinsim
