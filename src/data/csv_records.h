#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim::data {

struct Dialect {
  char separator = ',';
  bool padded = false;  // spaces around the separators are not part of the fields
};

struct Field {
  std::string_view text;  // without its quotes, but with the quotes inside still doubled
  bool quoted = false;

  [[nodiscard]] bool is_absent() const { return text.empty() && !quoted; }
  [[nodiscard]] std::string unescaped() const;
};

/// A fault at a byte of a CSV file. It is cheap to make, since readers that start inside a quoted field meet false ones.
struct CsvFault {
  const char* at;
  std::string problem, fix;
};

/// Splits CSV text into records (RFC 4180, with any line ending).
class RecordReader {
 public:
  RecordReader(const char* start, const char* end, Dialect dialect);

  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }

  /// Reads one record, and says whether any field holds anything. Throws a CsvFault for a broken quote.
  bool read(std::vector<Field>& fields);

 private:
  void read_quoted(Field& field);
  void skip_padding();

  const char* at_;
  const char* end_;
  Dialect dialect_;
  std::array<bool, 256> ends_field_{};
};

/// Where a file's table starts, and how it is written.
struct CsvLayout {
  Dialect dialect;
  std::vector<std::string> names;
  const char* header = nullptr;
  const char* first_record = nullptr;
};

/// Finds the separator and the header, past a byte-order mark, a `sep=` line and title rows. `known` are names that
/// the header is expected to hold. Throws a CsvFault.
CsvLayout find_layout(std::string_view text, const std::vector<std::string>& known);

}  // namespace joinsim::data
