#include "plan_text/scope.h"

#include <algorithm>

#include "core/text.h"

namespace joinsim::plan_text {
namespace {

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char c : lower(name)) {
    if (is_word_character(c) && c != '_') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.size() < 2; });
  return words;
}

bool sounds_like_a_result(const std::vector<std::string>& words) {
  constexpr std::array kWords{"sum", "total", "avg", "mean", "count", "cnt", "max", "min", "stddev"};
  return std::ranges::find_first_of(words, kWords) != words.end();
}

/// People name a group's key much as they named its column, and join or group by keys more often than by sums.
int likeness(const Mention& mention, Use use, const Scope::Loose& loose) {
  constexpr int kSameName = 100, kSharedWord = 6, kSameRole = 8, kTaken = 20, kOtherType = 15;
  if (same_name(mention.name, loose.column.name)) return kSameName - (loose.is_claimed ? kTaken : 0);
  const auto words = words_of(mention.name), own = words_of(loose.column.name);
  int score = 0;
  for (const std::string& word : words) score += std::ranges::count(own, word) > 0 ? kSharedWord : 0;
  const bool is_result = mention.name.find('(') != std::string::npos || sounds_like_a_result(words);
  if (is_result) score += loose.is_result ? 2 * kSameRole : 0;
  if (!is_result && use == Use::Key) score += loose.is_result ? 0 : kSameRole;
  if (!is_result && use == Use::Value) score += loose.is_result ? 1 : 0;
  if (mention.is_long != (loose.column.type == kLong)) score -= kOtherType;
  return score - (loose.is_claimed ? kTaken : 0);
}

}  // namespace

std::optional<Attribute> Scope::find(const Mention& mention) const {
  const auto known = bound.find(mention.id);
  if (known == bound.end()) return std::nullopt;
  // A constant may look like a column, as "Brand#12" does.
  const std::string name = lower(known->second.name), wanted = lower(mention.name);
  const bool is_plain = std::ranges::all_of(wanted, is_word_character) && std::ranges::all_of(name, is_word_character);
  return !is_plain || name == wanted || name.empty() || wanted.empty() ? std::optional(known->second.column)
                                                                       : std::nullopt;
}

std::optional<Attribute> Scope::claim(const Mention& mention, Use use) {
  const auto note_claim = [&](const Attribute& column) {
    for (Loose& each : loose) each.is_claimed |= each.column == column;
    return column;
  };
  if (const auto known = find(mention)) return note_claim(*known);
  if (loose.empty() || bound.contains(mention.id)) return std::nullopt;
  const Loose& best =
      *std::ranges::max_element(loose, {}, [&](const Loose& each) { return likeness(mention, use, each); });
  bind(mention, best.column);
  return note_claim(best.column);
}

void Scope::claim_renamed_keys(std::vector<Mention> new_names) {
  const auto results = std::ranges::count_if(loose, &Loose::is_result);
  for (Loose& key : loose) {
    if (key.is_result || key.is_claimed || std::ssize(new_names) <= results) continue;
    const auto best =
        std::ranges::max_element(new_names, {}, [&](const Mention& name) { return likeness(name, Use::Key, key); });
    if (likeness(*best, Use::Key, key) <= 0) continue;
    bind(*best, key.column);
    key.is_claimed = true;
    new_names.erase(best);
  }
}

void Scope::move_to(NodePtr above) {
  node = std::move(above);
  const IdSet kept = ids_of(node->output);
  std::erase_if(bound, [&](const auto& entry) { return !kept.contains(entry.second.column.id); });
  std::erase_if(loose, [&](const Loose& each) { return !kept.contains(each.column.id); });
}

void Scope::add(const Scope& other) {
  bound.insert(other.bound.begin(), other.bound.end());
  loose.insert(loose.end(), other.loose.begin(), other.loose.end());
}

void Scope::rename(const Attributes& from, const Attributes& to) {
  const auto renamed = [&](Attribute& column) {
    const auto place = static_cast<std::size_t>(std::ranges::find(from, column) - from.begin());
    if (place < std::min(from.size(), to.size())) column = to[place];
  };
  for (auto& entry : bound) renamed(entry.second.column);
  for (Loose& each : loose) renamed(each.column);
}

}  // namespace joinsim::plan_text
