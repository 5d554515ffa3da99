#pragma once

#include "scenario/field.h"
#include "scenario/scenario.h"

// The parts of Document::load().
namespace joinsim::scenario {

Scenario read_scenario(const Field& root, const Location& directory);

void check_format_version(const Field& root);

/// `spark` and `conf`, with their warnings and assumptions.
void read_conf(const Field& root, Scenario& scenario);

/// Checks the conf and notes what it leaves to defaults, once the cluster has had its say in it.
void settle_conf(Scenario& scenario);

/// After the conf, the query and the functions, which decide the defaults and which of them matter.
void read_cluster(const Field& root, Scenario& scenario);

std::vector<Table> read_tables(const Field& tables, const Location& directory, const TimeZone& zone);

/// `columns` is the object that holds it. A measured table's column may be of any type.
Column read_column(const Field& field, const Field& columns, const TimeZone& zone, bool is_measured);

/// `nulls`, `values` and `zipf`, from a column or a reference.
void read_skew(const Field& field, Column& column);

}  // namespace joinsim::scenario
