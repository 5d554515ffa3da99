#include <doctest/doctest.h>

#include "model/work.h"
#include "scenarios.h"

namespace joinsim {
namespace {

double calls_counted(const std::string& query, model::Cost cost, const std::vector<advise::Edit>& edits = {}) {
  double total = 0;
  for (const auto& stage : predicted(shop(query, edits)).stages) total += stage.work.at(static_cast<std::size_t>(cost));
  return total;
}

}  // namespace

TEST_CASE("a call is charged to its class on each row, unless the scenario states its time") {
  constexpr double kOrders = 2e8, kProducts = 2000;
  const std::string digests = "SELECT md5(note), sha1(upper(note)) FROM orders";
  CHECK(calls_counted(digests, model::Cost::DigestCall) == doctest::Approx(2 * kOrders));
  CHECK(calls_counted(digests, model::Cost::TextCall) == doctest::Approx(kOrders));
  CHECK(calls_counted(digests, model::Cost::PatternCall) == 0);
  CHECK(calls_counted(digests, model::Cost::DigestCall, {{"functions.md5.time_per_row", "1us"}}) ==
        doctest::Approx(kOrders));
  CHECK(calls_counted("SELECT max(md5(note)) FROM orders", model::Cost::DigestCall) == doctest::Approx(kOrders));
  CHECK(calls_counted("SELECT 1 FROM orders JOIN products ON note RLIKE string(price)", model::Cost::PatternCall) ==
        doctest::Approx(kOrders * kProducts));
}

TEST_CASE("a call is charged by what Spark does for its types, on the rows that reach it") {
  struct Case {
    const char* query;
    model::Cost cost;
    double calls_per_row;
  };
  using enum model::Cost;
  const std::vector<advise::Edit> money{
      {"tables.orders.columns.net", R"j({"type": "decimal(7,2)", "min": 1, "max": 9})j"},
      {"tables.orders.columns.gross", R"j({"type": "decimal(15,2)", "min": 1, "max": 9})j"}};
  for (const Case& test : std::vector<Case>{
           {"SELECT net + net FROM orders", DecimalCall, 0},
           {"SELECT net * gross FROM orders", DecimalCall, 1},
           {"SELECT net / gross FROM orders", DecimalDivision, 1},
           {"SELECT sum(net), avg(net) FROM orders", DecimalSum, 0},
           {"SELECT sum(gross), avg(gross) FROM orders", DecimalSum, 2},
           {"SELECT sum(net * gross), max(net * gross) FROM orders", DecimalCall, 1},
           {"SELECT note LIKE 'a%' FROM orders", PatternCall, 0},
           {"SELECT note LIKE '%a%b%' FROM orders", PatternCall, 1},
           {"SELECT sum(net) OVER (PARTITION BY product_id ORDER BY amount) FROM orders", FrameRow, 0},
           {"SELECT sum(net) OVER (PARTITION BY product_id ORDER BY amount ROWS 9 PRECEDING) FROM orders", FrameRow,
            10},
           {"SELECT sum(net) OVER (PARTITION BY product_id ORDER BY order_id RANGE 2000000 PRECEDING) FROM orders",
            FrameRow, 1000},
           {"SELECT sum(net) OVER (PARTITION BY product_id ORDER BY amount ROWS BETWEEN CURRENT ROW AND UNBOUNDED "
            "FOLLOWING) FROM orders",
            FrameRow, 50'000},
           {"SELECT CASE WHEN net > 5.00 THEN md5(note) END FROM orders", DigestCall, 0.5}}) {
    CAPTURE(std::string(test.query));
    CHECK(calls_counted(test.query, test.cost, money) / 2e8 == doctest::Approx(test.calls_per_row).epsilon(0.01));
  }
}

TEST_CASE("a sort reads whole rows only where their first keys tie") {
  const auto full_comparisons = [](const char* keys) {
    return calls_counted(std::string("SELECT * FROM orders ORDER BY ") + keys, model::Cost::Comparison);
  };
  CHECK(full_comparisons("amount, product_id") < full_comparisons("product_id, amount") / 5);
}

}  // namespace joinsim
