#include "describe/names.h"

#include <algorithm>
#include <span>

#include "core/text.h"

namespace joinsim::describe {
namespace {

constexpr std::size_t kLongestPrefix = 2, kShortestWord = 3;

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
/// Bytes beyond ASCII count as small letters.
bool is_small(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) > 0x7F; }

std::string singular(std::string word) {
  const auto ends = [&](std::string_view ending) { return word.ends_with(ending); };
  if (word == "people") return "person";
  if (word.size() < 3 || !ends("s") || ends("ss") || ends("us") || ends("is") || word == "yes") return word;
  if (ends("ies") && word.size() > 4 && !ends("ovies") && !ends("okies")) return word.substr(0, word.size() - 3) + 'y';
  const bool adds_es = ends("sses") || ends("xes") || ends("ches") || ends("shes") || ends("tuses");
  return word.substr(0, word.size() - (adds_es ? 2 : 1));
}

/// "custkey" is cust and key.
void split_glued_suffix(Words& words) {
  for (const std::string_view suffix : {"uuid", "key", "id", "code", "number"}) {
    const std::string last = words.back();
    if (last.size() < suffix.size() + kShortestWord || !last.ends_with(suffix)) continue;
    if (last == "valid" || last == "invalid" || last == "unpaid" || last == "prepaid") return;
    words.back() = singular(last.substr(0, last.size() - suffix.size()));
    words.emplace_back(suffix);
    return;
  }
}

bool is_suffix(const std::string& word) {
  return has_sense(word, Sense::KeySuffix) || has_sense(word, Sense::Numbering);
}

/// "dept" for department: some of its letters in order, with no vowel after the first gap.
bool is_contraction(std::string_view brief, std::string_view word) {
  std::size_t at = 0;
  bool has_gap = false;
  for (const char letter : brief) {
    const std::size_t next = word.find(letter, at);
    has_gap = has_gap || next != at;
    if (next == std::string_view::npos ||
        (has_gap && (at == 0 || std::string_view("aeiou").find(letter) != std::string_view::npos)))
      return false;
    at = next + 1;
  }
  return true;
}

/// Whether `brief` is a start of each word in turn.
bool is_made_of_starts(std::string_view brief, std::span<const std::string> words) {
  if (words.size() == 1) return !brief.empty() && is_contraction(brief, words.front());
  for (std::size_t size = 1; size < brief.size() && words.front().starts_with(brief.substr(0, size)); ++size) {
    if (is_made_of_starts(brief.substr(size), words.subspan(1))) return true;
  }
  return false;
}

}  // namespace

Words words_of(std::string_view name) {
  Words words;
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) words.push_back(singular(lower(word)));
    word.clear();
  };
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_letter = is_capital(name[i]) || is_small(name[i]);
    const bool starts_word =
        i > 0 && is_capital(name[i]) && (is_small(name[i - 1]) || (i + 2 < name.size() && is_small(name[i + 1])));
    if (!is_letter || starts_word) end_word();
    if (is_letter) word += name[i];
  }
  end_word();
  return words;
}

bool any_has_sense(const Words& words, Sense sense) {
  return std::ranges::any_of(words, [&](const std::string& word) { return has_sense(word, sense); });
}

Words table_words(std::string_view name) {
  Words words = words_of(name.substr(name.rfind('.') + 1));
  std::erase_if(words, [](const std::string& word) { return word.size() == 1 || has_sense(word, Sense::TableKind); });
  return words;
}

bool ColumnName::is_meaningless() const {
  return suffix.empty() && std::ranges::all_of(stem, [](const std::string& word) {
           return word.size() < kShortestWord || has_sense(word, Sense::Filler);
         });
}

std::vector<ColumnName> column_names(const std::vector<std::string>& names) {
  std::vector<Words> all(names.size());
  std::ranges::transform(names, all.begin(), words_of);
  const bool share_prefix =
      all.size() > 1 && std::ranges::all_of(all, [&](const Words& words) {
        return words.size() > 1 && words[0].size() <= kLongestPrefix && words[0] == all[0][0] && !is_suffix(words[0]);
      });
  std::vector<ColumnName> result(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    Words& stem = result[i].stem = all[i];
    if (stem.empty()) continue;
    if (share_prefix) result[i].prefix = stem.front(), stem.erase(stem.begin());
    split_glued_suffix(stem);
    if (is_suffix(stem.back())) {
      result[i].suffix = stem.back();
      stem.pop_back();
    } else if (has_sense(stem.front(), Sense::KeySuffix)) {
      result[i].suffix = stem.front();
      stem.erase(stem.begin());
    }
  }
  return result;
}

Mention mention_of(const Words& stem, const Words& thing) {
  if (thing.empty()) return {};
  const std::string whole = joined(thing, "");
  Mention best;
  std::string tail;
  for (std::size_t words = 1; words <= stem.size(); ++words) {
    tail.insert(0, stem[stem.size() - words]);
    if (tail == whole) return {Mention::Kind::Exact, words};
    if (tail.size() < kShortestWord) continue;
    const bool shortens = is_made_of_starts(tail, thing) || is_made_of_starts(tail, std::span(thing).last(1));
    const bool spells_out = words == 1 && whole.size() >= kShortestWord && is_contraction(whole, tail);
    if (shortens || spells_out) best = {Mention::Kind::Shortened, words};
  }
  return best;
}

}  // namespace joinsim::describe
