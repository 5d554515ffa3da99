#include "prepare/select_text.h"

#include "core/text.h"
#include "plan/join_keys.h"

namespace joinsim::prepare {

std::vector<TextEdit> star_edits(const std::string& query, const sql::Analysis& analysis,
                                 const sql::ast::Select& select, SparkVersion version,
                                 const std::function<std::vector<std::string>(const std::string& qualifier)>& hidden) {
  std::vector<TextEdit> edits;
  for (const auto& item : select.items) {
    const sql::ast::Expression& star = item.expression;
    if (star.form != sql::ast::Expression::Form::Star) continue;
    const auto names = hidden(star.path.empty() ? "" : star.path.back());
    if (names.empty()) continue;
    const std::string text = edited(query, star.span, {});
    const std::string excepted = star.args.empty() ? text + " EXCEPT (" : text.substr(0, text.size() - 1) + ", ";
    edits.push_back({star.span, version == SparkVersion::V3_5 ? joined(analysis.stars.at(&star), ", ")
                                                              : excepted + joined(names, ", ") + ")"});
  }
  return edits;
}

bool contains_span(sql::ast::Span outer, sql::ast::Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

bool is_driven_by(const sql::ast::Relation& from, const sql::ast::Relation& relation) {
  if (&from == &relation) return true;
  if (from.form != sql::ast::Relation::Form::Join)
    return !from.inputs.empty() && is_driven_by(from.inputs[0], relation);
  const Side side = contains_span(from.inputs[0].span, relation.span) ? Side::Left : Side::Right;
  return !preserves(from.type, opposite(side)) && can_hash_side(from.type, opposite(side)) &&
         is_driven_by(from.inputs[position_of(side)], relation);
}

}  // namespace joinsim::prepare
