#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "api/fixture.h"
#include "core/random.h"

// A description is held to exec's rows on the tables that it was made from, and on larger ones of the same make.
namespace joinsim::api {
namespace {

std::int64_t picked(std::uint64_t stream, std::int64_t row, std::int64_t count) {
  return static_cast<std::int64_t>(random_bits(stream, row) % count);
}

template <typename Line>
std::string csv_of(const char* header, std::int64_t rows, Line line) {
  std::string text = fmt::format("{}\n", header);
  for (std::int64_t row = 0; row < rows; ++row) text += line(row) + '\n';
  return text;
}

/// A chain of shops over two of its calendar's twelve years. `size` multiplies the customers and the sales.
void put_chain(MemoryFiles& files, const std::string& folder, std::int64_t size) {
  static constexpr std::array kCountries{"France", "Japan", "Peru", "Kenya", "Norway", "Chile"};
  static constexpr std::array kKinds{"tea", "bread", "soap", "wine"};
  constexpr std::int64_t kFirstDay = 16'436, kFirstSale = 2922, kLines = 5, kProducts = 200;  // 2015-01-01, 2023-01-01
  const std::int64_t customers = 1500 * size, receipts = 2000 * size;
  const auto put = [&](const char* table, const std::string& text) {
    files.put(fmt::format("{}/{}.csv", folder, table), text);
  };
  put("calendar", csv_of("day_key,day,year,month,weekday", 4383, [](std::int64_t row) {
        const std::string day = format_value(kFirstDay + row, kDate);
        return fmt::format("{},{},{},{},{}", 7000 + row, day, day.substr(0, 4), std::stoi(day.substr(5, 2)), row % 7);
      }));
  put("countries", csv_of("country_id,country,is_european", 6, [](std::int64_t row) {
        return fmt::format("{},{},{}", row + 1, kCountries[row], row % 4 == 0);
      }));
  put("products", csv_of("product_id,category,is_food,price", kProducts, [](std::int64_t row) {
        return fmt::format("{},{},{},{}.5", row + 1, kKinds[row % 4], row % 4 != 2, row % 4 * 20 + picked(1, row, 10));
      }));
  put("customers", csv_of("customer_id,email,country_id", customers, [](std::int64_t row) {
        return fmt::format("{},user{}@{}.example,{}", row + 1, row, row % 3 == 0 ? "mail" : "post",
                           1 + picked(2, row, 6));
      }));
  // Nobody buys before April, one customer in ten is the till's stand-in, and a product is never twice on a receipt.
  const auto sale = [&](std::int64_t row) {
    const std::int64_t receipt = row / kLines,
                       day = kFirstSale + 365 * picked(3, receipt, 2) + 91 + picked(4, receipt, 270);
    return std::array{receipt * 3 + 1, 1 + (picked(5, receipt, kProducts) + row % kLines * 37) % kProducts,
                      picked(6, receipt, 10) == 0 ? 17 : 1 + picked(7, receipt, customers), 7000 + day};
  };
  put("sales", csv_of("receipt_id,product_id,customer_id,day_key,paid,list", receipts * kLines, [&](std::int64_t row) {
        const std::int64_t list = 10 + picked(8, row, 50);
        return fmt::format("{},{},{}", fmt::join(sale(row), ","), list - picked(9, row, 4) * 3, list);
      }));
  put("returns", csv_of("receipt_id,product_id,customer_id", receipts / 2, [&](std::int64_t row) {
        const auto returned = sale(row * 10 + picked(10, row, 10));
        return fmt::format("{},{},{}", returned[0], returned[1], returned[2]);
      }));
}

struct Chain : Fixture {
  Chain() {
    put_chain(*files, "small", 1);
    session.describe({.paths = {"small"}, .output = "chain.json"});
  }

  static Json by_path(const std::string& folder) {
    Json tables;
    for (const char* name : {"calendar", "countries", "products", "customers", "sales", "returns"})
      tables[name] = {{"path", fmt::format("{}/{}.csv", folder, name)}};
    return {{"tables", tables}};
  }

