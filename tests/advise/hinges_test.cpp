#include <doctest/doctest.h>

#include "advise/alternatives.h"
#include "report/answers.h"
#include "report/verdict.h"
#include "report/words.h"
#include "scenarios.h"

namespace joinsim::advise {
namespace {

constexpr const char* kUnmatched =
    "SELECT order_id FROM orders o LEFT ANTI JOIN customers c ON o.buyer = c.customer_id";

/// How the answer hangs on the key, in words; empty if it does not.
std::string hinge_on(const std::string& key, const Answer& answer) {
  for (const Hinge& hinge : answer.hinges) {
    if (answer.assumptions[hinge.assumption].key == key) return report::words(hinge);
  }
  return "";
}

}  // namespace

TEST_CASE("a guess that decides the answer is named, with what it would turn into") {
  struct Case {
    scenario::Document document;
    const char *key, *says;
  };
  const Edit buyer{"tables.orders.columns.buyer", "bigint"}, kind{"tables.orders.columns.kind", "string"};
  for (const Case& test :
       std::vector<Case>{{shop("SELECT * FROM orders JOIN customers USING (customer_id)",
                               {{"strategy", "broadcast"}, {"spark.driver.memory", "null"}}),
                          "spark.driver.memory", "at 2 GiB it succeeds"},
                         {shop(kUnmatched, {buyer}), "tables.orders.columns.buyer", "that leaves join 1 with no rows"},
                         {shop("SELECT count(*) FROM (" + std::string(kUnmatched) + ")", {buyer}),
                          "tables.orders.columns.buyer", "that leaves join 1 with no rows"},
                         {shop("SELECT order_id FROM orders WHERE kind < ''", {kind}), "tables.orders.columns.kind",
                          "that leaves a filter with no rows"},
                         {shop("SELECT kind, sum(amount) FROM orders GROUP BY kind", {kind}),
                          "tables.orders.columns.kind", "at 200M distinct values the query gives 126M rows, not 1,000"},
                         {shop("SELECT name FROM customers JOIN orders USING (customer_id) WHERE is_fraud(name)"),
                          "filters", "at 1% the plan is BroadcastHashJoin"}}) {
    CAPTURE(test.document.json()["query"].dump());
    CHECK(hinge_on(test.key, run(test.document, {})) == test.says);
  }
}

TEST_CASE("an answer that rests on no guess has no proviso") {
  for (const char* query :
       {"SELECT * FROM orders JOIN products USING (product_id)", "SELECT kind FROM orders WHERE product_id > 5000",
        "SELECT kind FROM orders LEFT ANTI JOIN products USING (product_id)"}) {
    CAPTURE(std::string(query));
    CHECK(run(shop(query, {{"tables.orders.columns.kind", "string"}}), {}).hinges.empty());
  }
}

TEST_CASE("every format of every verdict names the key that corrects the guess") {
  const auto document = shop(kUnmatched, {{"tables.orders.columns.buyer", "bigint"}});
  const std::string key = "tables.orders.columns.buyer";
  const Answer answer = run(document, {});
  CHECK(report::verdict_text(answer).find("with no rows, if an assumption holds") != std::string::npos);
  CHECK((*report::run_report(answer).json)["verdict_depends_on"] == TestJson::array({key}));
  CHECK(report::render(report::run_report(answer), {report::Format::Csv}).ends_with(key + '\n'));
  for (const report::Report& page :
       {report::run_report(answer), report::explain_report(explain(document, {}), report::ExplainMode::Simple),
        report::compare_report(compare_strategies(document, 0, {})), report::tune_report(tune(document, {}, {}))}) {
    CAPTURE(page.page.title);
    CHECK(std::get<report::Verdict>(page.page.blocks.at(0)).tone == report::Tone::Caution);
    CHECK(std::get<report::Paragraph>(page.page.blocks.at(1)).text.ends_with("set " + key + '.'));
  }
}

TEST_CASE("each value that is tried for a key can be set, and takes the guess's place") {
  const Context context;
  Evaluator evaluator(context);
  int tried = 0;
  for (const char* tables : {R"({"a": {"size": "1GB"}, "b": {"size": "8MB"}})",
                             R"({"a": {"size": "1GB", "more_columns": 3}, "b": {"rows": 1e6, "more_columns": 3}})"}) {
    const scenario::Document document(
        TestJson{{"tables", TestJson::parse(tables)}, {"query", "SELECT * FROM a JOIN b ON a.k = b.k"}});
    const Trial trial = evaluator.simulate(document);
    for (const scenario::Assumption& assumption : trial.assumptions()) {
      for (const Alternative& alternative : alternatives_to(assumption, trial)) {
        CAPTURE(assumption.key);
        const auto after = evaluator.simulate(document.with(assumption.key, std::get<std::string>(alternative.how)));
        CHECK(std::ranges::count(after.assumptions(), assumption.key, &scenario::Assumption::key) == 0);
        ++tried;
      }
    }
  }
  CHECK(tried > 12);
}

}  // namespace joinsim::advise
