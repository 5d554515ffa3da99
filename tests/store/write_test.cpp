#include <doctest/doctest.h>

#include <sstream>

#include "core/memory_files.h"
#include "core/random.h"
#include "core/resources.h"
#include "store/open_table.h"
#include "store/parquet_file.h"
#include "store/write_parquet.h"

namespace joinsim::store::write_test {
namespace {

/// How a column's values are drawn.
struct Spread {
  int bits;  // in which they differ
  std::uint64_t one_null_in;
};

Value draw(const DataType& type, Spread spread, std::uint64_t seed) {
  if (spread.one_null_in > 0 && random_bits(seed, 0) % spread.one_null_in == 0) return {};
  const auto number =
      static_cast<std::int64_t>(random_bits(seed, 1) >> (64 - spread.bits) ^ (spread.bits % 2 == 0 ? 0 : ~0ULL));
  if (type.is_nested()) {
    std::vector<Value> items((type.kind == Kind::Struct ? 1 : random_bits(seed, 2) % 3) * type.fields().size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      const bool is_key = type.kind == Kind::Map && i % 2 == 0;
      items[i] =
          is_key ? Value(static_cast<std::int64_t>(i)) : draw(item_type(type, i), spread, random_bits(seed, 3 + i));
    }
    return Nested(std::move(items));
  }
  if (type.is_bytes())
    return std::string(number & 3, 'x') + std::string(number & 16, '_') + (number == 0 ? "" : std::to_string(number));
  if (type.is_floating())
    return number == 1 ? -0.0 : number == 2 && spread.bits < 8 ? NAN : double{static_cast<float>(number) / 8};
  if (type.kind == Kind::Decimal) return Int128{number} * 1'000'003 % power_of_ten(type.precision);
  return type.kind == Kind::Boolean ? number & 1
                                    : number << (64 - 8 * default_size(type)) >> (64 - 8 * default_size(type));
}

std::string bytes_of(const data::Table& table, int threads) {
  const UseResources resources(threads);
  std::ostringstream out;
  write_parquet(table, out);
  return out.str();
}

void check_bounds(const data::StoredTable& stored, const std::vector<Value>& values) {
  auto first = values.begin();
  for (std::size_t piece = 0; piece < stored.layout().pieces.size(); ++piece) {
    std::vector<Value> own(first, first + static_cast<std::ptrdiff_t>(stored.layout().pieces[piece]));
    first += std::ssize(own);
    const data::Bounds bounds = stored.bounds(piece, 0);
    CHECK(bounds.nulls == std::erase_if(own, is_null));
    if (own.empty()) continue;
    const Value& greatest = *std::ranges::max_element(own, precedes);
    const bool has_nan = same_value(greatest, double{NAN});
    CHECK(same_value(bounds.least, has_nan ? Value() : *std::ranges::min_element(own, precedes)));
    CHECK(same_value(bounds.greatest, has_nan ? Value() : greatest));
  }
}

}  // namespace

TEST_CASE("Arrow reads back the types, values and bounds that were written" * doctest::skip(!has_parquet())) {
  const std::vector<Spread> spreads{{2, 0},  {3, 2},  {8, 0},  {13, 9}, {20, 0},
                                    {24, 5}, {31, 0}, {40, 0}, {64, 0}, {4, 1}};
  std::uint64_t seed = 0;
  for (const std::string_view name : {"boolean",
                                      "tinyint",
                                      "smallint",
                                      "int",
                                      "bigint",
                                      "float",
                                      "double",
                                      "decimal(7,2)",
                                      "decimal(15,3)",
                                      "decimal(30,4)",
                                      "string",
                                      "binary",
                                      "date",
                                      "timestamp",
                                      "timestamp_ntz",
                                      "interval day to second",
                                      "array<int>",
                                      "array<array<string>>",
                                      "map<int,array<double>>",
                                      "struct<a:bigint,b:array<struct<c:boolean,d:string>>>"}) {
    const DataType type = *parse_type(name);
    for (const Spread spread : spreads) {
      CAPTURE(name);
      CAPTURE(spread.bits);
      std::vector<Value> values(type == kLong ? 20'000 : ++seed % 7 == 0 ? seed % 3 : 1001);
      for (std::size_t row = 0; row < values.size(); ++row) values[row] = draw(type, spread, random_bits(seed, row));
      const data::Table written{{"v"}, {data::Column::of(type, values)}, values.size()};
      const auto files = std::make_shared<MemoryFiles>();
      const std::string bytes = bytes_of(written, 1);
      CHECK((bytes == bytes_of(written, 3)));
      files->put("t.parquet", bytes);
      const auto stored = open_table({.path = Location{files, "t.parquet"}});
      const data::Column read = data::read_whole(*stored, {"v"}).columns[0];
      REQUIRE(to_string(read.type) == to_string(type));
      REQUIRE(read.size == values.size());
      const DataType plain = type.kind == Kind::Timestamp || type.is_interval() ? kLong : type;
      std::size_t row = 0;
      while (row < values.size() &&
             format_value(read.at(row), plain) == format_value(written.columns[0].at(row), plain))
        ++row;
      CHECK(row == values.size());
      if (type.has_fixed_width() && !type.is_wide_decimal()) check_bounds(*stored, values);
    }
  }
}

}  // namespace joinsim::store::write_test
