#pragma once

#include "api/workspace.h"

namespace joinsim::api {

/// The text of a file of SQL. Errors name the file.
std::string read_sql(const Path& path, const Workspace& workspace);

/// The overrides as edits of a scenario, in the order in which they apply. As in spark-submit, `conf` outranks a
/// properties file. A setting that Spark would refuse is blamed on the place that gave it.
std::vector<advise::Edit> edits_of(const Overrides& overrides, Workspace& workspace);

scenario::Document with_edits(scenario::Document document, const std::vector<advise::Edit>& edits);

/// With a mark in place of each setting's value that may be secret, in its variants too.
scenario::Document without_secrets(const scenario::Document& document);

/// With the overrides' patch and scale.
scenario::Document resized(scenario::Document document, const Overrides& overrides);

/// What sets `after` apart from `before`, but for its query and its variants.
std::vector<advise::Edit> edits_between(const scenario::Document& before, const scenario::Document& after);

}  // namespace joinsim::api
