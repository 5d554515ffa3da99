#pragma once

#include <vector>

#include "advise/answers.h"
#include "report/page.h"

// Parts of a page that several reports share.
namespace joinsim::report {

/// Where a click on a join leads.
enum class Reasons { Folded, OnThePage, LeftOut };

/// Pictures of the plan before and after AQE, of the timeline, and of the shuffles' partitions.
void add_plan_figures(Page& page, const sim::Prediction& prediction, Reasons reasons = Reasons::Folded);
void add_task_figures(Page& page, const sim::Prediction& prediction);

/// A row for each answer, ranked among those with tables of the same sizes.
Table comparison_table(const advise::Comparison& comparison);

/// Each peak against its limit.
Table limits_table(const sim::Prediction& prediction);

inline constexpr std::string_view kAssumptionsHeading = "Assumed, unless you set these keys";
void add_assumptions(Page& page, const std::vector<scenario::Assumption>& assumptions,
                     const std::vector<advise::Hinge>& hinges = {});

/// The assumptions, why the range is wide, and what is not modelled.
void add_small_print(Page& page, const advise::Answer& answer);

/// One row for each answer.
Sheet answers_sheet(const std::vector<const advise::Answer*>& answers);

std::string page_title(std::string_view command, const std::string& name);

List findings_list(const advise::Answer& answer);

}  // namespace joinsim::report
