#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// What follows OVER, and the WINDOW clause.
namespace joinsim::sql {

ast::WindowSpec Parser::window_spec() {
  const std::size_t begin = tokens_.here();
  ast::WindowSpec spec;
  if (!tokens_.take("(")) {
    spec.base = name();
    spec.span = tokens_.span_from(begin);
    return spec;
  }
  if (tokens_.at_name() && !tokens_.at("BY", 1) && !tokens_.at_any({"ROWS", "RANGE"})) spec.base = name();
  if (tokens_.take_all({"PARTITION", "BY"}) || tokens_.take_all({"DISTRIBUTE", "BY"}) ||
      tokens_.take_all({"CLUSTER", "BY"}))
    spec.partition_by = expressions();
  if (tokens_.take_all({"ORDER", "BY"}) || tokens_.take_all({"SORT", "BY"})) spec.order_by = sort_items();
  if (tokens_.at_any({"ROWS", "RANGE"})) spec.frame = window_frame();
  tokens_.expect(")");
  spec.span = tokens_.span_from(begin);
  return spec;
}

ast::WindowFrame Parser::window_frame() {
  const Token& kind = tokens_.next();
  ast::WindowFrame frame{same_name(kind.text, "RANGE")};
  const bool has_both = tokens_.take("BETWEEN");
  frame.lower = frame_end("PRECEDING");
  if (has_both) tokens_.expect("AND");
  frame.upper = has_both ? frame_end("FOLLOWING") : constant(kind.span.begin, std::int64_t{0}, kInt);
  return frame;
}

std::optional<ast::Expression> Parser::frame_end(std::string_view unbounded_side) {
  const std::size_t begin = tokens_.here();
  if (tokens_.take("UNBOUNDED")) {
    tokens_.expect(unbounded_side);
    return std::nullopt;
  }
  if (tokens_.take_all({"CURRENT", "ROW"})) return constant(begin, std::int64_t{0}, kInt);
  ast::Expression offset = expression();
  if (tokens_.take("FOLLOWING")) return offset;
  if (!tokens_.take("PRECEDING")) tokens_.fail_expecting("PRECEDING or FOLLOWING");
  return call_named("negative", begin, list_of(std::move(offset)));
}

void Parser::named_windows(std::vector<ast::NamedWindow>& windows) {
  if (!tokens_.take("WINDOW")) return;
  do {
    const auto is_defined = [&](const ast::NamedWindow& other) { return same_name(other.name, tokens_.peek().text); };
    if (std::ranges::any_of(windows, is_defined))
      tokens_.fail(fmt::format("WINDOW defines '{}' twice", tokens_.peek().text));
    check_nesting(static_cast<int>(windows.size()));  // Each may build on another.
    std::string window_name = name();
    tokens_.expect("AS");
    windows.push_back({std::move(window_name), window_spec()});
  } while (tokens_.take(","));
}

}  // namespace joinsim::sql
