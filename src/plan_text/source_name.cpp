#include "plan_text/source_name.h"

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

}  // namespace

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
  // "FileScan parquet catalog.db.name[...]", "Scan hive db.name [...]", "BatchScan catalog.db.name[...]".
  const std::string_view head = head_of(line);
  if (head.find("JDBC") != kNowhere) return "jdbc";
  if (head == "Scan" || head.find("RDD") != kNowhere) return "rdd";
  const Texts words = split_outside(head, " ");
  const std::size_t words_before = file_format(head).empty() ? 1 : 2;
  if (words.size() > words_before && head.find_first_of("(:/@") == kNowhere && !head.ends_with('.')) {
    std::string last(head.substr(head.find_last_of(" .") + 1));
    std::erase(last, '`');
    if (!last.empty()) return last;
  }
  for (std::size_t at = line.find(" Location: "); at != kNowhere; at = line.find(" Location: ", at + 1)) {
    if (const std::string_view folder = folder_name(line.substr(at)); !folder.empty()) return std::string(folder);
  }
  return "source";
}

}  // namespace joinsim::plan_text
