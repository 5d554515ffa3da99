#include "exec/matches.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace joinsim::exec {
namespace {

/// Finding this many takes a fraction of a second, or about as long as reading the rows did.
constexpr std::size_t kUsualPairs = 1 << 25, kUsualPairsPerRow = 8;

void write_pairs(Row probe_row, Run run, const Row* list, Row* probe, Row* build) {
  std::fill_n(probe, run.count, probe_row);
  list == nullptr ? std::iota(build, build + run.count, run.begin)
                  : void(std::copy_n(list + run.begin, run.count, build));
}

/// Writes pairs from `count` on, for runs from `first` on while they are short and there is room. Leaves out the first
/// `skipped` rows of each run. Returns the next run.
std::size_t write_short_runs(std::span<const Row> probe_rows, const Run* runs, std::size_t first, Row skipped,
                             const Row* list, std::span<Row> probe, Row* build, std::size_t& count) {
  std::size_t i = first, at = count;
  for (; i < probe_rows.size() && runs[i].count <= kShortRun && at + kShortRun <= probe.size(); ++i) {
    const Run run = runs[i];
    const Row left_out = std::min(run.count, skipped);
    std::array<Row, kShortRun> rows;
    rows.fill(probe_rows[i]);
    std::memcpy(&probe[at], rows.data(), sizeof rows);
    list == nullptr ? std::iota(rows.begin(), rows.end(), run.begin + left_out)
                    : void(std::memcpy(rows.data(), list + run.begin + left_out, sizeof rows));
    std::memcpy(build + at, rows.data(), sizeof rows);
    at += run.count - left_out;
  }
  count = at;
  return i;
}

Run take_front(Run& run, std::size_t most) {
  const Run front{run.begin, static_cast<Row>(std::min<std::size_t>(run.count, most))};
  run = {run.begin + front.count, run.count - front.count};
  return front;
}

}  // namespace

void Matches::Collector::add(std::span<const Row> probe_rows, Run* runs, const Row* list) {
  if (!matches_.has_check()) return add_certain(probe_rows, runs, list);
  if (matches_.wanted_.first_only) return add_until_matched(probe_rows, runs, list);
  for (std::size_t i = 0;; ++i) {
    i = write_short_runs(probe_rows, runs, i, 0, list, proposed_probe_, proposed_build_.data(), proposed_);
    if (proposed_ + kShortRun > proposed_probe_.size()) check_proposed();
    if (i == probe_rows.size()) return;
    propose(probe_rows[i], runs[i], list);
  }
}

void Matches::Collector::add_certain(std::span<const Row> probe_rows, Run* runs, const Row* list) {
  Row* const partners = matches_.partners_.data();
  Row longest = 0;
  for (std::size_t i = 0; i < probe_rows.size(); ++i) {
    const Run run = runs[i];
    const Row missing = -static_cast<Row>(run.count == 0);
    partners[probe_rows[i]] = (list == nullptr ? run.begin : list[run.begin & ~missing]) | missing;
    longest = std::max(longest, run.count);
  }
  if (longest <= 1 || matches_.wanted_.first_only) return;
  for (std::size_t i = 0; i < probe_rows.size(); ++i) {
    PairBlock& open = block_with_room();
    i = write_short_runs(probe_rows, runs, i, 1, list, {open.probe(), kMorselRows}, open.build(), open.count);
    if (i == probe_rows.size()) return;
    for (take_front(runs[i], 1); runs[i].count > 0;) {
      PairBlock& block = block_with_room();
      const Run part = take_front(runs[i], kMorselRows - block.count);
      write_pairs(probe_rows[i], part, list, block.probe() + block.count, block.build() + block.count);
      block.count += part.count;
    }
  }
}

/// Tries ever longer stretches of candidates for the rows that have no partner yet.
void Matches::Collector::add_until_matched(std::span<const Row> probe_rows, Run* runs, const Row* list) {
  bool any_left = true;
  for (std::size_t stretch = 1; any_left; stretch *= 4) {
    any_left = false;
    for (std::size_t i = 0; i < probe_rows.size(); ++i) {
      if (runs[i].count == 0 || matches_.partners_[probe_rows[i]] != kNoRow) continue;
      propose(probe_rows[i], take_front(runs[i], stretch), list);
      any_left = any_left || runs[i].count > 0;
    }
    check_proposed();
  }
}

