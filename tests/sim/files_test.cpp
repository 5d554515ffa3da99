#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "core/random.h"
#include "scenarios.h"
#include "sim/file_splits.h"
#include "sim/store.h"

namespace joinsim::sim {
namespace {

double tasks_for(const FileSet& files) {
  double tasks = 0, share = 0;
  for (const auto& run : split_files(files, Conf(), 8)) tasks += run.tasks, share += run.tasks * run.share;
  CHECK(share == doctest::Approx(1));
  return tasks;
}

/// Cuts and packs piece by piece.
double tasks_one_by_one(const FileSet& set) {
  constexpr Bytes kOpenCost = MiB * 4;
  Bytes total;
  for (const LikeFiles& files : set.files) total += (files.size + kOpenCost) * files.count;
  const Bytes split = std::clamp(Bytes(std::floor(total.value / 8)), kOpenCost, MiB * 128);
  std::vector<Bytes> pieces;
  for (const LikeFiles& files : set.files) {
    for (int file = 0; file < files.count; ++file) {
      for (Bytes left = files.size; left.value > 0; left -= split) pieces.push_back(std::min(left, split));
    }
  }
  std::sort(pieces.rbegin(), pieces.rend());
  double tasks = 1;
  Bytes filled;
  for (const Bytes piece : pieces) {
    if (filled + piece > split && filled.value > 0) ++tasks, filled = {};
    filled += piece + kOpenCost;
  }
  return tasks;
}

double work_of(const StageResult& stage, model::Cost cost) { return stage.work[static_cast<std::size_t>(cost)]; }

}  // namespace

TEST_CASE("files are cut and packed as Spark does") {
  CHECK(tasks_for({{{1, GiB}}}) == 8);
  CHECK(tasks_for({{{1, MiB * 100}}}) == 8);
  CHECK(tasks_for({{{1000, MiB}}}) == 39);
  CHECK(tasks_for({{{1, GiB}}, false}) == 1);
  CHECK(split_files({{{1, MiB * 100}}}, Conf(), 8)[0].share == 1);  // One row group is read by one task.
}

TEST_CASE("files of several sizes make as many tasks as when they are packed one by one") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    FileSet set;
    for (std::uint64_t kind = 0; kind <= seed % 5; ++kind)
      set.files.push_back({std::ceil(60 * random_unit(seed, kind)),
                           Bytes(std::round(1e4 * std::pow(1e5, random_unit(seed, 9 + kind))))});
    CAPTURE(seed);
    CHECK(tasks_for(set) == tasks_one_by_one(set));
  }
}

TEST_CASE("a quiet partition has a small file, and pruning to it opens just that") {
  const auto opened = [](const std::string& days) {
    const Prediction run =
        predicted(shop("SELECT sum(amount) FROM orders WHERE day " + days,
                       {{"tables.orders.columns.day", R"({"distinct": 100, "values": {"1000": 0.9}})"},
                        {"tables.orders.partitioned_by", R"(["day"])"},
                        {"tables.orders.files", "101"}}));
    return work_of(run.stages[0], model::Cost::FileOpen);
  };
  CHECK(opened("<= 50") == doctest::Approx(50).epsilon(0.03));
  CHECK(opened("> 0") > 101);
}

TEST_CASE("a scan makes the requests that S3A made") {
  // The counts in turn for one file, from tests/recordings/object_store.jsonl.
  struct Case {
    const char *spark, *query;
    double requests;
  };
  for (const Case& each : {Case{"4.1", "SELECT a FROM t", 4},
                           {"4.1", "SELECT a, b, c FROM t", 4},
                           {"4.1", "SELECT a, c, e FROM t", 4},
                           {"4.1", "SELECT a FROM t WHERE a > ''", 6},
                           {"3.5", "SELECT a, b, c FROM t", 7},
                           {"3.5", "SELECT a, c, e FROM t", 9},
                           {"3.5", "SELECT a FROM t WHERE a > ''", 9}}) {
    const auto document = scenario::Document::parse(R"({"tables": {"t": {"rows": 40000, "files": 1, "columns": {
      "a": {"width": 16}, "b": {"width": 16}, "c": {"width": 16}, "d": {"width": 16}, "e": {"width": 16}}}}})");
    const Prediction run = predicted(edited(document, {{"spark", each.spark}, {"query", each.query}}));
    const std::string name = fmt::format("{} on {}", each.query, each.spark);
    CHECK_MESSAGE(work_of(run.stages[0], model::Cost::StoreRequest) == doctest::Approx(each.requests), name);
  }
}

}  // namespace joinsim::sim
