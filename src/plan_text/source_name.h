#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace joinsim::plan_text {

/// A short name for what a leaf reads. It never holds more of a path than its last part.
std::string source_name(std::string_view line);

/// Where a leaf's rows are. Both parts may be secret, and are empty if the line does not give them whole.
struct SourceAddress {
  std::string table;  // in a catalog: "spark_catalog.shop.orders"
  std::string path;   // the only file or folder that it was given
};
SourceAddress source_address(std::string_view line);

/// Gives one name to the leaves that read one table, and a numbered name to each further table that ends alike.
class SourceNames {
 public:
  const std::string& name_of(std::string_view line);

 private:
  std::map<std::string, std::string> names_;  // by all that tells a table apart
  std::set<std::string> taken_;
};

/// "parquet", "orc", "csv", "json" or "iceberg"; empty for a leaf that reads no such files.
std::string file_format(std::string_view line);

/// Whether the folders in one of this name are named after people.
bool holds_homes(std::string_view folder);

}  // namespace joinsim::plan_text
