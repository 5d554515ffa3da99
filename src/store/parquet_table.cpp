#include "store/parquet_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "core/parallel.h"
#include "store/footers.h"
#include "store/from_arrow.h"
#include "store/parquet_file.h"

namespace joinsim::store {
namespace {

using parquet_module::Run;

/// A row group that has live rows.
struct Piece {
  std::size_t file = 0;
  int row_group = 0;
  std::int64_t first_row = 0;             // in its file
  std::span<const std::int64_t> deleted;  // rows of the file that lie in it
};

/// The stretches of one piece, as one `read` wants them.
struct Visit {
  std::size_t piece = 0;
  std::size_t first = 0, rows = 0;  // in the result
  std::vector<Run> runs;
};

/// A stretch counts live rows, and a run stored ones.
void add_runs(const Piece& piece, const data::Stretch& stretch, std::vector<Run>& runs) {
  const auto live_before = [&](const std::int64_t& gone) {
    return static_cast<std::size_t>(gone - piece.first_row - (&gone - piece.deleted.data()));
  };
  auto gone = std::partition_point(piece.deleted.begin(), piece.deleted.end(),
                                   [&](const std::int64_t& row) { return live_before(row) <= stretch.first; });
  auto row = static_cast<std::int64_t>(stretch.first) + (gone - piece.deleted.begin());
  for (auto left = static_cast<std::int64_t>(stretch.rows); left > 0;) {
    const std::int64_t rows = gone == piece.deleted.end() ? left : std::min(left, *gone++ - piece.first_row - row);
    if (rows > 0) runs.push_back({row, rows});
    row += rows + 1, left -= rows;
  }
}

/// A file that the tasks of one `read` share. The first opens it, and the last closes it.
class SharedFile {
 public:
  void expect_task() { ++tasks_left_; }

  std::shared_ptr<const ParquetFile> take(const Location& location, std::int64_t version) {
    const std::lock_guard lock(mutex_);
    if (!file_) {
      if (location.status().version != version) throw InputError("", "it changed while the table was being read");
      file_ = std::make_shared<const ParquetFile>(location);
    }
    return --tasks_left_ > 0 ? file_ : std::move(file_);
  }

 private:
  std::mutex mutex_;
  std::size_t tasks_left_ = 0;
  std::shared_ptr<const ParquetFile> file_;
};

/// Gives `part` the one value, and like read_stream leaves it NULL marks only if it needs them.
void fill_with(const Value& value, data::Column& part) {
  const data::Column one = data::Column::of(part.type, {&value, 1});
  data::with_storage(part.type,
                     [&]<typename Stored>(Stored) { std::fill_n(part.as<Stored>(), part.size, *one.as<Stored>()); });
  part.texts = one.texts;
  if (is_null(value)) {
    std::fill_n(part.null_flags(), part.size, 1);
  } else {
    part.nulls = nullptr;
  }
}

/// Makes one column of the parts that were filled apart.
void join_parts(data::Column& whole, std::span<const data::Column> parts) {
  whole.texts = data::texts_of(parts);
  if (std::ranges::none_of(parts, [](const data::Column& part) { return part.nulls != nullptr; })) {
    whole.nulls = nullptr;
    return;
  }
  data::Flag* marks = whole.null_flags();
  for (const data::Column& part : parts) {
    if (!part.nulls) std::fill_n(marks, part.size, 0);
    marks += part.size;
  }
}

class ParquetTable final : public data::StoredTable {
 public:
  ParquetTable(const Location& path, Listing listing, const std::vector<data::DeclaredColumn>& declared,
               const TimeZone& zone)
      : files_(path.files),
        listing_(std::move(listing)),
        footers_(read_footers(files_, listing_)),
        schema_(naming(path.path, [&] { return merge_schemas(footers_.schemas, listing_, declared, zone); })) {
    layout_.format = listing_.format;
    layout_.columns = schema_.columns;
    layout_.files = static_cast<double>(listing_.files.size());
    for (std::size_t i = 0; i < listing_.partitions.size(); ++i) {
      if (std::ranges::all_of(listing_.files, [&](const ListedFile& file) { return file.partition[i].has_value(); }))
        layout_.partitioned_by.push_back(layout_.columns[*layout_.find(listing_.partitions[i].name)].name);
    }
    for (std::size_t file = 0; file < listing_.files.size(); ++file) add_file(file);
  }

