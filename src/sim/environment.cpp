#include "sim/environment.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "sim/made_tables.h"

namespace joinsim::sim {

Environment::Environment(const scenario::Scenario& described, const model::CostModel& cost_model,
                         const MemoryPool& pool, MadeTables& made_tables,
                         const std::shared_ptr<profile::ProfileCache>& profiles)
    : scenario(described),
      conf(described.conf),
      model(cost_model),
      profiler(described, profiles),
      executor_pool(pool),
      made(made_tables),
      parallelism(conf.default_parallelism()) {}

const scenario::Table& Environment::table_of(const Scan& scan) const {
  const MadeTable* own = scan.made_by ? made.find(scan.table->name) : nullptr;
  return own != nullptr ? own->table : *scenario.find(scan.table->name);
}

model::CompressionCurve Environment::compression(const NodePtr& rows, const profile::SampleRequest& request,
                                                 bool is_on) {
  const std::string name = lower(conf.get(spark::kCompressionCodec));
  model::Codec codec = model::Codec::Lz4;
  if (name.find("zst") != std::string::npos) codec = model::Codec::Zstd;
  if (name.find("snappy") != std::string::npos) codec = model::Codec::Snappy;
  if (!is_on) codec = model::Codec::None;
  profile::Question question{profile::Question::About::Compression, columns(request.keys), {request.partitions}};
  for (const bool flag :
       {request.sorted, request.only != nullptr, request.without != nullptr, request.is_in_file_order})
    question.figures.push_back(flag ? 1 : 0);
  question.figures.push_back(static_cast<double>(codec));
  return profiler.answers(rows).to(std::move(question), [&] {
    // No stream is longer than all the rows.
    const Bytes size =
        std::min(model::CompressionCurve::kSampleSize, profiler.row_size(rows) * 4 * (profiler.rows(rows) + 1));
    const profile::RowSample sample = profile::sample_rows(profiler.of(rows), request, size);
    return model::CompressionCurve(sample.bytes, sample.row_ends, codec, sample.rows_per_row);
  });
}

double Environment::counted(double rows) const {
  // What a sample gives for a rare match is often tens of times too few, and people seldom run a query that finds
  // nothing.
  constexpr double kSurelyNone = 0.02;
  const bool is_from_sample =
      std::ranges::any_of(scenario.tables, [](const scenario::Table& table) { return table.growth > 1; });
  return (is_from_sample || scenario.is_logged()) && rows > kSurelyNone ? std::max(1.0, std::round(rows))
                                                                        : std::round(rows);
}

void Environment::note_margin(const Margin& margin) {
  const auto known = std::ranges::find(prediction.margins, margin.what, &Margin::what);
  if (known == prediction.margins.end()) {
    prediction.margins.push_back(margin);
  } else if (margin.used * known->limit > known->used * margin.limit) {
    *known = margin;
  }
}

void Environment::note_not_modelled(const Unmodelled& gap) {
  if (scenario.is_logged() && std::holds_alternative<unmodelled::FunctionTime>(gap)) return;  // Its stage was timed.
  if (std::ranges::find(prediction.not_modelled, gap) == prediction.not_modelled.end())
    prediction.not_modelled.push_back(gap);
}

}  // namespace joinsim::sim
