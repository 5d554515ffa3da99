#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "core/files.h"

// What differs between operating systems. Each has a file of its own.
namespace joinsim::platform {

/// It follows links.
FileStatus status_of(const Path& path);
bool may_write(const Path& path);

enum class Stream { Output = 1, Errors = 2 };
bool is_terminal(Stream stream);
/// Of the file that it goes to, as in FileStatus.
std::string identity_of(Stream stream);

/// For reading. It sets `error` if it fails.
std::span<char> map_file(const Path& path, std::size_t size, std::error_code& error);
void unmap_file(std::span<char> mapped);
/// Gives back the memory of a part, which is read again if it is needed.
void drop_pages(std::span<char> mapped, std::string_view part);

/// Zeroed, and taken from the system only as it is touched. Empty if there is no room.
std::span<std::byte> reserve_memory(std::size_t size, bool in_huge_pages);
void release_memory(std::span<std::byte> reserved);

int usable_cores();

/// Runs a program from the search path, with no shell, and gives its standard output. Nothing if it cannot be started.
std::optional<std::string> run_program(std::vector<std::string> arguments);

/// A function of a module that the program's own search path leads to. If it is null, `failure` says why.
void* load_function(const char* module, const char* name, std::string& failure);

}  // namespace joinsim::platform
