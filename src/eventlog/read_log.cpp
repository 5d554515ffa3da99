#include "eventlog/read_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <istream>
#include <tuple>

#include "core/error.h"
#include "core/text.h"
#include "eventlog/codecs.h"
#include "eventlog/events.h"
#include "eventlog/task_end.h"

namespace joinsim::eventlog {
namespace {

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
std::vector<Location> parts_in(const Location& directory) {
  constexpr std::string_view kNumbered = "events_";
  std::vector<std::tuple<long, bool, Path>> found;
  long last_compacted = 0;
  for (const Path& entry : directory.list()) {
    const std::string name = entry.filename().string();
    if (!name.starts_with(kNumbered) && !name.starts_with("eventlog")) continue;
    if (directory.files->status(entry).kind != FileStatus::Kind::File) continue;
    const long number = name.starts_with(kNumbered) ? std::strtol(name.c_str() + kNumbered.size(), nullptr, 10) : 0;
    if (name.ends_with(".compact")) last_compacted = std::max(last_compacted, number);
    found.emplace_back(number, !name.starts_with("eventlog-"), entry);
  }
  std::ranges::sort(found);
  std::vector<Location> parts;
  for (const auto& [number, is_last, path] : found) {
    // A compacted part stands for itself and all before it.
    if (last_compacted == 0 || number > last_compacted ||
        (number == last_compacted && path.extension() == ".compact")) {
      parts.push_back({directory.files, path});
    }
  }
  if (parts.empty()) {
    throw InputError("", "this directory holds no parts of an event log",
                     "Name one application's file, or its eventlog_v2_* directory.");
  }
  return parts;
}

double size_of(const Location& file) { return static_cast<double>(file.status().size); }

}  // namespace

bool starts_like_log(std::string_view text) {
  return is_packed(text) || !event_name(trim(without_byte_order_mark(text))).empty();
}

bool is_event_log(const Location& log) {
  constexpr std::size_t kTellingBytes = 256;
  const FileStatus::Kind kind = log.status().kind;
  return kind == FileStatus::Kind::File ? starts_like_log(read_start(log, kTellingBytes))
                                        : kind == FileStatus::Kind::Folder;
}

Application read_log(const Location& log, const std::function<void(double)>& progress) {
  const std::vector<Location> parts = log.status().kind == FileStatus::Kind::Folder ? parts_in(log) : std::vector{log};
  double total = 0, done = 0;
  for (const auto& part : parts) total += size_of(part);
  LineReader reader;
  for (const auto& part : parts) {
    try {
      const auto file = part.open();
      reader.read_part(*file, [&] {
        if (progress && total > 0 && *file) progress((done + static_cast<double>(file->tellg())) / total);
      });
    } catch (const InputError& error) {
      if (part.path == log.path) throw;
      throw error.inside(part.path.filename().string());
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
