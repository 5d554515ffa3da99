#include "describe/text_shapes.h"

#include <algorithm>
#include <initializer_list>

#include "core/text.h"
#include "core/value.h"
#include "describe/names.h"

namespace joinsim::describe {
namespace {

constexpr double kMostLabelWords = 4.5;  // on average
constexpr std::size_t kLongestLabel = 64;

template <typename Test>
double share_of(Texts texts, Test test) {
  return static_cast<double>(std::ranges::count_if(texts, test)) / static_cast<double>(texts.size());
}

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_date_text(std::string_view text) {
  const bool is_century = text.starts_with("19") || text.starts_with("20");
  if (!is_century || text.size() < 4) return false;
  if (!std::ranges::all_of(text, is_digit)) return text.size() > 4 && text[4] == '-' && parse_value(text, kTimestamp);
  if (text.size() != 4 && text.size() != 6 && text.size() != 8) return false;
  return (text.size() < 6 || text.substr(4, 2) <= "12") && (text.size() < 8 || text.substr(6, 2) <= "31");
}

bool holds_email(std::string_view text) {
  const std::size_t at = text.find('@');
  return (at != std::string_view::npos && at + 1 < text.size() && text[at + 1] != ' ') ||
         text.find("%40") != std::string_view::npos;
}

/// Some run of these characters passes the test.
template <typename Test>
bool holds_run(std::string_view text, std::string_view characters, Test test) {
  for (std::size_t start = 0; (start = text.find_first_of(characters, start)) != std::string_view::npos;) {
    const std::string_view run = text.substr(start, text.find_first_not_of(characters, start) - start);
    if (test(run)) return true;
    start += run.size();
  }
  return false;
}

bool holds_ip_address(std::string_view text) {
  return holds_run(text, "0123456789.",
                   [](auto run) { return run.size() >= 7 && std::ranges::count(run, '.') >= 3; }) ||
         holds_run(text, "0123456789abcdefABCDEF:", [](auto run) {
           return std::ranges::count(run, ':') >= 3 || (run.size() > 4 && run.find("::") != std::string_view::npos);
         });
}

bool holds_digits(std::string_view text, int least) {
  return !is_date_text(text) &&
         holds_run(text, "0123456789+-(). ", [&](auto run) { return std::ranges::count_if(run, is_digit) >= least; });
}

/// A UUID, a digest or a key: a long run in which letters and digits keep taking turns.
bool holds_token(std::string_view text) {
  return holds_run(text, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-+/", [](auto run) {
    int turns = 0;
    for (std::size_t i = 1; i < run.size(); ++i) turns += is_digit(run[i]) != is_digit(run[i - 1]) ? 1 : 0;
    return run.size() >= 16 && turns >= 6;
  });
}

bool is_street_address(std::string_view text) {
  return std::ranges::any_of(text, is_digit) && std::ranges::any_of(words_of(text), [](const std::string& word) {
           return is_one_of(word, {"st", "street", "rd", "road", "ave", "avenue", "lane", "ln", "blvd", "drive", "way",
                                   "rue", "calle", "apt"}) ||
                  word.ends_with("strasse") || word.ends_with("straße");
         });
}

}  // namespace

bool look_private(Texts texts) {
  const auto is_private = [](std::string_view text) {
    return holds_email(text) || holds_ip_address(text) || holds_digits(text, 10) || holds_token(text) ||
           text.find("://") != std::string_view::npos || text.starts_with('{') ||
           (text.starts_with('/') && text.rfind('/') > 0);
  };
  return std::ranges::any_of(texts, is_private) || share_of(texts, is_street_address) >= 0.3 ||
         share_of(texts, [](std::string_view text) { return holds_digits(text, 7); }) > 0.5;
}

bool look_like_people(Texts texts, bool are_places) {
  return share_of(texts, [&](std::string_view text) {
           const Words words = words_of(text);
           if (are_places) return words.size() > 1 && has_sense(words[0], Sense::GivenName) && words.back() != "county";
           const bool has_title = words.size() > 1 && is_one_of(words[0], {"mr", "ms", "dr", "miss"});
           return has_title || any_has_sense(words, Sense::GivenName);
         }) >= 0.3;
}

bool look_like_prose(Texts texts) {
  double words = 0;
  for (const std::string_view text : texts) {
    if (text.size() > kLongestLabel) return true;
    words += static_cast<double>(std::ranges::count(trim(text), ' ') + 1);
  }
  return words > kMostLabelWords * static_cast<double>(texts.size());
}

bool are_flags(Texts texts) {
  return std::ranges::all_of(texts, [](std::string_view text) {
    return is_one_of(lower(text), {"y", "n", "yes", "no", "t", "f", "true", "false", "0", "1"});
  });
}

bool are_dates(Texts texts) { return std::ranges::all_of(texts, is_date_text); }

bool are_plainly_categories(Texts texts) {
  const auto is_plain = [](std::string_view text) {
    const bool is_code = text.size() <= 3 && upper(text) == text;
    const bool is_range = has_only(text, "0123456789<>=-+%") && !std::ranges::all_of(text, is_digit);
    return is_code || is_range;
  };
  const auto is_known = [&](std::string_view text) {
    return is_plain(text) || any_has_sense(words_of(text), Sense::CategoryValue);
  };
  return share_of(texts, is_known) >= 0.6;
}

}  // namespace joinsim::describe
