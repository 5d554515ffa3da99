#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conf/conf.h"
#include "prepare/hint_text.h"

// What every rewrite of a SELECT has to ask and to mend.
namespace joinsim::prepare {

/// Each `*` of a SELECT, changed so that it does not show the columns that are `hidden` from its qualifier.
std::vector<TextEdit> star_edits(const std::string& query, const sql::Analysis& analysis,
                                 const sql::ast::Select& select, SparkVersion version,
                                 const std::function<std::vector<std::string>(const std::string& qualifier)>& hidden);

bool contains_span(sql::ast::Span outer, sql::ast::Span inner);

/// Whether each row that `from` gives comes from exactly one row of `relation`, whatever its other rows are.
bool is_driven_by(const sql::ast::Relation& from, const sql::ast::Relation& relation);

}  // namespace joinsim::prepare
