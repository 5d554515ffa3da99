#pragma once

#include <span>
#include <vector>

#include "profile/row_sample.h"

namespace joinsim::profile {

/// Makes up a slice's rows in the order in which one partition meets them. Real neighbours share much, and a codec
/// lives on that: a file's partition value, a basket's customer, a sorted key, and all that such a key fixes.
class RowStream {
 public:
  /// `all_rows` are those of every slice.
  RowStream(const Slice& slice, const SampleRequest& request, double all_rows);

  /// The requested columns of the next row.
  void next(std::span<Value> row);

 private:
  /// How one variable gets its next value.
  struct Draw {
    enum class Follows { Nothing, Order, Basket, File, Leader };
    const Column* column = nullptr;
    std::uint64_t stream = 0;
    Follows follows = Follows::Nothing;
    std::size_t leader = 0;
    double gap = 1;
    bool is_key = false;
    std::vector<double> point_ends;  // the shares of NULL and of the points, added up

    double unit = -1;
    Value value;
  };

  std::size_t add_draw(const Column& column, int depth);
  [[nodiscard]] double unit_of(const Draw& draw) const;
  static Value value_at(const Draw& draw, double unit);

  const Slice& slice_;
  const SampleRequest& request_;
  const double all_rows_, stride_;
  const Column* const key_;
  bool has_baskets_ = false;
  std::vector<Draw> draws_;  // each after its leader
  std::vector<std::size_t> requested_;
  double basket_rows_ = 1, file_rows_ = 1;

  std::uint64_t row_ = 0, basket_ = 0, file_ = 0;
  double position_ = 0.4, basket_position_ = position_;  // along an ordered column
};

}  // namespace joinsim::profile
