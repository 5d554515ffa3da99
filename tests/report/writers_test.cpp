#include "report/writers.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "report/characters.h"
#include "report/phrases.h"

namespace joinsim::report {
namespace {

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// `text` in every place that a page has for it.
Page page_full_of(const std::string& text) {
  Page page{.title = text, .sheet = {{text}, {{text}}}};
  page.add(Verdict{text});
  page.add_section(text, Paragraph{text});
  page.add(List{{{text, text}}});
  page.add(Code{text});
  page.add(Table{{{text}}, {{text}}});
  page.add(Figure{text, {10, 10, {Label{{}, text}, Box{.tip = text}, Dot{.tip = text}}}});
  return page;
}

TEST_CASE("HTML keeps markup and quotes as text") {
  const std::string html = write_html(page_full_of("\"><script>alert('x')</script>"));
  CHECK_FALSE(holds(html, "<script"));
  CHECK_FALSE(holds(html, "'x'"));
  CHECK(holds(html, "aria-label=\"&#34;&#62;&#60;script&#62;"));
}

TEST_CASE("no writer lets an escape code, a change of direction or broken UTF-8 through") {
  const Page page = page_full_of("a\x1b[31m\xC2\x9B\xE2\x80\xAE\xFFz\xE2\x80\xAC");
  for (const auto& text : {write_text(page, false), write_markdown(page), write_html(page), write_csv(page.sheet)}) {
    CHECK(text.find_first_of("\x1b\x9B\xAE\xFF") == std::string::npos);
    CHECK(holds(text, "u001b"));
    CHECK(holds(text, "\uFFFDz"));
  }
}

TEST_CASE("Markdown keeps its own markup as text") {
  Page page;
  page.add(Table{{{"name"}}, {{"a|b <i> *c* _d_ e_f [g](h)\nnext"}}});
  page.add(Code{"```\nrm"});
  CHECK(write_markdown(page) ==
        "| name |\n| --- |\n| a\\|b \\<i\\> \\*c\\* \\_d\\_ e_f \\[g\\](h) next |\n\n``````\n```\nrm\n``````\n");
}

TEST_CASE("a CSV field is never a formula, and a number stays a number") {
  const Sheet sheet{{"name", "seconds"},
                    {{"=1+1", 1.5}, {" @cmd", -2.0}, {"-1", 1e12}, {"-1+2", 0.0}, {"a,\"b\"", ""}}};
  CHECK(write_csv(sheet) == "name,seconds\n'=1+1,1.5\n' @cmd,-2\n-1,1000000000000\n'-1+2,0\n\"a,\"\"b\"\"\",\n");
}

TEST_CASE("a table lines up, and drops a column with nothing in it") {
  Page page;
  page.add(Table{{{"Name"}, {"Spill"}, {"Time", Align::Right}}, {{"注文", "", "5 s"}, {"orders", "", "12 min"}}});
  CHECK(write_text(page, false) == "  Name      Time\n  注文       5 s\n  orders  12 min\n");
}

TEST_CASE("colour is written only when it is asked for") {
  Page page;
  page.add(Verdict{"Fails.", Tone::Bad});
  CHECK(write_text(page, false) == "Fails.\n");
  CHECK(write_text(page, true) == "\x1b[1;31mFails.\x1b[0m\n");
}

TEST_CASE("any words fit 100 columns, and none is lost") {
  std::mt19937 random(7);
  for (int round = 0; round < 100; ++round) {
    std::size_t letters = 0;
    const auto words = [&] {
      std::string text;
      for (auto left = random() % 300 + 1; left > 0; --left)
        text += random() % (round + 2) == 0 ? " " : (++letters, "é");
      return text;
    };
    Page page;
    page.add(Verdict{words()});
    page.add_section(words(), List{{{words()}}});
    page.add(Table{{{""}, {"", Align::Right}, {""}, {""}}, {{words(), "12 min", Cell::bar_of(1), words()}}});
    const std::string text = write_text(page, false);
    for (const auto& line : printable_lines(text)) REQUIRE(display_width(line) <= kTextColumns);
    REQUIRE(static_cast<std::size_t>(std::ranges::count(text, '\xA9')) == letters);
  }
}

TEST_CASE("a value to paste is one word to the shell") {
  CHECK(shell_word("spark.executor.memory=8g") == "spark.executor.memory=8g");
  CHECK(shell_word("a=$(b) 'c'") == "'a=$(b) '\\''c'\\'''");
}

}  // namespace
}  // namespace joinsim::report
