#include "function/entries.h"

// Functions that need OVER.
namespace joinsim::entries {
namespace {

constexpr std::array kWindowEntries{
    window("row_number", "-> int").known_as(Op::RowNumber),
    window("rank", "any... -> int").known_as(Op::Rank),
    window("dense_rank", "any... -> int").known_as(Op::DenseRank),
    window("percent_rank", "any... -> double"),
    window("cume_dist", "-> double"),
    window("ntile", "int? -> int").known_as(Op::Ntile),
    window("lag", "T, int?, T?, boolean? -> T"),
    window("lead", "T, int?, T?, boolean? -> T"),
    window("nth_value", "T, int, boolean? -> T"),
};

}  // namespace

std::span<const Function> windows() { return kWindowEntries; }

}  // namespace joinsim::entries
