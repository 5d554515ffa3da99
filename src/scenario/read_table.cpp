#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/limits.h"
#include "scenario/read.h"
#include "scenario/scale.h"

namespace joinsim::scenario {
namespace {

/// Names of the table's columns. One that is not described is assumed, unless it looks like a slip.
std::vector<std::string> read_column_names(const Field& field, Table& table) {
  std::vector<std::string> described, names;
  for (const Column& column : table.columns) {
    if (column.is_listed) described.push_back(column.name);
  }
  for (const Field& item : field.items()) {
    const std::string name = item.name();
    if (table.find(name) == nullptr && !table.path) {
      if (table.data || name.empty() || nearest_name(name, described)) fail_no_column(table, name, field.place());
      if (std::ssize(table.columns) >= kMaxColumns) field.fail(fmt::format("the limit is {} columns", kMaxColumns));
      table.columns.push_back(plain_column(name, kLong));
    }
    const Column* column = table.find(name);
    if (column != nullptr && column->type.is_nested())
      field.fail(fmt::format("{} is nested, so it cannot stand here", name));
    if (std::ranges::any_of(names, [&](const std::string& seen) { return same_name(seen, name); })) {
      field.fail(fmt::format("'{}' is named twice", name), "Keep one");
    }
    names.push_back(column != nullptr ? column->name : name);
  }
  return names;
}

void read_amounts(const Field& field, Table& table) {
  if (const auto rows = field.get("rows")) table.rows = rows->count(0, kMaxRows);
  if (const auto size = field.get("size")) table.size = size->size();
  if (const auto files = field.get("files")) table.files = files->count(1, kMaxFiles);
  table.rows_given = field.get("rows").has_value();
  table.size_given = field.get("size").has_value();
  table.files_given = field.get("files").has_value();
  if (const auto scale = field.get("scale")) scale_table(table, scale->positive());
}

Statistics read_statistics(const Field& field) {
  Statistics stats;
  if (field.is_text()) {
    stats.unknown = field.choice({"unknown"}) == "unknown";
    return stats;
  }
  field.allow_keys({"size", "rows"});
  if (const auto size = field.get("size")) stats.size = size->size();
  if (const auto rows = field.get("rows")) stats.rows = rows->count(0, kMaxRows);
  return stats;
}

Buckets read_buckets(const Field& field, Table& table) {
  field.allow_keys({"count", "by", "sorted"});
  Buckets buckets{field.need("count").integer(1, kMaxBuckets), read_column_names(field.need("by"), table)};
  if (const auto sorted = field.get("sorted")) buckets.sorted = sorted->flag();
  if (buckets.by.empty()) field.fail("`by` names no column", "Write \"by\": [\"customer_id\"]");
  if (!table.catalog) field.fail("only a catalog knows a table's buckets", "Remove `buckets` or \"catalog\": false");
  if (std::ranges::find_first_of(buckets.by, table.partitioned_by) != buckets.by.end()) {
    field.fail("Spark cannot bucket by a partition column", "Bucket by another column");
  }
  return buckets;
}

/// A database has no files, so `files` stands for numPartitions, and `partitioned_by` for partitionColumn.
void read_connections(const Field& field, Table& table) {
  for (const char* key : {"path", "buckets", "clustered_by", "row_changes"}) {
    if (field.get(key)) field.need(key).fail("a JDBC source cannot have this", "Remove it, or change `format`");
  }
  table.clustered_by = std::exchange(table.partitioned_by, {});
  const auto is_text = [&](const std::string& name) { return table.find(name)->type.is_bytes(); };
  if (table.clustered_by.size() > 1 || std::ranges::any_of(table.clustered_by, is_text))
    field.need("partitioned_by").fail("Spark divides a JDBC source by one number, date or timestamp");
  table.files = field.get("files") ? field.need("files").count(1, kMaxFiles) : 1;
}

void read_storage(const Field& field, Table& table) {
  if (const auto format = field.get("format")) {
    table.format = format->choice({"parquet", "delta", "iceberg", "orc", "csv", "json", "csv.gz", "json.gz", "jdbc"});
    table.format_given = true;
  }
  if (const auto catalog = field.get("catalog")) table.catalog = catalog->flag();
  if (const auto time = field.get("read_time")) table.read_time = time->duration();
  if (const auto stats = field.get("stats")) table.stats = read_statistics(*stats);
  if (const auto names = field.get("partitioned_by")) table.partitioned_by = read_column_names(*names, table);
  if (const auto buckets = field.get("buckets")) table.buckets = read_buckets(*buckets, table);
  if (const auto names = field.get("clustered_by")) table.clustered_by = read_column_names(*names, table);
  if (std::ranges::find_first_of(table.clustered_by, table.partitioned_by) != table.clustered_by.end())
    field.need("clustered_by").fail("a partition has one value of that column", "Cluster by another column");
  if (const auto changes = field.get("row_changes"))
    table.merges_on_read = changes->choice({"copy-on-write", "merge-on-read"}) == "merge-on-read";
  if (table.is_jdbc()) read_connections(field, table);
}

void read_more_columns(const Field& field, Table& table) {
  if (field.is_object()) field.allow_keys({"count", "width"});
  const auto width = field.get("width");
  add_unnamed_columns(table, (field.is_object() ? field.need("count") : field).integer(0, kMaxColumns),
                      width ? width->integer(1, kMaxWidth) : kUsualWidth);
}

std::vector<std::vector<Value>> read_rows(const Field& data, const Table& table) {
  if (table.columns.empty()) data.fail("the rows have no names or types", "List them under `columns`");
  if (!data.is_array()) data.fail("it is not a list of rows", "Write [[1, \"a\"], [2, \"b\"]]");
  std::vector<std::vector<Value>> rows;
  for (const Field& row : data.items()) {
    const std::vector<Field> cells = row.items();
    if (row.is_object() || cells.size() != table.columns.size()) {
      row.fail(fmt::format("a row is a list of {} values, one for each column", table.columns.size()),
               "Write null for a missing value");
    }
    std::vector<Value>& values = rows.emplace_back();
    for (const Column& column : table.columns) values.push_back(cells[values.size()].value(column.type));
  }
  return rows;
}

void read_source(const Field& field, Table& table, const Location& directory) {
  field.exclude("data", {"path", "measurements", "format", "rows", "size", "scale", "files", "references",
                         "more_columns", "partitioned_by", "buckets", "clustered_by"});
  field.exclude("path", {"measurements", "references", "more_columns", "buckets"});
  field.exclude("measurements", {"more_columns"});
  if (const auto data = field.get("data")) table.data = read_rows(*data, table);
  if (const auto path = field.get("path")) table.path = directory / path->text();
  if (const auto saved = field.get("measurements")) table.measurements = directory / saved->text();
  table.catalog = !table.path && !table.measurements;
}

void check_after_columns(Table& table) {
  for (Column& column : table.columns) {
    const Column* base = &column;
    for (int hops = 0; base->pattern == Pattern::After; ++hops) {
      const std::string place = key_of(table, *base) + ".after";
      if (hops == kMaxAfterChain) throw InputError(place, "these columns follow each other in a circle");
      const Column* next = table.find(base->after);
      if (next == nullptr) fail_no_column(table, base->after, place);
      if (!next->type.has_fixed_width() ||
          (next->type != base->type && (next->type.is_temporal() || base->type.is_temporal()))) {
        throw InputError(place, fmt::format("a {} cannot follow a {}", to_string(base->type), to_string(next->type)),
                         "Give both the same type");
      }
      if (hops == 0) column.after = next->name;
      base = next;
    }
  }
}

Table read_table(const Field& field, const Location& directory, const TimeZone& zone) {
  field.allow_keys({"rows", "size", "scale", "files", "format", "partitioned_by", "catalog", "read_time", "stats",
                    "buckets", "columns", "references", "more_columns", "data", "path", "measurements", "clustered_by",
                    "row_changes"});
  Table table{.name = field.key(), .zone = zone};
  if (const auto columns = field.get("columns")) {
    for (const Field& column : columns->named_members(kMaxColumns))
      table.columns.push_back(read_column(column, *columns, zone, field.get("measurements") || field.get("path")));
  }
  const bool has_columns = !table.columns.empty();
  read_source(field, table, directory);
  read_amounts(field, table);
  table.more_columns_given = field.get("more_columns") || table.is_measured() || (has_columns && !table.size_given);
  read_storage(field, table);
  check_after_columns(table);
  return table;
}

const Table& read_parent(const Field& field, const std::vector<Table>& tables) {
  std::vector<std::string> names;
  for (const Table& table : tables) {
    if (same_name(table.name, field.name())) return table;
    names.push_back(table.name);
  }
  field.fail(fmt::format("there is no table '{}'", field.name()),
             suggestion(field.name(), names, "Add it to `tables`"));
}

double read_match(const Field& field, const Table& table) {
  const Portion portion = field.portion();
  if (portion.rows == 0) return portion.share;
  const double share = portion.rows * table.scale / table.rows;
  if (!table.rows_given || share > 1) field.fail("the table's `rows` must be at least this", "Write it as a share");
  return share;
}

/// It reports what was found, so it gives the columns no values.
void read_measured_reference(const Field& field, Table& table, const Table& parent) {
  field.allow_keys({"columns", "table", "table_columns", "match", "copies"});
  Reference reference{read_column_names(field.need("columns"), table), parent.name};
  for (const Field& key : field.need("table_columns").items()) {
    if (parent.find(key.name()) == nullptr && parent.measurements) fail_no_column(parent, key.name(), key.place());
    reference.table_columns.push_back(parent.find(key.name()) != nullptr ? parent.find(key.name())->name : key.name());
  }
  if (reference.columns.empty() || reference.table_columns.size() != reference.columns.size())
    field.fail("`columns` and `table_columns` must name equally many columns");
  if (const auto match = field.get("match"))
    reference.match = match->is_text() ? match->share() : match->number(0, kMaxRows);
  const auto copies = field.get("copies");
  for (const Field& copy : copies ? copies->items() : std::vector<Field>()) {
    copy.allow_keys({"column", "table_column", "share"});
    reference.copies.push_back(
        {copy.need("column").name(), copy.need("table_column").name(), copy.need("share").share()});
  }
  table.references.push_back(std::move(reference));
}

void read_reference(const Field& field, Table& table, const std::vector<Table>& tables) {
  if (table.measurements) return read_measured_reference(field, table, read_parent(field.need("table"), tables));
  field.allow_keys({"columns", "table", "table_columns", "match", "nulls", "values", "zipf"});
  const Table& parent = read_parent(field.need("table"), tables);
  Reference reference{read_column_names(field.need("columns"), table), parent.name};
  if (reference.columns.empty()) field.fail("`columns` names no column", "Write \"columns\": [\"customer_id\"]");
  if (const auto match = field.get("match")) reference.match = read_match(*match, table);
  if (const auto keys = field.get("table_columns")) {
    for (const Field& key : keys->items()) reference.table_columns.push_back(key.name());
    if (reference.table_columns.size() != reference.columns.size()) keys->fail("it must be as long as `columns`");
  }
  if (field.get("values") && reference.columns.size() > 1) {
    field.fail("`values` here needs a single column", "Put it on the column that it belongs to");
  }
  for (const std::string& name : reference.columns) {
    Column& column = *table.find(name);
    if (column.pattern == Pattern::Referenced || (column.pattern_given && column.pattern != Pattern::RandomText)) {
      field.fail(fmt::format("{} already has values of its own", name),
                 "A column that refers to a table takes only `type`, `nulls`, `values` and `zipf`");
    }
    const Column* key = parent.find(name);
    if (key != nullptr && !column.type_given && column.values.empty()) column.type = key->type;
    if (name == reference.columns.front()) read_skew(field, column);
    column.pattern = Pattern::Referenced;
    column.pattern_given = column.described = true;
  }
  table.references.push_back(std::move(reference));
}

}  // namespace

std::vector<Table> read_tables(const Field& tables, const Location& directory, const TimeZone& zone) {
  const std::vector<Field> fields = tables.named_members(kMaxTables);
  std::vector<Table> result;
  result.reserve(fields.size());
  for (const Field& field : fields) result.push_back(read_table(field, directory, zone));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (const auto references = fields[i].get("references")) {
      for (const Field& reference : references->items()) read_reference(reference, result[i], result);
    }
    if (const auto more = fields[i].get("more_columns")) read_more_columns(*more, result[i]);
  }
  return result;
}

}  // namespace joinsim::scenario
