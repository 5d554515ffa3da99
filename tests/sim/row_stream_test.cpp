#include <doctest/doctest.h>

#include "core/murmur3.h"
#include "core/random.h"
#include "model/compression.h"
#include "profile/row_sample.h"
#include "profile/unsafe_row.h"

// Made-up rows are held to whole tables that are really dealt to their partitions.
namespace joinsim::profile {
namespace {

constexpr std::int64_t kRows = 60'000, kPartitions = 16, kBasket = 10, kBuyers = 50'000, kShops = 40, kDays = 6;
enum Place : std::uint8_t { Receipt, Buyer, Day, Shop, ShopCode, Amount, Places };

std::int64_t drawn(Place place, std::int64_t index, std::int64_t count) {
  return static_cast<std::int64_t>(random_bits(place, index) % count);
}

/// A receipt has one buyer, a file one day, and a shop one code.
std::array<std::int64_t, Places> sale(std::int64_t row) {
  const std::int64_t shop = drawn(Shop, row, kShops);
  return {row / kBasket, drawn(Buyer, row / kBasket, kBuyers), row * kDays / kRows,
          shop,          drawn(ShopCode, shop, 1L << 40),      drawn(Amount, row, 10'000)};
}

double bytes_of_row(const RowSample& sample) {
  return model::CompressionCurve(sample.bytes, sample.row_ends, model::Codec::Lz4).size_of(1e6).value / 1e6;
}

RowSample first_partition(const std::vector<Place>& columns, Place key) {
  RowSample sample;
  const std::vector<StructField> fields(columns.size(), {"", kLong});
  const std::int32_t wanted = murmur3::partition_of(murmur3::hash(sale(0)[key], kLong), kPartitions);
  for (std::int64_t row = 0; row < kRows; ++row) {
    const auto all = sale(row);
    if (murmur3::partition_of(murmur3::hash(all[key], kLong), kPartitions) != wanted) continue;
    std::vector<Value> values(columns.size());
    std::ranges::transform(columns, values.begin(), [&](Place place) { return all[place]; });
    sample.bytes.append(4, '\0');
    append_unsafe_row(values, fields, sample.bytes);
    sample.row_ends.push_back(sample.bytes.size());
  }
  return sample;
}

}  // namespace

TEST_CASE("made-up rows compress as the real neighbours in a partition do") {
  const scenario::Table sales{.rows = kRows, .partitioned_by = {"day"}}, shops{.rows = kShops};
  const scenario::Column day{.name = "day", .pattern = scenario::Pattern::Drawn},
      shop{.pattern = scenario::Pattern::Sequence}, code{.pattern = scenario::Pattern::Drawn};
  const auto numbers = [](double count, Occupancy occupancy = {}) {
    return share(uniform(kLong, 0, 1, count, occupancy));
  };
  Slice slice{kRows};
  slice.columns[Receipt + 1] = {.values = numbers(1.0 * kRows / kBasket, {1, kBasket}), .is_ordered = true};
  slice.columns[Buyer + 1] = {.values = numbers(kBuyers, {.clump = kBasket})};
  slice.columns[Day + 1] = {.values = numbers(kDays), .table = &sales, .described = &day, .source = 1};
  slice.columns[Shop + 1] = {.values = numbers(kShops), .table = &shops, .described = &shop, .source = 2};
  slice.columns[ShopCode + 1] = {.values = numbers(0x1p40), .table = &shops, .described = &code, .source = 2};
  slice.columns[Amount + 1] = {.values = numbers(10'000)};
  for (auto& [id, column] : slice.columns) column.variable = id;
  const auto attribute = [](Place place) { return Attribute{place + 1, "", kLong}; };

  // The first column is the key.
  for (const std::vector<Place>& columns : std::vector<std::vector<Place>>{{Buyer},
                                                                           {Buyer, Day, Amount},
                                                                           {Receipt, Buyer, Amount},
                                                                           {Amount, Buyer, Day},
                                                                           {Amount, ShopCode},
                                                                           {Buyer, Shop, ShopCode}}) {
    SampleRequest request{.keys = {attribute(columns[0])}, .partitions = kPartitions, .is_in_file_order = true};
    std::ranges::transform(columns, std::back_inserter(request.columns), attribute);
    CAPTURE(static_cast<int>(columns[0]));
    CAPTURE(static_cast<int>(columns.back()));
    CHECK(bytes_of_row(sample_rows({{slice}}, request, model::CompressionCurve::kSampleSize)) ==
          doctest::Approx(bytes_of_row(first_partition(columns, columns[0]))).epsilon(0.15));
  }
}

}  // namespace joinsim::profile
