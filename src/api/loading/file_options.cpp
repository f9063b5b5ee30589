#include "api/loading/file_options.h"

#include "base/encoding.h"
#include "pipeline/definition_json.h"

namespace weir::api {

std::vector<Parameter> file_parameters() {
  using enum ParameterKind;
  using pipeline::spellings;
  return {
      {"types", pairs, "--type COL=TYPE",
       "Declare a column's type, such as zip=string. _json=string keeps JSON objects whole"},
      {"allStrings", flag, "--all-strings", "Infer no types: new columns are text"},
      {"format",
       text,
       "--format FORMAT",
       "Of a text file; by default, found from its content",
       false,
       {"csv", "json"}},
      {"delimiter", text, "--delimiter CHAR",
       "The character between fields, or tab; by default, found from the file"},
      {"noHeader", flag, "--no-header", "The first line is data"},
      {"headerRows", integer, "--header-rows N",
       "Rows that make the header, whatever they look like; a row of units is one"},
      {"noQuotes", flag, "--no-quotes", "Quotes are ordinary characters"},
      {"quotes", flag, "--quotes", "Quotes enclose fields, even where they could be stray ones"},
      {"escapes", text, "--escapes KIND",
       "With backslash, the file is a database's dump, in which \\N is null", false,
       spellings<formats::Escapes>()},
      {"skipRows", integer, "--skip-rows N", "Lines above the header"},
      {"skipFooter", integer, "--skip-footer N", "Lines below the last row, such as a total"},
      {"encoding", text, "--encoding NAME", "Such as windows-1251 or Shift_JIS"},
      {"decimalMark", text, "--decimal-mark MARK", "In numbers like 1,234", false,
       spellings<formats::DecimalMark>()},
      {"dateOrder", text, "--date-order ORDER", "In dates like 01/02/2024", false,
       spellings<formats::DateOrder>()},
      {"dateSerials", text, "--date-serials YEAR",
       "Dates may be a spreadsheet's count of days from this year, like 45322", false,
       spellings<formats::DateSystem>()},
      {"centuryFrom", integer, "--century-from YEAR",
       "The earliest year that two digits can mean, such as 1930"},
      {"truncateNanos", flag, "--truncate-nanos",
       "Times may lose what is finer than a microsecond"},
      {"convertToUtc", flag, "--convert-to-utc",
       "A timestamp column takes times with an offset, shifted to UTC"},
      {"sheet", text, "--sheet NAME", "A workbook's sheet, by name or by its number from 1"},
      {"records", text, "--records KEY", "The key under which a JSON object lists the rows"},
      {.name = "sourceSecret",
       .spelling = "--source-secret NAME",
       .help = "The secret for inputs in cloud storage; by default, that cloud's usual credentials",
       .names = Names::secret,
       .local_only = true},
  };
}

void read_file_options(const JsonReader& in, pipeline::LoadOptions& options) {
  using pipeline::read_choice;
  for (const std::string& name : in["types"].keys())
    options.types.push_back(
        {name, in["types"][name].accept(parse_column_type(in["types"][name].text()))});
  options.all_strings = in["allStrings"].boolean_or(false);
  options.source_secret = in["sourceSecret"].text_or("");
  formats::ReadOptions& reading = options.reading;
  reading = {.header = !in["noHeader"].boolean_or(false),
             .quotes = !in["noQuotes"].boolean_or(false),
             .insist_on_quotes = in["quotes"].boolean_or(false),
             .encoding = in["encoding"].maybe_text(),
             .format = read_choice<formats::Format>(in["format"]),
             .sheet = in["sheet"].maybe_text(),
             .records = in["records"].maybe_text()};
  pipeline::read_shared_options(in, reading);
  if (in["delimiter"].present())
    reading.delimiter = in["delimiter"].accept(formats::parse_delimiter(in["delimiter"].text()));
  if (reading.encoding) in["encoding"].accept(Decoder::open(*reading.encoding));
}

}  // namespace weir::api
