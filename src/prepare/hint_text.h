#pragma once

#include <string>
#include <vector>

#include "sql/analyze.h"

// Edits to a query's own text, so that its author still recognises it.
namespace joinsim::prepare {

struct TextEdit {
  sql::ast::Span span;
  std::string replacement;
};

/// The part of `text` within `window`, with those edits that lie inside it. Edits do not overlap.
std::string edited(const std::string& text, sql::ast::Span window, std::vector<TextEdit> edits);

/// The name by which a hint reaches one side of a join; empty if that side is itself a join, or has no name.
std::string hint_target(const sql::JoinSite& site, Side side);

struct SideHint {
  const sql::JoinSite* site = nullptr;
  Strategy strategy;
  Side side;
};

/// The query with each hint on one side of its join, in place of the hints that were on either side of that join.
std::string with_hints(const std::string& query, const std::vector<SideHint>& hints);

/// The query with this hint on every side that has a name, of every join or of one.
std::string with_strategy_hints(const std::string& query, const sql::Analysis& analysis, Strategy strategy, int join);

}  // namespace joinsim::prepare
