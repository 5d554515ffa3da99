#include "data/csv_read.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/text.h"
#include "data/csv_cells.h"
#include "data/csv_layout.h"
#include "data/csv_plain.h"
#include "data/parallel.h"

namespace joinsim::data {
namespace {

constexpr std::size_t kRecordsForFirstGuess = 1000, kRecordsForUnreadColumn = 32;
constexpr std::size_t kLeastChunkBytes = 64 << 10, kLeastChunks = 32;

/// Whole lines of the file, and the rows set aside for the records that start in them.
struct Chunk {
  const char* begin = nullptr;
  const char* end = nullptr;
  std::size_t lines = 0, first_row = 0;

  const char* stopped_at = nullptr;  // past `end` if a quoted field runs on
  std::size_t rows = 0;
  std::vector<std::pair<std::size_t, Field>> surprises;  // fields that disprove their column's guessed type
  std::vector<DataType> types;                           // widened for those
  std::vector<DecimalMarks> marks;                       // of each column
  const char* first_blank_line = nullptr;
  const char* last_record = nullptr;
  std::optional<CsvFault> fault;
  std::vector<Column> parts;    // its rows of each column, with NULL marks of their own if they need any
  std::vector<TextHeap> heaps;  // one for each column, which keeps a column's strings together
};

/// The lines in a chunk, which end with "\n", "\r\n" or "\r". The last may have no ending.
std::size_t count_lines(std::string_view text) {
  std::size_t lines = 1;
  text.remove_suffix(1);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    lines += text.data()[at + 1] != '\n' ? 1 : 0;
  }
  constexpr std::size_t kStride = 128;  // A fixed count in a byte-wide sum lets the compiler use vectors.
  for (; text.size() >= kStride; text.remove_prefix(kStride)) {
    std::uint8_t found = 0;
    for (std::size_t i = 0; i < kStride; ++i) found += text[i] == '\n' ? 1 : 0;
    lines += found;
  }
  return lines + std::ranges::count(text, '\n');
}

class CsvReader {
 public:
  CsvReader(std::string_view text, const CsvRequest& request, const MappedFile* file, bool backslashes)
      : text_(text), request_(request), file_(file) {
    std::vector<std::string> known;
    known.reserve(request.declared.size());
    for (const auto& column : request.declared) known.push_back(column.name);
    layout_ = find_layout(text, known, backslashes);
    types_.assign(layout_.names.size(), DataType{Kind::Null});
    is_guessed_.assign(types_.size(), 1);
    for (const auto& column : request.declared) declare(column);
    choose_columns();
    guess_types();
  }

  Table read() {
    if (request_.extent.reads_rows) {
      take_chunks(split(std::min(request_.chunk_bytes, std::max(kLeastChunkBytes, text_.size() / kLeastChunks))));
    } else {
      std::ranges::fill(is_read_, 0);
    }
    do {
      read_all_chunks();
    } while (widen_types() || widen_for_decimal_marks());
    check_decimal_marks();
    check_blank_lines();
    return collect();
  }

  /// Whole lines, about this many in each.
  [[nodiscard]] std::vector<std::string_view> slices(std::size_t lines) const {
    const std::string_view start(layout_.first_record,
                                 std::min<std::size_t>(kLeastChunkBytes, end_of(text_) - layout_.first_record));
    if (start.empty()) return {start};
    return split(std::min(lines * start.size() / count_lines(start), text_.size() / Slices::kLeast));
  }

  /// Nothing unless the slice can be understood by itself. The one before it must have been, too.
  std::optional<Table> read_alone(std::string_view slice) {
    if (slice.empty()) return std::nullopt;
    take_chunks({slice});
    read_all_chunks();
    const Chunk& chunk = chunks_[0];
    const bool has_blank_values = types_.size() == 1 && chunk.first_blank_line != nullptr;
    if (chunk.stopped_at != chunk.end || !chunk.surprises.empty() || has_blank_values ||
        !std::ranges::all_of(chunk.marks, &DecimalMarks::are_plain)) {
      return std::nullopt;
    }
    return collect();
  }

 private:
  void declare(const DeclaredColumn& column) {
    auto& names = layout_.names;
    const auto name = std::ranges::find_if(names, [&](const auto& other) { return same_name(other, column.name); });
    if (name == names.end()) {
      throw CsvFault{layout_.header, "the header has no column " + quote_name(column.name),
                     suggestion(column.name, names, "The file needs a header line that names every listed column")};
    }
    *name = column.name;
    types_[name - names.begin()] = column.type;
    is_guessed_[name - names.begin()] = column.type.kind == Kind::Null;
  }

