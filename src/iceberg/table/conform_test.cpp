#include "iceberg/table/conform.h"

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/test_table.h"
#include "model/arrow.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

using TypePointer = std::shared_ptr<arrow::DataType>;

std::shared_ptr<arrow::Field> numbered(int32_t id, const std::string& name,
                                       const TypePointer& type) {
  return with_field_id({name, type}, id);
}

std::shared_ptr<arrow::Schema> shape_of(std::vector<Field> fields) {
  return must(to_arrow_schema({.fields = std::move(fields)}));
}

/// Conforms a column to `wanted`, leaving out its first row so that offsets count.
void expect_conformed(const TypePointer& type, std::string_view json, const Type& wanted,
                      std::string_view expected) {
  const auto column = must(checked(arrow::json::ArrayFromJSONString(type, json)))->Slice(1);
  const auto shape = shape_of({{1, "a", wanted}});
  const Batch batch =
      must(conform(arrow::RecordBatch::Make(arrow::schema({numbered(1, "old", type)}),
                                            column->length(), {column}),
                   shape));
  must(checked(batch->ValidateFull()));
  const auto values =
      must(checked(arrow::json::ArrayFromJSONString(shape->field(0)->type(), expected)));
  EXPECT_TRUE(batch->column(0)->Equals(values)) << batch->ToString();
}

TypePointer old_point() {
  return arrow::struct_({numbered(5, "x", arrow::int32()), numbered(6, "y", arrow::int32())});
}

/// `x` was promoted and renamed `y`, the old `y` dropped, and a new `x` added.
Type new_point() {
  return {.id = TypeId::structure,
          .fields = {{7, "x", {TypeId::int32}}, {5, "y", {TypeId::int64}}}};
}

TEST(Conform, MatchesColumnsByIdAndFillsInTheRest) {
  const Batch batch =
      batch_of(shape_of({{1, "a", {TypeId::int32}}, {2, "b", {TypeId::float32}}}), {{1L, 1.5}});
  const auto shape = shape_of({{2, "a", {TypeId::float64}},
                               {1, "c", {TypeId::int64}},
                               {3, "b", {TypeId::date}},
                               {4, "d", {TypeId::uuid}}});
  const std::string uuid(16, 'u');
  EXPECT_EQ(rows_of(must(conform(batch, shape, {{1, 9L}, {4, uuid}}))),
            (Rows{{1.5, 1L, Literal(), uuid}}));
}

TEST(Conform, RefusesANullInARequiredColumn) {
  const Batch batch = batch_of(shape_of({{1, "a"}}), {Row(1)});
  EXPECT_TRUE(
      fails_with(conform(batch, shape_of({{1, "a", {}, true}})), ErrorKind::bad_data, "column a"));
}

TEST(Conform, RoundsNanosecondsDown) {
  expect_conformed(arrow::timestamp(arrow::TimeUnit::NANO), "[0, 1999, null, -1]",
                   {TypeId::timestamp}, "[1, null, -1]");
}

TEST(Conform, MatchesAStructsFieldsById) {
  expect_conformed(old_point(), "[[0, 0], [1, 2], null]", new_point(), "[[null, 1], null]");
}

TEST(Conform, ReachesIntoListsOfEitherWidth) {
  const auto element = numbered(2, "item", old_point());
  for (const TypePointer& list : {arrow::list(element), arrow::large_list(element)}) {
    expect_conformed(list, "[[[0, 0]], [[1, 2], null], null, []]",
                     {.id = TypeId::list, .fields = {{2, "element", new_point()}}},
                     "[[[null, 1], null], null, []]");
  }
}

TEST(Conform, ReachesIntoMaps) {
  expect_conformed(arrow::map(arrow::utf8(), old_point()), R"([[], [["k", [1, 2]]], null])",
                   {.id = TypeId::map, .fields = {{2, "key", {}, true}, {3, "value", new_point()}}},
                   R"([[["k", [null, 1]]], null])");
}

TEST(Conform, ATypeOfALaterFormatHasNoShape) {
  EXPECT_TRUE(
      fails_with(to_arrow_schema({.fields = {{1, "a", parse_primitive_type("timestamp_ns")}}}),
                 ErrorKind::unsupported, "timestamp_ns"));
}

}  // namespace
}  // namespace weir::iceberg
