#include "rephrase/rephrase.h"

#include <doctest/doctest.h>

#include "random_query.h"
#include "rephrase/merge_bounds.h"

namespace joinsim::rephrase {
namespace {

constexpr int kPartitions = 3;

/// Keys repeat and are NULL on both sides, and arrays hold repeats.
scenario::Document awkward_tables(const std::string& query, const char* version) {
  return scenario::Document::parse(R"json({"tables": {
    "l": {"rows": 200, "columns": {"k": {"distinct": 60, "values": {"7": 0.2}, "nulls": 0.2}, "p": {"distinct": 30, "nulls": 0.3},
          "g": {"type": "int", "distinct": 4, "nulls": 0.1}, "x": {"distinct": 500, "nulls": 0.2},
          "money": {"type": "decimal(9,2)"}, "ks": {"type": "array<bigint>", "length": 4, "distinct": 12, "nulls": 0.1}}},
    "r": {"rows": 50, "columns": {"k": {"distinct": 40, "nulls": 0.1}, "p": {"distinct": 45, "nulls": 0.2}, "y": {"distinct": 6, "nulls": 0.2}}},
    "codes": {"rows": 20, "columns": {"code": {"unique": true}, "label": {"type": "string", "width": 4}}},
    "big": {"columns": {"id": "bigint"}, "data": [[9007199254740992], [9007199254740993], [5]]},
    "rounded": {"columns": {"id": "double"}, "data": [[9007199254740992], [5], [5.5]]}}, "query": ""})json")
      .with("query", query)
      .with("spark", version);
}

std::vector<std::vector<Value>> rows_of(const scenario::Document& document) {
  const prepare::Prepared prepared = prepare::prepare(document.load());
  const NodePtr plan = prepare::executable_plan(prepared);
  return sorted_rows(prepared.scenario, plan->is<Write>() ? plan->child() : plan);
}

/// Holds every offer that should keep the rows to the original's, and returns their ways.
std::vector<Way> check_offers(const scenario::Document& original) {
  const prepare::Prepared prepared = prepare::prepare(original.load());
  const auto rows = rows_of(original);
  std::vector<Way> ways;
  for (const Offer& offer : offers(prepared.written_query, prepared.scenario, kPartitions)) {
    ways.push_back(offer.recipe.way);
    if (offer.recipe.way == Way::MendKeyCast) continue;
    INFO("way ", static_cast<int>(offer.recipe.way), " of ", prepared.written_query);
    std::string query;
    CHECK_NOTHROW(query = rephrased(prepared.written_query, prepared.scenario, offer.recipe));
    if (!query.empty()) CHECK_MESSAGE((rows_of(original.with("query", query)) == rows), query);
  }
  return ways;
}

struct Case {
  Way way;
  bool is_offered;
  const char* query;
};