  /// Only their values tell whether unnamed columns at the end exist.
  void choose_columns() {
    const auto& names = request_.extent.columns;
    for (std::size_t i = 0; i < types_.size(); ++i) {
      const auto is_this = [&](const std::string& name) { return same_name(name, layout_.names[i]); };
      is_read_.push_back(names ? i + layout_.unnamed_at_end >= types_.size() || std::ranges::any_of(*names, is_this)
                               : request_.extent.reads_rows);
    }
  }

  void guess_types() {
    RecordReader reader(layout_.first_record, end_of(text_), layout_.dialect);
    std::vector<Field> fields;
    std::vector<std::vector<Field>> samples(types_.size());
    const std::size_t records = std::ranges::count(is_read_, 1) > 0 ? kRecordsForFirstGuess : kRecordsForUnreadColumn;
    for (std::size_t seen = 0; seen < records && !reader.at_end(); ++seen) {
      reader.read(fields);
      for (std::size_t i = 0; i < std::min(fields.size(), types_.size()); ++i) {
        if (is_read_[i] || seen < kRecordsForUnreadColumn) samples[i].push_back(fields[i]);
      }
    }
    for (std::size_t i = 0; i < types_.size(); ++i) {
      if (is_guessed_[i]) types_[i] = likeliest_type(samples[i], layout_.dialect);
      had_values_.push_back(types_[i].kind != Kind::Null);
    }
  }

  [[nodiscard]] std::vector<std::string_view> split(std::size_t bytes) const {
    std::vector<std::string_view> parts;
    for (std::size_t begin = layout_.first_record - text_.data(); begin < text_.size(); begin += parts.back().size())
      parts.push_back(text_.substr(begin, std::min(text_.find('\n', begin + bytes), text_.size() - 1) + 1 - begin));
    return parts;
  }

  void take_chunks(const std::vector<std::string_view>& parts) {
    chunks_.resize(parts.size());
    parallel_for(parts.size(), [&](std::size_t i) {
      chunks_[i] = {parts[i].data(), end_of(parts[i]), count_lines(parts[i])};
      if (file_ != nullptr && parts.size() > 1) file_->release(parts[i]);
    });
    for (Chunk& chunk : chunks_) chunk.first_row = std::exchange(lines_, lines_ + chunk.lines);
    if (lines_ > kMaxRows) throw InputError("", fmt::format("it has more than {} lines", kMaxRows));
  }

  /// Each chunk is read as though a record starts it. One that began inside a quoted field is read again.
  void read_all_chunks() {
    columns_.clear();
    Bytes needed = memory_in_use();
    for (std::size_t i = 0; i < types_.size(); ++i)
      needed += Bytes(static_cast<double>(is_read_[i] ? lines_ * width_of(types_[i]) : 0));
    if (needed > memory_limit()) throw OutOfMemory("its rows need at least", needed, "Use fewer rows or columns");
    has_fraction_.clear();
    read_columns_.clear();
    for (std::size_t i = 0; i < types_.size(); ++i) {
      const DataType& type = types_[i] = in_zone(types_[i], request_.zone);
      if (is_read_[i]) read_columns_.push_back(i);
      columns_.push_back(is_read_[i] ? Column::make(type, lines_) : Column{type});
      has_fraction_.push_back(type.is_numeric() && !type.is_integer());
    }
    parallel_for(chunks_.size(), [&](std::size_t i) { read_chunk(chunks_[i], chunks_[i].begin); });
    const char* next_record = chunks_.empty() ? nullptr : chunks_[0].begin;
    for (Chunk& chunk : chunks_) {
      if (chunk.begin != next_record) read_chunk(chunk, next_record);
      if (chunk.fault) throw CsvFault(*chunk.fault);
      next_record = chunk.stopped_at;
    }
  }

  void read_chunk(Chunk& chunk, const char* start) const {
    chunk = {chunk.begin, chunk.end, chunk.lines, chunk.first_row};
    chunk.heaps.resize(types_.size());
    chunk.marks.resize(types_.size());
    chunk.types = types_;
    chunk.parts.resize(types_.size());
    for (const std::size_t i : read_columns_) {
      chunk.parts[i] = columns_[i].slice(chunk.first_row, chunk.lines);
      chunk.parts[i].nulls = allocate(chunk.lines);
    }
    RecordGrid grid(layout_.dialect, types_.size());
    try {
      for (chunk.stopped_at = start; chunk.stopped_at < chunk.end;) {
        const std::string_view rest(chunk.stopped_at, end_of(text_));
        const std::string_view block =
            rest.substr(0, std::min({RecordGrid::kBlockBytes, static_cast<std::size_t>(chunk.end - rest.data()),
                                     rest.size() - std::min(rest.size(), RecordGrid::kSlack)}));
        if (!request_.uses_grid || !grid.split(block) || !store_grid(grid, chunk)) store_records(end_of(block), chunk);
      }
    } catch (const CsvFault& fault) {
      chunk.fault = fault;
    }
    for (Column& part : chunk.parts) {
      part.size = chunk.rows;
      part.drop_unused_nulls();
    }
    if (file_ != nullptr) file_->release({chunk.begin, chunk.end});
  }

