#include "profile/relation.h"

#include <algorithm>
#include <cmath>

#include "profile/image.h"

namespace joinsim::profile {
namespace {

/// One slice for two. Columns stay equal only if they are equal in both.
Slice merged(const Slice& large, const Slice& small) {
  Slice result{large.rows + small.rows};
  std::map<std::pair<int, int>, int> variables;
  for (const auto& [id, own] : large.columns) {
    const auto other = small.columns.find(id);
    Column column = own;
    if (other != small.columns.end() && other->second.values != own.values && !own.is_retired) {
      column.values = share(mixture({{own.values.get(), large.rows}, {other->second.values.get(), small.rows}}));
    }
    if (other != small.columns.end() && other->second.definition != own.definition) column.definition = nullptr;
    if (other != small.columns.end() && other->second.kept != own.kept) column.follows_sample = false;
    column.variable =
        variables.try_emplace({own.variable, other == small.columns.end() ? 0 : other->second.variable}, id)
            .first->second;
    result.columns[id] = std::move(column);
  }
  return result;
}

}  // namespace

const Column* Slice::find_variable(int variable) const {
  const auto found = std::ranges::find(columns, variable, [](const auto& entry) { return entry.second.variable; });
  return found == columns.end() ? nullptr : &found->second;
}

Attributes Slice::variables_in(const Attributes& reads) const {
  Attributes found;
  for (const auto& read : reads) {
    const auto is_same = [&](const Attribute& other) {
      return of(other).variable == of(read).variable && other.type == read.type;
    };
    if (std::ranges::none_of(found, is_same)) found.push_back(read);
  }
  return found;
}

void Slice::set_values(int variable, const Distribution& values) {
  const DistributionPtr same_type = share(values);
  for (auto& [id, column] : columns) {
    if (column.variable != variable) continue;
    if (column.values->type == values.type) {
      column.values = same_type;
      continue;
    }
    Distribution own = converted(values, column.values->type);
    if (!own.spelling && !own.is_text && !column.values->spelling) own.spell_like(*column.values);
    column.values = share(std::move(own));
  }
}

void Slice::retire_all_but(const Attributes& live) {
  std::vector<int> variables(live.size());
  std::ranges::transform(live, variables.begin(), [&](const Attribute& attribute) { return of(attribute).variable; });
  for (auto& [id, column] : columns) {
    if (column.described == nullptr || !column.described->measurement ||
        std::ranges::count(variables, column.variable) > 0)
      continue;
    column.is_retired = true;
    column.follows_sample = false;
    column.kept = nullptr;
  }
}

void Slice::repeat(double times, double clump) {
  constexpr double kNoticeable = 1.02;
  for (auto& [id, column] : columns) {
    column.source_rows = std::min(column.source_rows, rows);
    if (times > kNoticeable && !column.is_retired) column.values = share(repeated(*column.values, rows, times, clump));
  }
  rows *= times;
}

void Slice::thin_clumps(double kept) {
  constexpr double kNoticeable = 0.98;
  for (auto& [id, column] : columns) {
    if (kept > 0 && kept < kNoticeable && !column.is_retired && column.values->clump() > 1)
      column.values = share(with_thinner_clumps(*column.values, kept));
  }
}

double Relation::rows() const {
  double total = 0;
  for (const auto& slice : slices) total += slice.rows;
  return total;
}

Distribution Relation::values_of(const Attribute& attribute) const {
  std::vector<std::pair<const Distribution*, double>> parts;
  parts.reserve(slices.size());
  for (const auto& slice : slices) {
    const Distribution* values = slice.of(attribute).values.get();
    const auto same = std::ranges::find(parts, values, &std::pair<const Distribution*, double>::first);
    (same != parts.end() ? *same : parts.emplace_back(values, 0)).second += slice.rows;
  }
  return parts.empty() ? Distribution{attribute.type} : mixture(parts);
}

Bytes Relation::row_size(const Attributes& attributes) const {
  constexpr int kWord = 8, kWideDecimal = 16;
  const auto fields = static_cast<double>(attributes.size());
  double size = kWord * (std::ceil(fields / 64) + fields);
  const double total = rows();
  for (const auto& attribute : attributes) {
    size += attribute.type.is_wide_decimal() ? kWideDecimal : 0;
    if (attribute.type.has_fixed_width()) continue;
    for (const auto& slice : slices) size += slice.of(attribute).values->mean_length(kWord) * slice.rows / total;
  }
  return Bytes(size);
}

double Relation::ordered_share(const Attribute& attribute) const {
  double ordered = 0;
  for (const auto& slice : slices) ordered += slice.of(attribute).is_ordered ? slice.rows : 0;
  return slices.empty() ? 0 : ordered / rows();
}

void Relation::add(Slice slice) {
  constexpr double kFewest = 1e-6, kMost = 1e100;  // A chain of cross joins must stay finite.
  slice.rows = std::min(slice.rows, kMost);
  if (slice.rows > kFewest) slices.push_back(std::move(slice));
}

void Relation::add(Relation other) {
  for (auto& slice : other.slices) add(std::move(slice));
}

void Relation::scale(double factor) {
  for (auto& slice : slices) slice.rows *= factor;
  std::erase_if(slices, [](const Slice& slice) { return !(slice.rows > 0); });
}

void Relation::limit_slices(std::size_t most) {
  while (slices.size() > most) {
    std::ranges::stable_sort(slices, std::greater(), &Slice::rows);
    const Slice smallest = std::move(slices.back());
    slices.pop_back();
    slices.back() = merged(slices.back(), smallest);
  }
}

Relation only_columns(const Relation& relation, const Attributes& kept) {
  Relation lean{{}, relation.observed_row_size};
  for (const Slice& slice : relation.slices) {
    Slice& own = lean.slices.emplace_back(Slice{slice.rows});
    for (const Attribute& column : kept) {
      if (const auto found = slice.columns.find(column.id); found != slice.columns.end()) own.columns.insert(*found);
    }
  }
  return lean;
}

void Context::note(const scenario::Assumption& assumption) {
  const auto is_same = [&](const scenario::Assumption& other) {
    return std::visit(
        [&]<typename Guess>(const Guess& guess) {
          if constexpr (std::equality_comparable<Guess>) {
            return std::holds_alternative<Guess>(other.guess) && std::get<Guess>(other.guess) == guess;
          }
          return false;
        },
        assumption.guess);
  };
  if (std::ranges::none_of(assumed, is_same)) assumed.push_back(assumption);
}

}  // namespace joinsim::profile
