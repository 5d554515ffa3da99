#include "data/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "core/murmur3.h"
#include "core/random.h"
#include "core/text.h"
#include "data/stored_table.h"

namespace joinsim::data {
namespace {

using scenario::Pattern;

constexpr int kLongestDerivation = 64;

/// Ranks from 1 to `count` with weight rank^-exponent, by rejection-inversion (Hörmann and Derflinger, 1996).
class Zipf {
 public:
  Zipf(double count, double exponent)
      : count_(count), exponent_(exponent), lowest_(area(1.5) - 1), highest_(area(count + 0.5)) {}

  /// The rank less one.
  [[nodiscard]] double draw(std::uint64_t stream, Row row) const {
    if (exponent_ == 0) return std::floor(random_unit(stream, row) * count_);
    for (std::uint64_t attempt = 0;; ++attempt) {
      const double height = lowest_ + random_unit(stream, row | attempt << 32) * (highest_ - lowest_);
      const double place = inverse_area(height);
      const double rank = std::clamp(std::round(place), 1.0, count_);
      if (rank == 1 || place >= rank || !(height < area(rank + 0.5) - std::pow(rank, -exponent_))) return rank - 1;
    }
  }

 private:
  [[nodiscard]] double area(double x) const {
    return exponent_ == 1 ? std::log(x) : std::expm1((1 - exponent_) * std::log(x)) / (1 - exponent_);
  }
  [[nodiscard]] double inverse_area(double y) const {
    return std::exp(exponent_ == 1 ? y : std::log1p(std::max(-1.0, y * (1 - exponent_))) / (1 - exponent_));
  }

  double count_, exponent_, lowest_, highest_;
};

bool is_whole(double number) { return number == std::floor(number) && std::abs(number) < 0x1p63; }

/// Computes one column's values for any rows.
class Generator {
 public:
  Generator(const scenario::Scenario& scenario, const scenario::Table& table, const scenario::Column& column,
            std::uint64_t seed, int depth = 0)
      : column_(column), rows_(whole_rows(table)), stream_(stream_of(seed, table, column.name)) {
    if (depth > kLongestDerivation) throw InputError(place(table), "it is derived from itself");
    if (table.has_real_rows()) {
      real_ = read_whole(*table.stored, {column.name}).columns[0];
    } else if (column.pattern == Pattern::After) {
      source_ = std::make_unique<Generator>(scenario, table, *table.find(column.after), seed, depth + 1);
    } else if (column.pattern == Pattern::Referenced) {
      follow_reference(scenario, table, seed, depth);
    } else if (column.pattern == Pattern::Collection) {
      const scenario::Table entries = entries_of(table, column);
      if (entries.rows > kMaxRows)
        throw InputError(place(table), "exec cannot hold so many entries", "Shrink it with --scale");
      for (const auto& part : column.parts)
        parts_.push_back(std::make_unique<Generator>(scenario, entries, part, seed, depth + 1));
    }
    double share = column.nulls;
    for (const auto& listed : column.values) share_ends_.push_back(share += listed.second);
  }

  [[nodiscard]] Column at(std::span<const Row> rows) const {
    Column out = Column::make(column_.type, rows.size(), true);
    std::fill_n(out.null_flags(), rows.size(), 0);
    const auto heap = std::make_shared<TextHeap>();
    if (!column_.type.has_fixed_width()) out.texts = heap;
    if (real_) {
      for (std::size_t i = 0; i < rows.size(); ++i) out.set(i, real_->at(rows[i]), *heap);
      return out;
    }
    parts_.empty() ? follow_pattern(rows, out, *heap) : collect_parts(rows, out, *heap);
    if (column_.nulls > 0 || !share_ends_.empty()) overlay_listed(rows, out, *heap);
    return out;
  }

 private:
  enum Purpose : std::uint64_t { kListed = 1, kPattern, kMatch };

  static std::uint64_t stream_of(std::uint64_t seed, const scenario::Table& table, const std::string& column) {
    return random_bits(random_bits(seed, murmur3::hash_bytes(lower(table.name), 0)),
                       murmur3::hash_bytes(lower(column), 0));
  }

  [[nodiscard]] std::string place(const scenario::Table& table) const {
    return fmt::format("tables.{}.columns.{}", table.name, column_.name);
  }

  /// The columns of one reference share their draws, so that together they name one row.
  void follow_reference(const scenario::Scenario& scenario, const scenario::Table& table, std::uint64_t seed,
                        int depth) {
    for (const auto& reference : table.references) {
      for (std::size_t i = 0; i < reference.columns.size(); ++i) {
        if (!same_name(reference.columns[i], column_.name)) continue;
        const scenario::Table& parent = *scenario.find(reference.table);
        source_ =
            std::make_unique<Generator>(scenario, parent, *parent.find(reference.table_columns[i]), seed, depth + 1);
        reference_stream_ = stream_of(seed, table, reference.columns[0]);
        match_ = source_->rows_ == 0 ? 0 : i == 0 ? reference.match : 1;
        for (const auto& name : reference.columns) reference_zipf_ = std::max(reference_zipf_, table.find(name)->zipf);
        return;
      }
    }
    throw InputError(place(table), "no entry in `references` names it");
  }