  /// False at a fault, which may not be the first by line.
  bool store_grid(const RecordGrid& grid, Chunk& chunk) const {
    const std::vector<DataType> types_before = chunk.types;
    try {
      for (const std::size_t i : read_columns_) {
        store_plain_cells(grid, i, {chunk.parts[i], chunk.rows, chunk.heaps[i], chunk.marks[i]},
                          [&](std::size_t row, const Field& field) { store_field(field, i, row, chunk); });
      }
    } catch (const CsvFault&) {
      chunk.types = types_before;
      return false;
    }
    chunk.rows += grid.rows();
    chunk.last_record = grid.start_of(grid.rows() - 1);
    chunk.stopped_at = grid.start_of(grid.rows());
    return true;
  }

  /// One record, and all that start before `end`.
  void store_records(const char* end, Chunk& chunk) const {
    RecordReader reader(chunk.stopped_at, end_of(text_), layout_.dialect);
    std::vector<Field> fields;
    do {
      if (reader.read(fields)) {
        if (fields.size() != types_.size()) check_width(fields);
        for (const std::size_t i : read_columns_) store_field(fields[i], i, chunk.rows, chunk);
        ++chunk.rows;
        chunk.last_record = chunk.stopped_at;
      } else if (chunk.first_blank_line == nullptr) {
        chunk.first_blank_line = chunk.stopped_at;
      }
      chunk.stopped_at = reader.position();
    } while (chunk.stopped_at < end);
  }

  void store_field(const Field& field, std::size_t i, std::size_t row, Chunk& chunk) const {
    const bool stored = store_cell(field, layout_.dialect, chunk.parts[i], row, chunk.heaps[i]);
    if (has_fraction_[i]) chunk.marks[i].see(field, layout_.dialect);
    if (stored && (!is_guessed_[i] || is_typical(field, types_[i]))) return;
    const DataType wider = widened_for(field, layout_.dialect, chunk.types[i]);
    const bool is_stray = !stored && had_values_[i] && wider.is_string() && !parse_value(field.text, kDouble);
    if (!is_guessed_[i] || types_[i].is_string() || is_stray)
      throw misfit(field, layout_.dialect, layout_.names[i], types_[i]);
    if (std::exchange(chunk.types[i], wider) != wider) chunk.surprises.emplace_back(i, field);
  }

  /// Separators at the end of a line are harmless.
  void check_width(const std::vector<Field>& fields) const {
    const std::size_t width = types_.size();
    const bool is_long = fields.size() > width;
    if (is_long && std::all_of(fields.begin() + width, fields.end(), std::mem_fn(&Field::is_absent))) return;
    throw CsvFault{is_long ? fields[width].text.data() : end_of(fields.back().text),
                   fmt::format("the header has {} fields, and this row has {}", width, fields.size()),
                   is_long ? "Put quotes around a value that holds the separator" : "Complete the row or remove it"};
  }

  bool widen_types() {
    const std::vector<DataType> before = types_;
    for (const Chunk& chunk : chunks_) {
      for (const auto& [i, field] : chunk.surprises) types_[i] = widened_for(field, layout_.dialect, types_[i]);
    }
    return types_ != before;
  }

  [[nodiscard]] std::vector<DecimalMarks> all_marks() const {
    std::vector<DecimalMarks> marks(types_.size());
    for (const Chunk& chunk : chunks_) {
      for (std::size_t i = 0; i < marks.size(); ++i) marks[i].add(chunk.marks[i]);
    }
    return marks;
  }

  /// Takes in the other columns of numbers if only their decimal marks can tell what "1.200" is.
  bool widen_for_decimal_marks() {
    if (std::ranges::none_of(all_marks(), &DecimalMarks::has_only_doubtful_points)) return false;
    const std::vector<Flag> before = is_read_;
    for (std::size_t i = 0; i < types_.size(); ++i) is_read_[i] |= types_[i].is_numeric();
    return is_read_ != before;
  }

  void check_decimal_marks() const {
    const std::vector<DecimalMarks> marks = all_marks();
    const bool suggests_commas =
        layout_.dialect.separator == ';' || std::ranges::any_of(marks, &DecimalMarks::has_decimal_comma);
    for (std::size_t i = 0; i < marks.size(); ++i) marks[i].check(layout_.names[i], suggests_commas && is_guessed_[i]);
  }

