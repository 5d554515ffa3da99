#include "scenario/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"
#include "scenario/json_text.h"
#include "scenario/limits.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> keys_in(const Json& object) {
  std::vector<std::string> keys;
  if (!object.is_object()) return keys;
  for (auto member = object.begin(); member != object.end(); ++member) keys.push_back(member.key());
  return keys;
}

/// The longest key of `object` that starts the path, since a table's name may hold dots; or else the first word.
std::string first_key(const Json& object, std::string_view path) {
  std::string key(path.substr(0, path.find('.')));
  for (std::string& known : keys_in(object)) {
    const bool whole_words = known.size() == path.size() || (known.size() < path.size() && path[known.size()] == '.');
    if (whole_words && known.size() >= key.size() && same_name(known, path.substr(0, known.size()))) key = known;
  }
  return key;
}

/// Under these, a key is the user's own text, dots and all.
bool holds_free_keys(std::string_view parent_path, std::string_view key) {
  return parent_path.empty() ? key == "conf" || key == "filters"
                             : key == "values" && !parent_path.ends_with(".columns.");
}

Json& step_into(Json& node, const std::string& key, const std::string& path) {
  if (!node.is_array()) {
    if (!node.is_object()) node = Json::object();
    return node[key];
  }
  const auto index = parse_count(key);
  if (!index || *index > static_cast<double>(node.size())) {
    throw InputError(path, fmt::format("'{}' is not a place in a list of {}", key, node.size()), "Count from 0");
  }
  return node[static_cast<std::size_t>(*index)];
}

void set_path(Json& root, const std::string& path, Json value) {
  Json* node = &root;
  bool free_keys = false;
  std::size_t at = 0;
  for (std::size_t depth = 0; depth < kMaxJsonDepth; ++depth) {
    const std::string_view walked = std::string_view(path).substr(0, at), rest = std::string_view(path).substr(at);
    const std::string key = free_keys ? std::string(rest) : first_key(*node, rest);
    if (key.size() == rest.size()) {
      if (value.is_null() && node->is_object()) {
        node->erase(key);
      } else {
        step_into(*node, key, path) = std::move(value);
      }
      return;
    }
    if (walked == "tables." && !node->contains(key)) {
      throw InputError(path, fmt::format("there is no table '{}'", key),
                       suggestion(key, keys_in(*node), "The tables are " + joined(keys_in(*node), ", ")));
    }
    free_keys = holds_free_keys(walked, key);
    node = &step_into(*node, key, path);
    if (walked.ends_with(".columns.") && node->is_string()) *node = Json{{"type", *node}};
    at += key.size() + 1;
  }
  throw InputError("", fmt::format("a key may have at most {} parts", kMaxJsonDepth));
}

/// Where an edit changed one of a table's `rows` and `size` and did not give the other, that one follows it.
void keep_row_width(const Field& before, Json& table, bool rows_edited) {
  const Field after(table, before.place());
  const auto old_rows = before.get("rows"), old_size = before.get("size");
  const auto rows = after.get("rows"), size = after.get("size");
  if (!old_rows || !old_size || !rows || !size) return;
  const double width = old_size->size().value / old_rows->count(0, kMaxRows);
  if (!std::isfinite(width) || width == 0) return;
  if (rows_edited) {
    table["size"] = std::round(rows->count(0, kMaxRows) * width);
  } else {
    table["rows"] = std::ceil(size->size().value / width - 1e-6);
  }
}

/// `gives(table, key)` says whether the edit gave that key of that table.
template <typename Gives>
void keep_row_widths(const Json& before, Json& after, Gives gives) {
  const auto tables = Field(before).get("tables");
  if (!tables || !tables->is_object() || !after.contains("tables")) return;
  for (const Field& table : tables->members()) {
    const bool rows = gives(table.key(), "rows"), size = gives(table.key(), "size");
    if (rows != size && after["tables"].contains(table.key()))
      keep_row_width(table, after["tables"][table.key()], rows);
  }
}

/// A new query replaces the old one, however each was given.
void keep_one_query(const Json& before, Json& after) {
  if (!after.contains("query") || !after.contains("query_file")) return;
  if (before.contains("query") != before.contains("query_file")) {
    after.erase(before.contains("query") ? "query" : "query_file");
  }
}

