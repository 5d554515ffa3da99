#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/field.h"
#include "scenario/scenario.h"

namespace joinsim::scenario {

/// A scenario as JSON, which is the form that options, variants and advice edit. Edits return a new document.
/// Bad input throws an InputError without the file's name, which the caller adds.
class Document {
 public:
  /// Relative paths in it start from `directory`.
  static Document parse(std::string_view text, Location directory = {});
  explicit Document(nlohmann::ordered_json json, Location directory = {});

  /// A key that starts with "spark." is a setting; any other is a path such as "tables.orders.size". The value is JSON
  /// if it reads as JSON, and otherwise text; null removes the key. Overriding one of a table's `rows` and `size`
  /// scales the other.
  [[nodiscard]] Document with(const std::string& key, const std::string& value) const;

  [[nodiscard]] std::vector<std::string> variant_names() const;
  /// That variant, after those that it extends, as a document with no variants.
  [[nodiscard]] Document variant(const std::string& name) const;

  /// The query and table files that it or any of its variants names.
  [[nodiscard]] std::vector<Location> named_files() const;

  /// Checked and typed, but not yet complete: see complete.h.
  [[nodiscard]] Scenario load() const;

  /// What the reader takes the value at this path for. Nothing if it is no quantity, or if reading fails before it.
  [[nodiscard]] std::optional<Unit> unit_of(const std::string& path) const;

  [[nodiscard]] const nlohmann::ordered_json& json() const { return *json_; }
  [[nodiscard]] const Location& directory() const { return directory_; }

 private:
  std::shared_ptr<const nlohmann::ordered_json> json_;
  Location directory_;
};

}  // namespace joinsim::scenario
