#include "scenario/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"
#include "scenario/application.h"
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

/// A measured count of files no longer holds once an edit resizes its table, so the reader is left to derive one. A
/// count that some edit gave stays; `stated` collects the tables that have one.
template <typename Gives>
void drop_measured_files(Json& json, Gives gives, std::set<std::string>& stated) {
  if (!json.contains("tables")) return;
  for (const std::string& name : keys_in(json["tables"])) {
    Json& table = json["tables"][name];
    if (!table.contains("measurements") || gives(name, "measurements")) continue;
    if (gives(name, "files")) stated.insert(name);
    if ((gives(name, "rows") || gives(name, "size")) && !stated.contains(name)) table.erase("files");
  }
}

/// A new query replaces the old one, however each was given.
void keep_one_query(const Json& before, Json& after) {
  constexpr std::array kWays{"query", "query_file", "plan", "plan_file"};
  if (std::ranges::none_of(kWays, [&](const char* key) { return after.contains(key) && !before.contains(key); }))
    return;
  for (const char* key : kWays) {
    if (before.contains(key)) after.erase(key);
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

/// Respells the names under `key` of the patch as the target spells them. Returns those that both have.
std::vector<std::string> match_names(const Json& target, Json& patch, const char* key) {
  std::vector<std::string> shared;
  if (!target.contains(key) || !patch.contains(key) || !patch[key].is_object()) return shared;
  std::map<std::string, std::string> spellings;
  for (const std::string& name : keys_in(target[key])) spellings.emplace(lower(name), name);
  Json respelt = Json::object();
  for (const auto& member : patch[key].items()) {
    const auto known = spellings.find(lower(member.key()));
    // A name that the patch repeats stays repeated, for the reader to refuse.
    const bool is_shared = known != spellings.end() && !respelt.contains(known->second) &&
                           (known->second == member.key() || !patch[key].contains(known->second));
    if (is_shared) shared.push_back(known->second);
    respelt[is_shared ? known->second : member.key()] = std::move(member.value());
  }
  patch[key] = std::move(respelt);
  return shared;
}

/// A variant is itself a patch, whose nulls a merge would drop. So one replaces another of its name whole.
void move_variants(Json& json, Json& patch) {
  if (!patch.contains("variants") || !patch["variants"].is_object()) return;
  if (!json["variants"].is_object()) json["variants"] = Json::object();
  json["variants"].update(patch["variants"]);
  patch.erase("variants");
}

void apply_patch(Json& json, Json patch, std::set<std::string>& stated_files) {
  const Json before = json;
  for (const std::string& table : match_names(json, patch, "tables"))
    match_names(json["tables"][table], patch["tables"][table], "columns");
  move_variants(json, patch);
  spell_out_types(json, patch);
  json.merge_patch(patch);
  keep_one_query(before, json);
  const auto gives = [&](const std::string& table, const char* key) {
    return patch.contains("tables") && patch["tables"].contains(table) && patch["tables"][table].contains(key);
  };
  keep_row_widths(before, json, gives);
  drop_measured_files(json, gives, stated_files);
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
  if (json_->contains("include")) *this = with_json(Json::object()).patched(*json_, "");
}

Document Document::with_json(Json json) const {
  Document result = *this;
  result.json_ = std::make_shared<const Json>(std::move(json));
  return result;
}

Document Document::with_patch(Json patch) const { return patched(std::move(patch), ""); }

Document Document::with(const std::string& key, const std::string& value) const {
  const std::string path = key.starts_with("spark.") ? "conf." + key : key;
  // A setting keeps its spelling, for Spark's grammar to judge.
  const bool is_json = path.starts_with("conf.") ? value == "null" : Json::accept(value);
  const Json given = is_json ? parse_json(value) : Json(value);
  if (path == "include" && !given.is_null()) return patched({{"include", given}}, "");
  if (path == "include" || path.starts_with("include."))
    throw InputError(path, "an override can add files, and cannot take any back", "Write include=FILE");
  Json edited = *json_;
  set_path(edited, path, given);
  keep_one_query(*json_, edited);
  Document result = *this;
  if (path.starts_with("tables.")) {
    const auto gives = [&](const std::string& table, const char* amount) {
      return same_name(path, fmt::format("tables.{}.{}", table, amount));
    };
    keep_row_widths(*json_, edited, gives);
    drop_measured_files(edited, gives, result.stated_files_);
  }
  return result.with_json(std::move(edited));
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
  Document result = *this;
  for (const std::string& step : lineage(variants, name)) {
    Json patch = variants[step];
    if (patch.contains("variants")) {
      throw InputError("variants." + step, "a variant cannot hold variants", "Put them beside it, with `extends`");
    }
    patch.erase("extends");
    result = result.patched(std::move(patch), "variants." + step);
  }
  Json json = result.json();
  json.erase("variants");
  return result.with_json(std::move(json));
}

Document Document::patched(Json patch, const std::string& place) const {
  Document result = *this;
  const auto lay_over = [&](const Json& layer) {
    Json json = *result.json_;
    try {
      apply_patch(json, layer, result.stated_files_);
    } catch (const InputError& error) {
      const Part* part = part_to_blame(result.parts_, json, error.what());
      throw part != nullptr ? error.inside("include " + part->name) : result.blamed(error);
    }
    result = result.with_json(std::move(json));
  };
  for (const Part& part : read_parts(patch, place, directory_, parts_)) {
    result.parts_.push_back(part);
    lay_over(*part.json);
  }
  patch.erase("include");
  lay_over(patch);
  return result;
}

InputError Document::blamed(const InputError& error) const {
  const Part* part = part_to_blame(parts_, *json_, error.what());
  return part != nullptr ? error.inside("include " + part->name) : error;
}

std::vector<Location> Document::named_files() const {
  std::vector<Location> files;
  const auto add_paths = [&](const Json& json) {
    for (const std::string& path : paths_in(json)) files.push_back(directory_ / path);
  };
  const auto add_parts = [&](const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      files.push_back({directory_.files, part.name});
      add_paths(*part.json);
    }
  };
  add_paths(*json_);
  add_parts(parts_);
  if (!json_->contains("variants")) return files;
  for (const Json& patch : (*json_)["variants"]) {
    try {
      add_parts(read_parts(patch, "", directory_, parts_));
    } catch (const InputError&) {
      // Whoever asks for that variant hears of it.
    }
  }
  return files;
}

Scenario Document::load() const {
  if (is_application(*this))
    throw InputError("", "this takes one query, not a whole application", "In a log, pick one with --query ID");
  try {
    for (const std::string& name : variant_names()) lineage((*json_)["variants"], name);
    return read_scenario(Field(*json_), directory_);
  } catch (const InputError& error) {
    throw blamed(error);
  }
}

std::optional<Unit> Document::unit_of(const std::string& path) const {
  for (const Member& member : is_application(*this) ? members_of(*this) : std::vector<Member>()) {
    if (const auto unit = member.document.unit_of(path)) return unit;
  }
  UnitProbe probe{path};
  try {
    read_scenario(Field(*json_, "", "", &probe), directory_);
  } catch (const InputError&) {
    // Whoever loads the document hears of it.
  }
  return probe.unit;
}

}  // namespace joinsim::scenario
