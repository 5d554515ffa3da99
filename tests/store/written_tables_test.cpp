// Tables as real tools wrote them.

#include <map>
#include <random>

#include "core/resources.h"
#include "refusal.h"
#include "scratch.h"
#include "store/stored.h"

namespace joinsim::store {
namespace {

/// A table's name starts a line, and what it should show is indented below.
std::map<std::string, std::string> expected_tables(bool lakes) {
  std::map<std::string, std::string> tables;
  std::istringstream text(read_file(kTables / "../read_by_spark.txt") + read_file(kTables / "../beyond_spark.txt"));
  std::string name;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("  ")) {
      if (lakes == (name.starts_with("delta") || name.starts_with("iceberg"))) tables[name] += line + "\n";
    } else if (!line.starts_with('#')) {
      name = line;
    }
  }
  return tables;
}

void check_tables(bool lakes, std::size_t at_least) {
  const UseResources threads(3);
  const auto tables = expected_tables(lakes);
  REQUIRE(tables.size() >= at_least);
  for (const auto& entry : tables) {
    INFO(entry.first);
    const auto table = opened(on_disk(kTables / entry.first));
    CHECK(shown(readable_rows(*table)) == entry.second);
    check_stretches_and_bounds(*table);
  }
}

void check_bounds(const data::Bounds& bounds, const data::Column& values) {
  if (bounds.nulls) CHECK(*bounds.nulls == values.count_nulls());
  std::size_t outside = 0;
  for (std::size_t row = 0; row < values.size; ++row) {
    if (values.is_null(row) || is_null(bounds.least)) continue;
    outside += precedes(values.at(row), bounds.least) || precedes(bounds.greatest, values.at(row)) ? 1 : 0;
  }
  CHECK(outside == 0);
}

PARQUET_TEST("each tool's table has the rows that Spark reads from it") { check_tables(false, 15); }

TEST_CASE("only the live rows of Delta and Iceberg tables are read" * doctest::test_suite("lakes") * doctest::skip()) {
  check_tables(true, 7);
}

PARQUET_TEST("such a table is the same once it has been written and read back") {
  for (const char* name : {"spark_types", "pyarrow_types", "duckdb_partitioned", "spark_empty"}) {
    const data::Table rows = readable_rows(*opened(on_disk(kTables / name)));
    CHECK(shown(readable_rows(*opened(folder_of({{"0.parquet", parquet_bytes(rows)}})))) == shown(rows));
  }
}

PARQUET_TEST("a layout has the files' size and partitions, and bounds from their footers") {
  const auto table = opened(on_disk(kTables / "polars_partitioned"));
  const data::Layout& layout = table->layout();
  CHECK(layout.format == "parquet");
  CHECK(layout.files == 3);
  CHECK(layout.partitioned_by == std::vector<std::string>{"day"});
  std::uintmax_t size = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kTables / "polars_partitioned"))
    size += entry.is_regular_file() ? entry.file_size() : 0;
  CHECK(layout.size.value == size);
  CHECK(layout.columns[*layout.find("id")].bytes->value > 0);
  CHECK(table->bounds(1, *layout.find("money")).least == Value(Int128{-225}));
  CHECK(table->bounds(1, *layout.find("day")).greatest == parse_value("2024-01-02", kDate));
  CHECK(is_null(table->bounds(0, *layout.find("kind")).least));
}

PARQUET_TEST("pages of every kind are decoded, and passed over between stretches") {
  const auto table = opened(on_disk(kTables / "paged"));
  CHECK(table->layout().pieces == std::vector<std::size_t>{1100, 1100, 800, 1100, 1100, 800});
  const data::Table rows = readable_rows(*table);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const auto id = static_cast<std::int64_t>(row % 3000);
    const std::vector<Value> expected{id, id % 7 == 0 || (id >= 500 && id < 900) ? Value() : id,
                                      id % 11 == 0 ? Value() : "number " + std::to_string(id / 3),
                                      Nested(std::vector<Value>(id % 3, id))};
    if (rows.row(row) != expected) FAIL("row ", row);
  }
  check_stretches_and_bounds(*table);
}

PARQUET_TEST("a column that joinsim cannot hold is refused only when it is read") {
  const std::vector<std::array<const char*, 3>> cases = {
      {"pyarrow_unknown", "time", "0.parquet: the column time holds times of day"},
      {"pyarrow_unknown", "times", "holds times of day"},
      {"pyarrow_unknown", "huge", "more than 38 digits"},
      {"pyarrow_unknown", "twice", "a name that another column has too"},
      {"duckdb_unknown", "span", "intervals that mix months with days"},
      {"pyarrow_widened", "mixed",
       "1.parquet: the column mixed is of type string, which cannot be read as the table's bigint"}};
  for (const auto& one : cases) {
    const auto table = opened(on_disk(kTables / one[0]));
    CHECK_THROWS_WITH_AS(data::read_whole(*table, {one[1]}), doctest::Contains(one[2]), InputError);
  }
}

PARQUET_TEST("a file that is cut short or has a bit flipped is read, or refused by name") {
  for (const char* name : {"paged/0.parquet", "paged/1.parquet", "pyarrow_types/0.parquet"}) {
    const std::string whole = read_file(kTables / name);
    std::mt19937 random(1);
    int refused = 0;
    for (int trial = 0; trial < 60; ++trial) {
      std::string bytes = whole;
      if (trial % 10 == 0) {
        bytes.resize(random() % bytes.size());
      } else {
        bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
      }
      const std::string refusal = refusal_of([&] {
        readable_rows(*opened(folder_of({{"x.parquet", bytes}}) / "x.parquet"));
      });
      INFO(name, " ", trial, " ", refusal);
      CHECK((refusal.starts_with("t/x.parquet: ") || (refusal == "no refusal" && trial % 10 != 0)));
      refused += refusal == "no refusal" ? 0 : 1;
    }
    CHECK(refused > 10);
  }
}

}  // namespace

void check_stretches_and_bounds(const data::StoredTable& table) {
  const data::Layout& layout = table.layout();
  const data::Table whole = readable_rows(table);
  std::vector<std::size_t> columns(whole.names.size());
  std::ranges::transform(whole.names, columns.begin(), [&](const std::string& name) { return *layout.find(name); });
  for (std::size_t piece = 0, start = 0; piece < layout.pieces.size(); start += layout.pieces[piece++]) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      check_bounds(table.bounds(piece, columns[i]), whole.columns[i].slice(start, layout.pieces[piece]));
  }
  std::mt19937 random(7);
  for (const std::size_t longest : {2, 3, 40, 700}) {
    std::vector<data::Stretch> stretches;
    std::vector<std::vector<Value>> expected;
    for (std::size_t piece = 0, start = 0; piece < layout.pieces.size(); start += layout.pieces[piece++]) {
      for (std::size_t first = random() % longest; first < layout.pieces[piece]; first += random() % longest) {
        stretches.push_back({piece, first, std::min(random() % longest, layout.pieces[piece] - first)});
        for (std::size_t i = 0; i < stretches.back().rows; ++i) expected.push_back(whole.row(start + first++));
      }
    }
    const data::Table some = table.read(stretches, columns);
    REQUIRE(some.rows == expected.size());
    for (std::size_t row = 0; row < some.rows; ++row) {
      if (some.row(row) != expected[row]) FAIL("row ", row, " of stretches of up to ", longest);
    }
  }
}

}  // namespace joinsim::store
