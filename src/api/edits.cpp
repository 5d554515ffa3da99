#include "api/edits.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "conf/properties.h"
#include "conf/secrets.h"
#include "core/text.h"
#include "plan/print.h"
#include "scenario/application.h"
#include "scenario/limits.h"

namespace joinsim::api {
namespace {

struct PlacedEdit {
  advise::Edit edit;
  std::string place;
};

bool is_spark_key(std::string_view key) { return key.starts_with("spark."); }

void add_properties(const Path& path, Workspace& workspace, std::vector<PlacedEdit>& edits) {
  for (const Property& property : within(path.string(), [&] { return parse_properties(workspace.read(path)); })) {
    const std::string place = fmt::format("{}: line {}", path.string(), property.line);
    if (is_spark_key(property.key)) {
      edits.push_back({{property.key, property.value}, place});
    } else {
      // The line is not shown, since it may be a piece of a secret.
      workspace.warn({place + " is ignored, as in Spark: it does not start with 'spark.'"});
    }
  }
}

/// Spark sees only the last value of each.
void check_settings(const std::vector<PlacedEdit>& edits) {
  std::map<std::string, const PlacedEdit*> last;
  for (const PlacedEdit& placed : edits) last[placed.edit.first] = &placed;
  for (const auto& entry : last) {
    const advise::Edit& edit = entry.second->edit;
    if (edit.second != "null") within(entry.second->place, [&] { Conf().set(edit.first, edit.second); });
  }
}

void hide_secrets(nlohmann::ordered_json& part) {
  if (!part.contains("conf") || !part["conf"].is_object()) return;
  for (const auto& setting : part["conf"].items()) {
    auto& value = setting.value();
    if (value.is_null() || value.is_structured()) continue;
    if (may_be_secret(trim(setting.key()), value.is_string() ? value.get<std::string>() : value.dump()))
      value = kHiddenValue;
  }
}

void add_edits(const std::string& path, const nlohmann::ordered_json& before, const nlohmann::ordered_json& after,
               std::vector<advise::Edit>& edits) {
  static const nlohmann::ordered_json kMissing;
  if (before == after || path == "query" || path == "plan" || path == "variants" || path == "description") return;
  if (!after.is_object())
    return void(edits.emplace_back(path, after.is_string() ? after.get<std::string>() : after.dump()));
  const auto below = [&](const std::string& key) { return path.empty() || path == "conf" ? key : path + '.' + key; };
  for (const auto& item : after.items())
    add_edits(below(item.key()), before.contains(item.key()) ? before[item.key()] : kMissing, item.value(), edits);
  if (!before.is_object()) return;
  for (const auto& item : before.items()) {
    if (!after.contains(item.key())) add_edits(below(item.key()), item.value(), kMissing, edits);
  }
}

}  // namespace

std::vector<advise::Edit> edits_between(const scenario::Document& before, const scenario::Document& after) {
  std::vector<advise::Edit> edits;
  add_edits("", before.json(), after.json(), edits);
  return edits;
}

std::string read_sql(const Path& path, const Workspace& workspace) {
  const std::string text = within(path.string(), [&] { return workspace.read(path); });
  if (Bytes(static_cast<double>(text.size())) > scenario::kMaxScenarioText)
    throw InputError(path.string(), "a query may be at most " + format_size(scenario::kMaxScenarioText));
  return std::string(without_byte_order_mark(text));
}

std::vector<advise::Edit> edits_of(const Overrides& overrides, Workspace& workspace) {
  std::vector<PlacedEdit> placed;
  for (const Path& path : overrides.properties_files) add_properties(path, workspace, placed);
  for (const advise::Edit& edit : overrides.conf) {
    if (!is_spark_key(edit.first)) {
      throw InputError("--conf " + edit.first, "Spark's keys start with 'spark.'",
                       "Use --set for the other keys of a scenario.");
    }
    placed.push_back({edit, "--conf"});
  }
  for (const advise::Edit& edit : overrides.set) placed.push_back({edit, "--set"});
  check_settings(placed);

  std::vector<advise::Edit> edits;
  if (overrides.sql) edits.emplace_back("query", read_sql(*overrides.sql, workspace));
  std::ranges::transform(placed, std::back_inserter(edits), &PlacedEdit::edit);
  if (overrides.strategy) {
    edits.emplace_back("strategy", to_string(*overrides.strategy));
    edits.emplace_back("strategy_join", overrides.join != 0 ? std::to_string(overrides.join) : "null");
  }
  return edits;
}

scenario::Document with_edits(scenario::Document document, const std::vector<advise::Edit>& edits) {
  for (const auto& [key, value] : edits) document = document.with(key, value);
  return document;
}

scenario::Document resized(scenario::Document document, const Overrides& overrides) {
  if (!overrides.patch.empty()) document = document.with_patch(scenario::Document::parse(overrides.patch).json());
  if (overrides.scale == 1) return document;
  if (!(overrides.scale > 0) || std::isinf(overrides.scale)) throw InputError("scale", "it must be a number above 0");
  nlohmann::ordered_json patch;
  for (const scenario::Member& member : scenario::members_of(document)) {
    for (const scenario::Table& table : member.document.load().tables)
      patch["tables"][table.name]["scale"] = table.scale * overrides.scale;
  }
  return patch.empty() ? document : document.with_patch(std::move(patch));
}

scenario::Document without_secrets(const scenario::Document& document) {
  auto json = document.json();
  hide_secrets(json);
  for (const char* key : {"variants", "queries"}) {
    if (json.contains(key)) std::ranges::for_each(json[key], hide_secrets);
  }
  return document.with_json(std::move(json));
}

}  // namespace joinsim::api
