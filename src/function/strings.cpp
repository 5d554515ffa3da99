#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <unordered_map>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/utf8.h"

// Functions that cut, join and reshape text. Where they take binary values too, they count bytes.
namespace joinsim::entries {
namespace {

std::int64_t unit_count(const Invocation& call, std::size_t i) {
  return call.types[i] == kBinary ? std::ssize(call.text(i)) : utf8::length(call.text(i));
}

/// Argument `i` from unit `start` up to `end`, counted from 0.
std::string units_between(const Invocation& call, std::size_t i, std::int64_t start, std::int64_t end) {
  const auto offset = [&](std::string_view text, std::int64_t count) -> std::size_t {
    return call.types[i] == kBinary ? std::clamp<std::int64_t>(count, 0, std::ssize(text)) : utf8::offset(text, count);
  };
  const std::string_view rest = std::string_view(call.text(i)).substr(offset(call.text(i), start));
  return std::string(rest.substr(0, offset(rest, end - std::max<std::int64_t>(start, 0))));
}

/// Positions count from 1, or back from the end.
std::string part_at(const Invocation& call, std::int64_t position, std::int64_t count = INT32_MAX) {
  const std::int64_t start = position < 0 ? unit_count(call, 0) + position : std::max<std::int64_t>(position - 1, 0);
  return units_between(call, 0, start, start + count);
}

Value substring(const Invocation& call) { return part_at(call, call.whole(1), whole_or(call, 2, INT32_MAX)); }
Value left_part(const Invocation& call) { return part_at(call, 1, call.whole(1)); }
Value right_part(const Invocation& call) { return call.whole(1) <= 0 ? "" : part_at(call, -call.whole(1)); }

Value overlaid(const Invocation& call) {
  const std::int64_t count = whole_or(call, 3, -1) >= 0 ? call.whole(3) : unit_count(call, 1);
  const auto as_int = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
  return part_at(call, 1, as_int(call.whole(2) - 1)) + call.text(1) + part_at(call, as_int(call.whole(2) + count));
}

template <bool kLeft>
Value padded(const Invocation& call) {
  const std::int64_t missing = call.whole(1) - unit_count(call, 0);
  if (missing <= 0 || (call.size() > 2 && call.text(2).empty())) return part_at(call, 1, call.whole(1));
  check_value_size(missing);
  std::string padding;
  if (call.size() > 2) {
    const std::int64_t size = unit_count(call, 2);
    for (std::int64_t i = 0; i < missing / size; ++i) padding += call.text(2);
    padding += units_between(call, 2, 0, missing % size);
  } else {
    padding.assign(missing, call.result == kBinary ? '\0' : ' ');
  }
  return kLeft ? padding + call.text(0) : call.text(0) + padding;
}

enum class Ends : std::uint8_t { Left, Right, Both };

std::string trimmed_of(std::string_view text, std::string_view unwanted, Ends ends) {
  std::size_t start = text.size(), end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view character = utf8::front(text.substr(at));
    if (unwanted.find(character) == std::string_view::npos) {
      start = std::min(start, at);
      end = at + character.size();
    }
    at += character.size();
  }
  if (end == 0) return "";
  return std::string(text.substr(0, ends == Ends::Left ? text.size() : end).substr(ends == Ends::Right ? 0 : start));
}

/// The characters to remove come first.
template <Ends kEnds>
Value trimmed(const Invocation& call) {
  return trimmed_of(call.text(call.size() - 1), call.size() > 1 ? call.text(0) : " ", kEnds);
}

std::string repeated(std::string_view text, std::int64_t times) {
  check_value_size(Int128{times} * text.size());
  std::string result;
  for (; times > 0 && !text.empty(); --times) result += text;
  return result;
}

Value reversed(const Invocation& call) {
  if (call.result.kind == Kind::Array) return Nested({call.items(0).rbegin(), call.items(0).rend()});
  const auto characters = utf8::characters(call.text(0));
  std::string result;
  for (auto at = characters.rbegin(); at != characters.rend(); ++at) result += *at;
  return result;
}

Value concatenated(const Invocation& call) {
  if (call.result.kind == Kind::Array) {
    std::vector<Value> items;
    for (const Value& array : call.values) items.insert(items.end(), items_of(array).begin(), items_of(array).end());
    check_value_size(items.size());
    return Nested(std::move(items));
  }
  std::string text;
  for (std::size_t i = 0; i < call.size(); ++i) check_value_size((text += call.text(i)).size());
  return text;
}

void type_separated(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  for (std::size_t i = 1; i < operands.size(); ++i) {
    typing.operands[i] = operands[i].type.kind == Kind::Array ? array_of(kString) : kString;
    if (!casts_implicitly(operands[i].type, typing.operands[i])) throw TypeMismatch(i, "a string or an array of them");
  }
}

/// The strings among the values and in their arrays, with a separator between them.
std::string separated(std::span<const Value> values, std::string_view separator, const Value& for_null = {}) {
  std::string text;
  bool is_first = true;
  for (const Value& value : values) {
    for (const Value& item : std::holds_alternative<Nested>(value) ? items_of(value) : std::span(&value, 1)) {
      if (is_null(item) && is_null(for_null)) continue;
      if (!std::exchange(is_first, false)) text += separator;
      check_value_size((text += std::get<std::string>(is_null(item) ? for_null : item)).size());
    }
  }
  return text;
}

Value joined_arguments(const Invocation& call) {
  return is_null(call[0]) ? Value() : separated(call.values.subspan(1), call.text(0));
}

Value joined_array(const Invocation& call) {
  return separated(call.items(0), call.text(1), call.size() > 2 ? call[2] : Value());
}

/// After the separator come the keys of WITHIN GROUP, each with whether it ascends and whether its NULLs come first.
std::vector<Value> group_in_order(const Invocation& call) {
  std::vector<std::size_t> rows(call.items(0).size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) {
    for (std::size_t key = 2; key + 2 < call.size(); key += 3) {
      const Value &first = call.items(key)[a], &second = call.items(key)[b];
      if (const int order = compare(first, second); order != 0)
        return (order < 0) == is_true(call.items(is_null(first) || is_null(second) ? key + 2 : key + 1)[0]);
    }
    return false;
  });
  std::vector<Value> values;
  values.reserve(rows.size());
  for (const std::size_t row : rows) values.push_back(call.items(0)[row]);
  return values;
}

