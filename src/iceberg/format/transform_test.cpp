#include "iceberg/format/transform.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "iceberg/format/avro_schemas.h"
#include "iceberg/format/partition_spec.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

using namespace std::string_literals;

Type type(std::string_view name) { return parse_primitive_type(name); }

Literal transformed(std::string_view transform, std::string_view source, const Literal& value) {
  return apply_transform(parse_transform(transform), type(source), value);
}

std::string hex(const Literal& value, std::string_view name) {
  return to_hex(to_bytes(value, type(name)));
}

TEST(Bounds, NumbersAreLittleEndianInTheirOwnWidth) {
  EXPECT_EQ(hex(1L, "int"), "01000000");
  EXPECT_EQ(hex(-2L, "date"), "feffffff");
  EXPECT_EQ(hex(258L, "long"), "0201000000000000");
  EXPECT_EQ(hex(1L, "timestamptz"), "0100000000000000");
  EXPECT_EQ(hex(1.0, "float"), "0000803f");
  EXPECT_EQ(hex(true, "boolean"), "01");
}

TEST(Bounds, AreStillReadAfterAPromotion) {
  EXPECT_EQ(from_bytes(to_bytes(-5L, type("int")), type("long")), Literal(-5L));
  EXPECT_EQ(from_bytes(to_bytes(1.5, type("float")), type("double")), Literal(1.5));
  EXPECT_TRUE(is_null(from_bytes("abc", type("long"))));
}

TEST(Bounds, DecimalsTakeTheFewestBytes) {
  const std::map<int, std::string> cases = {
      {-128, "80"}, {128, "0080"}, {-256, "ff00"}, {0, "00"}, {-1, "ff"}};
  for (const auto& [unscaled, bytes] : cases) {
    EXPECT_EQ(hex(Int128{unscaled}, "decimal(38, 2)"), bytes);
    EXPECT_EQ(from_bytes(shortest_bytes(unscaled), type("decimal(38, 2)")),
              Literal(Int128{unscaled}));
  }
  for (const auto& [precision, width] :
       std::map<int, int>{{2, 1}, {3, 2}, {9, 4}, {18, 8}, {19, 9}, {38, 16}})
    EXPECT_EQ(decimal_width(precision), width);
}

TEST(Bounds, TextIsCutByCodePointAndStaysEnclosed) {
  const std::string start(15, 'a');
  const std::map<std::string, std::string> raised = {{"\u2022", start + "\u2023"},
                                                     {"\uD7FF", start + "\uE000"},
                                                     {"\U0010FFFF", start.substr(1) + "b"}};
  for (const auto& [letter, upper] : raised) {
    const Literal value = start + letter + "more";
    EXPECT_EQ(truncated_lower_bound(value, type("string")), Literal(start + letter));
    EXPECT_EQ(truncated_upper_bound(value, type("string")), Literal(upper));
    EXPECT_TRUE(sorts_before(value, upper));
  }
  EXPECT_EQ(truncated_upper_bound(start + "z", type("string")), Literal(start + "z"));
}

TEST(Bounds, AnUpperBoundThatCannotBeRaisedIsLeftOut) {
  EXPECT_FALSE(truncated_upper_bound(to_utf8(std::u32string(17, U'\U0010FFFF')), type("string")));
  EXPECT_FALSE(truncated_upper_bound(std::string(17, '\xFF'), type("binary")));
  EXPECT_EQ(truncated_upper_bound("a" + std::string(17, '\xFF'), type("binary")), Literal("b"));
}

TEST(Bounds, NegativeZeroSortsFirst) {
  EXPECT_TRUE(sorts_before(-0.0, 0.0));
  EXPECT_FALSE(sorts_before(0.0, -0.0));
}

TEST(Transform, HashesAsTheSpecificationSays) {
  const int64_t day = days_since_epoch({2017, 11, 16});
  const int64_t time = (22 * 3600 + 31 * 60 + 8) * micros_per_second;
  EXPECT_EQ(bucket_hash(34L), 2017239379);
  EXPECT_EQ(bucket_hash(Int128{1420}), -500754589);
  EXPECT_EQ(bucket_hash(day), -653330422);
  EXPECT_EQ(bucket_hash(time), -662762989);
  EXPECT_EQ(bucket_hash(day * micros_per_day + time), -2047944441);
  EXPECT_EQ(bucket_hash(day * micros_per_day + time + 1), -1207196810);
  EXPECT_EQ(bucket_hash("iceberg"), 1210000089);
  EXPECT_EQ(bucket_hash("\xf7\x9c\x3e\x09\x67\x7c\x4b\xbd\xa4\x79\x3f\x34\x9c\xb7\x85\xe7"),
            1488055340);
  EXPECT_EQ(bucket_hash("\0\1\2\3"s), -188683207);
}

