#include "describe/disclosure.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/parallel.h"
#include "core/text.h"
#include "describe/names.h"
#include "describe/text_shapes.h"

// No list of people's names is complete, so text is kept only where something speaks for it: a column's name that is
// known to be a category's or a thing's, or values that plainly are categories.
namespace joinsim::describe {
namespace {

constexpr double kMostLookupRows = 1000;
constexpr std::size_t kLeastSharingRows = 5;
constexpr std::size_t kMostJudgedTexts = 4096, kMostPlainCategories = 300;

/// What a column's name says that it holds.
enum class Claim { Nothing, Category, ThingsName, PersonsName, Private, Prose };

/// What a table's name says that its rows are.
enum class Subject { Unknown, Things, People };

Subject subject_of(const Words& table) {
  if (table.empty()) return Subject::Unknown;
  if (ends_in_sense(table.back(), Sense::Category))
    return has_sense(table.back(), Sense::Occurrence) ? Subject::Unknown : Subject::Things;
  if (any_has_sense(table, Sense::Person)) return Subject::People;
  return has_sense(table.back(), Sense::Thing) ? Subject::Things : Subject::Unknown;
}

bool is_private_word(const std::string& word) {
  return has_sense(word, Sense::Private) || word.ends_with("phone") || word.ends_with("email") ||
         word.ends_with("address");
}

bool is_fact_of_life(const std::string& word) {
  return has_sense(word, Sense::PersonFact) || word.starts_with("birth");
}

bool is_personal(const Words& words) {
  return std::ranges::any_of(words, is_private_word) || std::ranges::any_of(words, is_fact_of_life);
}

/// Whose name, id or code it is: of what the words before say, or else of the table's rows.
Claim claim_of_label(const Words& owner, Subject subject) {
  if (owner.empty())
    return subject == Subject::Things   ? Claim::ThingsName
           : subject == Subject::People ? Claim::PersonsName
                                        : Claim::Nothing;
  const std::string& last = owner.back();
  if (is_private_word(last)) return Claim::Private;
  if (has_sense(last, Sense::Person) || has_sense(last, Sense::NamePart)) return Claim::PersonsName;
  if (any_has_sense(owner, Sense::PersonFact) && !has_sense(last, Sense::Place)) return Claim::Private;
  if (ends_in_sense(last, Sense::Category)) return Claim::Category;
  return has_sense(last, Sense::Thing) ? Claim::ThingsName : is_personal(owner) ? Claim::Private : Claim::Nothing;
}

/// The last word decides: `email_status` is a status, and `store_manager` a manager.
Claim claim_of(const ColumnName& name, Subject subject) {
  Words words = name.stem;
  if (name.is_key_like()) return claim_of_label(words, subject);
  if (words.empty()) return Claim::Nothing;
  const std::string last = words.back();
  words.pop_back();
  if (is_private_word(last) || (is_fact_of_life(last) && !ends_in_sense(last, Sense::Place))) return Claim::Private;
  if (has_sense(last, Sense::Person)) return Claim::PersonsName;
  if (has_sense(last, Sense::Label)) return claim_of_label(words, subject);
  if (last.ends_with("name")) return claim_of_label({last.substr(0, last.size() - 4)}, subject);
  if (last.starts_with("desc") && !words.empty() && has_sense(words.back(), Sense::Category)) return Claim::Category;
  if (has_sense(last, Sense::Prose)) return Claim::Prose;
  const bool dates_a_person = any_has_sense(words, Sense::PersonFact) && !has_sense(last, Sense::Place);
  if (dates_a_person) return Claim::Private;
  if (ends_in_sense(last, Sense::Category)) return Claim::Category;
  if (is_personal(words)) return Claim::Private;
  return has_sense(last, Sense::Thing) ? Claim::ThingsName : Claim::Nothing;
}

struct SampledText {
  std::vector<std::string_view> texts;  // distinct, and not blank
  bool has_shared_value = false;
};

SampledText sampled_text(const data::Column& column) {
  std::unordered_map<std::string_view, std::size_t> counts;
  SampledText sampled;
  for (std::size_t row = 0; row < column.size; ++row) {
    const std::string_view text = trim(column.as<data::Text>()[row].view());
    if (column.is_null(row) || text.empty()) continue;
    const std::size_t count = ++counts[text];
    if (count == 1 && sampled.texts.size() < kMostJudgedTexts) sampled.texts.push_back(text);
    sampled.has_shared_value = sampled.has_shared_value || count >= kLeastSharingRows;
  }
  return sampled;
}

Verdict verdict_on_text(const ColumnName& name, Subject subject, const data::Column* rows) {
  const SampledText sampled = rows != nullptr ? sampled_text(*rows) : SampledText();
  const Texts texts = sampled.texts;
  const Claim claim = claim_of(name, subject);
  constexpr Verdict kCategory{Keep::SharedValues, Reason::Category};
  if (!texts.empty() && are_flags(texts)) return kCategory;
  if (claim == Claim::Private || claim == Claim::PersonsName) return {Keep::Nothing, Reason::PersonalName};
  if (claim == Claim::Prose) return {Keep::Nothing, Reason::FreeText};
  if (texts.empty()) return {Keep::Nothing, Reason::Doubt};
  if (look_private(texts)) return {Keep::Nothing, Reason::PersonalValues};
  if (look_like_prose(texts)) return {Keep::Nothing, Reason::FreeText};
  const bool is_place = !name.stem.empty() && has_sense(name.stem.back(), Sense::Place);
  if (look_like_people(texts, is_place)) return {Keep::Nothing, Reason::PersonalValues};
  const bool is_dated = are_dates(texts) && (any_has_sense(name.stem, Sense::Time) || subject != Subject::People);
  const bool is_plain =
      (subject == Subject::Things || texts.size() <= kMostPlainCategories) && are_plainly_categories(texts);
  if (claim == Claim::Nothing && !is_dated && !is_plain) return {Keep::Nothing, Reason::Doubt};
  return sampled.has_shared_value || claim == Claim::Category ? kCategory : Verdict{Keep::Nothing, Reason::Identifier};
}

/// A number that is a person's own. `address_id` and `card_count` are not, and `passport_id` is.
bool names_a_private_number(const ColumnName& name) {
  const Words& words = name.stem;
  if (words.empty()) return false;
  if (has_sense(name.suffix, Sense::KeySuffix)) return has_sense(words.back(), Sense::Document);
  if (name.is_key_like() && (has_sense(words.back(), Sense::Document) || words.back() == "account")) return true;
  if (std::ranges::any_of(words, is_fact_of_life)) return true;
  return is_personal(words) && words.back() != "count" && !has_sense(words.back(), Sense::Category) &&
         !has_sense(words.back(), Sense::Time);
}

/// As phone and card numbers are.
bool are_long_numbers(const data::Column& column) {
  std::size_t present = 0, long_ones = 0;
  for (std::size_t row = 0; row < std::min(column.size, kMostJudgedTexts); ++row) {
    if (column.is_null(row)) continue;
    const double number = to_number(column.at(row), column.type);
    ++present;
    long_ones += number >= 1e8 && number == std::floor(number) ? 1 : 0;
  }
  return 2 * long_ones > present;
}

Verdict verdict_on_figures(const ColumnName& name, const DataType& type, bool is_about_people,
                           const data::Column* rows) {
  constexpr Verdict kFigures{Keep::Figures, Reason::NotText};
  if (type.kind == Kind::Boolean) return kFigures;
  if (names_a_private_number(name)) return {Keep::Coarse, Reason::PersonalName};
  const bool is_explained =
      has_sense(name.suffix, Sense::KeySuffix) || any_has_sense(name.stem, Sense::Time) ||
      std::ranges::any_of(name.stem, [](const std::string& word) { return ends_in_sense(word, Sense::Amount); });
  if (!is_explained && (is_about_people || name.is_meaningless()) && type.is_numeric() && rows != nullptr &&
      are_long_numbers(*rows))
    return {Keep::Coarse, Reason::PersonalValues};
  if (!is_about_people) return kFigures;
  if (any_has_sense(name.stem, Sense::PersonAmount) && !name.is_key_like()) return {Keep::Coarse, Reason::PersonalName};
  return name.is_meaningless() ? Verdict{Keep::Coarse, Reason::Doubt} : kFigures;
}

bool holds_text_or_private_part(const DataType& type) {
  return type.is_bytes() || (type.is_nested() && std::ranges::any_of(type.fields(), [](const StructField& field) {
                               return holds_text_or_private_part(field.type) ||
                                      names_a_private_number(column_names({field.name})[0]);
                             }));
}

Verdict verdict_on_nested(const ColumnName& name, const DataType& type, bool is_about_people) {
  const bool hides =
      holds_text_or_private_part(type) || names_a_private_number(name) || (is_about_people && name.is_meaningless());
  return hides ? Verdict{Keep::Nothing, Reason::Opaque} : Verdict{Keep::Figures, Reason::NotText};
}

const data::Column* sampled_column(const data::Table& sample, const std::string& name) {
  const auto found = std::ranges::find(sample.names, name);
  return found == sample.names.end() ? nullptr : &sample.columns[found - sample.names.begin()];
}

bool is_personal(Reason reason) { return reason == Reason::PersonalName || reason == Reason::PersonalValues; }

Disclosure judge_alone(const scenario::Table& table, const data::Table& sample) {
  std::vector<std::string> spelt(table.columns.size());
  std::ranges::transform(table.columns, spelt.begin(), &scenario::Column::name);
  const std::vector<ColumnName> names = column_names(spelt);
  const Subject subject = subject_of(table_words(table.name));
  Disclosure disclosure{subject == Subject::People, std::vector<Verdict>(spelt.size())};
  for (std::size_t i = 0; i < spelt.size(); ++i) {
    if (!table.columns[i].type.is_string()) continue;
    const Verdict verdict = disclosure.columns[i] =
        verdict_on_text(names[i], subject, sampled_column(sample, spelt[i]));
    const bool may_be_a_name =
        verdict.reason == Reason::Doubt && claim_of(names[i], Subject::People) == Claim::PersonsName;
    if (subject == Subject::Unknown && !names[i].is_key_like() && (is_personal(verdict.reason) || may_be_a_name))
      disclosure.is_about_people = true;
  }
  if (subject == Subject::Unknown && std::ranges::any_of(names, names_a_private_number))
    disclosure.is_about_people = true;
  for (std::size_t i = 0; i < spelt.size(); ++i) {
    const DataType& type = table.columns[i].type;
    if (type.is_string()) continue;
    disclosure.columns[i] = type.has_fixed_width() ? verdict_on_figures(names[i], type, disclosure.is_about_people,
                                                                        sampled_column(sample, spelt[i]))
                                                   : verdict_on_nested(names[i], type, disclosure.is_about_people);
  }
  return disclosure;
}

/// Brings the verdicts on several tables into line with each other.
class Arbiter {
 public:
  Arbiter(std::span<const scenario::Table> tables, std::vector<Disclosure>& disclosures)
      : tables_(tables), disclosures_(disclosures) {}

