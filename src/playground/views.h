#pragma once

#include "playground/editors.h"
#include "report/film.h"

// What `report` draws and words, in the form that the page shows.
namespace joinsim::playground {

/// Its HTML, and each of its tables in turn as Markdown and CSV.
Json view_of(const report::Page& page);

Json view_of(const std::vector<report::Film>& films);

}  // namespace joinsim::playground
