#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "scenario/scenario.h"

namespace joinsim::measure {

/// What is known of a table from its real rows, or from the measurements that `describe` saved. A column is measured
/// when it is first asked for. It may be called from several threads.
class MeasuredTable {
 public:
  virtual ~MeasuredTable() = default;

  /// Its amounts, its storage, and its columns' names, types and bytes.
  [[nodiscard]] virtual const scenario::Table& outline() const = 0;
  /// The outline's columns at these places, which come in order.
  [[nodiscard]] virtual std::vector<scenario::Column> columns(std::span<const std::size_t> places) const = 0;

  /// The figures that `measure` gives, which it is asked for only once. `other` is a table that they also depend on.
  std::vector<double> remembered(const std::string& question, const std::function<std::vector<double>()>& measure,
                                 const std::shared_ptr<const MeasuredTable>& other = nullptr) const;

 private:
  using Answers = std::map<std::string, std::vector<double>>;

  mutable std::mutex mutex_;
  mutable std::map<std::weak_ptr<const MeasuredTable>, Answers, std::owner_less<>> answers_;  // by the other table
};

}  // namespace joinsim::measure
