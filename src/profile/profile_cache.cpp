#include "profile/profile_cache.h"

#include <algorithm>
#include <tuple>

namespace joinsim::profile {
namespace {

// Past these it keeps what it has, which bounds its memory to some tens of megabytes.
constexpr std::size_t kMostSignatures = 20'000, kMostCachedColumns = 100'000;

}  // namespace

bool ProfileCache::suits(const scenario::Scenario& other) const {
  // The rows that a change reads depend on its table's files.
  static constexpr double kNoMatter = 0;
  const auto data_of = [](const scenario::Table& table) {
    return std::tie(table.name, table.rows, table.growth, table.buckets, table.partitioned_by, table.columns,
                    table.references, table.measured, table.clustered_by, table.is_lake() ? table.files : kNoMatter);
  };
  const auto bloom_filter_of = [](const Conf& conf) {
    return std::pair(conf.get(spark::kBloomFilterNumBits), conf.get(spark::kBloomFilterExpectedNumItems));
  };
  // A rewrite of the SQL moves the labels that observations hang on.
  const auto rows_of = [](const auto& function) {
    return std::tie(function.first, function.second.keeps, function.second.length);
  };
  const bool same_files = !other.is_logged() || std::ranges::equal(other.tables, scenario_.tables, {},
                                                                   &scenario::Table::files, &scenario::Table::files);
  return other.is_logged() == scenario_.is_logged() && same_files && (other.is_plan || other.observed.empty()) &&
         other.observed == scenario_.observed &&
         std::ranges::equal(other.functions, scenario_.functions, {}, rows_of, rows_of) &&
         other.filters == scenario_.filters && other.today == scenario_.today &&
         other.zone.name() == scenario_.zone.name() && bloom_filter_of(other.conf) == bloom_filter_of(scenario_.conf) &&
         std::ranges::equal(other.tables, scenario_.tables, {}, data_of, data_of);
}

SignaturePtr ProfileCache::intern(Signature signature) {
  const std::lock_guard lock(mutex_);
  for (auto [known, end] = signatures_.equal_range(signature.hash); known != end; ++known) {
    const Signature& other = *known->second;
    if (other.figures == signature.figures && other.inputs == signature.inputs &&
        std::ranges::equal(other.expressions, signature.expressions, same_expr))
      return known->second;
  }
  auto added = std::make_shared<const Signature>(std::move(signature));
  if (signatures_.size() < kMostSignatures) signatures_.emplace(added->hash, added);
  return added;
}

std::shared_ptr<const NodeProfile> ProfileCache::find(const SignaturePtr& signature) {
  const std::lock_guard lock(mutex_);
  const auto found = profiles_.find(signature);
  return found == profiles_.end() ? nullptr : found->second;
}

void ProfileCache::add(const SignaturePtr& signature, std::shared_ptr<const NodeProfile> profile) {
  const std::lock_guard lock(mutex_);
  if (columns_ > kMostCachedColumns || signatures_.size() >= kMostSignatures) return;
  for (const Slice& slice : profile->relation->slices) columns_ += slice.columns.size();
  profiles_.emplace(signature, std::move(profile));
}

}  // namespace joinsim::profile
