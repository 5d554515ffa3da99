#include "parquet_module/interface.h"
#include "parquet_module/reader.h"

namespace joinsim::parquet_module {
namespace {

class ArrowLibrary final : public Library {
 public:
  [[nodiscard]] std::unique_ptr<File> open(std::string_view bytes) const override { return open_file(bytes); }
};

}  // namespace
}  // namespace joinsim::parquet_module

const joinsim::parquet_module::Library* joinsim_parquet_library() {
  static const joinsim::parquet_module::ArrowLibrary library;
  return &library;
}