/// "amount": "double" becomes an object where a patch adds to it, which would otherwise drop the type.
void spell_out_types(Json& target, const Json& patch, bool in_columns = false) {
  for (const std::string& key : keys_in(patch)) {
    if (!target.contains(key) || !patch[key].is_object()) continue;
    if (in_columns && target[key].is_string()) target[key] = Json{{"type", target[key]}};
    spell_out_types(target[key], patch[key], !in_columns && key == "columns");
  }
}

void apply_patch(Json& json, const Json& patch) {
  const Json before = json;
  spell_out_types(json, patch);
  json.merge_patch(patch);
  keep_one_query(before, json);
  keep_row_widths(before, json, [&](const std::string& table, const char* key) {
    return patch.contains("tables") && patch["tables"].contains(table) && patch["tables"][table].contains(key);
  });
}

/// The variant's name, after those that it extends.
std::vector<std::string> lineage(const Json& variants, const std::string& name) {
  std::vector<std::string> names{name};
  for (std::string place = "variants";;) {
    if (!variants.contains(names.back())) {
      const std::vector<std::string> known = keys_in(variants);
      throw InputError(place, fmt::format("there is no variant '{}'", names.back()),
                       suggestion(names.back(), known, known.empty() ? "" : "The variants are " + joined(known, ", ")));
    }
    const Field patch(variants[names.back()], "variants." + names.back());
    if (!patch.is_object()) patch.fail("a variant is an object that holds the keys to change", "Write {} for none");
    const auto base = patch.get("extends");
    if (!base) return {names.rbegin(), names.rend()};
    if (std::ranges::find(names, base->text()) != names.end()) base->fail("variants extend each other in a circle");
    names.push_back(base->text());
    place = base->place();
  }
}

}  // namespace

Document Document::parse(std::string_view text, Location directory) {
  return Document(parse_json(text), std::move(directory));
}

Document::Document(Json json, Location directory)
    : json_(std::make_shared<const Json>(std::move(json))), directory_(std::move(directory)) {
  if (!json_->is_object()) throw InputError("", "a scenario is a JSON object that holds `tables` and `query`");
}

Document Document::with(const std::string& key, const std::string& value) const {
  const std::string path = key.starts_with("spark.") ? "conf." + key : key;
  // A setting keeps its spelling, for Spark's grammar to judge.
  const bool is_json = path.starts_with("conf.") ? value == "null" : Json::accept(value);
  Json edited = *json_;
  set_path(edited, path, is_json ? parse_json(value) : Json(value));
  keep_one_query(*json_, edited);
  if (path.starts_with("tables.")) {
    keep_row_widths(*json_, edited, [&](const std::string& table, const char* amount) {
      return same_name(path, fmt::format("tables.{}.{}", table, amount));
    });
  }
  return Document(std::move(edited), directory_);
}

std::vector<std::string> Document::variant_names() const {
  std::vector<std::string> names;
  if (const auto variants = Field(*json_).get("variants")) {
    for (const Field& variant : variants->members()) names.push_back(variant.key());
  }
  return names;
}

Document Document::variant(const std::string& name) const {
  static const Json kNone = Json::object();
  const Json& variants = json_->contains("variants") ? (*json_)["variants"] : kNone;
  Json result = *json_;
  result.erase("variants");
  for (const std::string& step : lineage(variants, name)) {
    Json patch = variants[step];
    if (patch.contains("variants")) {
      throw InputError("variants." + step, "a variant cannot hold variants", "Put them beside it, with `extends`");
    }
    patch.erase("extends");
    apply_patch(result, patch);
  }
  return Document(std::move(result), directory_);
}

std::vector<Location> Document::named_files() const {
  std::vector<Location> files;
  const auto add = [&](const Json& object, const char* key) {
    if (object.contains(key) && object[key].is_string()) files.push_back(directory_ / object[key].get<std::string>());
  };
  const auto add_all = [&](const Json& part) {
    add(part, "query_file");
    if (!part.contains("tables")) return;
    for (const Json& table : part["tables"]) add(table, "path");
  };
  add_all(*json_);
  if (json_->contains("variants")) std::ranges::for_each((*json_)["variants"], add_all);
  return files;
}

Scenario Document::load() const {
  for (const std::string& name : variant_names()) lineage((*json_)["variants"], name);
  return read_scenario(Field(*json_), directory_);
}

std::optional<Unit> Document::unit_of(const std::string& path) const {
  UnitProbe probe{path};
  try {
    read_scenario(Field(*json_, "", "", &probe), directory_);
  } catch (const InputError&) {
    // Whoever loads the document hears of it.
  }
  return probe.unit;
}

}  // namespace joinsim::scenario
