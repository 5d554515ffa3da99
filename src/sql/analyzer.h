#pragma once

#include <optional>
#include <set>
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
  bool is_placed = false;  // a qualifier has shown its table
};

/// One attempt at turning the syntax into a logical plan.
class Analyzer {
 public:
  Analyzer(std::string_view text, const Catalog& catalog, const Semantics& semantics,
           std::vector<AssumedColumn>& assumed)
      : text_(text), catalog_(catalog), semantics_(semantics), assumed_(assumed) {}

  Analysis run(const ast::Statement& statement);

  /// Whether it met a new undescribed column, or found out the type of one. Earlier stars and casts depend on those, so
  /// its result or error is void. It went on only to learn as much as it could before the next attempt.
  [[nodiscard]] bool has_learned() const { return has_learned_; }

 private:
  /// The WITH names in reach: the first `count` of a list, then those of the enclosing queries.
  struct CommonTables {
    const std::vector<ast::CommonTable>* list = nullptr;
    std::size_t count = 0;
    const CommonTables* outer = nullptr;
  };

  /// What surrounds a query.
  struct Surroundings {
    const CommonTables* common_tables = nullptr;
    const Scope* outer = nullptr;
    Exprs* correlated = nullptr;  // receives the conditions that read `outer`
  };

  /// The state of the SELECT being analysed.
  struct Block {
    const ast::Select* syntax = nullptr;
    const CommonTables* common_tables = nullptr;
    std::vector<NamedExpr> items;  // as far as they are resolved
    std::vector<Window> windows;
    std::set<const ast::Expression*> used_hint_names;
  };

  /// What an expression may hold, in the clause where it stands.
  struct Clause {
    const char* name;
    const Scope& scope;
    Block& block;
    bool allows_aggregates = false, allows_subqueries = false;
    bool prefers_aliases = false;
    std::span<const ExprPtr> groups;  // in HAVING, a grouping column comes even before an alias
    std::span<const Attribute> variables;  // of the lambdas round it, the innermost last
  };

  // analyze_query.cpp
  Scope query(const ast::Query& syntax, Surroundings around);
  Scope union_of(const ast::Query& syntax, const Surroundings& around);
  Scope select(const ast::Select& syntax, const std::vector<ast::OrderItem>& order_by, const Surroundings& around);
  ExprPtr over_items(const ExprPtr& key, Block& block);
  NodePtr where(const Scope& from, Block& block, const Surroundings& around);
  void select_items(Scope& from, Block& block, std::vector<OpenTable>& still_open);
  void expand_star(const ast::Expression& star, const Scope& from, Block& block, std::vector<OpenTable>& still_open);
  Exprs grouping(const Scope& from, Block& block);
  NodePtr aggregated(NodePtr input, const Exprs& groups, const std::vector<ExprPtr*>& uses, const ast::Select& syntax);
  NodePtr distinct(const NodePtr& input);
  std::vector<SortKey> sort_keys(const std::vector<ast::OrderItem>& items, const Clause& clause);
  NodePtr written(const ast::Target& target, const NodePtr& input);

  // analyze_from.cpp
  Scope relation(const ast::Relation& syntax, Block& block);
  Scope table(const ast::Relation& syntax, Block& block);
  Scope scan(const std::shared_ptr<const CatalogTable>& described);
  Scope renamed(Scope scope, const std::vector<std::string>& names, ast::Span span);
  Scope join(const ast::Relation& syntax, Block& block);
  Scope lateral_view(const ast::Relation& syntax, Block& block);

  [[nodiscard]] std::shared_ptr<const CatalogTable> find_table(const std::vector<std::string>& path) const;

  // analyze_expression.cpp
  ExprPtr resolve(const ast::Expression& syntax, const Clause& clause);
  ExprPtr resolve_or_position(const ast::Expression& syntax, const Clause& clause);
  ExprPtr condition(const ast::Expression& syntax, const Clause& clause);
  ExprPtr as_condition(const ExprPtr& expr, ast::Span span);
  ExprPtr name(const ast::Expression& syntax, const Clause& clause);
  Attribute find_column(const Scope& scope, const std::string& qualifier, const std::string& name, ast::Span span);
  [[nodiscard]] bool may_be_stand_in(const Scope& scope, const std::string& name) const;
  ExprPtr subquery(const ast::Expression& syntax, const Clause& clause);

  // analyze_call.cpp
  ExprPtr function(const ast::Expression& syntax, const Clause& clause);
  ExprPtr builtin_call(const Function& function, const ast::Expression& syntax, Exprs args);
  [[nodiscard]] const CatalogFunction* find_described(const std::string& name) const;
  ExprPtr user_call(const std::string& name, Exprs args);
  ExprPtr window(const ast::Expression& syntax, const ExprPtr& function, const Clause& clause);
  NodePtr generated(const ast::Expression& call, const std::vector<std::string>& names, bool outer,
                    const Clause& clause);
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
  bool has_learned_ = false;
  int relations_ = 0, aggregates_ = 0;
};

/// Stands for the elements of an array, or the values of a map, in what is learned about them.
ExprPtr any_element(const ExprPtr& collection);

/// The entry of explode() or its kin, if that is what the expression calls.
const Function* generator_named(const ast::Expression& syntax);

}  // namespace joinsim::sql
