#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "exec/relation.h"

namespace joinsim::exec {

/// The candidates for one probe row: a stretch of a list of build rows, or with no list, of the row numbers themselves.
struct Run {
  Row begin, count;
};

/// A run this short is copied whole, with no branch on its length, so lists of rows have this many spare at their end.
inline constexpr Row kShortRun = 8;

inline Array<Row> make_row_list(std::size_t rows) {
  Array<Row> list(rows + kShortRun);
  list.shrink(rows);
  return list;
}

/// Pairs of a probe row and a build row.
struct PairBlock {
  Array<Row> rows{2 * kMorselRows};
  std::size_t count = 0;

  [[nodiscard]] Row* probe() const { return rows.data(); }
  [[nodiscard]] Row* build() const { return rows.data() + kMorselRows; }
};

/// What a join algorithm finds: each probe row's first partner, and the further pairs. Holding first partners by probe
/// row puts the output in the probe side's order whatever order they were found in, so that side's columns are copied
/// in sequence, or shared. It also answers every outer, semi and anti join.
class Matches {
 public:
  static constexpr std::size_t kLeastTasks = 16, kLeastTaskRows = 64;

  /// Moves the pairs that really match to the front, and returns how many.
  using Check = std::function<std::size_t(Row* probe, Row* build, std::size_t count)>;

  struct Wanted {
    bool first_only = false;
    Check check;  // empty if every candidate matches
    std::size_t output_row_bytes = 0;
    bool counts_only = false;          // nothing needs to know which rows the further pairs hold
    std::function<void()> on_runaway;  // called again and again once the pairs far outnumber the rows; may be empty
  };

  /// Takes the candidates of one task. No two tasks have a probe row in common.
  class Collector {
   public:
    /// At most kBatchRows probe rows, each at most once unless there is a check. It overwrites `runs`.
    void add(std::span<const Row> probe_rows, Run* runs, const Row* list);

   private:
    friend Matches;
    Collector(Matches& matches, std::vector<PairBlock>& further) : matches_(matches), further_(further) {}

    void add_certain(std::span<const Row> probe_rows, Run* runs, const Row* list);
    void add_until_matched(std::span<const Row> probe_rows, Run* runs, const Row* list);
    void propose(Row probe_row, Run run, const Row* list);
    void check_proposed();
    PairBlock& block_with_room();

    Matches& matches_;
    std::vector<PairBlock>& further_;
    std::array<Row, 2 * kBatchRows> proposed_probe_, proposed_build_;
    std::size_t proposed_ = 0;
  };

  Matches(std::size_t probe_rows, Wanted wanted);

  [[nodiscard]] bool has_check() const { return static_cast<bool>(wanted_.check); }

  /// Runs tasks in parallel. Their pairs are kept in the order of the tasks.
  void collect(std::size_t tasks, const std::function<void(std::size_t task, Collector&)>& run);

  /// Probe rows for one task: fewer than a morsel for a small input, whose rows may still have many candidates each.
  [[nodiscard]] std::size_t task_rows() const {
    return std::clamp(partners_.size() / kLeastTasks, kLeastTaskRows, kMorselRows);
  }

  /// Hands `probe` every probe row, in batches of consecutive rows.
  using BatchProbe = std::function<void(std::span<const Row> probe_rows, Collector&)>;
  void collect_in_order(const BatchProbe& probe, std::size_t most_task_rows = kMorselRows);

  /// In place of collecting, where there is no check and a probe row has one candidate at most: `find` writes the
  /// partner, or kNoRow, of each row of a batch.
  void assign(const std::function<void(std::size_t begin, std::size_t count, Row* partners)>& find);

  /// kNoRow for a probe row that matches nothing.
  [[nodiscard]] const Array<Row>& partners();
  [[nodiscard]] const std::vector<PairBlock>& further() const { return further_; }
  /// Further pairs that were only counted.
  [[nodiscard]] std::size_t unlisted_pairs() const { return wanted_.counts_only ? blocks_ * kMorselRows : 0; }

 private:
  Wanted wanted_;
  Array<Row> partners_;
  bool is_initialised_ = false;
  std::vector<PairBlock> further_;
  std::atomic<std::size_t> blocks_{0};  // that were filled
};

}  // namespace joinsim::exec