  [[nodiscard]] const data::Layout& layout() const override { return layout_; }

  [[nodiscard]] data::Bounds bounds(std::size_t number, std::size_t column) const override {
    const Piece& piece = pieces_[number];
    if (const Value* const value = constant(piece, column))
      return {*value, *value, is_null(*value) ? layout_.pieces[number] : 0};
    if (!layout_.columns[column].refusal.empty()) return {};
    const Footer& footer = footers_.files[piece.file];
    const int index = *source(piece, column).index;
    const parquet_module::ChunkFacts& facts = footer.row_groups[piece.row_group].columns[index];
    const ArrowType& stored = footers_.schemas[footer.schema].columns[index];
    data::Bounds bounds;
    if (facts.nulls == 0 || (facts.nulls > 0 && piece.deleted.empty())) bounds.nulls = facts.nulls;
    if (!facts.has_bounds) return bounds;
    const auto value_of = [&](std::int64_t bound) {
      if (stored.type.is_floating()) return Value(std::bit_cast<double>(bound));
      return value_of_number(bound, stored, layout_.columns[column].type).value_or(Value());
    };
    bounds.least = value_of(facts.least), bounds.greatest = value_of(facts.greatest);
    return bounds;
  }

  [[nodiscard]] data::Table read(std::span<const data::Stretch> stretches,
                                 std::span<const std::size_t> columns) const override {
    const std::vector<Visit> visits = visits_for(stretches);
    SharedFiles files;
    expect_tasks(visits, columns, files);
    return read_visits(visits, columns, files);
  }

  [[nodiscard]] bool has_slices() const override {
    const auto is_small = [all = layout_.rows()](std::size_t rows) { return rows * (data::Slices::kLeast - 1) < all; };
    return !layout_.pieces.empty() && std::ranges::all_of(layout_.pieces, is_small);
  }

  /// Each is whole row groups. They share their files, so that a footer is read only once.
  [[nodiscard]] data::Slices slices(const std::vector<std::string>& names, std::size_t rows) const override {
    rows = std::min(rows, layout_.rows() / data::Slices::kLeast);
    std::vector<std::size_t> columns(names.size());
    std::ranges::transform(names, columns.begin(), [&](const std::string& name) { return layout_.find(name).value(); });
    const std::vector<data::Stretch> all = data::whole_pieces(layout_);
    const auto files = std::make_shared<SharedFiles>();
    std::vector<std::vector<Visit>> visits;
    for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
      for (std::size_t held = 0; end < all.size() && (end == first || held + all[end].rows / 2 < rows); ++end)
        held += all[end].rows;
      expect_tasks(visits.emplace_back(visits_for(std::span(all).subspan(first, end - first))), columns, *files);
    }
    return {visits.size(), [=, this](std::size_t slice) { return read_visits(visits[slice], columns, *files); }};
  }

 private:
  using SharedFiles = std::map<std::size_t, SharedFile>;

  void expect_tasks(const std::vector<Visit>& visits, std::span<const std::size_t> columns, SharedFiles& files) const {
    for (const Visit& visit : visits) {
      const Piece& piece = pieces_[visit.piece];
      for (const std::size_t column : columns) {
        if (constant(piece, column) == nullptr) files[piece.file].expect_task();
      }
    }
  }

  data::Table read_visits(const std::vector<Visit>& visits, std::span<const std::size_t> columns,
                          SharedFiles& files) const {
    data::Table table = empty_table(columns, visits.empty() ? 0 : visits.back().first + visits.back().rows);
    std::vector<std::vector<data::Column>> parts(columns.size(), std::vector<data::Column>(visits.size()));
    parallel_for(visits.size() * columns.size(), [&](std::size_t task) {
      const std::size_t at = task / columns.size(), i = task % columns.size();
      const Piece& piece = pieces_[visits[at].piece];
      data::Column& part = parts[i][at] = table.columns[i].slice(visits[at].first, visits[at].rows);
      if (const Value* const value = constant(piece, columns[i])) return fill_with(*value, part);
      read_part(files.at(piece.file), visits[at], columns[i], part);
    });
    for (std::size_t i = 0; i < columns.size(); ++i) join_parts(table.columns[i], parts[i]);
    return table;
  }

