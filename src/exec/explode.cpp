#include <fmt/format.h>

#include <algorithm>

#include "core/calendar.h"
#include "exec/operators.h"

namespace joinsim::exec {
namespace {

/// One row's sequence(start, stop, step). The step of dates is in days, unless it is an interval.
class Sequence {
 public:
  Sequence(const std::vector<Column>& args, std::size_t row, DataType type) : is_date_(type == kDate) {
    if (std::ranges::any_of(args, [&](const Column& arg) { return arg.is_null(row); })) return;
    const auto number = [&](std::size_t i) { return std::get<std::int64_t>(args[i].at(row)); };
    start_ = number(0);
    const std::int64_t stop = number(1);
    step_ = (stop < start_ ? -1 : 1) * (type == kTimestamp ? kMicrosPerDay : 1);
    if (args.size() > 2) {
      in_months_ = args[2].type.kind == Kind::MonthInterval;
      step_ = number(2) / (is_date_ && args[2].type.kind == Kind::Interval ? kMicrosPerDay : 1);
    }
    if (start_ != stop && (step_ == 0 || (stop < start_) != (step_ < 0))) {
      throw InputError("query",
                       fmt::format("sequence() never gets from {} to {}, so Spark fails", format_value(start_, type),
                                   format_value(stop, type)),
                       "Give it a step of the right sign");
    }
    const Int128 steps = start_ == stop || in_months_ ? 0 : (Int128{stop} - start_) / step_;
    size_ = static_cast<double>(steps + 1);
    while (in_months_ && start_ != stop && (step_ > 0 ? at(size()) <= stop : at(size()) >= stop)) ++size_;
    check_result_size(size_, 0);
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

  [[nodiscard]] std::int64_t at(std::size_t i) const {
    const Int128 distance = Int128{step_} * i;
    if (!in_months_) return static_cast<std::int64_t>(start_ + distance);
    const std::int64_t day = is_date_ ? start_ : day_of(start_);
    return start_ + (add_months(day, static_cast<std::int64_t>(distance)) - day) * (is_date_ ? 1 : kMicrosPerDay);
  }

 private:
  bool is_date_, in_months_ = false;
  std::int64_t start_ = 0, step_ = 1;
  double size_ = 0;
};

}  // namespace

Relation explode(const Relation& input, const Generate& generate, const IdSet& needed, const Evaluator& evaluator) {
  const bool is_array = generate.generator->op == Op::Array;
  const DataType type = generate.element.type;
  const std::vector<Column> args = evaluator.compute(generate.generator->args, input);
  const std::size_t least = generate.outer ? 1 : 0;
  const auto offsets = offsets_of(data::pieces_in(input.rows), [&](std::size_t morsel) {
    std::size_t rows = 0;
    for (std::size_t row = morsel * kMorselRows; row < std::min(input.rows, (morsel + 1) * kMorselRows); ++row) {
      rows += std::max(least, is_array ? args.size() : Sequence(args, row, type).size());
    }
    return rows;
  });
  const Relation kept = input.only(needed);
  check_result_size(static_cast<double>(offsets.back()), kept.row_bytes() + data::width_of(type) + sizeof(Row));
  const Array<Row> sources(offsets.back());
  Column elements = Column::make(type, sources.size(), true);
  const auto heaps = std::make_shared<std::vector<data::TextHeap>>(offsets.size());
  data::for_each_morsel(input.rows, [&](std::size_t begin, std::size_t end) {
    std::size_t at = offsets[begin / kMorselRows];
    for (std::size_t row = begin; row < end; ++row) {
      const auto emit = [&](const Value& element) {
        sources[at] = row;
        elements.set(at++, element, (*heaps)[begin / kMorselRows]);
      };
      const std::size_t first = at;
      if (is_array) {
        for (const Column& arg : args) emit(arg.at(row));
      } else {
        const Sequence sequence(args, row, type);
        for (std::size_t i = 0; i < sequence.size(); ++i) emit(sequence.at(i));
      }
      if (at < first + least) emit({});
    }
  });
  elements.texts = heaps;
  elements.drop_unused_nulls();
  Relation output = take(kept, sources.span());
  output.columns[generate.element.id] = elements;
  return output;
}

}  // namespace joinsim::exec
