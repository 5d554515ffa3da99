#include "profile/row_sample.h"

#include <algorithm>

#include <cmath>
#include <cstring>

#include "core/random.h"
#include "plan/evaluate.h"
#include "profile/row_stream.h"
#include "profile/unsafe_row.h"

namespace joinsim::profile {
namespace {

/// The slices that the request draws from, with its heavy keys fixed or taken out.
std::vector<Slice> requested_slices(const Relation& relation, const SampleRequest& request) {
  if (request.only != nullptr) {
    Slice slice = relation.slices[request.only->slice];
    for (const auto& part : request.only->parts) slice.set_values(part.variable, constant(part.value, part.type));
    return {slice};
  }
  std::vector<Slice> slices = relation.slices;
  for (std::size_t i = 0; request.without != nullptr && i < request.without->size(); ++i) {
    const HeavyKey& heavy = (*request.without)[i];
    Slice& slice = slices[heavy.slice];
    const Column* key = heavy.parts.size() == 1 ? slice.find_variable(heavy.parts[0].variable) : nullptr;
    if (key == nullptr) continue;
    Distribution rest = *key->values;
    const Value value = cast_leniently(heavy.parts[0].value, heavy.parts[0].type, rest.type);
    if (is_null(value)) rest.nulls = 0;
    for (auto& point : rest.points) point.share = compare(point.value, value) == 0 ? 0 : point.share;
    const double left = rest.tidy();
    slice.rows *= std::max(left, 1e-12);
    if (left > 0) slice.set_values(key->variable, rest);
  }
  return slices;
}

}  // namespace

RowSample sample_rows(const Relation& relation, const SampleRequest& request, Bytes size) {
  RowSample sample;
  const std::vector<Slice> slices = requested_slices(relation, request);
  double total = 0;
  for (const Slice& slice : slices) total += slice.rows;
  std::vector<RowStream> streams;
  streams.reserve(slices.size());
  for (const Slice& slice : slices) streams.emplace_back(slice, request, total);
  const auto key_position = std::ranges::find_first_of(request.columns, request.keys) - request.columns.begin();
  std::vector<Value> values(request.columns.size());
  std::vector<StructField> fields;
  for (const Attribute& attribute : request.columns) fields.push_back({"", attribute.type});
  for (std::uint64_t row = 0; !slices.empty() && static_cast<double>(sample.bytes.size()) < size.value; ++row) {
    std::size_t s = 0;
    for (double pick = random_unit(0, row) * total; s + 1 < slices.size() && (pick -= slices[s].rows) > 0;) ++s;
    streams[s].next(values);
    const std::size_t frame = sample.bytes.size();
    sample.bytes.append(request.sorted ? 4 + kWordSize : 4, '\0');
    const std::size_t start = sample.bytes.size();
    append_unsafe_row(values, fields, sample.bytes);
    const std::uint32_t length = __builtin_bswap32(static_cast<std::uint32_t>(sample.bytes.size() - start));
    std::memcpy(&sample.bytes[frame], &length, 4);
    if (request.sorted && key_position < std::ssize(values)) {
      const auto field = sample.bytes.begin() +
                         static_cast<std::ptrdiff_t>(start + ((values.size() + 63) / 64 + key_position) * kWordSize);
      std::reverse_copy(field, field + kWordSize, sample.bytes.begin() + static_cast<std::ptrdiff_t>(frame + 4));
    }
    sample.row_ends.push_back(sample.bytes.size());
  }
  const auto is_nested = [](const StructField& field) { return field.type.is_nested(); };
  if (!sample.row_ends.empty() && std::ranges::any_of(fields, is_nested)) {
    const double drawn_row = static_cast<double>(sample.bytes.size()) / static_cast<double>(sample.row_ends.size());
    sample.rows_per_row = std::max(1.0, relation.row_size(request.columns).value / drawn_row);
  }
  return sample;
}

}  // namespace joinsim::profile
