#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/limits.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

constexpr double kLargestNumber = 1e300;

/// `min` or `max`, on the column's number line.
double read_bound(const Field& field, DataType type) {
  return type.is_temporal() ? to_number(field.value(type), type) : field.number(-kLargestNumber, kLargestNumber);
}

/// A step or an offset. For timestamps it may be a time such as "1h".
double read_distance(const Field& field, DataType type) {
  if (type.kind == Kind::Timestamp && field.is_text()) return field.duration().value;
  const double distance = field.number(-kLargestNumber, kLargestNumber);
  if (is_discrete(type) && distance != std::trunc(distance)) {
    field.fail(fmt::format("a column of type {} moves in whole steps", to_string(type)));
  }
  return distance;
}

/// A column that follows another takes its type, unless it has its own.
DataType read_type(const Field& field, const Field& columns) {
  std::optional<Field> at = field;
  for (int hops = 0; at && hops < kMaxAfterChain; ++hops) {
    if (at->is_text()) return at->type();
    if (const auto type = at->get("type")) return type->type();
    const auto after = at->get("after");
    if (!after) return at->get("width") ? kString : kLong;
    at.reset();
    for (const Field& other : columns.members()) {
      if (same_name(other.key(), after->name())) at = other;
    }
  }
  return kLong;
}

bool is_storable(const DataType& type) {
  return type != kBinary && type.kind != Kind::Null && !type.is_interval() &&
         std::ranges::all_of(type.fields(), is_storable, &StructField::type);
}

void read_after(const Field& field, Column& column) {
  if (column.type.is_string()) field.fail("a string cannot follow another column", "Use a number, date or timestamp");
  column.pattern = Pattern::After;
  column.after = field.need("after").name();
  const auto by = field.get("by");
  if (!by) return;
  const std::vector<Field> ends = by->items();
  if (ends.empty() || ends.size() > 2) by->fail("it takes one number, or the lowest and highest", "Write 7 or [1, 30]");
  column.by_min = read_distance(ends.front(), column.type);
  column.by_max = read_distance(ends.back(), column.type);
  if (column.by_min > column.by_max) by->fail("the lowest is above the highest", "Swap them");
}

/// `distinct` values spread up to `max`, or every value up to it.
void read_max(const Field& field, const Field& max, Column& column) {
  column.max = read_bound(max, column.type);
  const double span = column.max - column.min;
  if (span < 0) max.fail("it is below `min`", column.min_given ? "Swap them" : "Give `min` too");
  if (column.pattern == Pattern::Continuous) return;
  if (!field.get("distinct")) {
    column.distinct = std::floor(span / column.step) + 1;
  } else if (column.distinct > 1) {
    const double gap = span / (column.distinct - 1);
    if (field.get("step")) max.fail("`distinct` and `step` already fix it", "Remove one of the three");
    column.step = is_discrete(column.type) ? std::floor(gap) : gap;
    if (column.step == 0) max.fail("fewer than `distinct` values lie between `min` and it", "Lower `distinct`");
  }
}

void read_pattern(const Field& field, Column& column) {
  const auto unique = field.get("unique"), repeat = field.get("repeat"), distinct = field.get("distinct");
  const auto min = field.get("min"), max = field.get("max"), step = field.get("step");
  const bool is_unique = unique && unique->flag();
  if (is_unique) field.exclude("unique", {"repeat", "distinct", "zipf", "max", "after"});
  field.exclude("repeat", {"distinct", "zipf", "max"});
  field.exclude("after", {"repeat", "distinct", "zipf", "min", "max", "step"});
  if (field.get("after") || field.get("by")) {
    read_after(field, column);
    column.pattern_given = true;
    return;
  }
  if (is_unique || repeat) {
    set_pattern(column, Pattern::Sequence);
    if (repeat) column.repeat = repeat->count(1, kMaxRows);
  } else if (distinct) {
    set_pattern(column, Pattern::Drawn);
    column.distinct = distinct->count(1, kMaxRows);
  } else if (column.type.is_bytes() && column.width > 0 && !min && !max && column.zipf == 0) {
    column.pattern = Pattern::RandomText;
  } else if (column.zipf > 0 || step) {
    set_pattern(column, Pattern::Drawn);
  }
  column.min_given = min.has_value();
  if (min) move_range(column, read_bound(*min, column.type));
  if (step) column.step = read_distance(*step, column.type);
  if (step && column.step <= 0) step->fail("it must be above 0");
  if (max) read_max(field, *max, column);
  column.pattern_given = is_unique || repeat || distinct || max || column.pattern == Pattern::RandomText ||
                         (min && column.pattern == Pattern::Continuous);
}

