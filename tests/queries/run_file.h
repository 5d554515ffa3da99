#pragma once

#include "case_file.h"

namespace joinsim::cases {

struct Failure {
  std::size_t line = 0;
  std::string text;
  bool is_approvable = false;
};

struct FileResult {
  std::size_t expectations = 0;
  std::vector<Failure> failures;
  std::string approved_text;  // the file, with every approvable failure mended
};

FileResult run_cases(const std::string& text, const Location& folder);

}  // namespace joinsim::cases
