#include "store/footers.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/parallel.h"
#include "store/parquet_file.h"
#include "store/widen.h"

namespace joinsim::store {
namespace {

constexpr std::int64_t kMaxRowsInFile = 1LL << 40;

/// Spark writes its intervals as plain numbers, and says what they are in a note of its own.
void find_intervals(const std::string& note, std::vector<ArrowType>& columns) {
  if (note.find("\"interval ") == std::string::npos) return;
  const auto schema = nlohmann::json::parse(note);
  for (const auto& field : schema.at("fields")) {
    const auto type = field.at("type").is_string() ? parse_type(field["type"].get<std::string>()) : std::nullopt;
    if (!type || !type->is_interval()) continue;
    for (ArrowType& column : columns) {
      if (column.name == field.at("name").get<std::string>() && can_read_as(column.type, *type)) column.type = *type;
    }
  }
}

std::vector<ArrowType> columns_of(const parquet_module::File& file) {
  std::vector<ArrowType> columns = ArrowType(file.columns()).parts;
  find_intervals(file.note(kSparkSchemaNote), columns);
  return columns;
}

void check_rows(const ListedFile& listed, const Footer& footer) {
  std::int64_t rows = 0;
  for (const auto& group : footer.row_groups) {
    if (group.rows > kMaxRowsInFile - rows) throw std::runtime_error("it claims more rows than a file can have");
    rows += group.rows;
  }
  if (listed.rows && *listed.rows != rows)
    throw InputError("", fmt::format("it has {} rows, and the table's metadata says {}", rows, *listed.rows));
  if (!listed.deleted.empty() && (listed.deleted.front() < 0 || listed.deleted.back() >= rows))
    throw InputError("", "the table's metadata deletes a row that it does not have");
}

/// The different schemas that threads come upon.
class SeenSchemas {
 public:
  std::size_t number_of(std::vector<ArrowType> columns) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find(seen.begin(), seen.end(), columns);
    if (found != seen.end()) return found - seen.begin();
    seen.push_back(std::move(columns));
    return seen.size() - 1;
  }

  std::vector<std::vector<ArrowType>> seen;

 private:
  std::mutex mutex_;
};

}  // namespace

Footers read_footers(const std::shared_ptr<const Files>& files, const Listing& listing) {
  Footers footers{std::vector<Footer>(listing.files.size())};
  if (listing.files.empty()) return footers;
  const Path& first_path = listing.files[0].path;
  const ParquetFooter first = naming(first_path, [&] { return ParquetFooter({files, first_path}); });
  SeenSchemas schemas;
  schemas.number_of(naming(first_path, [&] { return columns_of(*first.contents); }));
  parallel_for(listing.files.size(), [&](std::size_t i) {
    const ListedFile& listed = listing.files[i];
    naming(listed.path, [&] {
      const FileStatus status = files->status(listed.path);
      std::optional<ParquetFooter> other;
      if (i > 0) other.emplace(Location{files, listed.path});
      if (status.size != listed.size)
        throw InputError("", fmt::format("it has {} bytes, and was listed with {}", status.size, listed.size));
      const parquet_module::File& file = *(other ? *other : first).contents;
      const std::size_t schema = file.has_columns_of(*first.contents) ? 0 : schemas.number_of(columns_of(file));
      footers.files[i] = {schema, status.version, file.row_groups()};
      check_rows(listed, footers.files[i]);
    });
  });

  // The threads met the schemas in any order, and the table's columns must not depend on that.
  std::vector<std::optional<std::size_t>> places(schemas.seen.size());
  for (std::size_t i = 0; i < footers.files.size(); ++i) {
    std::size_t& schema = footers.files[i].schema;
    if (!places[schema]) {
      places[schema] = footers.schemas.size();
      footers.schemas.push_back({listing.files[i].path, std::move(schemas.seen[schema])});
    }
    schema = *places[schema];
  }
  return footers;
}

}  // namespace joinsim::store
