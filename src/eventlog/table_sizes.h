#pragma once

#include "conf/conf.h"
#include "eventlog/sources.h"

namespace joinsim::eventlog {

/// Gives strings their widths, from the sizes of shuffled rows or else of files, and adds columns for the bytes that
/// are then left unexplained.
void fit_table_sizes(LoggedQuery& query, Sources& sources, const Conf& conf);

}  // namespace joinsim::eventlog
