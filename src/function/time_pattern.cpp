#include "function/time_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <span>
#include <vector>

#include "core/text.h"
#include "function/civil.h"

namespace joinsim {
namespace {

/// A run of one letter, a bracket around an optional part, or else plain text.
struct PatternPart {
  char letter = 0;
  int count = 0;
  std::string_view text;

  [[nodiscard]] bool is_one_of(std::string_view letters) const {
    return letters.find(letter) != std::string_view::npos;
  }
  [[nodiscard]] bool is_number() const { return is_one_of("yDdFHhKkmsS") || (is_one_of("MLQq") && count <= 2); }
};

/// The longest run that both Spark and joinsim take.
int longest_run(char letter) {
  constexpr auto kRuns = std::to_array<std::pair<std::string_view, int>>(
      {{"aF", 1}, {"dHhKkmsV", 2}, {"Dz", 3}, {"MLEQq", 4}, {"XxZ", 5}, {"y", 6}, {"S", 9}});
  for (const auto& [letters, most] : kRuns) {
    if (letters.find(letter) != std::string_view::npos) return most;
  }
  return 0;
}

[[noreturn]] void refuse_part(const PatternPart& part) {
  throw Unmatched(quote_string(part.text) + " in a time pattern");
}

std::vector<PatternPart> parts_of_pattern(std::string_view pattern) {
  std::vector<PatternPart> parts;
  bool is_quoted = false;
  int depth = 0;
  while (!pattern.empty()) {
    const char c = pattern[0];
    const bool is_letter = !is_quoted && std::isalpha(static_cast<unsigned char>(c)) != 0;
    const std::size_t size = is_letter                   ? std::min(pattern.find_first_not_of(c), pattern.size())
                             : pattern.starts_with("''") ? 2
                                                         : 1;
    PatternPart part{.text = pattern.substr(0, c == '\'' ? 1 : size)};
    pattern.remove_prefix(size);
    if (c == '\'' && size == 1) {
      is_quoted = !is_quoted;
      continue;
    }
    if (is_letter || (!is_quoted && std::string_view("[]{}#").find(c) != std::string_view::npos)) {
      part.letter = c;
      part.count = static_cast<int>(size);
      depth += c == '[' ? 1 : c == ']' ? -1 : 0;
      if (part.is_one_of("[]") ? depth < 0 : part.count > longest_run(c) || part.text == "ZZZZ" || part.text == "V")
        refuse_part(part);
    }
    parts.push_back(part);
  }
  if (is_quoted) throw Unmatched("a time pattern with a quote that is not closed");
  return parts;
}

/// How one of the letters X, x and Z spells an offset from UTC.
struct OffsetStyle {
  bool has_colon, needs_minutes, has_seconds, zero_is_z;

