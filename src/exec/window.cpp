#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "exec/frames.h"
#include "exec/kernels.h"
#include "exec/keys.h"
#include "exec/operators.h"
#include "exec/totals.h"

namespace joinsim::exec {
namespace {

/// One call over the rows of a window, in their order.
struct WindowCall {
  const Expr& call;
  const WindowRows& rows;
  std::vector<Column> args;
  bool is_ordered, ansi;

  [[nodiscard]] std::size_t size() const { return rows.partitions.size(); }

  /// An argument that is the same in every row.
  [[nodiscard]] std::int64_t constant(std::size_t i, std::int64_t if_missing) const {
    return i < args.size() && !args[i].is_null(0) ? std::get<std::int64_t>(args[i].at(0)) : if_missing;
  }

  [[nodiscard]] std::int64_t positive_constant(std::size_t i) const {
    if (constant(i, 1) > 0) return constant(i, 1);
    throw InputError("query", std::string(call.function()->name()) + "() needs a number above 0");
  }

  /// The NULL marks of the first argument, if argument `i` says to ignore NULLs.
  [[nodiscard]] const Flag* ignored(std::size_t i) const {
    return constant(i, 0) != 0 ? args[0].null_flags() : nullptr;
  }
};

/// The rows that are not skipped, so that any stretch of them is found at once.
class CountedRows {
 public:
  CountedRows(std::size_t rows, const Flag* skipped) : before_(rows + 1), list_(rows) {
    Row count = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      list_[before_[row] = count] = row;
      count += skipped == nullptr || skipped[row] == 0 ? 1 : 0;
    }
    before_[rows] = count;
  }

  [[nodiscard]] std::span<const Row> within(Extent extent) const {
    return {list_.data() + before_[extent.begin], list_.data() + before_[extent.end]};
  }

  /// From 1 at the start, or from -1 at the end. It is kNoRow if there are too few.
  [[nodiscard]] Row nth(Extent extent, std::int64_t n) const {
    const auto rows = within(extent);
    return std::abs(n) > std::ssize(rows) ? kNoRow : rows[n > 0 ? n - 1 : std::ssize(rows) + n];
  }

