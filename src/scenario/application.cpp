#include "scenario/application.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "scenario/json_text.h"
#include "scenario/limits.h"

namespace joinsim::scenario {
namespace {

using Json = nlohmann::ordered_json;

/// The settings that most of the queries have.
Json usual_conf(const std::vector<Member>& members) {
  std::map<std::pair<std::string, Json>, std::size_t> counts;
  for (const Member& member : members) {
    const Json conf = member.document.json().value("conf", Json::object());
    for (const auto& setting : conf.items()) ++counts[{setting.key(), setting.value()}];
  }
  Json conf = Json::object();
  for (const auto& [setting, count] : counts) {
    if (2 * count > members.size()) conf[setting.first] = setting.second;
  }
  return conf;
}

/// The patch that turns `usual` into `own`.
Json conf_patch(const Json& usual, Json own) {
  for (const auto& setting : usual.items()) {
    if (!own.contains(setting.key())) {
      own[setting.key()] = nullptr;
    } else if (own[setting.key()] == setting.value()) {
      own.erase(setting.key());
    }
  }
  return own;
}

Document member_document(const Document& application, const Json& shared, const Json& query) {
  Json json = shared;
  for (const auto& entry : query.items()) {
    if (entry.key() == "after" || entry.key() == "pause") continue;
    if (json.contains(entry.key())) {
      json[entry.key()].merge_patch(entry.value());
    } else {
      json[entry.key()] = entry.value();
    }
  }
  const Json tables = application.json().value("tables", Json::object());
  if (!query.contains("tables")) {
    json["tables"] = tables;
    return application.with_json(std::move(json));
  }
  Json patch = Json::object();
  for (const auto& table : tables.items()) {
    if (!table.value().empty() && query["tables"].contains(table.key())) patch["tables"][table.key()] = table.value();
  }
  const Document own = application.with_json(std::move(json));
  return patch.empty() ? own : own.with_patch(std::move(patch));
}

}  // namespace

bool is_application(const Document& document) { return document.json().contains("queries"); }

std::string name_of(const Document& document) {
  const auto name = Field(document.json()).get("name");
  return name ? name->text() : "";
}

std::vector<Member> members_of(const Document& document) {
  if (!is_application(document)) return {{document}};
  const Field root(document.json());
  root.exclude("queries", {"query", "query_file", "plan", "plan_file", "hints", "rewrites"});
  if (const auto tables = root.get("tables"); tables && !tables->is_object()) tables->fail("it must be an object");
  const std::vector<Field> queries = root.need("queries").items();
  if (queries.empty() || queries.size() > kMaxQueries)
    root.need("queries").fail(fmt::format("an application has from 1 to {} queries", format_count(kMaxQueries)));
  Json shared = Json::object();
  for (const auto& entry : document.json().items()) {
    if (entry.key() != "queries" && entry.key() != "tables" && entry.key() != "variants")
      shared[entry.key()] = entry.value();
  }
  std::vector<Member> members;
  std::map<std::string, std::size_t> places;
  for (const Field& query : queries) {
    query.allow_keys({"name", "description", "after", "pause", "conf", "tables", "query", "query_file", "plan",
                      "plan_file", "hints", "rewrites", "functions", "filters", "observed"});
    Member member{member_document(document, shared, document.json()["queries"][members.size()]),
                  query.get("name") ? query.need("name").text() : fmt::format("query {}", members.size() + 1)};
    if (const auto after = query.get("after")) {
      if (!places.contains(after->text())) after->fail("no earlier query has this name");
      member.after = places.at(after->text());
    }
    if (const auto pause = query.get("pause")) member.pause = pause->duration();
    if (!places.emplace(member.name, members.size()).second) query.fail("an earlier query has the same name");
    members.push_back(std::move(member));
  }
  return members;
}

Document application_of(const std::string& name, const std::vector<Member>& members) {
  const Json& first = members.front().document.json();
  Json json{{"name", name}};
  if (first.contains("spark")) json["spark"] = first["spark"];
  const Json conf = json["conf"] = usual_conf(members);
  if (first.contains("cluster")) json["cluster"] = first["cluster"];
  if (const Json::json_pointer costs("/observed/costs"); first.contains(costs)) json[costs] = first[costs];
  Json tables = Json::object(), queries = Json::array();
  for (const Member& member : members) {
    Json query{{"name", member.name}};
    if (member.after) query["after"] = members[*member.after].name;
    query["pause"] = figure(member.pause.value);
    query.update(member.document.json());
    query["conf"] = conf_patch(conf, query.value("conf", Json::object()));
    if (query["conf"].empty()) query.erase("conf");
    query.erase("spark");
    query.erase("cluster");
    if (query.contains("observed")) query["observed"].erase("costs");
    for (const auto& table : query["tables"].items()) tables[table.key()] = Json::object();
    queries.push_back(std::move(query));
  }
  json["tables"] = std::move(tables);
  json["queries"] = std::move(queries);
  return members.front().document.with_json(std::move(json));
}

}  // namespace joinsim::scenario
