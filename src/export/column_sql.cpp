#include "export/column_sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/murmur3.h"
#include "core/text.h"

namespace joinsim::exporting {
namespace {

using scenario::Column;
using scenario::Pattern;
using scenario::Table;

constexpr std::size_t kLongestExpression = 4 << 20;

std::string real_sql(double number) { return fmt::format("{}D", number); }

std::string whole_sql(double number) { return fmt::format("{}L", std::get<std::int64_t>(from_number(number, kLong))); }

std::string cast_sql(const std::string& sql, DataType type) {
  return fmt::format("CAST({} AS {})", sql, to_string(type));
}

std::string value_sql(const Value& value, DataType type) {
  return cast_sql(is_null(value) ? "NULL" : quote_string(format_value(value, type)), type);
}

/// From 0 to below `count`, given a draw from [0, 1).
std::string uniform_rank(const std::string& unit, double count) {
  return fmt::format("CAST({} * {} AS bigint)", unit, real_sql(count));
}

/// The first ranks get their exact weights. Beyond them, the area under x^-exponent is close enough to invert.
std::string zipf_rank(const std::string& unit, double count, double exponent) {
  const int exact = static_cast<int>(std::min(count, 8.0));
  const double rise = std::abs(1 - exponent) < 1e-6 ? 1e-6 : 1 - exponent;
  const double tail_start = std::pow(exact + 0.5, rise), tail = (std::pow(count + 0.5, rise) - tail_start) / rise;
  double head = 0, below = 0;
  for (int rank = 1; rank <= exact; ++rank) head += std::pow(rank, -exponent);
  std::string sql = "CASE";
  for (int rank = 1; rank <= exact; ++rank) {
    below += std::pow(rank, -exponent);
    sql += fmt::format(" WHEN {} < {} THEN {}L", unit, real_sql(below / (head + tail)), rank - 1);
  }
  return sql + fmt::format(" ELSE least({}, CAST(pow({} + {} * {}, {}) - 0.5D AS bigint)) END", whole_sql(count - 1),
                           real_sql(tail_start - head * rise), real_sql((head + tail) * rise), unit,
                           real_sql(1 / rise));
}

std::string drawn_rank(const std::string& unit, double count, double zipf) {
  return zipf > 0 ? zipf_rank(unit, count, zipf) : uniform_rank(unit, count);
}

/// A place on the column's number line as a value of its type.
std::string typed_sql(const std::string& number, const Column& column) {
  switch (column.type.kind) {
    case Kind::Date: return fmt::format("date_from_unix_date({})", cast_sql(number, kInt));
    case Kind::Timestamp:
      if (column.type.is_zoneless)
        return fmt::format("TIMESTAMP_NTZ '1970-01-01' + INTERVAL '1' SECOND * ({})", number);
      return fmt::format("timestamp_micros(CAST(({}) * 1000000 AS bigint))", number);
    case Kind::String:
      if (column.width <= 1) return cast_sql(cast_sql(number, kLong), kString);
      if (column.min >= 0 && 2 * column.max < std::pow(10.0, column.width)) {
        return fmt::format("lpad({}, {}, '0')", cast_sql(cast_sql(number, kLong), kString), column.width);
      }
      return fmt::format("format_string('%0{}d', {})", column.width, cast_sql(number, kLong));
    default: return cast_sql(number, column.type);
  }
}

/// `steps` steps from `start`, in integers where that is exact.
std::string stepped_sql(double start, const std::string& steps, const Column& column) {
  const auto show = start == std::floor(start) && column.step == std::floor(column.step) ? whole_sql : real_sql;
  return typed_sql(fmt::format("{} + {}{}", show(start), steps, column.step == 1 ? "" : " * " + show(column.step)),
                   column);
}

/// One row of one table, whose number is the SQL expression `number`.
class RowSql {
 public:
  RowSql(const scenario::Scenario& scenario, const Table& table, std::string number)
      : scenario_(scenario), table_(table), number_(std::move(number)) {}

