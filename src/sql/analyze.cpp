#include "sql/analyze.h"

#include <algorithm>

#include "core/error.h"
#include "sql/analyzer.h"
#include "sql/parser.h"

namespace joinsim::sql {

Analysis analyze(std::string_view text, const Catalog& catalog, const Semantics& semantics) {
  const auto statement = std::make_shared<const ast::Statement>(parse(text, semantics.clock.zone));
  for (std::vector<AssumedColumn> assumed;;) {
    Analyzer analyzer(text, catalog, semantics, assumed);
    try {
      Analysis analysis = analyzer.run(*statement);
      if (!analyzer.has_learned()) {
        analysis.syntax = statement;
        for (const auto& column : assumed) analysis.undescribed.emplace_back(column.name, column.type);
        const bool is_script = statement->change || statement->cache || !statement->earlier.empty();
        if (is_script && std::ranges::none_of(catalog.tables, [](const auto& table) { return table->is_open; }))
          Analyzer(text, catalog, semantics, assumed).add_steps(analysis);
        return analysis;
      }
    } catch (const InputError&) {
      if (!analyzer.has_learned()) throw;
    }
    constexpr std::size_t kMaxAssumed = 500;
    if (assumed.size() > kMaxAssumed)
      throw InputError("query", "it names more than the limit of 500 undescribed columns", "Describe them");
  }
}

void Analyzer::fail(ast::Span span, const std::string& problem, const std::string& fix) const {
  throw InputError::at("query", text_, span.begin, problem, fix);
}

}  // namespace joinsim::sql
