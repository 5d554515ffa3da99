#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "data/stored_table.h"
#include "scenario/scenario.h"

namespace joinsim::measure {

using namespace data;

/// The rows of a table that has `data` or `path`, and what has been measured of them.
class Measured {
 public:
  explicit Measured(const StoredTable& table);

  /// The figures that `measure` gives, which it is asked for only once. `other` is a table that they also depend on.
  std::vector<double> remembered(const std::string& question, const std::function<std::vector<double>()>& measure,
                                 const std::shared_ptr<const Measured>& other = nullptr) const;

  Table rows;
  std::vector<scenario::Column> columns;  // with those that only a CSV header names

 private:
  using Answers = std::map<std::string, std::vector<double>>;

  mutable std::mutex mutex_;
  mutable std::map<std::weak_ptr<const Measured>, Answers, std::owner_less<>> answers_;  // by the other table
};

/// Of a table that has been measured.
inline const Table& real_rows(const scenario::Table& table) { return table.measured->rows; }

}  // namespace joinsim::measure