 private:
  Array<Row> before_, list_;
};

template <typename Stored, typename At>
Column tabulated(const DataType& type, std::size_t size, At at) {
  Column out = Column::make(type, size);
  for (Row i = 0; i < size; ++i) out.as<Stored>()[i] = static_cast<Stored>(at(i));
  return out;
}

/// The value in row `row_at(i)`, or NULL where that is kNoRow.
template <typename RowAt>
Column picked(const Column& values, std::size_t size, RowAt row_at) {
  const auto offsets =
      offsets_of(data::pieces_in(size), [&](std::size_t i) { return std::min(kMorselRows, size - i * kMorselRows); });
  const auto list = [&](std::size_t piece, Row* rows) {
    for (std::size_t i = offsets[piece]; i < offsets[piece + 1]; ++i) *rows++ = row_at(static_cast<Row>(i));
  };
  Column out = gather({values.size, {{0, values}}}, {offsets, list, true}).columns.at(0);
  out.drop_unused_nulls();
  return out;
}

Column row_numbers(const WindowCall& w) {
  return tabulated<std::int32_t>(kInt, w.size(), [&](Row row) { return row - w.rows.partitions[row].begin + 1; });
}

Row rows_ahead(const WindowRows& rows, Row row) { return rows.peers[row].begin - rows.partitions[row].begin; }

Column ranks(const WindowCall& w) {
  return tabulated<std::int32_t>(kInt, w.size(), [&](Row row) { return rows_ahead(w.rows, row) + 1; });
}

Column dense_ranks(const WindowCall& w) {
  return tabulated<std::int32_t>(kInt, w.size(), [&, rank = 0](Row row) mutable {
    return rank = row == w.rows.partitions[row].begin ? 1 : rank + (row == w.rows.peers[row].begin ? 1 : 0);
  });
}

Column percent_ranks(const WindowCall& w) {
  return tabulated<double>(kDouble, w.size(), [&](Row row) {
    return rows_ahead(w.rows, row) / std::max(w.rows.partitions[row].size() - 1.0, 1.0);
  });
}

Column cumulative_shares(const WindowCall& w) {
  return tabulated<double>(kDouble, w.size(), [&](Row row) {
    return static_cast<double>(rows_ahead(w.rows, row) + w.rows.peers[row].size()) / w.rows.partitions[row].size();
  });
}

/// The first tiles have one row more.
Column tiles(const WindowCall& w) {
  return tabulated<std::int32_t>(kInt, w.size(), [&, count = w.positive_constant(0)](Row row) {
    const Extent partition = w.rows.partitions[row];
    const std::int64_t place = row - partition.begin, least = partition.size() / count,
                       larger = partition.size() % count;
    return 1 + (place < larger * (least + 1) ? place / (least + 1) : (place - larger) / least);
  });
}

template <int kSign>
Column neighbours(const WindowCall& w) {
  const CountedRows counted(w.size(), w.ignored(3));
  const auto source = [&, step = kSign * w.constant(1, 1)](Row row) {
    const Extent partition = w.rows.partitions[row];
    if (step == 0) return row;
    return counted.nth(step > 0 ? Extent{row + 1, partition.end} : Extent{partition.begin, row}, step);
  };
  Column found = picked(w.args[0], w.size(), source);
  if (w.args.size() < 3) return found;
  const Column is_found = tabulated<Flag>(kBoolean, w.size(), [&](Row row) { return source(row) != kNoRow; });
  return *apply_kernel(Op::Case, w.call.type, {is_found, found, w.args[2]});
}

// The rest give a value for each frame.
using FrameList = std::span<const Extent>;

Column nth_values(const WindowCall& w, FrameList frames, std::int64_t n, const Flag* skipped) {
  const CountedRows counted(w.size(), skipped);
  return picked(w.args[0], frames.size(), [&](Row i) { return counted.nth(frames[i], n); });
}

Column nth_in_frames(const WindowCall& w, FrameList frames) {
  return nth_values(w, frames, w.positive_constant(1), w.ignored(2));
}

template <int kN>
Column end_of_frames(const WindowCall& w, FrameList frames) {
  return nth_values(w, frames, kN, w.ignored(1));
}

Column counts_without(const Flag* skipped, const WindowCall& w, FrameList frames) {
  const CountedRows counted(w.size(), skipped);
  return tabulated<std::int64_t>(kLong, frames.size(), [&](Row i) { return counted.within(frames[i]).size(); });
}

Column frame_counts(const WindowCall& w, FrameList frames) {
  return counts_without(reinterpret_cast<const Flag*>(rows_with_nulls(w.call, w.args).get()), w, frames);
}

Column true_counts(const WindowCall& w, FrameList frames) {
  const Column& tests = w.args[0];
  const auto fails = [&](Row row) { return tests.is_null(row) || tests.as<Flag>()[row] == 0; };
  return counts_without(tabulated<Flag>(kBoolean, w.size(), fails).as<Flag>(), w, frames);
}

/// Each frame's state, in time that grows with the rows alone. Nothing is ever taken out of a state, which would spoil
/// sums of doubles: a frame is one of a stack of suffixes, and the rows that came since. A short frame, and one that
/// only grows, add their rows one by one as Spark does, and so round as it does.
template <typename State, typename StateOf, typename Merge>
Array<State> fold_frames(FrameList frames, const Column& values, StateOf state_of, Merge merge) {
  constexpr Row kShortFrame = 64;
  const auto add_rows = [&](State& state, Row begin, Row end) {
    for (; begin < end; ++begin) {
      if (!values.is_null(begin)) merge(state, state_of(begin));
    }
  };
  Array<State> states(frames.size()), suffixes;
  State recent{};
  Row middle = 0, last = 0;  // `recent` holds the rows between these, and the suffixes end at `middle`
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Extent frame = frames[i];
    State& state = states[i] = State{};
    const bool slides = frame.begin != middle && frame.begin < last;
    if (frame.size() == 0 || (slides && frame.size() <= kShortFrame && values.type.is_floating())) {
      add_rows(state, frame.begin, frame.end);
      continue;
    }
    if (frame.begin > middle) {
      middle = last = std::max(last, frame.begin), recent = State{};
      suffixes = Array<State>(middle - frame.begin);
      for (Row length = 1; length <= suffixes.size(); ++length) {
        add_rows(suffixes[length - 1] = State{}, middle - length, middle - length + 1);
        if (length > 1) merge(suffixes[length - 1], suffixes[length - 2]);
      }
    }
    add_rows(recent, std::exchange(last, frame.end), frame.end);
    if (frame.begin < middle) state = suffixes[middle - frame.begin - 1];
    merge(state, recent);
  }
  return states;
}

