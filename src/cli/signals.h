#pragma once

#include "core/files.h"

// Signals belong to the whole process, so this is the one place with state of its own.
namespace joinsim::cli {

/// From now on, a signal that ends the program first removes the file that it was writing.
void remove_draft_on_signals();

/// The draft that is being written, or an empty path for none.
void note_draft(const Path& draft);

}  // namespace joinsim::cli