  void add_file(std::size_t file) {
    const ListedFile& listed = listing_.files[file];
    layout_.size += Bytes(static_cast<double>(listed.size));
    Piece piece{.file = file};
    for (const parquet_module::RowGroupFacts& group : footers_.files[file].row_groups) {
      piece.deleted = {std::ranges::lower_bound(listed.deleted, piece.first_row),
                       std::ranges::lower_bound(listed.deleted, piece.first_row + group.rows)};
      if (group.rows > std::ssize(piece.deleted)) {
        pieces_.push_back(piece);
        layout_.pieces.push_back(group.rows - piece.deleted.size());
      }
      for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
        if (const auto index = source(piece, column).index)
          *layout_.columns[column].bytes += Bytes(static_cast<double>(group.columns[*index].bytes));
      }
      ++piece.row_group, piece.first_row += group.rows;
    }
  }

  [[nodiscard]] const ColumnSource& source(const Piece& piece, std::size_t column) const {
    return schema_.sources[footers_.files[piece.file].schema][column];
  }

  /// The value of a partition column, or the NULL of a column that the file lacks. Null if it has to be read.
  [[nodiscard]] const Value* constant(const Piece& piece, std::size_t column) const {
    static const Value missing;
    if (const auto level = schema_.partitions[column]) {
      if (const auto& value = listing_.files[piece.file].partition[*level]) return &*value;
    }
    return source(piece, column).index ? nullptr : &missing;
  }

  [[nodiscard]] std::vector<Visit> visits_for(std::span<const data::Stretch> stretches) const {
    std::vector<Visit> visits;
    std::size_t rows = 0;
    for (const data::Stretch& stretch : stretches) {
      if (stretch.rows == 0) continue;
      if (visits.empty() || visits.back().piece != stretch.piece) visits.push_back({stretch.piece, rows});
      add_runs(pieces_[stretch.piece], stretch, visits.back().runs);
      visits.back().rows += stretch.rows, rows += stretch.rows;
    }
    return visits;
  }

  [[nodiscard]] data::Table empty_table(std::span<const std::size_t> columns, std::size_t rows) const {
    if (rows > data::kMaxRows)
      throw InputError("", fmt::format("{} rows are over the limit of {} in memory", rows, data::kMaxRows));
    data::Table table{.rows = rows};
    for (const std::size_t index : columns) {
      const data::StoredColumn& column = layout_.columns[index];
      if (!column.refusal.empty()) throw InputError("", column.refusal, "Leave it out of the query");
      table.names.push_back(column.name);
      table.columns.push_back(data::Column::make(column.type, rows, true));
    }
    return table;
  }

  void read_part(SharedFile& shared, const Visit& visit, std::size_t column, data::Column& part) const {
    const Piece& piece = pieces_[visit.piece];
    const Footer& footer = footers_.files[piece.file];
    const Path& path = listing_.files[piece.file].path;
    const ColumnSource& from = source(piece, column);
    naming(path, [&] {
      const auto file = shared.take({files_, path}, footer.version);
      const std::string_view chunk = file->contents->bytes_of(piece.row_group, *from.index);
      file->mapped->fetch(chunk);
      auto stream = file->contents->read(piece.row_group, *from.index, visit.runs);
      part.type = from.type;
      read_stream(stream, {&part, 1});
      // A large file stays open for long, and its pages would pile up.
      constexpr std::size_t kLargeFile = 32 << 20;
      if (file->mapped->bytes().size() > kLargeFile) file->mapped->release(chunk);
    });
  }

  std::shared_ptr<const Files> files_;
  Listing listing_;
  Footers footers_;
  TableSchema schema_;
  data::Layout layout_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::shared_ptr<const data::StoredTable> parquet_table(const Location& path, Listing listing,
                                                       const std::vector<data::DeclaredColumn>& declared,
                                                       const TimeZone& zone) {
  return std::make_shared<ParquetTable>(path, std::move(listing), declared, zone);
}

}  // namespace joinsim::store
