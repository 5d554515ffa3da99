#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// The table that a statement writes.
namespace joinsim::sql {

NodePtr Analyzer::written(const ast::Target& target, const NodePtr& input) {
  const auto existing = target.creates ? nullptr : find_table(target.path);
  const Scope scope = scope_of(input);
  // An INSERT matches columns by position, with the partition columns last.
  const auto pick = [&](const std::vector<std::string>& names, bool are_last) {
    Attributes picked;
    for (std::size_t i = 0; i < names.size(); ++i) {
      std::size_t position = are_last ? input->output.size() - names.size() + i : input->output.size();
      for (std::size_t c = 0; existing && !are_last && c < existing->columns.size(); ++c) {
        if (same_name(existing->columns[c].name, names[i])) position = c;
      }
      const bool by_position = !target.creates && position < input->output.size();
      picked.push_back(by_position ? input->output[position] : find_column(scope, "", names[i], target.span));
    }
    return picked;
  };
  const Write write{
      joined(target.path, "."),
      existing ? existing->format : target.format,
      pick(existing && target.partitioned_by.empty() ? existing->partition_columns : target.partitioned_by, true),
      existing ? existing->buckets : target.buckets,
      pick(existing ? existing->bucket_columns : target.clustered_by, false),
      pick(target.sorted_by, false)};
  return make_node(write, {input});
}

}  // namespace joinsim::sql
