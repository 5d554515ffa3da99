#include "report/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/named_values.h"
#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "plan/shape.h"
#include "report/words.h"

namespace joinsim::report {

std::string counted(double count, std::string_view noun) {
  const std::string number = format_count(count);
  return fmt::format("{} {}{}", number, noun, number == "1" ? "" : "s");
}

std::string sentence(std::string text) {
  if (!text.empty() && text.back() != '.' && text.back() != '?') text += '.';
  return text;
}

std::string times(double ratio) { return ratio < 9.95 ? fmt::format("{:.1f}x", ratio) : format_count(ratio) + "x"; }

std::string size_or_blank(Bytes bytes) { return bytes.value >= 1 ? format_size(bytes) : ""; }

std::string cost_or_blank(const std::optional<double>& cost) {
  return cost ? fmt::format("{:.{}f}", *cost, *cost < 0.1 ? 4 : 2) : "";
}

std::string outcome_words(const std::string& name) {
  for (const sim::Outcome outcome : kNamedValues<sim::Outcome>) {
    if (name_of(outcome) == name) return words(outcome);
  }
  return name;
}

std::string tables_text(const std::vector<std::string>& tables) { return joined(tables, " + "); }

std::string join_title(const advise::JoinExplanation& join) {
  return fmt::format("{} {} join {}", tables_text(join.left_tables),
                     to_string(join.initial.type, join.initial.is_single), tables_text(join.right_tables));
}

std::string growth_text() { return format_share(advise::kGrowth - 1); }

namespace {

FlipState load_state(const advise::Flip::Load& load) {
  using enum advise::StageLoad::Trait;
  const std::string of_stage = fmt::format(" of stage {} ({})", load.position, load.stage);
  if (load.trait == Spill) {
    const std::string amount = load.amount == 0 ? "none" : load.amount == 1 ? "some" : "most";
    return {"spill", amount + (load.amount == 0 ? "" : " of its data"), amount, of_stage};
  }
  const std::string count = fmt::format("{:.0f}", load.amount);
  return {load.trait == Waves ? "wave count" : "task count", count, count, of_stage};
}

}  // namespace

FlipState flip_state(const advise::Flip::State& state) {
  return std::visit(Overloaded{[](const advise::Flip::Plan& plan) {
                                 return FlipState{"plan", plan.joins, plan.joins};
                               },
                               [](sim::Outcome outcome) {
                                 return FlipState{"outcome", words(outcome), to_string(outcome)};
                               },
                               [](const advise::Flip::Fastest& fastest) {
                                 const std::string value = fastest.value.value_or("none");
                                 return FlipState{"fastest", value, value};
                               },
                               [](const advise::Flip::Load& load) { return load_state(load); }},
                    state);
}

std::string axis_text(const advise::SweepAxis& axis, const std::string& value, const std::string& neighbour) {
  // A bare number is in its setting's own unit.
  const auto size = axis.is_size && !value.empty() && !is_digit(value.back()) ? parse_size(value) : std::nullopt;
  if (!size) return value;
  std::string text = format_size(*size);
  if (text != format_size(parse_size(neighbour).value_or(Bytes(-1)))) return text;
  const std::string unit = text.substr(text.find(' '));
  return fmt::format("{:.5g}{}", *size / *parse_size('1' + unit), unit);
}

std::vector<std::string> point_texts(const advise::Sweep& sweep, const advise::SweepPoint& point) {
  std::vector<std::string> texts(point.values.size());
  std::ranges::transform(sweep.axes, point.values, texts.begin(),
                         [](const auto& axis, const auto& value) { return axis_text(axis, value); });
  return texts;
}

Cell time_cell(sim::Outcome outcome, Seconds seconds, Tone tone) {
  return outcome == sim::Outcome::Ok ? Cell(format_duration(seconds), tone) : Cell("fails", Tone::Bad);
}

std::string joins_in(const NodePtr& plan) { return plan ? to_string(shape_of(plan)) : ""; }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-=/:,%+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace joinsim::report
