// Those in the suite "lakes" need the Python packages deltalake, pyiceberg and pyarrow. .ci/run runs them.

#include <cstdlib>

#include "scratch.h"
#include "store/stored.h"

#define LAKE_TEST(name) TEST_CASE((name)*doctest::test_suite("lakes") * doctest::skip())

namespace joinsim::store {
namespace {

/// A copy of a table, to be changed.
class Copy {
 public:
  explicit Copy(const char* table) {
    std::filesystem::copy(kTables / table, path, std::filesystem::copy_options::recursive);
  }

  /// Writes `to` as `from` with the first `old` replaced.
  void edit(const Path& from, const Path& to, const std::string& old, const std::string& replacement) const {
    std::string text = read_file(path / from);
    REQUIRE(text.find(old) != std::string::npos);
    std::ofstream(path / to) << text.replace(text.find(old), old.size(), replacement);
  }

  [[nodiscard]] data::Layout layout(const Path& inside = {}) const {
    return opened(on_disk(inside.empty() ? path : path / inside))->layout();
  }

  Scratch scratch;
  Path path = scratch.path() / "a copy%20#1";
};

const Path kFirstCommit = "_delta_log/00000000000000000000.json";

PARQUET_TEST("where Python or its package is missing, the package is named") {
  Scratch scratch;
  const std::string search_path = std::getenv("PATH");
  setenv("PATH", scratch.path().c_str(), 1);
  CHECK_THROWS_WITH(opened(on_disk(kTables / "delta_spark")),
                    doctest::Contains("package deltalake, and there is no python3"));
  CHECK_THROWS_WITH(opened(on_disk(kTables / "iceberg_v2")),
                    doctest::Contains("package pyiceberg, and there is no python3"));
  setenv("PATH", search_path.c_str(), 1);
}

LAKE_TEST("a Delta table's layout counts only live files") {
  const data::Layout layout = Copy("delta_python").layout();
  CHECK(layout.format == "delta");
  CHECK(layout.files == 2);
  CHECK(layout.partitioned_by == std::vector<std::string>{"kind", "at", "money"});
  CHECK(Copy("delta_spark").layout().rows() == 9);
}

LAKE_TEST("an Iceberg table is partitioned only by the columns that are partitions as they stand") {
  const data::Layout layout = Copy("iceberg_v2").layout();
  CHECK(layout.format == "iceberg");
  CHECK(layout.partitioned_by == std::vector<std::string>{"odd"});
}

LAKE_TEST("what a Delta log asks and joinsim cannot do is refused") {
  const std::vector<std::array<const char*, 3>> cases = {
      {R"("path":"kind=a)", R"("path":"nowhere://user:secret@store/kind=a)", "files on another store (nowhere)"},
      {R"("path":"kind=a)", R"("path":"gone/kind=a)", "parquet: cannot open it"},
      {R"(\"numRecords\":1)", R"(\"numRecords\":2)", "it has 1 rows, and the table's metadata says 2"},
      {R"("minReaderVersion":1)", R"("minReaderVersion":9)", "deltalake cannot read its metadata"},
      {"{", "", "the Python package deltalake cannot read its metadata"}};
  for (const auto& one : cases) {
    const Copy table("delta_python");
    std::filesystem::remove(table.path / "_delta_log/00000000000000000001.json");
    table.edit(kFirstCommit, kFirstCommit, one[0], one[1]);
    CHECK_THROWS_WITH_AS(static_cast<void>(table.layout()), doctest::Contains(one[2]), InputError);
  }
}

LAKE_TEST("a Delta commit that has lost its text does not bring deleted rows back") {
  const Copy table("delta_python");
  std::filesystem::resize_file(table.path / "_delta_log/00000000000000000001.json", 0);
  CHECK_THROWS_WITH(static_cast<void>(table.layout()), doctest::Contains("1.json is empty"));
}

LAKE_TEST("an Iceberg table's metadata file can be named, and has to be where two could be current") {
  const Copy table("iceberg_v3");
  CHECK(table.layout().rows() == 8);
  CHECK(table.layout("metadata/v1.metadata.json").rows() == 12);
  table.edit("metadata/v1.metadata.json", "metadata/bad.metadata.json", "{", "");
  CHECK_THROWS_WITH(static_cast<void>(table.layout("metadata/bad.metadata.json")),
                    doctest::Contains("json is damaged"));
  table.edit("metadata/v1.metadata.json", "metadata/00002-rival.metadata.json", "{", "{");
  CHECK_THROWS_WITH(static_cast<void>(table.layout()), doctest::Contains("which metadata file is current"));
}

LAKE_TEST("an Iceberg table's files on another store are not fetched") {
  const Copy table("iceberg_v3");
  const Path first = "metadata/v1.metadata.json";
  table.edit(first, first, R"("manifest-list":")", R"("manifest-list":"nowhere://store)");
  CHECK_THROWS_WITH(static_cast<void>(table.layout(first)), doctest::Contains("files on another store (nowhere)"));
}

}  // namespace
}  // namespace joinsim::store