using enum Way;
constexpr std::array kCases = std::to_array<Case>({
    {SplitOr, true, "SELECT * FROM l JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, true, "SELECT x, y FROM l, r WHERE (l.k = r.k OR l.p = r.p OR x = y) AND g < 3"},
    {SplitOr, true, "SELECT * FROM l LEFT JOIN r ON (l.k = r.k OR l.p = r.p) AND y > 2"},
    {SplitOr, true, "SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, true, "SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, true,
     "SELECT l.k, r.k, sum(x) FROM l JOIN r ON l.k = r.k OR l.p = r.p GROUP BY l.k, r.k HAVING count(*) > 1"},
    {SplitOr, true, "SELECT DISTINCT g FROM l JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, true, "SELECT x, r.k FROM l JOIN r ON l.k = r.k OR l.p = r.p ORDER BY x DESC, r.k LIMIT 9"},
    {SplitOr, false,
     "SELECT * FROM l JOIN r ON l.k = r.k OR l.p = r.p ORDER BY x, l.k, l.p, r.k, r.p, y, money LIMIT 9"},
    {SplitOr, true, "SELECT code FROM codes EXCEPT ALL SELECT y FROM l JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, true, "SELECT l.k, rank() OVER (ORDER BY y) FROM l JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, false, "SELECT * FROM l FULL JOIN r ON l.k = r.k OR l.p = r.p"},
    {SplitOr, false, "SELECT * FROM l JOIN r ON l.k = r.k OR x < y"},
    {SplitOr, false, "SELECT * FROM l JOIN r ON l.k = r.k OR l.p = r.p RIGHT JOIN codes ON y = code"},
    {ExplodeArray, true, "SELECT * FROM l JOIN r ON array_contains(ks, r.k)"},
    {ExplodeArray, true, "SELECT * FROM r LEFT JOIN l ON array_contains(ks, r.k + 1) AND g = 2"},
    {ExplodeArray, true, "SELECT r.* FROM r LEFT ANTI JOIN l ON array_contains(ks, r.k)"},
    {ExplodeArray, true, "SELECT y, count(*) FROM l, r WHERE array_contains(l.ks, y) GROUP BY y"},
    {ExplodeArray, false, "SELECT * FROM l LEFT JOIN r ON array_contains(ks, r.k)"},
    {ExplodeArray, false, "SELECT * FROM l LEFT SEMI JOIN r ON array_contains(ks, r.k)"},
    {ExplodeArray, false, "SELECT * FROM l JOIN r ON NOT array_contains(ks, r.k)"},
    {MapLookups, true,
     "SELECT x, a.label, upper(b.label) FROM l LEFT JOIN codes a ON k = a.code LEFT JOIN codes b ON b.code = p"},
    {MapLookups, false, "SELECT x, a.y, b.y FROM l LEFT JOIN r a ON l.k = a.k LEFT JOIN r b ON l.p = b.p"},
    {MapLookups, false, "SELECT x, a.label, b.label FROM l JOIN codes a ON k = a.code JOIN codes b ON b.code = p"},
    {FilterByKeys, true, "SELECT * FROM r LEFT JOIN l USING (k)"},
    {FilterByKeys, true, "SELECT * FROM r LEFT JOIN l ON l.k = r.k AND l.p = r.p AND y > 2 WHERE r.k < 30"},
    {FilterByKeys, true, "SELECT * FROM l, r WHERE l.k = r.k AND y IS NULL"},
    {FilterByKeys, true, "SELECT * FROM codes LEFT JOIN r ON code = r.p LEFT JOIN l ON l.k = r.k WHERE y IS NULL"},
    {FilterByKeys, true, "SELECT * FROM r LEFT ANTI JOIN l USING (k)"},
    {FilterByKeys, false, "SELECT * FROM r FULL JOIN l ON l.k = r.k"},
    {FilterByKeys, false, "SELECT * FROM (SELECT * FROM r ORDER BY k, p, y LIMIT 9) r LEFT JOIN l USING (k)"},
    {AggregateFirst, true,
     "SELECT y, sum(x), count(x), count(*), min(x), max(y), avg(x) FROM l JOIN r USING (k) GROUP BY y"},
    {AggregateFirst, true,
     "SELECT y, g, sum(money) AS total FROM l LEFT JOIN r ON l.k = r.k WHERE x > 9 GROUP BY 1, 2 ORDER BY total"},
    {AggregateFirst, true, "SELECT count(*), sum(x) FROM l JOIN r ON l.k = r.k AND y > 99"},
    {AggregateFirst, true,
     "SELECT y, count(DISTINCT g), sum(x) FROM l JOIN r USING (k) GROUP BY ROLLUP (y) HAVING sum(x) > 9"},
    {AggregateFirst, false, "SELECT y, sum(x), sum(y) FROM l JOIN r USING (k) GROUP BY y"},
    {AggregateFirst, false, "SELECT y, count(*), sum(x) FROM r LEFT JOIN l USING (k) GROUP BY y"},
    {AggregateFirst, false, "SELECT y, avg(money) FROM l JOIN r USING (k) GROUP BY y"},
    {SemiJoin, true, "SELECT DISTINCT l.k, x FROM l JOIN r ON l.k = r.k WHERE y > 2 AND g = 1"},
    {SemiJoin, true, "SELECT g, max(x), count(DISTINCT x) FROM l JOIN r USING (k) GROUP BY g"},
    {SemiJoin, false, "SELECT g, sum(x) FROM l JOIN r USING (k) GROUP BY g"},
    {SemiJoin, false, "SELECT DISTINCT x, y FROM l JOIN r USING (k)"},
    {AntiJoin, true, "SELECT l.* FROM l LEFT JOIN r ON l.k = r.k WHERE r.k IS NULL AND g > 1"},
    {AntiJoin, false, "SELECT l.* FROM l LEFT JOIN r ON l.k = r.k WHERE y IS NULL"},
    {AntiJoin, false, "SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE r.k IS NULL"},
    {JoinWindowTotals, true,
     "SELECT *, sum(x) OVER (PARTITION BY k), count(*) OVER (PARTITION BY k) AS n FROM l WHERE g > 1"},
    {JoinWindowTotals, true, "SELECT x - max(x) OVER () FROM l JOIN r USING (k)"},
    {JoinWindowTotals, false, "SELECT sum(x) OVER (PARTITION BY k ORDER BY x) FROM l"},
    {JoinWindowTotals, false, "SELECT sum(x) OVER (PARTITION BY k), sum(x) OVER (PARTITION BY g) FROM l"},
    {DistinctFirst, true, "SELECT g, size(collect_set(x)), sort_array(collect_set(x)) FROM l GROUP BY g"},
    {RepartitionInput, true, "SELECT a.x FROM l a WHERE g = 1"},
    {RepartitionInput, false, "SELECT x FROM l WHERE rand(1) < 2"},
    {RebalanceWrite, true,
     "CREATE TABLE t USING parquet PARTITIONED BY (g) AS SELECT /*+ REPARTITION(g), BROADCAST(r) */ x, g FROM l JOIN r "
     "USING (k)"},
    {RebalanceWrite, true, "CREATE TABLE t USING parquet AS SELECT k FROM l UNION ALL SELECT k FROM r"},
    {RebalanceWrite, true, "CREATE TABLE t USING parquet PARTITIONED BY (g) AS SELECT x, g FROM l DISTRIBUTE BY g"},
    {RebalanceWrite, false, "CREATE TABLE t USING parquet AS SELECT k FROM l ORDER BY k"},
    {RebalanceWrite, false, "SELECT k FROM l"},
    {AddCache, true, "CREATE TEMP VIEW v AS SELECT * FROM l WHERE g > 1; SELECT max(x) FROM v; SELECT k FROM v"},
    {AddCache, true, "CREATE TEMP VIEW v AS SELECT * FROM r; SELECT a.y FROM v a JOIN v b ON a.k = b.p"},
    {AddCache, false, "CREATE TEMP VIEW v AS SELECT * FROM l; SELECT max(x) FROM l; SELECT k FROM v"},
    {AddCache, false, "CREATE TEMP VIEW v AS SELECT rand() AS n FROM l; SELECT n FROM v; SELECT n FROM v; TABLE r"},
    {AddCache, false, "CACHE TABLE v AS SELECT * FROM l; SELECT max(x) FROM v; SELECT k FROM v"},
    {DropCache, true, "CACHE LAZY TABLE v AS SELECT * FROM l WHERE g > 1; SELECT k FROM v"},
    {DropCache, true, "CREATE TEMP VIEW v AS SELECT * FROM l; CACHE TABLE v /* ; */; SELECT k FROM v"},
    {DropCache, false, "CACHE TABLE v AS SELECT * FROM l"},
});

}  // namespace

TEST_CASE("each rephrasing is offered where it keeps the rows, and only there") {
  for (const Case& test : kCases) {
    for (const char* version : {"4.1", "3.5"}) {
      const std::vector<Way> ways = check_offers(awkward_tables(test.query, version));
      CHECK_MESSAGE((std::ranges::count(ways, test.way) > 0) == test.is_offered, std::string(test.query));
    }
  }
}

TEST_CASE("whatever is offered for a random query keeps its rows") {
  std::size_t checked = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) checked += check_offers(RandomQuery(seed).scenario(1)).size();
  CHECK(checked > 300);
}

