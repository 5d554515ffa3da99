#include "exec/specimen.h"

#include <algorithm>
#include <limits>
#include <set>

#include "core/murmur3.h"
#include "plan/print.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kMostOfLarger = 8, kMostOfSmaller = 4;
constexpr int kFreshColumn = std::numeric_limits<int>::max() - 1000;

class SpecimenMaker {
 public:
  SpecimenMaker(const scenario::Scenario& scenario, const NodePtr& join, std::uint64_t seed)
      : tables_(load(scenario, join, seed)),
        ansi_(scenario.conf.get(spark::kAnsiEnabled)),
        options_{.seed = seed, .least_thinned_rows = kNeverThinned},
        specimen_{*join->as<Join>()} {
    read(0, join->children[0], specimen_.join.left_keys);
    read(1, join->children[1], specimen_.join.right_keys);
  }

  Specimen take() {
    keep_candidates();
    keep_a_dozen();
    specimen_.matches = joined_as(JoinType::Inner);
    specimen_.output = joined_as(specimen_.join.type);
    return std::move(specimen_);
  }

 private:
  std::vector<Specimen::Row>& rows(std::size_t side) { return specimen_.inputs[side].rows; }

  void read(std::size_t side, const NodePtr& input, const Exprs& keys) {
    constexpr std::size_t kMostRead = 100'000;
    Project project{pass_through(input->output)};
    for (const ExprPtr& key : keys)
      project.items.push_back({key, {kFreshColumn - static_cast<int>(project.items.size()), "key", key->type}});
    const data::Table table = execute(make_node(project, {input}), tables_, ansi_, options_).table;
    specimen_.inputs[side] = {table_names(input), input->output, keys};
    for (std::size_t i = 0; i < std::min(table.rows, kMostRead); ++i) {
      Specimen::Row row{table.row(i), {}, murmur3::kSeed};
      row.key.assign(row.values.end() - std::ssize(keys), row.values.end());
      row.values.resize(input->output.size());
      for (std::size_t k = 0; k < keys.size(); ++k) row.hash = murmur3::hash(row.key[k], keys[k]->type, row.hash);
      rows(side).push_back(std::move(row));
    }
  }

  /// Few enough to join whatever the condition, and those with a key in common first.
  void keep_candidates() {
    constexpr std::size_t kMostCandidates = 1000, kStrangers = 10;
    for (const std::size_t side : {0, 1}) {
      if (rows(side).size() <= kMostCandidates) continue;
      std::set<std::int32_t> wanted;
      for (const Specimen::Row& row : rows(1 - side)) wanted.insert(row.hash);
      std::stable_partition(rows(side).begin() + kStrangers, rows(side).end(),
                            [&](const Specimen::Row& row) { return wanted.contains(row.hash); });
      rows(side).resize(kMostCandidates);
    }
  }

  void keep_a_dozen() {
    if (rows(0).size() + rows(1).size() <= kMostOfLarger + kMostOfSmaller) return;
    const std::size_t larger = rows(0).size() >= rows(1).size() ? 0 : 1;
    std::array most{kMostOfSmaller, kMostOfSmaller};
    most[larger] = kMostOfLarger;
    std::array<std::set<int>, 2> kept, matched;
    for (const Specimen::Pair& pair : joined_as(JoinType::Inner)) {
      const auto has_room = [&](std::size_t side) {
        return kept[side].contains(pair[side]) || kept[side].size() + 1 < most[side];
      };
      const bool fits = has_room(0) && has_room(1);
      for (const std::size_t side : {0, 1}) {
        matched[side].insert(pair[side]);
        if (fits) kept[side].insert(pair[side]);
      }
    }
    for (const std::size_t side : {0, 1}) {
      for (const bool takes_any : {false, true}) {
        for (int i = 0; i < std::ssize(rows(side)) && kept[side].size() < most[side]; ++i) {
          if (takes_any || !matched[side].contains(i)) kept[side].insert(i);
        }
      }
      std::vector<Specimen::Row> chosen;
      for (const int i : kept[side]) chosen.push_back(rows(side)[i]);
      rows(side) = std::move(chosen);
    }
  }

  /// Runs the join on the rows, each with its place as a further column.
  std::vector<Specimen::Pair> joined_as(JoinType type) {
    std::vector<NodePtr> sides;
    Attributes places;
    for (const Specimen::Input& input : specimen_.inputs) {
      std::vector<std::vector<Value>> numbered;
      for (const Specimen::Row& row : input.rows) {
        numbered.push_back(row.values);
        numbered.back().emplace_back(static_cast<std::int64_t>(numbered.size() - 1));
      }
      Values values{input.columns, std::make_shared<const decltype(numbered)>(std::move(numbered))};
      places.push_back({kFreshColumn + static_cast<int>(places.size()), "place", kLong});
      values.output.push_back(places.back());
      sides.push_back(make_node(std::move(values)));
    }
    Join join = specimen_.join;
    if (type != join.type) join.null_aware = join.is_single = false;
    join.type = type;
    if (is_left_existence(type)) places.pop_back();
    const data::Table table = execute(projected(places, make_node(join, sides)), tables_, ansi_, options_).table;
    std::vector<Specimen::Pair> pairs(table.rows, {-1, -1});
    for (std::size_t side = 0; side < places.size(); ++side) {
      for (std::size_t i = 0; i < table.rows; ++i) {
        if (!table.columns[side].is_null(i))
          pairs[i][side] = static_cast<int>(table.columns[side].as<std::int64_t>()[i]);
      }
    }
    std::ranges::sort(pairs);
    return pairs;
  }

  Inputs tables_;
  bool ansi_;
  Options options_;
  Specimen specimen_;
};

}  // namespace

Specimen specimen_of(const scenario::Scenario& scenario, const NodePtr& join, std::uint64_t seed) {
  check_executable(join);
  return SpecimenMaker(scenario, join, seed).take();
}

}  // namespace joinsim::exec
