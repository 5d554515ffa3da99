#include "plan_text/syntax.h"

#include <doctest/doctest.h>

#include "plan_text/constants.h"
#include "plan_text/source_name.h"

namespace joinsim::plan_text {
namespace {

TEST_CASE("a join's line gives its keys, type, build side and condition") {
  const JoinText text =
      join_text("BroadcastHashJoin [coalesce(a#1, 0), b#2L], [c#3, d#4L], LeftOuter, BuildRight, (x#5 > y#6), false");
  CHECK(text.left_keys == Texts{"coalesce(a#1, 0)", "b#2L"});
  CHECK(text.right_keys == Texts{"c#3", "d#4L"});
  CHECK(text.type == JoinType::LeftOuter);
  CHECK(text.build == Side::Right);
  CHECK(text.condition == "(x#5 > y#6)");
  CHECK(join_text("BroadcastHashJoin [a#1], [b#2], LeftAnti, BuildRight, true").is_null_aware);
  CHECK(join_text("SortMergeJoin(skew=true) [a#1], [b#2], ExistenceJoin(exists#9)").type == JoinType::Existence);
}

TEST_CASE("conditions and projections are taken apart") {
  CHECK(conjuncts_of("((isnotnull(a#1) AND ((b#2 > 1) OR (c#3 AND d#4))) AND e#5)") ==
        Texts{"isnotnull(a#1)", "((b#2 > 1) OR (c#3 AND d#4))", "e#5"});
  const auto definition = definition_of("cast(a#1 as bigint) AS total#7L");
  REQUIRE(definition);
  CHECK(definition->expression == "cast(a#1 as bigint)");
  CHECK(definition->as.name == "total");
  CHECK(definition->as.is_long);
  CHECK(mentions_in("Exchange SinglePartition, [id=#48]").empty());
}

TEST_CASE("a source's name holds nothing of its address") {
  const auto read_from = [](const std::string& path) {
    return source_name("FileScan parquet [a#1] Batched: true, Location: InMemoryFileIndex(1 paths)[" + path + "]");
  };
  CHECK(read_from("s3a://id:secret@bucket/lake/orders/day=3?sig=x") == "orders");
  CHECK(read_from("s3a://id:secret@bucket") == "source");
  CHECK(read_from("hdfs://node/user/someone") == "source");
  CHECK(source_name("Scan JDBCRelation(jdbc:x://u:p@db.example) [a#1]") == "jdbc");
  CHECK(source_name("FileScan parquet spark_catalog.db.facts[a#1]") == "facts");
}

TEST_CASE("no text constant is left, whatever it holds") {
  for (const std::string condition :
       {"(name#1 = hunter2)", "(hunter2 = name#1)", "name#1 IN (a,hunter2)", "name#1 INSET a, hunter2",
        "StartsWith(name#1, hunter2)", "(name#1 = x, hunter2)", "(name#1 = a) hunter2)", "name#1 LIKE %hunter2%",
        "CASE WHEN a#2 THEN hunter2 ELSE b#3 END", "(name#1 = hunter2(x))", "(name#1 = a AND hunter2)"}) {
    CAPTURE(condition);
    CHECK(with_constants_hidden("Filter " + condition).find("hunter2") == kNowhere);
  }
}

}  // namespace
}  // namespace joinsim::plan_text
