#include "store/table_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "store/widen.h"

namespace joinsim::store {
namespace {

/// A table's columns while they are gathered.
class Gathered {
 public:
  explicit Gathered(const std::vector<ListedColumn>& listed) {
    for (const ListedColumn& column : listed) named(column.name) = column;
  }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto found = places_.find(lower(name));
    return found == places_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Adds it if it is new.
  ListedColumn& named(const std::string& name) {
    const auto [place, is_new] = places_.try_emplace(lower(name), columns.size());
    if (is_new) columns.push_back({.name = name, .type = kVoid, .stored_names = {name}});
    return columns[place->second];
  }

  std::vector<ListedColumn> columns;

 private:
  std::map<std::string, std::size_t> places_;
};

/// Finds columns among those of a file, or fields among those of a struct.
class StoredFields {
 public:
  explicit StoredFields(const std::vector<ArrowType>& fields) {
    for (int i = 0; i < std::ssize(fields); ++i) {
      by_name_.emplace(lower(fields[i].name), i);
      if (fields[i].id) by_id_.emplace(*fields[i].id, i);
    }
  }

  [[nodiscard]] std::optional<int> find(const ListedColumn& column) const {
    if (column.id && !by_id_.empty()) {
      return by_id_.contains(*column.id) ? std::optional(by_id_.at(*column.id)) : std::nullopt;
    }
    for (const std::string& name : column.stored_names) {
      if (const auto found = by_name_.find(lower(name)); found != by_name_.end()) return found->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool repeats(const std::string& name) const { return by_name_.count(lower(name)) > 1; }

 private:
  std::multimap<std::string, int> by_name_;
  std::map<int, int> by_id_;
};

/// The column's type, with each field under the name that it has in the file.
DataType named_as_stored(const ListedColumn& column, const DataType& type, const ArrowType& stored) {
  if (column.parts.empty() || type.kind != stored.type.kind) return type;
  const StoredFields stored_fields(stored.fields());
  std::vector<StructField> fields(type.fields().begin(), type.fields().end());
  for (int i = 0; i < std::ssize(fields); ++i) {
    if (const auto index = type.kind == Kind::Struct ? stored_fields.find(column.parts[i]) : i) {
      const ArrowType& part = stored.fields()[*index];
      fields[i] = {part.name, named_as_stored(column.parts[i], fields[i].type, part)};
    } else {
      fields[i].name = std::string(1, '\0');  // No stored name is this, though one may be the field's own.
    }
  }
  if (type.kind == Kind::Struct) return struct_of(std::move(fields));
  return type.kind == Kind::Array ? array_of(fields[0].type) : map_of(fields[0].type, fields[1].type);
}

/// What is NULL in every file has no type there. Text compares with most things.
DataType without_void(const DataType& type) {
  if (!type.is_nested()) return type.kind == Kind::Null ? kString : type;
  std::vector<DataType> parts;
  for (const StructField& field : type.fields()) parts.push_back(without_void(field.type));
  return with_parts(type, parts);
}

void add_files_columns(Gathered& table, const std::vector<FileSchema>& schemas) {
  for (const FileSchema& schema : schemas) {
    for (const ArrowType& stored : schema.columns) {
      ListedColumn& column = table.named(stored.name);
      column.type = widened(column.type, stored.type).value_or(column.type);
    }
  }
  for (ListedColumn& column : table.columns) column.type = without_void(column.type);
}

void apply_declared(Gathered& table, const std::vector<data::DeclaredColumn>& declared, const Listing& listing) {
  for (const data::DeclaredColumn& given : declared) {
    const bool has_type = given.type.kind != Kind::Null,
               stands_alone = listing.files.empty() && listing.columns.empty();
    if (!table.find(given.name) && !(has_type && stands_alone)) {
      std::vector<std::string> names;
      names.reserve(table.columns.size());
      for (const ListedColumn& column : table.columns) names.push_back(column.name);
      throw InputError("", fmt::format("it has no column '{}'", given.name),
                       suggestion(given.name, names, "Remove it from `columns`"));
    }
    ListedColumn& column = table.named(given.name);
    if (!has_type || (!listing.columns.empty() && given.type == column.type)) continue;
    if (!listing.columns.empty()) {
      throw InputError("", fmt::format("its metadata says that {} is of type {}", column.name, to_string(column.type)),
                       "Remove the type from `columns`");
    }
    column.type = given.type;
  }
}

/// Why these files' values cannot be read as the column's, if they cannot.
std::string refusal_of(const ListedColumn& column, const ArrowType& stored, const DataType& as, bool is_repeated) {
  if (is_repeated) return "has a name that another column has too, in some letter case";
  if (!stored.unknown.empty()) return "holds " + stored.unknown + ", for which joinsim has no type";
  if (can_read_as(stored.type, as)) return "";
  return fmt::format("is of type {}, which cannot be read as the table's {}", to_string(stored.type),
                     to_string(column.type));
}

}  // namespace

TableSchema merge_schemas(const std::vector<FileSchema>& schemas, const Listing& listing,
                          const std::vector<data::DeclaredColumn>& declared, const TimeZone& zone) {
  Gathered table(listing.columns);
  if (listing.columns.empty()) add_files_columns(table, schemas);
  for (const StructField& partition : listing.partitions) table.named(partition.name).type = partition.type;
  apply_declared(table, declared, listing);
  if (table.columns.empty()) {
    throw InputError("", listing.files.empty() ? "it holds no Parquet files" : "it has no columns",
                     "For a table with no rows, give the types under `columns`");
  }

  TableSchema merged;
  for (const ListedColumn& column : table.columns)
    merged.columns.push_back({column.name, in_zone(column.type, zone), Bytes(), column.refusal});
  merged.partitions.resize(table.columns.size());
  for (std::size_t i = 0; i < listing.partitions.size(); ++i)
    merged.partitions[*table.find(listing.partitions[i].name)] = i;
  for (const FileSchema& schema : schemas) {
    const StoredFields stored_columns(schema.columns);
    std::vector<ColumnSource>& sources = merged.sources.emplace_back(table.columns.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const ListedColumn& column = table.columns[i];
      const std::optional<int> index = stored_columns.find(column);
      // A folder's name outranks what the files in it say.
      if (!index || (merged.partitions[i] && listing.columns.empty())) continue;
      const ArrowType& stored = schema.columns[*index];
      sources[i] = {index, named_as_stored(column, merged.columns[i].type, stored)};
      const std::string why = refusal_of(column, stored, sources[i].type, stored_columns.repeats(stored.name));
      if (!why.empty() && merged.columns[i].refusal.empty())
        merged.columns[i].refusal = fmt::format("{}: the column {} {}", schema.first_file.string(), column.name, why);
    }
  }
  return merged;
}

}  // namespace joinsim::store
