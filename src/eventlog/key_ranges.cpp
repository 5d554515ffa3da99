#include "eventlog/key_ranges.h"

#include <algorithm>
#include <cmath>

#include "core/murmur3.h"
#include "plan/join_keys.h"

namespace joinsim::eventlog {
namespace {

constexpr double kSameCount = 0.02;  // counts that differ by less than this share are taken for equal

/// What the log shows of one side of a join's key.
struct KeySide {
  SourceColumn* origin = nullptr;  // null if the key is computed, or an aggregate has made it unique
  std::optional<double> rows;
  std::vector<HotSpot> hot_spots;
  bool may_be_null = false, is_built = false;
};

/// Moves the hot spots to the column, and returns the share of the side's rows that are NULL.
double take_hot_spots(KeySide& side, int partitions) {
  SourceColumn* column = side.origin;
  if (column == nullptr) return 0;
  if (column->is_unique || !column->hot_spots.empty()) return side.may_be_null ? column->nulls : 0;
  const int null_partition = murmur3::partition_of(murmur3::kSeed, partitions);
  for (const HotSpot& spot : side.hot_spots) {
    const bool holds_null = spot.first_partition <= null_partition && null_partition <= spot.last_partition;
    if (holds_null && side.may_be_null && column->nulls == 0) {
      column->nulls = spot.share;
    } else {
      column->hot_spots.push_back(spot);
    }
  }
  column->partitions = partitions;
  return side.may_be_null ? column->nulls : 0;
}

/// The pairs of rows that matched. Where the output hides it, every key of the larger side is taken to match once.
double matched_pairs(JoinType type, double left, double right, double all_left, std::optional<double> output) {
  const double every_key = std::max(left, right);
  if (!output) return every_key;
  switch (type) {
    case JoinType::Inner:
    case JoinType::LeftSemi: return *output;
    case JoinType::LeftAnti: return all_left - *output;
    case JoinType::LeftOuter: return *output > all_left * (1 + kSameCount) ? *output - (all_left - left) : left;
    case JoinType::RightOuter: return std::max(*output, right);
    case JoinType::FullOuter: return *output > all_left + right ? *output : every_key;
    case JoinType::Existence: break;
  }
  return left;
}

/// A hot key with more rows than there were matches is one that the other side lacks. Returns the share of such rows.
double mark_unmatched_spots(const KeySide& side, double pairs) {
  if (side.origin == nullptr || side.hot_spots.empty()) return 0;
  double unmatched = 0;
  for (HotSpot& spot : side.origin->hot_spots) {
    const double rows = spot.share * side.rows.value_or(0);
    spot.matches = pairs >= rows * (1 - kSameCount);
    if (spot.matches) pairs -= rows;
    if (!spot.matches) unmatched += spot.share;
  }
  return unmatched;
}

/// How many values the key would have if it were unique.
double capacity_of(const KeySide& side) {
  const SourceColumn* column = side.origin;
  if (column == nullptr) return side.rows.value_or(1);
  return column->source->rows.value_or(side.rows.value_or(1));
}

/// Gives the two key columns, where they have none yet, ranges and hot values that yield the measured rows.
void fit_key_ranges(std::array<KeySide, 2> sides, JoinType type, std::optional<double> output_rows, int partitions) {
  const std::array capacity{std::max(capacity_of(sides[0]), 1.0), std::max(capacity_of(sides[1]), 1.0)};
  std::array<double, 2> rows{};
  for (const int side : {0, 1})
    rows[side] = sides[side].rows.value_or(capacity[side]) * (1 - take_hot_spots(sides[side], partitions));

  // With keys drawn evenly from one range, left x right / range pairs match.
  const double pairs = matched_pairs(type, rows[0], rows[1], sides[0].rows.value_or(capacity[0]), output_rows);
  for (const int side : {0, 1}) rows[side] *= 1 - mark_unmatched_spots(sides[side], pairs);
  // With nothing measured, the side that is built is the likelier one to be unique.
  const bool goes_by_build = !output_rows && sides[0].is_built != sides[1].is_built;
  const int likelier = (goes_by_build ? sides[0].is_built : capacity[0] < capacity[1]) ? 0 : 1;
  const bool is_measured = output_rows && rows[0] > 0 && rows[1] > 0;
  const double range =
      std::clamp(is_measured ? rows[0] * rows[1] / std::max(pairs, 0.5) : capacity[likelier], 1.0, 1e15);
  const auto fills_range = [&](int side) { return std::abs(range / capacity[side] - 1) < kSameCount; };
  const int parent = !fills_range(likelier) && fills_range(1 - likelier) ? 1 - likelier : likelier;

  for (const int side : {0, 1}) {
    SourceColumn* column = sides[side].origin;
    if (column == nullptr || column->distinct) continue;
    column->is_unique = side == parent && column->hot_spots.empty() && range > capacity[side] * (1 - kSameCount);
    column->distinct = column->is_unique ? capacity[side] : fills_range(parent) ? capacity[parent] : std::round(range);
  }
}

/// Whether the side has the table's rows as they are, so that its hot keys are the table's.
bool is_ungrouped(const NodePtr& side, const ExprPtr& key) {
  const Attributes read = referenced(key);
  return !any_node(side, [&](const Node& node) {
    return (node.is<Aggregate>() &&
            std::ranges::any_of(node.as<Aggregate>()->keys,
                                [&](const Attribute& own) { return own.name == read[0].name; })) ||
           node.is<Union>();
  });
}

bool tests_for_null(const NodePtr& side, const ExprPtr& key) {
  return any_node(side, [&](const Node& node) {
    return node.is<Filter>() &&
           contains_expr(conjuncts(node.as<Filter>()->condition), predicate(Op::IsNotNull, {without_cast(key)}));
  });
}

std::vector<double> shares_of(const std::vector<HotSpot>& spots) {
  std::vector<double> shares;
  shares.reserve(spots.size());
  for (const HotSpot& spot : spots) shares.push_back(spot.share);
  return shares;
}

class KeyFitter {
 public:
  KeyFitter(LoggedQuery& query, Sources& sources) : query_(query), run_(query.run), sources_(sources) {}

