#include "report/join_reasons.h"

#include <fmt/format.h>

#include "plan/print.h"
#include "report/phrases.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

void add_reasons(Aside& aside, const Join& join) {
  Table table{{{""}, {""}, {""}}};
  for (const auto& reason : join.reasons) {
    const Tone tone = reason.chosen ? Tone::Good : Tone::Muted;
    table.rows.push_back(
        {Cell(reason.chosen ? "yes" : "no", tone), Cell(to_string(reason.algorithm), tone), words(reason)});
  }
  if (!table.rows.empty()) aside.parts.emplace_back(std::move(table));
  for (const auto& hint : join.ignored_hints)
    aside.parts.emplace_back(Paragraph{sentence("Hint ignored: " + words(hint)), Tone::Caution});
}

}  // namespace

std::string join_anchor(int number) { return fmt::format("join-{}", number); }

std::string choice_text(const std::optional<Join>& join) {
  if (!join || !join->algorithm) return "";
  std::string text = to_string(*join->algorithm);
  if (join->build) text += *join->build == Side::Left ? ", building the left side" : ", building the right side";
  return join->skew ? text + ", with skewed partitions split" : text;
}

Aside join_reasons(const Join& initial, const std::optional<Join>& final) {
  const std::string before = choice_text(initial), after = choice_text(final);
  Aside aside{fmt::format("Why Spark runs join {} this way", initial.number),
              join_anchor(initial.number),
              {Paragraph{sentence(before)}}};
  add_reasons(aside, initial);
  if (after == before) return aside;
  aside.parts.emplace_back(Paragraph{final ? sentence("After AQE: " + after) : "AQE removes it."});
  if (final && final->algorithm != initial.algorithm) add_reasons(aside, *final);
  return aside;
}

}  // namespace joinsim::report
