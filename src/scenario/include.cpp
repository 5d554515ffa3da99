#include "scenario/include.h"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"
#include "scenario/json_text.h"
#include "scenario/limits.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

using Json = nlohmann::ordered_json;

template <typename Visit>
void for_each_path(Json& scenario, Visit visit) {
  const auto visit_key = [&](Json& object, const char* key) {
    if (!object.contains(key)) return;
    for (Json& path : object[key]) {  // A single value is a list of one.
      if (path.is_string() && !path.get_ref<std::string&>().empty()) visit(path.get_ref<std::string&>());
    }
  };
  const auto visit_all = [&](Json& holder) {
    visit_key(holder, "include");
    visit_key(holder, "query_file");
    visit_key(holder, "plan_file");
    if (!holder.contains("tables")) return;
    for (Json& table : holder["tables"]) {
      visit_key(table, "path");
      visit_key(table, "measurements");
    }
  };
  visit_all(scenario);
  if (scenario.contains("variants")) std::ranges::for_each(scenario["variants"], visit_all);
}

class PartReader {
 public:
  PartReader(const Location& directory, const std::vector<Part>& merged) : directory_(directory), merged_(merged) {}

  void read_includes(const Field& holder) {
    const auto include = holder.get("include");
    if (!include) return;
    for (const Field& item : include->items()) {
      if (!item.is_text() || item.text().empty()) item.fail("it is not a file's name", "Write [\"tables.json\"]");
      const Location file = directory_ / item.text();
      try {
        read_part(file, Path(item.text()).parent_path());
      } catch (const InputError& error) {
        throw error.inside(fmt::format("{} {}", include->place(), file.path.string()));
      }
    }
  }

  std::vector<Part> parts;

 private:
  void read_part(const Location& file, const Path& folder) {
    const FileStatus status = file.status();
    if (status.kind == FileStatus::Kind::Missing)
      throw InputError("", "there is no such file", "A path starts from the folder of the file that holds it");
    if (status.kind != FileStatus::Kind::File) throw InputError("", "it is not a file");
    if (std::ranges::count(open_, status.identity) > 0) throw InputError("", "files include each other in a circle");
    const auto is_same = [&](const Part& part) { return part.identity == status.identity; };
    if (std::ranges::any_of(merged_, is_same) || std::ranges::any_of(parts, is_same)) return;
    check_limits(status);

    Json json = parse_json(read_text(*file.open()));
    if (!json.is_object()) throw InputError("", "an included file is a JSON object that holds keys of a scenario");
    check_format_version(Field(json));
    for_each_path(json, [&](std::string& path) { path = (folder / path).string(); });
    open_.push_back(status.identity);
    read_includes(Field(json));
    open_.pop_back();
    for (const char* own : {"include", "$schema", "$comment"}) json.erase(own);
    parts.push_back({file.path.string(), status.identity, std::make_shared<const Json>(std::move(json))});
  }

  void check_limits(const FileStatus& next) {
    if (open_.size() == kMaxIncludeDepth)
      throw InputError("", fmt::format("includes may nest at most {} deep", kMaxIncludeDepth));
    if (merged_.size() + parts.size() + open_.size() >= kMaxIncludedFiles)
      throw InputError("", fmt::format("a scenario may include at most {} files", kMaxIncludedFiles));
    size_ += Bytes(static_cast<double>(next.size));
    if (size_ > kMaxScenarioText)
      throw InputError("", fmt::format("included files may be at most {} in all", format_size(kMaxScenarioText)));
  }

  const Location& directory_;
  const std::vector<Part>& merged_;
  std::vector<std::string> open_;  // the identities of the files on the way to this one
  Bytes size_;
};

/// The value at the key with which the message starts. A name may hold dots, so every member is tried.
const Json* value_named_by(const Json& holder, std::string_view message) {
  if (!holder.is_structured()) return nullptr;
  for (const auto& member : holder.items()) {
    const std::string& key = member.key();
    if (message.size() <= key.size() || !same_name(key, message.substr(0, key.size()))) continue;
    if (message[key.size()] == ':') return &member.value();
    if (message[key.size()] != '.') continue;
    if (const Json* value = value_named_by(member.value(), message.substr(key.size() + 1))) return value;
  }
  return nullptr;
}

}  // namespace

std::vector<Part> read_parts(const Json& holder, const std::string& place, const Location& directory,
                             const std::vector<Part>& merged) {
  PartReader reader(directory, merged);
  reader.read_includes(Field(holder, place));
  return std::move(reader.parts);
}

std::vector<std::string> paths_in(Json json) {
  std::vector<std::string> paths;
  for_each_path(json, [&](const std::string& path) { paths.push_back(path); });
  return paths;
}

const Part* part_to_blame(const std::vector<Part>& parts, const Json& scenario, std::string_view message) {
  const std::string keyed = fmt::format("{}{}", message.starts_with("spark.") ? "conf." : "", message);
  const Json* value = value_named_by(scenario, keyed);
  for (auto part = parts.rbegin(); value != nullptr && part != parts.rend(); ++part) {
    if (const Json* given = value_named_by(*part->json, keyed)) return *given == *value ? &*part : nullptr;
  }
  return nullptr;
}

}  // namespace joinsim::scenario
