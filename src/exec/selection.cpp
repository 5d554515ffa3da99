#include "exec/selection.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>

#include "core/random.h"

namespace joinsim::exec {

/// The rows that have passed so far. Until a test lists them, they are the `count` rows from `begin`.
struct Selection::Candidates {
  std::size_t begin, count;
  Row* rows;
  bool is_listed = false;

  /// `passes` takes a row, and its place among the candidates.
  template <typename Passes>
  void keep(Passes passes) {
    Row* __restrict const list = rows;
    const std::size_t size = count, first = begin;
    std::size_t kept = 0;
    if (is_listed) {
      for (std::size_t i = 0; i < size; ++i) {
        const Row row = list[kept] = list[i];
        kept += passes(row, i) ? 1 : 0;
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < size; ++i) {
        list[kept] = first + i;
        kept += passes(first + i, i) ? 1 : 0;
      }
    }
    count = kept, is_listed = true;
  }
};

namespace {

using Candidates = Selection::Candidates;
using RowTest = Selection::Test;

/// What comparisons with constants leave of a column that is stored as whole numbers.
struct Span {
  Int128 lowest = std::numeric_limits<std::int64_t>::min(), highest = std::numeric_limits<std::int64_t>::max();
};

/// False, with no change, unless the condition is such a comparison.
bool narrow_span(const Expr& condition, std::map<int, Span>& spans) {
  if (!condition.calls(Op::Equal) && !is_ordering(condition.op())) return false;
  const bool is_mirrored = condition.args[0]->is<Literal>();
  const Expr &read = *condition.args[is_mirrored ? 1 : 0], &constant = *condition.args[is_mirrored ? 0 : 1];
  if (!read.is<Attribute>() || !constant.is<Literal>() || is_null(constant.value()) || read.type != constant.type ||
      !read.type.has_fixed_width() || read.type.is_floating() || read.type.is_wide_decimal() || read.type == kBoolean)
    return false;
  const Int128 value =
      read.type.kind == Kind::Decimal ? std::get<Int128>(constant.value()) : std::get<std::int64_t>(constant.value());
  const Op op = is_mirrored ? mirrored(condition.op()) : condition.op();
  Span& span = spans[read.column().id];
  if (op != Op::Less && op != Op::LessOrEqual) span.lowest = std::max(span.lowest, value + (op == Op::Greater ? 1 : 0));
  if (op != Op::Greater && op != Op::GreaterOrEqual)
    span.highest = std::min(span.highest, value - (op == Op::Less ? 1 : 0));
  return true;
}

RowTest span_test(int id, Span span) {
  return {[id, span](const Relation& input, Candidates& candidates) {
    const Column& column = input.columns.at(id);
    const auto keep = [&, lowest = static_cast<std::uint64_t>(span.lowest),
                       width = static_cast<std::uint64_t>(span.highest - span.lowest)](const auto* values) {
      candidates.keep(
          [=](std::size_t row, std::size_t) { return static_cast<std::uint64_t>(values[row]) - lowest <= width; });
    };
    if (span.highest < span.lowest) return void(candidates.count = 0);
    data::width_of(column.type) == 4 ? keep(column.as<std::int32_t>()) : keep(column.as<std::int64_t>());
  }};
}

RowTest not_null_test(int id) {
  return {[id](const Relation& input, Candidates& candidates) {
    candidates.keep(
        [nulls = input.columns.at(id).null_flags()](std::size_t row, std::size_t) { return nulls[row] == 0; });
  }};
}

RowTest key_test(const KeyFilter& filter, const DataType& type) {
  const auto narrow = [filter](const Relation& input, Candidates& candidates) {
    const Column& column = input.columns.at(filter.id);
    data::with_storage(column.type, [&]<typename Stored>(Stored) {
      filter.keys->with_test([&](auto holds) {
        candidates.keep([holds, values = column.as<Stored>()](std::size_t row, std::size_t) {
          return holds(data::word_of(values[row]));
        });
      });
    });
  };
  return {narrow, type.has_fixed_width() ? 1.5 : 8, true, filter.keys};
}

bool may_fail(const Expr& part) {
  if (part.calls(Op::Like)) return !part.args[1]->is<Literal>();
  return !part.is<Attribute, Literal>() && !is_comparison(part.op()) &&
         !part.calls(Op::And, Op::Or, Op::Not, Op::IsNull, Op::IsNotNull, Op::In, Op::InSet);
}

RowTest evaluated_test(const ExprPtr& condition, const Evaluator& evaluator) {
  double cost = 0;
  for_each_part(condition, [&](const Expr& part) {
    cost += part.calls(Op::Like) ? 20 : part.type.has_fixed_width() ? 0.5 : 1.5;
  });
  const auto narrow = [condition, reads = referenced(condition), &evaluator](const Relation& input,
                                                                             Candidates& candidates) {
    std::array<Flag, kMorselRows> passing;
    const std::span<const Row> rows(candidates.rows, candidates.count);
    const Flag* const flags = passing.data();
    if (candidates.is_listed && !is_deterministic(condition)) {  // rand() draws by each row's own number.
      passing.fill(0);
      for (const Row row : rows) passing[row - rows[0]] = 1;
      evaluator.test(*condition, {input, rows[0], rows.back() + 1 - rows[0]}, passing.data());
      return candidates.keep(
          [flags, first = rows[0]](std::size_t row, std::size_t) { return flags[row - first] != 0; });
    }
    std::fill_n(passing.begin(), rows.size(), 1);
    if (candidates.is_listed) {
      Relation taken{rows.size(), {}};
      for (const Attribute& read : reads) taken.columns[read.id] = take(input.columns.at(read.id), rows);
      evaluator.test(*condition, {taken, 0, rows.size()}, passing.data());
    } else {
      evaluator.test(*condition, {input, candidates.begin, rows.size()}, passing.data());
    }
    candidates.keep([flags](std::size_t, std::size_t i) { return flags[i] != 0; });
  };
  return {narrow, cost, !contains(condition, may_fail)};
}

}  // namespace

Selection::Selection(Relation input, const Exprs& conditions, const KeyFilters& filters, const Evaluator& evaluator)
    : input_(std::move(input)) {
  for (const KeyFilter& filter : filters) tests_.push_back(key_test(filter, input_.columns.at(filter.id).type));
  std::map<int, Span> spans;
  IdSet not_null;
  const auto add_plain_tests = [&] {
    for (const auto& [id, span] : std::exchange(spans, {})) tests_.push_back(span_test(id, span)), not_null.insert(id);
    for (const int id : std::exchange(not_null, {})) {
      if (input_.columns.at(id).nulls) tests_.push_back(not_null_test(id));
    }
  };
  for (const ExprPtr& condition : conditions) {
    if (condition->calls(Op::IsNotNull) && condition->args[0]->is<Attribute>()) {
      not_null.insert(condition->args[0]->column().id);
    } else if (!condition->is<RuntimeFilter>() && !narrow_span(*condition, spans)) {
      Test test = evaluated_test(condition, evaluator);
      if (!test.can_move) add_plain_tests();
      tests_.push_back(std::move(test));
    }
  }
  add_plain_tests();
  order_tests();
}

void Selection::order_tests() {
  constexpr std::size_t kSampleRows = 512, kLeastSampledRows = 4 * kMorselRows;
  constexpr double kMostUsefulShare = 0.6;
  std::array<Row, kSampleRows> rows;
  for (Test& test : tests_) {
    if (!test.can_move || (input_.rows < kLeastSampledRows && !test.keys)) continue;
    Candidates sample{0, std::min(kSampleRows, input_.rows), rows.data(), true};
    for (std::size_t i = 0; i < sample.count; ++i)
      rows[i] = i * input_.rows / sample.count + scramble(i) % (input_.rows / sample.count);
    const auto drawn = static_cast<double>(sample.count);
    test.narrow(input_, sample);
    test.share = static_cast<double>(sample.count + 1) / (drawn + 1);
  }
  std::erase_if(tests_, [](const Test& test) { return test.keys && test.share > kMostUsefulShare; });
  for (auto first = tests_.begin(); first != tests_.end();) {
    const auto last = std::find_if(first, tests_.end(), [](const Test& test) { return !test.can_move; });
    std::stable_sort(first, last,
                     [](const Test& a, const Test& b) { return (1 - a.share) / a.cost > (1 - b.share) / b.cost; });
    first = last == tests_.end() ? last : last + 1;
  }
  for (const Test& test : tests_) {
    share_ *= test.share;
    if (test.keys) test.keys->is_applied = true;
  }
}

std::size_t Selection::list(std::size_t begin, std::size_t end, Row* rows) const {
  Candidates candidates{begin, end - begin, rows};
  for (const Test& test : tests_) {
    if (candidates.count > 0) test.narrow(input_, candidates);
  }
  return candidates.count;
}

Relation Selection::slice(std::size_t begin, std::size_t end, const IdSet& needed) const {
  const Array<Row> rows(tests_.empty() ? 0 : end - begin);
  Relation output{tests_.empty() ? end - begin : 0, {}};
  for (std::size_t first = begin; first < end && !tests_.empty(); first += kMorselRows)
    output.rows += list(first, std::min(end, first + kMorselRows), rows.data() + output.rows);
  for (const auto& [id, column] : input_.columns) {
    if (!needed.contains(id)) continue;
    Column& own = output.columns[id] =
        output.rows == end - begin ? column.slice(begin, output.rows) : take(column, rows.span().first(output.rows));
    own.drop_unused_nulls();
  }
  return output;
}

Relation Selection::all(const IdSet& needed) && {
  if (tests_.empty()) return std::exchange(input_, {}).only(needed);
  static_assert(kMorselRows <= 1 << 16);
  const Array<std::uint16_t> places(input_.rows);  // within each morsel, from its start on
  const auto offsets = offsets_of(data::pieces_in(input_.rows), [&](std::size_t morsel) {
    std::array<Row, kMorselRows> rows;
    const std::size_t begin = morsel * kMorselRows;
    const std::size_t count = list(begin, std::min(input_.rows, begin + kMorselRows), rows.data());
    std::transform(rows.begin(), rows.begin() + count, &places[begin], [](Row row) { return row % kMorselRows; });
    return count;
  });
  Relation output = std::exchange(input_, {}).only(needed);
  const auto list_places = [&](std::size_t morsel, Row* rows) {
    const auto own = places.span().subspan(morsel * kMorselRows, offsets[morsel + 1] - offsets[morsel]);
    std::ranges::transform(own, rows,
                           [begin = static_cast<Row>(morsel * kMorselRows)](Row place) { return begin + place; });
  };
  if (offsets.back() < output.rows) output = gather(std::move(output), {offsets, list_places});
  for (auto& [id, column] : output.columns) column.drop_unused_nulls();
  return output;
}

}  // namespace joinsim::exec
