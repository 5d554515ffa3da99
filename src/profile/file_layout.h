#pragma once

#include "profile/relation.h"

// Which of a table's files hold given rows. Partitions and clustering keep like rows together, and the other rows lie
// anywhere.
namespace joinsim::profile {

/// Whether the column rises from each row of a file to the next.
bool is_in_file_order(const scenario::Table& table, const scenario::Column& column);

class FileLayout {
 public:
  FileLayout(const scenario::Scenario& scenario, const scenario::Table& table);

  /// The share of the table that lies in files which hold one of `rows`. `columns` have the names of the table's.
  [[nodiscard]] double share_holding(const Relation& rows, const Attributes& columns) const;

  /// The share of each partition that lies in files whose least and greatest values do not rule out the condition.
  [[nodiscard]] double share_not_skipped(const ExprPtr& condition) const;

  /// A column that cuts the table, or each partition, into runs of values.
  struct Cut {
    std::string column;
    DistributionPtr values;
    double cells = 1;
  };

 private:
  double rows_, files_;
  std::vector<std::vector<Cut>> layouts_;          // each way in which the files are known to differ; all of them hold
  std::map<std::string, DistributionPtr> sorted_;  // the columns of those, but for the partitions'
};

}  // namespace joinsim::profile
