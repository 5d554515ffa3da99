#include "exec/join_output.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace joinsim::exec {
namespace {

using RowBuffer = std::array<Row, kMorselRows>;

/// The output in pieces of at most a morsel each, which threads count and then fill independently.
class Pieces {
 public:
  Pieces(const OutputSide& probe, const OutputSide& build, Matches& matches)
      : partners_(matches.partners()),
        further_(matches.further()),
        keeps_unmatched_(probe.is_preserved),
        first_further_(data::pieces_in(partners_.size())),
        first_unmatched_(first_further_ + further_.size()) {
    if (build.is_preserved) matched_ = matched_build_rows(matches, build.relation.rows);
    offsets_ =
        offsets_of(first_unmatched_ + data::pieces_in(matched_.size()), [&](std::size_t i) { return size_of(i); });
  }

  [[nodiscard]] std::size_t count() const { return offsets_.size() - 1; }
  [[nodiscard]] std::size_t rows() const { return offsets_.back(); }
  [[nodiscard]] std::size_t offset(std::size_t piece) const { return offsets_[piece]; }
  [[nodiscard]] bool has_unmatched_build_rows() const { return offsets_[first_unmatched_] < rows(); }
  [[nodiscard]] bool is_probe_side_whole() const {
    return offsets_[first_further_] == rows() && rows() == partners_.size();
  }

  void list(std::size_t piece, Row* probe, Row* build) const {
    const std::size_t size = offsets_[piece + 1] - offsets_[piece];
    if (piece < first_further_) return list_partners(piece, size, probe, build);
    if (piece < first_unmatched_) {
      std::copy_n(further_[piece - first_further_].probe(), size, probe);
      std::copy_n(further_[piece - first_further_].build(), size, build);
      return;
    }
    const auto flags = morsel_of(matched_, piece - first_unmatched_);
    list_rows(matched_.data(), 0, flags.data() - matched_.data(), flags.data() + flags.size() - matched_.data(), build);
    std::fill_n(probe, size, kNoRow);
  }

 private:
  template <typename Item>
  static std::span<Item> morsel_of(const Array<Item>& items, std::size_t morsel) {
    return items.span().subspan(morsel * kMorselRows, std::min(kMorselRows, items.size() - morsel * kMorselRows));
  }

  [[nodiscard]] std::size_t size_of(std::size_t piece) const {
    if (piece >= first_unmatched_) return std::ranges::count(morsel_of(matched_, piece - first_unmatched_), 0);
    if (piece >= first_further_) return further_[piece - first_further_].count;
    const auto partners = morsel_of(partners_, piece);
    if (keeps_unmatched_) return partners.size();
    return std::accumulate(partners.begin(), partners.end(), Row{0},
                           [](Row sum, Row row) { return sum + (row != kNoRow); });
  }

  void list_partners(std::size_t morsel, std::size_t size, Row* probe, Row* build) const {
    const auto partners = morsel_of(partners_, morsel);
    auto row = static_cast<Row>(morsel * kMorselRows);
    if (size == partners.size()) {
      std::iota(probe, probe + size, row);
      std::ranges::copy(partners, build);
      return;
    }
    std::size_t listed = 0;
    for (const Row partner : partners) {
      probe[listed] = row++;
      build[listed] = partner;
      listed += partner != kNoRow ? 1 : 0;
    }
  }

  const Array<Row>& partners_;
  const std::vector<PairBlock>& further_;
  bool keeps_unmatched_;
  std::size_t first_further_, first_unmatched_;
  Array<Flag> matched_;  // by build row, if that side is preserved
  std::vector<std::size_t> offsets_;
};

}  // namespace

/// Unmatched probe rows mark a spare flag at the end. Looking first spares the threads from sharing written lines.
Array<Flag> matched_build_rows(Matches& matches, std::size_t build_rows) {
  Array<Flag> matched(build_rows + 1);
  std::ranges::fill(matched, 0);
  const auto mark = [build_rows, flags = matched.data()](std::span<const Row> rows) {
    for (const Row row : rows) {
      const std::atomic_ref flag(flags[std::min<std::size_t>(row, build_rows)]);
      if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
    }
  };
  const std::span<const Row> partners = matches.partners().span();
  data::for_each_morsel(partners.size(),
                        [&](std::size_t begin, std::size_t end) { mark(partners.subspan(begin, end - begin)); });
  const std::vector<PairBlock>& further = matches.further();
  data::parallel_for(further.size(), [&](std::size_t i) { mark({further[i].build(), further[i].count}); });
  matched.shrink(build_rows);
  return matched;
}

Relation joined_rows(const OutputSide& probe, const OutputSide& build, Matches& matches) {
  const Pieces pieces(probe, build, matches);
  if (matches.unlisted_pairs() > 0) return {pieces.rows() + matches.unlisted_pairs(), {}};
  const bool shares_probe = pieces.is_probe_side_whole();
  const Relation copied = shares_probe ? Relation() : probe.relation;
  check_result_size(static_cast<double>(pieces.rows()), copied.row_bytes() + build.relation.row_bytes());
  Gather probe_rows(copied, pieces.rows(), pieces.has_unmatched_build_rows());
  Gather build_rows(build.relation, pieces.rows(), probe.is_preserved);
  const bool has_work = !copied.columns.empty() || !build.relation.columns.empty();
  data::parallel_for(has_work ? pieces.count() : 0, [&](std::size_t piece) {
    RowBuffer from_probe, from_build;
    const std::size_t at = pieces.offset(piece), size = pieces.offset(piece + 1) - at;
    pieces.list(piece, from_probe.data(), from_build.data());
    probe_rows.copy(at, {from_probe.data(), size});
    build_rows.copy(at, {from_build.data(), size});
  });
  Relation output = shares_probe ? probe.relation : std::move(probe_rows).finish();
  output.columns.merge(std::move(build_rows).finish().columns);
  return output;
}

}  // namespace joinsim::exec
