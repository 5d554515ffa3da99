#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "advise/answers.h"
#include "report/page.h"

// Wording that several reports share.
namespace joinsim::report {

/// "1 task", "2,048 tasks".
std::string counted(double count, std::string_view noun);

/// `text` with a full stop, unless it ends in one.
std::string sentence(std::string text);

/// "3.2x", "41x".
std::string times(double ratio);

/// Empty for no bytes, so that a column of them is left out.
std::string size_or_blank(Bytes bytes);
std::string cost_or_blank(const std::optional<double>& cost);

/// "driver out of memory" for "driver_oom", as a log's outcome is given. Any other text stays as it is.
std::string outcome_words(const std::string& name);

/// "orders", or "orders + stores".
std::string tables_text(const std::vector<std::string>& tables);

/// "orders Inner join products".
std::string join_title(const advise::JoinExplanation& join);

/// By how much advice lets the tables grow: "25%".
std::string growth_text();

/// What flips, and its state in words and as in JSON.
struct FlipState {
  std::string what, text, name;
  std::string whose;  // to follow `what` in a sentence
};
FlipState flip_state(const advise::Flip::State& state);

/// A size as people write it, with enough digits to tell it from `neighbour`. Any other value stays as it is.
std::string axis_text(const advise::SweepAxis& axis, const std::string& value, const std::string& neighbour = "");
/// One for each axis.
std::vector<std::string> point_texts(const advise::Sweep& sweep, const advise::SweepPoint& point);

/// The time, or "fails".
Cell time_cell(sim::Outcome outcome, Seconds seconds, Tone tone = Tone::Plain);

/// "SortMergeJoin"; empty for no plan.
std::string joins_in(const NodePtr& plan);

/// `text` as one word for a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace joinsim::report
