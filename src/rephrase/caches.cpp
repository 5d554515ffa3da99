#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "rephrase/rules.h"

// What a script caches.
namespace joinsim::rephrase {
namespace {

using Path = std::vector<std::string>;

bool same_path(const Path& a, const Path& b) { return std::ranges::equal(a, b, same_name); }

const ast::CommonTable* view_named(const ast::Statement& statement, const Path& path) {
  const auto view = std::find_if(statement.views.rbegin(), statement.views.rend(), [&](const ast::CommonTable& one) {
    return one.span.end > 0 && same_path({one.name}, path);
  });
  return view == statement.views.rend() ? nullptr : &*view;
}

/// Columnar files are read about as fast as a cache is.
bool is_slow_to_read(const scenario::Table* table) {
  return table != nullptr && !table->data && (!table->is_columnar() || table->read_time);
}

}  // namespace

void add_caches(const Statement& statement, Drafts& drafts) {
  const ast::Statement& last = *statement.analysis().syntax;
  for (auto first = last.tables.begin(); first != last.tables.end(); ++first) {
    const auto is_it = [&](const ast::TableName& read) { return same_path(read.path, first->path); };
    const auto caches_it = [&](const ast::Statement& one) {
      return one.cache && same_path(one.cache->path, first->path);
    };
    if (std::any_of(last.tables.begin(), first, is_it) || std::none_of(first + 1, last.tables.end(), is_it) ||
        caches_it(last) || std::ranges::any_of(last.earlier, caches_it))
      continue;
    const auto earlier =
        std::ranges::find_if(last.earlier, [&](const ast::Statement& one) { return one.span.end > first->span.begin; });
    const ast::Statement& reader = earlier == last.earlier.end() ? last : *earlier;
    const std::string name = joined(first->path, ".");
    if (view_named(reader, first->path) == nullptr && !is_slow_to_read(statement.scenario().find(name))) continue;
    const std::string caching = fmt::format("CACHE TABLE {};\n", joined(first->path, ".", quote_name));
    drafts.push_back({{{Way::AddCache, name}}, {{{reader.span.begin, reader.span.begin}, caching}}});
  }
}

void drop_caches(const Statement& statement, Drafts& drafts) {
  for (const ast::Statement& caching : statement.analysis().syntax->earlier) {
    if (!caching.cache) continue;
    const ast::CommonTable* view = view_named(caching, caching.cache->path);
    const std::string name = joined(caching.cache->path, ".");
    TextEdit edit{{caching.span.begin, caching.span.end + 1}, ""};
    if (view != nullptr && view->span.begin >= caching.span.begin) {
      edit.replacement = fmt::format("CREATE TEMP VIEW {} AS {};", quote_name(name), statement.text(view->query->span));
    }
    drafts.push_back({{{Way::DropCache, name}}, {std::move(edit)}});
  }
}

}  // namespace joinsim::rephrase
