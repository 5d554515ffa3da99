#include "store/parquet_file.h"

#include <dlfcn.h>

#include <algorithm>

#include "core/text.h"

namespace joinsim::store {
namespace {

constexpr std::string_view kMagic = "PAR1", kEncryptedMagic = "PARE";

struct LoadedModule {
  LoadedModule() {
    // The program's own search path leads to it, in the build folder and once installed.
    if (void* const module = dlopen("libjoinsim_parquet.so", RTLD_LAZY)) {
      library = reinterpret_cast<decltype(&joinsim_parquet_library)>(dlsym(module, "joinsim_parquet_library"))();
    } else {
      failure = dlerror();
    }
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

void check_magic(std::string_view bytes) {
  if (bytes.starts_with(kEncryptedMagic) && bytes.ends_with(kEncryptedMagic)) throw encrypted();
  if (bytes.size() > kMagic.size() && bytes.ends_with(kMagic)) return;
  if (bytes.starts_with(kMagic))
    throw InputError("", "it is a Parquet file with no footer, so it was cut short or is still being written");
  throw InputError("", bytes.empty() ? "it is empty, and not a Parquet file" : "it is not a Parquet file",
                   "A table is one CSV or Parquet file, or a folder of Parquet files. In a folder, names that start "
                   "with _ or . are passed over");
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

ParquetFile::ParquetFile(const Location& file) : mapped(file.map()) {
  check_magic(mapped->bytes());
  contents = parquet_library().open(mapped->bytes());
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
