#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "prepare/catalog.h"
#include "rephrase/rules.h"

namespace joinsim::rephrase {
namespace {

/// Before the join, it also meets the rows that the join would drop, and must not fail on them.
bool may_fail(const ast::Expression& part) {
  return part.form == ast::Expression::Form::Call || is_operation(part, Op::Cast) || is_operation(part, Op::Divide) ||
         is_operation(part, Op::Remainder);
}

bool counts_rows(const ast::Expression& call) {
  using Form = ast::Expression::Form;
  return called(call) == "count" && std::ranges::all_of(call.args, [](const ast::Expression& arg) {
           return arg.form == Form::Literal || (arg.form == Form::Star && arg.path.empty());
         });
}

/// Aggregates one source by the columns that the rest of the SELECT reads, and then adds up those parts.
class EarlyAggregate {
 public:
  EarlyAggregate(const Block& block, const Source& source)
      : block_(block), statement_(block.statement()), source_(source), filters_(block.tests_of(source, nullptr)) {}

  /// None if some aggregate cannot be put together from parts.
  Edits edits() {
    for (const ast::Expression* call : block_.results_where(is_aggregate_call)) {
      if (can_split(*call)) {
        split_.push_back(call);
      } else if (!ignores_repeats(*call)) {
        return {};
      }
    }
    if (split_.empty() || keys().empty()) return {};
    Edits first = draft();
    return learn_types(first) ? draft() : first;
  }

 private:
  [[nodiscard]] bool can_split(const ast::Expression& call) const {
    if (!is_simple_total(call)) return false;
    if (counts_rows(call)) return true;
    if (call.args.empty() || !block_.reads_just(call.args[0], source_) || any_written(call.args[0], may_fail))
      return false;
    // The mean of a decimal has a precision of its own.
    const auto is_exact = [](const DataType& type) { return type.kind == Kind::Decimal || type.is_interval(); };
    return called(call) != "avg" || (!any_written(call, [&](const ast::Expression& part) {
             return is_exact(part.type);
           }) && std::ranges::none_of(block_.uses_in(call), [&](const Use& use) { return is_exact(use.column.type); }));
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> names;
    const auto add = [&](const Use& use) {
      const auto holds = [&](const ast::Expression* place) {
        return use.syntax != nullptr && prepare::contains_span(place->span, use.syntax->span);
      };
      if (use.source == &source_ && std::ranges::none_of(split_, holds) && std::ranges::none_of(filters_, holds) &&
          std::ranges::count(names, use.qualified()) == 0)
        names.push_back(use.qualified());
    };
    for (const Equality& equality : block_.equalities()) {
      add(equality.left);
      add(equality.right);
    }
    std::ranges::for_each(block_.uses(), add);
    return names;
  }

  /// The column that holds this aggregate of each early group.
  std::string part(const std::string& aggregate) {
    auto found = std::ranges::find(parts_, aggregate);
    if (found == parts_.end()) found = parts_.insert(found, aggregate);
    return fmt::format("_part{}", found - parts_.begin() + 1);
  }

  std::string whole(const ast::Expression& call) {
    const std::string name = called(call), value = call.args.empty() ? "*" : statement_.text(call.args[0].span);
    if (name == "avg") {
      const std::string sum = part(fmt::format("sum(CAST({} AS double))", value));
      return fmt::format("(sum({}) / nullif(sum({}), 0))", sum, part(fmt::format("count({})", value)));
    }
    const std::string column = part(fmt::format("{}({})", name, value));
    if (name == "count") return fmt::format("coalesce(sum({}), 0)", column);
    const std::string total = fmt::format("{}({})", name, column);
    return decimals_.contains(column) && name == "sum" ? fmt::format("CAST({} AS {})", total, decimals_.at(column))
                                                       : total;
  }

  Edits draft() {
    Edits edits;
    for (const ast::Expression* call : split_) edits.push_back(statement_.replacing(*call, whole(*call)));
    block_.keep_names(edits);
    std::ranges::move(block_.where_without(filters_), std::back_inserter(edits));
    const std::string by = joined(keys(), ", ");
    std::string list = by;
    for (std::size_t i = 0; i < parts_.size(); ++i) list += fmt::format(", {} AS _part{}", parts_[i], i + 1);
    edits.push_back(block_.wrapped(source_, list, statement_.where_clause(filters_) + " GROUP BY " + by));
    return edits;
  }

  /// Each sum widens a decimal, so the second is cast back to the type of the first. False if there is no decimal.
  bool learn_types(const Edits& edits) {
    try {
      for_each_node(prepare::analyze(statement_.with(edits), statement_.scenario()).plan, [&](const NodePtr& node) {
        for (const Attribute& column : node->output) {
          if (column.name.starts_with("_part") && column.type.kind == Kind::Decimal)
            decimals_[column.name] = to_string(column.type);
        }
      });
    } catch (const InputError&) {
      // rephrased() refuses this draft for the same reason.
    }
    return !decimals_.empty();
  }

  const Block& block_;
  const Statement& statement_;
  const Source& source_;
  Written filters_, split_;
  std::vector<std::string> parts_;
  std::map<std::string, std::string> decimals_;
};

/// With nothing but count(*), any source would do, and the one with most rows gains most.
const Source* source_to_aggregate(const Block& block) {
  for (const ast::Expression* call : block.results_where(is_aggregate_call)) {
    if (const auto read = block.uses_in(*call); !read.empty() && !ignores_repeats(*call)) return read[0].source;
  }
  return &*std::ranges::max_element(block.sources(), {}, [&](const Source& source) {
    const scenario::Table* table = block.statement().table_at(source);
    return table != nullptr ? table->rows : 0;
  });
}

}  // namespace

void aggregate_first(const Block& block, Drafts& drafts) {
  if (block.joins().empty() || block.has_star() || block.has_subquery()) return;
  const Source& source = *source_to_aggregate(block);
  // Its columns would clash with those of an earlier round.
  if (!block.is_driven_by(*source.syntax) ||
      std::ranges::any_of(block.uses(), [](const Use& use) { return use.column.name.starts_with("_part"); }))
    return;
  if (Edits edits = EarlyAggregate(block, source).edits(); !edits.empty())
    drafts.push_back({{{Way::AggregateFirst, source.name()}, block.statement().tables_behind(source)}, edits});
}

}  // namespace joinsim::rephrase