Column frame_totals(const WindowCall& w, FrameList frames) {
  const Column& values = w.args[0];
  const auto add = [](auto& sum, const auto& more) { sum.add(more); };
  if (values.type.is_floating()) {
    const auto one = [&](Row row) { return FloatingSum{values.as<double>()[row], 0, 1}; };
    const auto sums = fold_frames<FloatingSum>(frames, values, one, add);
    for (FloatingSum& sum : sums) sum.lost = w.is_ordered ? 0 : sum.lost;  // The order fixes Spark's rounding.
    return totals_of(w.call, sums.span());
  }
  return with_digits(values, [&](const auto* digits) {
    const auto one = [&](Row row) { return ExactSum{digits[row], 1}; };
    return totals_of(w.call, fold_frames<ExactSum>(frames, values, one, add).span(), w.ansi);
  });
}

/// The first argument where the last is least or greatest. Of the rows that tie, the last wins.
template <int kSign>
Column frame_extremes(const WindowCall& w, FrameList frames) {
  struct Best {
    Row row = kNoRow;
  };
  const Column& ranked = w.args.back();
  const auto merge = [&](Best& best, Best later) {
    if (later.row != kNoRow && (best.row == kNoRow || kSign * compare_values(ranked, later.row, best.row) >= 0))
      best = later;
  };
  const auto best = fold_frames<Best>(
      frames, ranked, [](Row row) { return Best{row}; }, merge);
  return picked(w.args[0], frames.size(), [&](Row i) { return best[i].row; });
}

/// The sum of squared distances from the mean.
struct Spread {
  double count = 0, mean = 0, squares = 0;

  void add(const Spread& more) {
    if (more.count == 0) return;
    if (count == 0 && more.count > 1) return void(*this = more);
    const double step = more.mean - mean, share = step / (count + more.count);
    squares += more.squares + (more.count == 1 ? step * (step - share) : step * share * count * more.count);
    mean += share * more.count, count += more.count;
  }
};

/// `kLost` is the degrees of freedom that a sample loses.
template <int kLost, bool kIsRoot>
Column frame_spreads(const WindowCall& w, FrameList frames) {
  const auto spreads = fold_frames<Spread>(
      frames, w.args[0],
      [&](Row row) {
        return Spread{1, w.args[0].as<double>()[row]};
      },
      [](Spread& spread, const Spread& more) { spread.add(more); });
  return column_of_values(kDouble, frames.size(), [&](std::size_t i) {
    if (spreads[i].count <= kLost) return Value();
    const double variance = spreads[i].squares / (spreads[i].count - kLost);
    return Value(kIsRoot ? std::sqrt(variance) : variance);
  });
}

Column evaluated_by_frame(const WindowCall& w, FrameList frames) {
  const CountedRows counted(w.size(), reinterpret_cast<const Flag*>(rows_with_nulls(w.call, w.args).get()));
  return column_of_values(w.call.type, frames.size(), [&](std::size_t i) {
    return evaluated_on(counted.within(frames[i]), w.call, w.args, w.ansi);
  });
}

