#pragma once

#include <string>
#include <vector>

#include "sql/analyze.h"

namespace joinsim::sql {

struct ScopeColumn {
  std::string qualifier;
  Attribute attribute;
  bool needs_qualifier = false;  // a USING column's other copy
};

/// A table that may have columns besides those described, and the name that reaches it.
struct OpenTable {
  std::string qualifier;
  std::shared_ptr<const CatalogTable> table;
};

/// A plan, and the names by which its columns can be reached.
struct Scope {
  NodePtr plan;
  std::vector<ScopeColumn> columns;
  std::vector<OpenTable> open_tables;
  std::vector<RelationSite> relations;

  /// Every column of this scope that the name could mean.
  [[nodiscard]] Attributes matches(const std::string& qualifier, const std::string& name) const;
  [[nodiscard]] bool has_qualifier(const std::string& qualifier) const;

  /// The largest table that an undescribed column with this qualifier could belong to, or null.
  [[nodiscard]] const CatalogTable* home_for_column(const std::string& qualifier) const;

  [[nodiscard]] std::vector<std::string> names(const std::string& qualifier) const;
  [[nodiscard]] std::vector<std::string> qualifiers() const;
};

/// The scope without the copies of its USING columns, over a plan that gives its columns in their order.
Scope visible(Scope scope);

/// A scope over `plan`, whose columns keep the qualifiers that they have in `before`.
Scope scope_after(const NodePtr& plan, const Scope& before);

/// The plan's output, under one qualifier.
Scope scope_of(const NodePtr& plan, const std::string& qualifier = "");

}  // namespace joinsim::sql
