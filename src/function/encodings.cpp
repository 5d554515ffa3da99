#include "function/encodings.h"

#include <fmt/format.h>
#include <mbedtls/base64.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/utf8.h"

// Functions that write bytes and numbers in other alphabets, and read them back.
namespace joinsim::entries {
namespace {

Value in_hex(const Invocation& call) {
  return call.types[0].is_bytes() ? hex_digits(call.text(0))
                                  : fmt::format("{:X}", static_cast<std::uint64_t>(call.whole(0)));
}

std::string in_binary_digits(std::int64_t number) { return fmt::format("{:b}", static_cast<std::uint64_t>(number)); }

/// Reads an unsigned long, up to the first character that is no digit. A negative base writes it with a sign.
Value in_other_base(const Invocation& call) {
  const std::int64_t from = call.whole(1), to = call.whole(2);
  std::string_view text = call.text(0);
  text = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  if (from < 2 || from > 36 || std::abs(to) < 2 || std::abs(to) > 36 || text.empty()) return {};
  bool is_negative = text.starts_with('-');
  std::uint64_t number = 0;
  if (std::from_chars(text.data() + (is_negative ? 1 : 0), text.data() + text.size(), number, static_cast<int>(from))
          .ec == std::errc::result_out_of_range) {
    fault(call.ansi, "ARITHMETIC_OVERFLOW", quote_string(text) + " does not fit 64 bits");
    number = UINT64_MAX;
  }
  if (to > 0 && is_negative) number = number > INT64_MAX ? UINT64_MAX : -number;
  if (to < 0 && number > INT64_MAX) {
    number = -number;
    is_negative = true;
  }
  std::array<char, 64> digits{};
  char* const end =
      std::to_chars(digits.data(), digits.data() + digits.size(), number, static_cast<int>(std::abs(to))).ptr;
  return (is_negative && to < 0 ? "-" : "") + upper({digits.data(), end});
}

/// Runs one of Mbed TLS's two converters. Nothing if it refuses the input.
std::optional<std::string> through_base64(decltype(mbedtls_base64_encode)* convert, std::string_view input) {
  std::string output(input.size() * 2 + 8, '\0');
  std::size_t size = 0;
  if (convert(reinterpret_cast<unsigned char*>(output.data()), output.size(), &size,
              reinterpret_cast<const unsigned char*>(input.data()), input.size()) != 0)
    return std::nullopt;
  return output.substr(0, size);
}

/// In lines of 76 characters, as in mail.
std::string in_base64(std::string_view bytes) {
  constexpr std::size_t kBytesInLine = 57;
  check_value_size(bytes.size());
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += kBytesInLine)
    text += (at > 0 ? "\r\n" : "") + through_base64(mbedtls_base64_encode, bytes.substr(at, kBytesInLine)).value();
  return text;
}

/// Java skips whatever is not of the alphabet, and needs no padding.
std::string from_base64(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](unsigned char c) { return std::isalnum(c) == 0 && c != '+' && c != '/' && c != '='; });
  if (digits.find('=') == std::string::npos) digits.append((4 - digits.size() % 4) % 4, '=');
  const auto bytes = digits.size() % 4 == 0 ? through_base64(mbedtls_base64_decode, digits) : std::nullopt;
  return bytes ? *bytes : throw Unmatched("the faulty Base64 " + quote_string(text));
}

/// Valid text has the same bytes in UTF-8, and plain ASCII has in two more character sets.
Value recoded(const Invocation& call) {
  const std::string name = upper(call.text(1));
  if (name != "UTF-8" && !((name == "US-ASCII" || name == "ISO-8859-1") && utf8::is_ascii(call.text(0))))
    throw Unmatched("text in the character set " + quote_string(name));
  utf8::require_valid(call.text(0));
  return call[0];
}

