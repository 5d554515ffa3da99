#pragma once

#include <string>
#include <vector>

#include "data/column.h"
#include "store/thrift_writer.h"

// Parquet stores a table as its leaves: the columns, and the parts of nested ones, that do not nest further. Numbers of
// fields and of types, here and in the other files that write it, are those of parquet.thrift.
namespace joinsim::store {

enum class Physical { Boolean = 0, Int32 = 1, Int64 = 2, Float = 4, Double = 5, Bytes = 6, FixedBytes = 7 };

Physical physical_type(const DataType& type);

struct Leaf {
  std::size_t column = 0;
  std::vector<std::size_t> route;  // the part to take at each nested type on the way down
  std::vector<std::string> path;
  DataType type;
  int most_defined = 0, most_repeated = 0;
};

struct LeafSchema {
  explicit LeafSchema(const data::Table& table);

  std::vector<ThriftStruct> elements;  // depth first
  std::vector<Leaf> leaves;
};

/// Some rows of one leaf. Each entry is a value, a NULL or an empty list, and has a level of each kind. No levels
/// stand for the leaf's greatest throughout.
struct LeafEntries {
  std::size_t count = 0;
  data::Column values;                 // of the entries that have one
  data::Array<std::uint8_t> defined;   // how many of the steps down to the leaf exist
  data::Array<std::uint8_t> repeated;  // the depth of the list that it continues, or 0 for a new row
};

LeafEntries entries_of(const Leaf& leaf, const data::Column& rows);

}  // namespace joinsim::store
