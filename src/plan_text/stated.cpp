#include "plan_text/stated.h"

#include <algorithm>

#include "plan_text/explain_text.h"
#include "plan_text/printed_node.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

std::string_view own_text(std::string_view line) { return line.substr(indent_of(line)); }

/// A size of exbibytes only says that Spark knows none.
StatedSize statistics_of(std::string_view line) {
  StatedSize stated;
  line.remove_prefix(std::min(line.rfind("Statistics(sizeInBytes="), line.size()));
  for (const std::string_view figure : split_outside(enclosed(line, "("))) {
    const std::string_view value = figure.substr(std::min(figure.size(), figure.find('=') + 1));
    if (figure.starts_with("sizeInBytes=") && value.find('E') == kNowhere) stated.size = parse_size(value);
    if (figure.starts_with("rowCount=")) stated.rows = leading_number(value);
  }
  return stated;
}

StatedSize relation_of(std::string_view line) {
  StatedSize stated = statistics_of(line);
  // Only this kind lists the columns that are not read.
  if (!line.starts_with("Relation ")) return stated;
  for (const std::string_view item : split_outside(enclosed(line, "[")))
    stated.columns += std::max(1, items_left_out(item));
  return stated;
}

std::string strategy_in(std::string_view hint) {
  if (hint == "strategy=shuffle_replicate_nl") return "nested_loop";
  for (const char* name : {"broadcast", "merge", "shuffle_hash"}) {
    if (hint == std::string("strategy=") + name) return name;
  }
  return "";
}

}  // namespace

Stated::Stated(std::string_view text) {
  if (text.find("== Optimized Logical Plan ==") == kNowhere) return;
  bool is_inside = false;
  for (std::string& line : unframed_lines(text)) {
    if (line.ends_with("Logical Plan ==") || line.ends_with("Physical Plan =="))
      is_inside = line.ends_with("Optimized Logical Plan ==");
    if (!is_inside) continue;
    if (own_text(line).starts_with("Join ")) join_lines_.emplace(ids_in(line), lines_.size());
    lines_.push_back(std::move(line));
  }
}

StatedSize Stated::size_of(const std::string& table, std::int64_t column) const {
  StatedSize by_name;
  for (const std::string& line : lines_) {
    const std::string_view own = own_text(line), kind = own.substr(0, own.find_first_of(" ["));
    if (kind.find("Relation") == kNowhere && kind != "LogicalRDD") continue;
    if (std::ranges::binary_search(ids_in(own), column)) return relation_of(own);
    if (!by_name.size && own.substr(0, own.find('[')).ends_with("." + table)) by_name = relation_of(own);
  }
  return by_name;
}

std::optional<StatedJoin> Stated::join_on(const std::vector<std::int64_t>& columns) const {
  if (join_lines_.count(columns) != 1) return std::nullopt;
  const std::size_t place = join_lines_.find(columns)->second, indent = indent_of(lines_[place]);
  StatedJoin join{
      {strategy_in(enclosed(lines_[place], " leftHint=(")), strategy_in(enclosed(lines_[place], " rightHint=("))}};
  std::size_t side = 0;
  for (std::size_t i = place + 1; i < lines_.size() && indent_of(lines_[i]) > indent && side < 2; ++i) {
    if (indent_of(lines_[i]) == indent + 3) join.sizes[side++] = statistics_of(lines_[i]).size;
  }
  return join;
}

}  // namespace joinsim::plan_text