/// With more than two arguments, decode() chooses: a value, then pairs of a match and a result, then a default.
void type_decode(std::span<const Operand> operands, Typing& typing, bool ansi) {
  if (operands.size() == 2) return;
  std::vector<std::size_t> matches{0}, results;
  for (std::size_t i = 1; i < operands.size(); ++i)
    (i % 2 == 0 || i + 1 == operands.size() ? results : matches).push_back(i);
  unify(operands, matches, common_type, typing, ansi);
  typing.result = unify(operands, results, wider_type, typing, ansi);
}

Value decoded_or_chosen(const Invocation& call) {
  if (call.size() == 2) return is_null(call[0]) || is_null(call[1]) ? Value() : recoded(call);
  for (std::size_t i = 1; i + 1 < call.size(); i += 2) {
    if (same_value(call[0], call[i])) return call[i + 1];
  }
  return call.size() % 2 == 0 ? call.values.back() : Value();
}

Value as_binary(const Invocation& call) {
  const std::string format = lower(text_or(call, 1, "hex"));
  if (format == "utf-8" || format == "utf8") return call[0];
  if (format == "base64") {
    const std::string bytes = from_base64(call.text(0));
    return in_base64(bytes) == call.text(0) ? bytes : throw Unmatched("the loose Base64 " + quote_string(call.text(0)));
  }
  Value bytes = format == "hex" ? from_hex(call.text(0)) : Value();
  if (is_null(bytes))
    fail_evaluation("CONVERSION_INVALID_INPUT", quote_string(call.text(0)) + " is not " + quote_string(format));
  return bytes;
}

Value validated(const Invocation& call) {
  if (!utf8::is_valid(call.text(0))) fail_evaluation("INVALID_UTF8_STRING", "a text is not valid UTF-8");
  return call[0];
}

constexpr Function encoding(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).costs(Effort::Text);
}

constexpr std::array kEncodingEntries{
    encoding("hex", "string -> string | bigint -> string | binary -> string | number -> string", in_hex)
        .typed_by([](std::span<const Operand>, Typing& typing, bool) {
          if (typing.operands[0].is_numeric()) typing.operands[0] = kLong;
        })
        .one_to_one(),
    encoding("unhex", "string -> binary", plain<from_hex>),
    encoding("bin", "bigint -> string", plain<in_binary_digits>).one_to_one(),
    encoding("conv", "string, int, int -> string", in_other_base),
    encoding("base64", "string -> string | binary -> string", plain<in_base64>).one_to_one(),
    encoding("unbase64", "string -> binary", plain<from_base64>),
    encoding("encode", "string, string -> binary", recoded).one_to_one(),
    encoding("decode", "binary, string -> string | any, any, any, any...", decoded_or_chosen)
        .typed_by(type_decode)
        .sees_nulls(),
    encoding("to_binary", "string, string? -> binary", as_binary),
    encoding("try_to_binary", "string, string? -> binary", or_null<as_binary>),
    scalar("is_valid_utf8", "string -> boolean",
           [](const Invocation& call) { return truth(utf8::is_valid(call.text(0))); }),
    scalar("validate_utf8", "string -> string", validated).one_to_one(),
    scalar("try_validate_utf8", "string -> string", or_null<validated>),
    scalar("make_valid_utf8", "string -> string"),
};

}  // namespace

std::string hex_digits(std::string_view bytes, std::string_view alphabet) {
  check_value_size(2 * bytes.size());
  std::string digits;
  for (const unsigned char byte : bytes) digits += {alphabet[byte / 16], alphabet[byte % 16]};
  return digits;
}

Value from_hex(std::string_view digits) {
  std::string bytes;
  for (std::size_t size = 2 - digits.size() % 2; !digits.empty(); digits.remove_prefix(std::exchange(size, 2))) {
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), digits.data() + size, byte, 16).ptr != digits.data() + size) return {};
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::span<const Function> encodings() { return kEncodingEntries; }

}  // namespace joinsim::entries
