#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sql/analyze.h"
#include "sql/scope.h"

namespace joinsim::sql {

/// A column that the query names and no table describes.
struct AssumedColumn {
  TableColumn name;
  DataType type = kLong;
  std::set<std::vector<std::string>> typed_parts;  // those whose use has shown their type; the whole is the empty path
  bool is_placed = false;                          // a qualifier has shown its table
};

/// One attempt at turning the syntax into a logical plan.
class Analyzer {
 public:
  Analyzer(std::string_view text, const Catalog& catalog, const Semantics& semantics,
           std::vector<AssumedColumn>& assumed)
      : text_(text), catalog_(catalog), semantics_(semantics), assumed_(assumed) {}

  Analysis run(const ast::Statement& last);
  /// Adds the queries that Spark runs for the script to what another analyser found it to mean.
  void add_steps(Analysis& meaning);

  /// Whether it met a new undescribed column, or found out the type of one. Earlier stars and casts depend on those, so
  /// its result or error is void. It went on only to learn as much as it could before the next attempt.
  [[nodiscard]] bool has_learned() const { return has_learned_; }

 private:
  /// The query around the subquery that is being analysed.
  struct Enclosing {
    const Scope& scope;
    bool allows_aggregates = false;
    std::vector<NamedExpr> arguments;  // what each outer reference stands for there
    Enclosing* outer = nullptr;
  };

  /// The WITH names in reach: the first `count` of a list, then those of the enclosing queries.
  struct CommonTables {
    const std::vector<ast::CommonTable>* list = nullptr;
    std::size_t count = 0;
    const CommonTables* outer = nullptr;
    Enclosing* enclosing = nullptr;        // where the list stands
    std::function<NodePtr()> level_below;  // within a recursive one, the last in reach: what its own name stands for
  };

  struct Block;

  /// What surrounds a query.
  struct Surroundings {
    const CommonTables* common_tables = nullptr;
    Block* piped_into = nullptr;
  };

  /// A call with OVER. `call` may be of an aggregate, but it is not one of the SELECT's groups, as its arguments may
  /// be.
  struct WindowCall {
    ExprPtr call;
    Exprs args, partition_by;
    std::vector<SortKey> order_by;
    Attribute as;

    [[nodiscard]] Exprs inputs() const;
  };

  /// What an ast::Ordering asks for.
  struct Order {
    Exprs distribute_by;
    std::vector<SortKey> keys;
    bool is_global = true;

    std::vector<ExprPtr*> expressions();
    [[nodiscard]] NodePtr over(NodePtr plan) const;
  };

  /// The state of the SELECT being analysed.
  struct Block {
    const ast::Select* syntax = nullptr;
    const CommonTables* common_tables = nullptr;
    std::vector<NamedExpr> items;   // as far as they are resolved
    Block* piped_into = nullptr;    // its hints reach this one's tables
    std::vector<NamedExpr> shared;  // items that later ones read, and that must be computed only once
    std::vector<WindowCall> windows;
    std::vector<Generate> generators;
    NamedExpr time_window;
    std::set<const ast::Expression*> used_hint_names;
    std::map<std::string_view, ExprPtr> subqueries;  // by their text
  };

  /// What an expression may hold, in the clause where it stands.
  struct Clause {
    const char* name;
    const Scope& scope;
    Block& block;
    bool allows_aggregates = false;
    bool prefers_aliases = false;
    std::span<const ExprPtr> groups;       // in HAVING, a grouping column comes even before an alias
    std::span<const Attribute> variables;  // of the lambdas round it, the innermost last
    ExprPtr subject;                       // of the innermost ast::Expression::Form::About
  };

  /// A view or a table whose rows a step keeps for later ones.
  struct Made {
    const ast::Query* view = nullptr;
    const CatalogTable* table = nullptr;
    const ast::Statement* cached_by = nullptr;
    std::shared_ptr<const CatalogTable> as;  // null while a lazy cache waits for its first reader
    NodePtr rows;                            // with which a cache was last filled
  };

  /// How a change reads its table, and joins it to its source.
  struct Reading {
    JoinType type = JoinType::Inner;  // with the table on the left
    bool source_first = false;
    bool of_source_alone = false;  // the source's rows that have no match
    bool keeps_others = false;     // the rows that WHERE does not pass
    bool numbers_rows = false, counts_matches = false;
    NodePtr found;  // it reads only the files that hold these rows
    std::optional<Scope> source;
  };

  /// The rows of a changed table, each beside any row of the source that it matches.
  struct Pairs {
    NodePtr plan;
    Attributes own, of_source;
    Attribute file, position, row_number;
    ExprPtr condition;
    Exprs tests;                // for each action: whether a row comes under it, unless an earlier one takes the
                                // row. Null if none can.
    std::vector<Exprs> values;  // for each action and column
  };

