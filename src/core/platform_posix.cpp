#include "core/platform.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#ifdef __APPLE__
extern char** environ;
#endif

namespace joinsim::platform {
namespace {

std::string identity_in(const struct stat& found) { return fmt::format("{}:{}", found.st_dev, found.st_ino); }

template <typename Call>
ssize_t past_signals(Call call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

FileStatus status_of(const Path& path) {
  using Kind = FileStatus::Kind;
  struct stat found {};
  if (stat(path.c_str(), &found) != 0) return {};
#ifdef __APPLE__
  const timespec changed = found.st_mtimespec;
#else
  const timespec changed = found.st_mtim;
#endif
  const Kind other = S_ISDIR(found.st_mode) ? Kind::Folder : Kind::Stream;
  return {S_ISREG(found.st_mode) ? Kind::File : other, static_cast<std::uint64_t>(found.st_size), identity_in(found),
          changed.tv_sec * std::int64_t{1'000'000'000} + changed.tv_nsec};
}

bool may_write(const Path& path) { return access(path.c_str(), W_OK) == 0; }

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

std::string identity_of(Stream stream) {
  struct stat found {};
  return fstat(static_cast<int>(stream), &found) == 0 ? identity_in(found) : "";
}

std::span<char> map_file(const Path& path, std::size_t size, std::error_code& error) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) error = {errno, std::generic_category()};
  if (file >= 0) close(file);
  return start == MAP_FAILED ? std::span<char>() : std::span(static_cast<char*>(start), size);
}

void unmap_file(std::span<char> mapped) { munmap(mapped.data(), mapped.size()); }

void drop_pages(std::span<char> mapped, std::string_view part) {
  const std::size_t offset = (part.data() - mapped.data()) / getpagesize() * getpagesize();
  madvise(mapped.data() + offset, part.data() + part.size() - mapped.data() - offset, MADV_DONTNEED);
}

std::span<std::byte> reserve_memory(std::size_t size, [[maybe_unused]] bool in_huge_pages) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return {};
#ifdef __linux__
  if (in_huge_pages) madvise(start, size, MADV_HUGEPAGE);
#endif
  return {static_cast<std::byte*>(start), size};
}

void release_memory(std::span<std::byte> reserved) { munmap(reserved.data(), reserved.size()); }

int usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

#ifdef __EMSCRIPTEN__
std::optional<std::string> run_program(std::vector<std::string> /*arguments*/) { return std::nullopt; }
#else
std::optional<std::string> run_program(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 1 << 16> chunk{};
  for (ssize_t count = 0; (count = past_signals([&] { return read(ends[0], chunk.data(), chunk.size()); })) > 0;)
    output.append(chunk.data(), count);
  close(ends[0]);
  if (!started) return std::nullopt;
  past_signals([&] { return waitpid(child, nullptr, 0); });
  return output;
}
#endif

void* load_function(const char* module, const char* name, std::string& failure) {
  void* const loaded = dlopen(module, RTLD_LAZY);
  void* const function = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (function == nullptr) failure = dlerror();
  return function;
}

}  // namespace joinsim::platform
#endif