  [[nodiscard]] std::string value(const Column& column) const {
    std::string sql = table_.data ? given_value(column) : with_listed_values(column);
    if (sql.size() > kLongestExpression) {
      throw InputError(fmt::format("tables.{}.columns.{}", table_.name, column.name),
                       "it derives from too many other values to write as SQL", "Describe it with `distinct` instead");
    }
    return sql;
  }

 private:
  [[nodiscard]] std::string bits(const std::string& stream, const std::string& more = "") const {
    const std::int32_t salt = murmur3::hash_bytes(lower(table_.name + "." + stream), 0);
    return fmt::format("xxhash64({}, {}{})", salt, number_, more);
  }

  /// Uniform in [0, 1).
  [[nodiscard]] std::string unit(const std::string& stream) const {
    return fmt::format("shiftrightunsigned({}, 11) * {}", bits(stream), real_sql(0x1p-53));
  }

  [[nodiscard]] std::string given_value(const Column& column) const {
    const std::size_t place = &column - table_.columns.data();
    const auto cell = [&](const std::vector<Value>& row) { return value_sql(row[place], column.type); };
    return fmt::format("get(array({}), {})", joined(*table_.data, ", ", cell), cast_sql(number_, kInt));
  }

  [[nodiscard]] std::string with_listed_values(const Column& column) const {
    if (column.nulls == 0 && column.values.empty()) return by_pattern(column);
    const std::string draw = unit(column.name + " listed");
    double share = column.nulls;
    std::string sql = share > 0 ? fmt::format("CASE WHEN {} < {} THEN NULL", draw, real_sql(share)) : "CASE";
    for (const auto& [listed, its_share] : column.values) {
      share += its_share;
      sql += fmt::format(" WHEN {} < {} THEN {}", draw, real_sql(share), value_sql(listed, column.type));
    }
    const bool ends_on_a_value = column.pattern_share() == 0 && !column.values.empty();
    return fmt::format("{} ELSE {} END", sql,
                       ends_on_a_value ? value_sql(column.values.back().first, column.type) : by_pattern(column));
  }

  [[nodiscard]] std::string by_pattern(const Column& column) const {
    switch (column.pattern) {
      case Pattern::Sequence:
        return stepped_sql(column.min,
                           column.repeat == 1 ? number_ : fmt::format("({} DIV {})", number_, whole_sql(column.repeat)),
                           column);
      case Pattern::Drawn:
        return stepped_sql(column.min, drawn_rank(unit(column.name), column.distinct, column.zipf), column);
      case Pattern::Continuous: return within_range(column);
      case Pattern::RandomText: return random_text(column);
      case Pattern::After: return following(column);
      case Pattern::Collection: return collected(column);
      case Pattern::Referenced: break;
    }
    return referenced(column);
  }

  [[nodiscard]] std::string collected(const Column& column) const {
    const Table entries = entries_of(table_, column);
    const auto of_entry = [&](const std::string& number, std::size_t part) {
      return RowSql(scenario_, entries, number).value(entries.columns[part]);
    };
    std::vector<std::string> parts;
    // Each level of nesting needs a name of its own for its counter.
    const std::string counter = fmt::format("entry{}", entries.name.size());
    const auto first_of = [&](int later) {
      return fmt::format("floor(({} + {}) * {})", number_, later, real_sql(column.length));
    };
    for (std::size_t part = 0; part < entries.columns.size(); ++part) {
      parts.push_back(column.type.kind == Kind::Struct
                          ? quote_string(entries.columns[part].name) + ", " + of_entry(number_, part)
                          : fmt::format("transform(array_repeat(0, CAST({} - {} AS int)), (unused, {}) -> {})",
                                        first_of(1), first_of(0), counter,
                                        of_entry(fmt::format("({} + {})", first_of(0), counter), part)));
    }
    if (column.type.kind == Kind::Array) return parts[0];
    return fmt::format("{}({})", column.type.kind == Kind::Map ? "map_from_arrays" : "named_struct",
                       joined(parts, ", "));
  }

