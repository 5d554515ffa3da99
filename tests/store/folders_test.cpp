#include "refusal.h"
#include "scratch.h"
#include "store/stored.h"

namespace joinsim::store {
namespace {

using Names = std::vector<std::string>;

/// A name that ends in .parquet gets one row, and any other some text.
Location folder_with(const Names& names) {
  std::vector<std::pair<std::string, std::string>> contents;
  contents.reserve(names.size());
  for (const std::string& name : names) contents.emplace_back(name, name.ends_with(".parquet") ? one_row() : "id\n1\n");
  return folder_of(contents);
}

PARQUET_TEST("a partition column has the type that Spark infers") {
  const std::vector<std::pair<Names, std::string>> cases = {
      {{"007", "-1"}, "int: -1 7"},
      {{"1", "3000000000"}, "bigint: 1 3000000000"},
      {{"1", "2.5"}, "double: 1.0 2.5"},
      {{"2.5", "3000000000"}, "string: 2.5 3000000000"},
      {{"1", "a"}, "string: 1 a"},
      {{"2024-01", "2024-02"}, "string: 2024-01 2024-02"},
      {{"2023-02-29"}, "string: 2023-02-29"},
      {{"2024-01-01", "2024-01-01 10%3A00%3A00"}, "timestamp: 2024-01-01 10:00:00 2024-01-01 00:00:00"},
      {{"__HIVE_DEFAULT_PARTITION__"}, "string: null"},
      {{"%C3%A9", "100%", "a%2fb", "a=b%4"}, "string: é 100% a/b a=b%4"}};
  for (const auto& [texts, expected] : cases) {
    Names names = texts;
    for (std::string& name : names) name.insert(0, "_k=").append("/0.parquet");
    const data::Column column = data::read_whole(*opened(folder_with(names)), {"_k"}).columns[0];
    std::string found = to_string(column.type) + ":";
    for (std::size_t row = 0; row < column.size; ++row)
      found.append(" ").append(format_value(column.at(row), column.type));
    CHECK(found == expected);
  }
}

PARQUET_TEST("a scenario's columns give types") {
  const Location folder = folder_with({"k=007/0.parquet"});
  CHECK(shown(readable_rows(*opened(folder, {{"K", kString}, {"id", kDouble}}))) ==
        "  id double, k string\n  1.0 | 007\n");
  CHECK_THROWS_WITH(opened(folder, {{"k", kDate}}), doctest::Contains("value of k is not of type date"));
  CHECK_THROWS_WITH(opened(folder, {{"idd", kLong}}), "t: it has no column 'idd'. Did you mean 'id'?");
  CHECK_THROWS_WITH(data::read_whole(*opened(folder, {{"id", kInt}}), {"id"}), doctest::Contains("is of type bigint"));
  CHECK(shown(readable_rows(*opened(folder_with({"_SUCCESS"}), {{"id", kInt}}))) == "  id int\n");
}

PARQUET_TEST("what Spark passes over is passed over") {
  const Location folder = folder_of({{"0.parquet", one_row()},
                                     {"1.parquet", ""},
                                     {"2.parquet._COPYING_", "x"},
                                     {".0.parquet.crc", "x"},
                                     {"_metadata", "x"},
                                     {"_temporary/0/3.parquet", one_row()}});
  CHECK(opened(folder)->layout().files == 1);
}

PARQUET_TEST("a folder that is not one table is refused") {
  const std::vector<std::pair<Names, const char*>> cases = {
      {{"_SUCCESS"}, "t: it holds no Parquet files"},
      {{"0.parquet", "notes.txt"}, "t/notes.txt: it is not a Parquet file"},
      {{"0.parquet", "old/0.parquet"}, "t/old: it is a folder inside a table"},
      {{"a=1/0.parquet", "b=1/0.parquet"}, "t/b=1/0.parquet: it is partitioned by b, and t/a=1/0.parquet by a"},
      {{"0.parquet", "a=1/0.parquet"}, "and t/0.parquet by nothing"},
      {{"a=1/A=2/0.parquet"}, "partitioned by A twice"},
      {{".hoodie/hoodie.properties", "0.parquet"}, "it is a Hudi table"}};
  for (const auto& one : cases)
    CHECK_THROWS_WITH_AS(opened(folder_with(one.first)), doctest::Contains(one.second), InputError);
}

PARQUET_TEST("a part of a Delta or Iceberg table is never read as plain Parquet") {
  for (const char* part : {"delta_python/kind=c", "iceberg_v2/data", "iceberg_v2/data/odd=0"})
    CHECK_THROWS_WITH(opened(on_disk(kTables / part)), doctest::Contains("may hold dead files"));
}

PARQUET_TEST("a link that leads in a circle or nowhere is refused") {
  Scratch scratch;
  scratch.write("0.parquet", one_row());
  std::filesystem::create_symlink("gone", scratch.path() / "1.parquet");
  CHECK_THROWS_WITH(opened(on_disk(scratch.path())), doctest::Contains("1.parquet: it is a link that leads nowhere"));
  std::filesystem::create_directory_symlink(".", scratch.path() / "k=1");
  CHECK_THROWS_WITH(opened(on_disk(scratch.path())),
                    doctest::Contains("k=1: a link leads to this folder a second time"));
}

PARQUET_TEST("a file is told from CSV by its name or its bytes") {
  const Location folder = folder_of({{"rows", one_row()},
                                     {"parents", "PARENT,PAR1\n1,2\n"},
                                     {"text.parquet", "id\n1\n"},
                                     {"short", one_row().substr(0, 40)},
                                     {"secret", "PARE\1\2\3\4PARE"}});
  CHECK(opened(folder / "rows")->layout().format == "parquet");
  CHECK(opened(folder / "parents")->layout().format == "csv");
  CHECK_THROWS_WITH(opened(folder / "text.parquet"), doctest::Contains("t/text.parquet: it is not a Parquet file"));
  CHECK_THROWS_WITH(opened(folder / "short"), doctest::Contains("t/short: it is a Parquet file with no footer"));
  CHECK_THROWS_WITH(opened(folder / "secret"), doctest::Contains("t/secret: it is encrypted"));
  CHECK_THROWS_WITH(opened(folder / "parents", {{"PARENT", array_of(kInt)}}), doctest::Contains("a CSV file cannot"));
}

PARQUET_TEST("a change deep in a folder gives a new version, and stops a table that is open") {
  const auto files = std::make_shared<MemoryFiles>();
  files->put("t/k=1/0.parquet", one_row());
  const Location folder{files, "t"};
  const auto table = opened(folder);
  std::string version = version_of(folder);
  files->put("t/_SUCCESS", "");
  CHECK(version_of(folder) == version);
  for (const char* changed : {"t/k=1/0.parquet", "t/k=2/0.parquet", "t/_delta_log/1.json"}) {
    files->put(changed, one_row());
    CHECK(std::exchange(version, version_of(folder)) != version_of(folder));
  }
  CHECK_THROWS_WITH(readable_rows(*table), "t/k=1/0.parquet: it changed while the table was being read");
}

PARQUET_TEST("a path is one table or a folder of them") {
  const auto names_at = [](const Location& path) {
    return joined(tables_at(path), " ", [](const FoundTable& table) { return table.name; });
  };
  const std::vector<std::pair<Names, std::string>> cases = {
      {{"part-0.parquet", "part-1.snappy.parquet", "_SUCCESS"}, "t"},
      {{"data_0.parquet"}, "t"},
      {{"0c9e2f4a7b1d4e6f8a90-0.parquet"}, "t"},
      {{"trips_2024-01.parquet", "trips_2024-02.parquet"}, "t"},
      {{"k=1/orders.parquet"}, "t"},
      {{"_delta_log/0.json", "a.parquet", "b.parquet"}, "t"},
      {{"metadata/v1.metadata.json", "data/a.parquet"}, "t"},
      {{"orders.parquet"}, "orders"},
      {{"part.parquet", "partsupp.parquet"}, "part partsupp"},
      {{"orders.snappy.parquet", "x.csv", "README.md", "queries/1.sql"}, "orders x"},
      {{"a/k=1/0.parquet", "b.parquet/0.parquet", "c/_delta_log/0.json"}, "a b c"}};
  for (const auto& one : cases) CHECK(names_at(folder_with(one.first)) == one.second);
  CHECK(names_at(folder_of({{"t1.parquet", one_row({"a"})}, {"t2.parquet", one_row({"b"})}})) == "t1 t2");
  CHECK(names_at(folder_with({"x.csv"}) / "x.csv") == "x");
  CHECK(names_at(folder_with({"0.parquet"}) / "") == "t");
  CHECK_THROWS_WITH(tables_at(folder_with({"README.md"})), doctest::Contains("t: it holds no table"));
  CHECK_THROWS_WITH(tables_at(folder_with({}) / "gone"), "t/gone: there is no such file or folder");
}

TEST_CASE("a build without Arrow says what is missing" * doctest::skip(has_parquet())) {
  CHECK_THROWS_WITH_AS(opened(on_disk(kTables / "paged")), doctest::Contains("needs Apache Arrow"), InputError);
}

}  // namespace
}  // namespace joinsim::store