  class ChangeSteps;

  // analyze_script.cpp
  NodePtr meaning_of(const ast::Statement& statement);
  NodePtr finished(const NodePtr& plan);
  void add_steps_of(const ast::Statement& statement);
  void add_step(std::string name, const NodePtr& plan, bool gives_result = true);
  std::shared_ptr<const CatalogTable> add_making_step(std::string name, const NodePtr& write);
  Made made_for(const std::vector<std::string>& path, const ast::Statement& statement);
  void fill_cache(std::size_t made);
  void uncache(const std::vector<std::string>& path, const ast::Statement& statement);
  void outdate_cache(const std::vector<std::string>& table);
  std::optional<Scope> read_made(const ast::Query* view, const CatalogTable* table);

  // analyze_change.cpp
  NodePtr table_after(const ast::Change& change, Block& block);
  std::shared_ptr<const CatalogTable> changed_table(const ast::Change& change, Block& block);
  Pairs paired(const ast::Change& change, Block& block, const Reading& reading);
  Scope changed_scan(const ast::Change& change, Block& block, const Reading& reading, Pairs& pairs);
  void join_source(const ast::Change& change, Block& block, const Reading& reading, const Scope& target,
                   const Scope& source, Pairs& pairs);
  Exprs assigned_values(const ast::Action& action, const Scope& target, const Scope& source, const Clause& clause,
                        const Attributes& own);
  void learn_copied_columns(const Attributes& own, const Scope& source);
  NodePtr rows_after(const ast::Change& change, const Pairs& pairs, bool keeps_unchanged, const Attributes& more = {});
  static ExprPtr comes_under(const ast::Change& change, const Pairs& pairs,
                             const std::function<bool(const ast::Action&)>& is_wanted);

  // change_steps.cpp
  void add_change_steps(const ast::Change& change, Block& block, const std::string& name);

  // analyze_query.cpp
  Scope query(const ast::Query& syntax, Surroundings around);
  Order order_of(const ast::Ordering& syntax, const Clause& clause);
  Value constant(const ast::Expression& syntax, const DataType& type, const char* place);
  double row_count(const ast::Expression& syntax, const char* place);

  // analyze_set_operation.cpp
  Scope set_operations(std::span<const ast::Term> terms, const Surroundings& around);
  std::vector<NodePtr> with_like_types(std::vector<NodePtr> inputs, ast::Span span);
  NodePtr union_of(std::vector<NodePtr> inputs, ast::Span span);
  NodePtr distinct(const NodePtr& input);
  NodePtr compared_sets(const NodePtr& left, const NodePtr& right, const ast::Term& term);
  NodePtr compared_bags(const NodePtr& left, const NodePtr& right, const ast::Term& term);

  // analyze_select.cpp
  Scope select(const ast::Select& syntax, const ast::Ordering& ordering, const Surroundings& around);
  NodePtr where(const Scope& from, Block& block);
  void select_items(const Scope& from, Block& block, std::vector<OpenTable>& still_open);
  ExprPtr aliased_value(NamedExpr& item, const Clause& clause);
  NodePtr computed(NodePtr plan, Block& block, const ExprPtr& having, const ExprPtr& qualify);
  void require_columns(const ExprPtr& expr, const IdSet& available, const Block& block) const;
  ExprPtr over_items(const ExprPtr& key, Block& block);

  // analyze_star.cpp
  std::vector<NamedExpr> star_items(const ast::Expression& star, const Clause& clause);
  void leave_out(std::vector<NamedExpr>& items, std::span<const std::string> path, ast::Span span);

  // analyze_grouping.cpp
  Exprs grouping(const Scope& from, Block& block);
  NodePtr aggregated(NodePtr input, const Exprs& groups, const std::vector<ast::GroupingSet>& sets,
                     const std::vector<ExprPtr*>& uses, ast::Span span);
  ExprPtr grouping_test(const Expr& call, const std::vector<NamedExpr>& keys, const Attribute& id, ast::Span span);
  NodePtr expanded(const NodePtr& input, const Attributes& keys, std::vector<std::vector<bool>> sets,
                   Aggregate& aggregate);
  ExprPtr only_where(const ExprPtr& aggregate, const ExprPtr& condition, ast::Span span);

  // analyze_window.cpp
  ExprPtr window(const ast::WindowSpec& written, const ExprPtr& function, const Clause& clause);
  [[nodiscard]] ast::WindowSpec spelt_out(const ast::WindowSpec& written, const ast::Select& select) const;
  std::optional<Frame> frame_of(const ast::WindowSpec& spec, const std::vector<SortKey>& order, const Clause& clause);
  NodePtr windowed(NodePtr plan, std::vector<WindowCall> calls);

