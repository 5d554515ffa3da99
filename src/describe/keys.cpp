#include "describe/keys.h"

#include <algorithm>

#include "core/parallel.h"
#include "describe/composite_keys.h"
#include "describe/simple_keys.h"

namespace joinsim::describe {
namespace {

constexpr std::size_t kMostSampledValues = 1 << 24, kLeastSampledRows = 1 << 10;

}  // namespace

std::vector<data::Table> sample_tables(std::span<const scenario::Table> tables) {
  std::size_t columns = 1;
  for (const scenario::Table& table : tables) columns += table.stored->layout().columns.size();
  const std::size_t rows = std::clamp(kMostSampledValues / columns, kLeastSampledRows, measure::kProbeRows);
  std::vector<data::Table> samples(tables.size());
  parallel_for(tables.size(), [&](std::size_t i) { samples[i] = measure::sample_keys(*tables[i].stored, rows); });
  return samples;
}

void find_keys(std::span<scenario::Table> tables, std::span<const data::Table> samples,
               const std::function<void(double)>& advance) {
  const std::vector<KeyTable> known = key_tables(tables, samples);
  advance(0.2);
  std::vector<Link> simple = find_simple_keys(known);
  advance(0.5);
  std::vector<Link> links = find_composite_keys(known, simple);
  advance(0.8);
  std::ranges::sort(simple, {}, [](const Link& link) { return std::pair(link.child[0]->table, link.child[0]); });
  links.insert(links.end(), simple.begin(), simple.end());

  std::vector<scenario::Reference> references(links.size());
  std::vector<std::vector<measure::Found>> by_parent(tables.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    const std::size_t parent = link.parent[0]->table;
    references[i] = {names_of(link.child), tables[parent].name, names_of(link.parent), link.match.rate};
    by_parent[parent].push_back({&references[i], &samples[link.child[0]->table], &link.match});
  }
  parallel_for(tables.size(), [&](std::size_t i) { measure::find_copies(*tables[i].stored, by_parent[i]); });
  for (scenario::Table& table : tables) table.references.clear();
  for (std::size_t i = 0; i < links.size(); ++i)
    tables[links[i].child[0]->table].references.push_back(std::move(references[i]));
}

}  // namespace joinsim::describe
