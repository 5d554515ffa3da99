#include "api/logs.h"

#include <fmt/format.h>

#include "eventlog/inspection.h"
#include "eventlog/read_log.h"

namespace joinsim::api {

eventlog::Application open_log(const Source& log, Workspace& workspace) {
  workspace.protect(log.path);
  eventlog::Application application =
      log.stream != nullptr
          ? eventlog::read_log(*log.stream)
          : eventlog::read_log(workspace.input(log.path), workspace.begin(Step::ReadingLog, log.name()));
  workspace.warn(eventlog::warnings_of(application));
  return application;
}

eventlog::Replay replay_of_query(const eventlog::Application& application, const eventlog::Query& query) {
  return within(fmt::format("query {}", query.id), [&] { return eventlog::replay_of(application, query); });
}

}  // namespace joinsim::api
