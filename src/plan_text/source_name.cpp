#include "plan_text/source_name.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

std::string_view head_of(std::string_view line) { return trim(line.substr(0, line.find('['))); }

/// The last folder or file of a location that is no partition, pattern or part file.
std::string_view folder_name(std::string_view location) {
  location = enclosed(location, "[");
  location = location.substr(0, location.find_first_of(",?"));
  if (const std::size_t scheme = location.find("://"); scheme != kNowhere) {
    location.remove_prefix(std::min(location.size(), location.find('/', scheme + 3)));
  }
  const Texts parts = split_outside(location, "/");
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!part->empty() && part->find_first_of("=*:@") == kNowhere && !part->starts_with("part-") &&
        !part->ends_with("...")) {
      // A table may be called `users` too, so a home is only near the root.
      const bool is_home = part + 1 != parts.rend() && parts.rend() - part <= 3 && holds_homes(part[1]);
      return is_home ? "" : part->substr(0, part->find('.'));
    }
  }
  return {};
}

/// "FileScan parquet catalog.db.name[...]", "Scan hive db.name [...]", "BatchScan catalog.db.name[...]".
std::string_view catalog_name(std::string_view head) {
  const std::size_t words_before = file_format(head).empty() ? 1 : 2;
  const bool has_name =
      split_outside(head, " ").size() > words_before && head.find_first_of("(:/@") == kNowhere && !head.ends_with('.');
  return has_name ? head.substr(head.rfind(' ') + 1) : "";
}

std::string_view location_of(std::string_view line) {
  return line.substr(std::min(line.rfind(" Location: "), line.size()));
}

/// Its folder, down to the part that names it. Where Spark cut that short, only the columns tell it from its
/// neighbours.
std::string identity_of(std::string_view line) {
  if (const std::string_view table = catalog_name(head_of(line)); !table.empty()) return std::string(table);
  const std::string_view location = location_of(line), folder = folder_name(location);
  const std::size_t start = std::min(location.find('['), location.size());
  if (folder.empty()) return std::string(line);
  const std::string_view rest = location.substr(folder.data() + folder.size() - location.data());
  const std::string_view next = rest.substr(0, rest.find_first_of(",]"));
  const bool is_cut = next.ends_with("...") && next.find('=') == kNowhere;
  return fmt::format(
      "{}{}", location.substr(start, rest.data() - location.data() - start),
      is_cut ? joined(mentions_in(enclosed(line, "[")), ",", [](const Mention& column) { return column.name; }) : "");
}

}  // namespace

SourceAddress source_address(std::string_view line) {
  const std::string_view location = location_of(line), path = enclosed(location, "(1 paths)[");
  const bool is_whole = path.find("...") == kNowhere;
  return {std::string(file_format(line).empty() && !line.starts_with("Scan hive ") ? "" : catalog_name(head_of(line))),
          std::string(is_whole ? path : "")};
}

const std::string& SourceNames::name_of(std::string_view line) {
  const std::string stem = source_name(line);
  const auto [entry, is_new] = names_.try_emplace(identity_of(line), stem);
  for (int copy = 2; is_new && !taken_.insert(lower(entry->second)).second; ++copy)
    entry->second = fmt::format("{}_{}", stem, copy);
  return entry->second;
}

bool holds_homes(std::string_view folder) {
  return same_name(folder, "home") || same_name(folder, "user") || same_name(folder, "users");
}

std::string file_format(std::string_view line) {
  const Texts words = split_outside(head_of(line), " ");
  for (const char* known : {"parquet", "orc", "csv", "json"}) {
    if (words.size() > 1 && same_name(words[1], known)) return known;
  }
  if (line.find("ParquetScan") != kNowhere) return "parquet";
  return line.find("(branch=") != kNowhere || line.find(", groupedBy=") != kNowhere ||
                 (words.size() > 1 && words[1] == "iceberg")
             ? "iceberg"
             : "";
}

std::string source_name(std::string_view line) {
  const std::string name = operator_name(line);
  if (name == "Range") return "range";
  if (name == "InMemoryTableScan") return "cached";
  if (name == "LocalTableScan") return "local_rows";
  const std::string_view head = head_of(line);
  if (head.find("JDBC") != kNowhere) return "jdbc";
  if (head == "Scan" || head.find("RDD") != kNowhere) return "rdd";
  const std::string_view table = catalog_name(head);
  std::string last(table.substr(table.rfind('.') + 1));
  std::erase(last, '`');
  if (!last.empty()) return last;
  for (std::size_t at = line.find(" Location: "); at != kNowhere; at = line.find(" Location: ", at + 1)) {
    if (const std::string_view folder = folder_name(line.substr(at)); !folder.empty()) return std::string(folder);
  }
  return "source";
}

}  // namespace joinsim::plan_text
