#include "report/exec_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "data/byte_masks.h"
#include "data/csv_cells.h"
#include "data/parallel.h"
#include "report/characters.h"
#include "report/exec_cells.h"
#include "report/json_parts.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

using RowProgress = std::function<void(double)>;

std::size_t rows_in_text_part(const data::Table& table) {
  constexpr std::size_t kCells = 32 << 10;
  return kCells / (table.columns.size() + 1) + 1;
}

/// A value of a fixed width that is not NULL, as Spark casts it to a string.
void append_value(const data::Column& column, std::size_t row, std::string& text) {
  std::array<char, QuickCells::kRoom> room;
  char* const end = QuickCells(column).write(row, room.data());
  end != nullptr ? text.append(room.data(), end) : text.append(format_value(column.at(row), column.type));
}

bool is_plain_ascii(std::string_view value) {
  return std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

bool needs_quotes(char c) {
  return c == ',' || c == ';' || c == '"' || c == '|' || static_cast<unsigned char>(c) < ' ';
}

/// Whether text is sure to hold no control character, nor any byte that is not UTF-8.
bool is_harmless(std::string_view value, bool for_terminal) {
  unsigned char bits = 0, controls = 0;
  for (const unsigned char c : value) bits |= c, controls |= (c < ' ') | (c == 0x7F) | (c == 0xC2);
  return controls == 0 && (bits < 0x80 || (!for_terminal && data::is_utf8(value)));
}

void append_csv_text(std::string_view value, bool for_terminal, std::string& text) {
  std::string shown;
  if (!is_harmless(value, for_terminal)) value = shown = for_terminal ? printable(value) : without_controls(value);
  const bool is_quoted = value.empty() || value == "\\N" || value.front() == ' ' || value.back() == ' ' ||
                         std::ranges::any_of(value, needs_quotes);
  if (is_quoted) text += '"';
  if (would_be_formula(value)) text += '\'';
  for (std::size_t quote = 0; (quote = value.find('"')) != std::string_view::npos; value.remove_prefix(quote + 1))
    text.append(value.substr(0, quote + 1)) += '"';
  text += value;
  if (is_quoted) text += '"';
}

/// Of the bytes seen, those that are quotes or not printable ASCII, and those that separate fields.
struct TextMarks {
  data::Bytes16 unusual{}, separators{};

  void see(data::Bytes16 bytes) {
    unusual |= (bytes < ' ') | (bytes == 0x7F) | (bytes == '"');
    separators |= (bytes == ',') | (bytes == ';') | (bytes == '|');
  }
  void see(std::uint64_t first, std::uint64_t second) {
    using Words = std::uint64_t __attribute__((vector_size(16)));
    see(reinterpret_cast<data::Bytes16>(Words{first, second}));
  }
};

[[gnu::always_inline]] inline bool has_plain_ends(std::string_view value) {
  constexpr std::uint64_t kBadStarts = 1ULL << ' ' | 1ULL << '=' | 1ULL << '+' | 1ULL << '-';
  const auto first = static_cast<unsigned char>(value[0]);
  return (((first < 64) & (kBadStarts >> (first & 63))) | (first == '@') | (first == '\\') | (value.back() == ' ')) ==
         0;
}

/// What append_csv_text gives for most strings, and otherwise null. It touches up to 8 bytes after them.
[[gnu::always_inline]] inline char* write_plain_text(const data::Text& text, char* out) {
  const std::string_view value = text.view();
  if (value.empty() || !has_plain_ends(value)) return nullptr;
  TextMarks marks;
  if (text.is_inline()) {
    const std::uint64_t word = text.word >> 8 | data::kEightZeros << 8 * value.size();
    marks.see(word, word);
    std::memcpy(out, &word, sizeof word);
  } else if (value.size() <= 16) {
    const std::uint64_t first = data::word_at(value.data()), last = data::word_at(value.data() + value.size() - 8);
    marks.see(first, last);
    std::memcpy(out, &first, sizeof first);
    std::memcpy(out + value.size() - 8, &last, sizeof last);
  } else {
    for (std::size_t next = 0; next < value.size(); next += 16) {
      const std::size_t at = std::min(next, value.size() - 16);
      const data::Bytes16 bytes = data::load_16_bytes(value.data() + at);
      marks.see(bytes);
      std::memcpy(out + at, &bytes, sizeof bytes);
    }
  }
  if (data::top_bits(marks.unusual | marks.separators) == 0) [[likely]]
    return out + value.size();
  if (data::top_bits(marks.unusual) != 0) return nullptr;
  *out = '"';
  *std::ranges::copy(value, out + 1).out = '"';
  return out + value.size() + 2;
}

/// Decimals are strings, because JSON readers round numbers to doubles.
void append_json_value(const data::Column& column, std::size_t row, std::string& text) {
  if (column.is_null(row)) {
    text += "null";
    return;
  }
  const std::string cast =
      column.type.has_fixed_width() || column.type.is_string() ? "" : format_value(column.at(row), column.type);
  const std::string_view value = column.type.is_string() ? column.as<data::Text>()[row].view() : cast;
  if (!is_plain_ascii(value)) {
    text += Json(value).dump(-1, ' ', true, Json::error_handler_t::replace);
    return;
  }
  const bool is_bare = column.type.is_integer() || column.type == kBoolean ||
                       (column.type.is_floating() && std::isfinite(column.as<double>()[row]));
  if (!is_bare) text += '"';
  column.type.has_fixed_width() ? append_value(column, row, text) : void(text += value);
  if (!is_bare) text += '"';
}

/// Readers pass over a line of empty fields, so a row of NULLs needs one that is not. Only in a string is "" a value.
std::string row_of_nulls(const data::Table& table) {
  std::vector<std::string> fields(std::max<std::size_t>(table.columns.size(), 1));
  const auto other = std::ranges::find_if(table.columns, [](const auto& column) { return !column.type.is_string(); });
  other == table.columns.end() ? fields.front() = "\\N" : fields[other - table.columns.begin()] = "\"\"";
  return joined(fields, ",");
}

class CsvLines {
 public:
  CsvLines(const data::Table& table, bool for_terminal)
      : for_terminal_(for_terminal),
        nulls_(row_of_nulls(table) + '\n'),
        row_room_((table.columns.size() + 1) * (QuickCells::kRoom + 1)) {
    sources_.reserve(table.columns.size());
    for (const data::Column& column : table.columns) {
      sources_.push_back({&column, column.null_flags(), column.type.is_string() ? column.as<data::Text>() : nullptr,
                          QuickCells(column)});
    }
  }

  /// In blocks, since growing one buffer would copy it.
  [[nodiscard]] std::vector<data::Array<char>> text_of(std::size_t rows) const {
    constexpr std::size_t kLookAhead = 16, kWriteAhead = 1024, kBlockBytes = 256 << 10;
    const std::span<const Source> sources = sources_;
    std::vector<data::Array<char>> blocks{data::Array<char>(std::min(kBlockBytes, rows * row_room_))};
    char *out = blocks[0].begin(), *limit = blocks[0].end();
    const auto make_room = [&, row_room = row_room_](std::size_t more) {
      if (static_cast<std::size_t>(limit - out) >= more + row_room) [[likely]]
        return;
      blocks.back().shrink(out - blocks.back().data());
      out = blocks.emplace_back(std::max(kBlockBytes, more + row_room)).begin(), limit = blocks.back().end();
    };
    std::string unusual;
    for (std::size_t row = 0; row < rows; ++row) {
      make_room(0);
      __builtin_prefetch(out + kWriteAhead, 1);
      bool has_value = false;
      for (const Source& source : sources) {
        if (source.nulls == nullptr || source.nulls[row] == 0) {
          has_value = true;
          if (source.texts != nullptr && !source.texts[row].is_inline()) {
            __builtin_prefetch(source.texts[std::min(row + kLookAhead, rows - 1)].address());
            make_room(source.texts[row].view().size());
          }
          char* const stop =
              source.texts != nullptr ? write_plain_text(source.texts[row], out) : source.cells.write(row, out);
          if (stop != nullptr) [[likely]] {
            out = stop;
          } else {
            word_unusual(source, row, unusual);
            make_room(unusual.size());
            out = std::ranges::copy(unusual, out).out;
          }
        }
        *out++ = ',';
      }
      if (has_value) [[likely]] {
        out[-1] = '\n';
      } else {
        out = std::ranges::copy(nulls_, out - sources.size()).out;
      }
    }
    blocks.back().shrink(out - blocks.back().data());
    return blocks;
  }

 private:
  struct Source {
    const data::Column* column;
    const data::Flag* nulls;
    const data::Text* texts;  // of a column of strings
    QuickCells cells;
  };

  [[gnu::noinline]] void word_unusual(const Source& source, std::size_t row, std::string& field) const {
    field.clear();
    if (source.texts != nullptr) return append_csv_text(source.texts[row].view(), for_terminal_, field);
    const DataType& type = source.column->type;
    const std::string value = format_value(source.column->at(row), type);
    type.has_fixed_width() ? void(field = value) : append_csv_text(value, for_terminal_, field);
  }

  bool for_terminal_;
  std::string nulls_;
  std::size_t row_room_;
  std::vector<Source> sources_;
};

class CsvSink final : public data::RowSink {
 public:
  CsvSink(const std::vector<std::string>& names, bool for_terminal, Output output)
      : for_terminal_(for_terminal), output_(std::move(output)) {
    const auto field_of = [&](const std::string& name) {
      std::string field;
      append_csv_text(name, for_terminal, field);
      return field;
    };
    output_(joined(names, ",", field_of) + '\n');
  }

  [[nodiscard]] std::size_t rows_in_part(const data::Table& table) const override { return rows_in_text_part(table); }

  data::Delivery encode(const data::Table& rows) override {
    return [this, blocks = CsvLines(rows, for_terminal_).text_of(rows.rows)] {
      for (const data::Array<char>& block : blocks) output_({block.data(), block.size()});
    };
  }

  void finish() override {}

 private:
  bool for_terminal_;
  Output output_;
};

/// `object` is the text of a JSON object with at least one member, which gets `rows` as one more.
void write_json_rows(std::string_view object, const data::Table& table, const Output& output,
                     const RowProgress& progress) {
  output(trim(object.substr(0, object.rfind('}'))));
  output(",\n  \"rows\": [");
  const std::size_t part_rows = rows_in_text_part(table);
  const auto encode = [&](std::size_t part) -> data::Delivery {
    std::string text;
    for (std::size_t row = part * part_rows; row < std::min(table.rows, (part + 1) * part_rows); ++row) {
      text += row == 0 ? "\n    [" : ",\n    [";
      for (const data::Column& column : table.columns) {
        if (&column != table.columns.data()) text += ", ";
        append_json_value(column, row, text);
      }
      text += ']';
    }
    return [&output, text = std::move(text)] { output(text); };
  };
  data::make_in_order(data::pieces_in(table.rows, part_rows), encode, progress);
  output("\n  ]\n}\n");
}

}  // namespace

void write_rows(const Execution& execution, RowFormat format, const Output& output, const RowProgress& progress) {
  const data::Table& table = execution.result.table;
  if (format == RowFormat::Json)
    return write_json_rows(render(exec_report(execution), {Format::Json}), table, output, progress);
  CsvSink sink(table.names, format == RowFormat::TerminalCsv, output);
  data::write_whole(table, sink, progress);
}

std::unique_ptr<data::RowSink> csv_sink(const std::vector<std::string>& names, Output output) {
  return std::make_unique<CsvSink>(names, false, std::move(output));
}

}  // namespace joinsim::report
