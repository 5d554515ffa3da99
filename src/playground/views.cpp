#include "playground/views.h"

#include "report/writers.h"

namespace joinsim::playground {

Json view_of(const report::Page& page) {
  Json tables = Json::array();
  const auto add = [&](const auto& block) {
    if (const auto* table = std::get_if<report::Table>(&block))
      tables.push_back(
          {{"markdown", report::write_markdown({.blocks = {*table}})}, {"csv", report::write_csv(sheet_of(*table))}});
  };
  for (const report::Block& block : page.blocks) {
    add(block);
    if (const auto* aside = std::get_if<report::Aside>(&block)) std::ranges::for_each(aside->parts, add);
  }
  return {{"html", report::write_html_blocks(page)}, {"tables", std::move(tables)}};
}

Json view_of(const std::vector<report::Film>& films) {
  Json all = Json::array();
  for (const report::Film& film : films) {
    Json frames = Json::array();
    for (const report::Film::Frame& frame : film.frames) {
      report::Page page;
      page.add(frame.figure);
      frames.push_back({{"text", frame.text}, {"html", report::write_html_blocks(page)}});
    }
    all.push_back({{"title", film.title}, {"frames", std::move(frames)}});
  }
  return all;
}

}  // namespace joinsim::playground
