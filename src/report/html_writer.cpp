#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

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

class BlockWriter {
 public:
  /// Each verdict starts another report, whose anchors must not clash with the last one's.
  std::string operator()(const Verdict& verdict) {
    ++verdicts_;
    return toned("h1", verdict);
  }
  std::string operator()(const Heading& heading) const {
    return fmt::format("<h2{}>{}</h2>", id_of(heading.anchor), html_escaped(heading.text));
  }
  std::string operator()(const Paragraph& paragraph) const { return toned("p", paragraph); }
  std::string operator()(const List& list) const { return html_list(list); }
  std::string operator()(const Code& code) const { return html_code(code.text); }
  std::string operator()(const Table& table) const { return html_table(table); }
  std::string operator()(const Figure& figure) {
    return fmt::format(R"(<figure><figcaption>{}</figcaption><div class="scroll">{}</div></figure>)",
                       html_escaped(figure.caption), write_svg(figure, std::to_string(++figures_), anchor_prefix()));
  }
  std::string operator()(const Aside& aside) const {
    return fmt::format("<details><summary>{}</summary><div{}>{}</div></details>", html_escaped(aside.title),
                       id_of(aside.anchor),
                       joined(aside.parts, "\n", [&](const auto& part) { return std::visit(*this, part); }));
  }

 private:
  static std::string toned(std::string_view tag, const auto& block) {
    return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, tone_class(block.tone), html_escaped(block.text));
  }
  [[nodiscard]] std::string anchor_prefix() const { return fmt::format("answer-{}-", verdicts_); }
  [[nodiscard]] std::string id_of(const std::string& anchor) const {
    return anchor.empty() ? "" : fmt::format(R"( id="{}{}")", anchor_prefix(), html_escaped(anchor));
  }

  int verdicts_ = 0, figures_ = 0;
};

}  // namespace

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

std::string_view style_sheet() {
  return
#include "page.css.inc"
#include "report/glossary.h"
      ;
}

std::string write_html_blocks(const Page& page) {
  BlockWriter writer;
  return joined(page.blocks, "\n", [&](const Block& block) { return std::visit(writer, block); });
}

std::string write_html(const Page& page) {
  Page glossary;
  glossary.add(glossary_for(page));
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
<body class="report">
<header>{0}</header>
{2}
{3}
</body>
</html>
)",
                     html_escaped(page.title), style_sheet(), write_html_blocks(page), write_html_blocks(glossary));
}

}  // namespace joinsim::report
