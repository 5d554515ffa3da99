#include "plan_text/constants.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "plan_text/printed_node.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

DataType looks_like(std::string_view text) {
  constexpr std::size_t kIntDigits = 9, kDateLength = 10;
  if (text == "true" || text == "false") return kBoolean;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.empty() || !is_digit(digits[0])) return kString;
  if (std::ranges::all_of(digits, is_digit)) return digits.size() <= kIntDigits ? kInt : kLong;
  if (text.size() >= kDateLength && text[4] == '-' && text[7] == '-')
    return text.size() == kDateLength ? kDate : kTimestamp;
  return kDouble;
}

/// The words that Spark itself puts into a plan's lines.
bool is_sparks_word(std::string_view word) {
  static const std::set<std::string_view> words = [] {
    const Texts all = split_outside(
        "AND OR NOT IN INSET LIKE RLIKE CASE WHEN THEN ELSE END AS as if else div null true false distinct ASC DESC "
        "NULLS FIRST LAST FILTER WHERE Inner Cross LeftOuter RightOuter FullOuter LeftSemi LeftAnti LeftSingle "
        "ExistenceJoin BuildLeft BuildRight skew key keys functions output limit offset orderBy id plan_id RowFrame "
        "RangeFrame Partial Final Subquery ReusedSubquery subquery dynamicpruning dynamicpruningexpression more fields "
        "field int bigint smallint tinyint double float string date timestamp boolean binary decimal "
        "specifiedwindowframe windowspecdefinition unboundedpreceding unboundedfollowing currentrow None Some "
        "readSidePadding NoopWrite",
        " ");
    return std::set(all.begin(), all.end());
  }();
  return words.contains(word);
}

std::string_view without_step(std::string_view function) {
  for (const std::string_view step : {"partial_", "merge_", "finalmerge_"}) {
    if (function.starts_with(step)) return function.substr(step.size());
  }
  return function;
}

/// These lines hold Spark's own figures and the names of columns, and nothing of the query's text.
bool has_no_expression(const std::string& name) {
  return name.find("Limit") != kNowhere
             ? name != "WindowGroupLimit"
             : name == "Range" || name == "Coalesce" || name == "ReusedExchange" || is_subquery(name);
}

class ConstantHider {
 public:
  explicit ConstantHider(const Texts& lines) {
    for (const std::string_view line : lines) {
      const std::string name = operator_name(line.substr(indent_of(line)));
      const std::size_t end = name == "Filter" ? 0 : line.find(" PartitionFilters: ");
      for (const Mention& mention : mentions_in(line.substr(0, end))) {
        const std::string_view before = line.substr(0, mention.begin);
        const bool is_listed = before.ends_with('[') || before.ends_with(" AS ") || before.ends_with(", ") ||
                               (before.ends_with(',') && (name.ends_with("Scan") || name.starts_with("TakeOrdered")));
        if (is_listed) columns_.emplace(mention.id, mention.name);
      }
    }
  }

  [[nodiscard]] std::string hidden(std::string_view line) const {
    const std::size_t indent = indent_of(line);
    const std::string name = operator_name(line.substr(indent));
    if (has_no_expression(name)) return std::string(line);
    std::size_t begin = line.find_first_of(" ([", indent), end = line.size();
    if (name.ends_with("Scan") || name == "Execute") {
      const std::string_view filters = enclosed(line, " PartitionFilters: [");
      begin = filters.empty() ? end : filters.data() - line.data();
      end = begin + filters.size();
    }
    begin = std::min(begin, end);
    return std::string(line.substr(0, begin)) + in_expressions(line.substr(begin, end - begin), name) +
           std::string(line.substr(end));
  }

 private:
  [[nodiscard]] std::string in_expressions(std::string_view text, const std::string& name) const {
    std::string result;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
      const auto is_in_word = [&](std::size_t i) {
        return is_word_character(text[i]) || static_cast<unsigned char>(text[i]) > 127;
      };
      for (end = at; end < text.size() && is_in_word(end);) ++end;
      const bool is_word = end > at;
      end = std::max(end, at + 1);
      if (is_word ? is_kept(text, at, end, name) : is_kept_sign(text, at)) {
        result += text.substr(at, end - at);
        continue;
      }
      // Several words of one constant make one mark.
      const std::size_t last = result.find_last_not_of(" -/.");
      if (last != kNowhere && result[last] == '?' && result.find(" - ", last) == kNowhere &&
          result.find(" / ", last) == kNowhere)
        result.resize(last);
      result += kHiddenConstant;
    }
    return result;
  }

  static bool is_kept_sign(std::string_view text, std::size_t at) {
    return std::string_view(" ()[],#=<>+-*/%&|^$.").find(text[at]) != kNowhere;
  }

  [[nodiscard]] bool is_kept(std::string_view text, std::size_t begin, std::size_t end, const std::string& name) const {
    const std::string_view word = text.substr(begin, end - begin), before = text.substr(0, begin),
                           rest = text.substr(end);
    if (is_digit(word[0]) && !rest.starts_with('#')) {
      if (before.ends_with('#')) return true;
      const bool ends_partitioning = rest.starts_with("),") && rest.find(')', 1) == kNowhere;
      const bool is_count =
          (name == "Exchange" && ends_partitioning) || (name == "WindowGroupLimit" && before.ends_with("), "));
      return is_count || (before.ends_with('=') && !before.ends_with(" =")) || before.ends_with("... ") ||
             before.ends_with("decimal(") ||
             (before.ends_with(',') && before.rfind("decimal(") != kNowhere &&
              before.rfind("decimal(") + 11 >= before.size());
    }
    if (is_sparks_word(word)) return true;
    if (rest.starts_with('#')) {
      const auto own = mentions_in(text.substr(begin, end - begin + 24));
      return !own.empty() && columns_.contains({own[0].id, own[0].name});
    }
    if (name == "Exchange" &&
        (word.ends_with("artitioning") || word == "SinglePartition" || word.starts_with("ENSURE_") ||
         word.starts_with("REPARTITION") || word.starts_with("REBALANCE_")))
      return true;
    return rest.starts_with('(') &&
           (find_function(lower(without_step(word))) != nullptr || enclosed(rest, "(").find('#') != kNowhere);
  }

  std::set<std::pair<std::int64_t, std::string>> columns_;  // that some line lists, so that they are no constants
};

}  // namespace

ExprPtr constant_of(std::string_view text, const std::optional<DataType>& like, const TimeZone& zone) {
  if (text.find(kHiddenConstant) != kNowhere && text.find_first_not_of("?-# 0123456789") == kNowhere)
    return make_expr(UserCall{std::string(kHiddenConstant)}, like.value_or(kInt));
  if (text == "null") return literal(Value(), like.value_or(kVoid));
  const DataType own = in_zone(looks_like(text), zone);
  // A cast would round the constant, or read a date's year as a number.
  const bool fits = like && !like->is_nested() && like->kind != Kind::Null &&
                    (like->is_bytes() || !like->is_integer() || own.is_integer());
  for (const DataType& type : {fits ? *like : own, own}) {
    if (auto value = parse_value(text, type)) return literal(std::move(*value), type);
  }
  return literal(std::string(text), kString);
}

std::string with_constants_hidden(std::string_view tree) {
  const Texts lines = lines_in(tree);
  const ConstantHider hider(lines);
  return joined(lines, "\n", [&](std::string_view line) { return hider.hidden(line); });
}

}  // namespace joinsim::plan_text