  void open_lookup_tables() {
    std::vector<bool> is_referred_to(tables_.size()), refers_to_people(tables_.size());
    for_each_reference([&](std::size_t child, std::size_t parent, const scenario::Reference&) {
      if (child != parent) is_referred_to[parent] = true;
      if (disclosures_[parent].is_about_people) refers_to_people[child] = true;
    });
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      const bool is_lookup =
          subject_of(table_words(tables_[i].name)) == Subject::Things || (is_referred_to[i] && !refers_to_people[i]);
      if (!is_lookup || tables_[i].rows > kMostLookupRows || disclosures_[i].is_about_people) continue;
      for (Verdict& verdict : disclosures_[i].columns) {
        if (verdict.reason == Reason::Category || verdict.reason == Reason::Identifier)
          verdict = {Keep::AllLabels, Reason::Lookup};
      }
    }
  }

  void apply(const Choice& choice) {
    const Place place = place_of(table_named(choice.table), choice.column);
    const bool is_figure = tables_[place.first].columns[place.second].type.has_fixed_width();
    const Keep kept = is_figure ? Keep::Figures : Keep::AllLabels, hidden = is_figure ? Keep::Coarse : Keep::Nothing;
    at(place) = {choice.keep ? kept : hidden, Reason::Asked};
  }

