#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/scenario.h"

namespace joinsim::scenario {

/// A scenario as JSON, which is the form that options, variants and advice edit. Edits return a new document.
/// Bad input throws an InputError without the file's name, which the caller adds.
class Document {
 public:
  /// Relative paths in it start from `directory`.
  static Document parse(std::string_view text, std::filesystem::path directory = {});
  explicit Document(nlohmann::ordered_json json, std::filesystem::path directory = {});

  /// A key that starts with "spark." is a setting; any other is a path such as "tables.orders.size". The value is JSON
  /// if it reads as JSON, and otherwise text; null removes the key. Overriding one of a table's `rows` and `size`
  /// scales the other.
  [[nodiscard]] Document with(const std::string& key, const std::string& value) const;

  [[nodiscard]] std::vector<std::string> variant_names() const;
  /// That variant, after those that it extends, as a document with no variants.
  [[nodiscard]] Document variant(const std::string& name) const;

  /// Checked and typed, but not yet complete: see complete.h.
  [[nodiscard]] Scenario load() const;

  [[nodiscard]] const nlohmann::ordered_json& json() const { return *json_; }
  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }

 private:
  std::shared_ptr<const nlohmann::ordered_json> json_;
  std::filesystem::path directory_;
};

}  // namespace joinsim::scenario
