#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "api/answers.h"
#include "api/listener.h"
#include "api/requests.h"
#include "core/resources.h"
#include "data/stored_table.h"
#include "measure/table_cache.h"
#include "report/exec_rows.h"
#include "report/film.h"

namespace joinsim::api {

struct Limits {
  int threads = 0;              // 0 is one for each core
  std::optional<Bytes> memory;  // for real rows; the default is most of what is free
};

/// Everything that joinsim does, for any front. A session has its own files, threads, memory and measured tables, and
/// shares nothing with another. Bad input throws an InputError that names its source. No request replaces a file that
/// it reads.
class Session {
 public:
  explicit Session(std::shared_ptr<Files> files, Limits limits = {},
                   std::shared_ptr<Listener> listener = std::make_shared<Listener>())
      : files_(std::move(files)), listener_(std::move(listener)), resources_(limits.threads, limits.memory) {}

  Answers<advise::Answer> run(const RunRequest& request);
  Answers<advise::Explanation> explain(const ExplainRequest& request);
  Compared compare(const CompareRequest& request);
  /// Spark's own choice and each strategy, for one scenario.
  Compared strategies(const ExplainRequest& request);
  Answers<advise::Sweep> sweep(const SweepRequest& request);
  Answers<advise::Tuning> tune(const TuneRequest& request);

  report::Execution exec(const ExecRequest& request);
  /// The same for each of the variants that are asked for, by name.
  std::vector<std::pair<std::string, report::Execution>> exec_each(const ExecRequest& request);
  /// A dozen rows of one join, step by step through each strategy.
  report::Walks walk(const ExecRequest& request);
  /// Every row of an execution, piece by piece.
  void write_rows(const report::Execution& execution, report::RowFormat format, const report::Output& output);

  eventlog::Inspection inspect(const InspectRequest& request);
  /// Any input as a scenario.
  Opened open(const Source& source, const Overrides& overrides);
  Rebuilt rebuild(const RebuildRequest& request);
  calibrate::Calibration calibrate(const CalibrateRequest& request);

  describe::Summary describe(const DescribeRequest& request);
  /// What a table's listing and footers say. It reads no rows.
  data::Layout layout_of(const Path& table);
  Exported export_job(const ExportRequest& request);

  /// With whatever may be secret hidden, in its settings and in its SQL.
  static scenario::Document without_secrets(const scenario::Document& document);

  /// The built-in scenarios.
  static std::vector<Example> examples();
  static Example example(const std::string& name);

 private:
  friend class Workspace;

  std::shared_ptr<Files> files_;
  std::shared_ptr<Listener> listener_;
  Resources resources_;
  std::shared_ptr<measure::TableCache> tables_ = std::make_shared<measure::TableCache>();
};

}  // namespace joinsim::api
