#include <doctest/doctest.h>

#include "bounds.h"
#include "core/error.h"
#include "plan_lines.h"
#include "run_file.h"

// A runner that passed everything would hide every other fault, so it has tests of its own.
namespace joinsim::cases {
namespace {

const std::string kOneCase = R"(scenario {"tables": {"t": {"columns": {"k": "int"}, "data": [[1], [2]]}}}
case keys
query SELECT k FROM t ORDER BY k
)";

FileResult result_of(const std::string& expectations) { return run_cases(kOneCase + expectations, {}); }

}  // namespace

TEST_CASE("a wrong expectation of any kind fails on its own line") {
  for (const std::string wrong :
       {"rows 1", "rows", "ordered-rows\n  2\n  1", "columns k bigint", "predict output_rows 3..", "predict", "error x",
        "exec-error x", "rows-agree 0.5", "analyzed x", "optimized x", "initial x", "final x", "reasons x", "notes x",
        "aqe-notes x", "warnings x", "rose 1", "rose 1\nmiss a misspelt keyword"}) {
    CAPTURE(wrong);
    const FileResult result = result_of(wrong);
    REQUIRE(result.failures.size() == 1);
    CHECK(result.failures[0].line == 4);
    CHECK(result.failures[0].text.starts_with("keys: "));
  }
  CHECK(result_of("rows\n  2\n  1\nrows-agree 1\npredict outcome ok").failures.empty());
}

TEST_CASE("a known miss fails once it holds") {
  CHECK(result_of("columns k bigint\nmiss why").failures.empty());
  CHECK(result_of("columns k int\nmiss why").failures.size() == 1);
}

TEST_CASE("approving rewrites plans and notes, and leaves rows, bounds, misses and comments") {
  const std::string kept = "# why\nrows 7\npredict output_rows 7\noptimized Spark's\nmiss why\n";
  const std::string approved = result_of("notes\n  old\n  lines\n" + kept + "initial\n").approved_text;
  CHECK(approved.starts_with(kOneCase + "notes (none)\n" + kept + "initial"));
  CHECK(run_cases(approved, {}).failures.size() == 2);
}

TEST_CASE("a malformed file is refused") {
  for (const char* text : {"", "miss why", "rows 1\nmiss", "rows 1\ncase keys\nrows 1", "set nothing\nrows 1"})
    CHECK_THROWS_AS(result_of(text), InputError);
}

TEST_CASE("a bound is a range, a value or a part of the text") {
  const Json answer = Json::parse(R"({"bytes": 2048, "plan": {"joins": ["SortMergeJoin"]}})");
  for (const char* kept : {"bytes 2KiB", "bytes 2k..", "bytes ..2048", "plan.joins.0 SortMergeJoin", "plan has Merge"})
    CHECK(!breach_of(kept, answer));
  for (const char* broken : {"bytes 2k", "bytes 3k..", "bytes 1..2", "plan.joins.1 x", "plan lacks Merge"})
    CHECK(breach_of(broken, answer));
}

TEST_CASE("plans keep ids only where names clash") {
  CHECK(plan_lines("Join (k#40L = k#7L)\n+- [k#7L, v#8]\n") == Lines{"Join (k#2 = k#1)", "+- [k#1, v]"});
}

}  // namespace joinsim::cases