  /// Columns that references tie together all follow the one with the strongest reason, and among equals a parent.
  void tie_keys() {
    std::vector<std::pair<Place, Place>> ties;
    for_each_reference([&](std::size_t child, std::size_t parent, const scenario::Reference& reference) {
      for (std::size_t i = 0; i < reference.columns.size(); ++i)
        ties.emplace_back(place_of(child, reference.columns[i]), place_of(parent, reference.table_columns[i]));
    });
    std::map<Place, Place> leaders;
    const auto leader_of = [&](Place place) {
      while (leaders.contains(place)) place = leaders[place];
      return place;
    };
    for (const auto& tie : ties) {
      Place follower = leader_of(tie.first), leader = leader_of(tie.second);
      if (weight_of(at(follower)) > weight_of(at(leader))) std::swap(follower, leader);
      if (follower != leader) leaders[follower] = leader;
    }
    for (const auto& entry : leaders) {
      const Verdict& leading = at(leader_of(entry.first));
      if (at(entry.first).keep != leading.keep) at(entry.first) = {leading.keep, Reason::Key};
    }
  }

  /// A copy would give away what its original hides.
  void hide_copies() {
    for_each_reference([&](std::size_t child, std::size_t parent, const scenario::Reference& reference) {
      for (const scenario::Copy& copy : reference.copies) {
        Verdict &own = at(place_of(child, copy.column)), &original = at(place_of(parent, copy.table_column));
        if (is_personal(original.reason) && !own.hides() && own.reason != Reason::Asked) own = original;
      }
    });
  }