  // analyze_time_window.cpp
  void add_time_window(Scope& from, Block& block);

  // analyze_from.cpp
  Scope relation(const ast::Relation& syntax, Block& block);
  Scope source(const ast::Relation& syntax, Block& block);
  Scope table(const ast::Relation& syntax, Block& block);
  Scope scan(const std::shared_ptr<const CatalogTable>& described);
  Scope renamed(Scope scope, const std::vector<std::string>& names, ast::Span span);
  NodePtr sampled(const NodePtr& plan, const ast::Sample& sample, ast::Span span);
  Scope join(const ast::Relation& syntax, Block& block);
  Scope lateral_view(const ast::Relation& syntax, Block& block);
  Scope script(const ast::Relation& syntax, Block& block);

  [[nodiscard]] std::shared_ptr<const CatalogTable> find_table(const std::vector<std::string>& path) const;

  // analyze_values.cpp
  NodePtr inline_table(const ast::Relation& syntax, Block& block);
  NodePtr table_function(const ast::Relation& syntax, Block& block);

  // analyze_pivot.cpp
  Scope pivot(const ast::Relation& syntax, Block& block);
  Scope unpivot(const ast::Relation& syntax, Block& block);
  Exprs row_of(const ast::Expression& syntax, std::size_t width, const Clause& clause);

  // analyze_recursion.cpp
  NodePtr recursion(const CommonTables& reach, ast::Span span);
  [[nodiscard]] NodePtr cut_short(const NodePtr& plan, double rows) const;
  NodePtr failing_on_rows(const NodePtr& level, const std::string& message, ast::Span span);

  // analyze_write.cpp
  NodePtr written(const ast::Target& target, const NodePtr& input);
  ExprPtr partition_value(const ast::Expression& transform, const Scope& scope);

  // analyze_expression.cpp
  ExprPtr resolve(const ast::Expression& syntax, const Clause& clause);
  ExprPtr operation(const ast::Expression& syntax, const Clause& clause);
  Exprs resolve_all(std::span<const ast::Expression> list, const Clause& clause);
  void check_size(const ExprPtr& expr, ast::Span span) const;
  ExprPtr resolve_or_position(const ast::Expression& syntax, const Clause& clause);
  ExprPtr condition(const ast::Expression& syntax, const Clause& clause);
  ExprPtr as_condition(const ExprPtr& expr, ast::Span span);
  ExprPtr file_metadata(const ast::Expression& syntax, const Scope& scope);
  ExprPtr name(const ast::Expression& syntax, const Clause& clause);
  Attribute find_column(const Scope& scope, const std::string& qualifier, const std::string& name, ast::Span span,
                        bool may_be_outer = false);
  [[nodiscard]] bool may_be_stand_in(const Scope& scope, const std::string& name) const;

  // analyze_subquery.cpp
  ExprPtr subquery(const ast::Expression& syntax, const Clause& clause);
  NodePtr compared_with(Exprs& values, const NodePtr& plan, ast::Span span);
  Scope right_of_join(const ast::Relation& join, const Scope& left, Block& block);
  Scope within(Enclosing& enclosing, const std::function<Scope()>& analyze, ast::Span span);
  /// Where a name is looked for after `level`, or null.
  [[nodiscard]] const Scope* scope_around(const Scope* level) const;
  [[nodiscard]] bool is_further_out(const std::string& qualifier) const;
  bool is_guessed_outside(const Scope& scope, const Attribute& found);
  ExprPtr with_outer_references(const ExprPtr& name);
  /// An aggregate of outer columns alone belongs to the outer query. Null for any other call.
  ExprPtr outer_aggregate(const ast::Expression& syntax, const Clause& clause);

  // analyze_call.cpp
  ExprPtr function(const ast::Expression& syntax, const Clause& clause);
  ExprPtr builtin_call(const Function& function, const ast::Expression& syntax, Exprs args);
  [[nodiscard]] const CatalogFunction* find_described(const std::string& name) const;
  ExprPtr user_call(const std::string& name, Exprs args);
  void add_clause_arguments(const std::string& name, const ast::Expression& syntax, const Clause& clause, Exprs& args);
  Generate generated(const ast::Expression& call, const std::vector<std::string>& names, bool outer,
                     const Clause& clause);
  ExprPtr typed(std::string_view function, Exprs args, ast::Span span);
  ExprPtr typed(Op op, Exprs args, ast::Span span);
  ExprPtr typed(Call call, Exprs args, ast::Span span);

