#include "prepare/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "plan/join_keys.h"
#include "plan/print.h"
#include "prepare/catalog.h"
#include "prepare/hint_text.h"
#include "prepare/select_text.h"
#include "profile/table.h"

namespace joinsim::prepare {
namespace {

namespace ast = sql::ast;

/// A column, and the table or subquery of the FROM clause that has it.
struct Operand {
  const sql::RelationSite* relation = nullptr;
  Attribute attribute;

  [[nodiscard]] std::string name() const { return quote_name(attribute.name); }
};

class JoinRewriter {
 public:
  JoinRewriter(const std::string& query, const scenario::Scenario& scenario, int number)
      : query_(query), scenario_(scenario), number_(number), analysis_(analyze(query, scenario)) {
    if (!analysis_.joins.contains(number)) refuse(fmt::format("the query has only {} joins", analysis_.joins.size()));
    site_ = &analysis_.joins.at(number);
    if (site_->syntax == nullptr || !site_->condition) refuse("only a JOIN with ON or USING can be rewritten");
    if (analysis_.tied_to_columns.contains(site_->select))
      refuse("a rewrite cannot add columns beside a pipe, a PIVOT or the like. Move the join into a subquery");
  }

  /// Rows of the skewed side each take one salt; the other side is copied once for every salt.
  std::string salted(int salts, bool hot_keys_only) {
    const auto [skewed, copied] = skewed_key();
    const std::string draw = fmt::format("floor(rand() * {})", salts);
    const auto when_hot = [&](const Operand& key, const Operand& source, const std::string& then) {
      return hot_keys_only ? fmt::format("CASE WHEN {} IN ({}) THEN {} ELSE 0 END", key.name(), hot_keys(source), then)
                           : then;
    };
    return with_extra_key("salt", skewed, when_hot(skewed, skewed, draw), copied,
                          fmt::format("explode(sequence(0, {}))", when_hot(copied, skewed, std::to_string(salts - 1))));
  }

  /// NULL keys match nothing wherever they go, so a second key may scatter them.
  std::string with_nulls_spread() {
    static constexpr int kSpread = 10'000;
    const auto [left, right] = equal_columns().front();
    const auto scatter = [](const Operand& key) {
      return fmt::format("CASE WHEN {} IS NULL THEN floor(rand() * {}) ELSE 0 END", key.name(), kSpread);
    };
    return with_extra_key("spread", left, scatter(left), right, scatter(right));
  }

  /// A point lies in one bin, and a range is copied into every bin that it touches.
  std::string binned(double width) {
    for (const auto& lower : conjuncts(site_->condition)) {
      for (const auto& upper : conjuncts(site_->condition)) {
        if (auto text = binned_between(lower, upper, width)) return *text;
      }
    }
    refuse(
        "bins need a column of one side that lies between two values of the other, which the join does not preserve");
  }

  std::string with_nulls_split() {
    const auto [driver, other] = skewed_key();
    return split(driver, driver.name() + " IS NOT NULL", driver.name() + " IS NULL", other, "", "false");
  }

