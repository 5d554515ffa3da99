#pragma once

#include <istream>
#include <nlohmann/json.hpp>

#include "api/session.h"
#include "core/disk_files.h"
#include "core/error.h"
#include "core/memory_files.h"
#include "refusal.h"
#include "scratch.h"

namespace joinsim::api {

using Json = nlohmann::ordered_json;

class Recorder : public Listener {
 public:
  void warn(const std::string& warning) override { warnings += warning + '\n'; }
  void begin(Step begun, const std::string&) override { step = begun; }
  void advance(double) override {
    if (step == cancels) throw std::logic_error("cancelled");
  }

  std::string warnings;
  std::optional<Step> step, cancels;
};

inline std::string recorded_log() { return read_file(JOINSIM_ROOT "/tests/eventlog/logs/small-merge.zstd"); }

/// A session over a few files in memory.
struct Fixture {
  explicit Fixture(Limits limits = {}) : session(files, limits, heard) {
    files->put("jobs/big.json", R"json({
      "conf": {"spark.executor.instances": 10, "spark.executor.cores": 4, "spark.executor.memory": "8g"},
      "tables": {"orders": {"size": "20GB"}, "products": {"size": "50MB"}},
      "query": "SELECT * FROM orders JOIN products USING (k)"})json");
    files->put("jobs/real.json", R"({"tables": {"a": {"path": "data/a.csv"}, "b": {"path": "../b.csv"}},
      "query_file": "q.sql", "variants": {"other": {"tables": {"b": {"path": "c.csv"}}}}})");
    files->put("jobs/q.sql", "SELECT k, x FROM a JOIN b USING (k) ORDER BY k");
    files->put("jobs/data/a.csv", "k\n1\n2\n3\n");
    files->put("b.csv", "k,x\n2,two\n3,three\n4,four\n");
    files->put("jobs/c.csv", "k,x\n1,one\n");
    files->put("logs/app/events_1_app.zstd", recorded_log());
    files->put("logs/app/appstatus_app", "");
  }

  [[nodiscard]] std::string text_of(const Path& path) const { return read_text(*files->open(path)); }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  std::shared_ptr<Recorder> heard = std::make_shared<Recorder>();
  Session session;
};

}  // namespace joinsim::api
