#include "function/number_formats.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace joinsim::entries {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  if (is_there) text.remove_prefix(prefix.size());
  return is_there;
}

std::string take_all_of(std::string_view& text, std::string_view allowed) {
  const std::size_t size = std::min(text.find_first_not_of(allowed), text.size());
  return std::string(std::exchange(text, text.substr(size)).substr(0, size));
}

/// Spaces among the digits do not count.
std::string take_digits(std::string_view& text) {
  std::string digits = take_all_of(text, "0123456789 \t\r\n");
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return digits;
}

/// A sign stands right after the last digit, before any padding.
void append_sign(std::string& text, char sign) { text.insert(text.find_last_not_of(' ') + 1, 1, sign); }

}  // namespace

std::optional<NumberFormat> NumberFormat::of(std::string_view format) {
  const std::string capitals = upper(format);
  std::string_view rest = capitals;
  const auto take_sign = [&] {
    return take_prefix(rest, "S") ? Sign::Either : take_prefix(rest, "MI") ? Sign::Minus : Sign::None;
  };
  NumberFormat result;
  result.before_ = take_sign();
  result.has_currency_ = take_prefix(rest, "$");
  do {
    result.groups_.push_back(take_all_of(rest, "09"));
  } while (take_prefix(rest, ",") || take_prefix(rest, "G"));
  result.has_point_ = take_prefix(rest, ".") || take_prefix(rest, "D");
  result.places_ = take_all_of(rest, "09").size();
  result.after_ = take_prefix(rest, "PR") ? Sign::Brackets : take_sign();
  const bool has_gap = result.groups_.size() > 1 && std::ranges::any_of(result.groups_, &std::string::empty);
  const bool repeats_sign = result.before_ != Sign::None && result.before_ == result.after_;
  return rest.empty() && !has_gap && !repeats_sign && result.type().precision > 0 ? std::optional(result)
                                                                                  : std::nullopt;
}

DataType NumberFormat::type() const {
  return {Kind::Decimal, static_cast<int>(joined(groups_, "").size() + places_), static_cast<int>(places_)};
}

std::optional<Value> NumberFormat::read(std::string_view text) const {
  bool is_negative = false;
  const auto take_sign = [&](Sign sign) {
    if (sign == Sign::Either && take_prefix(text, "+")) return;
    if ((sign == Sign::Either || sign == Sign::Minus) && take_prefix(text, "-")) is_negative = !is_negative;
  };
  const bool is_bracketed = after_ == Sign::Brackets && take_prefix(text, "<");
  take_sign(before_);
  if (has_currency_ && !take_prefix(text, "$")) return std::nullopt;
  std::vector<std::string> groups;
  do {
    groups.push_back(take_digits(text));
  } while (take_prefix(text, ","));
  if (groups.size() > groups_.size()) return std::nullopt;
  groups.insert(groups.begin(), groups_.size() - groups.size(), "");
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups_[i].starts_with('0') ? groups[i].size() != groups_[i].size() : groups[i].size() > groups_[i].size())
      return std::nullopt;
  }
  const std::string whole = joined(groups, ""),
                    fraction = has_point_ && take_prefix(text, ".") ? take_digits(text) : "";
  take_sign(after_);
  if (is_bracketed && !take_prefix(text, ">")) return std::nullopt;
  if (!text.empty() || fraction.size() > places_ || (whole.empty() && fraction.empty())) return std::nullopt;
  return parse_value((is_negative != is_bracketed ? "-0" : "0") + whole + "." + fraction + "0", type());
}

std::string NumberFormat::written(std::string_view number) const {
  const bool is_negative = take_prefix(number, "-");
  take_all_of(number, "0");
  std::string whole = take_digits(number), fraction = take_prefix(number, ".") ? take_digits(number) : "";
  fraction.erase(fraction.find_last_not_of('0') + 1);
  const std::size_t room = type().precision - places_;
  if (whole.size() > room || fraction.size() > places_) {
    whole.assign(room, '#');
    fraction.assign(places_, '#');
  }
  whole.insert(0, room - whole.size(), ' ');
  fraction.resize(places_, '0');

  std::string text = after_ == Sign::Brackets && is_negative ? "<" : "";
  if (before_ != Sign::None) text += is_negative ? '-' : before_ == Sign::Either ? '+' : ' ';
  if (has_currency_) text += '$';
  // Padding goes before a sign, but after a currency.
  const auto pad = [&] { text.insert(text.find_last_not_of("+-<") + 1, 1, ' '); };
  std::size_t next = 0;
  for (const std::string& group : groups_) {
    if (next > 0 && is_digit(text.back())) {
      text += ',';
    } else if (next > 0) {
      pad();
    }
    for (const std::size_t end = next + group.size(); next < end; ++next) {
      if (whole[next] == ' ' && !group.starts_with('0')) {
        pad();
      } else {
        text += whole[next] == ' ' ? '0' : whole[next];
      }
    }
  }
  if (has_point_ && text.ends_with(' ')) text.back() = '0';
  if (has_point_) text += places_ > 0 ? "." + fraction : " ";
  if (after_ == Sign::Either || (after_ != Sign::None && is_negative)) {
    append_sign(text, after_ == Sign::Brackets ? '>' : is_negative ? '-' : '+');
  } else if (after_ != Sign::None) {
    text += after_ == Sign::Brackets ? "  " : " ";
  }
  return text;
}

}  // namespace joinsim::entries
