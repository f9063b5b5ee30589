#include "formats/typing/convert.h"

#include "formats/test_input.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

constexpr Notation comma{.decimal_mark = DecimalMark::comma};
constexpr Notation point{.decimal_mark = DecimalMark::point};
constexpr Notation day_first{.date_order = DateOrder::day_first};
constexpr Notation month_first{.date_order = DateOrder::month_first};

struct Case {
  const char* type;
  std::string_view text;
  const char* expected;  // The value, or words of the error.
  Notation notation;
};

Result<std::string> converted(const Case& given, Origin origin, bool is_identity = false) {
  const Cell cell{given.text.data(), static_cast<uint32_t>(given.text.size())};
  const ColumnRequest request{
      {"v", must(parse_column_type(given.type))}, origin, false, is_identity};
  const auto [array, bad_cells] = must(convert({&cell, 1}, request, given.notation, false));
  if (!bad_cells.empty()) return fail(bad_cells.front().error);
  EXPECT_TRUE(array->type()->Equals(arrow_type(request.column.type)));
  return shown(*array, 0);
}

void expect_values(const std::vector<Case>& cases) {
  for (const Case& given : cases) {
    const auto value = converted(given, Origin::declared);
    EXPECT_EQ(value ? *value : value.error().message, given.expected) << given.text;
  }
}

void expect_errors(Origin origin, ErrorKind kind, const std::vector<Case>& cases) {
  for (const Case& given : cases) {
    EXPECT_TRUE(fails_with(converted(given, origin), kind, given.expected)) << given.text;
  }
}

TEST(Convert, ReadsNumbersAsPeopleWriteThem) {
  expect_values({{"tinyint", "-128", "-128"},
                 {"smallint", "32767", "32767"},
                 {"int", "-2147483648", "-2147483648"},
                 {"bigint", "9223372036854775807", "9223372036854775807"},
                 {"bigint", "-9223372036854775808", "-9223372036854775808"},
                 {"int", "007", "7"},
                 {"int", "\u00A0+12 ", "12"},
                 {"int", "\u22125", "-5"},
                 {"int", "3.00", "3"},
                 {"int", "1.2e3", "1200"},
                 {"int", "1,234,567", "1234567", point},
                 {"int", "1.234", "1234", comma},
                 {"int", "1'234", "1234"},
                 {"double", "-.5", "-0.5"},
                 {"double", "5.", "5"},
                 {"double", "$5", "5"},
                 {"double", "(5.50)", "-5.5"},
                 {"double", "-1.234,5 €", "-1234.5", comma},
                 {"double", "1E-2", "0.01"},
                 {"double", "-Infinity", "-inf"},
                 {"double", "NaN", "nan"},
                 {"double", "1 234,5", "1234.5", comma},
                 {"float", "0.25", "0.25"},
                 {"float", "-3.4028235e38", "-3.4028235e+38"},
                 {"decimal(5,2)", "-999.99", "-999.99"},
                 {"decimal(5,2)", "1.5", "1.50"},
                 {"decimal(5,2)", "1.2300", "1.23"},
                 {"decimal(2,2)", "0.05", "0.05"},
                 {"decimal(6,2)", "1.234", "1234.00", comma},
                 {"decimal(38,2)", "-123456789012345678901234567890123456.78",
                  "-123456789012345678901234567890123456.78"}});
}

TEST(Convert, ReadsDatesAndTimesAsPeopleWriteThem) {
  expect_values({{"date", "2024-02-29", "2024-02-29"},
                 {"date", "2024/2/9", "2024-02-09"},
                 {"date",
                  "2/9/69",
                  "1969-02-09",
                  {.date_order = DateOrder::month_first, .century_from = 1969}},
                 {"date", "9-Feb-68", "2068-02-09", {.century_from = 1969}},
                 {"date", "09.02.2024", "2024-02-09"},
                 {"date", "9-FEB-2024", "2024-02-09"},
                 {"date", "February 9, 2024", "2024-02-09"},
                 {"date", "9/2/2024", "2024-02-09", day_first},
                 {"date", "2/9/2024", "2024-02-09", month_first},
                 {"date", "1969-12-31 00:00:00", "1969-12-31"},
                 {"timestamp", "1969-12-31T23:59:59.5", "1969-12-31 23:59:59.500000"},
                 {"timestamp",
                  "2024-02-09 08:00:00.123456789",
                  "2024-02-09 08:00:00.123456",
                  {.truncates_nanos = true}},
                 {"timestamp",
                  "2024-02-09 08:00+01:00",
                  "2024-02-09 07:00:00.000000",
                  {.converts_to_utc = true}},
                 {"timestamp", "2024-02-09 08:00Z", "2024-02-09 08:00:00.000000"},
                 {"timestamp", "2024-02-09", "2024-02-09 00:00:00.000000"},
                 {"timestamp", "2024-02-09 12:05 AM", "2024-02-09 00:05:00.000000"},
                 {"timestamp", "Feb 9, 2024, 1:05pm", "2024-02-09 13:05:00.000000"},
                 {"timestamptz", "2024-02-09T00:00:00+05:30", "2024-02-08 18:30:00.000000Z"},
                 {"timestamptz", "2024-02-09 08:00:00 -0100", "2024-02-09 09:00:00.000000Z"},
                 {"timestamptz", "2024-02-09 08:00 UTC", "2024-02-09 08:00:00.000000Z"}});
}

