#include "store/parquet_file.h"

#include <algorithm>
#include <cstring>
#include <istream>

#include "core/platform.h"
#include "core/text.h"

namespace joinsim::store {
namespace {

constexpr std::string_view kMagic = "PAR1", kEncryptedMagic = "PARE";

// A file ends with its footer, and then a trailer of the footer's length and the magic.
constexpr std::int64_t kTrailer = 8;

std::int64_t footer_length(std::string_view end) {
  std::uint32_t length = 0;
  std::memcpy(&length, &end[end.size() - kTrailer], sizeof length);
  return length;
}

struct LoadedModule {
  LoadedModule() {
    if (void* const entry = platform::load_function("libjoinsim_parquet.so", "joinsim_parquet_library", failure))
      library = reinterpret_cast<decltype(&joinsim_parquet_library)>(entry)();
  }

  const parquet_module::Library* library = nullptr;
  std::string failure;
};

const LoadedModule& loaded_module() {
  static const LoadedModule module;
  return module;
}

InputError encrypted() {
  return {"", "it is encrypted, and joinsim has no way to take its keys", "Write a copy that is not encrypted"};
}

[[noreturn]] void fail_without_footer(std::string_view start, std::string_view end) {
  if (end.ends_with(kEncryptedMagic)) throw encrypted();
  if (start == kMagic || start == kEncryptedMagic)
    throw InputError("", "it is a Parquet file with no footer, so it was cut short or is still being written");
  throw InputError("", start.empty() ? "it is empty, and not a Parquet file" : "it is not a Parquet file",
                   "A table is one CSV or Parquet file, or a folder of Parquet files. In a folder, names that start "
                   "with _ or . are passed over");
}

std::string last_bytes(std::istream& stream, std::int64_t count) {
  std::string bytes(count, '\0');
  if (!stream.seekg(-count, std::ios::end).read(bytes.data(), count)) throw InputError("", "cannot read it to its end");
  return bytes;
}

}  // namespace

bool has_parquet() { return loaded_module().library != nullptr; }

const parquet_module::Library& parquet_library() {
  if (has_parquet()) return *loaded_module().library;
  throw InputError("", "Parquet needs Apache Arrow, which this build of joinsim lacks: " + loaded_module().failure,
                   "Build with tools/run, which fetches it, or give CMake -DJOINSIM_ARROW=<the folder of pyarrow>");
}

bool is_parquet_file(const Location& file) {
  if (file.status().kind != FileStatus::Kind::File) return false;
  if (same_name(file.path.extension().string(), ".parquet")) return true;
  // A CSV file's header may start with the same letters, but no binary bytes follow them.
  const std::string start = read_start(file, 16);
  const auto is_binary = [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; };
  return (start.starts_with(kMagic) || start.starts_with(kEncryptedMagic)) && std::ranges::any_of(start, is_binary);
}

ParquetFile::ParquetFile(const Location& file) : mapped(file.map_in_parts()) {
  const std::string_view bytes = mapped->bytes();
  const auto end = [&](std::int64_t count) {
    return bytes.substr(std::max<std::int64_t>(std::ssize(bytes) - count, 0));
  };
  mapped->fetch(end(kTrailer));
  mapped->fetch(end(std::ssize(bytes) < kTrailer ? 0 : footer_length(bytes) + kTrailer));
  contents = parquet_library().open(bytes, std::ssize(bytes));
}

ParquetFooter::ParquetFooter(const Location& file) {
  constexpr std::int64_t kUsualFooter = 8 << 10;
  const auto stream = file.open();
  const auto file_size = std::max<std::int64_t>(stream->seekg(0, std::ios::end).tellg(), 0);
  bytes = last_bytes(*stream, std::min(file_size, kUsualFooter));
  if (file_size < kTrailer || !bytes.ends_with(kMagic)) fail_without_footer(read_start(file, kMagic.size()), bytes);
  const std::int64_t length = footer_length(bytes);
  if (length + kTrailer > file_size) throw std::runtime_error("its footer is longer than the file");
  if (length + kTrailer > kUsualFooter) bytes = last_bytes(*stream, length + kTrailer);
  contents = parquet_library().open(bytes, file_size);
}

InputError damage(const std::exception& complaint) {
  constexpr std::size_t kMostCharacters = 160;
  std::string why(complaint.what());
  why.resize(std::min({why.find('\n'), why.size(), kMostCharacters}));
  std::ranges::replace_if(
      why, [](unsigned char byte) { return std::isprint(byte) == 0; }, '?');
  if (lower(why).find("crypt") != std::string::npos) return encrypted();
  return {"", "it is damaged, or is Parquet of a kind that Apache Arrow cannot read: " + why};
}

}  // namespace joinsim::store
