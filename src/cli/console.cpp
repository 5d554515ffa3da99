#include "cli/console.h"

#include <fmt/format.h>

#include <ostream>
#include <stdexcept>
#include <utility>

#include "report/characters.h"

namespace joinsim::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

void Console::print(std::string_view text) {
  erase_progress();
  if (!(out_ << text << std::flush)) throw std::runtime_error("cannot write to standard output");
}

void Console::warn(const std::vector<std::string>& warnings) {
  for (const auto& warning : warnings) {
    if (warned_.insert(warning).second) tell("warning: " + warning);
  }
}

void Console::tell(std::string_view message) {
  erase_progress();
  err_ << "joinsim: ";
  for (const auto& line : report::printable_lines(message)) err_ << line << '\n';
  err_.flush();
}

std::function<void(double)> Console::progress(const std::string& doing) {
  using namespace std::chrono_literals;
  if (!abilities_.progress) return {};
  quiet_until_ = std::chrono::steady_clock::now() + 500ms;
  return [this, label = report::shortened(doing, 70)](double share) {
    const auto now = std::chrono::steady_clock::now();
    if (now < quiet_until_) return;
    quiet_until_ = now + 100ms;
    shows_progress_ = true;
    err_ << fmt::format("{}{} {:.0f}%", kEraseLine, label, share * 100) << std::flush;
  };
}

void Console::erase_progress() {
  if (std::exchange(shows_progress_, false)) err_ << kEraseLine << std::flush;
}

}  // namespace joinsim::cli
