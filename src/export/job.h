#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/node.h"
#include "scenario/scenario.h"

namespace joinsim::exporting {

struct Job {
  std::string script;                       // one PySpark file that needs no other
  std::vector<std::string> submit_options;  // the settings that only spark-submit can apply
  std::vector<std::string> warnings;        // what the job cannot reproduce
};

/// The scenario must be complete, with the rows of its CSV files in `data`. `analyzed` is its query.
Job spark_job(const scenario::Scenario& scenario, const NodePtr& analyzed);

/// Whether it is a job's script, which nobody has edited.
bool is_as_exported(std::string_view script);

}  // namespace joinsim::exporting
