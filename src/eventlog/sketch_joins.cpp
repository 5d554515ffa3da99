#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "eventlog/key_ranges.h"
#include "eventlog/sketcher.h"

namespace joinsim::eventlog {
namespace {

/// Whether what stands between a condition's columns is only arithmetic, comparisons and numeric casts.
bool is_plain_arithmetic(std::string_view between) {
  for (std::size_t i = 0; i < between.size();) {
    std::size_t end = i;
    while (end < between.size() && std::isalpha(static_cast<unsigned char>(between[end])) != 0) ++end;
    const std::string_view word = between.substr(i, end - i);
    const bool is_known = word.empty() ? std::string_view("0123456789. ()<>=+-").find(between[i]) != word.npos
                                       : word == "AND" || word == "OR" || word == "cast" || word == "as" ||
                                             word == "int" || word == "bigint" || word == "double";
    if (!is_known) return false;
    i = std::max(end, i + 1);
  }
  return true;
}

bool tests_for_null(const Step& step) {
  return std::ranges::any_of(step.where, [](const std::string& test) { return test.ends_with(" IS NOT NULL"); });
}

bool has_sort_under(const LoggedNode& node) {
  return node.name == "Sort" || (node.is_plumbing() && !node.children.empty() && has_sort_under(node.children.front()));
}

bool has_exchange(const LoggedNode& plan) {
  return plan.name.ends_with("Exchange") || std::ranges::any_of(plan.children, has_exchange);
}

/// A bucketed table that reaches a shuffled join with no shuffle is bucketed by the join's keys.
void note_bucket_key(const SourceColumn* key, const JoinText& text, const LoggedNode& input) {
  if (key == nullptr || !key->source->buckets || text.algorithm == JoinAlgorithm::BroadcastHash || has_exchange(input))
    return;
  scenario::Buckets& buckets = *key->source->buckets;
  if (std::ranges::find(buckets.by, key->name) == buckets.by.end()) buckets.by.push_back(key->name);
  buckets.sorted = text.algorithm == JoinAlgorithm::SortMerge && !has_sort_under(input);
}

}  // namespace

Step Sketcher::join(const LoggedNode& node) {
  const JoinText text = join_text(node);
  Step step{.join = SketchedJoin{&node, text.type}};
  for (const LoggedNode* input : node.inputs()) step.inputs.push_back(step_of(*input));
  if (text.type == JoinType::Existence) {
    sketch_.note("An existence join is taken for a left outer join with as many rows");
    step.join->type = JoinType::LeftOuter;
  }
  std::vector<std::string> conditions{key_condition(step, text), other_condition(step, text, node)};
  std::erase(conditions, "");
  step.join->condition = joined(conditions, " AND ");

  step.fields.clear();
  for (const auto& input : step.inputs) {
    for (Field field : input.fields) {
      field.sql = field.name;
      field.is_grouped = false;
      step.fields.push_back(std::move(field));
    }
    if (is_left_existence(step.join->type)) break;
  }
  const auto exists = mentions_in(enclosed(node.text, "ExistenceJoin("));
  if (!exists.empty() && !step.inputs[1].fields.empty()) {
    step.fields.push_back(sketch_.new_field(exists[0], step.inputs[1].fields[0].name, nullptr));
  }
  measure_join(step, node);
  return step;
}

/// The first pair of keys that is free to takes the whole range, and the other pairs always agree.
std::string Sketcher::key_condition(Step& step, const JoinText& text) {
  const LoggedNode& node = *step.join->logged;
  const auto inputs = node.inputs();
  std::vector<std::array<Field, 2>> pairs;
  for (std::size_t i = 0; i < std::min(text.left_keys.size(), text.right_keys.size()); ++i) {
    const auto left = fields_in(step.inputs[0], text.left_keys[i], true),
               right = fields_in(step.inputs[1], text.right_keys[i], true);
    if (left.empty() || right.empty()) continue;
    const auto is_same = [&](const auto& pair) {
      return pair[0].name == left[0].name && pair[1].name == right[0].name;
    };
    if (std::ranges::none_of(pairs, is_same)) pairs.push_back({left[0], right[0]});
  }
  if (pairs.empty()) return "";

  const auto lead = std::ranges::max_element(pairs, {}, [](const auto& pair) {
    return std::ranges::count_if(pair, [](const Field& key) { return key.origin != nullptr && !key.origin->distinct; });
  });
  const std::array shuffles{shuffle_under(*inputs[0]), shuffle_under(*inputs[1])};
  const bool is_shuffled =
      shuffles[0] != nullptr && shuffles[1] != nullptr && text.algorithm != JoinAlgorithm::BroadcastHash;
  const int partitions = is_shuffled ? partitions_of(*shuffles[0]) : 1;
  std::array<std::vector<HotSpot>, 2> spots;
  if (is_shuffled) {
    spots = hot_spots({run_.rows_by_task(node, *shuffles[0]), run_.rows_by_task(node, *shuffles[1])}, partitions,
                      text.is_skew_split);
  }
  if (partitions == 1 || run_.rows_by_task(node, *shuffles[0]).size() < 2) {
    sketch_.note(
        "A join that did not read its sides as several shuffled partitions shows no skew, so its keys are taken to be "
        "even");
  }
  std::array<KeySide, 2> sides;
  for (const int side : {0, 1}) {
    const bool keeps_nulls =
        preserves(text.type, static_cast<Side>(side)) || (side == 0 && text.type == JoinType::LeftAnti);
    sides[side] = {(*lead)[side], run_.rows(*inputs[side]), spots[side],
                   keeps_nulls && !tests_for_null(step.inputs[side]), text.build == static_cast<Side>(side)};
  }
  fit_key_ranges(sides, text.type, run_.metric(node, Metric::Rows), partitions);
  for (const auto& pair : pairs) {
    pair_keys(pair[0].origin, pair[1].origin, 1);
    for (const int side : {0, 1}) note_bucket_key(pair[side].origin, text, *inputs[side]);
  }
  if (text.is_null_aware) step.join->not_in = {pairs[0][0].name, pairs[0][1].name};
  return joined(pairs, " AND ", [](const auto& pair) { return pair[0].name + " = " + pair[1].name; });
}

/// Plain arithmetic is kept as it stands, so that a range join can be advised on; anything else is a function.
std::string Sketcher::other_condition(Step& step, const JoinText& text, const LoggedNode& node) {
  if (text.condition.empty()) return "";
  // Until the join has its own fields, this looks for a column on both sides, even of a semi join.
  const JoinType type = std::exchange(step.join->type, JoinType::Inner);
  const std::vector<Field> read = fields_in(step, text.condition);
  step.join->type = type;

  const auto inputs = node.inputs();
  const double all_pairs = run_.rows(*inputs[0]).value_or(0) * run_.rows(*inputs[1]).value_or(0);
  const auto rows = run_.metric(node, Metric::Rows);
  const double keeps = text.left_keys.empty() && all_pairs > 0 && rows ? std::min(*rows / all_pairs, 1.0) : 1;

  std::string plain;
  std::size_t done = 0;
  bool is_plain = text.left_keys.empty() && std::ranges::none_of(read, [](const Field& field) {
                    return field.origin == nullptr || field.origin->type.is_string();
                  });
  for (const auto& mention : mentions_in(text.condition)) {
    const std::string_view between = text.condition.substr(done, mention.begin - std::min(done, mention.begin));
    is_plain = is_plain && mention.begin >= done && is_plain_arithmetic(between);
    plain.append(between).append(std::ranges::find(read, mention.id, &Field::id)->name);
    done = mention.end;
  }
  if (is_plain && is_plain_arithmetic(text.condition.substr(done))) {
    for (const auto& field : read) field.origin->is_computed_on = true;
    return plain.append(text.condition.substr(done));
  }
  return call_of(function_for("match", text.condition, {.keeps = keeps, .returns = kBoolean}), read);
}

void Sketcher::measure_join(Step& step, const LoggedNode& node) {
  const auto inputs = node.inputs();
  const auto left = run_.rows(*inputs[0]), right = run_.rows(*inputs[1]), rows = run_.metric(node, Metric::Rows);
  if (rows && left && right) {
    step.join->output = {.rows = rows, .input_rows = std::max(*left, *right)};
  } else {
    sketch_.note("A join that never ran is taken to match each row of its larger side once");
  }
  for (const int side : {0, 1}) {
    if (const LoggedNode* shuffle = shuffle_under(*inputs[side])) step.join->exchanges[side] = shuffled(*shuffle);
  }
}

}  // namespace joinsim::eventlog
