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

}  // namespace joinsim
