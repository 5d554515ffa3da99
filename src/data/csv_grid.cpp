#include "data/csv_grid.h"

#include <algorithm>
#include <bit>

#include "data/byte_masks.h"

namespace joinsim::data {
namespace {

/// Sets each bit that has an odd number of bits at or below it.
std::uint64_t running_parity(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Writes `offset` plus the place of each bit. It goes in fours, since a loop's uneven end costs more than spare work.
std::uint32_t* list_bits(std::uint64_t bits, std::uint32_t offset, std::uint32_t* out) {
  std::uint32_t* const end = out + count_bits(bits);
  for (; out < end; out += 4) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i, bits &= bits - 1) out[i] = offset + std::countr_zero(bits | 1ULL << 63);
  }
  return end;
}

}  // namespace

std::size_t RecordGrid::scan(std::string_view block) {
  starts_.resize(std::max(starts_.size(), block.size() + kSlack));
  std::uint32_t* next = starts_.data() + 1;
  std::uint64_t high = 0, all_quotes = 0, all_doubled = 0, all_returns = 0, strays = 0;
  // What the last byte before these 64 was.
  std::uint64_t was_inside = 0, was_delimiter = 1, was_closing = 0, was_return = 0;
  std::size_t rows = 0;
  for (std::size_t at = 0; at < block.size(); at += 64) {
    const ByteMasks bytes(block.data() + at);
    const std::uint64_t valid = block.size() - at >= 64 ? ~0ULL : (1ULL << (block.size() - at)) - 1;
    std::uint64_t lines = bytes.equal_to('\n') & valid,
                  delimiters = (bytes.equal_to(dialect_.separator) & valid) | lines;
    high |= bytes.beyond_ascii();
    if (bytes.has_either('"', '\r') || (was_inside | was_closing | was_return) != 0) {
      const std::uint64_t quotes = bytes.equal_to('"') & valid, inside = running_parity(quotes) ^ was_inside;
      const std::uint64_t returns = bytes.equal_to('\r') & valid & ~inside;
      const std::uint64_t opening = quotes & inside, closing = quotes & ~inside;
      const std::uint64_t after_closing = closing << 1 | was_closing;
      lines &= ~inside, delimiters &= ~inside;
      strays |= opening & ~(delimiters << 1 | was_delimiter | after_closing);
      strays |= after_closing & ~(delimiters | returns | opening) & valid;
      strays |= (returns << 1 | was_return) & ~lines & valid;
      if (dialect_.backslashes) strays |= bytes.equal_to('\\') & inside;
      all_quotes |= quotes, all_doubled |= after_closing & opening, all_returns |= returns;
      was_inside = -(inside >> 63), was_closing = closing >> 63, was_return = returns >> 63;
    }
    was_delimiter = delimiters >> 63;
    rows += count_bits(lines);
    next = list_bits(delimiters, at + 1, next);
  }
  is_ascii_ = high == 0, has_quotes_ = all_quotes != 0, has_doubled_quotes_ = all_doubled != 0;
  has_returns_ = all_returns != 0;
  rows_ = strays == 0 ? rows : 0;
  return next - starts_.data() - 1;
}

bool RecordGrid::is_whole_record(std::size_t row) const {
  const std::string_view line(start_of(row), start_of(row + 1));
  const auto holds_something = [&](char c) {
    return c != dialect_.separator && c != ' ' && c != '\t' && c != '\r' && c != '\n';
  };
  return line.back() == '\n' && (holds_something(line[0]) || std::ranges::any_of(line, holds_something));
}

bool RecordGrid::split(std::string_view block) {
  block_ = block.data();
  const std::size_t fields = dialect_.padded ? 0 : scan(block);
  if (rows_ == 0 || fields < rows_ * width_) return false;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (!is_whole_record(row)) return false;
  }
  return true;
}

}  // namespace joinsim::data
