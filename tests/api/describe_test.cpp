#include <doctest/doctest.h>
#include <fmt/format.h>

#include "fixture.h"
#include "report/describe_report.h"

namespace joinsim::api {
namespace {

struct Shop : Fixture {
  Shop() {
    std::string customers = "id,name,email,country\n", orders = "id,customer_id,email,status\n";
    for (int i = 1; i <= 12; ++i)
      customers += fmt::format("{0},Xiomara{0},xo{0}@example.org,{1}\n", i, i % 2 == 0 ? "Chad" : "Peru");
    for (int i = 1; i <= 600; ++i)
      orders += fmt::format("{0},{1},xo{1}@example.org,{2}\n", i, i % 12 + 1, i % 3 == 0 ? "open" : "shipped");
    files->put("shop/customers.csv", customers);
    files->put("shop/orders.csv", orders);
    files->put("sql/join.sql",
               "SELECT o.id FROM orders o JOIN customers c ON o.customer_id = c.id WHERE country = 'Chad'");
    files->put("sql/broken.sql", "SELECT * FROM orders WHERE email = 'xo1@example.org' AND");
  }

  /// Both files and the report.
  std::string all_output(const DescribeRequest& request) {
    const describe::Summary summary = session.describe(request);
    const report::Report report = report::describe_report(summary);
    return text_of(summary.file) + text_of(summary.measurements_file) + render(report, {}) +
           render(report, {report::Format::Json}) + heard->warnings;
  }
};

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE_FIXTURE(Shop, "two commands go from tables and a query to a verdict") {
  const auto summary = session.describe({{"shop"}, "tables.json", {"sql"}});
  CHECK(summary.queries == std::vector<std::string>{"sql/join.sql"});
  CHECK(mentions(heard->warnings, "sql/broken.sql is left out"));
  CHECK(Json::accept(text_of("tables.json")));
  files->put("shop/customers.csv", "");
  files->put("shop/orders.csv", "");
  const auto answers = session.run({{"tables.json"}, {.sql = "sql/join.sql"}});
  CHECK(answers.each[0].answer.prediction.output_rows == doctest::Approx(300).epsilon(0.05));
}

TEST_CASE_FIXTURE(Shop, "no hidden text reaches any output, unless it is asked for") {
  const std::string output = all_output({{"/shop"}, "tables.json", {"sql"}});
  CHECK(mentions(output, "shipped"));
  for (const char* hidden : {"Xiomara", "example.org", "/shop"}) CHECK_FALSE(mentions(output, hidden));
  const std::string asked = all_output({{"shop"}, "tables.json", {}, {"Customers.NAME"}, {"orders.status"}});
  CHECK(mentions(asked, "Xiomara"));
  CHECK_FALSE(mentions(asked, "shipped"));
}

TEST_CASE_FIXTURE(Shop, "describe replaces only its own unedited files") {
  for (int time = 0; time < 2; ++time) session.describe({{"shop"}, "shop/tables.json"});
  files->put("edited.json", text_of("shop/tables.json") + ' ');
  files->put("beside.measurements", "mine");
  files->put("more/orders.csv", "a\n1\n");
  const std::vector<std::pair<DescribeRequest, std::string>> cases{
      {{{"shop"}, "edited.json"}, "edited.json: describe did not write it"},
      {{{"shop"}, "beside.json"}, "beside.measurements: describe did not write it"},
      {{{"shop"}, "shop/orders.csv"}, "describe did not write it"},
      {{{"shop/orders.csv"}, "shop/orders.csv"}, "one of the inputs"},
      {{{"shop"}, "-"}, "a description is two files"},
      {{{"shop"}, ""}, "Add -o FILE"},
      {{{"shop"}, "none/new.json"}, "its folder does not exist"},
      {{{"shop", "more"}, "new.json"}, "is also a table named 'orders'"},
      {{{"shop"}, "new.json", {"more"}}, "it holds no .sql file"},
      {{{"shop"}, "new.json", {}, {"orders.stats"}}, "Did you mean 'orders.status'"},
      {{{"shop"}, "new.json", {}, {"orders.status"}, {"orders.status"}}, "--hide names it too"},
  };
  for (const auto& test : cases) {
    const std::string message = refusal_of([&] { session.describe(test.first); });
    CHECK_MESSAGE(mentions(message, test.second), message);
  }
  CHECK(text_of("beside.measurements") == "mine");
  CHECK(files->status("new.json").kind == FileStatus::Kind::Missing);
}

}  // namespace
}  // namespace joinsim::api
