// Runs every joinsim command that the manual or the help shows, in a shell, among files with the names that they use.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <sstream>

#include "cli/command.h"
#include "scratch.h"

namespace joinsim::cli::manual_test {
namespace {

constexpr const char* kSetUp = R"sh(
  logs=$ROOT/tests/eventlog/logs
  cp -r "$ROOT/tests/cli/manual/." "$ROOT/scenarios" .
  mkdir -p jobs logs reports check/work/events
  cp "$logs/small-merge.zstd" LOG && cp "$logs/monday.zstd" MONDAY && cp "$logs/tuesday.zstd" TUESDAY
  cp "$logs"/small-*.zstd logs && cp LOG check/work/events
  for name in today next-year jobs/daily jobs/weekly; do cp job.json $name.json; done
  cp query.sql reports && cp scenarios/four-strategies.json first.json
  joinsim run jobs/*.json --format json | tee baseline.json >main.json
  joinsim calibrate logs/* -o cluster.json && cp cluster.json cluster-model.json
  joinsim describe warehouse -o tables.json
)sh";

/// In blocks of shell, a line that starts so. In prose, code that has an argument and no placeholder in place of one.
void add_commands(const std::string& page, std::set<std::string>& commands) {
  std::istringstream lines(page);
  bool is_shell = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) is_shell = line == "```sh";
    if (is_shell && line.starts_with("joinsim ")) commands.insert(line);
    for (std::size_t at = 0; (at = line.find("`joinsim ", at)) != std::string::npos; ++at) {
      const std::string code = line.substr(at + 1, line.find('`', at + 1) - at - 1);
      if (std::ranges::count(code, ' ') > 1 && code.find("COMMAND") == std::string::npos) commands.insert(code);
    }
  }
}

std::set<std::string> shown_commands() {
  std::set<std::string> commands;
  for (const Command& command : all_commands()) commands.insert(command.examples.begin(), command.examples.end());
  add_commands(read_file(JOINSIM_ROOT "/README.md"), commands);
  for (const Path& page : on_disk(JOINSIM_ROOT "/docs").list()) {
    if (page.extension() == ".md") add_commands(read_file(page), commands);
  }
  return commands;
}

/// Programs that only display an answer need not be installed.
int exit_status_of(const std::string& script, Scratch& scratch) {
  const std::string file = scratch.write(
      "script",
      fmt::format("set -eo pipefail\nROOT='{}' PATH='{}':$PATH\ndot() {{ cat; }}\nman() {{ cat; }}\ncd '{}'\n{}\n",
                  JOINSIM_ROOT, JOINSIM_BUILD, scratch.path().string(), script));
  return WEXITSTATUS(std::system(fmt::format("bash '{0}' >/dev/null 2>'{0}.errors'", file).c_str()));
}

}  // namespace

TEST_CASE("every command in the manual and in the help works") {
  Scratch scratch;
  const int set_up = exit_status_of(fmt::format("mkdir start && cd start\n{}", kSetUp), scratch);
  REQUIRE_MESSAGE(set_up == 0, read_file(scratch.path() / "script.errors"));
  const std::set<std::string> commands = shown_commands();
  CHECK(commands.size() > 60);
  for (std::string command : commands) {
    boost::replace_all(command, "NAME", "join-types");
    boost::replace_all(command, "LOG...", "logs/*");
    boost::replace_all(command, "--query 12", "--query 105");
    const int status = exit_status_of("rm -rf here && cp -r start here && cd here\n" + command, scratch);
    const bool may_fail_its_check = command.find("--check") != std::string::npos;
    CHECK_MESSAGE(status <= (may_fail_its_check ? kCheckFailed : kAnswered), command, "\n",
                  read_file(scratch.path() / "script.errors"));
  }
}

}  // namespace joinsim::cli::manual_test
