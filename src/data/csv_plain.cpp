#include "data/csv_plain.h"

#include <chrono>
#include <limits>

#include "core/read_number.h"
#include "core/text.h"
#include "data/byte_masks.h"
#include "data/csv_cells.h"
#include "data/digits.h"

// Each reader here may look at the bytes after its text, which the grid's slack allows.
namespace joinsim::data {
namespace {

/// Takes off a minus sign, and says whether there was one.
[[gnu::always_inline]] inline bool take_minus(std::string_view& text) {
  const bool is_negative = text[0] == '-';
  text.remove_prefix(is_negative);
  return is_negative;
}

[[gnu::always_inline]] inline bool read_whole_part(std::string_view text, std::uint64_t& number) {
  return read_digits(text, number) && (text[0] != '0' || text.size() == 1);
}

template <typename Integer>
[[gnu::always_inline]] inline bool read_plain_integer(std::string_view text, Integer& number) {
  const std::uint64_t sign = -std::uint64_t{take_minus(text)};
  std::uint64_t size = 0;
  if (!read_whole_part(text, size) || size > std::uint64_t{std::numeric_limits<Integer>::max()}) return false;
  number = static_cast<Integer>((size ^ sign) - sign);
  return true;
}

/// A number with perhaps a point, and at most 18 digits.
struct PlainFraction {
  std::uint64_t digits = 0;
  std::size_t scale = 0;
  bool is_negative = false;