TEST(Convert, ReadsBooleansTextAndNulls) {
  expect_values({{"boolean", "TRUE", "true"},
                 {"boolean", "Yes", "true"},
                 {"boolean", "0", "false"},
                 {"string", " NA ", " NA "},
                 {"varchar(3)", "äöü", "äöü"},
                 {"string", "", "<null>"},
                 {"int", " ", "<null>"},
                 {"double", "#N/A", "<null>"},
                 {"date", "NULL", "<null>"}});
}

TEST(Convert, SaysWhyAValueDoesNotFit) {
  expect_errors(Origin::declared, ErrorKind::bad_data,
                {{"boolean", "maybe", "is not a valid boolean"},
                 {"tinyint", "128", "is out of range for tinyint"},
                 {"int", "2147483648", "--type v=bigint"},
                 {"bigint", "9223372036854775808", "is out of range for bigint"},
                 {"bigint", "1.5", "is not a whole number"},
                 {"bigint", "-", "is not a valid bigint"},
                 {"bigint", "0x10", "is not a valid bigint"},
                 {"double", "1e999", "is out of range for double"},
                 {"double", "5%", "is not a valid double"},
                 {"float", "3.5e38", "is out of range for float"},
                 {"decimal(5,2)", "1000", "has 3 digits before the point and 2 after it"},
                 {"decimal(5,2)", "1.234", "does not fit decimal(5,2)"},
                 {"char(2)", "äöü", "is too long for char(2)"},
                 {"date", "2023-02-29", "is not a valid date"},
                 {"date", "2024-13-01", "is not a valid date"},
                 {"date", "1/2/024", "is not a valid date"},
                 {"date", "2024-02-09 08:00", "has a time"},
                 {"timestamp", "2024-02-09 08:00:00.123456789", "--truncate-nanos"},
                 {"timestamp", "2024-02-09 08:00+01:00", "--convert-to-utc"},
                 {"timestamp", "2024-02-09 24:00:00", "is not a valid timestamp"},
                 {"timestamp", "2024-02-09 13:00 PM", "is not a valid timestamp"},
                 {"timestamptz", "2024-02-09 08:00 EST", "is not a valid timestamptz"}});
}

TEST(Convert, NeverGuessesANotation) {
  expect_errors(Origin::declared, ErrorKind::wrong_guess,
                {{"double", "1,234", "could have a decimal comma or a thousands separator"},
                 {"double", "1,5", "is not a number with a decimal point", point},
                 {"double", "1.5", "is not a number with a decimal comma", comma},
                 {"date", "1/2/2024", "whether day or month comes first"},
                 {"date", "1/13/2024", "is not a day-first date", day_first}});
}

TEST(Convert, AnInferredTypeTakesNothingThatItWouldChange) {
  const std::vector<Case> too_wide = {{"bigint", "007", "looks like a code"},
                                      {"bigint", "12e3", "looks like a code"},
                                      {"double", "01.5", "looks like a code"},
                                      {"double", "9007199254740993", "more digits than a double"},
                                      {"double", "12345678901234.567", "more digits than a double"},
                                      {"float", "0.1", "more digits than a float"}};
  expect_errors(Origin::inferred, ErrorKind::wrong_guess, too_wide);
  expect_errors(Origin::guessed, ErrorKind::wrong_guess, too_wide);
  const std::vector<Case> unlike = {{"timestamp", "2024-02-09 08:00Z", "has an offset"},
                                    {"timestamptz", "2024-02-09 08:00", "has no offset"}};
  expect_errors(Origin::inferred, ErrorKind::bad_data, unlike);
  expect_errors(Origin::guessed, ErrorKind::wrong_guess, unlike);
  expect_errors(Origin::inferred, ErrorKind::bad_data,
                {{"bigint", "1.23457E+15", "may have lost digits"}});
}

TEST(Convert, AKeyIsNotTakenForOneThatIsWrittenDifferently) {
  for (const Case& given :
       {Case{"bigint", "4.0"}, Case{"decimal(18,1)", "4.10"}, Case{"double", "4.10"}}) {
    EXPECT_TRUE(fails_with(converted(given, Origin::inferred, /*is_identity=*/true),
                           ErrorKind::wrong_guess, "written differently"));
    EXPECT_TRUE(converted(given, Origin::declared, /*is_identity=*/true));
  }
}

}  // namespace
}  // namespace weir::formats
