#include "eventlog/plan_text.h"

#include <doctest/doctest.h>

#include <random>

#include "eventlog/skew.h"

namespace joinsim::eventlog {
namespace {

LoggedNode node_of(const std::string& line) { return {operator_name(line), line}; }

TEST_CASE("a join's line gives its keys, type, build side and condition") {
  const LoggedNode hash =
      node_of("BroadcastHashJoin [coalesce(a#1, 0), b#2L], [c#3, d#4L], LeftOuter, BuildRight, (x#5 > y#6), false");
  const JoinText text = join_text(hash);
  CHECK(text.left_keys == Texts{"coalesce(a#1, 0)", "b#2L"});
  CHECK(text.right_keys == Texts{"c#3", "d#4L"});
  CHECK(text.type == JoinType::LeftOuter);
  CHECK(text.build == Side::Right);
  CHECK(text.condition == "(x#5 > y#6)");
  CHECK(join_text(node_of("BroadcastHashJoin [a#1], [b#2], LeftAnti, BuildRight, true")).is_null_aware);
  CHECK(join_text(node_of("SortMergeJoin(skew=true) [a#1], [b#2], ExistenceJoin(exists#9)")).type ==
        JoinType::Existence);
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
  LoggedNode scan = node_of("FileScan parquet [a#1] Batched: true");
  scan.metadata["Location"] = "InMemoryFileIndex(1 paths)[s3a://id:secret@bucket/lake/orders/day=3?sig=x]";
  CHECK(source_name(scan) == "orders");
  scan.metadata["Location"] = "InMemoryFileIndex(1 paths)[s3a://id:secret@bucket]";
  CHECK(source_name(scan) == "source");
  CHECK(source_name(node_of("Scan JDBCRelation(jdbc:x://u:p@db.example) [a#1]")) == "jdbc");
  CHECK(source_name(node_of("FileScan parquet spark_catalog.db.facts[a#1]")) == "facts");
}

TEST_CASE("a hot key is found however AQE grouped the partitions, and chance is not taken for one") {
  constexpr int kPartitions = 200;
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    const int hot = static_cast<int>(random() % kPartitions), most_together = round % 3 * 20 + 1;
    const double share = round % 2 == 0 ? 0 : static_cast<double>(random() % 80 + 10) / 100;
    TaskRows rows;
    for (int partition = 0, left = 0; partition < kPartitions; ++partition) {
      if (left-- == 0) {
        left = static_cast<int>(random() % most_together);
        for (auto& side : rows) side.push_back(0);
      }
      const double keys = std::poisson_distribution<int>(5000)(random);
      rows[0].back() +=
          std::poisson_distribution<int>(keys * 10 * (1 - share))(random) + (partition == hot ? share * 1e7 : 0);
      rows[1].back() += keys;
    }
    const auto spots = hot_spots(rows, kPartitions, false);
    REQUIRE(spots[1].empty());
    REQUIRE(spots[0].size() == (share > 0 ? 1 : 0));
    if (share == 0) continue;
    REQUIRE(spots[0][0].share == doctest::Approx(share).epsilon(0.01));
    REQUIRE(spots[0][0].first_partition <= hot);
    REQUIRE(spots[0][0].last_partition >= hot);
  }
}

}  // namespace
}  // namespace joinsim::eventlog
