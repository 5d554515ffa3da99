#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "advise/commands.h"
#include "core/files.h"
#include "plan/node.h"

// What a Session can be asked. docs/commands.md gives each field's meaning, under the option of the same name.
namespace joinsim::api {

using advise::Edit;
using advise::Goal;

/// A scenario or an event log: a file, a log's folder, or a stream.
struct Source {
  Path path;                       // With a stream, it is the file behind that, if there may be one.
  std::istream* stream = nullptr;  // Paths in a scenario from a stream start from the current folder.
  std::string stream_name = "the input";

  /// What messages call it.
  [[nodiscard]] std::string name() const { return stream != nullptr ? stream_name : path.string(); }
};

/// Which scenarios to take from a source, and how to change them. The changes apply in this order.
struct Overrides {
  std::optional<std::int64_t> query;  // of a log
  bool all_queries = false;
  std::vector<std::string> variants;
  bool all_variants = false;
  std::optional<Path> sql;  // a file that holds the query
  std::vector<Path> properties_files;
  std::vector<Edit> conf, set;
  std::optional<Strategy> strategy;
  int join = 0;       // the one that the strategy applies to, or 0 for all
  std::string patch;  // JSON, laid over the scenario as a variant is
  double scale = 1;   // of every table
};

struct Simulation {
  std::optional<Path> model;
  std::uint64_t seed = 0;
  bool timeline = false;  // record each task's span, which a page draws
  bool is_quick = false;  // try no fix, and no other value for a guess
  bool is_rough = false;  // a comparison's times need only come close
};

/// Whether to fail an answer that predicts a failure, or comes within `headroom` of one.
struct Check {
  bool is_wanted = false;
  double headroom = 0.1;
  std::optional<Path> baseline;  // an earlier answer as JSON, whose joins and time are to be kept
};

struct RunRequest {
  Source source;
  Overrides overrides;
  Simulation simulation;
  Check check;
  std::optional<Path> trace;
  std::vector<Source> more_sources;
};

struct ExplainRequest {
  Source source;
  Overrides overrides;
  Simulation simulation;
};

struct CompareRequest {
  std::vector<Source> sources;
  Overrides overrides;
  Simulation simulation;
  Check check;
};

struct SweepRequest {
  Source source;
  Overrides overrides;
  Simulation simulation;
  std::vector<std::string> vary;  // each "KEY=a,b,c" or "KEY=lo..hi[:points]"
};

struct TuneRequest {
  Source source;
  Overrides overrides;
  Simulation simulation;
  Check check;
  Goal goal;
};

struct ExecRequest {
  Source source;
  Overrides overrides;
  double scale = 1;
  std::uint64_t seed = 0;
  int repeat = 1;
  bool verify = false;
  bool whole_joins = false;
  std::optional<Path> output;  // for every row: as JSON if it ends in .json, and otherwise as CSV
};

struct InspectRequest {
  Source log;
  std::optional<std::int64_t> query;
};

/// One query of a log, as a scenario.
struct RebuildRequest {
  Source log;
  Overrides overrides;
  Simulation simulation;
};

struct CalibrateRequest {
  std::vector<Source> logs;
  std::vector<Edit> set;
  Simulation simulation;
  std::optional<Path> output;  // for the model
};

struct DescribeRequest {
  std::vector<Path> paths;
  Path output;
  std::vector<Path> queries;
  std::vector<std::string> keep, hide;  // each "TABLE.COLUMN"
};

struct ExportRequest {
  Source source;
  Overrides overrides;
  double scale = 1;
  Path folder;
};

}  // namespace joinsim::api