template <Column (*kOfFrames)(const WindowCall&, FrameList)>
Column framed(const WindowCall& w) {
  const Frames frames = frames_of(w.call.as<Call>()->frame.value_or(Frame{true, {}, std::int64_t{0}}), w.rows);
  return take(kOfFrames(w, frames.distinct.span()), frames.of_row.span());
}

struct WindowWay {
  std::string_view name;
  Column (*compute)(const WindowCall&);
};

constexpr auto kWindowWays = std::to_array<WindowWay>({
    {"row_number", row_numbers},
    {"rank", ranks},
    {"dense_rank", dense_ranks},
    {"percent_rank", percent_ranks},
    {"cume_dist", cumulative_shares},
    {"ntile", tiles},
    {"lag", neighbours<-1>},
    {"lead", neighbours<1>},
    {"nth_value", framed<nth_in_frames>},
    {"first", framed<end_of_frames<1>>},
    {"any_value", framed<end_of_frames<1>>},
    {"last", framed<end_of_frames<-1>>},
    {"count", framed<frame_counts>},
    {"count_if", framed<true_counts>},
    {"sum", framed<frame_totals>},
    {"avg", framed<frame_totals>},
    {"min", framed<frame_extremes<-1>>},
    {"min_by", framed<frame_extremes<-1>>},
    {"bool_and", framed<frame_extremes<-1>>},
    {"max", framed<frame_extremes<1>>},
    {"max_by", framed<frame_extremes<1>>},
    {"bool_or", framed<frame_extremes<1>>},
    {"variance", framed<frame_spreads<1, false>>},
    {"var_pop", framed<frame_spreads<0, false>>},
    {"stddev", framed<frame_spreads<1, true>>},
    {"stddev_pop", framed<frame_spreads<0, true>>},
});

const WindowWay* way_of(const Expr& call) {
  const auto way = std::ranges::find(kWindowWays, call.function()->name(), &WindowWay::name);
  return way == kWindowWays.end() ? nullptr : &*way;
}

}  // namespace

bool is_known_to_windows(const Expr& call) { return call.calls_kind(FunctionKind::Window) && way_of(call) != nullptr; }

Relation over_window(Relation input, const Window& op, const IdSet& needed, const Evaluator& evaluator) {
  std::vector<SortKey> order;
  order.reserve(op.partition_by.size() + op.order_by.size());
  for (const ExprPtr& key : op.partition_by) order.push_back({key});
  order.insert(order.end(), op.order_by.begin(), op.order_by.end());
  // The keys become columns, under ids that no query has, so that each is computed once.
  IdSet kept = needed;
  for (const NamedExpr& item : op.functions) add_references(item.expr, kept);
  int id = 0;
  for (SortKey& key : order) {
    input.columns[--id] = evaluator.compute(key.expr, input);
    key.expr = column({id, "", key.expr->type});
    kept.insert(id);
  }
  input = first_in_order(input, order, data::kMaxRows, kept, evaluator);

  std::vector<Column> keys;
  keys.reserve(order.size());
  for (const SortKey& key : order) keys.push_back(evaluator.compute(key.expr, input));
  WindowRows rows{equal_neighbours({keys.begin(), keys.begin() + std::ssize(op.partition_by)}, input.rows)};
  rows.peers = op.order_by.empty() ? rows.partitions : equal_neighbours(keys, input.rows);
  if (!op.order_by.empty()) rows.key = keys[op.partition_by.size()], rows.ascending = op.order_by[0].ascending;
  for (const NamedExpr& item : op.functions) {
    if (!needed.contains(item.as.id)) continue;
    const WindowCall w{*item.expr, rows, evaluator.compute(item.expr->args, input), !op.order_by.empty(),
                       evaluator.ansi()};
    const WindowWay* const way = way_of(w.call);
    input.columns[item.as.id] = input.rows == 0  ? Column::make(item.as.type, 0)
                                : way != nullptr ? way->compute(w)
                                                 : framed<evaluated_by_frame>(w);
  }
  return input.only(needed);
}

}  // namespace joinsim::exec
