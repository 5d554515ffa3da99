#include "cli/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace joinsim::cli {
namespace {

// A handler may neither allocate nor lock.
std::array<char, PATH_MAX> draft_path;
std::atomic<bool> has_draft = false;

void remove_draft_and_end(int signal) {
  if (has_draft) unlink(draft_path.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void remove_draft_on_signals() {
  const auto watch = [](int signal) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  };
  for (const int signal : {SIGINT, SIGTERM}) watch(signal);
#ifndef _WIN32
  for (const int signal : {SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) watch(signal);
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, as on a full disk.
#endif
}

void note_draft(const Path& draft) {
  has_draft = false;
  if (draft.empty() || draft.string().size() >= draft_path.size()) return;
  draft_path[draft.string().copy(draft_path.data(), draft_path.size())] = '\0';
  has_draft = true;
}

}  // namespace joinsim::cli