  explicit OffsetStyle(const PatternPart& part)
      : has_colon(part.count == 5 || (part.count == 3 && part.letter != 'Z')),
        needs_minutes(part.count > 1 || part.letter == 'Z'),
        has_seconds(part.count > 3),
        zero_is_z(part.letter == 'X' || part.text == "ZZZZZ") {}
};

std::string written_offset(std::int64_t seconds, const OffsetStyle& style) {
  if (seconds == 0 && style.zero_is_z) return "Z";
  const std::int64_t size = std::abs(seconds);
  const char* const colon = style.has_colon ? ":" : "";
  std::string text = fmt::format("{}{:02}", seconds < 0 ? '-' : '+', size / 3600);
  if (style.needs_minutes || size / 60 % 60 != 0) text += fmt::format("{}{:02}", colon, size / 60 % 60);
  if (style.has_seconds && size % 60 != 0) text += fmt::format("{}{:02}", colon, size % 60);
  return text;
}

std::string written_year(std::int64_t year, int count) {
  if (count == 2) return fmt::format("{:02}", std::abs(year) % 100);
  const std::string digits = fmt::format("{:0{}}", std::abs(year), count);
  return (year < 0 ? "-" : count >= 4 && std::ssize(digits) > count ? "+" : "") + digits;
}

std::string written_part(const PatternPart& part, const CivilDate& date, std::int64_t local, std::int64_t offset) {
  const auto number = [&](std::int64_t value) { return fmt::format("{:0{}}", value, part.count); };
  const auto name = [&](std::string_view full) { return std::string(part.count < 4 ? full.substr(0, 3) : full); };
  const std::int64_t micros = time_of_day(local), hour = micros / kMicrosPerHour;
  constexpr std::array<std::string_view, 4> kOrdinals{"1st", "2nd", "3rd", "4th"};
  switch (part.letter) {
    case '\0': return std::string(part.text);
    case '[':
    case ']': return "";
    case 'y': return written_year(date.year, part.count);
    case 'Q':
    case 'q':
      if (part.count == 4) return fmt::format("{} quarter", kOrdinals.at(date.quarter() - 1));
      return part.count == 3 ? fmt::format("Q{}", date.quarter()) : number(date.quarter());
    case 'M':
    case 'L': return part.is_number() ? number(date.month) : name(kMonthNames.at(date.month - 1));
    case 'd': return number(date.day);
    case 'D': return number(date.day_of_year());
    case 'F': return number((date.day - 1) % 7 + 1);
    case 'E': return name(kWeekdayNames.at(weekday_of(day_of(local))));
    case 'a': return hour < 12 ? "AM" : "PM";
    case 'H': return number(hour);
    case 'k': return number(hour == 0 ? 24 : hour);
    case 'K': return number(hour % 12);
    case 'h': return number((hour + 11) % 12 + 1);
    case 'm': return number(micros / kMicrosPerMinute % 60);
    case 's': return number(micros / kMicrosPerSecond % 60);
    case 'S': return fmt::format("{:06}000", micros % kMicrosPerSecond).substr(0, part.count);
    case 'X':
    case 'x':
    case 'Z': return written_offset(offset, OffsetStyle(part));
    default: refuse_part(part);
  }
}

/// Reads a text part by part, as Java's strict parser does.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  /// Takes parts up to the end, or to the bracket that closes an optional stretch.
  bool take_all(std::span<const PatternPart>& parts, int depth = 0) {
    constexpr int kDeepest = 16;
    bool fits = true;
    while (!parts.empty()) {
      const PatternPart& part = std::exchange(parts, parts.subspan(1))[0];
      if (part.letter == ']') break;
      if (part.is_one_of("EFQq") || depth > kDeepest) refuse_part(part);
      if (part.letter != '[') {
        fits = fits && take_part(part, parts);
      } else if (TimeReader attempt = *this; attempt.take_all(parts, depth + 1)) {
        *this = attempt;
      }
    }
    return fits;
  }

  [[nodiscard]] std::optional<WrittenTime> time() const {
    const auto days = date();
    const auto hours = hour();
    if (!rest_.empty() || !days || !hours || field('m', 0) > 59 || field('s', 0) > 59) return std::nullopt;
    return WrittenTime{*days * kMicrosPerDay + *hours * kMicrosPerHour + field('m', 0) * kMicrosPerMinute +
                           field('s', 0) * kMicrosPerSecond + field('S', 0),
                       zone_};
  }

 private:
  [[nodiscard]] std::int64_t field(char letter, std::int64_t otherwise) const {
    return fields_.contains(letter) ? fields_.at(letter) : otherwise;
  }

  bool set(char letter, std::int64_t value) { return fields_.try_emplace(letter, value).first->second == value; }

