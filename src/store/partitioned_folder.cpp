#include "store/partitioned_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/text.h"
#include "store/walk.h"
#include "store/widen.h"

namespace joinsim::store {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

/// Writers put "%2F" for a character that a name cannot have.
std::string unescaped(std::string_view name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    unsigned char code = 0;
    const bool is_escape = name[i] == '%' && i + 2 < name.size() &&
                           std::from_chars(&name[i + 1], name.data() + i + 3, code, 16).ptr == name.data() + i + 3;
    text += is_escape ? static_cast<char>(code) : name[i];
    if (is_escape) i += 2;
  }
  return text;
}

/// Whether it starts with these characters, where a 0 stands for any digit.
bool starts_like(std::string_view text, std::string_view pattern) {
  const auto matches = [](char own, char wanted) { return wanted == '0' ? is_digit(own) : own == wanted; };
  return std::ranges::equal(text.substr(0, pattern.size()), pattern, matches);
}

/// PartitioningUtils.inferPartitionColumnValue.
DataType type_of_partition(std::string_view text) {
  if (text == kNullPartition) return kVoid;
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (!digits.empty() && std::ranges::all_of(digits, is_digit)) {
    const DataType decimal{Kind::Decimal, std::min<int>(std::ssize(digits), DataType::kMaxPrecision)};
    for (const DataType& type : {kInt, kLong, decimal}) {
      if (parse_value(text, type)) return type;
    }
  }
  const bool is_number = digits.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
  if ((is_number || digits == "NaN" || digits == "Infinity") && parse_value(text, kDouble)) return kDouble;
  if (text.size() == 10 && starts_like(text, "0000-00-00") && parse_value(text, kDate)) return kDate;
  const bool is_time = starts_like(text, "0000-00-00 00:00:00") &&
                       (text.size() == 19 || (text.size() == 21 && starts_like(text.substr(19), ".0")));
  return is_time && parse_value(text, kTimestamp) ? kTimestamp : kString;
}

/// PartitioningUtils.findWiderTypeForPartitionColumn, which keeps text wherever a number would lose digits.
DataType wider_partition_type(const DataType& a, const DataType& b) {
  const auto is_long = [](const DataType& type) { return type.kind == Kind::Long || type.kind == Kind::Decimal; };
  if ((a.is_floating() && is_long(b)) || (b.is_floating() && is_long(a))) return kString;
  if (a.is_temporal() && b.is_temporal() && a != b) return kTimestamp;
  return widened(a, b).value_or(kString);
}

struct Partition {
  std::vector<std::string> keys, texts;
};

Partition partition_of(const Path& file, const Path& root) {
  Partition partition;
  Path folder = root;
  for (const Path& part : file.lexically_relative(root).parent_path()) {
    folder /= part;
    if (!is_partition(part)) {
      throw InputError(folder.string(), "it is a folder inside a table, and is not named key=value as a partition is",
                       "Name one table's own folder");
    }
    const std::string_view name = part.native();
    partition.keys.push_back(unescaped(name.substr(0, name.find('='))));
    partition.texts.push_back(unescaped(name.substr(name.find('=') + 1)));
  }
  return partition;
}

void check_same_keys(const ListedFile& file, const Partition& own, const ListedFile& first, const Partition& firsts) {
  if (std::ranges::equal(own.keys, firsts.keys, same_name)) return;
  const auto keys = [](const Partition& of) { return of.keys.empty() ? "nothing" : joined(of.keys, ", "); };
  throw InputError(file.path.string(),
                   fmt::format("it is partitioned by {}, and {} by {}", keys(own), first.path.string(), keys(firsts)),
                   "All of a table's files must lie under the same keys");
}

void add_partition_column(Listing& listing, const std::vector<Partition>& partitions,
                          const std::vector<data::DeclaredColumn>& declared, const TimeZone& zone) {
  const std::size_t level = listing.partitions.size();
  StructField column{partitions[0].keys[level], kVoid};
  for (const StructField& outer : listing.partitions) {
    if (same_name(outer.name, column.name))
      throw InputError(listing.files[0].path.string(), fmt::format("it is partitioned by {} twice", column.name));
  }
  for (const data::DeclaredColumn& given : declared) {
    if (same_name(given.name, column.name)) column.type = given.type;
  }
  if (column.type.kind == Kind::Null) {
    for (const Partition& partition : partitions)
      column.type = wider_partition_type(column.type, type_of_partition(partition.texts[level]));
  }
  column.type = column.type.kind == Kind::Null ? kString : in_zone(column.type, zone);
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const std::string& text = partitions[i].texts[level];
    std::optional<Value> value = text == kNullPartition ? Value() : parse_value(text, column.type);
    if (!value) {
      throw InputError(
          listing.files[i].path.string(),
          fmt::format("its partition's value of {} is not of type {}", column.name, to_string(column.type)),
          "Give the column another type under `columns`");
    }
    listing.files[i].partition.push_back(std::move(value));
  }
  listing.partitions.push_back(std::move(column));
}

}  // namespace

bool is_partition(const Path& folder) {
  const std::size_t equals = folder.filename().native().find('=');
  return equals != std::string::npos && equals > 0;
}

Listing list_folder(const Location& folder, const std::vector<data::DeclaredColumn>& declared, const TimeZone& zone) {
  Listing listing;
  std::vector<Partition> partitions;
  for (Entry& entry : files_under(folder)) {
    if (entry.status.kind != FileStatus::Kind::File) {
      throw InputError(entry.path.string(), entry.status.kind == FileStatus::Kind::Missing
                                                ? "it is a link that leads nowhere"
                                                : "it is a pipe or a device, and not a Parquet file");
    }
    if (entry.status.size == 0) continue;  // as Spark does
    partitions.push_back(partition_of(entry.path, folder.path));
    listing.files.push_back({std::move(entry.path), entry.status.size});
    check_same_keys(listing.files.back(), partitions.back(), listing.files[0], partitions[0]);
  }
  while (!partitions.empty() && listing.partitions.size() < partitions[0].keys.size())
    add_partition_column(listing, partitions, declared, zone);
  return listing;
}

}  // namespace joinsim::store
