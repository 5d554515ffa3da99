#include <doctest/doctest.h>

#include "report/words.h"
#include "scenarios.h"

namespace joinsim::advise {
namespace {

struct FaultyJob {
  const char* query;
  std::vector<Edit> edits;
  const char *kind, *cause;  // the finding's kind, and a part of its text
  const char* fix;           // a part of the fix, if one saves time
};

std::vector<FaultyJob> faulty_jobs() {
  const Edit hot_key{"tables.orders.columns.customer_id.values", R"({"7": 0.5})"},
      null_keys{"tables.orders.columns.customer_id.nulls", "0.5"};
  return {
      {"SELECT lag(amount) OVER (PARTITION BY customer_id ORDER BY order_id) FROM orders",
       {null_keys},
       "skewed stage",
       "its window sends all rows whose `customer_id` is NULL to one task",
       nullptr},
      {"SELECT rank() OVER (ORDER BY amount) FROM orders", {}, "skewed stage", "every row to one task", nullptr},
      {"SELECT note, sum(amount) OVER (PARTITION BY customer_id) FROM orders",
       {hot_key},
       "skewed stage",
       "its window sends all rows with the same `customer_id`",
       "GROUP BY customer_id"},
      {"SELECT product_id % 2, slow(max(note)) FROM orders GROUP BY 1",
       {{"functions.slow.time_per_row", "60s"}},
       "skewed stage",
       "its aggregate sends all rows with the same",
       nullptr},
      {"CREATE TABLE t USING parquet PARTITIONED BY (product_id) AS SELECT /*+ REPARTITION(product_id) */ * FROM "
       "orders",
       {{"tables.orders.columns.product_id.distinct", "3"}},
       "skewed stage",
       "the shuffle before its write",
       "REBALANCE(product_id)"},
      {"SELECT slow(price) FROM products",
       {{"functions.slow.time_per_row", "0.1"}},
       "few tasks",
       "the files of products make only 1 task for 40 slots",
       "REPARTITION(40)"},
      {"SELECT * FROM orders JOIN customers USING (customer_id)",
       {{"spark.sql.shuffle.partitions", "4"}},
       "few tasks",
       "only 4 tasks for 40 slots",
       "spark.sql.shuffle.partitions=40"},
      {"SELECT slow(amount) FROM orders",
       {{"functions.slow.time_per_row", "10us"}, {"cluster.stragglers", R"({"tasks": 0.05, "slowdown": 30})"}},
       "slow tasks",
       "against a median of",
       "spark.speculation=true"},
      {"SELECT a.name FROM customers a JOIN customers b ON a.segment = b.segment AND (a.customer_id = b.customer_id OR "
       "a.score = b.score)",
       {{"tables.customers.columns.score.distinct", "1e8"}},
       "weak keys",
       "on every pair of rows whose keys are equal",
       "UNION ALL"},
      {"SELECT slow(amount) FROM orders",
       {{"functions.slow.time_per_row", "100us"}},
       "bottleneck",
       "the largest part of its tasks' time",
       nullptr},
      {"CREATE TABLE t USING parquet PARTITIONED BY (product_id) AS SELECT * FROM orders",
       {},
       "small files",
       "The query writes",
       "REBALANCE(product_id)"},
      {"SELECT sum(amount) FROM orders",
       {{"tables.orders.files", "300000"}},
       "small files",
       "orders lies in",
       "Compact"}};
}

}  // namespace

TEST_CASE("a stage that holds a job up is named with its cause, whether or not there is a fix") {
  for (const FaultyJob& job : faulty_jobs()) {
    INFO(std::string(job.query), ": ", std::string(job.kind));
    const Answer answer = run(shop(job.query, job.edits), {});
    const auto finding =
        std::ranges::find(answer.findings, job.kind, [](const Finding& found) { return report::words(found).kind; });
    CHECK(finding != answer.findings.end());
    if (finding == answer.findings.end()) continue;
    const report::FindingWords words = report::words(*finding);
    CHECK(words.text.c_str() == doctest::Contains(job.cause));
    CHECK(finding->fix.seconds_after.has_value() == (job.fix != nullptr));
    if (job.fix != nullptr) CHECK(words.fix.c_str() == doctest::Contains(job.fix));
    if (!finding->fix.query.empty())
      CHECK(predicted(shop(finding->fix.query, job.edits)).seconds == finding->fix.seconds_after);
  }
}

TEST_CASE("the fix for low headroom always adds room") {
  const auto fullest = [](const sim::Prediction& prediction, sim::Resource what) {
    const auto margin = std::ranges::find(prediction.margins, what, &sim::Margin::what);
    return margin->used / margin->limit;
  };
  const auto roomy =
      shop("SELECT /*+ BROADCAST(c) */ * FROM orders JOIN customers c USING (customer_id) ORDER BY note");
  int tried = 0;
  for (const sim::Margin& margin : predicted(roomy).margins) {
    if (margin.setting != "spark.driver.maxResultSize" && margin.setting != "spark.driver.memory" &&
        margin.setting != "cluster.disk_space")
      continue;
    for (const double room : {1.02, 1.1, 1.2, 1.3, 1.5}) {
      const auto tight =
          roomy.with(margin.setting, std::to_string(std::llround(Bytes(margin.used) * room / MiB)) + "m");
      const Answer answer = run(tight, {});
      for (const Finding& finding : answer.findings) {
        const auto* low = std::get_if<symptom::LittleHeadroom>(&finding.symptom);
        if (low == nullptr) continue;
        ++tried;
        const sim::Prediction after = predicted(tight.with(low->margin.setting, low->margin.safe_value));
        CHECK_MESSAGE(fullest(after, low->margin.what) <= 0.8, margin.setting, " with room of ", room);
      }
    }
  }
  CHECK(tried >= 6);
}

}  // namespace joinsim::advise
