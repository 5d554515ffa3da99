#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "report/drawing.h"

// A report before it has a format. All text here is raw: each writer escapes it for its own medium.
namespace joinsim::report {

enum class Tone { Plain, Good, Caution, Bad, Muted };

/// The answer in one sentence.
struct Verdict {
  std::string text;
  Tone tone = Tone::Plain;
};

struct Heading {
  std::string text;
  std::string anchor;  // for a picture to link to
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::Plain;
};

struct List {
  struct Item {
    std::string text;
    std::string code;  // to paste; may be empty
  };
  std::vector<Item> items;
};

/// Lines that are never wrapped.
struct Code {
  std::string text;
};

struct Cell {
  Cell(std::string cell_text = "", Tone cell_tone = Tone::Plain) : text(std::move(cell_text)), tone(cell_tone) {}
  Cell(const char* cell_text) : text(cell_text) {}

  /// A bar that fills `share` of its column.
  static Cell bar_of(double share, Tone tone = Tone::Plain);

  std::string text;
  Tone tone = Tone::Plain;
  std::optional<double> bar;
};

enum class Align { Left, Right };

struct Table {
  struct Column {
    std::string title;
    Align align = Align::Left;
  };
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

/// Only HTML shows it.
struct Figure {
  std::string caption;
  Drawing drawing;
};

/// Folded away until it is asked for. Only HTML shows it.
struct Aside {
  std::string title, anchor;
  std::vector<std::variant<Paragraph, Table>> parts;
};

using Block = std::variant<Verdict, Heading, Paragraph, List, Code, Table, Figure, Aside>;

/// The report's main table with its figures unrounded, which is what CSV holds.
struct Sheet {
  using Field = std::variant<std::string, double>;
  std::vector<std::string> header;
  std::vector<std::vector<Field>> rows;
};

struct Page {
  std::string title;
  std::vector<Block> blocks;
  Sheet sheet;

  /// Leaves out a block with nothing in it, and a table's columns that are empty in every row.
  void add(Block block);
  /// The block under a heading, or neither if the block is empty.
  void add_section(std::string heading, Block block);
};

/// The table's texts, without its bars.
Sheet sheet_of(const Table& table);

List list_of(const std::vector<std::string>& texts);

}  // namespace joinsim::report
