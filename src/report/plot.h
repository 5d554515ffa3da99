#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/drawing.h"

namespace joinsim::report {

/// A drawing with a plotting area, whose positions are shares of it from the bottom left.
class Plot {
 public:
  static constexpr double kLeft = 84, kWidth = 620;

  explicit Plot(double height);

  [[nodiscard]] Point at(double across, double up) const;

  /// A label below the area, or left of it with a rule across.
  void mark_across(double across, std::string text);
  void mark_up(double up, std::string text);

  /// A box from one share to another in each direction, at least a hair wide.
  void fill(double left, double right, double bottom, double top, Ink ink, std::string tip = "");

  /// Marks times from 0 to `total` below the area.
  void mark_times(double total);

  /// Adds a legend entry below: a sample of the line or of the fill.
  void explain(Ink ink, const std::string& text, bool is_line);

  template <typename Shape>
  void add(Shape shape) {
    drawing_.shapes.emplace_back(std::move(shape));
  }

  Drawing take() { return std::move(drawing_); }

 private:
  double height_;
  double legend_x_;
  Drawing drawing_;
};

/// A round step that cuts `span` seconds into at most `most` parts.
double time_step(double span, int most);
std::string time_mark(double seconds);

}  // namespace joinsim::report