  [[nodiscard]] std::string within_range(const Column& column) const {
    const std::string number =
        fmt::format("{} + {} * {}", real_sql(column.min), unit(column.name), real_sql(column.max - column.min));
    // Rounding up could reach `max`, and overflow the decimal.
    return typed_sql(
        column.type.kind == Kind::Decimal ? fmt::format("floor({}, {})", number, column.type.scale) : number, column);
  }

  [[nodiscard]] std::string random_text(const Column& column) const {
    constexpr int kDigitsPerHash = 16, kMostWrittenOut = 4;
    const auto digits = [&](const std::string& piece) {
      return fmt::format("lpad(hex({}), {}, '0')", bits(column.name, ", " + piece), kDigitsPerHash);
    };
    const int pieces = (column.width + kDigitsPerHash - 1) / kDigitsPerHash;
    std::string text = fmt::format("array_join(transform(sequence(1, {}), piece -> {}), '')", pieces, digits("piece"));
    if (pieces <= kMostWrittenOut) {
      std::vector<std::string> each;
      for (int piece = 1; piece <= pieces; ++piece) each.push_back(digits(std::to_string(piece)));
      text = fmt::format("concat({})", joined(each, ", "));
    }
    return fmt::format("lower(left({}, {}))", text, column.width);
  }

  [[nodiscard]] std::string following(const Column& column) const {
    const double spread = column.by_max - column.by_min;
    const std::string base = value(*table_.find(column.after)), draw = unit(column.name);
    const bool whole = !column.type.is_floating() && column.by_min == std::floor(column.by_min);
    const std::string offset =
        fmt::format("{} + {}", whole ? whole_sql(column.by_min) : real_sql(column.by_min),
                    column.type.is_floating() ? draw + " * " + real_sql(spread) : uniform_rank(draw, spread + 1));
    if (column.type == kDate) return fmt::format("date_add({}, {})", base, cast_sql(offset, kInt));
    if (column.type.kind != Kind::Timestamp) return cast_sql(base + " + " + offset, column.type);
    if (column.type.is_zoneless) return fmt::format("{} + INTERVAL '1' SECOND * ({})", base, offset);
    return fmt::format("timestamp_micros(unix_micros({}) + CAST(({}) * 1000000 AS bigint))", base, offset);
  }

  /// The columns of one reference share their draws, so that together they name one row. A row that must match
  /// nothing takes a first key beyond the other table's.
  [[nodiscard]] std::string referenced(const Column& column) const {
    const scenario::Reference& reference = *table_.reference_of(column.name);
    const Table& parent = *scenario_.find(reference.table);
    const std::string& first = reference.columns.front();
    std::string beyond =
        stepped_sql(std::ceil(column.max) + 1, uniform_rank(unit(column.name), column.distinct), column);
    if (parent.rows == 0) return beyond;
    double zipf = 0;
    for (const std::string& name : reference.columns) zipf = std::max(zipf, table_.find(name)->zipf);
    const auto place = std::ranges::find(reference.columns, column.name) - reference.columns.begin();
    const RowSql row(scenario_, parent, drawn_rank(unit(first + " row"), parent.rows, zipf));
    std::string key = cast_sql(row.value(*parent.find(reference.table_columns[place])), column.type);
    if (place > 0 || reference.match == 1) return key;
    return fmt::format("if({} < {}, {}, {})", unit(first + " match"), real_sql(reference.match), key, beyond);
  }

  const scenario::Scenario& scenario_;
  const Table& table_;
  std::string number_;
};

}  // namespace

std::string column_sql(const scenario::Scenario& scenario, const Table& table, const Column& column) {
  return RowSql(scenario, table, "id").value(column);
}

}  // namespace joinsim::exporting
