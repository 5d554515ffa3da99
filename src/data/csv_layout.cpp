#include "data/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "core/files.h"
#include "core/text.h"
#include "data/csv_cells.h"

namespace joinsim::data {
namespace {

constexpr std::size_t kSniffedRecords = 64;
constexpr std::size_t kMostTitleRows = 10;
constexpr std::size_t kMostCsvColumns = 20'000;

struct SniffedRecord {
  const char* start;
  std::vector<Field> fields;
  bool follows_blank_line = false;

  [[nodiscard]] std::size_t filled() const {
    return std::ranges::count_if(fields, [](const Field& field) { return !trim(field.text).empty(); });
  }
};

std::vector<SniffedRecord> sniff(std::string_view text, Dialect dialect) {
  std::vector<SniffedRecord> records;
  RecordReader reader(text.data(), end_of(text), dialect);
  try {
    for (bool was_blank = false; records.size() < kSniffedRecords && !reader.at_end();) {
      SniffedRecord record{reader.position(), {}, was_blank};
      was_blank = !reader.read(record.fields);
      if (!was_blank) records.push_back(std::move(record));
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
  const char* rival_header = nullptr;  // a line above the header that may be the real one

  [[nodiscard]] auto merit() const { return std::tuple(known_names, agreeing_records, width); }
};

std::size_t count_known(const SniffedRecord& record, const std::vector<std::string>& known) {
  return std::ranges::count_if(record.fields, [&](const Field& field) {
    return std::ranges::any_of(known, [&](const std::string& name) { return same_name(name, trim(field.text)); });
  });
}

bool is_comment(const SniffedRecord& record) { return record.fields[0].text.starts_with('#'); }

/// Whether the first of these records shows by itself that it is a header and no row: it is set apart, or it has only
/// words where the others have numbers or dates.
bool stands_out(std::span<const SniffedRecord> records, Dialect dialect) {
  const auto has_typed_value = [&](const SniffedRecord& record) {
    return std::ranges::any_of(record.fields, [&](const Field& field) {
      const DataType type = widened_for(field, dialect, {Kind::Null});
      return type.kind != Kind::Null && !type.is_string();
    });
  };
  return records[0].follows_blank_line ||
         (!has_typed_value(records[0]) && std::ranges::any_of(records.subspan(1), has_typed_value));
}

/// The header is the record with the most known names, or else the first that fills most of the usual width.
Reading read_with(std::string_view text, Dialect dialect, const std::vector<std::string>& known) {
  const auto records = sniff(text, dialect);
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
  const char* rival_header = nullptr;
  if (count_known(*header, known) == 0) {
    header = std::find_if(records.begin(), last, [&](const SniffedRecord& record) {
      const bool is_remark = record.fields[0].text.starts_with("# ") && record.fields.size() != usual.first;
      const bool lacks_only_first = record.fields[0].text.empty() && record.filled() + 1 == fullest;
      return !is_remark && (2 * record.filled() > std::min(usual.first, fullest) || lacks_only_first);
    });
    if (header == last) header = records.begin();
    const auto title = std::find_if_not(records.begin(), header, is_comment);
    if (title != header && !stands_out({header, records.end()}, dialect)) rival_header = title->start;
  }
  const std::size_t width = header->fields.size();
  // A character that splits some values of a file with one column is not its separator.
  const bool splits_most = width > 1 && 2 * (records.size() - records_of_width[1]) > records.size();
  const bool is_plausible = splits_most || (width > 1 && records_of_width[width] + kMostTitleRows >= records.size() &&
                                            records.back().fields.size() == width && header + 1 != records.end());
  return {dialect.separator,
          header->start,
          count_known(*header, known),
          is_plausible ? records_of_width[width] : 0,
          is_plausible || width == 1 ? width : 0,
          rival_header};
}

std::vector<std::string> header_names(const std::vector<Field>& fields, Dialect dialect) {
  if (fields.size() > kMostCsvColumns) {
    throw CsvFault{fields[0].text.data(), fmt::format("the header has more than {} columns", kMostCsvColumns), ""};
  }
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Field& field : fields) {
    const std::string name(trim(field.unescaped(dialect)));
    names.push_back(name.empty() ? fmt::format("_c{}", names.size()) : name);
    if (!seen.insert(lower(names.back())).second) {
      throw CsvFault{field.text.data(), fmt::format("the header names {} twice", quote_string(name)), "Rename one"};
    }
  }
  return names;
}

}  // namespace

CsvLayout find_layout(std::string_view text, const std::vector<std::string>& known, bool backslashes) {
  text = without_byte_order_mark(text);
  std::string separators = ",;\t|";
  if (text.size() > 5 && same_name(text.substr(0, 4), "sep=") && (text[5] == '\r' || text[5] == '\n')) {
    separators = text[4];
    text.remove_prefix(5);
  }
  Reading best;
  for (const char separator : separators) {
    const Reading reading =
        read_with(text, {.separator = separator, .padded = true, .backslashes = backslashes}, known);
    if (best.header == nullptr || (reading.header != nullptr && reading.merit() > best.merit())) best = reading;
  }
  if (best.rival_header != nullptr) {
    throw CsvFault{best.rival_header,
                   "this line has fewer fields than those below, so it could be a title or the header",
                   "Remove a title; or name every column, and put quotes around values that hold the separator"};
  }
  CsvLayout layout{{.separator = best.separator, .backslashes = backslashes},
                   {},
                   best.header != nullptr ? best.header : text.data(),
                   nullptr};
  RecordReader reader(layout.header, end_of(text),
                      {.separator = best.separator, .padded = true, .backslashes = backslashes});
  std::vector<Field> fields;
  if (!reader.read(fields)) throw CsvFault{text.data(), "the file is empty", "It needs a header line of column names"};
  layout.first_record = reader.position();
  layout.names = header_names(fields, layout.dialect);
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
