#include "eventlog/read_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <tuple>

#include "core/error.h"
#include "core/text.h"
#include "eventlog/codecs.h"
#include "eventlog/events.h"
#include "eventlog/task_end.h"

namespace joinsim::eventlog {
namespace {

namespace fs = std::filesystem;

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Cuts pieces of text into lines, and reads each as an event.
class LineReader {
 public:
  void read_part(std::istream& stream, const std::function<void()>& after_piece) {
    decode(stream, [&](std::string_view piece) {
      take(piece);
      after_piece();
    });
    // The last line of a log that is still being written may stop anywhere.
    if (!trim(unfinished_).empty() && !read_unfinished() && events_ == 0) fail_not_a_log();
    unfinished_.clear();
  }

  Application finish() {
    if (events_ == 0) throw InputError("", "it holds no events", "Check that the application had started.");
    Application application = reader_.finish();
    if (damaged_ > 0) {
      application.warnings.push_back(
          fmt::format("{} of the log's lines could not be read; the first is line {}", damaged_, first_damaged_));
    }
    return application;
  }

 private:
  [[noreturn]] static void fail_not_a_log() {
    throw InputError("", "it is not a Spark event log",
                     "Spark writes them to spark.eventLog.dir when spark.eventLog.enabled is true.");
  }

  void take(std::string_view piece) {
    for (std::size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      const std::string_view line = piece.substr(0, end);
      const bool is_in_place = unfinished_.empty() && piece.size() - end >= kLinePadding;
      if (!is_in_place) keep(line);
      ++lines_;
      if (!(is_in_place ? read_line(line) : read_unfinished())) {
        if (events_ == 0) fail_not_a_log();
        if (damaged_++ == 0) first_damaged_ = lines_;
      }
      unfinished_.clear();
      piece.remove_prefix(end + 1);
    }
    keep(piece);
  }

  void keep(std::string_view text) {
    if (Bytes(static_cast<double>(unfinished_.size() + text.size())) > kLongestLine) {
      throw InputError(fmt::format("line {}", lines_ + 1),
                       "it is longer than the limit of " + format_size(kLongestLine),
                       "Set spark.sql.maxPlanStringLength to keep Spark's plans shorter.");
    }
    unfinished_ += text;
  }

  bool read_unfinished() {
    const std::size_t length = unfinished_.size();
    unfinished_.append(kLinePadding, ' ');
    return read_line({unfinished_.data(), length});
  }

  bool read_line(std::string_view padded) {
    const std::string_view line = trim(without_byte_order_mark(padded));
    if (line.empty()) return true;
    const bool is_event = reader_.read(line);
    events_ += is_event ? 1 : 0;
    return is_event;
  }

  EventReader reader_;
  std::string unfinished_;
  std::size_t lines_ = 0, events_ = 0, damaged_ = 0, first_damaged_ = 0;
};

/// Spark numbers its parts events_1_..., events_2_...; Databricks dates all but the last, which is plain `eventlog`.
std::vector<fs::path> parts_in(const fs::path& directory) {
  constexpr std::string_view kNumbered = "events_";
  std::vector<std::tuple<long, bool, fs::path>> found;
  long last_compacted = 0;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(directory, error)) {
    const std::string name = entry.path().filename().string();
    if (!entry.is_regular_file(error) || !(name.starts_with(kNumbered) || name.starts_with("eventlog"))) continue;
    const long number = name.starts_with(kNumbered) ? std::strtol(name.c_str() + kNumbered.size(), nullptr, 10) : 0;
    if (name.ends_with(".compact")) last_compacted = std::max(last_compacted, number);
    found.emplace_back(number, !name.starts_with("eventlog-"), entry.path());
  }
  std::ranges::sort(found);
  std::vector<fs::path> parts;
  for (const auto& [number, is_last, path] : found) {
    // A compacted part stands for itself and all before it.
    if (last_compacted == 0 || number > last_compacted ||
        (number == last_compacted && path.extension() == ".compact")) {
      parts.push_back(path);
    }
  }
  if (parts.empty()) {
    throw InputError("", error ? "cannot list it: " + error.message() : "this directory holds no parts of an event log",
                     "Name one application's file, or its eventlog_v2_* directory.");
  }
  return parts;
}

double size_of(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  return error ? 0 : static_cast<double>(size);
}

}  // namespace

bool starts_like_log(std::string_view text) {
  return is_packed(text) || !event_name(trim(without_byte_order_mark(text))).empty();
}

bool is_event_log(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return fs::is_directory(path, ignored);
  std::array<char, 256> buffer{};
  const std::string_view start(buffer.data(),
                               std::ifstream(path, std::ios::binary).read(buffer.data(), buffer.size()).gcount());
  return starts_like_log(start);
}

Application read_log(const fs::path& path, const std::function<void(double)>& progress) {
  std::error_code ignored;
  const std::vector<fs::path> parts = fs::is_directory(path, ignored) ? parts_in(path) : std::vector{path};
  double total = 0, done = 0;
  for (const auto& part : parts) total += size_of(part);
  LineReader reader;
  for (const auto& part : parts) {
    try {
      std::ifstream file(part, std::ios::binary);
      if (!file) throw InputError("", "cannot open it: " + std::generic_category().message(errno));
      reader.read_part(file, [&] {
        if (progress && total > 0 && file) progress((done + static_cast<double>(file.tellg())) / total);
      });
    } catch (const InputError& error) {
      if (part == path) throw;
      throw error.inside(part.filename().string());
    }
    done += size_of(part);
  }
  return reader.finish();
}

Application read_log(std::istream& stream) {
  LineReader reader;
  reader.read_part(stream, [] {});
  return reader.finish();
}

}  // namespace joinsim::eventlog
