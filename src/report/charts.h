#pragma once

#include <string>
#include <vector>

#include "advise/answers.h"
#include "report/page.h"

// Each of these has a bounded number of shapes, however many tasks or partitions it stands for.
namespace joinsim::report {

/// A named band for each stage, whose height is the slots at work.
Figure stages_figure(const sim::Prediction& prediction);

/// Tasks on each executor's slots, painted by what they mostly do or wait for.
Figure timeline_figure(const sim::Prediction& prediction);

/// A bar for each size, on an axis that reaches `top`. Those far above the median stand out.
Drawing sizes_drawing(const std::vector<Bytes>& sizes, Bytes top, double height);
Bytes median_of(std::vector<Bytes> sizes);

/// `whose` completes the caption: "written by stage 2".
Figure partitions_figure(const std::string& whose, const std::vector<Bytes>& sizes);

/// Time along the axis with the most values, one curve for each setting of the others.
Figure sweep_figure(const advise::Sweep& sweep);

/// Cost against time. `curve` has its fastest first.
Figure cost_figure(const std::vector<advise::SizeOption>& curve);

}  // namespace joinsim::report
