#include "data/row_sink.h"

#include "data/parallel.h"

namespace joinsim::data {

void write_whole(const Table& table, RowSink& sink, const std::function<void(double)>& progress) {
  const std::size_t parts = pieces_in(table.rows, sink.rows_in_part(table));
  make_in_order(
      parts, [&](std::size_t part) { return sink.encode(table.part(part, parts)); }, progress);
  sink.finish();
}

}  // namespace joinsim::data
