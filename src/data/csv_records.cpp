#include "data/csv_records.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "core/files.h"
#include "core/text.h"

namespace joinsim::data {
namespace {

constexpr std::size_t kSniffedRecords = 64;
constexpr std::size_t kMostTitleRows = 10;
constexpr std::size_t kMostCsvColumns = 20'000;

struct SniffedRecord {
  const char* start;
  std::vector<Field> fields;

  [[nodiscard]] std::size_t filled() const {
    return std::ranges::count_if(fields, [](const Field& field) { return !trim(field.text).empty(); });
  }
};

std::vector<SniffedRecord> sniff(std::string_view text, char separator) {
  std::vector<SniffedRecord> records;
  RecordReader reader(text.begin(), text.end(), {separator, true});
  try {
    while (records.size() < kSniffedRecords && !reader.at_end()) {
      SniffedRecord record{reader.position(), {}};
      if (reader.read(record.fields)) records.push_back(std::move(record));
    }
  } catch (const CsvFault&) {
    // The records so far still tell whether this is the separator; the real read reports the fault.
  }
  return records;
}

/// How well one separator explains the start of a file.
struct Reading {
  char separator = ',';
  const char* header = nullptr;
  std::size_t known_names = 0, agreeing_records = 0, width = 0;

  [[nodiscard]] auto merit() const { return std::tuple(known_names, agreeing_records, width); }
};

std::size_t count_known(const SniffedRecord& record, const std::vector<std::string>& known) {
  return std::ranges::count_if(record.fields, [&](const Field& field) {
    return std::ranges::any_of(known, [&](const std::string& name) { return same_name(name, trim(field.text)); });
  });
}

/// The header is the record with the most known names, or else the first that fills most of the usual width.
Reading read_with(std::string_view text, char separator, const std::vector<std::string>& known) {
  const auto records = sniff(text, separator);
  if (records.empty()) return {};
  std::map<std::size_t, std::size_t> records_of_width;
  for (const auto& record : records) ++records_of_width[record.fields.size()];
  const auto usual =
      *std::ranges::max_element(records_of_width, {}, [](auto entry) { return std::pair(entry.second, entry.first); });
  const auto last = records.begin() + std::min(records.size(), kMostTitleRows + 1);
  const std::size_t fullest = std::ranges::max_element(records.begin(), last, {}, &SniffedRecord::filled)->filled();
  auto header = std::max_element(records.begin(), last, [&](const auto& a, const auto& b) {
    return count_known(a, known) < count_known(b, known);
  });
  if (count_known(*header, known) == 0) {
    header = std::find_if(records.begin(), last, [&](const SniffedRecord& record) {
      const bool is_comment = record.fields[0].text.starts_with("# ") && record.fields.size() != usual.first;
      const bool lacks_only_first = record.fields[0].text.empty() && record.filled() + 1 == fullest;
      return !is_comment && (2 * record.filled() > std::min(usual.first, fullest) || lacks_only_first);
    });
    if (header == last) header = records.begin();
  }
  const std::size_t width = header->fields.size();
  // A character that splits some values of a file with one column is not its separator.
  const bool splits_most = width > 1 && 2 * (records.size() - records_of_width[1]) > records.size();
  const bool is_plausible = splits_most || (width > 1 && records_of_width[width] + kMostTitleRows >= records.size() &&
                                            records.back().fields.size() == width && header + 1 != records.end());
  return {separator, header->start, count_known(*header, known), is_plausible ? records_of_width[width] : 0,
          is_plausible || width == 1 ? width : 0};
}

std::vector<std::string> header_names(const std::vector<Field>& fields) {
  if (fields.size() > kMostCsvColumns) {
    throw CsvFault{fields[0].text.data(), fmt::format("the header has more than {} columns", kMostCsvColumns), ""};
  }
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Field& field : fields) {
    const std::string name(trim(field.unescaped()));
    names.push_back(name.empty() ? fmt::format("_c{}", names.size()) : name);
    if (!seen.insert(lower(names.back())).second) {
      throw CsvFault{field.text.data(), fmt::format("the header names {} twice", quote_string(name)), "Rename one"};
    }
  }
  return names;
}

}  // namespace

std::string Field::unescaped() const {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); i += quoted && text[i] == '"' ? 2 : 1) plain += text[i];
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

void RecordReader::read_quoted(Field& field) {
  const char* const opening = at_;
  do {
    at_ = static_cast<const char*>(std::memchr(at_ + 1, '"', end_ - at_ - 1));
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
  if (delimiter == '\r' && at_ != end_ && *at_ == '\n') ++at_;
  return holds_something;
}

CsvLayout find_layout(std::string_view text, const std::vector<std::string>& known) {
  text = without_byte_order_mark(text);
  std::string separators = ",;\t|";
  if (text.size() > 5 && same_name(text.substr(0, 4), "sep=") && (text[5] == '\r' || text[5] == '\n')) {
    separators = text[4];
    text.remove_prefix(5);
  }
  Reading best;
  for (const char separator : separators) {
    const Reading reading = read_with(text, separator, known);
    if (best.header == nullptr || (reading.header != nullptr && reading.merit() > best.merit())) best = reading;
  }
  CsvLayout layout{{best.separator, false}, {}, best.header != nullptr ? best.header : text.begin(), nullptr};
  RecordReader reader(layout.header, text.end(), {best.separator, true});
  std::vector<Field> fields;
  if (!reader.read(fields)) throw CsvFault{text.begin(), "the file is empty", "It needs a header line of column names"};
  layout.first_record = reader.position();
  layout.names = header_names(fields);
  layout.dialect.quotes_all = std::ranges::all_of(fields, &Field::quoted);
  while (layout.unnamed_at_end + 1 < fields.size() && fields[fields.size() - 1 - layout.unnamed_at_end].text.empty()) {
    ++layout.unnamed_at_end;
  }
  const std::string_view header(layout.header, layout.first_record);
  layout.dialect.padded = header.find(std::string{best.separator, ' '}) != std::string_view::npos ||
                          header.find(std::string{' ', best.separator}) != std::string_view::npos;
  return layout;
}

}  // namespace joinsim::data
