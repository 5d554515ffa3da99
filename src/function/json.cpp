#include "function/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "core/value.h"
#include "function/unmatched.h"

namespace joinsim {
namespace {

using Form = JsonValue::Form;

/// Builds the value from the events of nlohmann's parser.
class JsonBuilder {
 public:
  explicit JsonBuilder(bool is_strict) : is_strict_(is_strict) {}

  bool null() { return add(Form::Null, "null"); }
  bool boolean(bool holds) { return add(Form::Literal, holds ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return add(Form::Literal, std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) { return add(Form::Literal, std::to_string(number)); }
  bool number_float(double /*number*/, const std::string& text) { return add(Form::Literal, text); }
  bool string(std::string& text) { return add(Form::String, std::move(text)); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& name) {
    name_ = std::move(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Form::Object); }
  bool start_array(std::size_t /*size*/) { return open(Form::Array); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_[open_.size() - 2].parts.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }
  bool parse_error(std::size_t /*at*/, const std::string& token, const nlohmann::json::exception& error) {
    // Spark takes single quotes, control characters, half a surrogate pair and numbers of any size.
    constexpr int kNumberOverflow = 406;
    if (error.id == kNumberOverflow || (token.ends_with('\'') && !is_strict_) ||
        std::string_view(error.what()).find("U+") != std::string_view::npos ||
        std::string_view(error.what()).find("UTF-8") != std::string_view::npos)
      throw Unmatched("JSON that has " + quote_string(token));
    return false;
  }

  JsonValue result() && { return std::move(open_[0].parts.at(0)); }

 private:
  bool add(Form form, std::string text) {
    open_.back().parts.push_back({form, std::move(text), std::exchange(name_, "")});
    return true;
  }

  bool open(Form form) {
    constexpr std::size_t kDeepest = 200;
    if (open_.size() > kDeepest) throw Unmatched("JSON that nests more than 200 deep");
    open_.push_back({form, "", std::exchange(name_, "")});
    return true;
  }

  bool is_strict_;
  std::vector<JsonValue> open_{1};
  std::string name_;
};

std::string quoted_json(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t", kLetters = "\"\\bfnrt";
  std::string quoted = "\"";
  for (const char c : text) {
    if (const std::size_t at = kEscaped.find(c); at != std::string_view::npos) {
      quoted += {'\\', kLetters[at]};
    } else {
      quoted += c >= 0 && c < ' ' ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return quoted + '"';
}

}  // namespace

std::optional<JsonValue> JsonValue::read(std::string_view text, bool is_strict) {
  JsonBuilder builder(is_strict);
  if (!nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, false)) return std::nullopt;
  JsonValue value = std::move(builder).result();
  // Spark's parser wants a space between a number that stands alone and whatever follows it.
  const std::string_view word = trim(text).substr(0, trim(text).find_first_of(" \t\r\n"));
  const bool is_bare = value.form == Form::Literal || value.form == Form::Null;
  return is_bare && !nlohmann::json::accept(word) ? std::nullopt : std::optional(std::move(value));
}

std::string JsonValue::written(bool keeps_digits) const {
  if (is_number() && !is_whole_number() && !keeps_digits)
    return format_value(std::strtod(text.c_str(), nullptr), kDouble);
  if (form != Form::Array && form != Form::Object) return form == Form::String ? quoted_json(text) : text;
  const std::string inside = joined(parts, ",", [&](const JsonValue& part) {
    return (form == Form::Object ? quoted_json(part.name) + ":" : "") + part.written(keeps_digits);
  });
  return form == Form::Array ? "[" + inside + "]" : "{" + inside + "}";
}

}  // namespace joinsim
