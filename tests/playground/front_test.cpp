#include "playground/front.h"

#include <doctest/doctest.h>

#include "playground/editors.h"
#include "scratch.h"

namespace joinsim::playground {
namespace {

Json reply_to(const Json& request, std::string file = "") {
  return Json::parse(answer(request.dump(), std::move(file), [](double) {}));
}

Json lesson(const std::string& name, const std::string& variant = "") {
  return reply_to({{"view", "lesson"}, {"name", name}, {"variant", variant}}).at("editors");
}

Json quick(const char* view, const Json& editors, const Json& overrides = Json::object()) {
  return reply_to({{"view", view}, {"editors", editors}, {"overrides", overrides}, {"isQuick", true}});
}

TEST_CASE("an error points into its editor") {
  struct Case {
    const char *editor, *text;
    int line, column;
  };
  for (const Case& one :
       std::vector<Case>{{"query", "SELECT *\nFROM orders JOIN prodcts USING (product_id)", 2, 18},
                         {"query", "SELECT 'é', * FORM orders", 1, 15},
                         {"tables", "{\n \"orders\": {\"size\": \"1TB\"},\n \"products\": {\"size\": \"big\"}}", 3, 15},
                         {"tables", "{\n \"orders\": {\"size\" 5}}", 2, 20},
                         {"settings", "spark.executor.cores=4\nspark.executor.memory=lots", 2, 1},
                         {"cluster", "{\n  \"instanse\": \"m5.large\"}", 2, 3},
                         {"more", "{\"strategy\": \"quick\"}", 1, 2}}) {
    Json editors = lesson("four-strategies");
    editors[one.editor] = one.text;
    const Json error = quick("answer", editors)["error"];
    CAPTURE(error.dump());
    CHECK(error["place"] == Json{{"editor", one.editor}, {"line", one.line}, {"column", one.column}});
  }
}

TEST_CASE("settings may be pasted as advice prints them") {
  const Json conf = scenario_of({{"settings", "--conf spark.a=1 \\\n--conf 'spark.b=local[2]'\nspark.c 3"}})["conf"];
  CHECK(conf == Json{{"spark.a", "1"}, {"spark.b", "local[2]"}, {"spark.c", "3"}});
}

TEST_CASE("a control that is set to a stop stands at that stop") {
  for (const char* name : {"four-strategies", "hot-key", "null-keys", "what-moves", "threshold"}) {
    const Json editors = lesson(name), controls = quick("controls", editors).at("controls");
    for (std::size_t i = 0; i < controls.size(); ++i) {
      const Json& stops = controls[i]["stops"];
      for (const Json& stop : {stops.front(), stops[stops.size() / 2]}) {
        const Json reply = quick("controls", editors, {{controls[i]["key"], stop["value"]}});
        CAPTURE(name);
        CAPTURE(controls[i]["key"]);
        REQUIRE_MESSAGE(!reply.contains("error"), reply.dump());
        const auto after =
            std::ranges::find_if(reply["controls"], [&](const Json& one) { return one["key"] == controls[i]["key"]; });
        REQUIRE(after != reply["controls"].end());
        CHECK((*after)["stops"][(*after)["at"].get<std::size_t>()]["label"] == stop["label"]);
      }
    }
  }
}

TEST_CASE("a link holds the text as it was typed, unless that has a secret") {
  Json editors = lesson("four-strategies");
  editors["settings"] = "# mine\nspark.executor.cores 2";
  CHECK(quick("share", editors)["editors"] == editors);
  editors["settings"] = "# spark.hadoop.fs.s3a.secret.key=hunter1";
  CHECK(quick("share", editors).dump().find("hunter") == std::string::npos);
  editors["settings"] = "spark.hadoop.fs.s3a.secret.key=hunter2";
  editors["query"] = "SET fs.azure.account.key.x=hunter3; SELECT * FROM orders";
  const Json shared = quick("share", editors);
  CHECK(shared["hidesSecrets"] == true);
  CHECK(shared.dump().find("hunter") == std::string::npos);
  CHECK_FALSE(quick("answer", shared["editors"]).contains("error"));
}

TEST_CASE("a dropped log opens in the editors, and replays") {
  const Json opened =
      reply_to({{"view", "file"}, {"name", "app"}}, read_file(JOINSIM_ROOT "/tests/eventlog/logs/small-merge.zstd"));
  CHECK(opened["note"] == "Rebuilt from query 105 of the log, which took 6.62 s.");
  CHECK(quick("answer", opened["editors"])["answer"]["seconds"].get<double>() == doctest::Approx(6.62).epsilon(0.03));
}

TEST_CASE("a scenario can read no file") {
  Json editors = lesson("four-strategies");
  editors["tables"] = R"({"orders": {"path": ")" JOINSIM_ROOT R"(/models/instances.csv"}, "products": {"rows": 5}})";
  CHECK(quick("answer", editors).contains("error"));
}

TEST_CASE("the films at scale show AQE's slices, a spill and a limit") {
  const auto texts = [](const char* name, const char* variant) {
    return quick("scale", lesson(name, variant))["films"].dump();
  };
  CHECK(texts("hot-key", "aqe-split").find("AQE cuts the largest into") != std::string::npos);
  CHECK(texts("hot-key", "aqe-off").find("It spills") != std::string::npos);
  CHECK(texts("driver-out-of-memory", "no-result-limit").find("so the job fails") != std::string::npos);
}

TEST_CASE("an exercise's answer is the simulator's") {
  CHECK(quick("controls", lesson("driver-out-of-memory"))["quiz"]["outcome"]["right"] ==
        "result too large for the driver");
  CHECK(quick("controls", lesson("aqe-switch"))["quiz"]["plan"]["right"] == "BroadcastHashJoin");
  CHECK(quick("controls", lesson("what-is-missing", "not-in"))["quiz"]["rows"]["right"] == "none");
}

}  // namespace
}  // namespace joinsim::playground