  /// Some programs write the NULLs of a single column as blank lines, and some people space their lists with them.
  void check_blank_lines() const {
    if (types_.size() > 1) return;
    const char* blank = nullptr;
    for (const Chunk& chunk : chunks_) {
      if (blank == nullptr) blank = chunk.first_blank_line;
      if (blank == nullptr || chunk.last_record == nullptr || chunk.last_record < blank) continue;
      throw CsvFault{blank, "in a file of one column, a blank line could be a NULL or nothing",
                     "Remove it, or write \\N there for NULL"};
    }
  }

  /// Closes the gaps that blank lines and line breaks inside quotes have left.
  Table collect() {
    Table table{layout_.names, std::move(columns_), 0};
    for (const Chunk& chunk : chunks_) table.rows += chunk.rows;
    parallel_for(types_.size(), [&](std::size_t i) {
      Column& column = table.columns[i];
      if (!is_read_[i]) {
        column = {column.type.kind == Kind::Null ? kString : column.type, table.rows};
        return;
      }
      const auto heaps = std::make_shared<std::vector<TextHeap>>();
      if (std::ranges::any_of(chunks_, [&](const Chunk& chunk) { return chunk.parts[i].nulls != nullptr; })) {
        column.nulls = allocate(table.rows);
      }
      std::size_t next_row = 0;
      for (Chunk& chunk : chunks_) {
        if (chunk.first_row != next_row || column.nulls) column.paste(next_row, chunk.parts[i]);
        next_row += chunk.rows;
        heaps->push_back(std::move(chunk.heaps[i]));
      }
      column.size = table.rows;
      if (column.type.is_string()) column.texts = heaps;
      if (column.type.kind == Kind::Null) column = Column::repeated(kString, {}, table.rows);
      column.drop_unused_nulls();
    });
    for (std::size_t i = 0; i < layout_.unnamed_at_end && types_[table.names.size() - 1].kind == Kind::Null; ++i) {
      table.names.pop_back();
      table.columns.pop_back();
    }
    return table;
  }

  std::string_view text_;
  CsvRequest request_;
  const MappedFile* file_;
  CsvLayout layout_;
  std::vector<DataType> types_;
  std::vector<Flag> is_guessed_, had_values_;  // the latter in the records of the first guess
  std::vector<Flag> has_fraction_, is_read_;
  std::vector<std::size_t> read_columns_;
  std::vector<Chunk> chunks_;
  std::size_t lines_ = 0;
  std::vector<Column> columns_;
};

Table read_table(std::string_view text, const CsvRequest& request, const MappedFile* file) {
  if (text.substr(0, 1024).find('\0') != std::string_view::npos) {
    throw InputError("", "it holds NUL bytes, so it is UTF-16, binary or damaged",
                     "Save it as CSV in UTF-8, uncompressed");
  }
  // A file's quotes are taken to be doubled, unless only Spark's backslashes make sense of them.
  CsvFault furthest{text.data()};
  for (const bool backslashes : {false, true}) {
    if (backslashes && text.find(R"(\")") == std::string_view::npos) break;
    try {
      return CsvReader(text, request, file, backslashes).read();
    } catch (const CsvFault& fault) {
      if (!backslashes || fault.at > furthest.at) furthest = fault;
    }
  }
  throw InputError::at("", text, furthest.at - text.data(), furthest.problem, furthest.fix);
}

}  // namespace

Table read_csv(const Location& file, const CsvRequest& request) try {
  if (file.status().kind != FileStatus::Kind::File) {
    throw InputError("", "there is no such file", "`path` names one CSV file, relative to the scenario");
  }
  const auto mapped = file.map();
  return read_table(mapped->bytes(), request, mapped.get());
} catch (const InputError& error) {
  throw error.inside(file.path.string());
}

Slices csv_slices(const Location& file, const CsvRequest& request, std::size_t rows) {
  const auto unless_faulty = [](const auto& work) {
    try {
      if (auto result = work()) return *std::move(result);
    } catch (const CsvFault&) {
      // Reading the whole file tells whether it is one.
    }
    throw InputError("", "it cannot be read in slices");
  };
  const std::shared_ptr<const MappedFile> mapped = file.map();
  const CsvReader start =
      unless_faulty([&] { return std::optional(CsvReader(mapped->bytes(), request, mapped.get(), false)); });
  const std::vector<std::string_view> slices = start.slices(rows);
  return {slices.size(), [mapped, start, slices, unless_faulty](std::size_t i) {
            return unless_faulty([&] { return CsvReader(start).read_alone(slices[i]); });
          }};
}

Table parse_csv(std::string_view text, const CsvRequest& request) { return read_table(text, request, nullptr); }

}  // namespace joinsim::data
