#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/disk_files.h"
#include "run_file.h"

namespace joinsim::cases {
namespace {

const Path kCasesFolder = JOINSIM_ROOT "/tests/queries";

std::vector<Path> case_files() {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kCasesFolder)) {
    if (entry.path().extension() == ".cases") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void check_file(const Path& file) {
  const bool approves = std::getenv("JOINSIM_APPROVE") != nullptr;
  const std::string text = read_text(*on_disk(file).open());
  const FileResult result = run_cases(text, on_disk(file.parent_path()));
  CHECK(result.expectations > 0);
  for (const Failure& failure : result.failures) {
    if (!approves || !failure.is_approvable)
      ADD_FAIL_CHECK_AT(file.c_str(), static_cast<int>(failure.line), failure.text);
  }
  if (approves && result.approved_text != text) std::ofstream(file) << result.approved_text;
}

}  // namespace

TEST_CASE("case files") {
  const std::vector<Path> files = case_files();
  REQUIRE(!files.empty());
  for (const Path& file : files) {
    SUBCASE(file.lexically_relative(kCasesFolder).c_str()) { check_file(file); }
  }
}

}  // namespace joinsim::cases
