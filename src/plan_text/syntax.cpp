#include "plan_text/syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "core/read_number.h"
#include "core/text.h"

namespace joinsim::plan_text {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr auto kVendorPrefixes = std::to_array<NamePair>(
    {{"Photon", "Photon"}, {"Gpu", "RAPIDS"}, {"Comet", "Comet"}, {"Velox", "Gluten"}, {"Native", "Auron"}});

constexpr auto kOtherNames = std::to_array<NamePair>({{"ShuffleExchange", "Exchange"},
                                                      {"ShuffleExchangeSink", "Exchange"},
                                                      {"ColumnarExchange", "Exchange"},
                                                      {"ColumnarBroadcastExchange", "BroadcastExchange"},
                                                      {"ShuffledSymmetricHashJoin", "ShuffledHashJoin"},
                                                      {"ShuffledAsymmetricHashJoin", "ShuffledHashJoin"},
                                                      {"HashJoin", "ShuffledHashJoin"},
                                                      {"ObjectHashAggregate", "HashAggregate"},
                                                      {"SortAggregate", "HashAggregate"},
                                                      {"GroupingAgg", "HashAggregate"},
                                                      {"CustomShuffleReader", "AQEShuffleRead"}});

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

int depth_change(char c) { return c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0; }

/// The place of the partner of the bracket at `open`, or the end.
std::size_t partner_of(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    depth += depth_change(text[i]);
    if (depth == 0) return i;
  }
  return text.size();
}

void add_conjuncts(std::string_view condition, int depth, Texts& conjuncts) {
  constexpr int kDeepest = 200;
  if (is_bracketed(condition) && depth < kDeepest) {
    for (const std::string_view word : {" AND ", " && "}) {
      const Texts parts = split_outside(condition.substr(1, condition.size() - 2), word);
      if (parts.size() < 2) continue;
      for (const auto part : parts) add_conjuncts(part, depth + 1, conjuncts);
      return;
    }
  }
  conjuncts.push_back(condition);
}

std::optional<JoinType> join_type_named(std::string_view word) {
  static constexpr auto kTypes =
      std::to_array<std::pair<std::string_view, JoinType>>({{"Inner", JoinType::Inner},
                                                            {"Cross", JoinType::Inner},
                                                            {"LeftOuter", JoinType::LeftOuter},
                                                            {"LeftSingle", JoinType::LeftOuter},
                                                            {"RightOuter", JoinType::RightOuter},
                                                            {"FullOuter", JoinType::FullOuter},
                                                            {"LeftSemi", JoinType::LeftSemi},
                                                            {"LeftAnti", JoinType::LeftAnti},
                                                            {"ExistenceJoin", JoinType::Existence}});
  for (const auto& [name, type] : kTypes) {
    if (word.substr(0, word.find('(')) == name) return type;
  }
  return std::nullopt;
}

JoinAlgorithm algorithm_of(std::string_view name) {
  if (name == "BroadcastHashJoin") return JoinAlgorithm::BroadcastHash;
  if (name == "ShuffledHashJoin") return JoinAlgorithm::ShuffledHash;
  if (name == "BroadcastNestedLoopJoin") return JoinAlgorithm::BroadcastNestedLoop;
  return name == "CartesianProduct" ? JoinAlgorithm::Cartesian : JoinAlgorithm::SortMerge;
}

}  // namespace

Texts lines_in(std::string_view text) {
  Texts lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
  }
  return lines;
}

std::vector<Mention> mentions_in(std::string_view text) {
  std::vector<Mention> mentions;
  for (std::size_t hash = text.find('#'); hash != kNowhere; hash = text.find('#', hash + 1)) {
    Mention mention{.begin = hash};
    const auto [digits_end, error] = std::from_chars(text.data() + hash + 1, text.data() + text.size(), mention.id);
    if (error != std::errc() || mention.id < 0 || text.substr(0, hash).ends_with("id=")) continue;
    while (mention.begin > 0 && is_word_character(text[mention.begin - 1])) --mention.begin;
    mention.name = text.substr(mention.begin, hash - mention.begin);
    if (mention.name == "subquery" || mention.name == "dynamicpruning") continue;
    mention.end = digits_end - text.data();
    mention.is_long = text.substr(mention.end).starts_with('L');
    mention.end += mention.is_long ? 1 : 0;
    mentions.push_back(std::move(mention));
  }
  return mentions;
}

Texts split_outside(std::string_view text, std::string_view separator) {
  Texts parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth = std::max(0, depth + depth_change(text[i]));
    if (depth > 0 || i < start || !text.substr(i).starts_with(separator)) continue;
    parts.push_back(trim(text.substr(start, i - start)));
    start = i + separator.size();
  }
  if (!trim(text.substr(start)).empty()) parts.push_back(trim(text.substr(start)));
  return parts;
}

std::string_view enclosed(std::string_view text, std::string_view opening) {
  const std::size_t at = text.find(opening);
  if (at == kNowhere) return {};
  const std::size_t open = at + opening.size() - 1;
  return text.substr(open + 1, partner_of(text, open) - open - 1);
}

Texts arguments_of(std::string_view line) { return split_outside(line.substr(std::min(line.size(), line.find(' ')))); }

Texts conjuncts_of(std::string_view condition) {
  Texts conjuncts;
  add_conjuncts(trim(condition), 0, conjuncts);
  return conjuncts;
}

