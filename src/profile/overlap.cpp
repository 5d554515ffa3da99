#include "profile/overlap.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profile/image.h"

namespace joinsim::profile {
namespace {

/// Whether the same number stands for the same value in both.
bool spell_alike(const Distribution& a, const Distribution& b, const Range& range) {
  if (a.type.has_fixed_width() || (a.is_text == b.is_text && a.width == b.width && a.spelling == b.spelling))
    return true;
  return !a.is_text && !b.is_text && a.value_at(range.last()) == b.value_at(range.last());
}

/// The share of `own`'s values that `other` has too. `own` lies wholly inside or wholly outside it.
double share_on_grid(const Range& own, const Range& other) {
  const double middle = own.at(std::floor(own.count / 2));
  if (middle < other.first - own.step / 2 || middle > other.last() + own.step / 2) return 0;
  const auto is_whole = [](double number) { return number == std::floor(number) && std::abs(number) < 0x1p62; };
  if (!is_whole(own.step) || !is_whole(other.step) || !is_whole(own.first - other.first))
    return std::min(1.0, own.step / other.step);
  const auto common =
      static_cast<double>(std::gcd(static_cast<std::int64_t>(own.step), static_cast<std::int64_t>(other.step)));
  return std::fmod(own.first - other.first, common) == 0 ? common / other.step : 0;
}

/// What one of `own`'s values finds on the other side.
struct Found {
  double on_grid = 0;  // the chance that the other side can have the value at all
  double each = 0;     // its share of the other side's rows, if so
  Occupancy occupancy;
};

/// Two sparse keys, such as order numbers with gaps, skip the same values. So a value that one has is likelier to be
/// among the other's than chance would have it.
Found among_existing(Found found, double own_step, double other_step, double spacing) {
  const double likelier = std::max(1.0, spacing / other_step);
  found.on_grid = std::min(1.0, found.on_grid * std::max(1.0, std::min(spacing, other_step) / own_step));
  found.each *= likelier;
  found.occupancy.coverage = std::min(1.0, found.occupancy.coverage * likelier);
  return found;
}

/// Calls `reweigh(share, occupancy, found)` on each part of `own`.
template <typename Reweigh>
Distribution against(const Distribution& own, const Distribution& other, Reweigh reweigh) {
  Distribution result = aligned_with(own, other);
  const double least_spacing = std::min(own.spacing, other.spacing),
               spacing = std::isinf(least_spacing) ? 0 : least_spacing;
  for (auto& point : result.points) {
    const Point partner = other.point_for(point.value, point.number);
    const Found found{1, partner.share, partner.occupancy};
    const bool is_in_range = spacing > 0 && !other.ranges.empty() && other.find_point(point.value) == nullptr;
    reweigh(point.share, point.occupancy,
            is_in_range ? among_existing(found, 1, other.ranges[0].step, spacing) : found);
  }
  for (auto& range : result.ranges) {
    Found found;
    const bool is_alike = !other.ranges.empty() && spell_alike(own, other, range);
    for (const auto& candidate : other.ranges) {
      const double on_grid = is_alike ? share_on_grid(range, candidate) : 0;
      if (on_grid == 0) continue;
      const double most = std::max(found.on_grid, on_grid);
      found = {most, (found.each * found.on_grid + candidate.each * on_grid) / most, candidate.occupancy};
    }
    reweigh(range.each, range.occupancy,
            found.on_grid > 0 ? among_existing(found, range.step, other.ranges[0].step, spacing) : found);
  }
  return result;
}

}  // namespace

Distribution paired(const Distribution& own, double own_rows, const Distribution& other, double other_rows,
                    bool nulls_match) {
  Distribution result = against(own, other, [&](double& part, Occupancy& occupancy, const Found& found) {
    const double own_mean = part * own_rows, other_mean = found.each * other_rows;
    const double own_present = occupancy.presence(own_mean), other_present = found.occupancy.presence(other_mean);
    part *= found.on_grid * other_mean;
    if (!(own_present > 0) || !(other_present > 0)) return;
    // The side with more rows for each value keeps its spread; the other only says which values are left.
    const bool own_leads = own_mean / own_present >= other_mean / other_present;
    const Occupancy& leader = own_leads ? occupancy : found.occupancy;
    const double follower_present = own_leads ? other_present : own_present;
    occupancy = {leader.coverage * follower_present * found.on_grid,
                 leader.cap * (own_leads ? other_mean : own_mean) / follower_present,
                 leader.clump > 1 ? leader.clump * (own_leads ? other_mean : own_mean) / follower_present : 1};
  });
  result.nulls = nulls_match ? own.nulls * other.nulls * other_rows : 0;
  return result;
}

Distribution having_partner(const Distribution& own, const Partners& partners, bool wanted) {
  const auto chance = [&](const Found& found) {
    const double mean = found.each * partners.rows;
    double present = found.occupancy.thinned(partners.pass_rate).presence(mean * partners.pass_rate);
    if (partners.pairing != Pairing::ByChance) {
      present = std::min(partners.pairing == Pairing::OneOfEach ? found.occupancy.presence(mean) : 1,
                         mean * partners.pass_rate);
    }
    return wanted ? found.on_grid * present : 1 - found.on_grid * present;
  };
  Distribution result = against(own, partners.values, [&](double& part, Occupancy& occupancy, const Found& found) {
    part *= chance(found);
    occupancy.coverage *= chance(found);
  });
  result.nulls *= chance({1, partners.nulls_match ? partners.values.nulls : 0});
  return result;
}

void merge_variables(Slice& slice, int from, int into) {
  for (auto& [id, column] : slice.columns) {
    if (column.variable == from) column.variable = into;
    if (column.offset && column.offset->base == from) column.offset->base = into;
  }
}

double equate(Slice& slice, const Attribute& a, const Attribute& b, DataType type, bool nulls_match) {
  const int variable = slice.of(a).variable;
  Distribution both =
      paired(converted(*slice.of(a).values, type), slice.rows, converted(*slice.of(b).values, type), 1, nulls_match);
  const double chance = both.tidy();
  for (auto& range : both.ranges) range.occupancy = {};
  for (auto& point : both.points) point.occupancy = {};
  merge_variables(slice, slice.of(b).variable, variable);
  slice.set_values(variable, both);
  return chance;
}

}  // namespace joinsim::profile
