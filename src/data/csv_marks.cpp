#include "data/csv_marks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace joinsim::data {
namespace {

/// One to three digits that do not start with 0, the mark, and three more.
bool could_group_thousands(std::string_view whole, std::string_view fraction) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  return fraction.size() == 3 && !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
         fraction.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

void DecimalMarks::see(const Field& field, Dialect dialect) {
  // Most numbers of most files are dealt with here: they hold no comma, and their point has nothing new to tell.
  const bool may_be_first_doubt =
      point_.doubtful.empty() && field.text.size() > 4 && field.text[field.text.size() - 4] == '.';
  if (dialect.separator == ',' && !field.quoted && point_.is_decimal && !may_be_first_doubt) return;
  const std::string_view text = trim(field.text);
  const auto at = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (at == text.end()) return;
  Mark& mark = *at == '.' ? point_ : comma_;
  if (!could_group_thousands({text.begin(), at}, {at + 1, text.end()})) {
    mark.is_decimal = true;
  } else if (mark.doubtful.empty()) {
    mark.doubtful = text;
  }
}

void DecimalMarks::add(const DecimalMarks& later) {
  for (const auto mark : {&DecimalMarks::point_, &DecimalMarks::comma_}) {
    Mark& own = this->*mark;
    own = {own.doubtful.empty() ? (later.*mark).doubtful : own.doubtful, own.is_decimal || (later.*mark).is_decimal};
  }
}

void DecimalMarks::check(const std::string& column, bool suggests_commas) const {
  const auto refuse = [&](std::string_view number, const std::string& other_fix) {
    if (number.empty()) return;
    throw CsvFault{number.data(),
                   fmt::format("{} in {} could be a fraction or thousands", quote_string(number), quote_name(column)),
                   "Write numbers with one kind of decimal mark and no thousands separator" + other_fix};
  };
  if (comma_.is_decimal || !comma_.doubtful.empty()) refuse(point_.doubtful, "");
  if (point_.is_decimal) return refuse(comma_.doubtful, "");
  if (suggests_commas) refuse(point_.doubtful, ", or give the column the type \"double\" if it is a fraction");
}

}  // namespace joinsim::data
