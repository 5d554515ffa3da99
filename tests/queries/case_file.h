#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/document.h"

// The format of a .cases file. tests/README.md describes it.
namespace joinsim::cases {

using Lines = std::vector<std::string>;

/// A keyword at the start of a line, with the rest of that line or the indented lines below it.
struct Entry {
  std::string keyword;
  Lines lines;
  std::size_t first_line = 0, last_line = 0;  // counted from 1
};

struct Expectation {
  Entry entry;
  std::optional<std::string> known_miss;  // why it does not hold yet
};

struct Case {
  std::string name;
  std::size_t line = 0;
  scenario::Document scenario;
  std::vector<Expectation> expectations;
};

/// Relative paths start from `folder`. A malformed file throws an InputError that names the line.
std::vector<Case> parse_cases(const std::string& text, const Location& folder);

/// `text` with each of `entries` written over the lines that it names. The entries are in the order of the text.
std::string with_entries(const std::string& text, const std::vector<Entry>& entries);

Lines lines_of(std::string_view text);

}  // namespace joinsim::cases
