#include "formats/typing/typing.h"

#include <gtest/gtest.h>

#include "base/clock.h"
#include "formats/test_input.h"

namespace weir::formats {
namespace {

ColumnFacts facts_of(const Texts& values) {
  ColumnSurvey survey;
  for (const std::string& value : values) survey.add(value);
  return survey.facts({.decimal_mark = DecimalMark::point});
}

struct TypingCase {
  std::string name;
  Texts values;
  std::string type;
};

TEST(Typing, NoInferredTypeChangesAValue) {
  const std::vector<TypingCase> cases = {
      {"v", {"0.10", "19.99", "20"}, "decimal(18,2)"},
      {"v", {"12345678901234.567"}, "decimal(18,3)"},
      {"v", {"3141592653.5897932384", "88888888888888.99"}, "decimal(30,10)"},
      {"v", {"0.10000000000000001"}, "decimal(18,17)"},
      {"v", {"0.1234567890123456789012345678901234567891"}, "string"},
      {"v", {"40.922326", "0.30000000000000004"}, "double"},
      {"v", {"1.5e-3", "2"}, "double"},
      {"v", {"1e-400"}, "string"},
      {"v", {"1.5", "NaN"}, "double"},
      {"v", {"12345678901234.567", "NaN"}, "string"},
      {"wind_speed", {"4.7"}, "double"},
      {"amount", {"0.12345678", "1e+05"}, "decimal(18,8)"},
      {"unit_price", {"12.5"}, "decimal(18,2)"},
      {"v", {"$1,200.50", "-$3", "($4.00)", "7"}, "decimal(18,2)"},
      {"v", {"12.50 EUR"}, "decimal(18,2)"},
      {"v", {"$1", "€1"}, "string"},
      {"v", {"(1)", "2"}, "string"},
      {"v", {"71530284", "604219e2"}, "string"},
      {"v", {"1.5", "12E3"}, "string"},
      {"v", {"123", "4e5"}, "string"},
      {"v", {"612 345 678"}, "string"},
      {"v", {"1 234", "1 234.50"}, "decimal(18,2)"},
      {"app_version", {"4.1", "4.10"}, "string"},
      {"v", {"2024-01-31 08:00:00.000000001"}, "string"},
      {"v", {"2024-01-31 08:00:00.123456000"}, "timestamp"},
      {"v", {"0000-00-00 00:00:00", "2024-01-31 08:00:00"}, "timestamp"}};
  for (const auto& [name, values, type] : cases)
    EXPECT_EQ(to_string(infer_type(facts_of(values), {name})), type) << join(values, " ");
}

TEST(Typing, KeysThatDifferStayDifferent) {
  const Typing key{"v", {.truncates_nanos = true}, /*is_identity=*/true};
  for (const char* value : {"4.1", "4.0", "+4", "$4", "2024-01-31 08:00:00.000000001"})
    EXPECT_EQ(to_string(infer_type(facts_of({value}), key)), "string") << value;
  EXPECT_EQ(to_string(infer_type(facts_of({"4", "-7"}), key)), "bigint");
  EXPECT_EQ(to_string(widened_type({TypeKind::bigint}, facts_of({"4.1"}), key)), "string");
}

TEST(Typing, AShortYearIsADateOnlyInAPlainCentury) {
  const int year = civil_date(now_ms() / 86'400'000).year;
  const auto file_of_year = [](int full) {
    return fmt("id,day\n1,14-Mar-{}\n", zero_padded(full % 100, 2));
  };
  for (const int plain : {year - 30, year, year + 10})
    EXPECT_EQ(must(load({file_of_year(plain)})).last_row, fmt("1|{}-03-14", plain));
  for (const int far : {year - 31, year + 11}) {
    const Loaded loaded = must(load({file_of_year(far)}));
    EXPECT_EQ(loaded.columns, "id bigint, day string");
    EXPECT_THAT(loaded.warnings, ::testing::HasSubstr("--century-from"));
  }
  EXPECT_EQ(
      must(load({"a,b,c\n14-Mar-55,30-Jun-03,29.02.00\n"}, {.notation = {.century_from = 1930}}))
          .last_row,
      "1955-03-14|2003-06-30|2000-02-29");
}

TEST(Typing, AShortYearProvesAnOrderOnlyIfItCannotComeFirst) {
  const ReadOptions options{.notation = {.century_from = 1930}};
  EXPECT_EQ(must(load({"a\n14/03/55\n"}, options)).last_row, "1955-03-14");
  EXPECT_EQ(must(load({"a\n1/31/24\n"}, options)).last_row, "2024-01-31");
  EXPECT_EQ(must(load({"a\n24/01/31\n"}, options)).last_row, "24/01/31");
}

TEST(Typing, ASavedTypeWidensOnlyAsFarAsItMust) {
  const std::vector<TypingCase> cases = {{"bigint", {"3", "4.0"}, "bigint"},
                                         {"bigint", {"19.99"}, "decimal(22,2)"},
                                         {"bigint", {"19.99", "word"}, "decimal(22,2)"},
                                         {"bigint", {"word", "NaN"}, "bigint"},
                                         {"bigint", {"02139"}, "string"},
                                         {"bigint", {"604219e2"}, "string"},
                                         {"bigint", {"9223372036854775808"}, "string"},
                                         {"int", {"2147483647"}, "int"},
                                         {"int", {"2147483648"}, "bigint"},
                                         {"decimal(18,2)", {"1.500"}, "decimal(18,2)"},
                                         {"decimal(18,2)", {"1.505"}, "decimal(23,3)"},
                                         {"decimal(5,2)", {"1000.5"}, "decimal(18,2)"},
                                         {"decimal(18,2)", {"1e-50"}, "double"},
                                         {"float", {"0.5"}, "float"},
                                         {"float", {"0.1"}, "double"},
                                         {"double", {"12345678901234.567"}, "decimal(38,18)"},
                                         {"date", {"2024-01-31 00:00"}, "date"},
                                         {"date", {"2024-01-31 08:00"}, "timestamp"},
                                         {"boolean", {"maybe"}, "boolean"}};
  for (const auto& [saved, values, type] : cases) {
    EXPECT_EQ(to_string(widened_type(must(parse_column_type(saved)), facts_of(values), {"v"})),
              type)
        << saved << " and " << join(values, " ");
  }
}

TEST(Typing, AFileHasOneNumberConvention) {
  for (const char* delimiter : {",", ";", "\t"}) {
    const auto rows_of = [&](std::string_view text) {
      return must(load({replace_all(text, "|", delimiter)})).first_rows;
    };
    EXPECT_EQ(rows_of("k|v\nx|\"3.418\"\ny|\"21,35\"\n"), (Texts{"x|3418.00", "y|21.35"}));
    EXPECT_EQ(rows_of("a|b\n3.418|\"21,35\"\n"), Texts{"3418|21.35"});
    EXPECT_EQ(rows_of("a|b\n\"3,418\"|21.35\n"), Texts{"3418|21.35"});
    EXPECT_EQ(rows_of("a|b\nx|€3.418\n"), Texts{"x|€3.418"});
  }
  EXPECT_EQ(must(load({"a;b\nx;3.418\n"})).columns, "a string, b string");
  EXPECT_EQ(must(load({"a,b\nx,3.418\n"})).columns, "a string, b decimal(18,3)");
  EXPECT_EQ(must(load({"a;b\n1.000;1,5\n", "a;b\n1,000;1.5\n"})).first_rows,
            (Texts{"1000|1.5", "1000|1.5"}));
}

}  // namespace
}  // namespace weir::formats
