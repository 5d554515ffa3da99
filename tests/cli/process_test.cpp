#include "cli/signals.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <sstream>

#include "cli/program.h"
#include "core/disk_files.h"
#include "scratch.h"

namespace joinsim::cli::process_test {
namespace {

/// How a process ends that sets up its signals as the program does, and then exits with the result of `work`.
int ending_of(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    remove_draft_on_signals();
    _exit(work());
  }
  int ending = 0;
  waitpid(child, &ending, 0);
  return ending;
}

void check_only_old_file(const Path& file) {
  CHECK(read_file(file) == "old");
  CHECK(on_disk(file.parent_path()).list().size() == 1);
}

}  // namespace

TEST_CASE("a signal in the middle of a write leaves the old file and no other") {
  Scratch scratch;
  const Path file = scratch.write("rows.csv", "old");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const int ending = ending_of([&] {
      DiskFiles(note_draft).write(file, [&](std::ostream& out) {
        out << "half" << std::flush;
        std::raise(signal);
      });
      return 0;
    });
    CHECK(WTERMSIG(ending) == signal);
    check_only_old_file(file);
  }
}

TEST_CASE("the file that standard output is added to is not replaced") {
  Scratch scratch;
  const Path file = scratch.write("all.log", "old");
  const int ending = ending_of([&] {
    dup2(open(file.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    std::istringstream in(R"({"tables": {"t": {"rows": 5}}, "query": "SELECT k FROM t"})");
    std::ostringstream out;
    Console console(in, out, out, {});
    return run_program({"exec", "-", "--output", file}, console);
  });
  CHECK(WEXITSTATUS(ending) == kBadInput);
  check_only_old_file(file);
}

TEST_CASE("running out of room is status 3, and leaves the old file and no other") {
  Scratch scratch;
  const Path file = scratch.write("rows.csv", "old");
  const int ending = ending_of([&] {
    const rlimit room{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &room);
    std::istringstream in(R"({"tables": {"t": {"rows": 50000}}, "query": "SELECT k FROM t"})");
    std::ostringstream out;
    Console console(in, out, out, {});
    const ExitStatus status = run_program({"exec", "-", "--output", file}, console);
    return out.str().find("rows.csv: cannot write it") != std::string::npos ? status : kAnswered;
  });
  CHECK(WEXITSTATUS(ending) == kBroken);
  check_only_old_file(file);
}

}  // namespace joinsim::cli::process_test
