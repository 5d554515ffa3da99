#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "report/characters.h"
#include "report/writers.h"

namespace joinsim::report {
namespace {

constexpr std::size_t kWidestBar = 24, kNarrowestBar = 8, kNarrowestText = 12, kGap = 2;
constexpr std::string_view kIndent = "  ";

std::size_t longest_word(const Table& table, std::size_t column) {
  std::size_t longest = 0;
  for (const auto& row : table.rows) {
    std::size_t length = 0;
    for (const char c : row[column].text) longest = std::max(longest, length = c == ' ' ? 0 : length + 1);
  }
  return longest;
}

/// Shrinks the bars, and then the widest text, until the table fits the terminal. Words are broken last.
std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths, floors, words;
  std::vector<bool> is_bar;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::size_t width = 1;
    bool has_bar = false;
    for (const auto& row : table.rows) {
      width = std::max(width, row[i].bar ? kWidestBar : display_width(printable(row[i].text)));
      has_bar = has_bar || row[i].bar;
    }
    const std::size_t content = width;
    widths.push_back(std::min(kTextColumns, std::max(width, display_width(printable(table.columns[i].title)))));
    const bool is_figure = table.columns[i].align == Align::Right;
    floors.push_back(has_bar ? kNarrowestBar : is_figure ? std::clamp<std::size_t>(content, 7, 24) : kNarrowestText);
    is_bar.push_back(has_bar);
    words.push_back(std::min(longest_word(table, i), kWidestBar));
  }
  std::size_t total = std::accumulate(widths.begin(), widths.end(), kIndent.size() + kGap * (widths.size() - 1));
  const auto slack = [&](std::size_t i) {
    return widths[i] <= floors[i] ? 0
           : is_bar[i]            ? 2 * kTextColumns + 1
                                  : widths[i] + (widths[i] > words[i] ? kTextColumns : 0);
  };
  for (; total > kTextColumns; --total) {
    std::size_t widest = 0;
    for (std::size_t i = 1; i < widths.size(); ++i) widest = slack(i) > slack(widest) ? i : widest;
    if (slack(widest) == 0) break;
    --widths[widest];
  }
  return widths;
}

class TextWriter {
 public:
  explicit TextWriter(bool colour) : colour_(colour) {}

  void operator()(const Verdict& verdict) {
    start_block();
    words(verdict.text, "", "", verdict.tone, true);
    follows_title_ = true;
  }

  void operator()(const Heading& heading) {
    follows_title_ = false;
    start_block();
    words(heading.text, "", "", Tone::Plain, true);
    follows_title_ = true;
    indent_ = kIndent;
  }

  void operator()(const Paragraph& paragraph) {
    start_block();
    words(paragraph.text, indent_, indent_, paragraph.tone, false);
  }

  void operator()(const List& list) {
    start_block();
    for (const auto& item : list.items) {
      words(item.text, "  - ", "    ", Tone::Plain, false);
      for (const auto& line : printable_lines(item.code)) out_ += "      " + line + '\n';
    }
  }

  void operator()(const Code& code) {
    start_block();
    for (const auto& line : printable_lines(code.text))
      out_ += fmt::format("{}{}\n", line.empty() ? "" : indent_, line);
  }

  void operator()(const Table& table) {
    follows_title_ = follows_title_ && !indent_.empty();
    start_block();
    const auto widths = column_widths(table);
    std::vector<Cell> titles;
    for (const auto& column : table.columns) titles.emplace_back(column.title, Tone::Muted);
    if (std::ranges::any_of(titles, [](const Cell& title) { return !title.text.empty(); })) row(table, titles, widths);
    for (const auto& cells : table.rows) row(table, cells, widths);
  }

  void operator()(const Figure& /*figure*/) {}
  void operator()(const Aside& /*aside*/) {}

  std::string take() { return std::move(out_); }

 private:
  void start_block() {
    if (!follows_title_ && !out_.empty()) out_ += '\n';
    follows_title_ = false;
  }

  static const char* colour_code(Tone tone) {
    switch (tone) {
      case Tone::Plain: return "";
      case Tone::Good: return ";32";
      case Tone::Caution: return ";33";
      case Tone::Bad: return ";31";
      case Tone::Muted: return ";2";
    }
    return "";
  }

  [[nodiscard]] std::string painted(const std::string& text, Tone tone, bool bold) const {
    if (!colour_ || text.empty() || (tone == Tone::Plain && !bold)) return text;
    return fmt::format("\x1b[{}{}m{}\x1b[0m", bold ? 1 : 0, colour_code(tone), text);
  }

  void words(const std::string& text, std::string_view lead, std::string_view hanging, Tone tone, bool bold) {
    for (const auto& line : wrapped(printable(text), kTextColumns - lead.size())) {
      out_ += fmt::format("{}{}\n", lead, painted(line, tone, bold));
      lead = hanging;
    }
  }

  void row(const Table& table, const std::vector<Cell>& cells, const std::vector<std::size_t>& widths) {
    std::vector<std::vector<std::string>> lines;
    std::size_t height = 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      lines.push_back(wrapped(cells[i].bar ? bar_text(*cells[i].bar, widths[i]) : printable(cells[i].text), widths[i]));
      height = std::max(height, lines.back().size());
    }
    for (std::size_t level = 0; level < height; ++level) {
      std::string line(kIndent);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string text = level < lines[i].size() ? lines[i][level] : "";
        const std::string padding(widths[i] - std::min(widths[i], display_width(text)), ' ');
        const std::string shown = painted(text, cells[i].tone, false);
        line += (table.columns[i].align == Align::Right ? padding + shown : shown + padding) + std::string(kGap, ' ');
      }
      out_ += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  }

  bool colour_;
  bool follows_title_ = false;  // so no blank line comes next
  std::string_view indent_;
  std::string out_;
};

}  // namespace

std::string write_text(const Page& page, bool colour) {
  TextWriter writer(colour);
  for (const auto& block : page.blocks) std::visit(writer, block);
  return writer.take();
}

}  // namespace joinsim::report
