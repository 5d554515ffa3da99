#include "data/csv_records.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace joinsim::data {

std::string Field::unescaped(Dialect dialect) const {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    const bool is_escape = pair == R"("")" || (dialect.backslashes && (pair == R"(\")" || pair == R"(\\)"));
    plain += text[quoted && is_escape ? ++i : i];
  }
  return plain;
}

void RecordReader::skip_padding() {
  while (at_ != end_ && *at_ == ' ') ++at_;
}

/// Looks at eight bytes at a time, so that a field's length is seldom a branch to mispredict.
inline const char* RecordReader::end_of_plain_field() const {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const char* stop = at_;
  for (std::uint64_t word = 0; end_ - stop >= 8; stop += 8) {
    std::memcpy(&word, stop, 8);
    const auto marks_of = [&](unsigned char c) { return ((word ^ kOnes * c) - kOnes) & ~(word ^ kOnes * c); };
    const std::uint64_t marks = (marks_of(dialect_.separator) | marks_of('\n') | marks_of('\r')) & kOnes << 7;
    if (marks != 0) return stop + std::countr_zero(marks) / 8;
  }
  while (stop != end_ && !ends_field(*stop)) ++stop;
  return stop;
}

/// Null if there is none.
const char* RecordReader::next_quote(const char* from) const {
  if (!dialect_.backslashes) return static_cast<const char*>(std::memchr(from, '"', end_ - from));
  while (from != end_ && *from != '"') from += *from == '\\' && from + 1 != end_ ? 2 : 1;
  return from != end_ ? from : nullptr;
}

void RecordReader::read_quoted(Field& field) {
  const char* const opening = at_;
  do {
    at_ = next_quote(at_ + 1);
    if (at_ == nullptr) throw CsvFault{opening, "this quote is never closed", "Write a quote inside a field as \"\""};
  } while (++at_ != end_ && *at_ == '"');
  field = {{opening + 1, at_ - 1}, true};
  skip_padding();
  if (at_ != end_ && !ends_field(*at_)) {
    throw CsvFault{at_, "text follows a closing quote", "Write a quote inside a field as \"\""};
  }
}

bool RecordReader::read(std::vector<Field>& fields) {
  fields.clear();
  bool holds_something = false;
  char delimiter = '\n';
  do {
    Field& field = fields.emplace_back();
    if (dialect_.padded) skip_padding();
    if (at_ != end_ && *at_ == '"') {
      read_quoted(field);
    } else {
      const char* const stop = end_of_plain_field();
      field.text = {at_, stop};
      while (dialect_.padded && field.text.ends_with(' ')) field.text.remove_suffix(1);
      at_ = stop;
    }
    holds_something = holds_something || field.quoted ||
                      !std::ranges::all_of(field.text, [](char c) { return c == ' ' || c == '\t'; });
    delimiter = at_ == end_ ? '\n' : *at_++;
  } while (delimiter == dialect_.separator);
  if (delimiter == '\r') {
    const std::string_view rest(at_, end_);  // Python on Windows ends lines with "\r\r\n".
    at_ += rest.starts_with('\n') ? 1 : rest.starts_with("\r\n") ? 2 : 0;
  }
  return holds_something;
}

}  // namespace joinsim::data