  std::string with_hot_keys_broadcast() {
    const auto [driver, other] = skewed_key();
    const std::string keys = hot_keys(driver);
    return split(driver, fmt::format("{0} IS NULL OR {0} NOT IN ({1})", driver.name(), keys),
                 fmt::format("{} IN ({})", driver.name(), keys), other, " /*+ BROADCAST */",
                 fmt::format("{} IN ({})", other.name(), keys));
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const { throw InputError(fmt::format("rewrites.{}", number_), why); }

  /// The one relation that `expr` reads, with the first column read.
  [[nodiscard]] Operand operand(const ExprPtr& expr) const {
    for (const auto& relation : site_->relations) {
      const Attributes read = referenced(expr);
      if (!read.empty() && reads_only(expr, ids_of(relation.output))) return {&relation, read[0]};
    }
    return {};
  }

  /// Each equality between a left and a right column.
  [[nodiscard]] std::vector<std::pair<Operand, Operand>> equal_columns() const {
    std::vector<std::pair<Operand, Operand>> pairs;
    const auto is_plain = [](const ExprPtr& key) {
      return key->is<Attribute>() || (key->calls(Op::Cast) && key->type.is_integer() &&
                                      key->args[0]->type.is_integer() && key->args[0]->is<Attribute>());
    };
    for (const auto& part : conjuncts(site_->condition)) {
      if (!part->calls(Op::Equal) || !std::ranges::all_of(part->args, is_plain)) continue;
      const Operand a = operand(part->args[0]), b = operand(part->args[1]);
      if (a.relation != nullptr && b.relation != nullptr && a.relation->side != b.relation->side) {
        pairs.push_back(a.relation->side == Side::Left ? std::pair(a, b) : std::pair(b, a));
      }
    }
    if (pairs.empty()) refuse("this rewrite needs an equality between a column of each side");
    return pairs;
  }

  [[nodiscard]] std::pair<profile::Distribution, double> values_of(const Operand& key) const {
    const auto origin = analysis_.origins.find(key.attribute.id);
    if (origin == analysis_.origins.end() || !origin->second.parts.empty()) return {};
    const scenario::Table& table = *scenario_.find(origin->second.table);
    return {profile::column_distribution(scenario_, table, *table.find(origin->second.column)), table.rows};
  }

  /// The key with the most rows on one value, then its partner, whose rows the join must not preserve.
  [[nodiscard]] std::pair<Operand, Operand> skewed_key() const {
    std::optional<std::pair<Operand, Operand>> best;
    double most = -1;
    for (const auto& [left, right] : equal_columns()) {
      for (const auto& pair : {std::pair(left, right), std::pair(right, left)}) {
        const auto [values, rows] = values_of(pair.first);
        double share = std::max(values.nulls, 1 / std::max(values.distinct(rows), 1.0));
        for (const auto& point : values.points) share = std::max(share, point.share);
        if (!can_broadcast_side(site_->syntax->type, pair.second.relation->side) || share * rows <= most) continue;
        most = share * rows;
        best = pair;
      }
    }
    if (!best)
      refuse("a full outer join preserves both sides, so neither can be copied. Only \"nulls\": \"spread\" suits it");
    return *best;
  }

  /// The values that hold at least this share of the rows, as a SQL list.
  [[nodiscard]] std::string hot_keys(const Operand& key) const {
    constexpr double kHotShare = 0.005;
    std::vector<std::string> keys;
    for (const auto& point : values_of(key).first.points) {
      const bool is_plain_number = key.attribute.type.is_integer();
      const std::string text = format_value(point.value, key.attribute.type);
      if (point.share >= kHotShare)
        keys.push_back(
            is_plain_number ? text : fmt::format("CAST({} AS {})", quote_string(text), to_string(key.attribute.type)));
    }
    if (keys.empty()) refuse(fmt::format("{} has no hot key: none holds 0.5% of its rows", key.attribute.name));
    return joined(keys, ", ");
  }

  [[nodiscard]] std::string alias(const Operand& side) const {
    const std::string name = side.relation->syntax->name();
    if (name.empty()) refuse("give each subquery of this join an alias");
    return quote_name(name);
  }

  [[nodiscard]] TextEdit wrapped(const Operand& side, const std::string& select, const std::string& where) const {
    const ast::Span span = side.relation->syntax->span;
    return {span, fmt::format("(SELECT{} FROM {}{}) {}", select, edited(query_, span, {}),
                              where.empty() ? "" : " WHERE " + where, alias(side))};
  }

  /// Gives each of two relations one more column, and joins on it too.
  [[nodiscard]] std::string with_extra_key(const char* purpose, const Operand& a, const std::string& a_value,
                                           const Operand& b, const std::string& b_value) const {
    const ast::Relation& join = *site_->syntax;
    if (join.is_natural) refuse("write this NATURAL join with USING");
    const std::string name = fmt::format("_{}{}", purpose, number_);
    const auto name_in = [&](const Operand& side) {
      return join.condition && side.relation->side == Side::Right ? name + "r" : name;
    };
    auto edits =
        star_edits(query_, analysis_, *site_->select, scenario_.conf.version(), [&](const std::string& qualifier) {
          std::set<std::string> shown;
          for (const Operand* side : {&a, &b}) {
            const bool is_output = side->relation->side == Side::Left || !is_left_existence(join.type);
            if (is_output && (qualifier.empty() || same_name(qualifier, side->relation->syntax->name())))
              shown.insert(name_in(*side));
          }
          return std::vector(shown.begin(), shown.end());
        });
    edits.push_back(wrapped(a, fmt::format(" *, {} AS {}", a_value, name_in(a)), ""));
    edits.push_back(wrapped(b, fmt::format(" *, {} AS {}", b_value, name_in(b)), ""));
    if (!join.condition) {
      edits.push_back({{join.span.end - 1, join.span.end}, ", " + name + ")"});
    } else {
      const ast::Span on = join.condition->span;
      edits.push_back({on, fmt::format(fmt::runtime(join.condition->op == Op::Or ? "({}) AND {}.{} = {}.{}"
                                                                                 : "{} AND {}.{} = {}.{}"),
                                       edited(query_, on, {}), alias(a), name_in(a), alias(b), name_in(b))});
    }
    return edited(query_, {0, query_.size()}, std::move(edits));
  }

  [[nodiscard]] std::optional<std::string> binned_between(const ExprPtr& lower, const ExprPtr& upper,
                                                          double width) const {
    const auto as_less = [](const ExprPtr& test) -> Exprs {
      if (test->calls(Op::Less, Op::LessOrEqual)) return test->args;
      return test->calls(Op::Greater) || test->calls(Op::GreaterOrEqual) ? Exprs{test->args[1], test->args[0]}
                                                                         : Exprs();
    };
    const Exprs from = as_less(lower), to = as_less(upper);
    if (from.empty() || to.empty() || !same_expr(from[1], to[0]) ||
        !(to[0]->type.is_numeric() || to[0]->type.is_temporal()))
      return std::nullopt;
    const Operand point = operand(to[0]), range = operand(from[0]);
    if (point.relation == nullptr || range.relation == nullptr || range.relation != operand(to[1]).relation ||
        range.relation->side == point.relation->side ||
        !can_broadcast_side(site_->syntax->type, range.relation->side)) {
      return std::nullopt;
    }
    const auto bin = [&](const ExprPtr& value) {
      const std::string text = to_sql(value);
      if (value->type == kDate)
        return fmt::format("floor(CAST(CAST({} AS timestamp) AS bigint) / {})", text, width * 86400);
      return fmt::format(
          "floor({} / {})",
          value->type.kind == Kind::Timestamp
              ? fmt::format(fmt::runtime(value->type.is_zoneless ? "unix_timestamp({})" : "CAST({} AS bigint)"), text)
              : text,
          width);
    };
    return with_extra_key("bin", point, bin(to[0]), range,
                          fmt::format("explode(sequence({}, {}))", bin(from[0]), bin(to[1])));
  }

  /// Runs the SELECT twice, on two parts of `driver`. The second meets only the part of `other` that it can match.
  [[nodiscard]] std::string split(const Operand& driver, const std::string& usual, const std::string& special,
                                  const Operand& other, const std::string& other_hint,
                                  const std::string& other_where) const {
    const ast::Select& select = *site_->select;
    if (!analysis_.row_by_row.contains(&select))
      refuse("a SELECT that groups its rows cannot be split. Move the join into a subquery, or use salt or spread");
    if (!is_driven_by(select.from, *driver.relation->syntax))
      refuse("an outer join pads this side, so its rows cannot be split");
    const std::string both = fmt::format(
        "{}\nUNION ALL\n{}", edited(query_, select.span, {wrapped(driver, " *", usual)}),
        edited(query_, select.span, {wrapped(driver, " *", special), wrapped(other, other_hint + " *", other_where)}));
    return edited(query_, {0, query_.size()}, {{select.span, select.is_operand ? "(" + both + ")" : both}});
  }

  const std::string& query_;
  const scenario::Scenario& scenario_;
  int number_;
  sql::Analysis analysis_;
  const sql::JoinSite* site_ = nullptr;
};

/// "a.*, b.*" for a list of qualified columns, unless a USING column stands apart from its table.
std::string in_written_order(std::vector<std::string> columns) {
  const auto is_qualified = [](const std::string& name) {
    return name.find('.') != std::string::npos && name.find('`') == std::string::npos;
  };
  if (!std::ranges::all_of(columns, is_qualified)) return joined(columns, ", ");
  for (auto& name : columns) name.replace(name.find('.') + 1, std::string::npos, "*");
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return joined(columns, ", ");
}

bool can_trade_places(const ast::Relation& join) {
  return join.form == ast::Relation::Form::Join && join.condition && !preserves(join.type, Side::Right);
}

}  // namespace

std::string rewritten_query(const scenario::Scenario& scenario) {
  using Nulls = scenario::Rewrite::Nulls;
  std::string query = scenario.query;
  for (const auto& [number, rewrite] : scenario.rewrites) {
    if (rewrite.salt > 1)
      query = JoinRewriter(query, scenario, number).salted(rewrite.salt, rewrite.salt_hot_keys_only);
    if (rewrite.nulls == Nulls::Spread) query = JoinRewriter(query, scenario, number).with_nulls_spread();
    if (rewrite.bin_width > 0) query = JoinRewriter(query, scenario, number).binned(rewrite.bin_width);
  }
  // Splitting adds joins after those that it copies, so it goes last, and from the back.
  for (auto entry = scenario.rewrites.rbegin(); entry != scenario.rewrites.rend(); ++entry) {
    if (entry->second.nulls == Nulls::Split) query = JoinRewriter(query, scenario, entry->first).with_nulls_split();
    if (entry->second.broadcast_hot) query = JoinRewriter(query, scenario, entry->first).with_hot_keys_broadcast();
  }
  return query;
}

std::vector<std::string> other_join_orders(const std::string& query, const scenario::Scenario& scenario) {
  const sql::Analysis analysis = analyze(query, scenario);
  std::vector<std::string> orders;
  for (const auto& [number, site] : analysis.joins) {
    if (site.syntax == nullptr || analysis.tied_to_columns.contains(site.select) || !can_trade_places(*site.syntax) ||
        !can_trade_places(site.syntax->inputs[0]))
      continue;
    const ast::Relation& first = site.syntax->inputs[0];
    const IdSet passed = ids_of(analysis.joins.at(first.join_number).relations.back().output);
    if (first.inputs[1].form == ast::Relation::Form::Join || first.span.begin != first.inputs[0].span.begin ||
        site.syntax->span.begin != first.span.begin ||
        std::ranges::any_of(referenced(site.condition),
                            [&](const Attribute& read) { return passed.contains(read.id); })) {
      continue;
    }
    const ast::Span earlier{first.inputs[0].span.end, first.span.end}, later{first.span.end, site.syntax->span.end};
    std::vector<TextEdit> edits{{earlier, edited(query, later, {})}, {later, edited(query, earlier, {})}};
    // A bare `*` would list the tables in their new order.
    for (const auto& item : site.select->items) {
      if (item.expression.form == ast::Expression::Form::Star && item.expression.path.empty())
        edits.push_back({item.expression.span, in_written_order(analysis.stars.at(&item.expression))});
    }
    orders.push_back(edited(query, {0, query.size()}, std::move(edits)));
  }
  return orders;
}

}  // namespace joinsim::prepare
