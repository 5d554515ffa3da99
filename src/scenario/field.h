#pragma once

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.h"
#include "core/value.h"

namespace joinsim::scenario {

/// A share of a table, or a number of its rows.
struct Portion {
  double share = 0;
  double rows = 0;
};

/// What a key's value measures.
enum class Unit { Count, Number, Share, Size, Rate, Time };

/// Learns the unit of one place, by watching how it is read.
struct UnitProbe {
  std::string place;
  std::optional<Unit> unit;
};

/// A JSON value that knows its place in the scenario. Each reader throws an InputError that names the place.
class Field {
 public:
  explicit Field(const nlohmann::ordered_json& json, std::string place = "", std::string key = "",
                 UnitProbe* probe = nullptr)
      : json_(&json), place_(std::move(place)), key_(std::move(key)), probe_(probe) {}

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_text() const;

  [[noreturn]] void fail(const std::string& problem, const std::string& fix = "") const;

  /// Refuses anything but an object whose keys are among these.
  void allow_keys(std::initializer_list<std::string_view> keys) const;
  /// Refuses an object that has `key` and any of `others`.
  void exclude(std::string_view key, std::initializer_list<std::string_view> others) const;

  /// Nothing if the key is missing or null.
  [[nodiscard]] std::optional<Field> get(std::string_view key) const;
  [[nodiscard]] Field need(std::string_view key) const;
  /// Of an object, without the null ones.
  [[nodiscard]] std::vector<Field> members() const;
  /// The same, where keys are names that must differ by more than case.
  [[nodiscard]] std::vector<Field> named_members(int most) const;
  /// Of an array; any other value is a list of one.
  [[nodiscard]] std::vector<Field> items() const;

  /// Text, or a number or boolean as it would be typed.
  [[nodiscard]] std::string text() const;
  /// The name of a table or column, without stray spaces around it.
  [[nodiscard]] std::string name() const;
  /// A text, or an array of lines.
  [[nodiscard]] std::string lines() const;
  /// One of `choices`, in any case.
  [[nodiscard]] std::string choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double count(double least, double most) const;
  [[nodiscard]] int integer(int least, int most) const;
  [[nodiscard]] Bytes size() const;
  [[nodiscard]] Rate rate() const;
  [[nodiscard]] Seconds duration() const;
  [[nodiscard]] double share() const;
  [[nodiscard]] Portion portion() const;
  [[nodiscard]] DataType type() const;
  [[nodiscard]] Value value(DataType type) const;

 private:
  [[nodiscard]] Value nested_value(const DataType& type) const;
  [[nodiscard]] Field child(const nlohmann::ordered_json& json, std::string_view key) const;
  /// The first reader to say so decides.
  void is_read_as(Unit unit) const;
  [[noreturn]] void fail_as(std::string_view expected, const std::string& fix) const;

  const nlohmann::ordered_json* json_;
  std::string place_, key_;
  UnitProbe* probe_;
};

}  // namespace joinsim::scenario
