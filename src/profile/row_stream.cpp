#include "profile/row_stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/murmur3.h"
#include "core/random.h"
#include "profile/determinants.h"

namespace joinsim::profile {
namespace {

enum Stream : std::uint64_t { SkippedRows = 1, BasketEnds, FileEnds, FirstColumn };

bool comes_in_baskets(const Column& column) { return column.values->clump() > 1.05; }

double rows_of_one_value(const Slice& slice, const Column& column) {
  return slice.rows / std::max(1.0, column.values->distinct(slice.rows));
}

/// Short measured text stands as a padded number, which compresses better than words do.
Value with_real_noise(Value value, const Column& column) {
  auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || column.values->spelling || column.described == nullptr || !column.described->measurement)
    return value;
  const auto seed = static_cast<std::uint64_t>(murmur3::hash(value, kString));
  const auto letters =
      static_cast<std::size_t>(column.described->measurement->noise * static_cast<double>(text->size()));
  const std::size_t digits = text->size() - std::min(text->size(), text->find_first_not_of('0'));
  for (std::size_t i = digits; i < std::min(letters, text->size()); ++i)
    (*text)[text->size() - 1 - i] = static_cast<char>('a' + random_bits(seed, i) % 26);
  return value;
}

}  // namespace

RowStream::RowStream(const Slice& slice, const SampleRequest& request, double all_rows)
    : slice_(slice),
      request_(request),
      all_rows_(all_rows),
      stride_(request.only != nullptr ? 1 : request.partitions),
      key_(request.keys.empty() ? nullptr : &slice.of(request.keys[0])) {
  has_baskets_ = request.is_in_file_order || std::ranges::any_of(slice.columns, [](const auto& entry) {
                   return entry.second.is_ordered && comes_in_baskets(entry.second);
                 });
  requested_.reserve(request.columns.size());
  for (const Attribute& attribute : request.columns) requested_.push_back(add_draw(slice.of(attribute), 0));

  // Rows stay together only if they all go to one partition.
  const auto root_of = [&](const Attribute& key) -> const Draw& {
    std::size_t place = add_draw(slice.of(key), 0);
    while (draws_[place].follows == Draw::Follows::Leader) place = draws_[place].leader;
    return draws_[place];
  };
  const auto keys_follow = [&](auto... kinds) {
    return !request.keys.empty() && std::ranges::all_of(request.keys, [&](const Attribute& key) {
      const Draw::Follows follows = root_of(key).follows;
      return ((follows == kinds) || ...);
    });
  };
  using enum Draw::Follows;
  const double basket_parts = keys_follow(Basket, File, Order) ? 1 : stride_;
  const double file_parts = keys_follow(File) ? 1 : stride_;
  for (const Draw& draw : draws_) {
    if (draw.follows == File) file_rows_ = rows_of_one_value(slice, *draw.column) / file_parts;
    if (draw.follows == Basket) basket_rows_ = draw.column->values->clump() / basket_parts;
  }
  if (request.keys.size() == 1 && keys_follow(Order))
    basket_rows_ = rows_of_one_value(slice, *root_of(request.keys[0]).column);
  basket_rows_ = std::max(1.0, basket_rows_);
}

std::size_t RowStream::add_draw(const Column& column, int depth) {
  constexpr int kMostLeaders = 4;  // Two tables' keys may each fix the other.
  const auto known = std::ranges::find_if(draws_, [&](const Draw& draw) {
    return draw.column->variable == column.variable && draw.column->values->type == column.values->type;
  });
  if (known != draws_.end()) return static_cast<std::size_t>(known - draws_.begin());

  Draw draw{&column};
  draw.is_key = key_ != nullptr && column.variable == key_->variable;
  const bool keeps_order = !request_.sorted || key_ == nullptr || key_->is_ordered || request_.only != nullptr;
  const Column* leader = depth < kMostLeaders ? determinant_of(slice_, column) : nullptr;
  if ((draw.is_key && request_.sorted) || (column.is_ordered && keeps_order)) {
    draw.follows = Draw::Follows::Order;
  } else if (request_.is_in_file_order && fills_files(slice_, column)) {
    draw.follows = Draw::Follows::File;
  } else if (leader != nullptr && !leader->values->type.is_nested() && rows_of_one_value(slice_, *leader) > 1.05) {
    draw.follows = Draw::Follows::Leader;
    draw.leader = add_draw(*leader, depth + 1);
  } else if (has_baskets_ && keeps_order && comes_in_baskets(column)) {
    draw.follows = Draw::Follows::Basket;
  }
  if (draw.is_key && request_.keys.size() == 1 && draw.follows != Draw::Follows::Order) draw.gap = request_.partitions;
  // The stream is the column's position, not its id, so that the same rows compress alike in any query.
  const auto twin =
      std::ranges::find(draws_, column.variable, [](const Draw& other) { return other.column->variable; });
  draw.stream = FirstColumn + static_cast<std::uint64_t>(twin - draws_.begin());
  draw.point_ends.reserve(column.values->points.size() + 1);
  draw.point_ends.push_back(column.values->nulls);
  for (const Point& point : column.values->points) draw.point_ends.push_back(draw.point_ends.back() + point.share);
  draws_.push_back(std::move(draw));
  return draws_.size() - 1;
}

double RowStream::unit_of(const Draw& draw) const {
  switch (draw.follows) {
    case Draw::Follows::Nothing: break;
    case Draw::Follows::Basket: return random_unit(draw.stream, basket_);
    case Draw::Follows::File: return random_unit(draw.stream, file_);
    case Draw::Follows::Leader: {
      const Draw& leader = draws_[draw.leader];
      return random_unit(draw.stream,
                         static_cast<std::uint64_t>(murmur3::hash(leader.value, leader.column->values->type)));
    }
    case Draw::Follows::Order: {
      const double nulls = draw.column->values->nulls;
      if (random_unit(draw.stream, row_) < nulls) return 0;
      return std::lerp(nulls, 1, draw.is_key ? basket_position_ : position_);
    }
  }
  return random_unit(draw.stream, row_);
}

Value RowStream::value_at(const Draw& draw, double unit) {
  const Distribution& values = *draw.column->values;
  const auto place = std::ranges::upper_bound(draw.point_ends, unit) - draw.point_ends.begin();
  if (place == 0) return {};
  if (place < std::ssize(draw.point_ends)) return values.points[place - 1].value;
  return with_real_noise(values.quantile_of_ranges(unit - draw.point_ends.back(), draw.gap), *draw.column);
}

void RowStream::next(std::span<Value> row) {
  ++row_;
  position_ += 1 / all_rows_;
  if (random_unit(BasketEnds, row_) * basket_rows_ < 1) {
    ++basket_;
    position_ -= (stride_ - 1) * basket_rows_ * std::log1p(-random_unit(SkippedRows, row_)) / all_rows_;
    basket_position_ = position_ - std::floor(position_);
  }
  position_ -= std::floor(position_);
  if (random_unit(FileEnds, row_) * file_rows_ < 1) ++file_;
  for (Draw& draw : draws_) {
    const double unit = unit_of(draw);
    if (unit != std::exchange(draw.unit, unit)) draw.value = value_at(draw, unit);
  }
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = draws_[requested_[i]].value;
}

}  // namespace joinsim::profile
