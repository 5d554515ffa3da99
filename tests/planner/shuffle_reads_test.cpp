#include "planner/shuffle_reads.h"

#include <doctest/doctest.h>

#include "core/random.h"

namespace joinsim::planner {
namespace {

std::vector<int> ends_of(const std::vector<ReadSpec>& specs, int ReadSpec::*end) {
  std::vector<int> ends;
  ends.reserve(specs.size());
  for (const auto& spec : specs) ends.push_back(spec.*end);
  return ends;
}

std::vector<int> coalesced_ends(const std::vector<double>& sizes) {
  return ends_of(coalesce_sizes({sizes.begin(), sizes.end()}, 0, Bytes(100), Bytes(10)), &ReadSpec::end_reducer);
}

}  // namespace

TEST_CASE("neighbouring partitions merge up to the target, and no scrap is left alone") {
  CHECK(coalesced_ends({60, 40, 30, 80, 5}) == std::vector{2, 3, 5});
  CHECK(coalesced_ends({99, 5, 200, 50}) == std::vector{2, 3, 4});
  CHECK(coalesced_ends({0, 0, 0}) == std::vector{3});
}

TEST_CASE("runs of like mappers split as the mappers would one by one") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::vector<BlockRun> runs, singles;
    for (std::uint64_t i = 0; i < 4; ++i) {
      runs.push_back({1 + static_cast<int>(random_bits(seed, i) % 30),
                      Bytes(static_cast<double>(random_bits(seed, i + 10) % 130))});
      singles.insert(singles.end(), runs.back().mappers, {1, runs.back().size});
    }
    CHECK(ends_of(split_by_mappers(0, runs, Bytes(100), 0.2), &ReadSpec::end_mapper) ==
          ends_of(split_by_mappers(0, singles, Bytes(100), 0.2), &ReadSpec::end_mapper));
  }
  CHECK(split_by_mappers(0, {{1, Bytes(5000)}}, Bytes(100), 0.2).size() == 1);
}

}  // namespace joinsim::planner