  Source job(Json scenario, const std::string& query) {
    scenario["query"] = query;
    files->put("job.json", scenario.dump());
    return {"job.json"};
  }

  advise::Answer answer(const Json& scenario, const std::string& query) {
    return session.run({job(scenario, query)}).each.at(0).answer;
  }
  double predicted(const Json& scenario, const std::string& query) {
    return answer(scenario, query).prediction.output_rows;
  }
  double executed(const Json& scenario, const std::string& query) {
    return static_cast<double>(session.exec({job(scenario, query)}).result.table.rows);
  }

  /// Within a fifth, and what chance adds to few receipts.
  void check_rows(const Json& scenario, const std::string& folder, const std::string& query) {
    const double rows = executed(by_path(folder), query), guess = predicted(scenario, query);
    CHECK_MESSAGE(std::abs(guess - rows) <= 0.2 * rows + 5 * std::sqrt(rows), query, ": ", rows, " rows, predicted ",
                  guess);
  }

  const Json described{{"include", "chain.json"}};
};

constexpr std::array kChainQueries{
    "SELECT * FROM sales JOIN calendar USING (day_key) WHERE year = 2023",
    "SELECT * FROM sales JOIN calendar USING (day_key) WHERE year = 2019",
    "SELECT * FROM sales JOIN calendar USING (day_key) WHERE year = 2024 AND month = 2",
    "SELECT * FROM sales JOIN calendar USING (day_key) WHERE year * 100 + month = 202407",
    "SELECT * FROM sales JOIN calendar USING (day_key) WHERE day >= '2024-10-01' AND weekday IN (2, 3)",
    "SELECT DISTINCT year, month FROM sales JOIN calendar USING (day_key)",
    "SELECT * FROM sales JOIN products USING (product_id) WHERE category = 'wine' AND price > 50",
    "SELECT * FROM sales JOIN products USING (product_id) WHERE category = 'soap' AND is_food",
    "SELECT * FROM sales JOIN customers USING (customer_id) JOIN countries USING (country_id) WHERE country = 'Peru'",
    "SELECT * FROM sales WHERE paid < list",
    "SELECT * FROM sales JOIN returns USING (receipt_id, product_id)",
    "SELECT * FROM sales JOIN returns USING (receipt_id, product_id, customer_id)",
    "SELECT * FROM sales LEFT ANTI JOIN returns USING (receipt_id, product_id)",
    "SELECT * FROM sales a JOIN sales b USING (receipt_id)",
    "SELECT * FROM customers WHERE customer_id IN (SELECT customer_id FROM sales JOIN calendar USING (day_key) WHERE "
    "month = 6)",
    "SELECT receipt_id, customer_id, country_id FROM sales JOIN customers USING (customer_id) GROUP BY 1, 2, 3",
    "SELECT * FROM customers a JOIN customers b USING (email)",
};

}  // namespace

TEST_CASE_FIXTURE(Chain, "a description, and a path, predict the rows that exec finds") {
  for (const char* query : kChainQueries) {
    check_rows(described, "small", query);
    check_rows(by_path("small"), "small", query);
  }
  CHECK(predicted(described,
                  "SELECT DISTINCT day_key FROM sales JOIN calendar USING (day_key) WHERE year = 2023 AND month = 6") ==
        doctest::Approx(30).epsilon(0.1));
}

TEST_CASE_FIXTURE(Chain, "a sample stands for larger tables: keys and groups grow, and categories and dates do not") {
  put_chain(*files, "large", 6);
  const Json sizes{
      {"tables", {{"customers", {{"rows", 9000}}}, {"sales", {{"scale", 6}}}, {"returns", {{"rows", "6k"}}}}}};
  Json larger = described, sampled = by_path("small");
  larger.merge_patch(sizes);
  sampled.merge_patch(sizes);
  for (const char* query : kChainQueries) check_rows(larger, "large", query);
  for (const char* query : {"SELECT DISTINCT receipt_id FROM sales", "SELECT DISTINCT day_key FROM sales",
                            "SELECT DISTINCT email FROM customers", "SELECT DISTINCT customer_id FROM sales",
                            "SELECT * FROM sales JOIN customers USING (customer_id) WHERE customer_id = 17"}) {
    check_rows(larger, "large", query);
    check_rows(sampled, "large", query);
  }
  files->put("empty.csv", "k\n");
  CHECK(refusal_of([&] {
          answer({{"tables", {{"t", {{"path", "empty.csv"}, {"rows", 10}}}}}}, "SELECT * FROM t");
        }).c_str() == doctest::Contains("it was empty when it was measured"));
  larger["tables"]["sales"]["columns"]["receipt_id"]["grows"] = false;
  CHECK(predicted(larger, "SELECT DISTINCT receipt_id FROM sales") == doctest::Approx(2000).epsilon(0.05));
}

TEST_CASE_FIXTURE(Chain, "an id of a few values in a small table is a category, however little they repeat") {
  files->put("few/shops.csv", "shop_key,market_id\n1,2\n2,8\n3,7\n4,8\n5,4\n6,2\n7,9\n8,6\n");
  std::string visits = "shop_key\n";
  for (int visit = 0; visit < 80; ++visit) visits += fmt::format("{}\n", 1 + visit % 8);
  files->put("few/visits.csv", visits);
  session.describe({.paths = {"few"}, .output = "few.json"});
  const Json larger{{"include", "few.json"}, {"tables", {{"shops", {{"rows", 800}}}}}};
  CHECK(predicted(larger, "SELECT * FROM shops WHERE market_id = 8") == doctest::Approx(200));
}

TEST_CASE_FIXTURE(Chain, "a filter on hidden text is a printed assumption, unless describe saw the query") {
  const std::string query = "SELECT * FROM customers WHERE email LIKE '%@mail.example'";
  const auto assumes_share = [&] {
    return std::ranges::any_of(answer(described, query).assumptions, [](const scenario::Assumption& assumed) {
      return std::holds_alternative<scenario::guess::FilterShare>(assumed.guess);
    });
  };
  CHECK(assumes_share());
  CHECK(predicted(described, "SELECT * FROM customers WHERE email = 'user7@post.example'") == 1);
  CHECK(predicted(described, "SELECT * FROM customers WHERE email <> 'user7@post.example'") == 1499);
  files->put("q.sql", query);
  session.describe({.paths = {"small"}, .output = "chain.json", .queries = {"q.sql"}});
  CHECK(!assumes_share());
  CHECK(predicted(described, query) == 500);
  CHECK((text_of("chain.json") + text_of("chain.measurements")).find("example") == std::string::npos);
}

TEST_CASE_FIXTURE(Chain, "a scenario may change what was measured, and exec makes rows that join") {
  Json changed = described;
  changed["tables"]["sales"]["columns"] = {{"customer_id", {{"nulls", "30%"}, {"values", {{"5", "40%"}}}}},
                                           {"paid", {{"distinct", 3}}}};
  CHECK(predicted(changed, "SELECT * FROM sales WHERE customer_id = 5") == 4000);
  CHECK(predicted(changed, "SELECT * FROM sales JOIN customers USING (customer_id)") ==
        doctest::Approx(7000).epsilon(0.02));
  CHECK(predicted(changed, "SELECT DISTINCT paid FROM sales") == 3);
  changed["tables"]["sales"]["columns"] = {{"paid", "string"}};
  CHECK(refusal_of([&] { answer(changed, "SELECT * FROM sales"); }).c_str() ==
        doctest::Contains("it was measured as int"));
  CHECK(executed(described, "SELECT * FROM sales JOIN customers USING (customer_id)") ==
        doctest::Approx(10'000).epsilon(0.02));
}

}  // namespace joinsim::api
