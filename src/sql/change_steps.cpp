#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// The queries that Delta and Iceberg run for a MERGE, UPDATE or DELETE. docs/lakehouse.md lists them.
namespace joinsim::sql {

class Analyzer::ChangeSteps {
 public:
  ChangeSteps(Analyzer& analyzer, const ast::Change& change, Block& block, std::string name)
      : analyzer_(analyzer),
        change_(change),
        block_(block),
        name_(std::move(name)),
        table_(analyzer.changed_table(change, block)),
        is_delta_(table_->format == "delta"),
        inserts_(change.acts(When::NotMatched)),
        takes_unmatched_(change.acts(When::NotMatchedBySource)) {}

  void add() {
    if (!is_lake_format(table_->format)) {
      analyzer_.fail(change_.target.span,
                     fmt::format("Spark cannot change the rows of {}, a {} table", table_->name, table_->format),
                     "Set its `format` to delta or iceberg");
    }
    const bool only_inserts = !change_.acts(When::Matched) && !takes_unmatched_;
    if (is_delta_ && change_.source && !only_inserts) keep_source();
    effect_ = std::make_shared<const RowChange>(effect(only_inserts));
    switch (effect_->method) {
      case Method::AddFiles: return add_write(new_rows(read({.of_source_alone = true})));
      case Method::DropFiles: return add_write(make_node(Empty{}), false);
      case Method::RewriteFiles: return rewrite_files();
      case Method::MarkRows: return is_delta_ ? mark_in_vectors() : mark_in_delete_files();
    }
  }

 private:
  using When = ast::Action::When;
  using Method = RowChange::Method;

  Pairs read(Reading reading) {
    if (kept_source_) {
      reading.source = scope_of(analyzer_.scan(kept_source_).plan, change_.source->name());
      if (source_hint_) reading.source->plan = make_node(Hint{*source_hint_}, {reading.source->plan});
    }
    return analyzer_.paired(change_, block_, reading);
  }

  /// Delta joins the source more than once, so it first keeps the columns that it needs (MergeIntoMaterializeSource).
  void keep_source() {
    const Pairs pairs = read({});
    Exprs used = pairs.tests;
    used.push_back(pairs.condition);
    for (const Exprs& values : pairs.values) used.insert(used.end(), values.begin(), values.end());
    const IdSet needed = ids_of(referenced(used));
    Attributes kept = pairs.of_source;
    std::erase_if(kept, [&](const Attribute& own) { return !needed.contains(own.id); });
    const NodePtr source =
        analyzer_.without_hints(analyzer_.hints_moved_to_joins(pairs.plan->child(Side::Right)), source_hint_);
    const Write write{.table = "source of " + table_->name, .format = std::string(kOnDisk), .hides_size = true};
    kept_source_ = analyzer_.add_making_step(name_ + ", keep source", make_node(write, {projected(kept, source)}));
  }

  /// The least join that holds every row which an action may take.
  [[nodiscard]] JoinType type_for_changes(bool with_inserts) const {
    if (takes_unmatched_) return with_inserts && inserts_ ? JoinType::FullOuter : JoinType::LeftOuter;
    return with_inserts && inserts_ ? JoinType::RightOuter : JoinType::Inner;
  }

  [[nodiscard]] NodePtr changed_rows(const Pairs& pairs) const {
    const auto changes = [](const ast::Action& action) { return action.when != When::NotMatched; };
    return filtered({comes_under(change_, pairs, changes)}, pairs.plan);
  }

  NodePtr new_rows(const Pairs& pairs, const Attributes& more = {}) {
    return analyzer_.rows_after(change_, pairs, false, more);
  }

  RowChange effect(bool only_inserts) {
    RowChange effect{table_->name, table_->merges_on_read ? Method::MarkRows : Method::RewriteFiles};
    if (inserts_) effect.inserted = analyzer_.finished(new_rows(read({.of_source_alone = true})));
    if (only_inserts) {
      effect.method = Method::AddFiles;
      return effect;
    }
    const Pairs pairs = read({.type = type_for_changes(false)});
    effect.found = effect.changed = analyzer_.finished(projected(pairs.own, changed_rows(pairs)));
    takes_whole_partitions_ = !change_.source && !has_subquery(pairs.condition) &&
                              reads_only(pairs.condition, ids_of(partition_columns(pairs.own)));
    if (takes_whole_partitions_ && change_.actions[0].deletes) effect.method = Method::DropFiles;
    // A file with a match is rewritten even if no WHEN takes the row, unless Delta has only WHEN MATCHED to test.
    if (effect.method == Method::RewriteFiles && change_.source && (!is_delta_ || inserts_ || takes_unmatched_)) {
      const Pairs matches = read({.type = takes_unmatched_ ? JoinType::LeftOuter : JoinType::LeftSemi});
      effect.found = analyzer_.finished(projected(matches.own, matches.plan));
    }
    return effect;
  }

  [[nodiscard]] Attributes partition_columns(const Attributes& output) const {
    Attributes found;
    for (const std::string& name : table_->partition_columns) {
      if (const auto own = std::ranges::find(output, name, &Attribute::name); own != output.end())
        found.push_back(*own);
    }
    return found;
  }

  NodePtr counted(const NodePtr& rows, const Attributes& keys, const Attribute& of) {
    const NamedExpr count = analyzer_.named(analyzer_.typed(Op::Count, {column(of)}, change_.target.span), "count");
    return make_node(Aggregate{keys, {count}, ++analyzer_.aggregates_}, {rows});
  }

