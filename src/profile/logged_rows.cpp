#include "profile/logged_rows.h"

#include <algorithm>
#include <cmath>

#include "plan/labels.h"
#include "profile/table.h"
#include "scenario/columns.h"

namespace joinsim::profile {
namespace {

using Columns = std::map<int, Column>;

/// A column of which only the type is known. It has as many values as the type and the rows allow, so it shows no skew.
Column unknown_column(const Attribute& attribute, double rows, const scenario::Scenario& scenario) {
  constexpr int kUsualText = 16;
  const scenario::Table table{.rows = std::max(rows, 1.0)};
  scenario::Column plain = scenario::plain_column(attribute.name, attribute.type);
  if (attribute.type.is_bytes()) plain.width = kUsualText;
  if (attribute.type.is_integer() || attribute.type.is_bytes()) {
    scenario::set_pattern(plain, scenario::Pattern::Drawn);
    plain.distinct = std::min(table.rows, scenario::type_limit(attribute.type) - 2);
    scenario::measure_range(plain, table.rows);
  }
  return {share(column_distribution(scenario, table, plain)), attribute.id};
}

/// Each of `parts` tasks puts out the groups that it meets.
double partial_groups(double rows, double groups, double parts) {
  return groups > 0 ? -groups * parts * std::expm1(-rows / (groups * parts)) : 0;
}

/// Among how many tasks a group's rows must have been spread, to give so many partial groups.
double parts_behind(double partial, double rows, double groups) {
  constexpr int kHalvings = 50;
  double low = 0.01, high = 1e9;
  for (int i = 0; i < kHalvings; ++i)
    (partial_groups(rows, groups, std::sqrt(low * high)) < partial ? low : high) = std::sqrt(low * high);
  return high;
}

class LoggedRows {
 public:
  LoggedRows(const NodePtr& node, const std::function<const Relation&(const NodePtr&)>& rows_of, double parts,
             const scenario::Scenario& scenario)
      : node_(node), rows_of_(rows_of), parts_(parts), scenario_(scenario), seen_(observation(label_of(*node))) {}

  NodeProfile run() {
    if (!node_->children.empty()) take_input(node_->child());
    match(
        node_->op, [&](const Scan& scan) { read(scan); }, [&](const Join& join) { joined(join); },
        [&](const Aggregate& aggregate) { grouped(aggregate); },
        [&](const Project& project) { compute(project.items); }, [&](const Union& all) { united(all); },
        [&](const Expand& expand) {
          rows_ *= static_cast<double>(expand.projections.size());
          compute(expand.items(0));
        },
        [&](const Limit& limit) {
          if (rows_ > limit.rows * parts_) rows_ = limit.rows * parts_, result_.drift = {};
        },
        [&](const GroupLimit& limit) {
          rows_ = limit.is_partial ? std::min(rows_, as_logged() * parts_) : as_logged();
        },
        [&](const OneOf<Filter, Generate, Opaque> auto&) { rows_ = as_logged(); },
        [&](const Sequence& range) { rows_ = range.rows(); },
        [&](const Values& values) { rows_ = static_cast<double>(values.rows->size()); },
        [&](const Sort& sort) { order_by(sort.keys[0].expr); },
        [](const OneOf<Window, PythonEval, Empty, Exchange, Broadcast, QueryStage, ShuffleRead, Coalesce, Write, Hint,
                       Planned> auto&) {});
    for (const Attribute& attribute : node_->output) {
      if (!columns_.contains(attribute.id)) columns_[attribute.id] = unknown_column(attribute, rows_, scenario_);
    }
    if (rows_ > 0) result_.slices.push_back({rows_, std::move(columns_)});
    return {std::make_shared<Relation>(std::move(result_)), key_matches_};
  }

 private:
  [[nodiscard]] const scenario::Observation* observation(const std::string& label) const {
    const auto found = scenario_.observed.find(label);
    return found == scenario_.observed.end() || !found->second.rows ? nullptr : &found->second;
  }

  [[nodiscard]] double as_logged() const { return seen_ != nullptr ? *seen_->rows * result_.drift.total() : rows_; }

  void take_input(const NodePtr& input) {
    const Relation& given = rows_of_(input);
    rows_ = given.rows();
    result_.drift = given.drift;
    if (!given.slices.empty()) columns_.insert(given.slices[0].columns.begin(), given.slices[0].columns.end());
  }

