#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/fixture.h"
#include "core/random.h"
#include "store/parquet_file.h"

namespace joinsim::api::streaming_test {
namespace {

/// Enough for a file that is read in slices.
std::string facts_text() {
  std::string text = "k,n,s\n";
  for (std::uint64_t row = 0; row < 40'000; ++row) {
    text += row % 50 == 0 ? "" : std::to_string(random_bits(1, row) % 40);
    text.append(",").append(std::to_string(row)).append(",\"a text, number ").append(std::to_string(row % 7)) += "\"\n";
  }
  return text;
}

struct Streams : Fixture {
  explicit Streams(Limits limits = {3}) : Fixture(limits) {
    files->put("f.csv", facts_text());
    files->put("d.csv", "k,lo,hi\n1,0,10\n2,5,9000\n2,39990,50000\n3,,\n,7,8\n99,1,2\n");
  }

  report::Execution run(const std::string& query, const std::optional<Path>& output, const std::string& facts = "f.csv",
                        const std::string& strategy = "", int repeat = 1) {
    Json job{{"tables", {{"f", {{"path", facts}}}, {"d", {{"path", "d.csv"}}}}}, {"query", query}};
    if (!strategy.empty()) job["strategy"] = strategy;
    files->put("job.json", job.dump());
    return session.exec({.source = {"job.json"}, .repeat = repeat, .output = output});
  }

  /// Checks the written rows against those that whole tables give, and says whether they were never held.
  bool is_streamed(const std::string& query, const std::string& facts = "f.csv", const std::string& strategy = "") {
    CAPTURE(query);
    const Path output = "out" + Path(facts).extension().string();
    const exec::Result held = run(query, std::nullopt, facts, strategy, 2).result,
                       written = run(query, output, facts, strategy).result;
    CHECK(data::checksum(run("SELECT * FROM f", std::nullopt, output).result.table) == data::checksum(held.table));
    CHECK(written.table.rows == held.table.rows);
    const auto counts = [](const exec::JoinRun& run) {
      return std::tuple(run.algorithm, run.left_rows, run.right_rows, run.output_rows);
    };
    CHECK(std::ranges::equal(written.joins, held.joins, {}, counts, counts));
    return written.table.columns[0].size < written.table.rows;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Streams, "a large table goes to the output in slices where its rows do not bear on each other") {
  const std::vector<std::pair<std::string, bool>> cases{
      {"SELECT * FROM f JOIN d USING (k)", true},
      {"SELECT n, s, hi FROM d RIGHT JOIN f ON d.k = f.k AND n < hi", true},
      {"SELECT n, lo FROM f JOIN d ON n >= lo AND n < hi", true},
      {"SELECT n FROM f WHERE k NOT IN (SELECT k FROM d WHERE k > 1)", true},
      {"SELECT n FROM f WHERE n > 39000 OR k IN (SELECT lo FROM d)", true},
      {"SELECT n, x.hi FROM (SELECT a.k, b.hi FROM d a JOIN d b USING (k)) x JOIN (SELECT * FROM f SEMI JOIN d USING "
       "(k)) y USING (k)",
       true},
      {"SELECT n, explode(array(k, 1)) AS e FROM f WHERE n % 9 = 0", true},
      {"SELECT n, hi FROM d LEFT JOIN f USING (k)", false},
      {"SELECT n, hi FROM f FULL JOIN d USING (k)", false},
      {"SELECT lo FROM d SEMI JOIN f USING (k)", false},
      {"SELECT a.s FROM f a JOIN f b USING (n)", false},
      {"SELECT n FROM f WHERE rand() < 0.1", false},
      {"SELECT DISTINCT s FROM f", false},
      {"SELECT n FROM f LIMIT 3", false}};
  for (const auto& one : cases) CHECK_MESSAGE(is_streamed(one.first) == one.second, one.first);
  for (const std::string strategy : {"merge", "shuffle_hash", "nested_loop"})
    CHECK(is_streamed(cases[0].first, "f.csv", strategy));
  if (!store::has_parquet()) return;
  run("SELECT * FROM f", "f.parquet");
  for (const std::string query : {"SELECT * FROM f LEFT JOIN d USING (k)", "SELECT * FROM f WHERE n < 15000 OR k = 2"})
    CHECK(is_streamed(query, "f.parquet"));
}

TEST_CASE("aggregates and limits of slices give what those of whole tables give, in less memory") {
  std::string text = "k,n,x,s\n";
  for (std::uint64_t row = 0; row < 200'000; ++row) {
    const std::uint64_t bits = random_bits(2, row);
    text += fmt::format("{},{},{}.25,{}\n", row < 100'000 ? bits % 9 : row,
                        bits % 5 == 0 ? "" : std::to_string(bits % 1000), row % 77,
                        row < 60'000 && row > 0 ? "" : fmt::format("some text {}", bits % 301));
  }
  const auto rows = [&](const std::string& query, int repeat, Bytes memory = GiB) {
    Streams streams({2, memory});
    streams.files->put("f.csv", text);
    return data::checksum(streams.run(query, std::nullopt, "f.csv", "", repeat).result.table);
  };
  for (const std::string query :
       {"SELECT k, count(*), count(n), sum(n), avg(x), min(s), max(n), sum(cast(x AS decimal(9,2))) FROM f GROUP BY k",
        "SELECT s, lo, avg(n) FROM f LEFT JOIN d USING (k) GROUP BY s, lo HAVING count(*) > 1",
        "SELECT sum(x), min(s), count(*) FROM f WHERE n > 5000",
        "SELECT n % 3, count(DISTINCT s), median(x) FROM f GROUP BY 1",
        "SELECT k, s FROM f ORDER BY n DESC NULLS FIRST, s LIMIT 70", "SELECT k, n FROM f ORDER BY s DESC LIMIT 700",
        "SELECT * FROM f WHERE n = 7 LIMIT 100"}) {
    CAPTURE(query);
    CHECK(rows(query, 1) == rows(query, 2));
  }
  const std::string sums = "SELECT sum(k), sum(n), sum(x), max(s) FROM f";
  CHECK(rows(sums, 1, MiB * 6) == rows(sums, 2));
  CHECK_THROWS_AS(rows(sums, 2, MiB * 6), InputError);
}

TEST_CASE_FIXTURE(Streams, "a slice that cannot be understood by itself leads to reading the whole file") {
  const std::string text = facts_text(), query = "SELECT * FROM f";
  for (const std::string last : {"1,0.5,a\n", "1,3000000000,a\n", "1,2,\"a\\\"b\"\n"}) {
    files->put("f.csv", text + last);
    CHECK_FALSE(is_streamed(query));
  }
  std::string lines = "1,2,\"";
  for (int i = 0; i < 200'000; ++i) lines += "3,4,5\n";
  files->put("f.csv", text + lines + "\"\n");
  CHECK_FALSE(is_streamed(query));

  files->put("out.csv", "as it was");
  files->put("f.csv", text + "1,n/a,a\n");
  CHECK(refusal_of([&] { run(query, "out.csv"); }).c_str() ==
        doctest::Contains("line 40002, column 3: 'n/a' does not fit n"));
  CHECK(text_of("out.csv") == "as it was");
}

TEST_CASE("a file that is written in slices does not depend on the threads") {
  const auto written = [](int threads) {
    Streams streams({threads});
    streams.run("SELECT * FROM f JOIN d USING (k)", "out.parquet");
    return streams.text_of("out.parquet");
  };
  CHECK((written(1) == written(4)));
}

}  // namespace joinsim::api::streaming_test