  void fit_join(const LoggedNode& logged, const Node& ours) {
    const JoinKeys keys = split_join_keys(ours);
    const auto inputs = logged.inputs();
    if (keys.left.empty() || inputs.size() != 2) return;
    const plan_text::JoinText text = plan_text::join_text(logged.text);
    const std::array shuffles{shuffle_under(*inputs[0]), shuffle_under(*inputs[1])};
    const bool is_shuffled =
        shuffles[0] != nullptr && shuffles[1] != nullptr && text.algorithm != JoinAlgorithm::BroadcastHash;
    const int partitions = is_shuffled ? plan_text::partitions_of(shuffles[0]->text) : 1;
    TaskRows rows;
    if (is_shuffled) rows = {run_.rows_by_task(logged, *shuffles[0]), run_.rows_by_task(logged, *shuffles[1])};
    if (rows[0].size() < 2)
      query_.note(
          "A join that did not read its sides as several shuffled partitions shows no skew, so its keys are taken to "
          "be even");
    const auto spots =
        is_shuffled ? hot_spots(rows, partitions, text.is_skew_split) : std::array<std::vector<HotSpot>, 2>();

    std::array<KeySide, 2> sides;
    for (const Side side : {Side::Left, Side::Right}) {
      const std::size_t i = position_of(side);
      const ExprPtr& key = keys.of(side)[0];
      SourceColumn* origin = sources_.origin_of(key);
      const bool is_own = keys.left.size() == 1 && origin != nullptr &&
                          (origin->type.is_integer() || origin->type.is_string()) &&
                          is_ungrouped(ours.child(side), key);
      if (!is_own && !spots[i].empty()) hot_keys[shuffles[i]] = shares_of(spots[i]);
      sides[i] = {is_own ? origin : nullptr, run_.rows(*inputs[i]), is_own ? spots[i] : std::vector<HotSpot>(),
                  preserves(text.type, side) && !tests_for_null(ours.child(side), key), text.build == side};
    }
    if (keys.left.size() == 1) fit_key_ranges(sides, text.type, run_.metric(logged, Metric::Rows), partitions);
    for (std::size_t i = 0; i < keys.left.size(); ++i)
      pair_up(sources_.origin_of(keys.left[i]), sources_.origin_of(keys.right[i]));
  }

