#include <fmt/format.h>

#include <algorithm>

#include "core/murmur3.h"
#include "core/text.h"
#include "plan/print.h"
#include "report/characters.h"
#include "report/film.h"
#include "report/json_parts.h"
#include "report/phrases.h"

namespace joinsim::report {
namespace {

using exec::kWalkTasks;
using exec::Specimen;
using exec::WalkStep;

std::string row_tag(std::size_t side, int row) { return fmt::format("{}{}", side == 0 ? 'L' : 'R', row + 1); }

std::string pair_tag(const Specimen::Pair& pair) {
  if (pair[0] < 0 || pair[1] < 0) return pair[1] < 0 ? row_tag(0, pair[0]) : row_tag(1, pair[1]);
  return row_tag(0, pair[0]) + '+' + row_tag(1, pair[1]);
}

std::string value_text(const Value& value, const DataType& type) {
  return is_null(value) ? "NULL" : shortened(printable(format_value(value, type)), 20);
}

std::string key_text(const Specimen::Input& input, int row) {
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < input.keys.size(); ++k)
    parts.push_back(value_text(input.rows[row].key[k], input.keys[k]->type));
  return joined(parts, ",");
}

const char* strategy_title(Strategy strategy) {
  if (strategy == Strategy::Broadcast) return "Broadcast hash";
  if (strategy == Strategy::Merge) return "Sort-merge";
  return strategy == Strategy::ShuffleHash ? "Shuffled hash" : "Nested loop";
}

class WalkFilmer {
 public:
  WalkFilmer(const Specimen& specimen, const exec::Walk& walk) : specimen_(specimen), walk_(walk) {
    for (const WalkStep& step : walk.steps) {
      for (const auto& task : step.tasks) tallest_ = std::max({tallest_, task[0].size(), task[1].size()});
    }
  }

  [[nodiscard]] Film film() const {
    Film film{strategy_title(walk_.strategy)};
    if (walk_.steps.empty()) film.frames.push_back({why_not()});
    for (const WalkStep& step : walk_.steps) {
      const std::string caption =
          fmt::format("{}, step {} of {}", film.title, film.frames.size() + 1, walk_.steps.size());
      film.frames.push_back({narration(step) + news(step), {caption, drawing(step)}, table(step)});
    }
    return film;
  }

 private:
  using Action = WalkStep::Action;

  [[nodiscard]] std::string name_of(std::size_t side) const {
    const auto& tables = specimen_.inputs[side].tables;
    const bool is_clear = !tables.empty() && tables != specimen_.inputs[1 - side].tables;
    return is_clear ? tables_text(tables) : side == 0 ? "the left side" : "the right side";
  }

  [[nodiscard]] std::string why_not() const {
    if (specimen_.join.null_aware) return "Spark runs NOT IN on one column only as a broadcast hash join.";
    if (specimen_.join.left_keys.empty())
      return "This strategy needs an equality between the two sides, and the join has none.";
    return "A full outer join cannot run this way: no task would know which copied rows found no match anywhere.";
  }

  [[nodiscard]] std::string narration(const WalkStep& step) const {
    const std::string held = name_of(walk_.build), streamed = name_of(1 - walk_.build);
    switch (step.action) {
      case Action::Start: return "The rows lie where they were read, so rows that match may be in different tasks.";
      case Action::Collect:
        return fmt::format("The driver collects all of {}. It has to fit in the driver's memory.", held);
      case Action::Copy:
        return fmt::format("Every executor gets a whole copy{}. The rows of {} never move.",
                           walk_.strategy == Strategy::Broadcast ? ", as a hash table by key" : "", streamed);
      case Action::Hash:
        return fmt::format("Each row's key is hashed. The hash modulo {} is its partition, shown after the arrow.",
                           kWalkTasks);
      case Action::Shuffle:
        return "The shuffle sends each row of both sides to its partition. Equal keys are now together.";
      case Action::Sort: return "Each task sorts both of its sides by key. A sort that outgrows memory spills to disk.";
      case Action::Build:
        return fmt::format("Each task puts its rows of {} in a hash table, which cannot spill.", held);
      case Action::Probe:
        return fmt::format("Each task looks up the key of its next row of {} in its hash table.", streamed);
      case Action::Compare:
        return fmt::format("Each task tests its next row of {} against every row of {}.", streamed, held);
      case Action::Merge: return "Each task takes the smallest key that it has left, from both sides at once.";
      case Action::Finish: break;
    }
    return fmt::format("{}The join gives {}, as it does by every strategy.",
                       step.new_output > 0 ? "Held rows that found no match come last. " : "",
                       counted(static_cast<double>(step.output.size()), "row"));
  }

