#include "run_file.h"

#include <fmt/format.h>

#include "expectations.h"

namespace joinsim::cases {
namespace {

/// A known miss turns the verdict round. A fault in the case or inside joinsim is never a known miss.
std::optional<Mismatch> failure_of(const Expectation& expectation, Answers& answers) {
  try {
    auto mismatch = mismatch_of(expectation.entry, answers);
    if (!expectation.known_miss) return mismatch;
    if (mismatch) return std::nullopt;
    return Mismatch{"it holds now, so remove its `miss`"};
  } catch (const std::exception& fault) {
    return Mismatch{fault.what()};
  }
}

}  // namespace

FileResult run_cases(const std::string& text, const Location& folder) {
  FileResult result;
  std::vector<Entry> approved;
  for (const Case& each : parse_cases(text, folder)) {
    Answers answers(each.scenario);
    for (const Expectation& expectation : each.expectations) {
      ++result.expectations;
      const auto failure = failure_of(expectation, answers);
      if (!failure) continue;
      const Entry& entry = expectation.entry;
      result.failures.push_back({entry.first_line, fmt::format("{}: `{}`: {}", each.name, entry.keyword, failure->text),
                                 failure->to_approve.has_value()});
      if (failure->to_approve)
        approved.push_back({entry.keyword, *failure->to_approve, entry.first_line, entry.last_line});
    }
  }
  result.approved_text = with_entries(text, approved);
  return result;
}

}  // namespace joinsim::cases