void read_values(const Field& values, Column& column) {
  std::set<std::string> seen;
  column.values.clear();
  column.value_rows.clear();
  for (const Field& entry : values.members()) {
    auto value = parse_value(entry.key(), column.type);
    if (!value) {
      entry.fail(fmt::format("'{}' is not a value of type {}", entry.key(), to_string(column.type)),
                 same_name(entry.key(), "null") ? "Give NULL's share as `nulls`" : "Add \"type\": \"string\" for text");
    }
    if (!seen.insert(format_value(*value, column.type)).second) entry.fail("this value is repeated", "Keep one");
    const Portion portion = entry.portion();
    column.values.emplace_back(std::move(*value), portion.share);
    column.value_rows.push_back(portion.rows);
  }
}

void read_description(const Field& field, Column& column) {
  if (const auto width = field.get("width")) {
    if (!column.type.is_bytes()) width->fail("only a string has a width", "Remove it, or make the type string");
    const Bytes bytes = width->size();
    if (bytes < Bytes(1) || bytes > Bytes(kMaxWidth)) width->fail(fmt::format("it must be from 1 to {}", kMaxWidth));
    column.width = static_cast<int>(std::lround(bytes.value));
  }
  read_skew(field, column);
  read_pattern(field, column);
}

void read_keys(const Field& field, Column& column);

/// A part has its type from the whole, and no rows of its own to count or to follow.
void check_part(const Field& field, Column& part) {
  if (part.type.is_bytes() && part.width == 0) part.width = kUsualWidth;
  if (part.null_rows > 0 || std::ranges::any_of(part.value_rows, [](double rows) { return rows > 0; }))
    field.fail("the parts of a column are not counted in rows", "Write a share");
}

/// `fields` passes over an array, to its structs.
void read_parts(const Field& fields, Column& column) {
  const bool has_structs = column.type.kind == Kind::Array && column.type.part(0).kind == Kind::Struct;
  Column& whole = has_structs ? column.parts[0] : column;
  for (const Field& field : fields.members()) {
    const auto position = whole.type.position_of(field.key());
    if (!position) fields.fail(fmt::format("{} has no field '{}'", to_string(whole.type), field.key()));
    for (const char* key : {"type", "after", "by", "grows"}) {
      if (field.get(key)) field.fail(fmt::format("a field takes no `{}`", key), "Remove it");
    }
    Column& part = whole.parts[*position] = plain_column(whole.parts[*position].name, whole.type.part(*position));
    read_keys(field, part);
    check_part(field, part);
  }
}

void read_keys(const Field& field, Column& column) {
  field.allow_keys({"type", "unique", "step", "repeat", "distinct", "min", "max", "zipf", "values", "nulls", "after",
                    "by", "width", "length", "grows", "fields"});
  if (const auto grows = field.get("grows")) column.grows = grows->flag();
  column.described = field.members().size() > (column.type_given ? 1U : 0U) + (column.grows ? 1U : 0U);
  if (const auto length = field.get("length")) {
    if (column.type.kind != Kind::Array && column.type.kind != Kind::Map)
      length->fail("only an array or a map has a length", "A string has a `width`");
    column.length = length->number(0, kMaxLength);
    column.length_given = true;
  }
  const auto fields = field.get("fields");
  const bool is_plain_array = column.type.kind == Kind::Array && !column.type.part(0).is_nested();
  if (fields && (is_plain_array || !column.type.is_nested()))
    fields->fail("only a struct, a map or an array of nested values has fields", "Give the column such a `type`");
  if (!column.type.is_nested()) {
    read_description(field, column);
  } else if (is_plain_array) {
    for (const char* key : {"after", "by"}) {
      if (field.get(key)) field.fail(fmt::format("an array takes no `{}`", key), "Remove it");
    }
    Column& element = column.parts[0] = plain_column("element", column.type.part(0));
    read_description(field, element);
    element.described = field.get("width").has_value();
    check_part(field, element);
  } else {
    field.allow_keys({"type", "length", "nulls", "fields"});
    read_skew(field, column);
    if (fields) read_parts(*fields, column);
  }
}

}  // namespace

void read_skew(const Field& field, Column& column) {
  if (const auto zipf = field.get("zipf")) column.zipf = zipf->number(0, 20);
  if (const auto nulls = field.get("nulls")) {
    const Portion portion = nulls->portion();
    column.nulls = portion.share;
    column.null_rows = portion.rows;
    column.nulls_given = true;
  }
  if (const auto values = field.get("values")) read_values(*values, column);
  check_shares(column, field.place());
}

Column read_column(const Field& field, const Field& columns, const TimeZone& zone, bool is_measured) {
  const DataType type = in_zone(read_type(field, columns), zone);
  if (!is_storable(type) && !is_measured)
    field.fail("joinsim cannot describe a column of type " + to_string(type),
               "Describe a binary column as a string of its width, and an interval as a bigint");
  Column column = plain_column(field.key(), type);
  column.is_listed = true;
  column.type_given = field.is_text() || field.get("type");
  if (!field.is_text()) read_keys(field, column);
  return column;
}

}  // namespace joinsim::scenario
