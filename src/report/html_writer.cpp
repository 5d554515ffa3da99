#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/overloaded.h"
#include "core/text.h"
#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

constexpr std::string_view kStyleSheet =
#include "page.css.inc"
    ;

constexpr std::string_view kFillPatterns = R"svg(<svg width="0" height="0" style="position:absolute" aria-hidden="true">
<pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse"><path d="M0 0h4v4H0z" fill="#5fbf9f"/><path d="M1 1h1.5v1.5H1z" fill="#0b4d39"/></pattern>
<pattern id="rising" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M0 0h5v5H0z" fill="#f4c15d"/><path d="M0 0h1.5v5H0z" fill="#8a5a00"/></pattern>
<pattern id="falling" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(-45)"><path d="M0 0h5v5H0z" fill="#8a4f9e"/><path d="M0 0h1.5v5H0z" fill="#eddcf3"/></pattern>
<pattern id="crossed" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M0 0h7v7H0z" fill="#fbe9e7"/><path d="M0 0h7v.8H0zM0 0h.8v7H0z" fill="#d9776f"/></pattern>
</svg>)svg";

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

const char* tone_class(Tone tone) {
  switch (tone) {
    case Tone::Plain: return "plain";
    case Tone::Good: return "good";
    case Tone::Caution: return "caution";
    case Tone::Bad: return "bad";
    case Tone::Muted: return "muted";
  }
  return "";
}

std::string html_code(const std::string& text) {
  return text.empty() ? "" : "<pre>" + joined(printable_lines(text), "\n", html_escaped) + "</pre>";
}

std::string html_list(const List& list) {
  const auto item_of = [](const List::Item& item) {
    return "<li>" + html_escaped(item.text) + html_code(item.code) + "</li>\n";
  };
  return "<ul>\n" + joined(list.items, "", item_of) + "</ul>";
}

std::string html_table(const Table& table) {
  const auto side = [](const Table::Column& column) { return column.align == Align::Right ? "right" : "left"; };
  std::string html = "<div class=\"scroll\"><table>\n";
  if (std::ranges::any_of(table.columns, [](const auto& column) { return !column.title.empty(); })) {
    const auto title_of = [&](const auto& column) {
      return fmt::format(R"(<th class="{}">{}</th>)", side(column), html_escaped(column.title));
    };
    html += "<thead><tr>" + joined(table.columns, "", title_of) + "</tr></thead>\n";
  }
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string content =
          row[i].bar ? fmt::format(R"(<div class="bar"><span style="width:{:.1f}%"></span></div>)", *row[i].bar * 100)
                     : html_escaped(row[i].text);
      html += fmt::format(R"(<td class="{} {}">{}</td>)", side(table.columns[i]), tone_class(row[i].tone), content);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

/// As in page.css.
const char* ink_class(Ink ink) {
  switch (ink) {
    case Ink::Series1: return "i0";
    case Ink::Series2: return "i1";
    case Ink::Series3: return "i2";
    case Ink::Series4: return "i3";
    case Ink::Series5: return "i4";
    case Ink::Series6: return "i5";
    case Ink::Failure: return "i6";
    case Ink::Paper: return "i7";
    case Ink::Rule: return "i8";
  }
  return "";
}

const char* anchor_name(Label::Anchor anchor) {
  switch (anchor) {
    case Label::Anchor::Start: return "start";
    case Label::Anchor::Middle: return "middle";
    case Label::Anchor::End: return "end";
  }
  return "";
}

std::string svg_element(std::string_view name, Ink ink, const std::string& attributes, const std::string& tip = "") {
  return fmt::format(R"(<{} class="{}" {}{})", name, ink_class(ink), attributes,
                     tip.empty() ? "/>" : fmt::format("><title>{}</title></{}>", html_escaped(tip), name));
}

std::string html_figure(const Figure& figure) {
  const Overloaded shape_of{
      [](const Box& box) {
        return svg_element("rect", box.ink,
                           fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", box.corner.x,
                                       box.corner.y, box.width, box.height),
                           box.tip);
      },
      [](const Line& line) {
        const auto pair = [](Point point) { return fmt::format("{:.1f},{:.1f}", point.x, point.y); };
        return svg_element("polyline", line.ink, "points=\"" + joined(line.points, " ", pair) + '"');
      },
      [](const Dot& dot) {
        return svg_element("circle", dot.ink,
                           fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="3.5")", dot.centre.x, dot.centre.y), dot.tip);
      },
      [](const Label& label) {
        return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", label.at.x, label.at.y,
                           anchor_name(label.anchor), label.strong ? R"( class="strong")" : "",
                           html_escaped(label.text));
      }};
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><div class="scroll">)"
      R"(<svg role="img" aria-label="{0}" width="{1:.0f}" height="{2:.0f}" viewBox="0 0 {1:.0f} {2:.0f}">{3}</svg>)"
      "</div></figure>",
      html_escaped(figure.caption), figure.drawing.width, figure.drawing.height,
      joined(figure.drawing.shapes, "\n", [&](const auto& shape) { return std::visit(shape_of, shape); }));
}

}  // namespace

std::string write_html(const Page& page) {
  const auto toned = [](std::string_view tag, const auto& block) {
    return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, tone_class(block.tone), html_escaped(block.text));
  };
  const Overloaded show{[&](const Verdict& verdict) { return toned("h1", verdict); },
                        [](const Heading& heading) { return "<h2>" + html_escaped(heading.text) + "</h2>"; },
                        [&](const Paragraph& paragraph) { return toned("p", paragraph); },
                        [](const List& list) { return html_list(list); },
                        [](const Code& code) { return html_code(code.text); },
                        [](const Table& table) { return html_table(table); },
                        [](const Figure& figure) { return html_figure(figure); }};
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
{2}
<header>{0}</header>
{3}
</body>
</html>
)",
                     html_escaped(page.title), kStyleSheet, kFillPatterns,
                     joined(page.blocks, "\n", [&](const Block& block) { return std::visit(show, block); }));
}

}  // namespace joinsim::report
