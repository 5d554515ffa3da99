#include "case_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::cases {
namespace {

const std::string kIndent = "  ";

[[noreturn]] void fail_at(std::size_t line, const std::string& problem) {
  throw InputError(fmt::format("line {}", line), problem);
}

std::vector<Entry> entries_of(const std::string& text) {
  std::vector<Entry> entries;
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with(kIndent)) {
      if (entries.empty()) fail_at(number, "an indented line belongs under a keyword");
      entries.back().lines.push_back(line.substr(kIndent.size()));
      entries.back().last_line = number;
      continue;
    }
    const std::size_t space = line.find(' ');
    entries.push_back({line.substr(0, space), {}, number, number});
    if (space != std::string::npos) entries.back().lines.push_back(line.substr(space + 1));
  }
  return entries;
}

scenario::Document scenario_of(const std::string& json_or_path, const Location& folder) {
  if (json_or_path.starts_with('{')) return scenario::Document::parse(json_or_path, folder);
  const Location file = folder / json_or_path;
  return scenario::Document::parse(read_text(*file.open()), {file.files, file.path.parent_path()});
}

scenario::Document with_setting(const scenario::Document& scenario, const std::string& text, std::size_t line) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) fail_at(line, "`set` takes KEY=VALUE");
  return scenario.with(text.substr(0, equals), text.substr(equals + 1));
}

void add_to_case(Case& current, const Entry& entry, const std::string& value) {
  if (entry.keyword == "query") {
    current.scenario = current.scenario.with("query", value);
  } else if (entry.keyword == "miss") {
    if (current.expectations.empty() || value.empty())
      fail_at(entry.first_line, "`miss` follows an expectation, and gives the reason");
    current.expectations.back().known_miss = value;
  } else {
    current.expectations.push_back({entry});
  }
}

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<Case> parse_cases(const std::string& text, const Location& folder) {
  std::vector<Case> cases;
  scenario::Document shared = scenario::Document::parse("{}", folder);
  bool in_case = false;
  for (const Entry& entry : entries_of(text)) {
    const std::string value = joined(entry.lines, "\n");
    if (entry.keyword == "scenario") {
      shared = scenario_of(value, folder);
      in_case = false;
    } else if (entry.keyword == "set") {
      scenario::Document& scenario = in_case ? cases.back().scenario : shared;
      scenario = with_setting(scenario, value, entry.first_line);
    } else if (entry.keyword == "case") {
      if (std::ranges::count(cases, value, &Case::name) > 0) fail_at(entry.first_line, "another case has this name");
      cases.push_back({value, entry.first_line, shared});
      in_case = true;
    } else if (in_case) {
      add_to_case(cases.back(), entry, value);
    } else {
      fail_at(entry.first_line, fmt::format("`{}` belongs in a case", entry.keyword));
    }
  }
  for (const Case& each : cases) {
    if (each.expectations.empty()) fail_at(each.line, "the case expects nothing");
  }
  return cases;
}

std::string with_entries(const std::string& text, const std::vector<Entry>& entries) {
  const Lines old_lines = lines_of(text);
  std::string result;
  std::size_t done = 0;
  const auto copy_up_to = [&](std::size_t end) {
    while (done < end) result += old_lines[done++] + '\n';
  };
  for (const Entry& entry : entries) {
    copy_up_to(entry.first_line - 1);
    const std::string separator = entry.lines.size() == 1 ? " " : '\n' + kIndent;
    result += entry.keyword + separator + joined(entry.lines, separator) + '\n';
    done = entry.last_line;
  }
  copy_up_to(old_lines.size());
  return result;
}

}  // namespace joinsim::cases
