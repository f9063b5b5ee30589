// Dates and numbers. An input is a column, with a value on each line.

#include "base/text.h"
#include "base/unicode.h"
#include "formats/sheets/number_format.h"
#include "formats/typing/convert.h"
#include "formats/typing/dates.h"
#include "formats/typing/typing.h"
#include "fuzzing.h"

namespace weir::formats {
namespace {

void check_quick_dates(std::string_view text) {
  const auto careful = read_moment(text, DateOrder::day_first);
  if (int64_t micros = 0; read_iso_time(text, micros))
    fuzz::require(careful && careful->micros == micros, "both readers of times agree");
  if (int32_t days = 0; read_iso_date(text, days))
    fuzz::require(careful && careful->micros / 86'400'000'000 == days,
                  "both readers of dates agree");
}

void check_column(const std::vector<std::string>& values, Form form, Notation notation) {
  ColumnSurvey survey;
  std::vector<Cell> cells;
  for (const std::string& value : values) {
    survey.add(value, form);
    cells.push_back(Cell::of(value, form));
  }
  // As a load does, before it converts.
  const MarkEvidence evidence = survey.mark_evidence();
  if (!notation.decimal_mark && evidence.point != evidence.comma)
    notation.decimal_mark = evidence.point ? DecimalMark::point : DecimalMark::comma;
  const ColumnFacts facts = survey.facts(notation);
  const ColumnRequest request{
      .column = {"v", infer_type(facts, {"v", notation})},
      .origin = Origin::guessed,
      .currency = facts.currencies.empty() ? "" : *facts.currencies.begin()};
  const auto guessed = convert(cells, request, notation, true);
  fuzz::require(guessed && guessed->bad_cells.empty(), "an inferred type fits its values");
  for (const char* type : {"tinyint", "bigint", "float", "decimal(38,9)", "decimal(3,1)", "boolean",
                           "date", "timestamptz"})
    std::ignore = convert(cells, {{"v", parse_column_type(type).value()}}, notation, true);
}

}  // namespace
}  // namespace weir::formats

void weir::fuzz::run(std::string_view bytes) {
  using namespace formats;
  if (!is_utf8(bytes)) return;
  std::ignore = parse_column_type(bytes);
  const std::vector<std::string> values = split(bytes, '\n');
  for (const std::string& value : values) {
    check_quick_dates(value);
    NumberFormat::parse(values.back()).text_of(value, DateSystem::from_1900);
  }
  const auto form = static_cast<Form>(bytes.size() % 3);
  check_column(values, form, {});
  check_column(values, form, {DecimalMark::comma, DateOrder::month_first, DateSystem::from_1904});
}
