#include "report/describe_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "report/json_parts.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace joinsim::report {
namespace {

constexpr double kWholeKeyMatch = 0.995;

std::string keep_name(describe::Keep keep) {
  switch (keep) {
    case describe::Keep::Figures: return "figures";
    case describe::Keep::SharedValues: return "shared_values";
    case describe::Keep::AllLabels: return "all_labels";
    case describe::Keep::Coarse: return "coarse";
    case describe::Keep::Nothing: break;
  }
  return "nothing";
}

struct DisclosureWords {
  std::string name, text;
};

DisclosureWords disclosure_words(describe::Reason reason) {
  switch (reason) {
    case describe::Reason::NotText: return {"not_text", "not text"};
    case describe::Reason::Category: return {"category", "categories"};
    case describe::Reason::Lookup: return {"lookup", "labels"};
    case describe::Reason::PersonalName: return {"personal_name", "personal"};
    case describe::Reason::PersonalValues: return {"personal_values", "personal"};
    case describe::Reason::FreeText: return {"free_text", "free text"};
    case describe::Reason::Identifier: return {"identifier", "rarely shared"};
    case describe::Reason::Doubt: return {"doubt", "in doubt"};
    case describe::Reason::Opaque: return {"opaque", "nested or binary"};
    case describe::Reason::Key: return {"key", "as the other end of its key"};
    case describe::Reason::Asked: break;
  }
  return {"asked", "as asked"};
}

std::string key_words(const scenario::Reference& reference) {
  const std::string columns = joined(reference.columns, ", ");
  return (reference.columns.size() > 1 ? '(' + columns + ')' : columns) +
         (reference.match < kWholeKeyMatch ? fmt::format(" ({} match)", format_share(reference.match)) : "");
}

/// "a, b -> x; c -> y", from the texts that each label has, in the order in which the labels come.
std::string grouped_text(const std::vector<std::pair<std::string, std::string>>& labelled) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const auto& [label, text] : labelled) {
    const auto group = std::ranges::find(groups, label, &decltype(groups)::value_type::first);
    if (group == groups.end()) {
      groups.emplace_back(label, text);
    } else {
      group->second += ", " + text;
    }
  }
  return joined(groups, "; ", [](const auto& group) { return group.second + group.first; });
}

Table amounts_table(const describe::Summary& summary) {
  Table table{{{"Table"}, {"Rows", Align::Right}, {"Size", Align::Right}, {"Files", Align::Right}, {"Partitioned by"}}};
  for (const scenario::Table& own : summary.tables) {
    table.rows.push_back({own.name, format_count(own.rows), format_size(own.size), format_count(own.files),
                          joined(own.partitioned_by, ", ")});
  }
  return table;
}

Json reference_json(const scenario::Reference& reference) {
  const auto copy_json = [](const scenario::Copy& copy) {
    return Json{{"column", copy.column}, {"table_column", copy.table_column}, {"share", copy.share}};
  };
  return {{"columns", reference.columns},
          {"table", reference.table},
          {"table_columns", reference.table_columns},
          {"match", reference.match},
          {"copies", array_of(reference.copies, copy_json)}};
}

Json described_json(const scenario::Table& table, const describe::Disclosure& disclosure) {
  Json columns = Json::array();
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const describe::Verdict verdict = disclosure.columns[i];
    columns.push_back({{"name", table.columns[i].name},
                       {"type", to_string(table.columns[i].type)},
                       {"keeps", keep_name(verdict.keep)},
                       {"reason", disclosure_words(verdict.reason).name}});
  }
  return {{"name", table.name},
          {"rows", std::llround(table.rows)},
          {"bytes", std::llround(table.size.value)},
          {"files", std::llround(table.files)},
          {"partitioned_by", table.partitioned_by},
          {"about_people", disclosure.is_about_people},
          {"columns", std::move(columns)},
          {"references", array_of(table.references, reference_json)}};
}

}  // namespace

Report describe_report(const describe::Summary& summary) {
  Page page{.title = page_title("describe", summary.file), .sheet = {{"table", "column", "type", "keeps", "reason"}}};
  Json tables = Json::array();
  List keys, kept, hidden;
  double key_count = 0;
  for (std::size_t t = 0; t < summary.tables.size(); ++t) {
    const scenario::Table& table = summary.tables[t];
    std::vector<std::pair<std::string, std::string>> own_keys, own_kept, own_hidden;
    own_keys.reserve(table.references.size());
    for (const scenario::Reference& reference : table.references)
      own_keys.emplace_back(" -> " + reference.table, key_words(reference));
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const describe::Verdict verdict = summary.disclosures[t].columns[i];
      const scenario::Column& column = table.columns[i];
      const DisclosureWords reason = disclosure_words(verdict.reason);
      page.sheet.rows.push_back(
          {table.name, column.name, to_string(column.type), keep_name(verdict.keep), reason.name});
      if (verdict.keep == describe::Keep::Figures) continue;
      (verdict.hides() ? own_hidden : own_kept).emplace_back(fmt::format(" ({})", reason.text), column.name);
    }
    const auto add_line = [&](List& list, const auto& labelled) {
      if (!labelled.empty()) list.items.push_back({fmt::format("{}: {}", table.name, grouped_text(labelled))});
    };
    add_line(keys, own_keys);
    add_line(kept, own_kept);
    add_line(hidden, own_hidden);
    key_count += static_cast<double>(table.references.size());
    tables.push_back(described_json(table, summary.disclosures[t]));
  }
  page.add(Verdict{fmt::format("Described {} and {} in {}, with {} beside it.",
                               counted(static_cast<double>(summary.tables.size()), "table"), counted(key_count, "key"),
                               summary.file, Path(summary.measurements_file).filename().string()),
                   Tone::Good});
  page.add(amounts_table(summary));
  page.add_section("Keys", std::move(keys));
  page.add_section("Text that is kept (--hide TABLE.COLUMN drops it)", std::move(kept));
  page.add_section("Hidden: only a count, with a width or a rough range (--keep TABLE.COLUMN keeps it)",
                   std::move(hidden));
  if (!summary.queries.empty() || !summary.skipped_queries.empty()) {
    page.add_section("Queries",
                     Paragraph{fmt::format("Measured the joins and filters of {} of {}.", summary.queries.size(),
                                           summary.queries.size() + summary.skipped_queries.size())});
  }
  page.add_section("Next",
                   Code{fmt::format("joinsim run {} --sql {}", shell_word(summary.file),
                                    summary.queries.empty() ? "QUERY.sql" : shell_word(summary.queries.front()))});
  Json json{{"file", summary.file},
            {"measurements_file", summary.measurements_file},
            {"tables", std::move(tables)},
            {"queries", summary.queries},
            {"skipped_queries", summary.skipped_queries}};
  return {std::move(page), shared(std::move(json))};
}

}  // namespace joinsim::report