  /// A window or a repartition reads one shuffle. AQE evens its tasks out, so one that stands out has one partition.
  void fit_shuffle(const LoggedNode& reader) {
    const auto inputs = reader.inputs();
    const LoggedNode* shuffle = inputs.size() == 1 && !reader.is({"Sort", "ReusedExchange"}) && !reader.is_broadcast()
                                    ? shuffle_under(*inputs[0])
                                    : nullptr;
    if (shuffle == nullptr || shuffle->text.find("hashpartitioning") == std::string::npos ||
        reader.name == "HashAggregate")
      return;
    const std::vector<double> rows = run_.rows_by_task(reader, *shuffle);
    if (rows.size() < 3) return;
    if (const auto spots = hot_spots({rows, {}}, static_cast<int>(rows.size()), false)[0]; !spots.empty())
      hot_keys[shuffle] = shares_of(spots);
  }

  /// Each of several keys has at most as many values as there were groups.
  void fit_groups(const LoggedNode& logged, const Aggregate& aggregate) {
    const auto groups = run_.metric(logged, Metric::Rows);
    for (const Attribute& key : groups > 0 ? aggregate.keys : Attributes()) {
      SourceColumn* origin = sources_.origin_of(column(key));
      if (origin != nullptr && !origin->is_key && !origin->distinct)
        origin->distinct = std::min(*groups, origin->source->rows.value_or(*groups));
    }
  }

  HotKeys hot_keys;

 private:
  static void pair_up(SourceColumn* left, SourceColumn* right) {
    for (const auto& [own, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (own == nullptr) continue;
      own->is_key = true;
      if (other == nullptr) continue;
      if (own->type.is_string() && other->type.is_string()) own->equals.push_back(other);
      if (!own->distinct) own->distinct = other->distinct.value_or(std::min(*own->source->rows, *other->source->rows));
    }
  }

  LoggedQuery& query_;
  const QueryRun& run_;
  Sources& sources_;
};

}  // namespace

HotKeys fit_keys(LoggedQuery& query, Sources& sources) {
  KeyFitter fitter(query, sources);
  for (const auto& [number, join] : query.reading.joins)
    fitter.fit_join(*query.lines.nodes[join.line], *query.reading.rows_of_line.at(join.line));
  query.for_each_line([&](const LoggedNode& logged, const NodePtr& ours) {
    fitter.fit_shuffle(logged);
    const auto* aggregate = ours->as<Aggregate>();
    if (logged.name == "HashAggregate" && aggregate != nullptr && aggregate->mode == Aggregate::Mode::Final)
      fitter.fit_groups(logged, *aggregate);
  });
  for (Source& source : sources.all) {
    for (SourceColumn& column : source.columns) {
      // Each partition has a file.
      if (column.is_partition)
        column.distinct = &column == &*std::ranges::find(source.columns, true, &SourceColumn::is_partition)
                              ? std::min(column.distinct.value_or(source.files), source.files)
                              : 1;
      if (column.is_partition) column.is_unique = false, column.hot_spots.clear(), column.nulls = 0;
    }
  }
  return std::move(fitter.hot_keys);
}

}  // namespace joinsim::eventlog
