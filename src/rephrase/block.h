#pragma once

#include <optional>
#include <string>
#include <vector>

#include "prepare/select_text.h"
#include "rephrase/syntax.h"

namespace joinsim::rephrase {

class Statement;
using prepare::TextEdit;
using Edits = std::vector<TextEdit>;

/// A table or subquery in FROM.
struct Source {
  const ast::Relation* syntax = nullptr;
  Attributes output;  // known only if it takes part in a join

  [[nodiscard]] std::string name() const { return syntax->name(); }
};

/// A column of a source, and the place where the text names it. USING gives it no place.
struct Use {
  const Source* source = nullptr;
  Attribute column;
  const ast::Expression* syntax = nullptr;
  bool is_qualified = false;

  /// With its source's name in front.
  [[nodiscard]] std::string qualified() const;
  [[nodiscard]] bool is_whole_column() const { return syntax->path.size() == (is_qualified ? 2U : 1U); }
};

/// One of the conditions between the ANDs of an ON or a WHERE.
struct Test {
  const ast::Expression* syntax = nullptr;
  const ast::Relation* join = nullptr;  // null in WHERE
};

/// Between plain columns of two sources.
struct Equality {
  Use left, right;
  const ast::Relation* join = nullptr;      // null in WHERE
  const ast::Expression* syntax = nullptr;  // null for USING
};

/// One SELECT, with its names traced to the tables of its FROM.
class Block {
 public:
  /// `ordering` is the one that sorts this SELECT alone, if there is one.
  Block(const Statement& statement, const ast::Select& select, const ast::Ordering* ordering);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  [[nodiscard]] const Statement& statement() const { return statement_; }
  [[nodiscard]] const ast::Select& select() const { return select_; }
  /// Whether all below is the whole truth: it has no pipe, lateral view, pivot or the like.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<const ast::Relation*>& joins() const { return joins_; }
  [[nodiscard]] const std::vector<Test>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<Equality>& equalities() const { return equalities_; }
  [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }
  /// What is computed after WHERE: the list, GROUP BY, HAVING, windows and the order.
  [[nodiscard]] const Written& results() const { return results_; }

  /// Null for a join.
  [[nodiscard]] const Source* source_at(const ast::Relation& relation) const;
  [[nodiscard]] std::vector<Use> uses_in(const ast::Expression& expression) const;
  /// Whether it reads that source and nothing else.
  [[nodiscard]] bool reads_just(const ast::Expression& expression, const Source& source) const;
  /// Whether the source's columns are read only within these, and by no `*`.
  [[nodiscard]] bool is_read_only_in(const Source& source, const Written& places) const;
  /// The tests of a join, or of WHERE, that read just that source.
  [[nodiscard]] Written tests_of(const Source& source, const ast::Relation* join) const;

  [[nodiscard]] Written results_where(bool (*test)(const ast::Expression&)) const;
  [[nodiscard]] bool has_star() const;
  [[nodiscard]] bool has_subquery() const;
  [[nodiscard]] bool is_sorted() const { return is_sorted_; }
  [[nodiscard]] bool is_grouped() const;
  [[nodiscard]] bool is_row_by_row() const;
  /// Whether no join pads it, or only tests it for a match.
  [[nodiscard]] bool is_driven_by(const ast::Relation& relation) const;

  /// The source as `(SELECT list FROM source rest) name`.
  [[nodiscard]] TextEdit wrapped(const Source& source, const std::string& list, const std::string& rest = "") const;
  /// WHERE, less some of its tests.
  [[nodiscard]] Edits where_without(const Written& removed) const;
  /// Keeps added columns from each `*` that would show them. They belong to `source`, or else to a new one.
  [[nodiscard]] Edits hiding(const std::vector<std::string>& columns, const Source* source) const;
  /// Adds aliases, so that the items that `edits` change keep their names.
  void keep_names(Edits& edits) const;

 private:
  void add_relation(const ast::Relation& relation);
  void add_join(const ast::Relation& join);
  void add_tests(const ast::Expression& condition, const ast::Relation* join, const std::vector<const Source*>& scope);
  void add_results(const ast::Ordering* ordering);
  void add_uses(const ast::Expression& expression, const std::vector<const Source*>& scope);
  /// The sources whose columns come out of a relation.
  [[nodiscard]] std::vector<const Source*> shown_by(const ast::Relation& relation) const;

  const Statement& statement_;
  const ast::Select& select_;
  bool is_plain_, is_sorted_;
  std::vector<Source> sources_;
  std::vector<const ast::Relation*> joins_;
  std::vector<Test> tests_;
  std::vector<Equality> equalities_;
  std::vector<Use> uses_;
  Written results_;
};

}  // namespace joinsim::rephrase