TEST_CASE("a union of the same tables' stars is assumed no more columns than the query that it replaces") {
  const auto job = scenario::Document::parse(R"({"query": "SELECT * FROM a JOIN b ON k = j OR p = q", "tables": {
    "a": {"rows": 1e6, "size": "3MB", "columns": {"k": "bigint", "p": "bigint"}},
    "b": {"rows": 1e6, "size": "300MB", "columns": {"j": "bigint", "q": "bigint"}}}})");
  const prepare::Prepared before = prepare::prepare(job.load());
  const std::string split = rephrased(before.written_query, before.scenario, {SplitOr, "a", "b"});
  const prepare::Prepared after = prepare::prepare(job.with("query", split).load());
  for (const char* table : {"a", "b"})
    CHECK(after.scenario.find(table)->columns.size() == before.scenario.find(table)->columns.size());
}

TEST_CASE("a mended cast drops just the pairs that matched by rounding") {
  const auto original = awkward_tables("SELECT big.id FROM big JOIN rounded ON big.id = rounded.id", "3.5");
  const prepare::Prepared prepared = prepare::prepare(original.load());
  const std::string mended = rephrased(prepared.written_query, prepared.scenario, {MendKeyCast, "id", "id"});
  CHECK(rows_of(original).size() == 3);
  CHECK((rows_of(original.with("query", mended)) ==
         rows_of(original.with("query", "SELECT id FROM big WHERE id <= 9007199254740992"))));
}

TEST_CASE("a MERGE that is bounded by its source's values leaves the same table") {
  const auto tables = scenario::Document::parse(R"json({"tables": {
    "t": {"rows": 600, "format": "delta", "partitioned_by": ["day"],
          "columns": {"id": {"unique": true}, "day": {"type": "date", "repeat": 20}, "n": {"distinct": 9}}},
    "s": {"rows": 100, "columns": {"id": {"unique": true, "min": 541}, "day": {"type": "date", "repeat": 20, "min": "2024-01-28"},
          "n": {"distinct": 9}}}}, "query": ""})json");
  for (const std::string on : {"t.id = s.id", "t.id = s.id AND t.day = s.day", "s.day = t.day AND t.id + 0 = s.id"}) {
    const auto original = tables.with(
        "query", "MERGE INTO t USING s ON " + on + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    const prepare::Prepared prepared = prepare::prepare(original.load());
    const std::vector<OpenMerge> merges = open_merges(prepared.written_query, prepared.scenario);
    REQUIRE(merges.size() == 1);
    CHECK(merges[0].bounds.size() == 2);
    for (const MergeBound& bound : merges[0].bounds) {
      CHECK_MESSAGE((rows_of(original.with("query", bound.query)) == rows_of(original)), bound.query);
      CHECK(open_merges(bound.query, prepared.scenario).empty());
    }
  }
}

}  // namespace joinsim::rephrase
