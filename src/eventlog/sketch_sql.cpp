#include "eventlog/sketch_sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim::eventlog {
namespace {

std::string select_list(const std::vector<Field>& fields) {
  const auto item = [](const Field& field) {
    return field.sql == field.name ? field.name : field.sql + " AS " + field.name;
  };
  return fields.empty() ? "1" : joined(fields, ", ", item);
}

std::string clause(std::string_view keyword, const std::vector<std::string>& items, std::string_view separator) {
  return items.empty() ? "" : fmt::format(" {} {}", keyword, joined(items, separator));
}

class SqlWriter {
 public:
  explicit SqlWriter(Names names) : names_(std::move(names)) {}

  std::vector<std::string> lines(const Step& root, bool writes) {
    const std::string last = select(root);
    if (!lines_.empty()) {
      lines_.front().replace(0, 4, "WITH");
      lines_.back().pop_back();
    }
    lines_.push_back(last);
    if (writes) lines_.insert(lines_.begin(), fmt::format("CREATE TABLE {} USING parquet AS", names_.fresh("result")));
    return std::move(lines_);
  }

 private:
  std::string relation(const Step& step) {
    const std::string body = select(step);
    std::string name = step.join     ? names_.numbered("join")
                       : step.groups ? names_.numbered("groups")
                       : step.source ? names_.fresh(step.source->name + "_rows")
                                     : names_.numbered("step");
    lines_.push_back(fmt::format("     {} AS ({}),", name, body));
    return name;
  }

  std::string select(const Step& step) {
    std::vector<std::string> inputs, where = step.where;
    inputs.reserve(step.inputs.size());
    for (const auto& input : step.inputs) inputs.push_back(relation(input));
    if (!step.arms.empty()) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i] =
            fmt::format("SELECT {} FROM {}", step.arms[i].empty() ? "1" : joined(step.arms[i], ", "), inputs[i]);
      }
      return joined(inputs, " UNION ALL ");
    }
    std::string from = step.source != nullptr ? step.source->name : inputs.front(), hint = step.hint;
    if (const auto& join = step.join; join && join->not_in) {
      where.insert(where.begin(),
                   fmt::format("{} NOT IN (SELECT {} FROM {})", join->not_in->first, join->not_in->second, inputs[1]));
    } else if (join) {
      static constexpr std::array kKinds{"", " LEFT", " RIGHT", " FULL", " LEFT SEMI", " LEFT ANTI"};
      const bool is_cross = join->condition.empty() && join->type == JoinType::Inner;
      from += fmt::format("{} JOIN {}{}", is_cross ? " CROSS" : kKinds[static_cast<std::size_t>(join->type)], inputs[1],
                          join->condition.empty() ? "" : " ON " + join->condition);
      if (join->hint)
        hint = fmt::format("{}({})", hint_name(*join->hint),
                           join->hinted ? inputs[join->hinted == Side::Left ? 0 : 1] : joined(inputs, ", "));
    }
    return fmt::format("SELECT {}{} FROM {}{}{}{}{}{}", hint.empty() ? "" : "/*+ " + hint + " */ ",
                       select_list(step.fields), from, step.lateral_view.empty() ? "" : ' ' + step.lateral_view,
                       clause("WHERE", where, " AND "), clause("GROUP BY", step.group_by, ", "),
                       clause("ORDER BY", step.order_by, ", "),
                       step.limit ? fmt::format(" LIMIT {:.0f}", std::min(*step.limit, 0x1p31 - 1)) : "");
  }

  Names names_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> sql_of(const Sketch& sketch) {
  return SqlWriter(sketch.table_names).lines(sketch.root, sketch.writes);
}

}  // namespace joinsim::eventlog
