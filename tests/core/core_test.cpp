#include <doctest/doctest.h>

#include "core/calendar.h"
#include "core/error.h"
#include "core/murmur3.h"
#include "core/random.h"
#include "core/text.h"
#include "core/units.h"
#include "core/value.h"

namespace joinsim {

TEST_CASE("quantities are read as people type them") {
  CHECK(parse_size("1.5 TB") == TiB * 1.5);
  CHECK(parse_size("2g") == GiB * 2);
  CHECK(parse_size("64MiB") == MiB * 64);
  for (const char* bad : {"10 MBs", "", "-1", "nan", "1e308TB", "1,5GB"}) CHECK_FALSE(parse_size(bad));
  CHECK(parse_count("10M") == 1e7);
  CHECK(parse_rate("10Gbit") == Rate(1.25e9));
  CHECK(parse_rate("500MB/s") == Rate((MiB * 500).value));
  CHECK_FALSE(parse_rate("10GB"));
  CHECK(parse_duration("2 min") == Seconds(120));
}

TEST_CASE("quantities print with three digits") {
  CHECK(format_size(GiB * 1.5) == "1.5 GiB");
  CHECK(format_count(12345) == "12,345");
  CHECK(format_count(999999.9) == "1M");
  CHECK(format_duration(Seconds(250)) == "4 min 10 s");
  CHECK(format_share(0.002) == "0.2%");
}

TEST_CASE("the hash is Spark's") {
  CHECK(murmur3::hash(std::int64_t{1}, kInt) == -559580957);
  CHECK(murmur3::hash(std::int64_t{0}, kLong) == -1670924195);
  CHECK(murmur3::hash(std::string("Spark"), kString) == 228093765);
  CHECK(murmur3::hash(std::string("é"), kString) == 2119106806);
  CHECK(murmur3::hash(1.0, kDouble) == -460888942);
  CHECK(murmur3::hash(-0.0, kDouble) == murmur3::hash(0.0, kDouble));
  CHECK(murmur3::partition_of(murmur3::hash(Value(), kLong), 200) == 42);
  CHECK(murmur3::partition_of(-559580957, 200) == 43);
}

TEST_CASE("values print as Spark casts them") {
  CHECK(format_value(1e7, kDouble) == "1.0E7");
  CHECK(format_value(-0.0, kDouble) == "-0.0");
  const DataType money = *parse_type("NUMERIC(5, 2)");
  CHECK(format_value(*parse_value("-0.005", money), money) == "-0.01");
  CHECK_FALSE(parse_value("1000", money));
  CHECK_FALSE(parse_value("2147483648", kInt));
  CHECK_FALSE(parse_value("2023-02-29", kDate));
  CHECK(format_value(*parse_value("1970-01-01T01:00:00.25+02:00", kTimestamp), kTimestamp) == "1969-12-31 23:00:00.25");
  CHECK(format_date(add_months(*parse_date("2024-01-31"), 1)) == "2024-02-29");
}

TEST_CASE("printing then parsing a value gives it back") {
  for (std::uint64_t draw = 0; draw < 500; ++draw) {
    for (const DataType& type : {kInt, kDouble, kDate, kTimestamp, DataType{Kind::Decimal, 20, 4}}) {
      const Value value = from_number((random_unit(1, draw) - 0.5) * 1e5, type);
      CHECK((parse_value(format_value(value, type), type) == value));
    }
  }
}

TEST_CASE("an error points at its place and offers the nearest name") {
  const auto error = InputError::at("query", "SELECT\n  pirce", 9, "no column", suggestion("pirce", {"id", "price"}));
  CHECK(std::string(error.what()) == "query, line 2, column 3: no column. Did you mean 'price'?\n    pirce\n    ^");
}

}  // namespace joinsim