TEST(Transform, BucketsMaskTheSignAndKeepNull) {
  EXPECT_EQ(transformed("bucket[16]", "decimal(9, 2)", Int128{-128}), Literal(13L));
  EXPECT_EQ(transformed("bucket[1000]", "decimal(9, 2)", Int128{1420}), Literal(59L));
  EXPECT_TRUE(is_null(transformed("bucket[16]", "int", {})));
}

TEST(Transform, RoundsDownBefore1970) {
  const std::map<std::string, std::string> paths = {
      {"year", "1969"}, {"month", "1969-12"}, {"day", "1969-12-31"}, {"hour", "1969-12-31-23"}};
  for (const auto& [name, path] : paths) {
    EXPECT_EQ(transformed(name, "timestamp", -micros_per_second), Literal(-1L)) << name;
    EXPECT_EQ(to_human(parse_transform(name), type("timestamp"), -1L), path);
  }
  EXPECT_EQ(transformed("month", "date", 17486L), Literal(574L));
  EXPECT_EQ(result_type(parse_transform("day"), type("timestamp")), type("date"));
}

TEST(Transform, TruncatesDownwardsAndByCodePoint) {
  EXPECT_EQ(transformed("truncate[10]", "int", -1L), Literal(-10L));
  EXPECT_EQ(transformed("truncate[10]", "long", 19L), Literal(10L));
  EXPECT_EQ(transformed("truncate[50]", "decimal(9, 2)", Int128{1065}), Literal(Int128{1050}));
  EXPECT_EQ(transformed("truncate[2]", "string", "żółw"), Literal("żó"));
}

TEST(Transform, KnowsOnlyWellFormedNames) {
  for (const char* name : {"identity", "void", "hour", "bucket[16]", "truncate[3]"})
    EXPECT_EQ(transform_name(parse_transform(name)), name);
  for (const char* name : {"zorder", "bucket", "bucket[0]", "bucket[-1]", "day[2]"})
    EXPECT_EQ(parse_transform(name).kind, TransformKind::unknown) << name;
}

Schema sample_schema() {
  return {.fields = {{1, "a#b", type("string")},
                     {2, "ts", type("timestamp")},
                     {3, "ts_day", type("int")}}};
}

TEST(PartitionPath, IsFormEncodedAndFitsAFileSystem) {
  const Schema schema = sample_schema();
  const BoundSpec spec = must(bind_spec(must(make_spec(schema, {{"a#b"}})), {&schema}));
  EXPECT_EQ(spec.path_of({"x/y z"}), "a%23b=x%2Fy+z");
  EXPECT_EQ(spec.path_of({Literal()}), "a%23b=null");
  const std::string cut = spec.path_of({std::string(300, '/')});
  EXPECT_LE(cut.size(), 255);
  EXPECT_TRUE(cut.ends_with("%2F"));
}

TEST(PartitionFields, AreNamedAfterTheirColumnsWithoutClashes) {
  const PartitionSpec spec =
      must(make_spec(sample_schema(), {{"ts", {TransformKind::day}}, {"A#B"}}));
  EXPECT_EQ(spec.fields.at(0).name, "ts_day_");
  EXPECT_EQ(spec.fields.at(1).name, "a#b");
  EXPECT_EQ(spec.fields.at(1).field_id, 1001);
}

TEST(PartitionFields, MustFitTheirColumnsAndDiffer) {
  EXPECT_TRUE(
      fails_with(make_spec(sample_schema(), {{"ts"}, {"ts"}}), ErrorKind::invalid, "twice"));
  EXPECT_TRUE(fails_with(make_spec(sample_schema(), {{"absent"}}), ErrorKind::invalid));
  EXPECT_TRUE(
      fails_with(make_spec(sample_schema(), {{"a#b", {TransformKind::day}}}), ErrorKind::invalid));
}

TEST(SanitizedName, IsLegalInAvro) {
  EXPECT_EQ(sanitized_name("plain_1"), "plain_1");
  EXPECT_EQ(sanitized_name("a key"), "a_x20key");
  EXPECT_EQ(sanitized_name("1st"), "_1st");
  EXPECT_EQ(sanitized_name("😎"), "_x1F60E");
}

}  // namespace
}  // namespace weir::iceberg
