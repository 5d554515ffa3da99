#include <doctest/doctest.h>

#include "core/random.h"
#include "core/text.h"
#include "data/csv_read.h"

namespace joinsim::data {
namespace {

/// "id:int,name:string|1,Ann|2,null"
std::string summary_of(const Table& table) {
  std::string text;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    text += (i > 0 ? "," : "") + table.names[i] + ':' + to_string(table.columns[i].type);
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    text += '|' +
            joined(table.columns, ",", [&](const Column& column) { return format_value(column.at(row), column.type); });
  }
  return text;
}

std::string read_summary(std::string_view text, const std::vector<DeclaredColumn>& declared = {}) {
  try {
    return summary_of(parse_csv(text, {declared}));
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("a file reads the same however it was saved") {
  for (const std::string_view text : {
           "id,name,price,day,\n1,Ann Lee,1.5,2024-01-31,\n2,,2,,\n",
           "id, name, price,day\n1,Ann Lee,1.5,2024-01-31\n2,,2,\n",
           "\xEF\xBB\xBFid,name,price,day\r\n1,Ann Lee,1.5,2024-01-31\r\n2,,2,",
           "id,name,price,day\r1,Ann Lee,1.5,2024-01-31\r2,,2,\r",
           "id;name;price;day\n1;Ann Lee;1,5;31.01.2024\n2;;2;\n",
           "id\tname\tprice\tday\n1\tAnn Lee\t1.5\t2024/01/31\n2\t\t2\t\n",
           "sep=|\nid|name|price|day\n1|Ann Lee|1.5|2024-01-31\n2||2|NULL\n",
           "\"id\",\"name\",\"price\",\"day\"\n\"1\",\"Ann Lee\",\"1.5\",\"2024-01-31\"\n\"2\",\"\",\"2\",\"\"\n",
           "\n\nid,name,price,day\n\n1,Ann Lee,1.5,2024-01-31\n,,,\n  \n2,,2,\n\n",
           "Sales, by customer\n\nid,name,price,day\n1,Ann Lee,1.5,2024-01-31\n2,,2,\n",
           "Sales;;;\nid;name;price;day\n1;Ann Lee;1.5;2024-01-31\n2;;2;\n",
           "id, name, price, day\n1, Ann Lee, 1.5, 2024-01-31\n2, , 2, \n",
       }) {
    CAPTURE(text);
    constexpr std::string_view kClean =
        "id:int,name:string,price:double,day:date|1,Ann Lee,1.5,2024-01-31|2,null,2.0,null";
    CHECK(read_summary(text) == kClean);
    CHECK(read_summary(text, {{"price", kDouble}, {"day", kDate}}) == kClean);
  }
}

TEST_CASE("types are inferred from every row, and lose nothing") {
  CHECK(read_summary("zip,big,code,flag,at,none\n01234,3000000000,12345678901234567890,TRUE,2024-01-01 10:00,\n") ==
        "zip:string,big:bigint,code:string,flag:boolean,at:timestamp,none:string|"
        "01234,3000000000,12345678901234567890,true,2024-01-01 10:00:00,null");
  CHECK(read_summary("name\nLee; Ann\nBo\nCy\n") == "name:string|Lee; Ann|Bo|Cy");
  std::string text = "a,b,c\n";
  for (int i = 0; i < 3000; ++i) text += "1,1,\n";
  const Table table = parse_csv(text + "0.5,01,7\n", {.chunk_bytes = 500});
  CHECK(summary_of({table.names, table.columns, 1}) == "a:double,b:string,c:int|1.0,1,null");
}

TEST_CASE("a fault names its line and column") {
  const auto starts_with = [](const std::string& message, std::string_view start) {
    CAPTURE(message);
    CHECK(message.starts_with(start));
  };
  starts_with(read_summary("id,n\n1,2\n3,x\n", {{"n", kInt}}), "line 3, column 3: 'x' does not fit n");
  starts_with(read_summary("n\n3000000000\n", {{"n", kInt}}), "line 2, column 1: '3000000000' does not fit n");
  starts_with(read_summary("d\n01/02/2024\n", {{"d", kDate}}), "line 2, column 1: '01/02/2024' does not fit d");
  starts_with(read_summary("a,n\n1,\"1,500\"\n", {{"n", kDouble}}), "line 2, column 4: '1,500' does not fit n");
  starts_with(read_summary("a,b\n1,2\n3,4\n5\n"), "line 4, column 2: the header has 2 fields, and this row has 1");
  starts_with(read_summary("a,b\n1,2\n3,4,5\n"), "line 3, column 5: the header has 2 fields, and this row has 3");
  starts_with(read_summary("a,b\n1,\"2\n3,4\n"), "line 2, column 3: this quote is never closed");
  starts_with(read_summary("a,b\n1,caf\xE9\n"), "line 2, column 3: this text is not UTF-8");
  starts_with(read_summary("n\n1\n2\nn/a\n"), "line 4, column 1: 'n/a' does not fit n");
  starts_with(read_summary("d\n1/2/2024\n"), "line 2, column 1: '1/2/2024' does not fit d");
  starts_with(read_summary("a,A\n"), "line 1, column 3: the header names 'A' twice");
  starts_with(read_summary("price\n", {{"prize", kInt}}),
              "line 1, column 1: the header has no column prize. Did you mean");
  starts_with(read_summary("\n"), "line 1, column 1: the file is empty");
}

TEST_CASE("a file that could be read in two ways is read in the one that it shows, or refused") {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      // Quotes, as Spark and as others write them.
      {"k,s\n1,\"say \\\"hi\\\", a\\\\b\"\n2,c\\d\n", "k:int,s:string|1,say \"hi\", a\\b|2,c\\d"},
      {"k,s\n1,\"5\\\"\"\n2,\"\"\n", "k:int,s:string|1,5\"|2,"},
      {"k,s\n1,\"C:\\dir\\\"\n2,\"a\"\"b\"\n", "k:int,s:string|1,C:\\dir\\|2,a\"b"},
      {"k,s\n1,\"a\\\"b\"\n2\n", "line 3, column 2: the header has 2 fields"},
      // Titles and headers.
      {"name\nAnna\nSmith, John\nDoe, Jane\nPark, Di\n", "line 1, column 1: this line has fewer fields"},
      {"id,,\n1,a,x\n2,b,y\n", "line 1, column 1: this line has fewer fields"},
      {"Staff,,\nname,town,team\nAnn,Oslo,red\n", "line 1, column 1: this line has fewer fields"},
      {"Staff,,\n,,\nname,town,team\nAnn,Oslo,red\n", "name:string,town:string,team:string|Ann,Oslo,red"},
      {"# staff\nname,town\nAnn,Oslo\n", "name:string,town:string|Ann,Oslo"},
      {"Staff\nname,age\nAnn,30\n", "name:string,age:int|Ann,30"},
      // Decimal marks and thousands.
      {"id;n\n1;1.200\n2;3,5\n", "line 2, column 3: '1.200' in n could be a fraction or thousands"},
      {"id;n\n1;950\n2;-1.200\n", "line 3, column 3: '-1.200' in n could be"},
      {"id;n\n1;1,200\n2;3.5\n", "line 2, column 3: '1,200' in n could be"},
      {"a\tn\n0,5\t1.200\n", "line 2, column 5: '1.200' in n could be"},
      {"id;n\n1;1.200\n2;0.125\n", "id:int,n:double|1,1.2|2,0.125"},
      {"id;n\n1;1,200\n2;3,5\n", "id:int,n:double|1,1.2|2,3.5"},
      {"id,n\n1,1.200\n", "id:int,n:double|1,1.2"},
      {"id,n\n1,\"1,234.50\"\n2,\"12,000\"\n", "line 2, column 4: '1,234.50' does not fit n"},
      {"id;n\n1;1.234,50\n", "line 2, column 3: '1.234,50' does not fit n"},
      {"id,n\n1,\"1,2,3\"\n2,192.168.100.200\n", "id:int,n:string|1,1,2,3|2,192.168.100.200"},
      // Dates.
      {"d;k\n31 Jan 2024;1\n1-FEB-2024;2\nOctober 3, 2024;3\n", "d:date,k:int|2024-01-31,1|2024-02-01,2|2024-10-03,3"},
      {"d\n31-Jan-2024 10:30\n", "d:timestamp|2024-01-31 10:30:00"},
      {"d\n31-Jan-24\n", "line 2, column 1: '31-Jan-24' does not fit d"},
      {"d\n1/2/24\n", "line 2, column 1: '1/2/24' does not fit d"},
      {"d\n01-02-2024\n", "line 2, column 1: '01-02-2024' does not fit d"},
      {"v\n1.2.3\n10.11.12\n", "v:string|1.2.3|10.11.12"},
      // NULLs in a single column.
      {"k\n1\n\n2\n", "line 3, column 1: in a file of one column, a blank line"},
      {"\nk\n1\n2\n\n\n", "k:int|1|2"},
      {"k\r\r\n1\r\r\n2\r\r\n", "k:int|1|2"},
      {"s\na\n\\N\n\"\\N\"\n", "s:string|a|null|\\N"}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    const std::string summary = read_summary(one.first);
    CHECK((one.second.starts_with("line") ? summary.substr(0, one.second.size()) : summary) == one.second);
  }
  CHECK(read_summary("id;n\n1;1.200\n", {{"n", kDouble}}) == "id:int,n:double|1,1.2");
  std::string late = "id;n\n1;1.200\n2;0.5\n";
  for (int i = 0; i < 3000; ++i) late += "3;7\n";
  CHECK_THROWS_WITH(parse_csv(late + "4;3,5\n", {.chunk_bytes = 500}), doctest::Contains("'1.200' in n could be"));
}

TEST_CASE("chunks that start inside quoted fields give the rows that were written") {
  const std::vector<std::string> texts{
      "a", "", "1,2\n3,4\n", "\"", "\n\",\"\n", "a longer text", "\r\n", std::string(40'000, 'x')};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::string file = "id,text\n", expected = "id:int,text:string";
    for (std::uint64_t row = 0; row < 40; ++row) {
      const std::string& text = texts[random_bits(seed, row) % (texts.size() - (seed % 10 == 0 ? 0 : 1))];
      file += std::to_string(row) + ",\"";
      for (const char c : text) file.append(c == '"' ? 2 : 1, c);
      file += row % 7 == 0 ? "\"\r\n\n" : "\"\n";
      expected += '|' + std::to_string(row) + ',' + text;
    }
    CHECK(summary_of(parse_csv(file, {.chunk_bytes = 1 + seed})) == expected);
  }
}

TEST_CASE("blocks of regular records give the rows, or the fault, that reading one record at a time gives") {
  // Each column has a type to declare, then its usual spellings, then rare ones.
  struct Spellings {
    std::string_view type;
    std::vector<std::string_view> usual, rare;
  };
  const std::vector<Spellings> kinds{
      {"int",
       {"0", "-7", "12345678", "123456789", "2147483647", "", "\"5\""},
       {"-2147483648", "2147483648", "007", "-007", "+1", "-", "1.0", " 1", "NULL", "1x", "-0"}},
      {"bigint",
       {"9223372036854775807", "-1234567890123456", "12345678901234567", "3"},
       {"-9223372036854775808", "9223372036854775808", "99999999999999999999", "\\N"}},
      {"double",
       {"0.1", "-0.0", "12.500", "99.123456789", "0.30000000000000004", "9007199254740993", "5", ""},
       {"1e5", ".5", "5.", "NaN", "01.5", "1.2.3", "\"1,5\"", "123456789012345678901", "-.", "1234567890123456.7"}},
      {"decimal(6,2)", {"1.25", "-9999.99", "3", "0.5"}, {"10000", "1.255", "1.200", "1e2"}},
      {"decimal(30,10)", {"1.25", "-123456789012345678", "0.0000000001"}, {"123456789012345678901"}},
      {"date",
       {"2024-02-29", "0001-01-01", "1969-12-31", ""},
       {"2023-02-29", "2024-13-01", "2024-1-1", "2024/01/31", "2024-01-31 10:00:00", "20a4-01-01"}},
      {"timestamp",
       {"2024-03-31 02:30:00", "1969-12-31T23:59:59.5Z", "2024-01-31 10:00:00.123456"},
       {"2024-01-31 24:00:00", "2024-01-31 10:00:00.1234567", "2024-01-31 10:00:00+02", "2024-01-31",
        "2024-01-31 10:00:00."}},
      {"boolean", {"true", "False", ""}, {"TRUE", "1", "maybe"}},
      {"string",
       {"a", "seven b", "eight by", "", "\"\"", "\"a,b\"", "\"a\"\"b\"", "\"a\r\nb\"", "caf\xC3\xA9", "\\N", "\"\\N\"",
        " ", "a text that is longer than the sixty-four bytes which are looked at together"},
       {"5\" nail", "\"a\" ", "\"a\"b", "caf\xE9", "\"a\\\"b\"", "a\rb", "a,b", "\n", "\""}}};
  int read = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    auto below = [&, draws = std::uint64_t{0}](std::size_t count) mutable {
      return random_bits(seed, ++draws) % count;
    };
    CsvRequest request{.zone = *TimeZone::named("Europe/Paris"), .chunk_bytes = 100 + below(3000)};
    std::vector<const Spellings*> columns(1 + below(4));
    std::string text;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i] = &kinds[below(kinds.size())];
      text += (i > 0 ? ",c" : "c") + std::to_string(i);
      if (below(2) == 0) request.declared.push_back({"c" + std::to_string(i), *parse_type(columns[i]->type)});
    }
    for (int row = 0; row < 80; ++row) {
      text += seed % 3 == 0 ? "\r\n" : "\n";
      text += joined(columns, ",", [&](const Spellings* column) {
        const auto& spellings = below(150) == 0 ? column->rare : column->usual;
        return std::string(spellings[below(spellings.size())]);
      });
    }
    const auto outcome = [&](bool uses_grid) -> std::string {
      request.uses_grid = uses_grid;
      try {
        return summary_of(parse_csv(text, request));
      } catch (const InputError& error) {
        return error.what();
      }
    };
    CAPTURE(text);
    const std::string expected = outcome(false);
    REQUIRE(outcome(true) == expected);
    read += expected.starts_with("c0:") ? 1 : 0;
  }
  CHECK(read > 200);
}

TEST_CASE("an unread column has no values, but its decimal commas still count") {
  const CsvRequest only_n{.extent = {.columns = std::vector<std::string>{"N"}}};
  const Table table = parse_csv("a,n\nx,1\n\xE9,2\n", only_n);
  CHECK(table.columns[0].values == nullptr);
  CHECK(table.columns[1].at(1) == Value(2L));
  CHECK_THROWS_WITH(parse_csv("a\tn\n0,5\t1.200\n", only_n), doctest::Contains("'1.200' in n could be"));
}

}  // namespace joinsim::data
