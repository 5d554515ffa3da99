// Forms of Arrow arrays that other producers than the Parquet reader give. These need no Arrow library.

#include <cstring>

#include "store/from_arrow.h"
#include "store/stored.h"

namespace joinsim::store {
namespace {

struct Given {
  const char* format;
  std::vector<const void*> buffers;
  std::int64_t length = 0, offset = 0;
  std::vector<Given> parts;
  bool is_coded = false;  // The only part is the dictionary.

  ArrowSchema schema{};
  ArrowArray array{};
  ArrowSchema* part_schema = nullptr;
  ArrowArray* part_array = nullptr;

  void link() {
    for (Given& part : parts) part.link(), part_schema = &part.schema, part_array = &part.array;
    const std::int64_t children = is_coded ? 0 : std::ssize(parts);
    schema = {format, "x", nullptr, 0, children, &part_schema, is_coded ? part_schema : nullptr, [](ArrowSchema*) {}};
    array = {length,
             -1,
             offset,
             std::ssize(buffers),
             children,
             buffers.data(),
             &part_array,
             is_coded ? part_array : nullptr,
             [](ArrowArray*) {}};
  }
};

std::string converted(const Given& column, const char* type) {
  Given batch{"+s", {nullptr}, column.length, 0, {column}};
  batch.link();
  ArrowArrayStream stream{.private_data = &batch};
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return *out = static_cast<Given*>(self->private_data)->schema, 0;
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return *out = static_cast<Given*>(self->private_data)->array, 0;
  };
  data::Column into = data::Column::make(*parse_type(type), column.length, true);
  read_stream(stream, {&into, 1});
  std::string text;
  for (std::size_t row = 0; row < into.size; ++row) text.append(format_value(into.at(row), into.type)).append(";");
  return text;
}

TEST_CASE("an array's offset, NULLs and form are all heeded") {
  const std::uint8_t all_but_third = 0b11111011, bits = 0b1000;
  const std::array<std::int16_t, 4> shorts{1, -2, 3, 4};
  CHECK(converted({"s", {&all_but_third, shorts.data()}, 3, 1}, "decimal(7,2)") == "-2.00;null;4.00;");
  CHECK(converted({"b", {&all_but_third, &bits}, 3, 1}, "boolean") == "false;null;true;");

  const std::array<std::int32_t, 5> starts{0, 1, 3, 3, 12};
  const Given texts{"u", {&all_but_third, starts.data(), "abclong text"}, 3, 1};
  CHECK(converted(texts, "string") == "bc;null;long text;");
  const std::array<std::int8_t, 4> codes{2, 1, 99, 0};
  CHECK(converted({"c", {&all_but_third, codes.data()}, 4, 0, {texts}, true}, "string") == "long text;null;null;bc;");
  CHECK_THROWS_WITH(converted({"c", {nullptr, codes.data()}, 4, 0, {texts}, true}, "string"),
                    doctest::Contains("dictionary"));

  std::array<std::int32_t, 8> views{2, 0, 0, 0, 13, 0, 0, 1};
  std::memcpy(&views[1], "hi", 2);
  CHECK(converted({"vu", {nullptr, views.data(), "-thirteen long", nullptr}, 2}, "string") == "hi;thirteen long;");

  const Given items{"s", {nullptr, shorts.data()}, 4};
  const std::array<std::int64_t, 3> long_starts{0, 3, 4};
  CHECK(converted({"+L", {nullptr, long_starts.data()}, 2, 0, {items}}, "array<int>") == "[1, -2, 3];[4];");
  CHECK(converted({"+w:2", {nullptr}, 1, 1, {items}}, "array<double>") == "[3.0, 4.0];");
}

TEST_CASE("a time that microseconds cannot hold is refused") {
  const std::array<std::int64_t, 2> seconds{60, std::int64_t{1} << 62};
  CHECK(converted({"tss:", {nullptr, seconds.data()}, 1}, "timestamp_ntz") == "1970-01-01 00:01:00;");
  CHECK_THROWS_AS(converted({"tss:", {nullptr, seconds.data()}, 2}, "timestamp_ntz"), InputError);
}

}  // namespace
}  // namespace joinsim::store
