#pragma once

#include <functional>
#include <set>

#include "api/input_files.h"
#include "api/session.h"
#include "core/error.h"

namespace joinsim::api {

/// What one request works with. While it lives, its thread uses the session's threads and memory.
class Workspace {
 public:
  explicit Workspace(Session& session);

  [[nodiscard]] Location input(const Path& path) const { return {files_, path}; }
  /// The whole of a file. Errors do not name it.
  [[nodiscard]] std::string read(const Path& path) const;
  void protect(const Path& path) const { files_->protect(path); }

  /// Refuses early what write() would refuse late. Errors of these three name the file.
  void check_output(const Path& path) const;
  void write(const Path& path, const Files::Producer& produce);
  void make_folder(const Path& path);

  [[nodiscard]] measure::TableCache& tables() const { return *session_.tables_; }
  [[nodiscard]] advise::Context context_for(const Simulation& simulation) const;

  void warn(const std::vector<std::string>& warnings);
  /// Returns what takes the step's share done.
  std::function<void(double)> begin(Step step, const std::string& file = "");

 private:
  Session& session_;
  UseResources resources_;
  std::shared_ptr<InputFiles> files_;
  std::set<std::string> warned_;
};

}  // namespace joinsim::api
