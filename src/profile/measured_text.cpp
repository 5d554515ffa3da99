#include "profile/measured_text.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "plan/evaluate.h"
#include "plan/print.h"
#include "profile/column_cut.h"

namespace joinsim::profile {
namespace {

constexpr double kPatternShare = 0.1, kOrderingShare = 0.5;

bool is_listed(const scenario::Column& column, const Value& text) {
  return std::ranges::any_of(column.values, [&](const auto& listed) { return listed.first == text; });
}

/// A stand-in has a number, or says what it is. So may a listed text, by chance.
bool is_stand_in(const scenario::Column& column, const Point& point) {
  return scenario::is_hidden_text(std::get<std::string>(point.value)) ||
         (!std::isnan(point.number) && !is_listed(column, point.value));
}

/// Whether the test asks only which texts the column equals, and whether it is NULL.
bool only_looks_up(const ExprPtr& test) {
  return !contains(test, [](const Expr& part) {
    return part.is<Call>() && !part.calls(Op::And, Op::Or, Op::Not, Op::Equal, Op::NullSafeEqual, Op::IsNull,
                                          Op::IsNotNull, Op::In, Op::InSet);
  });
}

/// The texts that the test names, and that may be among the unlisted ones.
std::set<Value> sought_texts(const ExprPtr& test, const Column& column) {
  std::set<Value> sought;
  for_each_part(test, [&](const Expr& part) {
    if (part.is<Literal>() && part.type.is_string()) sought.insert(part.value());
    if (part.calls(Op::InSet)) std::ranges::copy(listed_values(part), std::inserter(sought, sought.end()));
  });
  std::erase_if(sought, [&](const Value& text) {
    const Point* point = is_null(text) ? nullptr : column.values->find_point(text);
    return is_null(text) || is_listed(*column.described, text) ||
           (point != nullptr && !is_stand_in(*column.described, *point));
  });
  return sought;
}

/// A test of a text's length or hash does on stand-ins what it would on real text. One of what it says finds nothing.
double guessed_share(const Distribution& stand_ins, const ExprPtr& test) {
  constexpr double kAccident = 0.005;
  const auto orders_text = [](const Expr& part) { return is_ordering(part.op()) && part.args[0]->type.is_string(); };
  if (contains(test, orders_text)) return kOrderingShare;
  const double share = passing_values(stand_ins, test, true).tidy();
  return share > kAccident ? share : kPatternShare;
}

void add_thinned(const Distribution& from, double share, Distribution& result) {
  for (Point point : from.points) {
    point.share *= share;
    point.occupancy.coverage *= share;
    result.points.push_back(std::move(point));
  }
  for (Range range : from.ranges) {
    range.each *= share;
    range.occupancy.coverage *= share;
    result.ranges.push_back(range);
  }
}

}  // namespace

bool has_unlisted_text(const Column& column) {
  if (!column.values->type.is_string() || column.described == nullptr || !column.described->measurement ||
      !column.described->type.is_string())
    return false;
  return !column.values->ranges.empty() || std::ranges::any_of(column.values->points, [&](const Point& point) {
    return is_stand_in(*column.described, point);
  });
}

Distribution passing_text(const Column& column, const ExprPtr& test, bool wanted, Context& context) {
  const scenario::Measurement& measurement = *column.described->measurement;
  Distribution known = column.values->blank(), unknown = known;
  known.nulls = column.values->nulls;
  unknown.ranges = column.values->ranges;
  for (const Point& point : column.values->points)
    (is_stand_in(*column.described, point) ? unknown : known).points.push_back(point);
  Distribution result = passing_values(known, test, wanted), stand_ins = unknown;
  const double unknown_share = stand_ins.tidy();
  const std::string text = to_plain_string(test);
  const auto tested = measurement.tested.find(scenario::digest_of(text));
  const bool is_measured = tested != measurement.tested.end();
  const auto assume = [&](double share) {
    const double of_known = passing_values(known, test, true).tidy();
    if (!is_measured) context.assume(scenario::guess::FilterShare{text, of_known + share * unknown_share});
  };
  if (!only_looks_up(test)) {
    const double share = is_measured ? tested->second : guessed_share(stand_ins, test);
    if (share < 1 || !test->calls(Op::IsNotNull)) assume(share);
    add_thinned(unknown, wanted ? share : 1 - share, result);
    return result;
  }
  // Each text that is asked for by name is taken to be one of the unlisted ones.
  const std::set<Value> sought = sought_texts(test, column);
  const bool others_pass = is_true(evaluate_at(*test, scenario::hidden_text(0)));
  const double values = std::max(1.0, measurement.histogram.distinct);
  const double found = is_measured ? (others_pass ? 1 - tested->second : tested->second) / measurement.growth.factor
                                   : std::min(1.0, static_cast<double>(sought.size()) / values);
  if (!sought.empty()) assume(others_pass ? 1 - found : found);
  if (others_pass == wanted) add_thinned(unknown, sought.empty() ? 1 : 1 - found, result);
  for (const Value& value : sought) {
    const double share = unknown_share * found / static_cast<double>(sought.size());
    if (is_true(evaluate_at(*test, value)) == wanted)
      result.points.push_back({value, share, {1, std::max(1.0, share * column.table->rows)}});
  }
  return result;
}

}  // namespace joinsim::profile
