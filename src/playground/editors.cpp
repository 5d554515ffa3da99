#include "playground/editors.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "conf/properties.h"
#include "core/text.h"
#include "scenario/json_text.h"

namespace joinsim::playground {
namespace {

/// Indented, with whatever fits kept on one line.
std::string tidy_text(const Json& json, const std::string& indent = "") {
  constexpr std::size_t kShort = 44;
  std::string line = json.dump();
  if (!json.is_structured() || json.empty() || (!indent.empty() && line.size() <= kShort)) return line;
  if (json.is_array() && !json.front().is_structured()) return line;
  const std::string inner = indent + "  ";
  const std::string items = joined(json.items(), ",\n", [&](const auto& item) {
    return inner + (json.is_object() ? Json(item.key()).dump() + ": " : "") + tidy_text(item.value(), inner);
  });
  return fmt::format("{}\n{}\n{}{}", line.front(), items, indent, line.back());
}

std::string plain_text(const Json& json) {
  if (json.is_array()) return joined(json, "\n", plain_text);
  return json.is_string() ? json.get<std::string>() : json.dump();
}

/// As a value in a properties file.
std::string setting_text(const Json& value) {
  std::string text;
  for (const char c : plain_text(value)) text += c == '\\' ? "\\\\" : c == '\n' ? "\\n" : std::string(1, c);
  return text;
}

/// An error in the editor's own text is placed by its line.
struct EditorError : InputError {
  EditorError(const InputError& error, std::string editor_name)
      : InputError(error.inside(editor_name)), editor(std::move(editor_name)) {}
  std::string editor;
};

Json parsed(const Json& editors, const std::string& editor) try {
  const std::string text = editors.value(editor, "");
  Json json = trim(text).empty() ? Json::object() : scenario::parse_json(text);
  if (!json.is_object()) throw InputError("", "it must be a JSON object, in braces");
  return json;
} catch (const InputError& error) {
  throw EditorError(error, editor);
}

/// Lines may be pasted as advice prints them: --conf key=value.
Json parsed_settings(std::string text) try {
  if (text.find("--conf ") != std::string::npos) {
    boost::replace_all(text, " \\\n", "\n");
    boost::replace_all(text, " --conf ", "\n");
    boost::erase_all(text, "--conf ");
    std::erase(text, '\'');
  }
  Json conf = Json::object();
  for (const Property& property : parse_properties(text)) conf[property.key] = property.value;
  return conf;
} catch (const InputError& error) {
  throw EditorError(error, "settings");
}

/// Of the last of the key's parts that stand in the text, each after the one before.
std::size_t offset_of_key(const std::string& text, std::string_view key) {
  std::size_t offset = 0;
  while (!key.empty()) {
    const std::size_t end = std::min(key.find_first_of(".["), key.size());
    const std::size_t found = text.find(fmt::format("\"{}\"", key.substr(0, end)), offset);
    if (found != std::string::npos) offset = found;
    key.remove_prefix(std::min(end + 1, key.size()));
  }
  return offset;
}

}  // namespace

Json editors_of(const Json& scenario) {
  Json more = scenario;
  const char* const code = scenario.contains("plan") ? "plan" : "query";
  for (const char* key : {"$schema", "name", "description", "variants", "tables", "conf", "cluster", code})
    more.erase(key);
  const auto text_of = [](const Json& part) { return part.empty() ? "" : tidy_text(part); };
  const Json conf = scenario.value("conf", Json::object());
  return {{"isPlan", scenario.contains("plan")},
          {"query", plain_text(scenario.value(code, Json("")))},
          {"tables", text_of(scenario.value("tables", Json::object()))},
          {"settings",
           joined(conf.items(), "\n", [](const auto& item) { return item.key() + '=' + setting_text(item.value()); })},
          {"cluster", text_of(scenario.value("cluster", Json::object()))},
          {"more", text_of(more)}};
}

Json scenario_of(const Json& editors) {
  Json scenario = parsed(editors, "more");
  scenario["conf"] = parsed_settings(editors.value("settings", ""));
  for (const char* part : {"tables", "cluster"}) {
    if (Json json = parsed(editors, part); !json.empty()) scenario[part] = std::move(json);
  }
  const std::string code = editors.value("query", "");
  if (!scenario.contains("queries")) scenario[editors.value("isPlan", false) ? "plan" : "query"] = code;
  return scenario;
}

Json place_of(const InputError& error, const Json& editors) {
  const auto place = [](const std::string& editor, const InputError::Spot& spot) {
    return Json{{"editor", editor},
                {"line", std::max<std::size_t>(spot.line, 1)},
                {"column", std::max<std::size_t>(spot.column, 1)}};
  };
  const auto place_at = [&](const std::string& editor, std::size_t offset) {
    return place(editor, InputError::at("", editors.value(editor, ""), offset, "").spot());
  };
  const InputError::Spot& spot = error.spot();
  if (const auto* own = dynamic_cast<const EditorError*>(&error)) return place(own->editor, spot);
  std::string_view key = spot.place;
  if (key == "query" || key == "plan") return place("query", spot);
  if (key.starts_with("conf.")) key.remove_prefix(key.find('.') + 1);
  if (key.starts_with("spark.")) {
    const std::size_t found = editors.value("settings", "").find(key);
    return found == std::string::npos ? Json() : place_at("settings", found);
  }
  for (const std::string editor : {"tables", "cluster"}) {
    if (key.starts_with(editor))
      return place_at(editor, offset_of_key(editors.value(editor, ""), key.substr(editor.size())));
  }
  const std::size_t found = offset_of_key(editors.value("more", ""), key);
  return found == 0 ? Json() : place_at("more", found);
}

}  // namespace joinsim::playground
