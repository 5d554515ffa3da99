#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joinsim::data {

struct Dialect {
  char separator = ',';
  bool padded = false;       // spaces around the separators are not part of the fields
  bool quotes_all = false;   // so "" is a missing value, not the empty string
  bool backslashes = false;  // inside quotes, \" is a quote and \\ a backslash, as Spark writes them
};

struct Field {
  std::string_view text;  // without its quotes, but with the escapes inside
  bool quoted = false;

  [[nodiscard]] bool is_absent() const { return text.empty() && !quoted; }
  [[nodiscard]] std::string unescaped(Dialect dialect) const;
};

/// A fault at a byte of a CSV file. It is cheap to make, since readers that start inside a quoted field meet false
/// ones.
struct CsvFault {
  const char* at;
  std::string problem, fix;
};

/// Splits CSV text into records (RFC 4180, with any line ending).
class RecordReader {
 public:
  RecordReader(const char* start, const char* end, Dialect dialect) : at_(start), end_(end), dialect_(dialect) {}

  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }

  /// Reads one record, and says whether any field holds anything. Throws a CsvFault for a broken quote.
  bool read(std::vector<Field>& fields);

 private:
  [[nodiscard]] bool ends_field(char c) const { return c == dialect_.separator || c == '\n' || c == '\r'; }
  [[nodiscard]] const char* end_of_plain_field() const;
  [[nodiscard]] const char* next_quote(const char* from) const;
  void read_quoted(Field& field);
  void skip_padding();

  const char* at_;
  const char* end_;
  Dialect dialect_;
};

}  // namespace joinsim::data
