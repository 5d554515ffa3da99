#include "cli/console.h"

#include <fmt/format.h>

#include <ostream>
#include <stdexcept>
#include <utility>

#include "report/characters.h"

namespace joinsim::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

void Console::print(std::string_view text) {
  erase_progress();
  if (!(out_ << text << std::flush)) throw std::runtime_error("cannot write to standard output");
}

void Console::tell(std::string_view message) {
  erase_progress();
  err_ << "joinsim: ";
  for (const auto& line : report::printable_lines(message)) err_ << line << '\n';
  err_.flush();
}

void Console::begin_progress(const std::string& doing) {
  doing_ = report::shortened(doing, 70);
  quiet_until_ = std::chrono::steady_clock::now() + 500ms;
}

void Console::show_progress(double share_done) {
  if (!abilities_.progress) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < quiet_until_) return;
  quiet_until_ = now + 100ms;
  shows_progress_ = true;
  err_ << fmt::format("{}{} {:.0f}%", kEraseLine, doing_, share_done * 100) << std::flush;
}

void Console::erase_progress() {
  if (std::exchange(shows_progress_, false)) err_ << kEraseLine << std::flush;
}

}  // namespace joinsim::cli
