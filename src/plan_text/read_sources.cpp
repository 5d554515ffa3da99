#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/text.h"
#include "plan_text/reader.h"
#include "plan_text/source_name.h"

// The leaves of a plan.
namespace joinsim::plan_text {
namespace {

/// A JDBC scan has another list before that of its columns.
Texts output_list(std::string_view line) {
  const std::size_t first = line.find('#'), details = line.find("] Batched: ");
  if (first == kNowhere || first > details) return {};
  const std::size_t open = line.rfind('[', first);
  return open == kNowhere ? Texts() : split_outside(enclosed(line.substr(open), "["));
}

/// Those that are printed, and then those that the schema names where the list was cut short. Such have no id.
std::vector<Mention> output_of(std::string_view line, const std::vector<StructField>& schema) {
  std::vector<Mention> output;
  for (const std::string_view item : output_list(line)) {
    if (auto named = column_named(item)) output.push_back(std::move(*named));
    for (int i = 0; i < items_left_out(item); ++i) {
      const std::size_t place = output.size();
      output.push_back({place < schema.size() ? schema[place].name : fmt::format("column_{}", place + 1), -1});
    }
  }
  return output;
}

std::int64_t whole_number(std::string_view text, std::int64_t otherwise) {
  text.remove_prefix(std::min(text.size(), text.find_first_of("-0123456789")));
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

bool has_name(const std::string& full, const std::string& last) {
  return same_name(std::string_view(full).substr(full.rfind('.') + 1), last);
}

/// "d_date_sk" for "SubqueryBroadcast dynamicpruning#7, [0], [d_date_sk#202], [id=#91]".
std::string source_key_of(const PrintedNode& scan, std::string_view filter) {
  const std::string id = std::string(filter.substr(std::min(filter.size(), filter.rfind("dynamicpruning#")))) + ",";
  for (const PrintedNode& subquery : scan.subqueries) {
    const auto mentions = mentions_in(subquery.text);
    if (subquery.text.find(id) != kNowhere && !mentions.empty() && subquery.text.find("[0], ") != kNowhere &&
        lists_of(subquery.text).size() > 1) {
      const auto keys = mentions_in(lists_of(subquery.text)[1]);
      if (!keys.empty()) return keys[0].name;
    }
  }
  return "";
}

}  // namespace

Scope Reader::leaf(const PrintedNode& node) {
  Scope scope;
  if (node.name == "Range") {
    constexpr std::int64_t kMostSplits = 1'000'000;
    Texts parts = split_outside(enclosed(node.text, "("));
    parts.resize(4);
    const std::int64_t step = whole_number(parts[2], 1);
    const Attribute id = new_column("id", kLong);
    scope.node =
        make_node(Sequence{id, whole_number(parts[0], 0), whole_number(parts[1], 0), step == 0 ? 1 : step,
                           static_cast<int>(std::clamp<std::int64_t>(whole_number(parts[3], 0), 0, kMostSplits))});
    scope.loose = {{id}};
    return scope;
  }
  if (node.text.find("OneRowRelation") != kNowhere)
    return {make_node(Values{{}, std::make_shared<const std::vector<std::vector<Value>>>(1)})};
  if (node.name != "EmptyRelation" && node.text.find("<empty>") == kNowhere) return scan(node);
  Empty empty;
  for (const Mention& mention : output_of(node.text, {}))
    scope.bind(mention, empty.output.emplace_back(new_column(mention.name, mention.is_long ? kLong : kInt)));
  scope.node = make_node(std::move(empty));
  return scope;
}

PrintedTable& Reader::table_of(const PrintedNode& node) {
  std::vector<PrintedTable>& tables = result_.tables;
  const std::string stem = source_name(node.text);
  std::string name = names_.name_of(node.text);
  const auto known =
      std::ranges::find_if(tables, [&](const PrintedTable& table) { return has_name(table.name, name); });
  if (known != tables.end()) return *known;
  for (const auto& described : options_.catalog.tables) name = has_name(described->name, name) ? described->name : name;
  return tables.emplace_back(
      PrintedTable{name, file_format(node.text), stem != "rdd" && stem != "jdbc", source_address(node.text)});
}

std::shared_ptr<const CatalogTable> Reader::catalog_entry(const PrintedTable& printed) {
  const auto& tables = options_.catalog.tables;
  const auto described = std::ranges::find_if(tables, [&](const auto& table) { return table->name == printed.name; });
  const auto lacks = [](const CatalogTable& table, const PrintedTable::Column& column) {
    return std::ranges::none_of(table.columns,
                                [&](const CatalogColumn& own) { return same_name(own.name, column.name); });
  };
  if (described != tables.end() &&
      std::ranges::none_of(printed.columns, [&](const auto& column) { return lacks(**described, column); }))
    return *described;
  CatalogTable entry =
      described != tables.end() ? **described : CatalogTable{.name = printed.name, .in_catalog = false};
  for (const PrintedTable::Column& column : printed.columns) {
    if (!lacks(entry, column)) continue;
    entry.columns.push_back({column.name, column.type});
    if (column.is_partition) entry.partition_columns.push_back(column.name);
  }
  if (entry.columns.empty()) entry.columns.push_back({"column_1", kString});
  return std::make_shared<const CatalogTable>(std::move(entry));
}

Scope Reader::scan(const PrintedNode& node) {
  PrintedTable& printed = table_of(node);
  const std::vector<StructField> schema = read_schema(node.text);
  const std::vector<Mention> output = output_of(node.text, schema);
  const std::vector<Mention> filtered_on = mentions_in(enclosed(node.text, " PartitionFilters: ["));
  const auto is_named = [](const std::string& name) {
    return [&name](const auto& other) { return same_name(other.name, name); };
  };
  for (const Mention& mention : output) {
    if (std::ranges::any_of(printed.columns, is_named(mention.name))) continue;
    const auto field = std::ranges::find_if(schema, is_named(mention.name));
    const bool is_guessed = field == schema.end();
    printed.columns.push_back(
        {mention.name,
         is_guessed ? (mention.is_long ? kLong : kInt) : in_zone(field->type, options_.semantics.clock.zone),
         is_guessed && !mention.is_long, false, mention.id});
  }
  const bool has_whole_schema = node.text.ends_with('>') && node.text.find("ReadSchema: ") != kNowhere;
  for (PrintedTable::Column& column : printed.columns) {
    const bool is_in_no_file = has_whole_schema && std::ranges::any_of(output, is_named(column.name)) &&
                               std::ranges::none_of(schema, is_named(column.name));
    column.is_partition |=
        !printed.format.empty() && (is_in_no_file || std::ranges::any_of(filtered_on, is_named(column.name)));
  }
  const std::size_t buckets = node.text.find("SelectedBucketsCount: ");
  if (buckets != kNowhere) {
    constexpr std::int64_t kMostBuckets = 100'000;
    const std::size_t all = std::min(node.text.find("out of", buckets), node.text.size());
    printed.buckets = static_cast<int>(
        std::clamp<std::int64_t>(whole_number(std::string_view(node.text).substr(all), 0), 0, kMostBuckets));
  }

  Scan scan{catalog_entry(printed)};
  scan.number = measured_number("scan", node);
  result_.scan_lines[scan.number] = node.line;
  for (const CatalogColumn& column : scan.table->columns) {
    result_.analysis.origins[scan.all_columns.emplace_back(new_column(column.name, column.type)).id] = {printed.name,
                                                                                                        column.name};
  }
  Scope scope{make_node(scan)};
  Attributes read;
  for (const Mention& mention : output) {
    const Attribute& own = *std::ranges::find_if(scan.all_columns, is_named(mention.name));
    if (std::ranges::count(read, own) == 0) read.push_back(own);
    mention.id < 0 ? scope.loose.push_back({own}) : scope.bind(mention, own);
  }
  filter_partitions(scope, node, options_.is_size_pruned && options_.is_size_pruned(printed));
  scope.node = projected(read, scope.node);
  return scope;
}

void Reader::filter_partitions(Scope& scope, const PrintedNode& node, bool is_size_pruned) {
  if (scope.node->output.empty()) return;
  const auto surroundings = surroundings_of(node);
  ExpressionReader reader(scope, surroundings);
  const int scan = scope.node->output[0].id;
  Exprs conditions;
  for (const std::string_view item : list_after(node.text, " PartitionFilters: [")) {
    if (item.starts_with("dynamicprun") ||
        (item.ends_with("...") && std::string_view("dynamicprun").starts_with(item.substr(0, item.size() - 3)))) {
      const std::string_view test = enclosed(item, "(");
      const auto mentions = mentions_in(test);
      wanted_pruning_[scan].push_back(
          {mentions.empty() ? std::nullopt : scope.find(mentions[0]), source_key_of(node, test)});
    } else if (!is_size_pruned && item.find("...") == kNowhere) {
      note_constants(conditions.emplace_back(reader.condition(item)));
    }
  }
  scope.node = filtered(conditions, scope.node);
}

}  // namespace joinsim::plan_text
