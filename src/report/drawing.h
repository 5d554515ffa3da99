#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

namespace joinsim::report {

/// What a shape is painted with. The series differ in pattern as well as colour.
enum class Ink {
  Series1,
  Series2,
  Series3,
  Series4,
  Series5,
  Series6,
  Failure,
  Paper,
  Costly,
  Rule,
  LeftRow,
  RightRow,
  JoinedRow
};
inline constexpr std::array kSeriesInks{Ink::Series1, Ink::Series2, Ink::Series3,
                                        Ink::Series4, Ink::Series5, Ink::Series6};

struct Point {
  double x = 0, y = 0;
};

struct Box {
  Point corner;
  double width = 0, height = 0;
  Ink ink = Ink::Series1;
  std::string tip;
  std::string link;  // the anchor of a part of the page
};

struct Area {
  std::vector<Point> outline;
  Ink ink = Ink::Series1;
};

/// A row of data. One with the same `identity` in the next picture of a film is the same row.
struct Chip {
  static constexpr double kHeight = 20;
  Point corner;
  double width = 0;
  Ink ink = Ink::LeftRow;
  std::string text, identity;
  bool is_marked = false;
};

struct Line {
  std::vector<Point> points;
  Ink ink = Ink::Rule;
};

struct Dot {
  Point centre;
  Ink ink = Ink::Series1;
  std::string tip;
};

struct Label {
  enum class Anchor { Start, Middle, End };
  Point at;
  std::string text;
  Anchor anchor = Anchor::Start;
  bool strong = false;
};

/// A picture in pixels, from the top left. Later shapes cover earlier ones.
struct Drawing {
  double width = 0, height = 0;
  std::vector<std::variant<Box, Area, Chip, Line, Dot, Label>> shapes;

  template <typename Shape>
  void add(Shape shape) {
    shapes.emplace_back(std::move(shape));
  }
};

}  // namespace joinsim::report
