#ifdef _WIN32
#include <fmt/format.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <memory>
#include <thread>

#include "core/platform.h"

namespace joinsim::platform {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

Handle owned(HANDLE handle) { return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle}; }

Handle opened(const Path& path, DWORD access) {
  return owned(CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

FileStatus status_behind(HANDLE file) {
  const auto whole = [](std::uint64_t high, DWORD low) { return high << 32 | low; };
  BY_HANDLE_FILE_INFORMATION found{};
  if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &found))
    return {FileStatus::Kind::Stream};
  return {(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileStatus::Kind::Folder : FileStatus::Kind::File,
          whole(found.nFileSizeHigh, found.nFileSizeLow),
          fmt::format("{}:{}", found.dwVolumeSerialNumber, whole(found.nFileIndexHigh, found.nFileIndexLow)),
          static_cast<std::int64_t>(whole(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime))};
}

/// A program splits its own command line, and takes backslashes for escapes only before a quote.
std::string as_argument(const std::string& text) {
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char letter : text) {
    word.append(letter == '"' ? backslashes + 1 : 0, '\\').push_back(letter);
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return word.append(backslashes, '\\') + "\" ";
}

}  // namespace

FileStatus status_of(const Path& path) {
  const Handle file = opened(path, 0);
  return file ? status_behind(file.get()) : FileStatus();
}

bool may_write(const Path& path) { return _waccess(path.c_str(), W_OK) == 0; }

bool is_terminal(Stream stream) { return _isatty(static_cast<int>(stream)) != 0; }

std::string identity_of(Stream stream) {
  return status_behind(GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE)).identity;
}

std::span<char> map_file(const Path& path, std::size_t size, std::error_code& error) {
  const Handle file = opened(path, GENERIC_READ);
  const Handle mapping = owned(file ? CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr) : nullptr);
  if (void* const start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size) : nullptr)
    return {static_cast<char*>(start), size};
  error = {static_cast<int>(GetLastError()), std::system_category()};
  return {};
}

void unmap_file(std::span<char> mapped) { UnmapViewOfFile(mapped.data()); }

void drop_pages(std::span<char> mapped, std::string_view part) {
  VirtualUnlock(mapped.data() + (part.data() - mapped.data()), part.size());
}

std::span<std::byte> reserve_memory(std::size_t size, bool /*in_huge_pages*/) {
  void* const start = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  return {static_cast<std::byte*>(start), start != nullptr ? size : 0};
}

void release_memory(std::span<std::byte> reserved) { VirtualFree(reserved.data(), 0, MEM_RELEASE); }

int usable_cores() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

std::optional<std::string> run_program(std::vector<std::string> arguments) {
  std::string line;
  for (const std::string& argument : arguments) line += as_argument(argument);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE from = nullptr, into = nullptr;
  if (!CreatePipe(&from, &into, &inherited, 0)) return std::nullopt;
  const Handle reading = owned(from);
  STARTUPINFOW start{.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = into};
  PROCESS_INFORMATION child{};
  const bool started =
      CreateProcessW(nullptr, Path(line).wstring().data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &child);
  CloseHandle(into);
  if (!started) return std::nullopt;
  const Handle process = owned(child.hProcess), thread = owned(child.hThread);
  std::string output;
  std::array<char, 1 << 16> chunk{};
  for (DWORD count = 0; ReadFile(from, chunk.data(), chunk.size(), &count, nullptr) && count > 0;)
    output.append(chunk.data(), count);
  return output;
}

void* load_function(const char* /*module*/, const char* /*name*/, std::string& failure) {
  failure = "no module is built for Windows";
  return nullptr;
}

}  // namespace joinsim::platform
#endif
