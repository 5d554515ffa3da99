#include <fmt/format.h>

#include <set>

#include "core/text.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

/// Colours stand in the picture itself, so that it can be copied out of its page. page.css darkens some, by `name`.
struct Paint {
  const char *name, *stroke, *fill;
  const char* dashes = "none";
  const char* hatching = nullptr;  // the colour of the lines over `fill`
  int angle = 45;
};

Paint paint_of(Ink ink) {
  switch (ink) {
    case Ink::Series1: return {"series", "#3a7bc8", "#3a7bc8"};
    case Ink::Series2: return {"series", "#d2551a", "#9ccbe8", "8 3"};
    case Ink::Series3: return {"series", "#1c9a72", "#7ccbb0", "2 3", "#56ab8d", 0};
    case Ink::Series4: return {"series", "#c27c00", "#f4c15d", "10 3 2 3", "#c8922a"};
    case Ink::Series5: return {"series", "#a066b8", "#9a62b0", "4 4", "#c9a3d8", -45};
    case Ink::Series6: return {"series", "#7b8490", "#8b939e", "14 4"};
    case Ink::Failure: return {"failure", "#d93a2f", "#f6c6c1", "none", "#d9554b"};
    case Ink::Paper: return {"paper", "#8b939e", "#ffffff"};
    case Ink::Costly: return {"costly", "#d2551a", "#ffe3cc"};
    case Ink::Rule: return {"rule", "#c5cbd4", "#eef1f4"};
    case Ink::LeftRow: return {"row", "#3a7bc8", "#cfe3f8"};
    case Ink::RightRow: return {"row", "#c27c00", "#fbe3ad"};
    case Ink::JoinedRow: break;
  }
  return {"row", "#1c9a72", "#c6ecdc"};
}

class SvgWriter {
 public:
  /// Pictures on one page share their ids, so each picture's patterns carry its `mark`.
  SvgWriter(std::string mark, std::string anchor_prefix)
      : mark_(std::move(mark)), anchor_prefix_(std::move(anchor_prefix)) {}

  std::string operator()(const Box& box) {
    const bool is_outlined = box.ink == Ink::Paper || box.ink == Ink::Costly || !box.link.empty();
    const std::string shape =
        element("rect", box.ink,
                fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"{})", box.corner.x,
                            box.corner.y, box.width, box.height, fill_of(box.ink),
                            is_outlined ? fmt::format(R"( rx="4" stroke="{}")", paint_of(box.ink).stroke) : ""),
                box.tip);
    return box.link.empty() ? shape
                            : fmt::format(R"(<a href="#{}{}">{}</a>)", anchor_prefix_, html_escaped(box.link), shape);
  }
  std::string operator()(const Area& area) {
    return element("polygon", area.ink,
                   fmt::format(R"(points="{}" fill="{}")", points_text(area.outline), fill_of(area.ink)));
  }
  std::string operator()(const Chip& chip) const {
    const Paint paint = paint_of(chip.ink);
    return fmt::format(
        R"svg(<g class="chip" data-row="{}" transform="translate({:.1f} {:.1f})"><rect width="{:.1f}" height="{}" rx="4" )svg"
        R"(fill="{}" stroke="{}" stroke-width="{}"/><text x="{:.1f}" y="14" text-anchor="middle"{}>{}</text></g>)",
        html_escaped(chip.identity), chip.corner.x, chip.corner.y, chip.width, Chip::kHeight, paint.fill,
        chip.is_marked ? paint_of(Ink::Failure).stroke : paint.stroke, chip.is_marked ? 3 : 1, chip.width / 2,
        chip.is_marked ? kBold : "", html_escaped(chip.text));
  }
  std::string operator()(const Line& line) const {
    const Paint paint = paint_of(line.ink);
    return element("polyline", line.ink,
                   fmt::format(R"(points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}")",
                               points_text(line.points), paint.stroke, line.ink == Ink::Rule ? 1 : 2, paint.dashes));
  }
  std::string operator()(const Dot& dot) const {
    return element("circle", dot.ink,
                   fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}")", dot.centre.x, dot.centre.y,
                               paint_of(dot.ink).stroke),
                   dot.tip);
  }
  std::string operator()(const Label& label) const {
    const char* const unless_start = label.anchor == Label::Anchor::Middle ? "middle" : "end";
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", label.at.x, label.at.y,
                       label.anchor == Label::Anchor::Start ? "start" : unless_start, label.strong ? kBold : "",
                       html_escaped(label.text));
  }

  [[nodiscard]] std::string patterns() const {
    return joined(hatched_, "", [&](Ink ink) {
      const Paint paint = paint_of(ink);
      return fmt::format(
          R"svg(<pattern id="{}" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate({})">)svg"
          R"(<path d="M0 0h6v6H0z" fill="{}"/><path d="M0 0h1.5v6H0z" fill="{}"/></pattern>)",
          pattern_id(ink), paint.angle, paint.fill, paint.hatching);
    });
  }

 private:
  static constexpr const char* kBold = R"( font-weight="600")";

  static std::string points_text(const std::vector<Point>& points) {
    return joined(points, " ", [](Point point) { return fmt::format("{:.1f},{:.1f}", point.x, point.y); });
  }

  static std::string element(std::string_view name, Ink ink, const std::string& attributes,
                             const std::string& tip = "") {
    return fmt::format(R"(<{} class="{}" {}{})", name, paint_of(ink).name, attributes,
                       tip.empty() ? "/>" : fmt::format("><title>{}</title></{}>", html_escaped(tip), name));
  }

  [[nodiscard]] std::string pattern_id(Ink ink) const {
    return fmt::format("fill-{}-{}", mark_, static_cast<int>(ink));
  }

  std::string fill_of(Ink ink) {
    if (paint_of(ink).hatching == nullptr) return paint_of(ink).fill;
    hatched_.insert(ink);
    return fmt::format("url(#{})", pattern_id(ink));
  }

  std::string mark_, anchor_prefix_;
  std::set<Ink> hatched_;
};

}  // namespace

std::string write_svg(const Figure& figure, const std::string& mark, const std::string& anchor_prefix) {
  constexpr double kSmallestScale = 0.4;  // Below it, the picture scrolls.
  SvgWriter writer(mark, anchor_prefix);
  const std::string shapes =
      joined(figure.drawing.shapes, "\n", [&](const auto& shape) { return std::visit(writer, shape); });
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="group" aria-label="{0}" width="{1:.0f}" height="{2:.0f}" )"
      R"(viewBox="0 0 {1:.0f} {2:.0f}" style="min-width:{3:.0f}px" font-family="system-ui, Helvetica, Arial, sans-serif" )"
      R"(font-size="12" fill="#1c2430"><desc>{0}</desc><defs>{4}</defs>)"
      R"(<rect class="ground" width="100%" height="100%" fill="#ffffff"/>{5}</svg>)",
      html_escaped(figure.caption), figure.drawing.width, figure.drawing.height, figure.drawing.width * kSmallestScale,
      writer.patterns(), shapes);
}

}  // namespace joinsim::report