  void find_files() {
    const std::string name = name_ + ", find files";
    if (!is_delta_ || !change_.source) {
      const Pairs pairs = read({.type = JoinType::LeftSemi});
      return analyzer_.add_step(name, analyzer_.distinct(projected({pairs.file}, pairs.plan)), false);
    }
    // Delta notes the files on the way, and counts each row's matches to refuse a row with two.
    const Pairs pairs = read({.type = type_for_changes(false), .source_first = true, .numbers_rows = true});
    const NodePtr matches = counted(pairs.plan, {pairs.row_number}, pairs.file);
    const Attribute count = matches->output.back();
    const ExprPtr is_repeated = predicate(Op::Greater, {column(count), literal(std::int64_t{1}, kLong)});
    analyzer_.add_step(name, counted(filtered({is_repeated}, matches), {}, count), false);
  }

  /// Spark need not look for a row with two matches if the only thing that can happen to it is to be deleted.
  [[nodiscard]] bool counts_matches() const {
    const auto is_matched = [](const ast::Action& action) { return action.when == When::Matched; };
    const auto first = std::ranges::find_if(change_.actions, is_matched);
    return !is_delta_ && first != change_.actions.end() && (first->condition || !first->deletes);
  }

  void rewrite_files() {
    const bool lists_files = is_delta_ ? takes_whole_partitions_ : takes_unmatched_ || !change_.condition;
    if (!lists_files) find_files();
    const bool is_full = inserts_ || (is_delta_ && takes_unmatched_);
    const Pairs pairs = read({.type = is_full ? JoinType::FullOuter : JoinType::LeftOuter,
                              .source_first = is_delta_,
                              .keeps_others = true,
                              .numbers_rows = counts_matches(),
                              .counts_matches = counts_matches(),
                              .found = effect_->found});
    add_write(analyzer_.rows_after(change_, pairs, true, is_delta_ ? Attributes() : Attributes{pairs.file}));
  }

  /// A MERGE writes its new rows before the vectors, and an UPDATE after them.
  void mark_in_vectors() {
    const bool writes_rows = !std::ranges::all_of(change_.actions, &ast::Action::deletes);
    const auto write_rows = [&] {
      if (writes_rows)
        add_write(new_rows(read({.type = type_for_changes(true), .source_first = true, .found = effect_->found})));
    };
    if (change_.source) {
      find_files();
      write_rows();
    }
    const Pairs marked = read(
        {.type = type_for_changes(false), .source_first = true, .found = change_.source ? effect_->found : nullptr});
    const Write vectors{.table = table_->name,
                        .format = table_->format,
                        .change = effect_,
                        .adds_rows = false,
                        .marks_rows = true,
                        .commits = !writes_rows};
    const NodePtr by_file = counted(changed_rows(marked), {marked.file}, marked.position);
    analyzer_.add_step(name_ + ", mark rows", make_node(vectors, {by_file}), false);
    if (!change_.source) write_rows();
  }

  void mark_in_delete_files() {
    const Pairs pairs =
        read({.type = type_for_changes(true), .numbers_rows = counts_matches(), .counts_matches = counts_matches()});
    if (!std::ranges::all_of(change_.actions, &ast::Action::deletes))
      return add_write(new_rows(pairs, {pairs.file, pairs.position}));
    Attributes marks = partition_columns(pairs.own);
    marks.insert(marks.end(), {pairs.file, pairs.position});
    add_write(projected(marks, changed_rows(pairs)), false);
  }

  /// Iceberg deals the rows out by partition, or else by the file that they came from. Delta does so only for a MERGE.
  NodePtr dealt_out(const NodePtr& rows, const Attributes& partitions, bool adds_rows) const {
    if (is_delta_) {
      if (partitions.empty() || !change_.source) return rows;
      return make_node(
          Exchange{{Partitioning::Scheme::Hash, columns(partitions)}, Exchange::Origin::RepartitionByColumn}, {rows});
    }
    if (!partitions.empty()) return rebalanced_for_iceberg(rows, partitions, !adds_rows);
    const auto file = std::ranges::find(rows->output, "_file", &Attribute::name);
    const bool follows_files = file != rows->output.end() && (!change_.source || table_->merges_on_read);
    return follows_files ? rebalanced_for_iceberg(rows, {*file}, !adds_rows) : rows;
  }

  void add_write(const NodePtr& rows, bool adds_rows = true) {
    const Write write{.table = table_->name,
                      .format = table_->format,
                      .partition_columns = partition_columns(rows->output),
                      .change = effect_,
                      .adds_rows = adds_rows,
                      .marks_rows = !is_delta_ && effect_->method == Method::MarkRows};
    analyzer_.add_step(name_ + (effect_->method == Method::DropFiles ? ", drop files" : ", write"),
                       make_node(write, {dealt_out(rows, write.partition_columns, adds_rows)}));
  }

  Analyzer& analyzer_;
  const ast::Change& change_;
  Block& block_;
  std::string name_;
  std::shared_ptr<const CatalogTable> table_, kept_source_;
  std::optional<Strategy> source_hint_;
  std::shared_ptr<const RowChange> effect_;
  bool is_delta_, inserts_, takes_unmatched_;
  bool takes_whole_partitions_ = false;
};

void Analyzer::add_change_steps(const ast::Change& change, Block& block, const std::string& name) {
  ChangeSteps(*this, change, block, name).add();
  outdate_cache(change.target.path);
}

}  // namespace joinsim::sql
