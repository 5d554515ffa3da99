#include "function/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>

#include "core/text.h"
#include "function/unmatched.h"
#include "function/utf8.h"

namespace joinsim {
namespace {

/// Rewrites Java's syntax as PCRE2's.
class JavaPattern {
 public:
  explicit JavaPattern(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string rewritten() {
    while (!rest_.empty()) {
      if (rest_[0] == '\\') {
        escape();
      } else if (in_class_) {
        class_member();
      } else {
        syntax();
      }
    }
    return result_;
  }

 private:
  [[noreturn]] void refuse(std::size_t count) const {
    throw Unmatched(quote_string(rest_.substr(0, count)) + " in the regular expression " + quote_string(pattern_));
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  [[nodiscard]] std::size_t through(std::string_view end) const {
    return std::min(rest_.find(end), rest_.size()) + end.size();
  }

  void escape() {
    constexpr std::string_view kAlike = "123456789aAbBcdDefGhHknrRsStvVwWxzZ";
    const char letter = rest_.size() > 1 ? rest_[1] : '\\';
    if (letter == 'Q' || rest_.starts_with("\\x{")) {
      result_ += take(through(letter == 'Q' ? "\\E" : "}"));
    } else if (letter == 'u') {
      result_ += "\\x{" + std::string(take(6).substr(2)) + "}";
    } else if (letter == 'p' || letter == 'P') {
      property(letter == 'P');
    } else if (std::isalnum(static_cast<unsigned char>(letter)) == 0 || kAlike.find(letter) != kAlike.npos) {
      result_ += take(2);
    } else {
      refuse(2);
    }
    // Java reads a hyphen after a class such as \w as itself.
    if (in_class_ && rest_.starts_with('-') && std::string_view("dDsSwWpP").find(letter) != kAlike.npos)
      result_ += "\\" + std::string(take(1));
  }

  void property(bool is_negated) {
    constexpr std::array kPosixNames{"Alnum", "Alpha", "ASCII", "Blank", "Cntrl", "Digit", "Graph",
                                     "Lower", "Print", "Punct", "Space", "Upper", "XDigit"};
    const std::size_t size = rest_.substr(2).starts_with('{') ? through("}") : 3;
    const std::string_view name = size > 3 ? rest_.substr(3, size - 4) : "";
    if (std::ranges::find(kPosixNames, name) != kPosixNames.end()) {
      const std::string member = (is_negated ? "[:^" : "[:") + lower(name) + ":]";
      result_ += in_class_ ? member : "[" + member + "]";
      take(size);
    } else if (name.size() <= 2) {
      result_ += take(size);
    } else {
      refuse(size);
    }
  }

  void class_member() {
    if (rest_[0] == '[' || rest_.starts_with("&&")) refuse(2);
    in_class_ = rest_[0] != ']';
    // Or PCRE2 would take [.a.] for one of POSIX's forms.
    if (std::string_view(".:=").find(rest_[0]) != std::string_view::npos) result_ += '\\';
    result_ += take(1);
  }

  void syntax() {
    if (rest_[0] == '[') {
      in_class_ = true;
      result_ += take(rest_.starts_with("[^") ? 2 : 1);
      if (rest_.starts_with(']')) result_ += take(1);
      return;
    }
    const bool is_count = rest_.size() > 1 && std::isdigit(static_cast<unsigned char>(rest_[1])) != 0;
    if (rest_.starts_with("(*") || (rest_[0] == '{' && !is_count)) refuse(2);
    if (rest_.starts_with("(?")) {
      const std::size_t end = rest_.find_first_not_of("ims-", 2);
      if (end == std::string_view::npos) refuse(rest_.size());
      // Java ignores the case of ASCII letters alone.
      const bool folds_more = rest_.substr(0, end).find('i') != std::string_view::npos && !utf8::is_ascii(pattern_);
      if (folds_more || std::string_view(":=!<>)").find(rest_[end]) == std::string_view::npos) refuse(end + 1);
    }
    result_ += take(1);
  }

  std::string_view pattern_, rest_;
  std::string result_;
  bool in_class_ = false;
};

template <typename Object>
auto owned(Object* object, void (*release)(Object*)) {
  if (object == nullptr) throw std::bad_alloc();
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

PCRE2_SPTR code_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

}  // namespace

std::string_view Regex::Match::group(std::size_t number) const {
  const std::size_t first = bounds[2 * number];
  return first == PCRE2_UNSET ? std::string_view() : text.substr(first, bounds[2 * number + 1] - first);
}

Regex::Regex(const std::string& pattern)
    : minds_lines_(pattern.find_first_of(".^$Z") != std::string::npos),
      minds_words_(lower(pattern).find("\\b") != std::string::npos) {
  // Without these limits one match could take years, or all the memory. The heap's is in KiB.
  const std::string own = "(*ANY)(*LIMIT_MATCH=2000000)(*LIMIT_HEAP=65536)" + JavaPattern(pattern).rewritten();
  int error = 0;
  std::size_t at = 0;
  code_.reset(pcre2_compile(code_units(own), own.size(), PCRE2_UTF, &error, &at, nullptr), pcre2_code_free);
  if (code_) return;
  std::array<PCRE2_UCHAR, 160> reason{};
  pcre2_get_error_message(error, reason.data(), reason.size());
  throw Unmatched("the regular expression " + quote_string(pattern) + " (" + reinterpret_cast<char*>(reason.data()) +
                  ")");
}

Regex Regex::compiled(const std::string& pattern) {
  constexpr std::size_t kMostKept = 64;
  thread_local std::unordered_map<std::string, Regex> kept;
  if (const auto found = kept.find(pattern); found != kept.end()) return found->second;
  if (kept.size() == kMostKept) kept.clear();
  return kept.emplace(pattern, Regex(pattern)).first->second;
}

int Regex::group_count() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return static_cast<int>(count);
}

int Regex::group_number(const std::string& name) const {
  return pcre2_substring_number_from_name(code_.get(), code_units(name));
}

void Regex::find_each(std::string_view text, const std::function<bool(const Match&)>& visit) const {
  utf8::require_valid(text);
  if (minds_lines_ && text.find_first_of("\v\f") != std::string_view::npos)
    throw Unmatched("a regular expression on text with a form feed or a vertical tab");
  if (minds_words_ && !utf8::is_ascii(text)) throw Unmatched("\\b in a regular expression on text beyond ASCII");
  const auto data = owned(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  const Match match{text, pcre2_get_ovector_pointer(data.get())};
  for (std::size_t from = 0; from <= text.size();) {
    const int outcome =
        pcre2_match(code_.get(), code_units(text), text.size(), from, PCRE2_NO_UTF_CHECK, data.get(), nullptr);
    if (outcome == PCRE2_ERROR_NOMATCH) return;
    if (outcome < 0) throw Unmatched("a regular expression that backtracks this much");
    if (!visit(match)) return;
    from = match.end();
    if (match.begin() < match.end()) continue;
    const std::size_t step = utf8::front(text.substr(from)).size();
    if (step == 4) throw Unmatched("an empty match before a character that Java keeps as two");
    from += std::max<std::size_t>(step, 1);
  }
}

}  // namespace joinsim