  /// A value that comes from one column has as many values as that column.
  void compute(const std::vector<NamedExpr>& items) {
    for (const NamedExpr& item : items) {
      const Attributes read = referenced(item.expr);
      const auto source = std::ranges::find(read, item.as.type, &Attribute::type);
      if (item.expr->is<Literal>())
        columns_[item.as.id] = {share(constant(item.expr->value(), item.as.type)), item.as.id};
      if (source == read.end() || !columns_.contains(source->id) || item.is_pass_through()) continue;
      columns_[item.as.id] =
          item.expr->is<Attribute>() ? columns_.at(source->id) : Column{columns_.at(source->id).values, item.as.id};
    }
  }

  /// Pruning that the logged run had and this one lacks brings rows back, up to the join that would have asked for it.
  void read(const Scan& scan) {
    const scenario::Table& table = *scenario_.find(scan.table->name);
    if (Relation all = table_relation(scenario_, *node_); !all.slices.empty())
      columns_ = std::move(all.slices[0].columns);
    rows_ = table.rows;
    if (seen_ == nullptr) return;
    Drift& drift = result_.drift;
    drift.data = seen_->input_rows > 0 ? table.rows / *seen_->input_rows : 1;
    for (const int join : seen_->pruned_by)
      drift.by_join[join] = std::pow(seen_->kept_by_pruning, -1 / static_cast<double>(seen_->pruned_by.size()));
    for (const ExprPtr& part : conjuncts(scan.partition_filter)) {
      const auto* filter = part->as<RuntimeFilter>();
      if (filter == nullptr || drift.by_join.erase(filter->join_number) > 0) continue;
      const scenario::Observation* join = observation("join " + std::to_string(filter->join_number));
      if (join != nullptr && join->input_rows > 0)
        drift.by_join[filter->join_number] = std::clamp(*join->rows / *join->input_rows, 1 / table.files, 1.0);
    }
    const double pruning = drift.data > 0 ? drift.total() / drift.data : 1;
    result_.files_read = {std::min(1.0, seen_->of_size * pruning), std::min(1.0, seen_->of_files * pruning)};
    rows_ = as_logged();
  }

  void joined(const Join& join) {
    const Relation &left = rows_of_(node_->children[0]), &right = rows_of_(node_->children[1]);
    take_input(node_->children[1]);
    const auto logged_rows = [](const Relation& side) { return side.rows() / std::max(side.drift.data, 1e-300); };
    const bool keeps_left = preserves(join.type, Side::Left) || join.type == JoinType::LeftSemi,
               keeps_right = preserves(join.type, Side::Right);
    const bool follows_left = keeps_left != keeps_right ? keeps_left : logged_rows(left) >= logged_rows(right);
    const Relation &lead = follows_left ? left : right, &other = follows_left ? right : left;
    const bool is_product = join.left_keys.empty() && !is_left_existence(join.type);
    Drift& drift = result_.drift = lead.drift;
    if (is_product) drift.data *= other.drift.data;
    // Rows that pruning no longer keeps from either side find their matches as the others did.
    if (!keeps_left && !keeps_right) drift.by_join.insert(other.drift.by_join.begin(), other.drift.by_join.end());
    drift.by_join.erase(join.number);
    const bool is_starved = other.rows() == 0 && !preserves(join.type, follows_left ? Side::Left : Side::Right);
    rows_ = is_starved ? 0 : is_product && !join.condition ? left.rows() * right.rows() : lead.rows();
    rows_ = as_logged();
    key_matches_ = join.left_keys.empty() ? left.rows() * right.rows() : rows_;
    equate_keys(join, follows_left);
    if (!join.build) return;
    for (const Attribute& built : node_->child(*join.build)->output) {
      if (columns_.contains(built.id)) columns_.at(built.id).is_ordered = false;
    }
  }

