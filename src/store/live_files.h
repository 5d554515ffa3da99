#pragma once

#include "store/listing.h"

namespace joinsim::store {

/// A Delta or Iceberg table's schema and live files. They come from live_files.py, which the `python3` on the search
/// path runs, so the metadata is the one input that has to lie on this machine's disk.
Listing list_live_files(const Location& table, const std::string& format, const TimeZone& zone);

}  // namespace joinsim::store
