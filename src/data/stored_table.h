#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/units.h"
#include "data/column.h"

namespace joinsim::data {

struct StoredColumn {
  std::string name;
  DataType type;
  std::optional<Bytes> bytes;  // in all of the files, where the format keeps columns apart
  std::string refusal;         // If it is not empty, `read` throws it, and `type` means nothing.
};

/// What a table's listing and footers say, before any row is read.
struct Layout {
  std::string format;                 // as a scenario spells it
  std::vector<StoredColumn> columns;  // in Spark's order, with partition columns last
  std::vector<std::string> partitioned_by;
  Bytes size;
  double files = 1;
  std::vector<std::size_t> pieces;  // the rows of each row group, in the files' order

  [[nodiscard]] std::size_t rows() const;
  /// By name, ignoring case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view column) const;
};

/// What a footer says of one column in one piece. A bound that it lacks is NULL. For a partition column, both bounds
/// are the piece's value. Other text has no bounds, since writers cut it short. NaN lies outside them, and a
/// row that has since been deleted may have set them.
struct Bounds {
  Value least, greatest;
  std::optional<std::size_t> nulls;
};

/// Neighbouring rows of one piece.
struct Stretch {
  std::size_t piece = 0, first = 0, rows = 0;
};

/// A table's rows in order, in parts that threads read by themselves.
struct Slices {
  static constexpr std::size_t kLeast = 4;

  std::size_t count = 0;
  std::function<Table(std::size_t slice)> read;
};

/// A table's real rows, wherever they lie. It may be called from several threads. Damage is an InputError that names
/// the file.
class StoredTable {
 public:
  virtual ~StoredTable() = default;

  [[nodiscard]] virtual const Layout& layout() const = 0;
  [[nodiscard]] virtual Bounds bounds(std::size_t piece, std::size_t column) const = 0;
  /// These columns of these stretches, which come in order and do not overlap. It reads in parallel, and holds little
  /// more than its result. Reaching a stretch may cost as much as reading its piece up to there.
  [[nodiscard]] virtual Table read(std::span<const Stretch> stretches, std::span<const std::size_t> columns) const = 0;

  /// Whether it can be cut into enough slices for threads to share.
  [[nodiscard]] virtual bool has_slices() const;
  /// With these columns at least, and with about `rows` rows each if its size and its pieces allow. They must not
  /// outlive it.
  [[nodiscard]] virtual Slices slices(const std::vector<std::string>& names, std::size_t rows) const;
};

std::vector<Stretch> whole_pieces(const Layout& layout);

/// Every row of the columns with these names, which the table must have.
Table read_whole(const StoredTable& table, const std::vector<std::string>& names);

}  // namespace joinsim::data