Value joined_group(const Invocation& call) {
  if (std::ranges::all_of(call.items(0), is_null)) return {};
  const bool has_separator = call.size() > 1 && !is_null(call.items(1)[0]);
  return separated(group_in_order(call), has_separator ? std::get<std::string>(call.items(1)[0]) : "");
}

std::string capitalised(std::string_view text) {
  std::u32string points = utf8::decode(utf8::lower_case(text));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && points[i - 1] != U' ') continue;
    const std::string letter = utf8::encode({&points[i], 1});
    if (utf8::length(utf8::upper_case(letter)) > 1) throw Unmatched("the capital of " + quote_string(letter));
    points[i] = utf8proc_totitle(points[i]);
  }
  if (text.find("\u0130") != std::string_view::npos) throw Unmatched("the capital of '\u0130'");
  return utf8::encode(points);
}

std::string translated(std::string_view text, std::string_view from, std::string_view to) {
  std::unordered_map<std::string_view, std::string_view> replacements;
  for (const std::string_view character : utf8::characters(from)) {
    replacements.try_emplace(character, utf8::front(to));
    to.remove_prefix(utf8::front(to).size());
  }
  std::string result;
  for (const std::string_view character : utf8::characters(text)) {
    const auto found = replacements.find(character);
    result += found == replacements.end() ? character : found->second;
  }
  return result;
}

Value masked(const Invocation& call) {
  if (is_null(call[0])) return {};
  std::array<Value, 4> masks{"X", "x", "n", Value()};
  std::ranges::copy(call.values.subspan(1), masks.begin());
  for (const Value& mask : masks) {
    if (!is_null(mask) && utf8::length(std::get<std::string>(mask)) != 1)
      fail_evaluation("DATATYPE_MISMATCH", "a mask is not one character");
  }
  constexpr std::array kMasked{UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LL, UTF8PROC_CATEGORY_ND};
  std::string result;
  for (const char32_t point : utf8::decode(call.text(0))) {
    if (point > 0xFFFF) throw Unmatched("the mask of a character that Java keeps as two");
    const Value& mask = masks.at(std::ranges::find(kMasked, utf8proc_category(point)) - kMasked.begin());
    result += is_null(mask) ? utf8::encode({&point, 1}) : std::get<std::string>(mask);
  }
  return result;
}

std::int64_t first_code_point(std::string_view text) { return text.empty() ? 0 : utf8::decode(utf8::front(text))[0]; }

std::string latin_character(std::int64_t code) {
  return code < 0 ? "" : utf8::encode(std::u32string(1, static_cast<char32_t>(code % 256)));
}

Value chosen_text(const Invocation& call) {
  if (is_null(call[0])) return {};
  if (call.whole(0) >= 1 && call.whole(0) < std::ssize(call.values)) return call[call.whole(0)];
  return fault(call.ansi, "INVALID_ARRAY_INDEX", "elt() has no choice " + std::to_string(call.whole(0)));
}