  static std::string news(const WalkStep& step) {
    if (step.new_output == 0)
      return step.action >= Action::Probe && step.action != Action::Finish ? " Nothing comes out." : "";
    return " Out: " + joined(std::span(step.output).last(step.new_output), ", ", pair_tag) + '.';
  }

  [[nodiscard]] std::string row_text(const WalkStep& step, std::size_t side, int row) const {
    const Specimen::Input& input = specimen_.inputs[side];
    const bool shows_partition = step.action == Action::Hash;
    return row_tag(side, row) +
           (input.keys.empty() ? "" : ": " + shortened(key_text(input, row), shows_partition ? 5 : 8)) +
           (shows_partition ? fmt::format(" → {}", murmur3::partition_of(input.rows[row].hash, kWalkTasks)) : "");
  }

  static bool is_active(const WalkStep& step, int task, std::size_t side, int row) {
    return std::ranges::count(step.active[task][side], row) > 0;
  }

  [[nodiscard]] std::string task_name(const WalkStep& step, int task) const {
    const bool shuffles = walk_.strategy == Strategy::Merge || walk_.strategy == Strategy::ShuffleHash;
    return shuffles && step.action >= Action::Shuffle ? fmt::format("Partition {}", task)
                                                      : fmt::format("Task {}", task + 1);
  }

  [[nodiscard]] Table table(const WalkStep& step) const {
    Table table{{{""}, {name_of(0)}, {name_of(1)}}};
    const auto add = [&](const std::string& place, const WalkStep::Rows& rows, int task) {
      table.rows.push_back({Cell(place, Tone::Muted)});
      for (const std::size_t side : {0, 1}) {
        table.rows.back().emplace_back(joined(rows[side], "  ", [&](int row) {
          return task >= 0 && is_active(step, task, side, row) ? '[' + row_text(step, side, row) + ']'
                                                               : row_text(step, side, row);
        }));
      }
    };
    if (step.action == Action::Collect) add("Driver", step.driver, -1);
    for (int task = 0; task < kWalkTasks; ++task) add(task_name(step, task), step.tasks[task], task);
    return table;
  }

  /// Lays chips out in lines, in a box across the picture. Returns the box's foot.
  static double add_tray(Drawing& drawing, double top, const std::string& title, std::size_t room,
                         std::vector<Chip> chips, double width) {
    const auto per_line = static_cast<std::size_t>((kWidth - 2 * kPad) / (width + kPad / 2));
    const std::size_t lines = std::max<std::size_t>(1, (room + per_line - 1) / per_line);
    const double height = kTitle + kLine * static_cast<double>(lines) + kPad / 2;
    drawing.add(Box{{1, top}, kWidth - 2, height, Ink::Paper});
    drawing.add(Label{{kPad, top + 16}, title, Label::Anchor::Start, true});
    for (std::size_t i = 0; i < chips.size(); ++i) {
      const std::size_t line = i / per_line;
      chips[i].corner = {kPad + static_cast<double>(i % per_line) * (width + kPad / 2),
                         top + kTitle + kLine * static_cast<double>(line)};
      chips[i].width = width;
      drawing.add(chips[i]);
    }
    return top + height;
  }

  [[nodiscard]] Chip chip_of(const WalkStep& step, std::size_t side, int row) const {
    return {{}, kChip, side == 0 ? Ink::LeftRow : Ink::RightRow, row_text(step, side, row), row_tag(side, row)};
  }