  void collect_parts(std::span<const Row> rows, const Column& out, TextHeap& heap) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto first = static_cast<Row>(rows[i] * column_.length);
      std::vector<Row> entries(static_cast<Row>((rows[i] + 1.0) * column_.length) - first);
      std::iota(entries.begin(), entries.end(), first);
      std::vector<Value> items(entries.size() * parts_.size());
      for (std::size_t part = 0; part < parts_.size(); ++part) {
        const Column values = parts_[part]->at(entries);
        for (std::size_t k = 0; k < entries.size(); ++k) items[k * parts_.size() + part] = values.at(k);
      }
      out.set(i, Nested(std::move(items)), heap);
    }
  }

  /// A number above every value of the pattern.
  [[nodiscard]] double upper_end() const {
    double end = std::max(column_.min, column_.max);
    switch (real_ ? Pattern::Continuous : column_.pattern) {
      case Pattern::Sequence:
        end = column_.min + std::ceil(rows_ / column_.repeat) * std::max(column_.step, 0.0);
        break;
      case Pattern::Drawn: end = column_.min + column_.distinct * std::max(column_.step, 0.0); break;
      case Pattern::After: end = source_->upper_end() + column_.by_max; break;
      case Pattern::Referenced: end = source_->upper_end() + source_->rows_; break;
      default: break;
    }
    for (const auto& listed : column_.values) {
      if (!column_.type.is_string()) end = std::max(end, to_number(listed.first, column_.type));
    }
    return std::ceil(end) + 1;
  }

