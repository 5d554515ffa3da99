#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// What may stand round a query: INSERT, CREATE and EXPLAIN.
namespace joinsim::sql {

ast::Statement Parser::statement() {
  ast::Statement result;
  auto with = with_clause();
  if (tokens_.take("INSERT")) {
    result.target = insert_target();
  } else if (tokens_.take("CREATE")) {
    result.target = create_target();
  }
  result.query = query();
  result.query.with.insert(result.query.with.begin(), with.begin(), with.end());
  tokens_.take(";");
  if (tokens_.peek().type != Token::Type::End) tokens_.fail_expecting("the end of the query");
  return result;
}

ast::Target Parser::insert_target() {
  ast::Target target;
  if (!tokens_.take("OVERWRITE")) tokens_.expect("INTO");
  tokens_.take("TABLE");
  target.span = tokens_.peek().span;
  target.path = dotted_name();
  if (!tokens_.take("PARTITION")) return target;
  tokens_.expect("(");
  do {
    const std::string partition_column = name();
    if (tokens_.take("=")) {
      primary();
    } else {
      target.partitioned_by.push_back(partition_column);
    }
  } while (tokens_.take(","));
  tokens_.expect(")");
  return target;
}

ast::Target Parser::create_target() {
  ast::Target target{.creates = true};
  if (tokens_.take("OR")) tokens_.expect("REPLACE");
  tokens_.expect("TABLE");
  if (tokens_.take("IF")) {
    tokens_.expect("NOT");
    tokens_.expect("EXISTS");
  }
  target.span = tokens_.peek().span;
  target.path = dotted_name();
  const auto names_after_by = [&] {
    tokens_.expect("BY");
    return name_list();
  };
  while (!tokens_.take("AS")) {
    if (tokens_.take("USING")) {
      target.format = lower(name());
    } else if (tokens_.take("PARTITIONED")) {
      target.partitioned_by = names_after_by();
    } else if (tokens_.take("CLUSTERED")) {
      target.clustered_by = names_after_by();
      if (tokens_.take("SORTED")) target.sorted_by = names_after_by();
      tokens_.expect("INTO");
      target.buckets = static_cast<int>(whole_number());
      tokens_.expect("BUCKETS");
    } else if (tokens_.take("LOCATION")) {
      primary();
    } else {
      tokens_.fail_expecting("AS");
    }
  }
  return target;
}

}  // namespace joinsim::sql
