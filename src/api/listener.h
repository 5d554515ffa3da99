#pragma once

#include <string>

namespace joinsim::api {

/// A part of a request that may take long.
enum class Step {
  ReadingLog,
  LoadingTables,
  Sampling,
  FindingKeys,
  Measuring,
  MeasuringQueries,
  Simulating,
  Comparing,
  Sweeping,
  Tuning,
  Fitting,
  Verifying,
  Executing,
  Writing
};

/// Hears how a request is going, from one thread at a time. This one ignores it all.
class Listener {
 public:
  virtual ~Listener() = default;

  /// Each warning comes once a request.
  virtual void warn(const std::string& /*warning*/) {}
  /// `file` is the one that is read or written, or empty.
  virtual void begin(Step /*step*/, const std::string& /*file*/) {}
  /// Of the last step that began. To cancel the request, throw anything but an InputError: no file is left half
  /// written.
  virtual void advance(double /*share_done*/) {}
};

}  // namespace joinsim::api
