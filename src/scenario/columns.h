#pragma once

#include <string>

#include "scenario/scenario.h"

// What reading and completing a scenario both know about columns.
namespace joinsim::scenario {

inline constexpr int kUsualWidth = 12;
inline constexpr double kUsualLength = 5;  // of an array or a map
inline constexpr Bytes kUsualFileSize = 128 * MiB;
inline constexpr int kMaxAfterChain = 16;

/// Whether its values are whole numbers on its number line.
bool is_discrete(DataType type);

/// Its values lie from minus this up to just below it. Infinite for strings and floating-point numbers.
double type_limit(DataType type);

/// A column of which only the type is known, with that type's usual distribution.
Column plain_column(std::string name, DataType type);

/// Makes it a Sequence or Drawn, from the first value that these have by default unless `min` was given.
void set_pattern(Column& column, Pattern pattern);

/// Starts the range at `min`, and keeps `max` if that still lies above.
void move_range(Column& column, double min);

/// The last value of a Sequence or Drawn column in a table of `rows`, and how many values it has.
void measure_range(Column& column, double rows);

/// Turns shares that were given as "1000 rows", which count rows before `scale`, into shares.
void resolve_row_shares(const Table& table, Column& column);

void check_shares(const Column& column, const std::string& place);

void add_unnamed_columns(Table& table, int count, int width);

/// "amount", or for a part of a column "lines.element.price".
std::string path_of(const Table& table, const Column& column);

/// "tables.orders.columns.amount", or "tables.orders.columns.lines.fields.price".
std::string key_of(const Table& table, const Column& column);

/// Throws an InputError at `place` that offers the nearest column.
[[noreturn]] void fail_no_column(const Table& table, const std::string& name, const std::string& place);

}  // namespace joinsim::scenario
