#include "scenario/instances.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "core/text.h"

namespace joinsim::scenario {
namespace {

constexpr std::string_view kInstanceTable =
#include "instances.inc"
    ;
constexpr std::string_view kProcessorTable =
#include "processors.inc"
    ;
constexpr std::string_view kVolumeTable =
#include "volumes.inc"
    ;

/// A line of one of those tables, whose first line names the columns.
class CatalogueRow {
 public:
  static std::optional<CatalogueRow> find(std::string_view table, std::string_view key) {
    for (std::size_t end = table.find('\n'); end + 1 < table.size(); end = table.find('\n', end + 1)) {
      const std::string_view rest = table.substr(end + 1);
      if (same_name(rest.substr(0, rest.find(',')), key)) return CatalogueRow(table, rest);
    }
    return std::nullopt;
  }

  [[nodiscard]] const std::string& text(std::string_view column) const {
    return cells_.at(std::ranges::find(header_, column) - header_.begin());
  }
  [[nodiscard]] std::optional<double> number(std::string_view column) const { return parse_count(text(column)); }

 private:
  CatalogueRow(std::string_view table, std::string_view line) : header_(cells_of(table)), cells_(cells_of(line)) {}

  static std::vector<std::string> cells_of(std::string_view lines) {
    std::vector<std::string> cells;
    return boost::split(cells, lines.substr(0, lines.find('\n')), [](char c) { return c == ','; });
  }

  std::vector<std::string> header_, cells_;
};

Disk disk_in(const CatalogueRow& row) {
  return {Bytes(row.number("disk_gb").value() * 1e9), Rate(row.number("disk_mb_s").value() * 1e6),
          row.number("disk_iops").value()};
}

}  // namespace

std::optional<Instance> find_instance(std::string_view name) {
  auto row = CatalogueRow::find(kInstanceTable, name);
  if (!row) row = CatalogueRow::find(kInstanceTable, "Standard_" + std::string(name));
  if (!row) return std::nullopt;
  const CatalogueRow processor = CatalogueRow::find(kProcessorTable, row->text("processor")).value();
  Instance instance{
      .name = row->text("name"),
      .cloud = row->text("cloud"),
      .processor = {static_cast<int>(processor.number("threads_per_core").value()), processor.number("speed").value()},
      .vcpus = static_cast<int>(row->number("vcpus").value()),
      .memory = GiB * row->number("memory_gib").value(),
      .network = Rate(row->number("network_gbit").value() * 1e9 / 8),
      .has_own_disk = row->number("disk_gb").has_value(),
      .hour_price = row->number("usd_per_hour")};
  instance.disk = disk_in(instance.has_own_disk ? *row : CatalogueRow::find(kVolumeTable, instance.cloud).value());
  if (const auto most = row->number("volume_mb_s"); most && !instance.has_own_disk)
    instance.disk.rate = std::min(instance.disk.rate, Rate(*most * 1e6));
  return instance;
}

std::vector<std::string> instance_names() {
  std::vector<std::string> names;
  boost::split(names, trim(kInstanceTable.substr(kInstanceTable.find('\n'))), [](char c) { return c == '\n'; });
  for (std::string& line : names) line.resize(line.find(','));
  return names;
}

double usual_hour_price(double vcpus, Bytes memory) {
  // These two differ in memory alone.
  static const Instance kGeneral = find_instance("m7i.xlarge").value(), kRoomy = find_instance("r7i.xlarge").value();
  const double for_memory =
      (memory / vcpus - kGeneral.memory / kGeneral.vcpus) / ((kRoomy.memory - kGeneral.memory) / kGeneral.vcpus);
  return std::lerp(*kGeneral.hour_price, *kRoomy.hour_price, for_memory) / kGeneral.vcpus * vcpus;
}

}  // namespace joinsim::scenario
