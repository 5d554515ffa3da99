#pragma once

#include "api/workspace.h"

// From sources to scenarios.
namespace joinsim::api {

/// A scenario, with the overrides applied and no secrets left in it.
struct Input {
  std::string place;  // for errors: the source, and the variant in it
  std::string name;   // of the variant, or else of the source
  scenario::Document document;
  std::optional<report::LogOrigin> origin;
  std::vector<Edit> overrides;  // how it differs from the source, the query aside
};

/// The scenario or log, or those of its variants that are asked for. A log's costs are fitted from `context`.
std::vector<Input> read_inputs(const Source& source, const Overrides& overrides, const advise::Context& context,
                               Workspace& workspace);

/// The same for a request that takes one variant at a time.
Input read_input(const Source& source, const Overrides& overrides, const advise::Context& context,
                 Workspace& workspace);

/// For a request in which `join` picks a join even with no strategy.
inline Overrides with_join_alone(Overrides overrides) {
  if (!overrides.strategy) overrides.join = 0;
  return overrides;
}

/// Reads and measures the tables that have real rows. Before trials start, every thread is free to help.
void load_tables(const scenario::Document& document, Workspace& workspace);

/// For a command that runs the query's SQL.
void refuse_plan(const Input& input, std::string_view command);

}  // namespace joinsim::api
