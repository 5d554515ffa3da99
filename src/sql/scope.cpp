#include "sql/scope.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"

namespace joinsim::sql {

Attributes Scope::matches(const std::string& qualifier, const std::string& name) const {
  Attributes found;
  for (const auto& entry : columns) {
    const bool reachable = qualifier.empty() ? !entry.needs_qualifier : same_name(entry.qualifier, qualifier);
    if (reachable && same_name(entry.attribute.name, name) &&
        std::ranges::find(found, entry.attribute) == found.end()) {
      found.push_back(entry.attribute);
    }
  }
  return found;
}

bool Scope::has_qualifier(const std::string& qualifier) const {
  return std::ranges::any_of(qualifiers(), [&](const std::string& known) { return same_name(known, qualifier); });
}

const CatalogTable* Scope::home_for_column(const std::string& qualifier) const {
  const CatalogTable* largest = nullptr;
  for (const auto& open : open_tables) {
    if (!qualifier.empty() && !same_name(open.qualifier, qualifier)) continue;
    if (largest == nullptr || open.table->file_bytes > largest->file_bytes) largest = open.table.get();
  }
  return largest;
}

std::vector<std::string> Scope::names(const std::string& qualifier) const {
  std::vector<std::string> found;
  for (const auto& entry : columns) {
    if (qualifier.empty() || same_name(entry.qualifier, qualifier)) found.push_back(entry.attribute.name);
  }
  return found;
}

std::vector<std::string> Scope::qualifiers() const {
  std::set<std::string> found;
  for (const auto& entry : columns) found.insert(entry.qualifier);
  for (const auto& open : open_tables) found.insert(open.qualifier);
  found.erase("");
  return {found.begin(), found.end()};
}

Scope visible(Scope scope) {
  Attributes shown;
  for (const auto& entry : scope.columns) {
    if (!entry.needs_qualifier) shown.push_back(entry.attribute);
  }
  Scope result = scope_after(projected(shown, scope.plan), scope);
  result.open_tables = std::move(scope.open_tables);
  return result;
}

Scope scope_after(const NodePtr& plan, const Scope& before) {
  std::map<int, const std::string*> qualifiers;
  for (const auto& entry : before.columns) {
    if (!entry.qualifier.empty()) qualifiers[entry.attribute.id] = &entry.qualifier;
  }
  Scope scope = scope_of(plan);
  for (auto& entry : scope.columns) {
    if (const auto found = qualifiers.find(entry.attribute.id); found != qualifiers.end())
      entry.qualifier = *found->second;
  }
  return scope;
}

Scope scope_of(const NodePtr& plan, const std::string& qualifier) {
  Scope scope{plan};
  for (const auto& attribute : plan->output) scope.columns.push_back({qualifier, attribute});
  return scope;
}

}  // namespace joinsim::sql
