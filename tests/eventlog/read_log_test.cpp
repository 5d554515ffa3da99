#include <doctest/doctest.h>

#include <fmt/format.h>
#include <algorithm>

#include "core/error.h"
#include "eventlog/failure.h"
#include "eventlog/inspection.h"
#include "eventlog/logs.h"
#include "eventlog/redact.h"
#include "scratch.h"

namespace joinsim::eventlog {
namespace {

std::string spilling_task(int bytes) {
  return fmt::format(
             R"({{"Event":"SparkListenerTaskEnd","Task End Reason":{{"Reason":"Success"}},"Task Metrics":{{"Disk Bytes Spilled":{}}}}})",
             bytes) +
         '\n';
}

std::string versioned(const std::string& version) {
  return R"({"Event":"SparkListenerLogStart","Spark Version":")" + version + "\"}\n";
}

TEST_CASE("every codec gives the same totals, whole, joined to itself or cut anywhere") {
  for (const std::string codec : {"lz4", "snappy", "zstd", "gz"}) {
    CAPTURE(codec);
    const std::string bytes = bytes_of(recorded("thousand-tasks." + codec));
    REQUIRE(is_event_log(recorded("thousand-tasks." + codec)));
    CHECK(log_of(bytes).totals.spill_bytes == Bytes(500'500));
    CHECK(log_of(bytes + bytes).totals.tasks == 2000);
    for (std::size_t length = 1; length < bytes.size(); length += 97) {
      const Application cut = log_of(bytes + bytes.substr(0, length));
      const double tasks = cut.totals.tasks - 1000;
      REQUIRE(cut.totals.spill_bytes == Bytes(500'500 + tasks * (tasks + 1) / 2));
      REQUIRE(cut.warnings == log_of(bytes).warnings);
    }
  }
}

TEST_CASE("a line that is cut anywhere counts for nothing") {
  const std::string task = spilling_task(5);
  for (std::size_t length = 0; length + 1 < task.size(); ++length) {
    CAPTURE(length);
    REQUIRE(log_of(task + task.substr(0, length)).totals.tasks == 1);
  }
}

TEST_CASE("a log that was saved again reads the same") {
  const std::string spaced = R"({ "Task End Reason": {"Reason": "Success"}, "Event": "SparkListenerTaskEnd"})";
  CHECK(log_of("\xEF\xBB\xBF" + spilling_task(1) + "\r\n\n" + spaced + "\r\n").totals.tasks == 2);
}

TEST_CASE("a damaged line is reported and passed over, and a vendor's event is ignored") {
  const Application application = log_of(
      spilling_task(1) + "{\"Event\":\"com.example.Own\"}\n{\"Event\":\"SparkListenerTaskEnd\",\n" + spilling_task(2));
  CHECK(application.totals.spill_bytes == Bytes(3));
  CHECK(std::ranges::count(application.warnings, "1 of the log's lines could not be read; the first is line 3") == 1);
}

TEST_CASE("what is no log is refused by name") {
  CHECK_THROWS_WITH_AS(log_of("a,b\n1,2\n"), doctest::Contains("not a Spark event log"), InputError);
  CHECK_THROWS_WITH_AS(log_of(""), doctest::Contains("no events"), InputError);
  CHECK_THROWS_WITH_AS(log_of("PK\x03\x04...."), doctest::Contains("zip"), InputError);
  CHECK_THROWS_WITH_AS(log_of("LZ4Block\x20\xFF\xFF\xFF\x7F\xFF\xFF\xFF\x7F...."), doctest::Contains("damaged"),
                       InputError);
  CHECK_THROWS_WITH_AS(log_of(std::string(static_cast<std::size_t>(kLongestLine.value) + 1, 'x')),
                       doctest::Contains("limit of 128 MiB"), InputError);
  CHECK_FALSE(starts_like_log(R"({"tables": {"Event": {}}})"));
}

TEST_CASE("the parts of a rolling log are read in order") {
  Scratch scratch;
  SUBCASE("Spark's, from the last compacted one") {
    scratch.write("appstatus_app.inprogress", "");
    scratch.write("events_1_app", spilling_task(1));
    scratch.write("events_2_app.compact", spilling_task(10));
    scratch.write("events_9_app", versioned("early") + spilling_task(100));
    scratch.write("events_10_app", versioned("late"));
  }
  SUBCASE("Databricks'") {
    scratch.write("eventlog", versioned("late") + spilling_task(10));
    scratch.write("eventlog-2026-01-01--10-00", versioned("early") + spilling_task(100));
  }
  const Application application = read_log(on_disk(scratch.path()));
  CHECK(application.spark_version == "late");
  CHECK(application.totals.spill_bytes == Bytes(110));
}

TEST_CASE("inspect finds a join's real sizes and its skew") {
  const Inspection inspection = inspect(read_log(recorded("hot-key-aqe-split.zstd")));
  CHECK(inspection.spark_version == "4.1.2");
  CHECK(inspection.totals.shuffle_bytes == Bytes(164'021'381 + 34'877'430));
  REQUIRE(inspection.queries.size() == 1);
  CHECK(inspection.queries[0].elapsed.value == doctest::Approx(5.517));
  const InspectedJoin& join = inspection.queries[0].joins.at(0);
  CHECK(join.final == "SortMergeJoin");
  CHECK(join.was_split);
  CHECK(join.left.sources == "hot");
  CHECK(join.left.rows == 11'442'000);
  CHECK(join.right.size == Bytes(53'568'000));
  CHECK(join.rows == 11'442'000);
}

TEST_CASE("a failed query's cause is put in our terms") {
  const std::map<std::string, std::string> outcomes{{"driver-1g-dim1", "driver_oom"},
                                                    {"executor-1g-dim3", "executor_oom"},
                                                    {"result-size-100m-dim1", "max_result_size"},
                                                    {"table-limit-dim1", "broadcast_too_large"},
                                                    {"timeout-slow-no-aqe", "broadcast_timeout"},
                                                    {"small-merge", "ok"}};
  for (const auto& outcome : outcomes)
    CHECK(inspect(read_log(recorded(outcome.first + ".zstd"))).queries.at(0).outcome == outcome.second);
  CHECK(outcome_of_error("Lost task 3.3: Container killed by YARN for exceeding physical memory limits") ==
        "container_killed");
  CHECK(outcome_of_error("java.io.IOException: No space left on device") == "disk_full");
  CHECK(outcome_of_error("[DIVIDE_BY_ZERO] Division by zero") == "failed");
  for (const char* error : {"ExecutorLostFailure Reason: Container from a bad node. Exit status: 52. Diagnostics",
                            "The executor with id 3 exited with exit code 52(JVM OOM)",
                            "FetchFailedException: failed to allocate 16777216 byte(s), OutOfDirectMemoryError",
                            "FetchFailedException: java.lang.OutOfMemoryError: Direct buffer memory"})
    CHECK_MESSAGE(outcome_of_error(error) == "executor_oom", std::string(error));
  CHECK(outcome_of_error("RpcTimeoutException: Futures timed out after [120 seconds]") == "failed");
  CHECK(outcome_of_error("TimeoutException: Futures timed out after [300 seconds]") == "broadcast_timeout");
}

/// One query of one stage of three tasks, and then these tasks, each of which read `rows` in the first second.
struct LoggedTask {
  int attempt, index, partition, rows;
};
Application one_stage(const std::vector<LoggedTask>& tasks) {
  std::string log = R"({"Event":"SparkListenerSQLExecutionStart","executionId":0}
{"Event":"SparkListenerJobStart","Stage IDs":[0],"Properties":{"spark.sql.execution.id":"0"}}
{"Event":"SparkListenerStageSubmitted","Stage Info":{"Stage ID":0,"Number of Tasks":3}}
)";
  for (const LoggedTask& task : tasks) {
    log += fmt::format(
        R"({{"Event":"SparkListenerTaskEnd","Stage ID":0,"Stage Attempt ID":{},"Task End Reason":{{"Reason":"Success"}},)"
        R"("Task Info":{{"Index":{},"Partition ID":{},"Executor ID":"1","Launch Time":0,"Finish Time":1000}},)"
        R"("Task Metrics":{{"Executor Run Time":1000,"Input Metrics":{{"Records Read":{}}}}}}})"
        "\n",
        task.attempt, task.index, task.partition, task.rows);
  }
  return log_of(log);
}

TEST_CASE("a stage that runs again counts each partition once, under its own number") {
  const auto rows_by_partition = [](const std::vector<LoggedTask>& tasks) {
    const Application application = one_stage(tasks);
    std::vector<double> rows(3);
    for (const MeasuredTask& task : application.stages.at(0).tasks) rows.at(task.index) += task.input_rows;
    return rows;
  };
  const std::vector<double> each_once{10, 20, 30};
  CHECK(rows_by_partition({{0, 0, 0, 10}, {0, 1, 1, 20}, {1, 0, 1, 20}, {1, 1, 2, 30}}) == each_once);
  CHECK(rows_by_partition({{0, 0, -1, 10}, {0, 2, -1, 30}, {1, 0, -1, 20}, {2, 0, -1, 10}}) == each_once);
  CHECK(rows_by_partition({{0, 0, 0, 10}, {0, 1, 1, 20}, {0, 2, 2, 30}, {0, 2, 2, 30}}) == each_once);
}

TEST_CASE("shuffle output that a later stage writes again counts once") {
  const Inspection inspection = inspect(read_log(recorded("lost-output.zstd")));
  CHECK(inspection.queries.at(0).joins.at(0).left.rows == 400'000);
}

TEST_CASE("a log that has lost its start says so, and its executors' cores follow from their tasks") {
  const Application application = one_stage({{0, 0, 0, 1}, {0, 1, 1, 1}, {0, 2, 2, 1}});
  CHECK(application.executors.at(0).cores == 3);
  CHECK(application.warnings.at(0).starts_with("the start of this log is missing"));
}

TEST_CASE("a BatchScan is named after its folder") {
  CHECK(source_name({"BatchScan",
                     "BatchScan parquet file:/d/fact[k#1L] ParquetScan DataFilters: [], Location: "
                     "InMemoryFileIndex(1 paths)[file:/d/fact], PartitionFilters: []"}) == "fact");
}

TEST_CASE("a description loses its secrets, quoted values, folders and addresses") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"count at job.py:12", "count at job.py:12"},
      {"Monday's load/retry: SELECT /*+ MERGE(a) */ a / b", "Monday's load/retry: SELECT /*+ MERGE(a) */ a / b"},
      {"CREATE TABLE t OPTIONS (Password 'x')", "CREATE TABLE t OPTIONS (Passw..."},
      {"cannot read s3a://id:x@bucket/a", "cannot read s3a://..."},
      {R"(SELECT f(c, 'k3y', "Ann") WHERE n LIKE'O\'Hara' AND m = 'cut)",
       R"(SELECT f(c, '...', "...") WHERE n LIKE'...' AND m = '...)"},
      {"collect at /home/ann/etl/job.py:7", "collect at job.py:7"},
      {R"(collect at C:\Users\ann\job.py:7)", "collect at job.py:7"},
      {"SELECT * FROM parquet.`file:/user/ann`", "SELECT * FROM parquet.`...`"},
      {"run by ann@example.com on 192.0.2.7:4040", "run by ... on ..."}};
  for (const auto& one : cases) CHECK(redacted(one.first) == one.second);
}

TEST_CASE("a table is not named after the owner of a home folder") {
  const std::map<std::string, std::string> names{{"file:/home/ann", "source"},
                                                 {"hdfs://nn:8020/user/ann/a-long-name-that-Spark-cut...", "source"},
                                                 {"file:/home/ann/orders", "orders"},
                                                 {"s3a://shop/lake/raw/users/latest", "latest"}};
  for (const auto& one : names) {
    LoggedNode scan{"Scan", "FileScan parquet [k#1]"};
    scan.metadata.emplace("Location", "InMemoryFileIndex(1 paths)[" + one.first + "]");
    CHECK(source_name(scan) == one.second);
  }
}

TEST_CASE("an error keeps only Spark's own words") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"Java heap space\n\tat Main.run", "Java heap space"},
      {"Can't acquire 268435456 bytes memory to build hash relation, got 116358785 bytes.",
       "Can't acquire 268435456 bytes memory to build hash relation, got 116358785 bytes."},
      {R"(Could not execute broadcast in 15 secs. You can increase "spark.sql.broadcastTimeout")",
       R"(Could not execute broadcast in 15 secs. You can increase "spark.sql.broadcastTimeout")"},
      {"Lost task 0.0 in stage 1.0 (TID 5) (192.0.2.7 executor 0): java.lang.OutOfMemoryError: Java heap space",
       "Lost task 0.0 in stage 1.0 (TID 5) (... executor 0): java.lang.OutOfMemoryError: Java heap space"},
      {"Lost task 3.3 in stage 2.0 (TID 9, etl-7.corp.example, executor 4)",
       "Lost task 3.3 in stage 2.0 (TID 9, ..., executor 4)"},
      {"Failed to connect to etl7/192.0.2.7:7337", "Failed to connect to ..."},
      {R"([CAST_INVALID_INPUT] The value 'the table' of the type "STRING" cannot be cast)",
       R"([CAST_INVALID_INPUT] The value '...' of the type "..." cannot be cast)"},
      {"java.io.FileNotFoundException: File file:/home/ann/t does not exist",
       "java.io.FileNotFoundException: File ... does not exist"},
      {"ValueError: no customer Ann Lee 5550100", "ValueError: no ..."}};
  for (const auto& one : cases) CHECK(redacted_error(one.first) == one.second);
}

TEST_CASE("another engine's joins are counted, with a warning") {
  const Inspection inspection = inspect(log_of(
      R"({"Event":"x.SparkListenerSQLExecutionStart","executionId":1,"sparkPlanInfo":{"nodeName":"PhotonBroadcastHashJoin"}})"));
  CHECK(inspection.joins.at("BroadcastHashJoin") == 1);
  CHECK(inspection.warnings.at(0).find("Photon") != std::string::npos);
}

}  // namespace
}  // namespace joinsim::eventlog
