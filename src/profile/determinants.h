#pragma once

#include "profile/relation.h"

// Which columns of a slice fix which others, and so how alike neighbouring rows are.
namespace joinsim::profile {

/// The column whose value fixes this one's: the key of the table that it was read from, or the one column that it is
/// computed from. Null if there is none.
const Column* determinant_of(const Slice& slice, const Column& column);

/// Whether it equals a column by which its table is partitioned, so that all rows of a file agree in it.
bool fills_files(const Slice& slice, const Column& column);

/// How many rows in a row agree in all of `keys`, in the order in which they are stored or were sorted. A cache
/// misses only for the first of them.
double run_length(const Relation& rows, const Attributes& keys);

/// Among how many of the `tasks` that read a table the rows of one group can lie. A key that a partition column fixes,
/// as a day does its month, keeps a group to the tasks that read its partitions.
double tasks_of_one_group(const Relation& rows, const Attributes& keys, double tasks);

}  // namespace joinsim::profile
