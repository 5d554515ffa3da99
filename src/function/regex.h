#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace joinsim {

/// One of Java's regular expressions. Whatever PCRE2 would read in another way throws Unmatched.
class Regex {
 public:
  /// Where the whole match, group 0, and each other group begin and end.
  struct Match {
    std::string_view text;
    const std::size_t* bounds;

    [[nodiscard]] std::size_t begin() const { return bounds[0]; }
    [[nodiscard]] std::size_t end() const { return bounds[1]; }
    /// Empty, with no data, for a group that took no part.
    [[nodiscard]] std::string_view group(std::size_t number) const;
  };

  /// Each thread keeps the last few patterns that it compiled.
  static Regex compiled(const std::string& pattern);

  [[nodiscard]] int group_count() const;
  /// Negative if no group has the name.
  [[nodiscard]] int group_number(const std::string& name) const;

  /// Visits the matches that Java's Matcher.find() gives in turn, for as long as `visit` returns true.
  void find_each(std::string_view text, const std::function<bool(const Match&)>& visit) const;

 private:
  explicit Regex(const std::string& pattern);

  std::shared_ptr<pcre2_real_code_8> code_;
  bool minds_lines_, minds_words_;
};

}  // namespace joinsim
