#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "describe/disclosure.h"

namespace joinsim::describe {

/// Measures every column of these open tables, and keeps of each what its disclosure allows. `advance` hears the share
/// that is done.
void measure_safely(
    std::span<scenario::Table> tables, std::span<const Disclosure> disclosures,
    const std::function<void(double)>& advance = [](double) {});

/// Then adds what the query's joins match, and what its tests of unlisted text keep. Throws an InputError if the query
/// cannot be analysed.
void measure_query(std::span<scenario::Table> tables, const std::string& query);

/// The tables as a part of a scenario. Their columns' figures are in the file `measurements`, which
/// measure::saved_text() gives.
std::string description_text(std::span<const scenario::Table> tables, const std::string& measurements);

}  // namespace joinsim::describe