 private:
  using Place = std::pair<std::size_t, std::size_t>;  // a table, and one of its columns

  static int weight_of(const Verdict& verdict) {
    if (verdict.reason == Reason::Asked) return verdict.hides() ? 4 : 3;
    if (is_personal(verdict.reason) || verdict.reason == Reason::FreeText) return 2;
    if (verdict.reason == Reason::Identifier) return -1;  // It is harmless, and many rows of its child may share it.
    return verdict.keep == Keep::Figures ? 1 : 0;         // A key is no birth date, whatever its name.
  }

  template <typename Visit>
  void for_each_reference(Visit visit) const {
    for (std::size_t child = 0; child < tables_.size(); ++child) {
      for (const scenario::Reference& reference : tables_[child].references)
        visit(child, table_named(reference.table), reference);
    }
  }

  [[nodiscard]] std::size_t table_named(const std::string& name) const {
    return std::ranges::find_if(tables_, [&](const auto& table) { return same_name(table.name, name); }) -
           tables_.begin();
  }
  [[nodiscard]] Place place_of(std::size_t table, const std::string& column) const {
    return {table, tables_[table].find(column) - tables_[table].columns.data()};
  }
  Verdict& at(Place place) { return disclosures_.at(place.first).columns.at(place.second); }

  std::span<const scenario::Table> tables_;
  std::vector<Disclosure>& disclosures_;
};

}  // namespace

std::vector<Disclosure> decide_disclosure(std::span<const scenario::Table> tables, std::span<const data::Table> samples,
                                          std::span<const Choice> choices) {
  std::vector<Disclosure> disclosures(tables.size());
  parallel_for(tables.size(), [&](std::size_t i) { disclosures[i] = judge_alone(tables[i], samples[i]); });
  Arbiter arbiter(tables, disclosures);
  arbiter.open_lookup_tables();
  for (const Choice& choice : choices) arbiter.apply(choice);
  arbiter.hide_copies();
  arbiter.tie_keys();
  return disclosures;
}

}  // namespace joinsim::describe
