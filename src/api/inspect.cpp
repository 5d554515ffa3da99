#include <nlohmann/json.hpp>

#include "api/edits.h"
#include "api/inputs.h"
#include "api/logs.h"
#include "prepare/query_secrets.h"

namespace joinsim::api {

eventlog::Inspection Session::inspect(const InspectRequest& request) {
  Workspace workspace(*this);
  return within(request.log.name(), [&] {
    const eventlog::Application application = open_log(request.log, workspace);
    eventlog::Inspection inspection = eventlog::inspect(application);
    if (request.query) {
      const std::int64_t chosen = eventlog::chosen_query(application, request.query).id;
      std::erase_if(inspection.queries, [&](const auto& query) { return query.id != chosen; });
    }
    return inspection;
  });
}

Opened Session::open(const Source& source, const Overrides& overrides) {
  Workspace workspace(*this);
  const Input input = read_input(source, overrides, workspace.context_for({}), workspace);
  return {input.document, input.origin};
}

scenario::Document Session::without_secrets(const scenario::Document& document) {
  auto json = api::without_secrets(document).json();
  if (json.contains("query") && json["query"].is_string())
    json["query"] = prepare::without_secrets(json["query"].get<std::string>());
  return document.with_json(std::move(json));
}

Rebuilt Session::rebuild(const RebuildRequest& request) {
  Workspace workspace(*this);
  const Input input = read_input(request.log, request.overrides, workspace.context_for(request.simulation), workspace);
  if (!input.origin) throw InputError(input.place, "it is a scenario already, not an event log");
  return {input.document, *input.origin};
}

}  // namespace joinsim::api
