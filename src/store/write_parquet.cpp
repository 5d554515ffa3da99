#include "store/write_parquet.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "core/text.h"
#include "data/parallel.h"
#include "store/parquet_file.h"
#include "store/to_arrow.h"

namespace joinsim::store {
namespace {

bool has_interval(const DataType& type) {
  return type.is_interval() ||
         std::ranges::any_of(type.fields(), [](const StructField& field) { return has_interval(field.type); });
}

/// As DataType.json has it.
nlohmann::json spark_type(const DataType& type) {
  switch (type.kind) {
    case Kind::Null:
    case Kind::Int: return "integer";
    case Kind::Byte: return "byte";
    case Kind::Short: return "short";
    case Kind::Long: return "long";
    case Kind::Array: return {{"type", "array"}, {"elementType", spark_type(type.part(0))}, {"containsNull", true}};
    case Kind::Map:
      return {{"type", "map"},
              {"keyType", spark_type(type.part(0))},
              {"valueType", spark_type(type.part(1))},
              {"valueContainsNull", true}};
    case Kind::Struct: break;
    default: return to_string(type);
  }
  auto fields = nlohmann::json::array();
  for (const StructField& field : type.fields()) {
    fields.push_back({{"name", field.name},
                      {"type", spark_type(field.type)},
                      {"nullable", true},
                      {"metadata", nlohmann::json::object()}});
  }
  return {{"type", "struct"}, {"fields", fields}};
}

/// Only Spark's own note can tell it that a number is an interval.
std::map<std::string, std::string> notes_for(const data::Table& table) {
  std::vector<StructField> fields(table.columns.size());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = {table.names[i], table.columns[i].type};
  const DataType row = struct_of(std::move(fields));
  if (!has_interval(row)) return {};
  return {{kSparkSchemaNote, spark_type(row).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)}};
}

/// Whether so few values make up a sample that a dictionary of them will pay.
bool repeats_its_values(const data::Column& column) {
  constexpr std::size_t kSample = 2048;
  if (column.type.is_nested() || column.size == 0) return false;
  std::vector<std::uint64_t> words(std::min(kSample, column.size));
  for (std::size_t i = 0; i < words.size(); ++i) data::read_words(column, i * column.size / words.size(), 1, &words[i]);
  std::sort(words.begin(), words.end());
  return 2 * (std::unique(words.begin(), words.end()) - words.begin()) < std::ssize(words);
}

}  // namespace

void check_parquet_columns(const std::vector<std::string>& names) {
  static_cast<void>(parquet_library());
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(lower(name)).second) {
      throw InputError("", fmt::format("two columns are called {}, which a Parquet file cannot have", quote_name(name)),
                       "Rename one with AS, or leave it out");
    }
  }
}

void write_parquet(const data::Table& table, std::ostream& out) {
  check_parquet_columns(table.names);
  parquet_module::WriterOptions options{
      .notes = notes_for(table), .put = [&](std::string_view bytes) { out.write(bytes.data(), std::ssize(bytes)); }};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (repeats_its_values(table.columns[i])) options.dictionary_columns.push_back(table.names[i]);
  }
  const auto writer = parquet_library().create(arrow_schema(table), std::move(options));

  // A small table too has work for several threads.
  const std::size_t group_rows = std::clamp<std::size_t>(data::pieces_in(table.rows, 4), 1 << 14, 1 << 17);
  const std::size_t groups = data::pieces_in(table.rows, group_rows);
  const std::size_t at_once = 4 * static_cast<std::size_t>(thread_count());
  std::vector<parquet_module::Writer::RowGroup> encoded;
  for (std::size_t done = 0; done < groups || !encoded.empty(); done += at_once) {
    // One task writes the last round's groups while the others encode this round's.
    const auto waiting = std::exchange(encoded, {});
    encoded.resize(done < groups ? std::min(at_once, groups - done) : 0);
    parallel_for(1 + encoded.size(), [&](std::size_t task) {
      if (task == 0) {
        for (const auto& group : waiting) writer->append(group);
        return;
      }
      const std::size_t first = (done + task - 1) * group_rows;
      encoded[task - 1] = writer->encode(arrow_rows(table, first, std::min(group_rows, table.rows - first)));
    });
  }
  writer->finish();
}

}  // namespace joinsim::store