  // analyze_lambda.cpp
  Exprs arguments(const Function* function, const ast::Expression& call, const Clause& clause);
  std::pair<Exprs, std::vector<std::string>> labelled_arguments(const Function* function, const ast::Expression& call,
                                                                const Clause& clause);
  Exprs in_order_of_parameters(const Function& function, const ast::Expression& call, const Exprs& args,
                               const std::vector<std::string>& labels);
  Exprs arguments_with_lambdas(const Function* function, const ast::Expression& call, const Clause& clause);
  ExprPtr lambda(const ast::Expression& syntax, const std::vector<DataType>& types, const Exprs& args,
                 const Clause& clause);

  // analyze_nested.cpp
  ExprPtr nested_name(const ast::Expression& syntax, const Clause& clause);
  [[nodiscard]] bool could_be_nested_column(const std::string& word, const Clause& clause) const;
  ExprPtr part_of(Op written, const ExprPtr& whole, const ExprPtr& key, ast::Span span);
  ExprPtr structure(const ast::Expression& call, const Clause& clause);
  [[nodiscard]] const TableColumn* origin_of_part(const ExprPtr& expr) const;
  void note_variables(const Attributes& variables, const Exprs& args);
  void note_elements(const Generate& generate);
  bool is_of_open_type(const ExprPtr& expr);
  void learn_type(const ExprPtr& maybe_assumed, const DataType& type);
  void learn_field(const ExprPtr& maybe_assumed, const std::string& name);

  // analyze_usage.cpp
  void learn_from(const Function& function, const Exprs& args);
  void learn_from_comparison(const ExprPtr& subject, const ExprPtr& other);
  void learn_from_set_operation(const Scope& first, const Scope& other);
  void learn_columns(const Scope& scope, const std::vector<std::string>& names);
  void note_deduplication(const Exprs& keys);
  [[nodiscard]] const TableColumn* origin_of(const ExprPtr& expr) const;
  AssumedColumn* assumption_behind(const ExprPtr& expr);

  // analyze_hints.cpp
  NodePtr with_named_hints(NodePtr plan, const std::string& name, Block& block);
  static void keep_hinted_columns(const Scope& from, const IdSet& available, Block& block);
  NodePtr with_block_hints(NodePtr plan, Block& block, const Scope& from, const std::vector<OpenTable>& still_open);
  NodePtr repartitioned(const NodePtr& plan, const ast::Expression& hint, Block& block,
                        const std::vector<OpenTable>& still_open);
  NodePtr without_hints(const NodePtr& plan, std::optional<Strategy>& outermost);
  NodePtr hints_moved_to_joins(const NodePtr& plan);

  Attribute new_attribute(std::string name, DataType type) {
    return {++result_.next_id, std::move(name), std::move(type)};
  }
  NamedExpr named(const ExprPtr& expr, const std::string& alias);
  [[noreturn]] void fail(ast::Span span, const std::string& problem, const std::string& fix = "") const;

  std::string_view text_;
  const Catalog& catalog_;
  const Semantics& semantics_;
  std::vector<AssumedColumn>& assumed_;
  Analysis result_;
  std::map<int, Exprs> ranked_within_;  // for the column of a rank, the keys of its window's partitions
  std::vector<std::pair<TableColumn, Attribute>> stand_ins_;  // for the columns first met in this attempt
  mutable std::set<TableColumn> part_origins_;
  std::map<int, const TableColumn*> variable_origins_;  // for the lambdas being analysed
  std::set<NodePtr> unfinished_series_;                 // each the union of its rows so far and an error
  Enclosing* enclosing_ = nullptr;
  const ast::Statement* statement_ = nullptr;  // whose steps are being added
  std::vector<Made> made_;
  std::vector<std::string> uncached_;
  bool has_learned_ = false;
  int relations_ = 0, selects_ = 0, aggregates_ = 0;
};

/// Stands for the elements of an array, or the values of a map, in what is learned about them.
ExprPtr any_element(const ExprPtr& collection);

/// The entry of explode() or its kin, if that is what the expression calls.
const Function* generator_named(const ast::Expression& syntax);

/// The item that computes `expr`, or null.
const NamedExpr* find_item(const std::vector<NamedExpr>& items, const ExprPtr& expr);

/// Rewrites top-down, and does not look inside a replacement. `rule` returns null to go on down.
ExprPtr replace_parts(const ExprPtr& expr, const ExprRule& rule);

/// The plan with more columns after its own.
NodePtr extended(const NodePtr& plan, const std::vector<NamedExpr>& items);

/// Whether the name in a FROM clause means that view, WITH name or created table.
bool is_named(const ast::CommonTable& common, const std::vector<std::string>& path);

/// The columns of both, side by side.
Scope side_by_side(Scope left, Scope right);

/// The rows as Iceberg asks for them to be dealt out before it writes them.
NodePtr rebalanced_for_iceberg(const NodePtr& rows, const Attributes& keys, bool are_deletes = false);

/// What a SELECT with no FROM reads.
NodePtr one_row();

}  // namespace joinsim::sql