  [[gnu::always_inline]] bool read(std::string_view text) {
    constexpr std::size_t kLongest = 18;
    is_negative = take_minus(text);
    if (text.size() > kLongest) return false;
    const std::size_t point = std::countr_zero(top_bits(load_16_bytes(text.data()) == '.') | 1U << text.size());
    if (!read_whole_part({text.data(), point}, digits)) return false;
    if (point == text.size()) return true;
    scale = text.size() - point - 1;
    std::uint64_t fraction = 0;
    if (!read_digits({text.data() + point + 1, scale}, fraction)) return false;
    digits = digits * kPowersOfTen[scale] + fraction;
    return true;
  }
};

/// Such as a double with all of its 17 digits.
bool read_long_fraction(std::string_view text, double& number) {
  const auto [end, error] = fast_float::from_chars(text.data(), end_of(text), number, fast_float::fixed);
  return error == std::errc() && end == end_of(text) && is_typical({text}, kDouble);
}

/// The first ten bytes, as "2024-01-31".
[[gnu::always_inline]] inline bool read_iso_date(const char* text, std::int32_t& days) {
  namespace chrono = std::chrono;
  const std::uint64_t start = word_at(text), end = word_at(text + 2);
  std::uint64_t number = 0;
  if (text[4] != '-' || text[7] != '-' ||
      !read_digit_word((start & 0xFFFFFFFF) | (start >> 8 & 0xFFFF00000000) | (end & 0xFFFF000000000000), 8, number)) {
    return false;
  }
  const auto digits = static_cast<unsigned>(number);
  const chrono::year_month_day date{chrono::year(static_cast<int>(digits / 10000)), chrono::month(digits / 100 % 100),
                                    chrono::day(digits % 100)};
  days = static_cast<std::int32_t>(chrono::sys_days(date).time_since_epoch().count());
  return date.ok();
}

/// "2024-01-31 10:30:00", or with a "T", and perhaps a fraction of a second and a "Z".
bool read_iso_time(std::string_view text, const DataType& type, std::int64_t& instant) {
  constexpr std::size_t kToSeconds = 19, kFractionDigits = 6;
  const bool is_utc = text.ends_with('Z');
  text.remove_suffix(is_utc);
  std::int32_t days = 0;
  if (text.size() < kToSeconds || !read_iso_date(text.data(), days)) return false;
  if ((text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':') return false;
  const std::uint64_t word = word_at(text.data() + 11);
  std::uint64_t clock = 0, fraction = 0;
  if (!read_digit_word((word & 0xFFFF) | (word >> 8 & 0xFFFF0000) | (word >> 16 & 0xFFFF00000000), 6, clock))
    return false;
  const std::uint64_t hour = clock / 10000, minute = clock / 100 % 100, second = clock % 100;
  if (hour > 23 || minute > 59 || second > 59) return false;
  if (text.size() > kToSeconds) {
    const std::string_view rest = text.substr(kToSeconds + 1);
    if (text[kToSeconds] != '.' || rest.size() > kFractionDigits || !read_digits(rest, fraction)) return false;
    fraction *= kPowersOfTen[kFractionDigits - rest.size()];
  }
  instant = days * kMicrosPerDay +
            static_cast<std::int64_t>(((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + fraction);
  if (!is_utc || type.is_zoneless) instant = type.zone().to_instant(instant);
  return true;
}

class PlainCells {
 public:
  PlainCells(const RecordGrid& grid, std::size_t column, const CellTarget& target,
             const std::function<void(std::size_t, const Field&)>& store_other)
      : grid_(grid), column_(column), target_(target), store_other_(store_other) {}

  /// `read(text, quoted, value)` takes a field that is not empty, and says whether it was plain.
  template <typename Stored, typename Read>
  [[gnu::noinline]] void store(Read read) const {
    Stored* const values = target_.column.as<Stored>() + target_.first_row;
    Flag* const nulls = target_.column.null_flags() + target_.first_row;
    const bool keeps_empty = target_.column.type.is_string() && !grid_.dialect().quotes_all;
    std::fill_n(nulls, grid_.rows(), 0);
    grid_.for_each_field(column_, [=, this](std::size_t row, std::string_view text, bool quoted) {
      if (text.empty()) {
        values[row] = {};
        nulls[row] = !(keeps_empty && quoted);
      } else if (!read(text, quoted, values[row])) [[unlikely]] {
        leave(row, text, quoted);
      }
    });
  }

  void store_texts() const {
    store<Text>([&heap = target_.heap, is_ascii = grid_.is_ascii(), has_escapes = grid_.has_doubled_quotes()](
                    std::string_view text, bool quoted, Text& value) {
      if (text[0] == '\\' || (!is_ascii && !is_utf8(text))) return false;
      if (has_escapes && quoted && text.find('"') != std::string_view::npos) return false;
      value = heap.add_padded(text);
      return true;
    });
  }

  /// Dividing rounds only once while a double holds the digits exactly.
  void store_doubles() const {
    store<double>([&marks = target_.marks, this](std::string_view text, bool quoted, double& value) {
      PlainFraction number;
      if (!number.read(text) || number.digits >> std::numeric_limits<double>::digits != 0) [[unlikely]] {
        if (!read_long_fraction(text, value)) return false;
        see_marks(text, quoted);
        return true;
      }
      const double size = static_cast<double>(static_cast<std::int64_t>(number.digits)) /
                          static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[number.scale]));
      value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | std::uint64_t{number.is_negative} << 63);
      if (marks.may_learn_from_point(number.scale)) see_marks(text, quoted);
      return true;
    });
  }

  template <typename Stored>
  void store_decimals() const {
    const auto scale = static_cast<std::size_t>(target_.column.type.scale);
    store<Stored>([&marks = target_.marks, this, scale, limit = power_of_ten(target_.column.type.precision)](
                      std::string_view text, bool quoted, Stored& value) {
      PlainFraction number;
      if (!number.read(text) || scale - number.scale >= kPowersOfTen.size()) return false;
      const Int128 size = Int128{number.digits} * kPowersOfTen[scale - number.scale];
      value = static_cast<Stored>(number.is_negative ? -size : size);
      if (marks.may_learn_from_point(number.scale)) see_marks(text, quoted);
      return size < limit;
    });
  }

 private:
  [[gnu::noinline]] void leave(std::size_t row, std::string_view text, bool quoted) const {
    store_other_(target_.first_row + row, {text, quoted});
  }
  [[gnu::noinline]] void see_marks(std::string_view text, bool quoted) const {
    target_.marks.see({text, quoted}, grid_.dialect());
  }

  const RecordGrid& grid_;
  std::size_t column_;
  const CellTarget& target_;
  const std::function<void(std::size_t, const Field&)>& store_other_;
};

}  // namespace

void store_plain_cells(const RecordGrid& grid, std::size_t column, const CellTarget& target,
                       const std::function<void(std::size_t, const Field&)>& store_other) {
  const PlainCells cells(grid, column, target, store_other);
  const DataType& type = target.column.type;
  const auto integer = [](std::string_view text, bool, auto& value) { return read_plain_integer(text, value); };
  switch (type.kind) {
    case Kind::String: return cells.store_texts();
    case Kind::Int: return cells.store<std::int32_t>(integer);
    case Kind::Long: return cells.store<std::int64_t>(integer);
    case Kind::Double: return cells.store_doubles();
    case Kind::Decimal:
      return type.is_wide_decimal() ? cells.store_decimals<Int128>() : cells.store_decimals<std::int64_t>();
    case Kind::Date:
      return cells.store<std::int32_t>([](std::string_view text, bool, std::int32_t& days) {
        return text.size() == 10 && read_iso_date(text.data(), days);
      });
    case Kind::Timestamp:
      return cells.store<std::int64_t>(
          [&](std::string_view text, bool, std::int64_t& instant) { return read_iso_time(text, type, instant); });
    case Kind::Boolean:
      return cells.store<Flag>([](std::string_view text, bool, Flag& flag) {
        flag = text == "true" || text == "True";
        return flag != 0 || text == "false" || text == "False";
      });
    default:
      with_storage(type, [&]<typename Stored>(Stored) {
        cells.store<Stored>([](std::string_view, bool, Stored&) { return false; });
      });
  }
}

}  // namespace joinsim::data