  [[nodiscard]] std::optional<std::int64_t> date() const {
    if (!fields_.contains('D')) return CivilDate{field('y', 1970), field('M', 1), field('d', 1)}.days();
    if (field('D', 0) > 366) return std::nullopt;
    const std::int64_t days = *CivilDate{field('y', 1970)}.days() + field('D', 0) - 1;
    const CivilDate date = CivilDate::of(days);
    const bool agrees =
        date.year == field('y', 1970) && date.month == field('M', date.month) && date.day == field('d', date.day);
    return agrees ? std::optional(days) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::int64_t> hour() const {
    const std::int64_t hours = field('H', field('K', 0) + 12 * field('a', 0));
    const bool agrees = hours < 24 && field('K', hours % 12) == hours % 12 && field('a', hours / 12) == hours / 12;
    return agrees ? std::optional(hours) : std::nullopt;
  }

  bool take_text(std::string_view text) {
    if (!same_name(rest_.substr(0, text.size()), text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  [[nodiscard]] int digits_ahead() const {
    return static_cast<int>(std::min({rest_.find_first_not_of("0123456789"), rest_.size(), std::size_t{64}}));
  }

  std::int64_t take_digits(int count) {
    std::int64_t value = 0;
    for (const char digit : std::exchange(rest_, rest_.substr(count)).substr(0, count))
      value = value * 10 + (digit - '0');
    return value;
  }

  static bool has_fixed_width(const PatternPart& part) {
    return part.is_number() && (part.letter == 'y'   ? part.count == 2
                                : part.letter == 'D' ? part.count == 3
                                : part.letter == 'S' ? part.count == 1
                                                     : part.count == 2);
  }

  bool take_number(const PatternPart& part, std::span<const PatternPart> later) {
    constexpr int kMostDigits = 18;
    if (part.letter == 'y' && part.count != 2 && (rest_.starts_with('-') || rest_.starts_with('+')))
      throw Unmatched("a year with a sign");
    if (part.letter == 'S') {
      const int count = std::min(digits_ahead(), part.count);
      std::int64_t nanos = take_digits(count);
      for (int i = count; i < 9; ++i) nanos *= 10;
      return count > 0 && set('S', nanos / 1000);
    }
    // A number of any width leaves enough digits for the numbers of fixed widths right after it.
    int count = digits_ahead();
    for (std::size_t i = 0; i < later.size() && has_fixed_width(later[i]); ++i) count -= later[i].count;
    count = has_fixed_width(part) ? part.count : std::max(count, part.count);
    if (part.letter == 'D' && part.count == 2) count = std::min(count, 3);
    if (count > std::min(digits_ahead(), kMostDigits) || (part.count >= 4 && count > part.count)) return false;
    const std::int64_t value = take_digits(count);
    switch (part.letter) {
      case 'y': return set('y', part.count == 2 ? 2000 + value : value);
      case 'L': return set('M', value);
      case 'h': return value >= 1 && value <= 12 && set('K', value % 12);
      case 'k': return value >= 1 && value <= 24 && set('H', value % 24);
      case 'K': return value < 12 && set('K', value);
      default: return set(part.letter, value);
    }
  }

  bool take_offset(const OffsetStyle& style) {
    if (style.zero_is_z && take_text("Z")) return zone_.emplace().is_utc();
    const std::string_view start = rest_;
    const auto take_pair = [&](std::string_view before) {
      const std::string_view whole = rest_;
      const bool is_there = take_text(before) && digits_ahead() >= 2;
      rest_ = is_there ? rest_.substr(2) : whole;
      return is_there;
    };
    if (!take_pair("+") && !take_pair("-")) return false;
    if (!take_pair(style.has_colon ? ":" : "") && style.needs_minutes) return false;
    if (style.has_seconds && take_pair(style.has_colon ? ":" : "")) throw Unmatched("an offset from UTC with seconds");
    zone_ = TimeZone::named(start.substr(0, start.size() - rest_.size()));
    return zone_.has_value();
  }

  /// Java knows hundreds of names such as "CEST", each for a whole region.
  bool take_zone(const PatternPart& part) {
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" ]),"));
    if (name.empty()) return false;
    const bool is_plain = name == "Z" || name == "UTC" || name == "GMT" || name.find('/') != std::string_view::npos ||
                          (name.size() == 6 && name[3] == ':');
    zone_ = is_plain ? TimeZone::named(name) : std::nullopt;
    if (!zone_) throw Unmatched(quote_string(name) + " for " + quote_string(part.text) + " in a time pattern");
    return take_text(name);
  }

  bool take_part(const PatternPart& part, std::span<const PatternPart> later) {
    if (part.letter == '\0') return take_text(part.text);
    if (part.is_number()) return take_number(part, later);
    if (part.letter == 'a') return take_text("AM") ? set('a', 0) : take_text("PM") && set('a', 1);
    if (part.is_one_of("XxZ")) return take_offset(OffsetStyle(part));
    if (part.is_one_of("Vz")) return take_zone(part);
    for (std::size_t i = 0; i < kMonthNames.size(); ++i) {
      if (take_text(part.count == 3 ? kMonthNames[i].substr(0, 3) : kMonthNames[i]))
        return set('M', static_cast<std::int64_t>(i) + 1);
    }
    return false;
  }

  std::string_view rest_;
  std::map<char, std::int64_t> fields_;
  std::optional<TimeZone> zone_;
};

}  // namespace

std::string write_time(std::int64_t instant, const TimeZone& zone, std::string_view pattern) {
  const std::int64_t local = zone.to_local(instant);
  const CivilDate date = CivilDate::of(day_of(local));
  std::string text;
  for (const PatternPart& part : parts_of_pattern(pattern))
    text += written_part(part, date, local, (local - instant) / kMicrosPerSecond);
  return text;
}

std::optional<WrittenTime> read_time(std::string_view text, std::string_view pattern) {
  const std::vector<PatternPart> all = parts_of_pattern(pattern);
  std::span<const PatternPart> parts = all;
  TimeReader reader(text);
  return reader.take_all(parts) ? reader.time() : std::nullopt;
}

}  // namespace joinsim