void Matches::Collector::propose(Row probe_row, Run run, const Row* list) {
  while (run.count > 0) {
    const Run part = take_front(run, proposed_probe_.size() - proposed_);
    write_pairs(probe_row, part, list, &proposed_probe_[proposed_], &proposed_build_[proposed_]);
    proposed_ += part.count;
    if (proposed_ == proposed_probe_.size()) check_proposed();
  }
}

void Matches::Collector::check_proposed() {
  if (proposed_ == 0) return;
  const std::size_t passed = matches_.wanted_.check(proposed_probe_.data(), proposed_build_.data(), proposed_);
  proposed_ = 0;
  Row* const partners = matches_.partners_.data();
  std::size_t further = 0;
  for (std::size_t i = 0; i < passed; ++i) {
    const Row probe_row = proposed_probe_[i], build_row = proposed_build_[i], earlier = partners[probe_row];
    partners[probe_row] = std::min(earlier, build_row | -static_cast<Row>(earlier != kNoRow));
    proposed_probe_[further] = probe_row;
    proposed_build_[further] = build_row;
    further += earlier != kNoRow ? 1 : 0;
  }
  for (std::size_t done = 0; done < further && !matches_.wanted_.first_only;) {
    PairBlock& block = block_with_room();
    const std::size_t count = std::min(further - done, kMorselRows - block.count);
    std::copy_n(&proposed_probe_[done], count, block.probe() + block.count);
    std::copy_n(&proposed_build_[done], count, block.build() + block.count);
    block.count += count;
    done += count;
  }
}

PairBlock& Matches::Collector::block_with_room() {
  if (!further_.empty() && further_.back().count < kMorselRows) return further_.back();
  if (further_.empty()) return further_.emplace_back();
  const std::size_t pairs = ++matches_.blocks_ * kMorselRows;
  if (matches_.wanted_.on_runaway && pairs > kUsualPairs + kUsualPairsPerRow * matches_.partners_.size())
    matches_.wanted_.on_runaway();
  check_result_size(static_cast<double>(pairs), matches_.wanted_.output_row_bytes);
  if (!matches_.wanted_.counts_only) return further_.emplace_back();
  further_.back().count = 0;
  return further_.back();
}

Matches::Matches(std::size_t probe_rows, Wanted wanted) : wanted_(std::move(wanted)), partners_(probe_rows) {}

const Array<Row>& Matches::partners() {
  if (!is_initialised_)
    assign([](std::size_t, std::size_t count, Row* partners) { std::fill_n(partners, count, kNoRow); });
  return partners_;
}

void Matches::assign(const std::function<void(std::size_t, std::size_t, Row*)>& find) {
  data::for_each_morsel(partners_.size(), [&](std::size_t begin, std::size_t end) {
    data::for_each_batch(begin, end,
                         [&](std::size_t first, std::size_t count) { find(first, count, &partners_[first]); });
  });
  is_initialised_ = true;
}

void Matches::collect(std::size_t tasks, const std::function<void(std::size_t, Collector&)>& run) {
  std::ignore = partners();
  std::vector<std::vector<PairBlock>> found(tasks);
  data::parallel_for(tasks, [&](std::size_t task) {
    Collector collector(*this, found[task]);
    run(task, collector);
    collector.check_proposed();
  });
  for (auto& blocks : found) std::ranges::move(blocks, std::back_inserter(further_));
}

void Matches::collect_in_order(const BatchProbe& probe, std::size_t most_task_rows) {
  const std::size_t task_rows = std::min(this->task_rows(), most_task_rows);
  is_initialised_ = true;  // Each batch clears its own rows, while they are in the cache.
  collect(data::pieces_in(partners_.size(), task_rows), [&](std::size_t task, Collector& collector) {
    std::array<Row, kBatchRows> rows;
    const std::size_t end = std::min(partners_.size(), (task + 1) * task_rows);
    data::for_each_batch(task * task_rows, end, [&](std::size_t first, std::size_t count) {
      std::fill_n(&partners_[first], count, kNoRow);
      std::iota(rows.begin(), rows.begin() + count, static_cast<Row>(first));
      probe({rows.data(), count}, collector);
    });
  });
}

}  // namespace joinsim::exec
