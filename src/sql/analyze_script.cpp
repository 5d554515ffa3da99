#include <algorithm>
#include <utility>

#include "core/text.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "sql/analyzer.h"

// Statements in turn: what each means, and the queries that Spark runs for them.
namespace joinsim::sql {
namespace {

bool reads_table(const NodePtr& plan, const std::string& name) {
  bool reads = false;
  for_each_node_with_subqueries(
      plan, [&](const NodePtr& node) { reads = reads || (node->is<Scan>() && node->as<Scan>()->table->name == name); });
  return reads;
}

/// The table whose rows it adds to or changes; null if it makes a new one or only reads.
const std::vector<std::string>* path_written_by(const ast::Statement& statement) {
  if (statement.change) return &statement.change->target.path;
  const bool inserts = statement.target && !statement.target->creates && !statement.target->path.empty();
  return inserts ? &statement.target->path : nullptr;
}

}  // namespace

Analysis Analyzer::run(const ast::Statement& last) {
  std::vector<const std::vector<std::string>*> written;
  const auto in_turn = [&](const ast::Statement& statement) {
    NodePtr plan = meaning_of(statement);
    for (const auto* path : written) {
      const auto names_it = [&](const ast::TableName& read) {
        return read.span.begin >= statement.span.begin && read.span.end <= statement.span.end &&
               std::ranges::equal(read.path, *path, same_name);
      };
      const auto table = find_table(*path);
      if (std::ranges::any_of(last.tables, names_it) || (table && reads_table(plan, table->name)))
        result_.warnings.emplace_back(warning::ReadsAfterWrite{joined(*path, ".")});
    }
    if (const auto* path = path_written_by(statement)) written.push_back(path);
    return plan;
  };
  for (const ast::Statement& statement : last.earlier) result_.earlier_plans.push_back(in_turn(statement));
  result_.plan = in_turn(last);
  ++result_.next_id;
  return std::move(result_);
}

NodePtr Analyzer::meaning_of(const ast::Statement& statement) {
  relations_ = selects_ = 0;
  const CommonTables views{&statement.views, statement.views.size()};
  if (statement.change) {
    Block block{.syntax = &*statement.query.terms[0].select, .common_tables = &views};
    return finished(table_after(*statement.change, block));
  }
  const NodePtr plan = query(statement.query, {&views}).plan;
  return finished(statement.target ? written(*statement.target, plan) : plan);
}

NodePtr Analyzer::finished(const NodePtr& plan) {
  std::optional<Strategy> stray;
  NodePtr result = without_hints(hints_moved_to_joins(plan), stray);
  if (stray) result_.warnings.emplace_back(warning::HintWithoutJoin{});
  return result;
}

void Analyzer::add_steps(Analysis& meaning) {
  result_.next_id = meaning.next_id;
  const ast::Statement& last = *meaning.syntax;
  for (const ast::Statement& statement : last.earlier) add_steps_of(statement);
  add_steps_of(last);
  // A script that is nothing but a lazy cache still asks what it takes to fill.
  if (result_.steps.empty()) fill_cache(made_.size() - 1);
  meaning.steps = std::move(result_.steps);
  meaning.origins.merge(result_.origins);
  meaning.next_id = result_.next_id + 1;
}

void Analyzer::add_steps_of(const ast::Statement& statement) {
  statement_ = &statement;
  relations_ = selects_ = 0;
  for (const auto& path : statement.uncached) uncache(path, statement);
  if (statement.change) {
    const CommonTables views{&statement.views, statement.views.size()};
    Block block{.syntax = &*statement.query.terms[0].select, .common_tables = &views};
    return add_change_steps(*statement.change, block, statement.verb + " " + statement.change->target.path.back());
  }
  if (statement.cache) {
    Made cache = made_for(statement.cache->path, statement);
    const auto is_it = [&](const Made& other) {
      return other.cached_by != nullptr && other.view == cache.view && other.table == cache.table;
    };
    if (std::ranges::any_of(made_, is_it)) return;
    cache.cached_by = &statement;
    made_.push_back(cache);
    if (!statement.cache->is_lazy) fill_cache(made_.size() - 1);
    return;
  }
  const NodePtr plan = meaning_of(statement);
  if (!statement.target) {
    const std::vector<std::string> tables = table_names(plan);
    return add_step(tables.empty() ? "SELECT" : "SELECT from " + joined(tables, ", "), plan);
  }
  const std::string name = statement.verb + " " + statement.target->path.back();
  if (!statement.target->creates) {
    add_step(name, plan);
    return outdate_cache(statement.target->path);
  }
  made_.push_back({.view = statement.target->rows.get(), .as = add_making_step(name, plan)});
}

void Analyzer::add_step(std::string name, const NodePtr& plan, bool gives_result) {
  result_.steps.push_back({.name = std::move(name),
                           .plan = finished(plan),
                           .settings = statement_->settings,
                           .uncached = std::exchange(uncached_, {}),
                           .gives_result = gives_result});
}

/// The table gets a name that no other has, as the scenario comes to list it beside them.
std::shared_ptr<const CatalogTable> Analyzer::add_making_step(std::string name, const NodePtr& write) {
  Write op = *write->as<Write>();
  const auto is_taken = [&](const std::shared_ptr<const CatalogTable>& other) {
    return other && same_name(other->name, op.table);
  };
  while (std::ranges::any_of(catalog_.tables, is_taken) || std::ranges::any_of(result_.steps, is_taken, &Step::makes))
    op.table += "'";
  CatalogTable table{.name = op.table, .format = op.format, .buckets = op.buckets};
  for (const Attribute& own : write->child()->output) table.columns.push_back({own.name, own.type});
  for (const Attribute& own : op.partition_columns) table.partition_columns.push_back(own.name);
  for (const Attribute& own : op.bucket_columns) table.bucket_columns.push_back(own.name);
  add_step(std::move(name), with_operator(write, op), !is_cache_format(op.format));
  return result_.steps.back().makes = std::make_shared<const CatalogTable>(std::move(table));
}

Analyzer::Made Analyzer::made_for(const std::vector<std::string>& path, const ast::Statement& statement) {
  const auto view = std::find_if(statement.views.rbegin(), statement.views.rend(),
                                 [&](const ast::CommonTable& common) { return is_named(common, path); });
  return view != statement.views.rend() ? Made{.view = view->query.get()} : Made{.table = find_table(path).get()};
}

void Analyzer::fill_cache(std::size_t made) {
  const ast::Statement& statement = *made_[made].cached_by;
  const Made cache = std::exchange(made_[made], {});  // Its own query must not read it.
  Enclosing* const at_use = std::exchange(enclosing_, nullptr);
  const CommonTables views{&statement.views, statement.views.size()};
  const NodePtr rows = query(statement.query, {&views}).plan;
  enclosing_ = at_use;
  const std::string& name = statement.cache->path.back();
  const Write write{.table = name, .format = std::string(statement.cache->is_on_disk ? kOnDisk : kInMemory)};
  made_[made] = cache;
  made_[made].rows = rows;
  made_[made].as = add_making_step("CACHE " + name, make_node(write, {rows}));
}

void Analyzer::uncache(const std::vector<std::string>& path, const ast::Statement& statement) {
  const Made meant = path.empty() ? Made() : made_for(path, statement);
  std::erase_if(made_, [&](const Made& made) {
    const bool is_meant =
        made.cached_by != nullptr && (path.empty() || (made.view == meant.view && made.table == meant.table));
    if (is_meant && made.as) uncached_.push_back(made.as->name);
    return is_meant;
  });
}

/// A cache that draws on a written table is filled again by the next statement that needs it.
void Analyzer::outdate_cache(const std::vector<std::string>& table) {
  const auto written = find_table(table);
  std::vector<std::string> outdated{written ? written->name : table.back()};
  for (Made& made : made_) {
    const auto is_read = [&](const std::string& name) { return reads_table(made.rows, name); };
    if (made.cached_by == nullptr || !made.as || std::ranges::none_of(outdated, is_read)) continue;
    outdated.push_back(made.as->name);
    uncached_.push_back(std::exchange(made.as, nullptr)->name);
  }
}

std::optional<Scope> Analyzer::read_made(const ast::Query* view, const CatalogTable* table) {
  for (std::size_t i = made_.size(); i-- > 0;) {
    if (made_[i].view != view || made_[i].table != table) continue;
    if (!made_[i].as) fill_cache(i);
    return scan(made_[i].as);
  }
  return std::nullopt;
}

}  // namespace joinsim::sql
