#include "cli/logs.h"

#include <fmt/format.h>

#include "cli/files.h"
#include "core/disk_files.h"
#include "eventlog/inspection.h"
#include "eventlog/read_log.h"
#include "prepare/prepare.h"

namespace joinsim::cli {

eventlog::Application open_log(const std::string& path, Console& console) {
  eventlog::Application application = path == "-"
                                          ? eventlog::read_log(console.in())
                                          : eventlog::read_log(on_disk(path), console.progress("Reading " + path));
  console.warn(eventlog::warnings_of(application));
  return application;
}

eventlog::Replay rebuilt(const eventlog::Application& application, const eventlog::Query& query) {
  return within(fmt::format("query {}", query.id), [&] {
    return eventlog::replay_of(application, query, [](const scenario::Document& document) {
      return prepare::initial_plan(prepare::prepare(document.load()));
    });
  });
}

}  // namespace joinsim::cli
