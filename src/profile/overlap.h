#pragma once

#include "profile/relation.h"

// What happens when the values of one column meet those of another.
namespace joinsim::profile {

/// Each row of `own` weighted by the rows of `other` that have its value. Not tidied: tidy() gives the mean per row.
Distribution paired(const Distribution& own, double own_rows, const Distribution& other, double other_rows,
                    bool nulls_match);

/// How the other keys of a join pick among the rows that share a value.
enum class Pairing {
  ByChance,
  OneOfEach,    // those rows hold each value of the other keys once, as copies for salts do
  ByReference,  // the row was drawn from one of them
};

/// How a value of the other side is found.
struct Partners {
  const Distribution& values;
  double rows = 0;
  double pass_rate = 1;  // the share of those rows that meet the join's other conditions
  Pairing pairing = Pairing::ByChance;
  bool nulls_match = false;
};

/// The rows of `own` that have a partner, or that have none. Not tidied: tidy() gives their share.
Distribution having_partner(const Distribution& own, const Partners& partners, bool wanted);

/// Makes two columns of a slice equal, and returns the chance that they were.
double equate(Slice& slice, const Attribute& a, const Attribute& b, DataType type, bool nulls_match = false);

/// Makes every column of one variable part of another.
void merge_variables(Slice& slice, int from, int into);

}  // namespace joinsim::profile
