#include "formats/json/shape.h"

#include <gmock/gmock.h>

#include "formats/columnar/arrow_values.h"
#include "formats/limits.h"
#include "formats/test_input.h"

namespace weir::formats {
namespace {

using testing::HasSubstr;

std::string as_lines(const Texts& values) {
  std::string lines;
  for (const std::string& value : values) lines += R"({"v":)" + value + "}\n";
  return lines;
}

std::string type_of(const Texts& values) {
  return must(load({as_lines(values)})).columns.substr(2);
}

std::string with_keys(size_t count, std::string_view value = "1") {
  Texts members;
  for (size_t i = 0; i < count; ++i) members.push_back(fmt(R"("k{}":{})", i, value));
  return "{" + join(members, ",") + "}";
}

std::string grown_from(std::string_view saved, std::string_view value) {
  Shape shape;
  shape.add(Cell::of(value, Form::json), {});
  return to_string(shape.grown(must(parse_column_type(saved)), {"v"}, true));
}

/// The value as it would be stored, or else where and why it does not fit.
std::string stored_as(std::string_view type, std::string_view value, Form form = Form::json) {
  const Cell cell = Cell::of(value, form);
  const Converted converted =
      must(convert({&cell, 1}, {{"v", must(parse_column_type(type))}, Origin::inferred}, {}, true));
  EXPECT_TRUE(converted.array->ValidateFull().ok());
  if (!converted.bad_cells.empty())
    return fmt("{} {}", converted.bad_cells[0].path, converted.bad_cells[0].error.message);
  std::string json;
  append_json(*converted.array, 0, json);
  return json;
}

TEST(Shape, TypesScalarsAsColumnsAre) {
  EXPECT_EQ(type_of({R"({"n":1,"price":1.5,"lat":1.5,"on":"2024-01-31","zip":"01","ok":true})"}),
            "struct<n:bigint,price:decimal(18,2),lat:double,on:date,zip:string,ok:boolean>");
  EXPECT_EQ(type_of({"[[1],[]]", "[null,[2.5]]"}), "array<array<decimal(18,1)>>");
  EXPECT_EQ(type_of({"[12345678901234567890123]"}), "array<string>");
  EXPECT_EQ(type_of({R"([1,"NA"])"}), "array<string>");
  EXPECT_EQ(type_of({R"(["2024-01-31",""])"}), "array<string>");
  EXPECT_EQ(type_of({R"({"a":null,"b":[],"c":{}})"}), "struct<a:string,b:array<string>,c:string>");
}

TEST(Shape, ProvesADateOrderAndExplainsText) {
  EXPECT_EQ(type_of({R"(["01/02/2024","31/01/2024"])"}), "array<date>");
  EXPECT_THAT(must(load({as_lines({R"({"on":"01/02/2024"})"})})).warnings,
              HasSubstr("--date-order"));
  EXPECT_THAT(must(load({as_lines({R"({"a":true,"n":"12"})"})})).warnings,
              HasSubstr("--type 'v=struct<a:boolean,n:bigint>'"));
}

TEST(Shape, KeepsTextAtTheInnermostPathThatFitsNoType) {
  const std::vector<std::pair<Texts, std::string>> cases = {
      {{"{}", "[]"}, "its shape varies"},
      {{R"({"x":1})", "1"}, "its shape varies"},
      {{R"({"x":1,"x":2})"}, "the same key twice"},
      {{R"({"x":1})", R"({"X":1})"}, "differ only in case"},
      {{R"({"a.b":1})"}, "has a dot"},
      {{R"({"":1})"}, "is empty"},
      {{R"({"2024-01-31":1,"cus_12345":2})"}, "its keys are data"},
      {{with_keys(most_struct_fields + 1)}, "too many different keys"},
      {{with_keys(200, with_keys(5))}, "too many different keys"}};
  for (auto [values, reason] : cases) {
    for (std::string& value : values) value = fmt(R"({"n":1,"odd":[{}]})", value);
    const Loaded loaded = must(load({as_lines(values)}));
    EXPECT_EQ(loaded.columns, "v struct<n:bigint,odd:array<string>>") << reason;
    EXPECT_THAT(loaded.warnings, HasSubstr("keeps JSON text in v.odd[]"));
    EXPECT_THAT(loaded.warnings, HasSubstr(reason));
  }
  EXPECT_EQ(must(load({as_lines({R"({"x": 1, "x": 2})"})})).last_row, R"({"x":1,"x":2})");
  EXPECT_EQ(type_of({repeated("[", 20) + repeated("]", 20)}),
            repeated("array<", deepest_struct) + "string" + repeated(">", deepest_struct));
}

TEST(Shape, IncludesWhatComesAfterTheFirstRows) {
  const auto after_many = [](const std::string& usual, const std::string& last) {
    return must(load({repeated(as_lines({usual}), 20'000) + as_lines({last})})).columns;
  };
  EXPECT_EQ(after_many(R"({"a":1})", R"({"a":0.5,"b":1})"), "v struct<a:decimal(18,1),b:bigint>");
  EXPECT_EQ(after_many(R"({"a":1})", R"({"a":"NA"})"), "v struct<a:string>");
  EXPECT_EQ(after_many(R"({"a":[]})", R"({"a":[1]})"), "v struct<a:array<bigint>>");
  EXPECT_EQ(after_many(R"({"a":1})", R"("")"), "v string");
  EXPECT_EQ(after_many("12345678", "[1]"), "v string");
}

TEST(Shape, JoinsTheShapesOfManyFiles) {
  Texts files(40, as_lines({R"({"a":1})"}));
  files.back() = as_lines({R"({"b":[true],"a":2.5})"});
  EXPECT_EQ(must(load(files)).columns, "v struct<a:decimal(18,1),b:array<boolean>>");
}

TEST(Shape, GrowsASavedTypeOnlyWhereThatIsSafe) {
  EXPECT_EQ(grown_from("struct<a:int>", R"({"b":[1],"a":5000000000})"),
            "struct<a:bigint,b:array<bigint>>");
  EXPECT_EQ(grown_from("map<string,date>", R"({"k":"2024-01-31T08:00:00"})"),
            "map<string,timestamp>");
  for (const char* value : {R"({"a":"word","s":{"x":1}})", R"({"A":1})", R"({"b.c":1})", "[1]"})
    EXPECT_EQ(grown_from("struct<a:int,s:string>", value), "struct<a:int,s:string>");
}

TEST(NestedValues, AreKeptOrRefusedWithTheirPath) {
  const std::string_view type = "struct<a:array<int>,s:string>";
  for (const char* value : {R"({"a":[1,null],"s":"\"]},:\\\n\u0001"})", R"({"a":[],"s":""})"})
    EXPECT_EQ(stored_as(type, value), value);
  EXPECT_EQ(stored_as(type, R"({"s":{"x":1.10}})"), R"({"a":null,"s":"{\"x\":1.10}"})");
  EXPECT_EQ(stored_as("map<string,int>", R"({"a.b":1,"":null})"), R"({"a.b":1,"":null})");
  EXPECT_EQ(stored_as("array<int>", " [1, 2] ", Form::written), "[1,2]");
  EXPECT_THAT(stored_as("array<int>", "[1,", Form::written), HasSubstr("v is not"));
  EXPECT_THAT(stored_as("array<int>", "[1]", Form::string), HasSubstr("v is not an array"));
  EXPECT_THAT(stored_as(type, R"({"a":[1.5]})"), HasSubstr("v.a[] is not a whole number"));
  EXPECT_THAT(stored_as(type, R"({"a":{}})"), HasSubstr("v.a is not an array"));
  EXPECT_THAT(stored_as(type, R"({"s":1,"s":2})"), HasSubstr("twice"));
  EXPECT_THAT(stored_as(type, R"({"S":1})"), HasSubstr("differs only in case"));
}

}  // namespace
}  // namespace weir::formats
