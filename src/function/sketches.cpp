#include "function/approximations.h"
#include "function/entries.h"

// Approximate aggregates, and the functions of their sketches. Most results hang on the order of rows, or on the
// sketch's own format, so they have no evaluators. tools/spark/function_costs.py measures the sizes.
namespace joinsim::entries {
namespace {

constexpr int kBitmapBytes = 4096, kHllBytes = 4136, kKllBytes = 5000, kThetaBytes = 24'000, kTopItemsBytes = 73'000;

constexpr Function sketch(std::string_view names, std::string_view signature, int bytes, Evaluate evaluate = nullptr) {
  return aggregate(names, signature, evaluate).keeps({AggregateState::Holds::Sketch, bytes}).costs(Effort::Text);
}
constexpr Function bitmap_aggregate(std::string_view name, std::string_view signature) {
  return aggregate(name, signature).keeps({AggregateState::Holds::Sketch, kBitmapBytes}).blind_to_duplicates();
}
constexpr Function reads_sketch(std::string_view names, std::string_view signature) {
  return scalar(names, signature).costs(Effort::Parse);
}

void type_top_items(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  const DataType& state = typing.operands[0];
  if (state.fields().size() != 4) throw TypeMismatch(0, "the result of approx_top_k_accumulate()");
  typing.result = array_of(struct_of({{"item", state.part(2)}, {"count", kLong}}));
}

constexpr std::array kSketchEntries{
    aggregate("approx_count_distinct", "any, double? -> bigint", approximate_count)
        .keeps({.bytes = 52 * 8})
        .blind_to_duplicates(),
    sketch("approx_percentile percentile_approx", "T, double, int? -> T | T, array<double>, int? -> array<T>", 183'000,
           approximate_percentiles),
    sketch("histogram_numeric", "T, int -> array<struct<x:T,y:double>>", 1600),
    sketch("count_min_sketch", "any, double, double, bigint -> binary", 8000).takes("column epsilon confidence seed"),
    sketch("approx_top_k", "T, int?, int? -> array<struct<item:T,count:bigint>>", kTopItemsBytes).sees_nulls(),
    sketch("approx_top_k_accumulate",
           "T, int? -> struct<sketch:binary,maxItemsTracked:int,itemDataType:T,itemDataTypeDDL:string>", kTopItemsBytes)
        .sees_nulls(),
    sketch("approx_top_k_combine", "struct, int? -> #1", kTopItemsBytes),
    reads_sketch("approx_top_k_estimate", "struct, int?").typed_by(type_top_items).hides_null_rule(),
    sketch("hll_sketch_agg", "any, int? -> binary", kHllBytes).blind_to_duplicates(),
    sketch("hll_union_agg", "binary, boolean? -> binary", kHllBytes).blind_to_duplicates(),
    reads_sketch("hll_union", "binary, binary, boolean? -> binary"),
    reads_sketch("hll_sketch_estimate", "binary -> bigint"),
    sketch("theta_sketch_agg", "any, int? -> binary", kThetaBytes).blind_to_duplicates(),
    sketch("theta_union_agg", "binary, int? -> binary", kThetaBytes).blind_to_duplicates(),
    sketch("theta_intersection_agg", "binary -> binary", kThetaBytes).blind_to_duplicates(),
    reads_sketch("theta_union", "binary, binary, int? -> binary"),
    reads_sketch("theta_intersection", "binary, binary -> binary"),
    reads_sketch("theta_difference", "binary, binary -> binary"),
    reads_sketch("theta_sketch_estimate", "binary -> bigint"),
    sketch("kll_sketch_agg_bigint", "bigint, int? -> binary", kKllBytes),
    sketch("kll_sketch_agg_double", "double, int? -> binary", kKllBytes),
    sketch("kll_sketch_agg_float", "float, int? -> binary", kKllBytes / 2),
    sketch("kll_merge_agg_bigint", "binary, int? -> binary", kKllBytes),
    sketch("kll_merge_agg_double", "binary, int? -> binary", kKllBytes),
    sketch("kll_merge_agg_float", "binary, int? -> binary", kKllBytes / 2),
    reads_sketch("kll_sketch_get_n_bigint", "binary -> bigint"),
    reads_sketch("kll_sketch_get_n_double", "binary -> bigint"),
    reads_sketch("kll_sketch_get_n_float", "binary -> bigint"),
    reads_sketch("kll_sketch_get_quantile_bigint", "binary, double -> bigint | binary, array<double> -> array<bigint>"),
    reads_sketch("kll_sketch_get_quantile_double", "binary, double -> double | binary, array<double> -> array<double>"),
    reads_sketch("kll_sketch_get_quantile_float", "binary, double -> float | binary, array<double> -> array<float>"),
    reads_sketch("kll_sketch_get_rank_bigint", "binary, bigint -> double | binary, array<bigint> -> array<double>"),
    reads_sketch("kll_sketch_get_rank_double", "binary, double -> double | binary, array<double> -> array<double>"),
    reads_sketch("kll_sketch_get_rank_float", "binary, float -> double | binary, array<float> -> array<double>"),
    reads_sketch("kll_sketch_merge_bigint", "binary, binary -> binary"),
    reads_sketch("kll_sketch_merge_double", "binary, binary -> binary"),
    reads_sketch("kll_sketch_merge_float", "binary, binary -> binary"),
    reads_sketch("kll_sketch_to_string_bigint", "binary -> string"),
    reads_sketch("kll_sketch_to_string_double", "binary -> string"),
    reads_sketch("kll_sketch_to_string_float", "binary -> string"),
    bitmap_aggregate("bitmap_construct_agg", "bigint -> binary"),
    bitmap_aggregate("bitmap_or_agg", "binary -> binary"),
    bitmap_aggregate("bitmap_and_agg", "binary -> binary"),
    scalar("bitmap_bit_position", "bigint -> bigint"),
    scalar("bitmap_bucket_number", "bigint -> bigint"),
    scalar("bitmap_count", "binary -> bigint").costs(Effort::Text),
};

}  // namespace

std::span<const Function> sketches() { return kSketchEntries; }

}  // namespace joinsim::entries
