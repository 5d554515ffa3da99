#include "report/question.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "prepare/query_secrets.h"
#include "report/characters.h"
#include "report/json_parts.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace joinsim::report {
namespace {

std::string shown_query(const scenario::Scenario& subject) {
  return subject.is_plan ? "" : std::string(trim(prepare::without_secrets(subject.query)));
}

Code query_block(const scenario::Scenario& subject) {
  constexpr std::size_t kMostLines = 30;
  std::vector<std::string> lines;
  for (const std::string& line : printable_lines(shown_query(subject))) {
    if (lines.size() > kMostLines) break;
    constexpr std::size_t kWidth = 96;
    std::ranges::move(display_width(line) > kWidth ? wrapped(line, kWidth) : std::vector{line},
                      std::back_inserter(lines));
  }
  if (lines.size() > kMostLines) lines.resize(kMostLines), lines.emplace_back("...");
  return {joined(lines, "\n")};
}

std::string table_text(const scenario::Table& table) {
  return fmt::format("{}, {} stored as {}", counted(table.rows, "row"), format_size(table.size), table.format);
}

std::string executors_text(const Conf& conf) {
  const std::string cores = counted(conf.executor_cores(), "core"), heap = format_size(conf.executor_heap());
  if (conf.is_local()) return fmt::format("one local process with {} and a heap of {}", cores, heap);
  return fmt::format("{}{}, each with {} and a heap of {}; the driver has {}", counted(conf.executors(), "executor"),
                     conf.is_elastic() ? " at first" : "", cores, heap, format_size(conf.get(spark::kDriverMemory)));
}

std::string differences_text(const Question& question, const scenario::Scenario& first) {
  constexpr std::size_t kLongest = 300, kMostOverrides = 20;
  std::vector<std::string> parts;
  for (const auto& [key, value] : question.overrides) {
    if (parts.size() < kMostOverrides)
      parts.push_back(shortened(printable(fmt::format("{}={}", key, value)), kLongest));
  }
  if (question.overrides.size() > kMostOverrides)
    parts.push_back(fmt::format("and {} more", question.overrides.size() - kMostOverrides));
  if (question.subject.get() == &first) return joined(parts, ", ");
  for (const scenario::Table& table : question.subject->tables) {
    const scenario::Table* twin = first.find(table.name);
    if (question.overrides.empty() && (twin == nullptr || table_text(*twin) != table_text(table)))
      parts.push_back(fmt::format("{} has {}", table.name, table_text(table)));
  }
  if (std::string query = shown_query(*question.subject); query != shown_query(first)) {
    std::ranges::replace(query, '\n', ' ');
    parts.push_back(shortened(printable(query), kLongest));
  }
  return joined(parts, ", ");
}

Table facts_table(const std::vector<Question>& questions) {
  constexpr std::size_t kMostTables = 12;
  const scenario::Scenario& first = *questions.front().subject;
  std::vector<const scenario::Table*> tables;
  tables.reserve(first.tables.size());
  for (const scenario::Table& table : first.tables) tables.push_back(&table);
  std::ranges::stable_sort(tables, std::greater(), &scenario::Table::size);
  Table table{{{""}, {""}}};
  const auto add = [&](const std::string& label, const std::string& text) {
    if (!text.empty()) table.rows.push_back({Cell(label, Tone::Muted), text});
  };
  for (std::size_t i = 0; i < std::min(tables.size(), kMostTables); ++i) add(tables[i]->name, table_text(*tables[i]));
  if (tables.size() > kMostTables)
    add("", "and " + counted(static_cast<double>(tables.size() - kMostTables), "smaller table"));
  add("Cluster", executors_text(first.conf));
  for (const Question& question : questions)
    add(questions.size() == 1 ? "Overrides" : question.name, differences_text(question, first));
  return table;
}

Json question_json(const Question& question) {
  Json tables = Json::object(), overrides = Json::object();
  for (const scenario::Table& table : question.subject->tables)
    tables[table.name] = {{"rows", whole(table.rows)}, {"size", whole(table.size)}};
  for (const auto& [key, value] : question.overrides) overrides[key] = value;
  return {
      {"query", shown_query(*question.subject)}, {"tables", std::move(tables)}, {"overrides", std::move(overrides)}};
}

}  // namespace

void add_questions(Report& report, const std::vector<Question>& questions) {
  if (questions.empty() || !questions.front().subject) return;
  Page section;
  section.add(Heading{questions.size() == 1
                          ? "The question"
                          : fmt::format("The question of {}, and what the others change", questions.front().name)});
  section.add(query_block(*questions.front().subject));
  section.add(facts_table(questions));
  auto& blocks = report.page.blocks;
  const auto assumptions = std::ranges::find_if(blocks, [](const Block& block) {
    return std::holds_alternative<Heading>(block) && std::get<Heading>(block).text == kAssumptionsHeading;
  });
  blocks.insert(assumptions, section.blocks.begin(), section.blocks.end());

  Json json = *report.json;
  for (std::size_t i = 0; i < questions.size(); ++i)
    (json.contains("rows") && json["rows"].size() == questions.size() ? json["rows"][i] : json)["question"] =
        question_json(questions[i]);
  report.json = shared(std::move(json));
}

}  // namespace joinsim::report
