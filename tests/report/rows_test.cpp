#include <doctest/doctest.h>

#include <limits>

#include "core/random.h"
#include "core/resources.h"
#include "report/exec_rows.h"

namespace joinsim::report::rows_test {
namespace {

std::string csv_of(const DataType& type, const std::vector<Value>& values) {
  Execution execution;
  execution.result.table = {{"v"}, {data::Column::of(type, values)}, values.size()};
  std::string text;
  write_rows(execution, RowFormat::Csv, [&](std::string_view part) { text += part; });
  return text;
}

/// Of any number of digits, and either sign.
std::int64_t any_integer(std::uint64_t draw) {
  return static_cast<std::int64_t>(random_bits(1, draw)) >> random_bits(2, draw) % 64;
}

}  // namespace

TEST_CASE("CSV holds each value as Spark casts it to a string, in order") {
  const UseResources threads(3);
  using Draw = Value (*)(std::uint64_t);
  const Draw whole = [](std::uint64_t i) -> Value { return any_integer(i); };
  const Draw digits = [](std::uint64_t i) -> Value { return Int128{any_integer(i) / 10}; };
  const std::vector<std::pair<std::string_view, Draw>> cases{
      {"bigint", whole},
      {"bigint",
       [](std::uint64_t i) -> Value { return std::numeric_limits<std::int64_t>::min() + static_cast<int>(i); }},
      {"int", [](std::uint64_t i) -> Value { return any_integer(i) >> 32; }},
      {"boolean", [](std::uint64_t i) { return truth(i % 3 == 0); }},
      {"double", [](std::uint64_t i) -> Value { return static_cast<double>(any_integer(i)) / std::pow(10, i % 20); }},
      {"double", [](std::uint64_t i) -> Value { return i == 0 ? -0.0 : std::bit_cast<double>(random_bits(3, i)); }},
      {"decimal(18,0)", digits},
      {"decimal(18,2)", digits},
      {"decimal(18,8)", digits},
      {"decimal(18,9)", digits},
      {"decimal(38,4)", [](std::uint64_t i) -> Value { return Int128{any_integer(i)} * static_cast<int>(i % 7); }},
      {"date", [](std::uint64_t i) -> Value { return any_integer(i) >> 40; }},
      {"timestamp", [](std::uint64_t i) -> Value { return any_integer(i) / 8 / 1000 * (i % 2 == 0 ? 1000 : 1); }}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    const DataType type = in_zone(*parse_type(one.first), *TimeZone::named("Asia/Kolkata"));
    std::vector<Value> values(&one == cases.data() ? 200'000 : 5000);
    std::string expected = "v\n";
    for (std::size_t i = 0; i < values.size(); ++i) expected += format_value(values[i] = one.second(i), type) + '\n';
    CHECK((csv_of(type, values) == expected));
  }
}

TEST_CASE("a character that needs care gets it at any place in a string of any length") {
  struct Care {
    std::string given, written;
    bool is_quoted;
  };
  const std::vector<Care> cases{{"b", "b", false},          {",", ",", true},     {";", ";", true},
                                {"|", "|", true},           {"\"", "\"\"", true}, {"\n", "\n", true},
                                {"\x7F", "\\u007f", false}, {"é", "é", false},    {"\u0085", "\\u0085", false},
                                {"\xFF", "\uFFFD", false}};
  for (const Care& care : cases) {
    std::vector<Value> values;
    std::string expected = "v\n";
    for (std::size_t before = 0; before < 36; ++before) {
      for (std::size_t after = 0; after < 20; ++after) {
        values.emplace_back(std::string(before, 'a').append(care.given).append(after, 'z'));
        expected.append(care.is_quoted, '"').append(before, 'a').append(care.written).append(after, 'z');
        expected.append(care.is_quoted, '"') += '\n';
      }
    }
    CHECK(csv_of(kString, values) == expected);
  }
  CHECK(csv_of(kString, {"", " a", "a ", "\\N", "-1", "-a", "+a", "@a", "=a", Value()}) ==
        "v\n\"\"\n\" a\"\n\"a \"\n\"\\N\"\n-1\n'-a\n'+a\n'@a\n'=a\n\\N\n");
}

}  // namespace joinsim::report::rows_test