std::optional<double> leading_number(std::string_view text) {
  double number = 0;
  const auto error = read_number(text, number).ec;
  return error == std::errc() && std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

bool is_bracketed(std::string_view text) {
  return text.size() > 1 && depth_change(text.front()) > 0 && partner_of(text, 0) + 1 == text.size();
}

std::optional<Mention> column_named(std::string_view text) {
  const std::size_t hash = text.rfind('#');
  if (hash == kNowhere || hash == 0 || text[hash - 1] == ' ') return std::nullopt;
  const std::vector<Mention> last = mentions_in(text.substr(hash));
  if (last.empty() || hash + last[0].end != text.size()) return std::nullopt;
  return Mention{std::string(text.substr(0, hash)), last[0].id, last[0].is_long, 0, text.size()};
}

std::optional<Definition> definition_of(std::string_view item) {
  const Texts sides = split_outside(item, " AS ");
  auto as = sides.empty() ? std::nullopt : column_named(sides.back());
  if (!as) return std::nullopt;
  const std::size_t length = sides.size() > 1 ? item.substr(0, sides.back().data() - item.data()).rfind(" AS ") : 0;
  return Definition{item.substr(0, length), std::move(*as)};
}

std::vector<std::int64_t> ids_in(std::string_view text) {
  std::set<std::int64_t> ids;
  for (const Mention& mention : mentions_in(text)) ids.insert(mention.id);
  return {ids.begin(), ids.end()};
}

int items_left_out(std::string_view item) {
  constexpr double kMostColumns = 2000;
  if (!item.starts_with("... ") || item.find(" more field") == kNowhere) return 0;
  return static_cast<int>(std::min(leading_number(item.substr(4)).value_or(0), kMostColumns));
}

std::vector<StructField> read_schema(std::string_view line) {
  line.remove_prefix(std::min(line.find("ReadSchema: struct<"), line.size()));
  std::string bracketed(line);
  std::ranges::replace(bracketed, '<', '(');
  std::ranges::replace(bracketed, '>', ')');
  std::vector<StructField> fields;
  for (const std::string_view field : split_outside(enclosed(bracketed, "struct("))) {
    const Texts parts = split_outside(field, ":");
    if (parts.size() < 2 || field.find("...") != kNowhere) break;
    const auto type = parse_type(line.substr(parts.back().data() - bracketed.data(), parts.back().size()));
    const bool is_stored = type && !type->is_interval() && type->kind != Kind::Null && !type->is_variant;
    fields.push_back({std::string(parts.front()), is_stored ? *type : kString});
  }
  return fields;
}

std::string operator_name(std::string_view line) {
  if (line.starts_with("Scan In-memory table ")) return "InMemoryTableScan";  // as a cache with a name prints
  std::string_view name = line.substr(0, line.find_first_of(" (["));
  for (const auto& [prefix, engine] : kVendorPrefixes) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"Transformer", "Exec"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const auto other = std::ranges::find(kOtherNames, name, &NamePair::first);
  return std::string(other == kOtherNames.end() ? name : other->second);
}

std::string_view engine_of(std::string_view line) {
  for (const auto& [prefix, engine] : kVendorPrefixes) {
    if (line.starts_with(prefix)) return engine;
  }
  return line.substr(0, line.find(' ')).ends_with("Transformer") ? "Gluten" : "";
}

bool is_join(std::string_view name) {
  return is_among(
      name, {"BroadcastHashJoin", "SortMergeJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct"});
}

bool is_plumbing(std::string_view name) {
  return name.ends_with("QueryStage") || name.find("ToRow") != kNowhere || name.starts_with("RowTo") ||
         is_among(name, {"AdaptiveSparkPlan", "WholeStageCodegen", "InputAdapter", "InputIterator", "AQEShuffleRead",
                         "LocalLimit", "CoalesceBatches", "ShuffleCoalesce", "ShuffleExchangeSource", "ShuffleMapStage",
                         "ResultStage", "CollectMetrics", "ResizeBatches", "WriteFiles"});
}

std::string_view plan_id_of(std::string_view line) {
  const std::size_t at = line.rfind("id=");
  if (at == kNowhere || !line.ends_with(']')) return {};
  const std::string_view id = line.substr(at + 3, line.size() - at - 4);
  return id.substr(id.starts_with('#') ? 1 : 0);
}

JoinText join_text(std::string_view line) {
  JoinText text{.algorithm = algorithm_of(operator_name(line))};
  text.is_skew_split = line.substr(0, line.find(' ')).ends_with("(skew=true)");
  bool has_type = false;
  for (const std::string_view argument : arguments_of(line)) {
    if (argument.starts_with('[') && !has_type) {
      (text.left_keys.empty() ? text.left_keys : text.right_keys) = split_outside(enclosed(argument, "["));
    } else if (const auto type = join_type_named(argument)) {
      text.type = *type;
      text.is_single = argument == "LeftSingle";
      has_type = true;
    } else if (argument.ends_with("BuildLeft") || argument.ends_with("BuildRight")) {
      text.build = argument.ends_with("Left") ? Side::Left : Side::Right;
    } else if (argument == "true") {
      text.is_null_aware = text.algorithm == JoinAlgorithm::BroadcastHash && text.type == JoinType::LeftAnti;
    } else if (argument.find('#') != kNowhere) {
      text.condition = argument;
    }
  }
  return text;
}

int partitions_of(std::string_view exchange) {
  const Texts arguments = arguments_of(exchange);
  const Texts parts = arguments.empty() ? Texts() : split_outside(enclosed(arguments.front(), "("));
  return parts.empty() ? 1 : static_cast<int>(std::clamp(leading_number(parts.back()).value_or(1), 1.0, 1e9));
}

}  // namespace joinsim::plan_text