  /// The other side's columns then follow the leading side's key, which decides how well their rows compress.
  void equate_keys(const Join& join, bool follows_left) {
    for (std::size_t i = 0; i < join.left_keys.size(); ++i) {
      const Attribute *lead = as_column(join.left_keys[i]), *other = as_column(join.right_keys[i]);
      if (!follows_left) std::swap(lead, other);
      if (lead == nullptr || other == nullptr || !columns_.contains(lead->id) || !columns_.contains(other->id))
        continue;
      const Column& key = columns_.at(lead->id);
      const int variable = columns_.at(other->id).variable;
      for (auto& [id, column] : columns_) {
        if (column.variable != variable || column.values->type != key.values->type) continue;
        std::tie(column.variable, column.values, column.is_ordered) =
            std::tuple(key.variable, key.values, key.is_ordered);
      }
    }
  }

  void order_by(const ExprPtr& key) {
    const Attributes read = referenced(key);
    if (read.empty() || !columns_.contains(read[0].id)) return;
    const int variable = columns_.at(read[0].id).variable;
    for (auto& entry : columns_) entry.second.is_ordered = entry.second.variable == variable;
  }

  /// A few categories stay as few when a table grows. Anything else is taken for a key, which grows with it.
  void grouped(const Aggregate& aggregate) {
    constexpr double kFewGroups = 10'000, kManyRowsEach = 1000;
    for (const Attribute& key : aggregate.keys) {
      const auto own = columns_.find(key.id);
      if (own != columns_.end() && (own->second.values->nulls > 0 || !own->second.values->points.empty()))
        columns_.erase(own);
    }
    const std::string label = "aggregate " + std::to_string(aggregate.number);
    const scenario::Observation *all = observation(label), *partial = observation(label + " input");
    const scenario::Observation* known = all != nullptr ? all : partial;
    const bool is_final = aggregate.mode == Aggregate::Mode::Final;
    if (aggregate.keys.empty()) {
      rows_ = is_final ? 1 : std::max(1.0, parts_);
      result_.drift = {};
      return;
    }
    if (known == nullptr) return;
    const double input = known->input_rows.value_or(*known->rows);
    const bool grows = *known->rows > kFewGroups || *known->rows * kManyRowsEach > input;
    const double groups = std::min(rows_, *known->rows * (grows ? result_.drift.total() : 1));
    if (is_final) {
      rows_ = all != nullptr && grows ? as_logged() : groups;
      if (!grows) result_.drift = {};
      return;
    }
    const double parts =
        partial != nullptr ? parts_behind(*partial->rows, input, *known->rows) * parts_ / partial->tasks : parts_;
    const double at_least = partial != nullptr && *partial->rows < *known->rows ? 0 : groups;
    rows_ = std::clamp(partial_groups(rows_, groups, parts), at_least, std::max(at_least, rows_));
  }

  void united(const Union& all) {
    double logged = 0;
    rows_ = 0;
    for (const NodePtr& child : node_->children) {
      const Relation& input = rows_of_(child);
      const bool is_largest = input.rows() > rows_;
      rows_ += input.rows();
      logged += input.rows() / std::max(input.drift.total(), 1e-300);
      result_.drift.by_join.insert(input.drift.by_join.begin(), input.drift.by_join.end());
      for (std::size_t i = 0; i < all.output.size() && is_largest; ++i)
        columns_[all.output[i].id] = {input.slices[0].of(child->output[i]).values, all.output[i].id};
    }
    // What pruning changed in each input is spread over all of them.
    double plain = 0;
    for (const NodePtr& child : node_->children)
      plain += rows_of_(child).rows() / std::max(rows_of_(child).drift.total(), 1e-300) * rows_of_(child).drift.data;
    result_.drift.data = logged > 0 ? plain / logged : 1;
    for (auto& entry : result_.drift.by_join)
      entry.second = plain > 0 ? std::pow(rows_ / plain, 1 / static_cast<double>(result_.drift.by_join.size())) : 1;
  }

  const NodePtr& node_;
  const std::function<const Relation&(const NodePtr&)>& rows_of_;
  double parts_;
  const scenario::Scenario& scenario_;
  const scenario::Observation* seen_;
  Relation result_;
  Columns columns_;
  double rows_ = 0, key_matches_ = 0;
};

}  // namespace

NodeProfile logged_profile(const NodePtr& node, const std::function<const Relation&(const NodePtr&)>& rows_of,
                           double parts, const scenario::Scenario& scenario) {
  return LoggedRows(node, rows_of, parts, scenario).run();
}

}  // namespace joinsim::profile
