#include "exec/join_output.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace joinsim::exec {
namespace {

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

  [[nodiscard]] std::size_t rows() const { return offsets_.back(); }
  [[nodiscard]] std::span<const std::size_t> offsets() const { return offsets_; }
  [[nodiscard]] bool has_unmatched_build_rows() const { return offsets_[first_unmatched_] < rows(); }
  [[nodiscard]] bool is_probe_side_whole() const {
    return offsets_[first_further_] == rows() && rows() == partners_.size();
  }

  void list(std::size_t piece, bool is_probe, Row* rows) const {
    const std::size_t size = offsets_[piece + 1] - offsets_[piece];
    if (piece < first_further_) return list_partners(piece, size, is_probe, rows);
    if (piece < first_unmatched_) {
      const PairBlock& block = further_[piece - first_further_];
      std::copy_n(is_probe ? block.probe() : block.build(), size, rows);
    } else if (is_probe) {
      std::fill_n(rows, size, kNoRow);
    } else {
      const auto flags = morsel_of(matched_, piece - first_unmatched_);
      list_rows(matched_.data(), 0, flags.data() - matched_.data(), flags.data() + flags.size() - matched_.data(),
                rows);
    }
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

  void list_partners(std::size_t morsel, std::size_t size, bool is_probe, Row* rows) const {
    const auto partners = morsel_of(partners_, morsel);
    auto row = static_cast<Row>(morsel * kMorselRows);
    if (size == partners.size())
      return is_probe ? std::iota(rows, rows + size, row) : void(std::ranges::copy(partners, rows));
    for (const Row partner : partners) {
      *rows = is_probe ? row++ : partner;
      rows += partner != kNoRow ? 1 : 0;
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

Relation joined_rows(OutputSide probe, OutputSide build, Matches& matches) {
  const Pieces pieces(probe, build, matches);
  if (matches.unlisted_pairs() > 0) return {pieces.rows() + matches.unlisted_pairs(), {}};
  const bool shares_probe = pieces.is_probe_side_whole();
  check_result_size(static_cast<double>(pieces.rows()),
                    (shares_probe ? 0 : probe.relation.row_bytes()) + build.relation.row_bytes());
  const auto rows_of = [&](Relation& side, bool is_probe, bool pads) {
    const auto list = [&](std::size_t piece, Row* rows) { pieces.list(piece, is_probe, rows); };
    return gather(std::move(side), {pieces.offsets(), list, pads});
  };
  Relation output = shares_probe ? probe.relation : rows_of(probe.relation, true, pieces.has_unmatched_build_rows());
  output.columns.merge(rows_of(build.relation, false, probe.is_preserved).columns);
  return output;
}

}  // namespace joinsim::exec
