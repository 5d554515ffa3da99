#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/document.h"

// A scenario that holds several queries under `queries`, which run on one cluster.
namespace joinsim::scenario {

/// One of an application's queries, as a scenario of its own.
struct Member {
  Document document;
  std::string name;
  std::optional<std::size_t> after;  // the earlier query whose end it waits for
  Seconds pause;                     // from that end, or else from the application's start
};

bool is_application(const Document& document);

/// The application's `name`, or nothing.
std::string name_of(const Document& document);

/// Each query takes the application's keys, with its own `conf` laid over them and the application's `tables` over its
/// own. Any other scenario is its own only member.
std::vector<Member> members_of(const Document& document);

/// The reverse. The first member gives the cluster and the unit costs.
Document application_of(const std::string& name, const std::vector<Member>& members);

}  // namespace joinsim::scenario