std::string soundex_code(std::string_view text) {
  constexpr std::string_view kSounds = "0123012-02245501262301-202";  // of A to Z; H and W part nothing
  const auto sound = [&](char c) { return c >= 'A' && c <= 'Z' ? kSounds[c - 'A'] : '0'; };
  const std::string letters = upper(text);
  if (letters.empty() || letters[0] < 'A' || letters[0] > 'Z') return std::string(text);
  std::string code(1, letters[0]);
  char last = sound(letters[0]);
  for (const char letter : letters.substr(1)) {
    if (sound(letter) == '-') continue;
    if (sound(letter) != '0' && sound(letter) != last) code += sound(letter);
    last = sound(letter);
  }
  code.resize(4, '0');
  return code;
}

Value passes_luhn_check(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return truth(false);
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int weighted = (digits[digits.size() - 1 - i] - '0') * (i % 2 == 1 ? 2 : 1);
    sum += weighted / 10 + weighted % 10;
  }
  return truth(sum % 10 == 0);
}

constexpr Function builds_text(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).costs(Effort::Text);
}

constexpr std::string_view kPadding = "string, int, string? -> string | binary, int, binary? -> binary";

constexpr std::array kStringEntries{
    scalar("length len char_length character_length", "string -> int | binary -> int",
           [](const Invocation& call) -> Value { return unit_count(call, 0); }),
    scalar("octet_length", "string -> int | binary -> int",
           [](const Invocation& call) -> Value { return count_of(call.text(0)); }),
    scalar("bit_length", "string -> int | binary -> int",
           [](const Invocation& call) -> Value { return 8 * count_of(call.text(0)); }),
    scalar("ascii", "string -> int", plain<first_code_point>),
    builds_text("chr char", "bigint -> string", plain<latin_character>),
    builds_text("substring substr", "string, int, int? -> string | binary, int, int? -> binary", substring),
    builds_text("left", "string, int -> string | binary, int -> binary", left_part),
    builds_text("right", "string, int -> string", right_part).hides_null_rule(),
    builds_text("overlay", "string, string, int, int? -> string | binary, binary, int, int? -> binary", overlaid),
    builds_text("lpad", kPadding, padded<true>),
    builds_text("rpad", kPadding, padded<false>),
    builds_text("trim", "string, string? -> string", trimmed<Ends::Both>).hides_null_rule(),
    builds_text("ltrim", "string, string? -> string", trimmed<Ends::Left>).hides_null_rule(),
    builds_text("rtrim", "string, string? -> string", trimmed<Ends::Right>).hides_null_rule(),
    builds_text(
        "btrim", "string, string? -> string",
        [](const Invocation& call) -> Value { return trimmed_of(call.text(0), text_or(call, 1, " "), Ends::Both); })
        .hides_null_rule(),
    builds_text("upper ucase", "string -> string", plain<utf8::upper_case>),
    builds_text("lower lcase", "string -> string", plain<utf8::lower_case>),
    builds_text("initcap", "string -> string", plain<capitalised>),
    builds_text("repeat", "string, int -> string", plain<repeated>),
    builds_text("space", "int -> string", [](const Invocation& call) -> Value { return repeated(" ", call.whole(0)); }),
    builds_text("reverse", "string -> string | array<T> -> array<T>", reversed).one_to_one(),
    builds_text("concat ||", "string... -> string | binary... -> binary | array<T>... -> array<T>", concatenated)
        .hides_null_rule()
        .one_to_one()
        .known_as(Op::Concat),
    builds_text("concat_ws", "string, any... -> string", joined_arguments)
        .typed_by(type_separated)
        .sees_nulls()
        .one_to_one(),
    builds_text("array_join", "array<string>, string, string? -> string", joined_array).hides_null_rule().one_to_one(),
    aggregate("listagg string_agg", "string, string?, any... -> string | binary, binary?, any... -> binary",
              joined_group)
        .sees_nulls()
        .keeps({AggregateState::Holds::EveryValue}),
    builds_text("translate", "string, string, string -> string", plain<translated>),
    builds_text("mask", "string, string?, string?, string?, string? -> string", masked)
        .sees_nulls()
        .takes("str upperChar=X lowerChar=x digitChar=n otherChar"),
    scalar("elt", "int, string, string... -> string | int, binary, binary... -> binary", chosen_text).sees_nulls(),
    builds_text("soundex", "string -> string", plain<soundex_code>),
    builds_text("luhn_check", "string -> boolean", plain<passes_luhn_check>),
    scalar("sentences", "string, string?, string? -> array<array<string>>").sees_nulls().costs(Effort::Parse),
    scalar("collate", "string, string -> string").hides_null_rule(),
    scalar("collation", "string -> string").sees_nulls(),
};

}  // namespace

std::span<const Function> strings() { return kStringEntries; }

}  // namespace joinsim::entries
