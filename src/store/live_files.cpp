#include "store/live_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/platform.h"
#include "store/lake.h"

namespace joinsim::store {
namespace {

using Json = nlohmann::json;

constexpr const char* kScript =
#include "live_files.py.inc"
    ;

Json ask_python(const Location& table, const std::string& format) {
  const std::string package = format == "delta" ? "deltalake" : "pyiceberg";
  const char* const chosen = std::getenv("JOINSIM_PYTHON");
  const auto output =
      platform::run_program({chosen != nullptr ? chosen : "python3", "-c", kScript, format, table.path.string()});
  if (!output) {
    throw InputError("", fmt::format("its metadata needs the Python package {}, and there is no python3", package),
                     "Install Python, and run: python3 -m pip install " + package);
  }
  Json answer = Json::parse(*output, nullptr, /*allow_exceptions=*/false);
  if (!answer.is_object()) {
    throw InputError("", fmt::format("python3 gave no answer when it read the metadata with {}", package),
                     "Check that it is Python 3.9 or later");
  }
  if (answer.contains("problem")) throw InputError("", answer["problem"], answer["fix"]);
  return answer;
}

/// A refusal is left without its start, which names the column.
ListedColumn listed_column(const Json& json, int depth = 0) {
  ListedColumn column{.name = json.at("name"), .stored_names = json.at("stored_names")};
  if (json.contains("id")) column.id = json["id"].get<int>();
  if (json.value("has_default", false)) column.refusal = "has a default for its older rows, which joinsim cannot apply";
  std::vector<StructField> fields;
  for (const Json& item : json.at("parts")) {
    const ListedColumn& part = column.parts.emplace_back(listed_column(item, depth + 1));
    fields.push_back({part.name, part.type});
    if (column.refusal.empty()) column.refusal = part.refusal;
  }
  const std::string name = json.at("type");
  std::optional<DataType> type;
  if (fields.empty()) {
    type = parse_type(name);
  } else if (depth < DataType::kMaxNesting) {
    type = name == "struct" ? struct_of(fields)
           : name == "map"  ? map_of(fields[0].type, fields.at(1).type)
                            : array_of(fields[0].type);
  }
  if (!type) column.refusal = fmt::format("holds values of type {}, which joinsim does not have", name);
  column.type = type.value_or(kBinary);
  return column;
}

std::optional<Value> partition_value(const Json& partition, const StructField& column) {
  if (!partition.contains(column.name)) return std::nullopt;
  const Json& text = partition[column.name];
  std::optional<Value> value = text.is_null() ? Value() : parse_value(text.get<std::string>(), column.type);
  if (!value)
    throw InputError("",
                     fmt::format("a partition's value of {} is not of type {}", column.name, to_string(column.type)));
  return value;
}

ListedFile listed_file(const Json& json, const Path& folder, const std::vector<StructField>& partitions) {
  ListedFile file{.path = folder / json.at("path").get<std::string>(), .size = json.at("size")};
  if (!json.at("rows").is_null()) file.rows = json["rows"].get<std::int64_t>();
  json.at("deleted").get_to(file.deleted);
  for (const StructField& column : partitions) file.partition.push_back(partition_value(json.at("partition"), column));
  return file;
}

}  // namespace

Listing list_live_files(const Location& table, const std::string& format, const TimeZone& zone) try {
  const Json answer = ask_python(table, format);
  Listing listing{.format = format};
  for (const Json& json : answer.at("columns")) {
    ListedColumn& column = listing.columns.emplace_back(listed_column(json));
    if (!column.refusal.empty())
      column.refusal = fmt::format("{}: the column {} {}", table.path.string(), column.name, column.refusal);
  }
  for (const std::string name : answer.at("partitions")) {
    const auto column = std::ranges::find(listing.columns, name, &ListedColumn::name);
    if (column == listing.columns.end()) throw InputError("", "it is partitioned by a column that it lacks, " + name);
    listing.partitions.push_back({name, in_zone(column->type, zone)});
  }
  const Path folder = is_iceberg_metadata(table.path) ? table.path.parent_path() / ".." : table.path;
  for (const Json& json : answer.at("files")) listing.files.push_back(listed_file(json, folder, listing.partitions));
  std::ranges::sort(listing.files, {}, [](const ListedFile& file) -> const std::string& { return file.path.native(); });
  return listing;
} catch (const InputError& error) {
  throw error.inside(table.path.string());
} catch (const Json::exception&) {
  throw InputError(table.path.string(), "its metadata is damaged");
}

}  // namespace joinsim::store