  [[nodiscard]] Drawing drawing(const WalkStep& step) const {
    Drawing drawing{kWidth};
    double top = 1;
    if (walk_.strategy == Strategy::Broadcast || walk_.strategy == Strategy::NestedLoop) {
      std::vector<Chip> held;
      for (const int row : step.driver[walk_.build]) held.push_back(chip_of(step, walk_.build, row));
      top = add_tray(drawing, top, "Driver", specimen_.inputs[walk_.build].rows.size(), held, kChip) + kPad;
    }
    const double height = kTitle + 16 + kLine * static_cast<double>(tallest_) + kPad / 2,
                 pitch = (kWidth + kPad - 2) / kWalkTasks;
    for (int task = 0; task < kWalkTasks; ++task) {
      drawing.add(Box{{1 + task * pitch, top}, pitch - kPad, height, Ink::Paper});
      drawing.add(Label{{kPad + task * pitch, top + 16}, task_name(step, task), Label::Anchor::Start, true});
    }
    for (int task = 0; task < kWalkTasks; ++task) {
      for (const std::size_t side : {0, 1}) {
        Point at{kPad + task * pitch + (side == 0 ? 0 : kChip + kPad / 2), top + kTitle + 16};
        drawing.add(Label{{at.x, at.y - 6}, shortened(name_of(side), 14)});
        for (const int row : step.tasks[task][side]) {
          Chip chip = chip_of(step, side, row);
          chip.corner = at, chip.is_marked = is_active(step, task, side, row);
          drawing.add(std::move(chip));
          at.y += kLine;
        }
      }
    }
    std::vector<Chip> output;
    for (const Specimen::Pair& pair : step.output) {
      output.push_back({.ink = Ink::JoinedRow,
                        .text = pair_tag(pair),
                        .identity = "out " + pair_tag(pair),
                        .is_marked = output.size() + step.new_output >= step.output.size()});
    }
    drawing.height = add_tray(drawing, top + height + kPad, "Result", specimen_.output.size(), output, 58) + 1;
    return drawing;
  }

  static constexpr double kWidth = 636, kPad = 8, kChip = 94, kLine = Chip::kHeight + 5, kTitle = 24;

  const Specimen& specimen_;
  const exec::Walk& walk_;
  std::size_t tallest_ = 1;
};

Table input_table(const Specimen::Input& input, std::size_t side) {
  constexpr std::size_t kMostColumns = 3;
  const std::size_t shown = std::min(input.columns.size(), kMostColumns);
  Table table{{{""}}};
  for (std::size_t i = 0; i < shown; ++i) table.columns.push_back({input.columns[i].name});
  table.columns.insert(table.columns.end(), {{"Key"}, {"Spark's hash", Align::Right}, {"Partition", Align::Right}});
  for (int row = 0; row < std::ssize(input.rows); ++row) {
    auto& cells = table.rows.emplace_back(1, Cell(row_tag(side, row), Tone::Muted));
    for (std::size_t i = 0; i < shown; ++i)
      cells.emplace_back(value_text(input.rows[row].values[i], input.columns[i].type));
    const std::int32_t hash = input.rows[row].hash;
    if (!input.keys.empty())
      cells.insert(cells.end(), {key_text(input, row), std::to_string(hash),
                                 std::to_string(murmur3::partition_of(hash, kWalkTasks))});
    cells.resize(table.columns.size());
  }
  return table;
}

}  // namespace

Film walk_film(const Specimen& specimen, const exec::Walk& walk) { return WalkFilmer(specimen, walk).film(); }

Page specimen_page(const Specimen& specimen) {
  Page page{.title = "joinsim exec --steps"};
  for (const std::size_t side : {0, 1}) {
    const Specimen::Input& input = specimen.inputs[side];
    page.add_section(fmt::format("The {} rows{}{}", side == 0 ? "left" : "right", input.tables.empty() ? "" : ", of ",
                                 tables_text(input.tables)),
                     input_table(input, side));
  }
  page.add(
      Paragraph{"These are rows that reach the join. Spark has already applied the query's filters, and dropped NULL "
                "keys where they can match nothing.",
                Tone::Muted});
  return page;
}

Report walks_report(const Walks& walks) {
  const Specimen& specimen = walks.specimen;
  Page page = specimen_page(specimen);
  page.blocks.insert(page.blocks.begin(),
                     Verdict{fmt::format("Join {} ({}), on {} and {} of its rows, with {} tasks.", specimen.join.number,
                                         to_string(specimen.join.type), specimen.inputs[0].rows.size(),
                                         specimen.inputs[1].rows.size(), kWalkTasks)});
  page.sheet.header = {"strategy", "step", "text", "output"};
  for (const exec::Walk& walk : walks.walks) {
    Film film = walk_film(specimen, walk);
    page.add(Heading{film.title});
    for (std::size_t i = 0; i < film.frames.size(); ++i) {
      Film::Frame& frame = film.frames[i];
      const std::string output = walk.steps.empty() ? "" : joined(walk.steps[i].output, " ", pair_tag);
      page.sheet.rows.push_back({to_string(walk.strategy), static_cast<double>(i + 1), frame.text, output});
      page.add(Paragraph{walk.steps.empty() ? frame.text : fmt::format("Step {}. {}", i + 1, frame.text)});
      if (i + 1 < film.frames.size()) page.add(std::move(frame.table));
      page.add(std::move(frame.figure));
    }
  }
  SharedJson json = json_of(page.sheet);
  return {std::move(page), std::move(json)};
}

}  // namespace joinsim::report
