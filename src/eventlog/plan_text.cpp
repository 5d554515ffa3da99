#include "eventlog/plan_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/text.h"
#include "eventlog/redact.h"

namespace joinsim::eventlog {
namespace {

constexpr auto kNowhere = std::string_view::npos;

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
  if (condition.starts_with('(') && partner_of(condition, 0) + 1 == condition.size() && depth < kDeepest) {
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

JoinAlgorithm algorithm_of(const LoggedNode& join) {
  if (join.name == "BroadcastHashJoin") return JoinAlgorithm::BroadcastHash;
  if (join.name == "ShuffledHashJoin") return JoinAlgorithm::ShuffledHash;
  if (join.name == "BroadcastNestedLoopJoin") return JoinAlgorithm::BroadcastNestedLoop;
  return join.name == "CartesianProduct" ? JoinAlgorithm::Cartesian : JoinAlgorithm::SortMerge;
}

/// AQE may change a join's algorithm and the order of its keys, but not the columns that it compares.
std::vector<std::int64_t> join_signature(const LoggedNode& join) {
  std::vector<std::int64_t> ids;
  for (const auto& mention : mentions_in(join.text)) ids.push_back(mention.id);
  std::ranges::sort(ids);
  return ids;
}

/// The last folder or file of a location that is no partition, pattern or part file.
std::string_view folder_name(std::string_view location) {
  location = enclosed(location, "[");
  location = location.substr(0, location.find_first_of(",?"));
  if (const std::size_t scheme = location.find("://"); scheme != kNowhere) {
    location.remove_prefix(std::min(location.size(), location.find('/', scheme + 3)));
  }
  const Texts parts = split_outside(location, "/");
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!part->empty() && part->find_first_of("=*:@") == kNowhere && !part->starts_with("part-") &&
        !part->ends_with("...")) {
      // A table may be called `users` too, so a home is only near the root.
      const bool is_home = part + 1 != parts.rend() && parts.rend() - part <= 3 && holds_homes(part[1]);
      return is_home ? "" : part->substr(0, part->find('.'));
    }
  }
  return {};
}

}  // namespace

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
  const auto error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  return error == std::errc() && std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<Definition> definition_of(std::string_view item) {
  std::vector<Mention> mentions = mentions_in(item);
  if (mentions.empty() || mentions.back().end != item.size()) return std::nullopt;
  const Texts sides = split_outside(item, " AS ");
  return Definition{sides.size() > 1 ? sides.front() : std::string_view(), std::move(mentions.back())};
}

std::optional<DataType> logged_type(std::string_view text) {
  const bool is_bytes = text.find('<') != kNowhere || text == "binary" || text == "variant";
  return is_bytes ? kString : parse_type(text);
}

JoinText join_text(const LoggedNode& join) {
  JoinText text{.algorithm = algorithm_of(join)};
  text.is_skew_split = join.text.substr(0, join.text.find(' ')).ends_with("(skew=true)");
  bool has_type = false;
  for (const std::string_view argument : arguments_of(join.text)) {
    if (argument.starts_with('[') && !has_type) {
      (text.left_keys.empty() ? text.left_keys : text.right_keys) = split_outside(enclosed(argument, "["));
    } else if (const auto type = join_type_named(argument)) {
      text.type = *type;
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

const LoggedNode& counterpart(const LoggedNode& join, const LoggedNode& plan) {
  const auto signature = join_signature(join);
  for (const LoggedNode* other : joins_of(plan)) {
    if (join_signature(*other) == signature) return *other;
  }
  return join;
}

int partitions_of(const LoggedNode& exchange) {
  const Texts arguments = arguments_of(exchange.text);
  const Texts parts = arguments.empty() ? Texts() : split_outside(enclosed(arguments.front(), "("));
  return parts.empty() ? 1 : static_cast<int>(std::clamp(leading_number(parts.back()).value_or(1), 1.0, 1e9));
}

std::string source_name(const LoggedNode& leaf) {
  if (leaf.name == "Range") return "range";
  if (leaf.name == "InMemoryTableScan") return "cached";
  if (leaf.name == "LocalTableScan") return "local_rows";
  // "FileScan parquet catalog.db.name[...]", "Scan hive db.name [...]", "BatchScan catalog.db.name[...]".
  const std::string_view head = trim(std::string_view(leaf.text).substr(0, leaf.text.find('[')));
  const std::string_view last = head.substr(head.find_last_of(" .") + 1);
  const bool is_address = head.find_first_of("(:/") != kNowhere;
  if (!is_address && head.find('.') != kNowhere && !last.empty()) return std::string(last);
  // A BatchScan has its location in its line alone.
  const std::size_t in_line = std::min(leaf.text.find(" Location: "), leaf.text.size());
  for (const std::string_view location : {leaf.detail("Location"), std::string_view(leaf.text).substr(in_line)}) {
    if (const std::string_view folder = folder_name(location); !folder.empty()) return std::string(folder);
  }
  if (head.find("JDBC") != kNowhere) return "jdbc";
  return head == "Scan" || head.find("RDD") != kNowhere ? "rdd" : "source";
}

}  // namespace joinsim::eventlog
