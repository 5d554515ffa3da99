#pragma once

#include "profile/distribution.h"

namespace joinsim::profile {

/// Arrays, maps or structs, of which `count` are different. Each is made up from draws of its parts.
Distribution collections_of(const DataType& type, Contents contents, double count);

/// `count` values of any type, of which nothing else is known.
Distribution unknown_values(const DataType& type, double count);

/// The length and the parts of values that are only listed or drawn.
Contents contents_of(const Distribution& values);

}  // namespace joinsim::profile
