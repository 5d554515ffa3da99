#include "data/csv_table.h"

#include "data/loaded_table.h"

namespace joinsim::data {
namespace {

class UnreadCsvTable final : public LoadedTable {
 public:
  UnreadCsvTable(Table shape, Bytes size, Location file, CsvRequest request)
      : LoadedTable(std::move(shape), "csv", size), file_(std::move(file)), request_(std::move(request)) {}

  [[nodiscard]] bool has_slices() const override { return layout().size >= Bytes(1 << 20); }
  [[nodiscard]] Slices slices(const std::vector<std::string>&, std::size_t rows) const override {
    return csv_slices(file_, request_, rows);
  }

 private:
  Location file_;
  CsvRequest request_;
};

}  // namespace

std::shared_ptr<const StoredTable> csv_table(const Location& file, CsvRequest request) {
  Table rows = read_csv(file, request);
  const Bytes size(static_cast<double>(file.status().size));
  if (request.extent.reads_rows) return std::make_shared<LoadedTable>(std::move(rows), "csv", size);
  return std::make_shared<UnreadCsvTable>(std::move(rows), size, file, std::move(request));
}

}  // namespace joinsim::data