  void follow_pattern(std::span<const Row> rows, const Column& out, TextHeap& heap) const {
    if (column_.pattern == Pattern::Referenced) return draw_references(rows, out, heap);
    if (column_.pattern == Pattern::After) return add_offsets(rows, out, heap);
    const Zipf ranks(std::max(std::floor(column_.distinct), 1.0), column_.zipf);
    const std::uint64_t stream = stream_ + kPattern;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      switch (column_.pattern) {
        case Pattern::Sequence: store_step(std::floor(rows[i] / column_.repeat), out, i, heap); break;
        case Pattern::Drawn: store_step(ranks.draw(stream, rows[i]), out, i, heap); break;
        case Pattern::RandomText: out.as<Text>()[i] = heap.add(random_text(random_bits(stream, rows[i]))); break;
        default: store_within_range(random_unit(stream, rows[i]), out, i, heap);
      }
    }
  }

  /// Integers are exact past 2^53, so that sparse 64-bit keys stay distinct.
  void store_step(double steps, const Column& out, std::size_t i, TextHeap& heap) const {
    const Kind kind = column_.type.kind;
    if (!has_whole_steps_ || (kind != Kind::Long && kind != Kind::Int && kind != Kind::String)) {
      return store_number(column_.min + steps * column_.step, out, i, heap);
    }
    const auto exact = [](double whole) { return Int128{static_cast<std::int64_t>(whole)}; };
    const auto number = static_cast<std::int64_t>(exact(column_.min) + exact(steps) * exact(column_.step));
    if (kind == Kind::Long) out.as<std::int64_t>()[i] = number;
    if (kind == Kind::Int) out.as<std::int32_t>()[i] = static_cast<std::int32_t>(number);
    if (kind == Kind::String) out.as<Text>()[i] = padded_text(number, heap);
  }

  Text padded_text(std::int64_t number, TextHeap& heap) const {
    std::array<char, 64> text;
    if (number < 0 || column_.width > std::ssize(text))
      return heap.add(fmt::format("{:0{}}", number, std::max(column_.width, 1)));
    const fmt::format_int digits(number);
    const std::size_t size = std::max<std::size_t>(digits.size(), column_.width);
    text.fill('0');
    std::copy_n(digits.data(), digits.size(), &text[size - digits.size()]);
    return heap.add({text.data(), size});
  }

  void store_within_range(double unit, const Column& out, std::size_t i, TextHeap& heap) const {
    const double number = column_.min + unit * (column_.max - column_.min);
    if (column_.type == kDouble) {
      out.as<double>()[i] = number;
    } else {
      store_number(column_.type.is_integer() || column_.type == kDate ? std::floor(number) : number, out, i, heap);
    }
  }

  void store_number(double number, const Column& out, std::size_t i, TextHeap& heap) const {
    if (column_.type == kBoolean) number = std::abs(std::fmod(number, 2));
    out.set(i, from_number(number, column_.type, column_.width), heap);
  }

  [[nodiscard]] std::string random_text(std::uint64_t stream) const {
    std::string text(column_.width, '0');
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < text.size(); ++i, bits >>= 4) {
      if (i % 16 == 0) bits = scramble(stream + i);
      text[i] = "0123456789abcdef"[bits & 15];
    }
    return text;
  }

  /// A value of the source column on this column's number line.
  [[nodiscard]] std::optional<double> source_number(const Column& source, std::size_t i) const {
    const std::optional<Value> value = source.type.is_string() && !source.is_null(i)
                                           ? parse_value(source.as<Text>()[i].view(), kDouble)
                                           : source.at(i);
    if (!value || is_null(*value)) return std::nullopt;
    const double number = to_number(*value, source.type);
    if (source.type == kDate && column_.type.kind == Kind::Timestamp) return number * kSecondsPerDay;
    return source.type.kind == Kind::Timestamp && column_.type == kDate ? std::floor(number / kSecondsPerDay) : number;
  }

  void add_offsets(std::span<const Row> rows, const Column& out, TextHeap& heap) const {
    const Column starts = source_->at(rows);
    const double spread = column_.by_max - column_.by_min;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double unit = random_unit(stream_ + kPattern, rows[i]);
      const double offset = column_.type.is_floating() ? unit * spread : std::floor(unit * (spread + 1));
      const auto start = source_number(starts, i);
      start ? store_number(*start + column_.by_min + offset, out, i, heap) : out.set(i, {}, heap);
    }
  }

  void draw_references(std::span<const Row> rows, const Column& out, TextHeap& heap) const {
    const Zipf ranks(std::max(source_->rows_, 1.0), reference_zipf_);
    std::vector<Row> parents(rows.size());
    std::ranges::transform(rows, parents.begin(),
                           [&](Row row) { return static_cast<Row>(ranks.draw(reference_stream_ + kPattern, row)); });
    const Column keys = match_ > 0 ? source_->at(parents) : Column();
    const double first_absent = source_->upper_end();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (random_unit(reference_stream_ + kMatch, rows[i]) >= match_) {
        const bool is_any_text = column_.type.is_string() && source_->real_;
        is_any_text ? out.set(i, fmt::format("absent-{}", parents[i]), heap)
                    : store_number(first_absent + parents[i], out, i, heap);
      } else if (keys.type == out.type) {
        out.set(i, keys.at(i), heap);
      } else {
        const auto number = source_number(keys, i);
        number ? store_number(*number, out, i, heap) : out.set(i, {}, heap);
      }
    }
  }

  void overlay_listed(std::span<const Row> rows, const Column& out, TextHeap& heap) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double unit = random_unit(stream_ + kListed, rows[i]);
      if (unit < column_.nulls) {
        out.set(i, {}, heap);
      } else if (const auto end = std::ranges::upper_bound(share_ends_, unit); end != share_ends_.end()) {
        out.set(i, column_.values[end - share_ends_.begin()].first, heap);
      }
    }
  }

  const scenario::Column& column_;
  double rows_;
  std::uint64_t stream_;
  bool has_whole_steps_ = is_whole(column_.min) && is_whole(column_.step);
  std::vector<double> share_ends_;  // of the listed values, accumulated on top of the NULLs' share
  std::optional<Column> real_;
  std::unique_ptr<Generator> source_;  // the column that this one comes after, or refers to
  std::vector<std::unique_ptr<Generator>> parts_;
  std::uint64_t reference_stream_ = 0;
  double match_ = 1, reference_zipf_ = 0;
};

}  // namespace

double whole_rows(const scenario::Table& table) { return std::round(table.rows); }

Bytes bytes_in_memory(const scenario::Table& table, const scenario::Column& column) {
  const bool has_long_texts = column.type.is_bytes() && column.width > static_cast<int>(Text::kInlineBytes);
  const std::size_t width = width_of(column.type) + (column.nulls > 0 ? 1 : 0) + (has_long_texts ? column.width : 0);
  Bytes bytes(whole_rows(table) * static_cast<double>(width));
  for (const auto& part : column.parts) bytes += bytes_in_memory(entries_of(table, column), part);
  return bytes;
}

Column generate(const scenario::Scenario& scenario, const scenario::Table& table, const scenario::Column& column,
                std::uint64_t seed) {
  if (whole_rows(table) > kMaxRows) {
    throw InputError("tables." + table.name,
                     fmt::format("exec holds at most {} rows in a table", format_count(kMaxRows)),
                     "Shrink it with --scale");
  }
  const Generator generator(scenario, table, column, seed);
  return assemble(column.type, static_cast<std::size_t>(whole_rows(table)), [&](std::size_t begin, std::size_t count) {
    std::vector<Row> rows(count);
    std::iota(rows.begin(), rows.end(), begin);
    return generator.at(rows);
  });
}

}  // namespace joinsim::data
