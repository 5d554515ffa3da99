#pragma once

#include "report/page.h"

// The terms of docs/glossary.md.
namespace joinsim::report {

Table glossary_table();

/// Those that the page uses.
Aside glossary_for(const Page& page);

}  // namespace joinsim::report
