#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "scenario/field.h"
#include "scenario/include.h"
#include "scenario/scenario.h"

namespace joinsim::scenario {

/// A scenario as JSON, which is the form that options, variants and advice edit. Edits return a new document.
/// The files that it includes are merged in as it is made, so nothing later reads them again.
/// Bad input throws an InputError without the file's name, which the caller adds.
class Document {
 public:
  /// Relative paths in it start from `directory`.
  static Document parse(std::string_view text, Location directory = {});
  explicit Document(nlohmann::ordered_json json, Location directory = {});

  /// A key that starts with "spark." is a setting; any other is a path such as "tables.orders.size". The value is JSON
  /// if it reads as JSON, and otherwise text; null removes the key. Overriding one of a table's `rows` and `size`
  /// scales the other. Setting `include` lays further files over the document.
  [[nodiscard]] Document with(const std::string& key, const std::string& value) const;

  /// The same document with other JSON, which is an edit of its own.
  [[nodiscard]] Document with_json(nlohmann::ordered_json json) const;

  /// The same document with this laid over it, as a variant is.
  [[nodiscard]] Document with_patch(nlohmann::ordered_json patch) const;

  [[nodiscard]] std::vector<std::string> variant_names() const;
  /// That variant, after those that it extends, as a document with no variants.
  [[nodiscard]] Document variant(const std::string& name) const;

  /// The files that it or any of its variants names.
  [[nodiscard]] std::vector<Location> named_files() const;

  /// Checked and typed, but not yet complete: see complete.h.
  [[nodiscard]] Scenario load() const;

  /// What the reader takes the value at this path for. Nothing if it is no quantity, or if reading fails before it.
  [[nodiscard]] std::optional<Unit> unit_of(const std::string& path) const;

  [[nodiscard]] const nlohmann::ordered_json& json() const { return *json_; }
  [[nodiscard]] const Location& directory() const { return directory_; }

 private:
  /// With the files that `patch` includes laid over it, and then `patch`. `place` is the patch's key.
  [[nodiscard]] Document patched(nlohmann::ordered_json patch, const std::string& place) const;
  /// The error, inside the included file that is to blame for it if there is one.
  [[nodiscard]] InputError blamed(const InputError& error) const;

  std::shared_ptr<const nlohmann::ordered_json> json_;
  Location directory_;
  std::vector<Part> parts_;             // that are merged in
  std::set<std::string> stated_files_;  // measured tables whose `files` an edit gave
};

}  // namespace joinsim::scenario
